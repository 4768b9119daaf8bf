//! Memory stores.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row, params};
use serde_json::json;

use super::{Queries, Transaction};
use crate::error::{ApiError, Result, require};

#[derive(Clone)]
pub(crate) struct Store {
    pub id: String,
    pub name: String,
    pub description: String,
    pub metadata: BTreeMap<String, String>,
    pub memories: i64,
    pub created_at: i64,
    pub updated_at: i64,
    pub archived_at: Option<i64>,
}

impl Store {
    pub fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            description: row.get("description")?,
            metadata: super::json_column(row, "metadata")?,
            memories: row.get("memories")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
            archived_at: row.get("archived_at")?,
        })
    }

    /// An empty store without a name, not yet saved.
    pub fn new(transaction: &Transaction<'_>) -> Self {
        let (id, now) = (transaction.id("memstore"), transaction.now());
        let (name, description, metadata) = Default::default();
        Self { id, name, description, metadata, memories: 0, created_at: now, updated_at: now, archived_at: None }
    }

    pub fn get(connection: &Connection, id: &str) -> Result<Self> {
        let store = connection.one("SELECT * FROM stores WHERE id = ?", [id], Self::from_row)?;
        store.ok_or_else(|| ApiError::not_found("memory store", id))
    }

    /// The store, unless it is archived.
    pub fn get_active(connection: &Connection, id: &str) -> Result<Self> {
        let store = Self::get(connection, id)?;
        require(store.archived_at.is_none(), format_args!("memory store {id} is archived"))?;
        Ok(store)
    }

    pub fn save(&self, transaction: &Transaction<'_>) -> Result<()> {
        let metadata = json!(self.metadata).to_string();
        transaction.run(
            "INSERT INTO stores (id, name, description, metadata, created_at, updated_at, archived_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (id) DO UPDATE SET name = ?2, description = ?3, metadata = ?4, updated_at = ?6, archived_at = ?7",
            params![self.id, self.name, self.description, metadata, self.created_at, self.updated_at, self.archived_at],
        )
    }
}
