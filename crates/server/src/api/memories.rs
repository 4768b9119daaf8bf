//! `/v1/memory_stores/{store}/memories`.

use dream_remote::{MAX_MEMORIES, MAX_MEMORY_BYTES, UNKNOWN_TIME, check_path};
use rusqlite::Connection;
use serde::Deserialize;
use serde_json::{Value, json};

use super::paging::Page;
use super::request::{Request, parse_time};
use crate::db::memories::{Memory, just_after, past_folder};
use crate::db::stores::Store;
use crate::db::{Queries, Transaction, stamp};
use crate::error::{ApiError, Result, require};

#[derive(Deserialize)]
struct Creation {
    path: String,
    content: String,
    source_time: Option<String>,
}

#[derive(Deserialize)]
struct Update {
    path: Option<String>,
    content: Option<String>,
    source_time: Option<String>,
    precondition: Option<Precondition>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Precondition {
    ContentSha256 { content_sha256: String },
}

fn wire(memory: &Memory, with_content: bool) -> Value {
    json!({
        "type": "memory",
        "id": memory.id,
        "memory_store_id": memory.store,
        "memory_version_id": memory.version,
        "path": memory.path,
        "content": memory.content.as_ref().filter(|_| with_content),
        "content_sha256": memory.sha256,
        "content_size_bytes": memory.size,
        "created_at": stamp(memory.created_at),
        "updated_at": stamp(memory.updated_at),
        "source_time": memory.source_time.map_or(UNKNOWN_TIME.into(), stamp),
    })
}

pub(super) fn create(request: &Request, transaction: &Transaction<'_>) -> Result<Value> {
    let store = Store::get_active(transaction, &request.store)?;
    let Creation { path, content, source_time } = request.body()?;
    check_size(&content)?;
    let mut memory = Memory::new(transaction, &store.id, path, content);
    memory.source_time = parse_source_time(source_time, memory.source_time)?;
    check_place(&memory, transaction)?;
    require(
        store.memories < MAX_MEMORIES as i64,
        format_args!("a memory store holds at most {MAX_MEMORIES} memories"),
    )?;
    memory.insert(transaction, None)?;
    Ok(wire(&memory, request.is_full_view(false)?))
}

pub(super) fn update(request: &Request, transaction: &Transaction<'_>) -> Result<Value> {
    Store::get_active(transaction, &request.store)?;
    let mut memory = Memory::get(transaction, &request.store, &request.id, true)?;
    let Update { path, content, source_time, precondition } = request.body()?;
    let path = path.filter(|path| *path != memory.path);
    let content = content.filter(|content| Some(content) != memory.content.as_ref());
    let age = if content.is_some() { Some(transaction.now()) } else { memory.source_time };
    memory.source_time = parse_source_time(source_time, age)?;
    if path.is_none() && content.is_none() {
        transaction.run("UPDATE memories SET source_time = ? WHERE id = ?", (memory.source_time, &memory.id))?;
    } else {
        content.as_deref().map_or(Ok(()), check_size)?;
        check_hash(
            &memory,
            precondition.as_ref().map(|Precondition::ContentSha256 { content_sha256 }| &**content_sha256),
        )?;
        (memory.path, memory.content) = (path.unwrap_or(memory.path), content.or(memory.content));
        check_place(&memory, transaction)?;
        memory.update(transaction, None)?;
    }
    Ok(wire(&memory, request.is_full_view(false)?))
}

pub(super) fn delete(request: &Request, transaction: &Transaction<'_>) -> Result<Value> {
    let memory = Memory::get(transaction, &request.store, &request.id, false)?;
    check_hash(&memory, request.query("expected_content_sha256"))?;
    memory.delete(transaction, None)?;
    Ok(json!({"type": "memory_deleted", "id": request.id}))
}

pub(super) fn retrieve(request: &Request, connection: &Connection) -> Result<Value> {
    let is_full = request.is_full_view(true)?;
    Ok(wire(&Memory::get(connection, &request.store, &request.id, is_full)?, is_full))
}

pub(super) fn list(request: &Request, connection: &Connection) -> Result<Page> {
    let store = Store::get(connection, &request.store)?;
    let (is_full, limit) = (request.is_full_view(false)?, request.limit_for_view()?);
    let rolls_up = request.choice("depth", &["0", "1"])? == Some("1");
    let prefix = request.query("path_prefix").unwrap_or("/");
    require(prefix.starts_with('/') && prefix.ends_with('/'), "path_prefix must start and end with /")?;

    let after = |path: &str| if path.ends_with('/') { past_folder(path) } else { just_after(path) };
    let cursor = request.cursor(|path| path.starts_with(prefix).then_some(path))?;
    let mut from = cursor.map_or(prefix.to_owned(), |path| after(&path));
    let mut items = Vec::new();
    while items.len() <= limit
        && let Some(memory) = Memory::first_from(connection, &store.id, &from, is_full)?
        && let Some(rest) = memory.path.strip_prefix(prefix)
    {
        let (path, item) = match rest.find('/').filter(|_| rolls_up) {
            Some(end) => {
                let folder = &memory.path[..=prefix.len() + end];
                (folder.to_owned(), json!({"type": "memory_prefix", "path": folder}))
            }
            None => (memory.path.clone(), wire(&memory, is_full)),
        };
        from = after(&path);
        items.push((path, item));
    }
    Ok(Page::new(items, limit))
}

fn parse_source_time(given: Option<String>, by_default: Option<i64>) -> Result<Option<i64>> {
    match given.as_deref() {
        None => Ok(by_default),
        Some(UNKNOWN_TIME) => Ok(None),
        Some(time) => parse_time("source_time", time).map(Some),
    }
}

fn check_size(content: &str) -> Result<()> {
    require(content.len() <= MAX_MEMORY_BYTES, format_args!("content must have at most {MAX_MEMORY_BYTES} bytes"))
}

fn check_place(memory: &Memory, connection: &Connection) -> Result<()> {
    check_path(&memory.path).map_err(|rule| ApiError::invalid(format_args!("path {rule}")))?;
    let Some((id, path)) = memory.obstacle(connection)? else { return Ok(()) };
    let error = ApiError::conflict("memory_path_conflict_error", format_args!("the memory at {path} is in the way"));
    Err(error.with("conflicting_memory_id", id).with("conflicting_path", path))
}

fn check_hash(memory: &Memory, expected: Option<&str>) -> Result<()> {
    if expected.is_none_or(|expected| expected.eq_ignore_ascii_case(&memory.sha256)) {
        return Ok(());
    }
    Err(ApiError::conflict("memory_precondition_failed_error", "the memory's content has changed; read it again"))
}
