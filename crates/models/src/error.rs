//! Why a model could not be fetched, loaded or asked.

use std::io;
use std::path::{Path, PathBuf};

/// Why a model could not be fetched, loaded or asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program was built without this feature.
    #[error("this dream was built without the feature `{0}`")]
    NotBuilt(&'static str),
    /// A file of a local model is not there.
    #[error("the local models are not downloaded: {} is missing", .0.display())]
    Missing(PathBuf),
    /// A file of a local model is not the one that this release was measured with.
    #[error("{} is damaged, or is of another model: its checksum is wrong", .0.display())]
    Altered(PathBuf),
    /// A download failed.
    #[error("cannot download {address}: {problem}")]
    Download {
        /// What was asked for.
        address: String,
        /// What went wrong.
        problem: String,
    },
    /// A file or folder cannot be used.
    #[error("cannot use {}: {cause}", path.display())]
    Io {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// The cache of answers cannot be used.
    #[error("cannot use the cache {}: {problem}", path.display())]
    Cache {
        /// Its file.
        path: PathBuf,
        /// What went wrong.
        problem: String,
    },
    /// A local model did not run.
    #[error("the model did not run: {0}")]
    Inference(String),
    /// An endpoint's address is not one.
    #[error("the endpoint must be an http or https address, with no user, password or query")]
    Address,
    /// An endpoint did not answer.
    #[error("no answer from {address}: {problem}")]
    Unreachable {
        /// Its address.
        address: String,
        /// What went wrong.
        problem: String,
    },
    /// An endpoint answered with an error.
    #[error("{address} answered {status}: {message}")]
    Refused {
        /// Its address.
        address: String,
        /// The HTTP status.
        status: u16,
        /// What it said, shortened and with secrets masked.
        message: String,
    },
    /// The model's replies cannot be used.
    #[error("the reply cannot be used: {0}")]
    BadReply(&'static str),
    /// The work needs more tokens than were allowed.
    #[error("this needs about {needed} tokens, and the limit is {limit}")]
    OverBudget {
        /// Those spent, and an estimate of those to come.
        needed: u64,
        /// The most that may be spent.
        limit: u64,
    },
    /// The caller asked to stop.
    #[error("canceled")]
    Canceled,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
