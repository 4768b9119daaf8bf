//! What models have answered, by the hash of what they were asked, so that a rerun is free and the same.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use crate::Error;

/// The number is the version of the format.
const FILE: &str = "answers-1.sqlite";
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// Stands for a model and all that it was shown.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 32]);

impl Key {
    pub(crate) fn of(parts: &[&str]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
        }
        Self(hasher.finalize().into())
    }
}

/// A file of answers, which several runs may share. Deleting it loses nothing but time.
pub struct Cache {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Cache {
    /// Opens the cache in `folder`, or makes one that only its owner can read.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        let failed = |problem: &dyn Display| Error::Cache { path: path.clone(), problem: problem.to_string() };
        let mut file = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        // Closing a file drops this process's locks on it, so one that exists is left to SQLite.
        let made = std::fs::create_dir_all(folder).and_then(|()| file.write(true).create_new(true).open(&path));
        if let Some(error) = made.err().filter(|_| !path.is_file()) {
            return Err(failed(&error));
        }
        let connect = || {
            let connection = Connection::open(&path)?;
            connection.busy_timeout(LOCK_TIMEOUT)?;
            connection.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value BLOB NOT NULL)", ())?;
            Ok(connection)
        };
        let connection = connect().map_err(|error: rusqlite::Error| failed(&error))?;
        Ok(Self { path, connection: connection.into() })
    }

    pub(crate) fn get(&self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, Error> {
        self.within(TransactionBehavior::Deferred, |connection| {
            let mut select = connection.prepare("SELECT value FROM answers WHERE key = ?")?;
            keys.iter().map(|key| select.query_row([key.0], |row| row.get(0)).optional()).collect()
        })
    }

    pub(crate) fn put<'a>(&self, answers: impl IntoIterator<Item = (Key, &'a [u8])>) -> Result<(), Error> {
        self.within(TransactionBehavior::Immediate, |connection| {
            let mut insert = connection.prepare("INSERT OR REPLACE INTO answers VALUES (?, ?)")?;
            answers.into_iter().try_for_each(|(key, value)| insert.execute((key.0, value)).map(drop))
        })
    }

    fn within<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let result = connection.transaction_with_behavior(behavior).and_then(|transaction| {
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        });
        result.map_err(|error| Error::Cache { path: self.path.clone(), problem: error.to_string() })
    }
}
