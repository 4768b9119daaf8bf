//! Memories. Every write goes through here, and leaves a version.

use rusqlite::{Connection, Row, params};
use sha2::{Digest, Sha256};

use super::{Queries, Transaction};
use crate::error::{ApiError, Result};

/// Selects what [`Memory::from_row`] reads. The first parameter says whether the content is wanted.
const SELECT: &str = "SELECT m.id, m.store, m.path, m.version, v.sha256, v.size, iif(?1, v.content, NULL), \
                      m.created_at, m.updated_at, m.source_time FROM memories m JOIN versions v ON v.id = m.version";

#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub id: String,
    pub store: String,
    pub path: String,
    pub version: String,
    pub sha256: String,
    pub size: i64,
    /// Absent where it was not asked for.
    pub content: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    /// The age that dreams give its notes, if it is known.
    pub source_time: Option<i64>,
}

/// The session of the dream that writes, or `None` for a request.
pub(crate) type Author<'a> = Option<&'a str>;

impl Memory {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (id, store, path, version, sha256, size, content, created_at, updated_at, source_time) = row.try_into()?;
        Ok(Self { id, store, path, version, sha256, size, content, created_at, updated_at, source_time })
    }

    pub fn get(connection: &Connection, store: &str, id: &str, with_content: bool) -> Result<Self> {
        let sql = format!("{SELECT} WHERE m.store = ?2 AND m.id = ?3");
        connection
            .one(&sql, params![with_content, store, id], Self::from_row)?
            .ok_or_else(|| ApiError::not_found("memory", id))
    }

    /// The memory with the least path that is not below `from`.
    pub fn first_from(connection: &Connection, store: &str, from: &str, with_content: bool) -> Result<Option<Self>> {
        let sql = format!("{SELECT} WHERE m.store = ?2 AND m.path >= ?3 ORDER BY m.path LIMIT 1");
        connection.one(&sql, params![with_content, store, from], Self::from_row)
    }

    /// Every memory of a store, by path.
    pub fn all(connection: &Connection, store: &str, with_content: bool) -> Result<Vec<Self>> {
        connection.all(
            &format!("{SELECT} WHERE m.store = ?2 ORDER BY m.path"),
            params![with_content, store],
            Self::from_row,
        )
    }

    /// A memory that is written now and not yet saved.
    pub fn new(transaction: &Transaction<'_>, store: &str, path: String, content: String) -> Self {
        let now = transaction.now();
        let (store, content) = (store.to_owned(), Some(content));
        Self { store, path, content, created_at: now, updated_at: now, source_time: Some(now), ..Self::default() }
    }

    /// Its content, if that was asked for.
    pub fn text(&self) -> &str {
        self.content.as_deref().unwrap_or_default()
    }

    pub fn holds(&self, content: &str) -> bool {
        self.sha256 == sha256(content)
    }

    /// The id and path of another memory that has this one's path, or one above or below it.
    pub fn obstacle(&self, connection: &Connection) -> Result<Option<(String, String)>> {
        let within = |from: &str, to: &str| {
            let sql = "SELECT id, path FROM memories WHERE store = ? AND path >= ? AND path < ? AND id != ? LIMIT 1";
            connection.one(sql, [&self.store, from, to, &self.id], |row| row.try_into())
        };
        let above = self.path.match_indices('/').skip(1).map(|(end, _)| &self.path[..end]);
        for path in above.chain([self.path.as_str()]) {
            if let Some(found) = within(path, &just_after(path))? {
                return Ok(Some(found));
            }
        }
        let folder = format!("{}/", self.path);
        within(&folder, &past_folder(&folder))
    }

    /// Saves it as a new memory with an id of its own.
    pub fn insert(&mut self, transaction: &Transaction<'_>, author: Author<'_>) -> Result<()> {
        self.id = transaction.id("mem");
        self.add_version(transaction, "created", author)?;
        transaction.run(
            "INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![self.id, self.store, self.path, self.version, self.created_at, self.updated_at, self.source_time],
        )
    }

    /// Saves its path, content and source time.
    pub fn update(&mut self, transaction: &Transaction<'_>, author: Author<'_>) -> Result<()> {
        self.updated_at = transaction.now();
        self.add_version(transaction, "modified", author)?;
        transaction.run(
            "UPDATE memories SET path = ?, version = ?, updated_at = ?, source_time = ? WHERE id = ?",
            params![self.path, self.version, self.updated_at, self.source_time, self.id],
        )
    }

    pub fn delete(mut self, transaction: &Transaction<'_>, author: Author<'_>) -> Result<()> {
        self.content = None;
        self.add_version(transaction, "deleted", author)?;
        transaction.run("DELETE FROM memories WHERE id = ?", [&self.id])
    }

    fn add_version(&mut self, transaction: &Transaction<'_>, operation: &str, author: Author<'_>) -> Result<()> {
        let sha256 = self.content.as_deref().map(sha256);
        let size = self.content.as_ref().map(|content| content.len() as i64);
        self.version = transaction.id("memver");
        transaction.run(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
            params![
                self.version,
                self.store,
                self.id,
                operation,
                author,
                transaction.now(),
                self.path,
                sha256,
                size,
                self.content
            ],
        )?;
        (self.sha256, self.size) = (sha256.unwrap_or_default(), size.unwrap_or_default());
        Ok(())
    }
}

fn sha256(content: &str) -> String {
    super::hex(&Sha256::digest(content))
}

/// The least text that sorts after `path` and could be one.
pub(crate) fn just_after(path: &str) -> String {
    format!("{path}\u{1}")
}

/// The least text that sorts after every path in `folder`, which ends in `/`.
pub(crate) fn past_folder(folder: &str) -> String {
    format!("{}0", folder.strip_suffix('/').unwrap_or(folder))
}
