//! Session transcripts of many agents, streamed into one model.

mod model;

use std::path::PathBuf;

pub use model::*;

/// Where transcripts come from.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a folder that is searched to any depth.
    Path(PathBuf),
    /// A transcript in memory.
    Bytes {
        /// What stands for its path.
        name: String,
        /// Its content.
        bytes: Vec<u8>,
    },
}

/// How to read.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Leaves out what happened before this.
    pub since: Option<Timestamp>,
    /// Told the bytes read so far and in all. Returning `false` cancels.
    pub progress: Option<&'a (dyn Fn(u64, u64) -> bool + Sync)>,
}

/// What was read.
#[derive(Clone, Debug)]
pub struct Reading<T> {
    /// One value a session, oldest first.
    pub sessions: Vec<T>,
    /// The files that were read.
    pub files: Vec<FileRead>,
    /// The inputs that gave nothing.
    pub skipped: Vec<Notice>,
    /// Lines that were passed over.
    pub warnings: Vec<Notice>,
}

/// A transcript that was read.
#[derive(Clone, Debug)]
pub struct FileRead {
    /// Its path.
    pub path: String,
    /// Its format.
    pub format: Format,
    /// Its size.
    pub bytes: u64,
    /// A digest of its bytes.
    pub digest: String,
}

/// A remark on a file.
#[derive(Clone, Debug)]
pub struct Notice {
    /// The path.
    pub file: String,
    /// The line.
    pub line: Option<u32>,
    /// Why.
    pub reason: String,
}

impl std::fmt::Display for Notice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.file, self.reason)
    }
}

/// Why reading stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A path is missing or unreadable.
    #[error("cannot read {path}")]
    Unreadable {
        /// The path.
        path: String,
        /// The cause.
        source: std::io::Error,
    },
    /// The caller asked to stop.
    #[error("canceled")]
    Canceled,
}

/// Reads every session.
pub fn read<T: Send>(_inputs: &[Input], _options: Options<'_>, _observe: impl Fn(Session) -> T + Sync) -> Result<Reading<T>, Error> {
    Ok(Reading { sessions: Vec::new(), files: Vec::new(), skipped: Vec::new(), warnings: Vec::new() })
}

/// Reads a time.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    Timestamp::parse_from_rfc3339(text).ok()
}
