//! Sessions and their events.

use rusqlite::{Connection, Row, params};
use serde_json::Value;

use super::{Queries, Transaction, stamp};
use crate::error::{ApiError, Result};

/// The status of a dream's session until the dream ends.
pub(crate) const RUNNING: &str = "running";

pub(crate) struct Session {
    pub id: String,
    pub title: Option<String>,
    pub status: String,
    /// The size of its events, if it was imported.
    pub bytes: i64,
    pub created_at: i64,
    pub updated_at: i64,
    pub archived_at: Option<i64>,
}

impl Session {
    pub fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (id, title, status, bytes, created_at, updated_at, archived_at) = row.try_into()?;
        Ok(Self { id, title, status, bytes, created_at, updated_at, archived_at })
    }

    pub fn get(connection: &Connection, id: &str) -> Result<Self> {
        let session = connection.one("SELECT * FROM sessions WHERE id = ?", [id], Self::from_row)?;
        session.ok_or_else(|| ApiError::not_found("session", id))
    }

    pub fn create(transaction: &Transaction<'_>, title: Option<&str>, status: &str, bytes: usize) -> Result<Self> {
        let (id, now) = (transaction.id("sesn"), transaction.now());
        let sql = "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?5, NULL, 0)";
        transaction.run(sql, params![id, title, status, bytes as i64, now])?;
        Self::get(transaction, &id)
    }

    /// Archives a session, and gives it this status.
    pub fn archive(transaction: &Transaction<'_>, id: &str, status: &str) -> Result<()> {
        let sql =
            "UPDATE sessions SET status = ?1, updated_at = ?2, archived_at = ?2 WHERE id = ?3 AND archived_at IS NULL";
        transaction.run(sql, params![status, transaction.now(), id])
    }
}

/// An event as it is stored.
pub(crate) struct Event {
    pub position: usize,
    pub kind: String,
    pub time: i64,
    pub json: String,
}

impl Event {
    pub fn insert(&self, transaction: &Transaction<'_>, session: &str, rank: usize) -> Result<()> {
        let values = params![session, self.position as i64, rank as i64, self.kind, self.time, self.json];
        transaction.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", values)
    }
}

/// Adds an event that happens now to a dream's session, and gives its id.
pub(crate) fn emit(transaction: &Transaction<'_>, session: &str, mut event: Value) -> Result<String> {
    let last = "SELECT rank FROM events WHERE session = ? ORDER BY rank DESC LIMIT 1";
    let position = transaction.one(last, [session], |row| row.get::<_, u32>(0))?.map_or(0, |last| last as usize + 1);
    let (id, time) = (transaction.id("sevt"), transaction.now());
    (event["id"], event["processed_at"]) = (id.as_str().into(), stamp(time).into());
    let kind = event["type"].as_str().unwrap_or_default().to_owned();
    Event { position, kind, time, json: event.to_string() }.insert(transaction, session, position)?;
    transaction.announce();
    Ok(id)
}
