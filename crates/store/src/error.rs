//! What can go wrong with a store.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A store could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// A document breaks its format.
    #[error("{path}:{line}: {problem}")]
    Invalid {
        /// The path within the store.
        path: String,
        /// The line, counted from 1.
        line: u32,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// Something is no store, or cannot be part of one.
    #[error("{}: {problem}", path.display())]
    Unsupported {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// The place to publish at is taken.
    #[error("{} already exists", .0.display())]
    Exists(PathBuf),
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}

/// Something in a store that was passed through without being understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The path within the store.
    pub path: String,
    /// The line, counted from 1.
    pub line: u32,
    /// What was found.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message)
    }
}
