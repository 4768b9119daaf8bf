//! A dream's inputs, as they were at one moment.

use dream_engine::Input;
use dream_engine::record::Ledger;
use dream_remote::{Origin, SAME_MOMENT_MICROS};
use rusqlite::Connection;

use crate::db::Queries;
use crate::db::dreams::{Dream, Failure};
use crate::db::memories::Memory;
use crate::db::stores::Store;

/// Copying more would hold up other writes, a cancel among them, for over a second.
const MAX_STORE_BYTES: i64 = 128 << 20;

pub(super) struct Snapshot {
    pub store: Store,
    pub origin: Origin,
    /// By path, with their content as it is stored.
    pub memories: Vec<Memory>,
    /// The same as documents, with secrets masked.
    pub input: Input,
    pub ledger: Option<Ledger>,
    /// Each session's events, one a line.
    pub sessions: Vec<dream_transcript::Input>,
}

impl Snapshot {
    pub fn take(connection: &Connection, dream: &Dream) -> Result<Self, Failure> {
        let store = Store::get(connection, &dream.store)?;
        let size = "SELECT total(size) > ? FROM memories m JOIN versions v ON v.id = m.version WHERE m.store = ?";
        if connection.one(size, (MAX_STORE_BYTES, &store.id), |row| row.get(0))? == Some(true) {
            let message = format!("a dream reads a store of at most {} MB", MAX_STORE_BYTES >> 20);
            return Err(Failure { kind: "input_memory_store_too_large", message });
        }
        let (origin, memories) = (Origin::of(&store.metadata), Memory::all(connection, &store.id, true)?);
        let input = Input::new(origin.join(memories.iter().map(|it| (it.path.as_str(), it.text(), it.source_time))));

        let ledger =
            connection.one("SELECT ledger FROM ledgers WHERE store = ?", [&store.id], |row| row.get::<_, String>(0))?;
        let ledger = ledger.map(|json| serde_json::from_str(&json)).transpose().map_err(Failure::internal)?;
        let session = |id: &String| {
            let sql =
                "SELECT position, iif(?, json_remove(json, '$.processed_at'), json) FROM events WHERE session = ?";
            let hides_times = came_with_memories(connection, id, &memories)?;
            let mut events: Vec<(i64, String)> = connection.all(sql, (hides_times, id), |row| row.try_into())?;
            events.sort_unstable();
            let lines: String = events.iter().flat_map(|(_, json)| [json, "\n"]).collect();
            Ok(dream_transcript::Input::Bytes { name: id.clone(), bytes: lines.into() })
        };
        let sessions = dream.sessions.iter().map(session).collect::<Result<_, Failure>>()?;
        Ok(Self { store, origin, memories, input, ledger, sessions })
    }

    /// The memory at `path`.
    pub fn memory(&self, path: &str) -> Option<&Memory> {
        self.memories.binary_search_by(|memory| memory.path.as_str().cmp(path)).ok().map(|index| &self.memories[index])
    }
}

/// Whether a session without times of its own was imported just before a memory was written. The two were uploaded
/// together, so which came first says nothing about which is newer.
fn came_with_memories(connection: &Connection, session: &str, memories: &[Memory]) -> Result<bool, Failure> {
    let sql = "SELECT created_at FROM sessions WHERE id = ? AND undated";
    let upload =
        connection.one(sql, [session], |row| row.get(0))?.map(|imported: i64| imported..imported + SAME_MOMENT_MICROS);
    Ok(upload.is_some_and(|upload| {
        memories.iter().filter_map(|memory| memory.source_time).any(|time| upload.contains(&time))
    }))
}
