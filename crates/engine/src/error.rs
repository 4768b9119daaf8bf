//! Why a dream, or a step after it, did not happen.

use std::io;
use std::path::{Path, PathBuf};

/// Why a dream, or a step after it, did not happen.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A store could not be read or written.
    #[error(transparent)]
    Store(#[from] dream_store::Error),
    /// Transcripts could not be read.
    #[error(transparent)]
    Sessions(dream_transcript::Error),
    /// An extractor failed.
    #[error(transparent)]
    Extractor(#[from] dream_extractors::Error),
    /// The caller asked to stop.
    #[error("canceled; nothing was written")]
    Canceled,
    /// The output and the input would overlap.
    #[error("{} lies inside {}, and a dream never writes to its input", inner.display(), outer.display())]
    Nested {
        /// The path that lies inside.
        inner: PathBuf,
        /// The path around it.
        outer: PathBuf,
    },
    /// The place of the record holds something that a run may not replace.
    #[error("{} is in the way of this run's record, and holds more than an old run left", .0.display())]
    RecordInTheWay(PathBuf),
    /// A file of a record cannot be understood.
    #[error("{}:{line}: {problem}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong.
        problem: String,
    },
    /// A file of a record is in a later format.
    #[error("{} is in format {version}, which a later release of dream wrote", path.display())]
    LaterFormat {
        /// The file.
        path: PathBuf,
        /// Its format's version.
        version: u32,
    },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| dream_store::Error::Io { action, path: path.to_owned(), cause }.into()
    }
}

impl From<dream_transcript::Error> for Error {
    fn from(error: dream_transcript::Error) -> Self {
        if matches!(error, dream_transcript::Error::Canceled) { Self::Canceled } else { Self::Sessions(error) }
    }
}
