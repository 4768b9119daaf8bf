//! `/v1/dreams`.

use dream_remote::MAX_DREAM_SESSIONS;
use rusqlite::{Connection, params};
use serde::Deserialize;
use serde_json::{Value, json};

use super::paging::{Listing, MAX_LIMIT, Page};
use super::request::{Request, require_choice, require_length};
use crate::db::dreams::{Dream, Ending, MAX_INSTRUCTION_CHARS, STATUSES};
use crate::db::sessions::Session;
use crate::db::stores::Store;
use crate::db::{Queries, Transaction, stamp};
use crate::error::{ApiError, Result, require};

const MAX_PENDING: i64 = 1000;
/// A dream holds its sessions' events in memory.
const MAX_SESSION_BYTES: i64 = 512 << 20;
const SPEED: &str = "standard";

#[derive(Deserialize)]
struct Creation {
    inputs: Vec<Input>,
    model: Model,
    instructions: Option<String>,
    output_behavior: Option<Behavior>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Input {
    MemoryStore { memory_store_id: String },
    Sessions { session_ids: Vec<String> },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "model must be an id, or an object with an id")]
enum Model {
    Id(String),
    Config { id: String, speed: Option<String> },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Behavior {
    CreateNew,
    UpdateExisting { memory_store_id: String },
}

fn wire(dream: &Dream) -> Value {
    let store = |kind, id: &String| json!({"type": kind, "memory_store_id": id});
    json!({
        "type": "dream",
        "id": dream.id,
        "status": dream.status,
        "inputs": [store("memory_store", &dream.store), {"type": "sessions", "session_ids": dream.sessions}],
        "outputs": Vec::from_iter(dream.output.iter().map(|id| store("memory_store", id))),
        "model": {"id": dream.model, "speed": SPEED},
        "instructions": dream.instructions,
        "output_behavior": if dream.in_place { store("update_existing", &dream.store) } else { json!({"type": "create_new"}) },
        "session_id": dream.session,
        "created_at": stamp(dream.created_at),
        "ended_at": dream.ended_at.map(stamp),
        "archived_at": dream.archived_at.map(stamp),
        "error": dream.error.as_ref().map(|(kind, message)| json!({"type": kind, "message": message})),
        "usage": {"input_tokens": 0, "output_tokens": 0, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0},
    })
}

pub(super) fn create(request: &Request, transaction: &Transaction<'_>) -> Result<Value> {
    let Creation { inputs, model, instructions, output_behavior } = request.body()?;
    let model = model.into_id()?;
    instructions.as_deref().map_or(Ok(()), |text| require_length("instructions", text, 1..=MAX_INSTRUCTION_CHARS))?;
    let (store, sessions) = split(inputs)?;
    let in_place = match output_behavior {
        Some(Behavior::UpdateExisting { memory_store_id }) => {
            require(memory_store_id == store, "update_existing must name the input memory store")?;
            true
        }
        Some(Behavior::CreateNew) | None => false,
    };

    Store::get_active(transaction, &store)?;
    let bytes = sessions.iter().map(|id| Ok(Session::get(transaction, id)?.bytes)).sum::<Result<i64>>()?;
    require(
        bytes <= MAX_SESSION_BYTES,
        format_args!("a dream reads at most {} MB of events", MAX_SESSION_BYTES >> 20),
    )?;
    if in_place && let Some(holder) = Dream::active(transaction, "in_place AND store = ?", &store)?.first() {
        return Err(ApiError::conflict("conflict_error", format_args!("dream {} is updating this store", holder.id)));
    }
    let pending = transaction.one("SELECT count(*) FROM dreams WHERE status = 'pending'", [], |row| row.get(0))?;
    require(pending < Some(MAX_PENDING), format_args!("{MAX_PENDING} dreams are waiting already; try again later"))?;

    let id = transaction.id("drm");
    transaction.run(
        "INSERT INTO dreams (id, status, store, sessions, in_place, model, instructions, created_at)
         VALUES (?, 'pending', ?, ?, ?, ?, ?, ?)",
        params![id, store, json!(sessions).to_string(), in_place, model, instructions, transaction.now()],
    )?;
    transaction.announce();
    Ok(wire(&Dream::get(transaction, &id)?))
}

impl Model {
    fn into_id(self) -> Result<String> {
        let (id, speed) = match self {
            Self::Id(id) => (id, None),
            Self::Config { id, speed } => (id, speed),
        };
        require_length("model", &id, 1..=256)?;
        require_choice("speed", speed.as_deref().unwrap_or(SPEED), &[SPEED])?;
        Ok(id)
    }
}

/// The store, and the sessions in sorted order.
fn split(inputs: Vec<Input>) -> Result<(String, Vec<String>)> {
    let Ok(
        [Input::MemoryStore { memory_store_id }, Input::Sessions { mut session_ids }]
        | [Input::Sessions { mut session_ids }, Input::MemoryStore { memory_store_id }],
    ) = <[Input; 2]>::try_from(inputs)
    else {
        return Err(ApiError::invalid("inputs must have one memory_store and one sessions item"));
    };
    let count = session_ids.len();
    require(
        (1..=MAX_DREAM_SESSIONS).contains(&count),
        format_args!("session_ids must have 1 to {MAX_DREAM_SESSIONS} items"),
    )?;
    session_ids.sort();
    session_ids.dedup();
    require(session_ids.len() == count, "session_ids must not repeat")?;
    Ok((memory_store_id, session_ids))
}

pub(super) fn list(request: &Request, connection: &Connection) -> Result<Page> {
    Listing::new(request, "SELECT * FROM dreams")?
        .unarchived_unless_asked()?
        .among("status", "statuses", Some(&STATUSES))?
        .page(connection, request.limit(MAX_LIMIT)?, |row| Ok(wire(&Dream::from_row(row)?)))
}

pub(super) fn retrieve(request: &Request, connection: &Connection) -> Result<Value> {
    Ok(wire(&Dream::get(connection, &request.id)?))
}

pub(super) fn cancel(request: &Request, transaction: &Transaction<'_>) -> Result<Value> {
    let dream = Dream::get(transaction, &request.id)?;
    if dream.status != "canceled" {
        require(dream.is_active(), format_args!("the dream has {} and cannot be canceled", dream.status))?;
        dream.end(transaction, &Ending::Canceled)?;
    }
    retrieve(request, transaction)
}

pub(super) fn archive(request: &Request, transaction: &Transaction<'_>) -> Result<Value> {
    let dream = Dream::get(transaction, &request.id)?;
    require(!dream.is_active(), format_args!("the dream is {}; cancel it or wait for it to end", dream.status))?;
    let sql = "UPDATE dreams SET archived_at = ? WHERE id = ? AND archived_at IS NULL";
    transaction.run(sql, (transaction.now(), &dream.id))?;
    retrieve(request, transaction)
}
