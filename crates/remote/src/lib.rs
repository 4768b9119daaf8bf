//! Moves stores and sessions between files and the HTTP API.
//!
//! It holds the client, and what the client and the server must agree on: the limits, the rules for paths, and how
//! the files of a store lie in memories.

mod client;
mod file_names;
mod origin;
mod path;
mod pull;
mod push;

pub use client::{Client, Dream};
pub use origin::{Origin, reading};
pub use path::check_path;
pub use pull::Pulled;
pub use push::{Pushed, Upload};

/// The most bytes in one memory.
pub const MAX_MEMORY_BYTES: usize = 102_400;
/// The most memories that can be put in one store.
pub const MAX_MEMORIES: usize = 10_000;
/// The most sessions in one dream.
pub const MAX_DREAM_SESSIONS: usize = 100;
/// The most bytes in the request that imports one session.
pub const MAX_IMPORT_BYTES: usize = 64 << 20;
/// Things saved this close together were copied, checked out or uploaded at once, so their order says nothing.
pub const SAME_MOMENT_MICROS: i64 = 2_000_000;
/// The `source_time` of a memory whose age nobody knows.
pub const UNKNOWN_TIME: &str = "unknown";

/// Why a transfer failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server's address is not one that can be used.
    #[error("{0} is not an address of the form http://HOST:PORT")]
    Address(String),
    /// The server gave no answer, or not the API's.
    #[error("no answer from a dream server at {address}")]
    Unreachable {
        /// The server's address.
        address: String,
        /// The cause.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The server answered with an error.
    #[error("the server refused {what}: {message}")]
    Refused {
        /// What was asked.
        what: String,
        /// The HTTP status.
        status: u16,
        /// The server's reason.
        message: String,
    },
    /// The API cannot hold what was to be sent, or does not have what was to be fetched.
    #[error("{0}")]
    Unfit(String),
    /// Transcripts could not be read.
    #[error(transparent)]
    Sessions(#[from] dream_transcript::Error),
}
