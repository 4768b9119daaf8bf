//! A dream's two writes: the copy of its input at the start, and its changes at the end.

use dream_remote::Origin;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::compute::{Dreamed, Rewrite};
use super::snapshot::Snapshot;
use crate::db::dreams::{Dream, Ending};
use crate::db::memories::Memory;
use crate::db::sessions::emit;
use crate::db::stores::Store;
use crate::db::{Queries, Transaction};
use crate::error::Result;

/// The store that a dream writes to, as the dream knows it.
pub(super) struct Baseline {
    store: String,
    origin: Origin,
    documents: Documents,
}

/// The memories of each document, without their content.
type Documents = FxHashMap<String, Vec<Memory>>;

fn documents(origin: Origin, memories: impl IntoIterator<Item = Memory>) -> Documents {
    let mut documents = Documents::default();
    for memory in memories {
        documents
            .entry(origin.document_path(&memory.path).to_owned())
            .or_default()
            .push(Memory { content: None, ..memory });
    }
    documents
}

/// Tells what was read, and makes the output store unless the dream works in place.
pub(super) fn begin(transaction: &Transaction<'_>, dream: &Dream, snapshot: &Snapshot) -> Result<Baseline> {
    let count = format!("Memories: {}", snapshot.memories.len());
    tool_call(transaction, dream, "read_memory_store", json!({"memory_store_id": dream.store}), &count)?;
    for session in &dream.sessions {
        tool_call(transaction, dream, "read_session", json!({"session_id": session}), "Read.")?;
    }
    let (store, memories) = if dream.in_place {
        (dream.store.clone(), snapshot.memories.clone())
    } else {
        copy(transaction, dream, snapshot)?
    };
    transaction.run("UPDATE dreams SET output = ? WHERE id = ?", [&store, &dream.id])?;
    Ok(Baseline { store, origin: snapshot.origin, documents: documents(snapshot.origin, memories) })
}

/// Copies the masked documents, so that no version in the new store ever holds a secret.
fn copy(transaction: &Transaction<'_>, dream: &Dream, snapshot: &Snapshot) -> Result<(String, Vec<Memory>)> {
    let Store { name, description, metadata, .. } = snapshot.store.clone();
    let store = Store { name, description, metadata, ..Store::new(transaction) };
    store.save(transaction)?;
    let mut copies = Vec::new();
    for document in &snapshot.input.store().documents {
        for (path, content) in snapshot.origin.split(&document.path, document.text().unwrap_or_default()) {
            let mut copy = Memory::new(transaction, &store.id, path, content.to_owned());
            if let Some(original) = snapshot.memory(&copy.path) {
                (copy.created_at, copy.updated_at) = (original.created_at, original.updated_at);
            }
            copy.source_time = document.modified;
            copy.insert(transaction, dream.session.as_deref())?;
            copies.push(Memory { content: None, ..copy });
        }
    }
    Ok((store.id, copies))
}

/// Writes the changes and completes the dream.
pub(super) fn finish(
    transaction: &Transaction<'_>,
    dream: &Dream,
    baseline: &Baseline,
    mut dreamed: Dreamed,
) -> Result<()> {
    let store = &baseline.store;
    let mut current = documents(baseline.origin, Memory::all(transaction, store, false)?);
    let held = held_back(transaction, baseline, &current, &dreamed.rewrites)?;
    let mut is_whole = true;
    for rewrite in &dreamed.rewrites {
        if held.contains(rewrite.document.as_str()) {
            let path = &rewrite.document;
            dreamed
                .summary
                .push(format!("/{path} is left as it is: it, or a memory that it relies on, changed meanwhile."));
            is_whole = false;
        } else {
            apply(transaction, dream, store, rewrite, current.remove(&rewrite.document).unwrap_or_default())?;
        }
    }
    // A ledger that lists a note which was never written would take it for one that the user deleted.
    if is_whole {
        transaction.run("INSERT OR REPLACE INTO ledgers VALUES (?, ?)", [store, &dreamed.ledger])?;
    }
    transaction.run("INSERT INTO reviews VALUES (?, ?, ?)", [&dream.id, store, &dreamed.review])?;
    let message = json!({"type": "agent.message", "content": [{"type": "text", "text": dreamed.summary.join("\n")}]});
    emit(transaction, dream.session.as_deref().unwrap_or_default(), message)?;
    dream.end(transaction, &Ending::Completed)
}

/// The documents not to write: those that someone else has changed, and those that would lose a note on the strength
/// of one of these, which may no longer hold it.
fn held_back<'a>(
    transaction: &Transaction<'_>,
    baseline: &Baseline,
    current: &Documents,
    rewrites: &'a [Rewrite],
) -> Result<FxHashSet<&'a str>> {
    let state = |documents: &Documents, path: &str| -> Vec<(String, String)> {
        documents.get(path).into_iter().flatten().map(|memory| (memory.path.clone(), memory.sha256.clone())).collect()
    };
    let mut dependents = FxHashMap::<&str, Vec<&str>>::default();
    let mut unsafe_to_trust = Vec::new();
    for rewrite in rewrites {
        dependents.entry(&rewrite.document).or_default();
        rewrite.relies_on.iter().for_each(|other| dependents.entry(other).or_default().push(&rewrite.document));
        let place =
            Memory { store: baseline.store.clone(), path: format!("/{}", rewrite.document), ..Memory::default() };
        if !baseline.documents.contains_key(&rewrite.document) && place.obstacle(transaction)?.is_some() {
            unsafe_to_trust.push(rewrite.document.as_str());
        }
    }
    unsafe_to_trust.extend(dependents.keys().filter(|path| state(&baseline.documents, path) != state(current, path)));
    let mut held = FxHashSet::default();
    while let Some(path) = unsafe_to_trust.pop() {
        if held.insert(path) {
            unsafe_to_trust.extend(&dependents[path]);
        }
    }
    Ok(held)
}

fn apply(transaction: &Transaction<'_>, dream: &Dream, store: &str, rewrite: &Rewrite, old: Vec<Memory>) -> Result<()> {
    let author = dream.session.as_deref();
    // Rewriting a memory makes none of its notes newer. The ledger has the times of those that were learned.
    let source_time = old.iter().filter_map(|memory| memory.source_time).max();
    let mut old: FxHashMap<_, _> = old.into_iter().map(|memory| (memory.path.clone(), memory)).collect();
    for (path, content) in &rewrite.memories {
        match old.remove(path) {
            Some(memory) if memory.holds(content) => {}
            Some(memory) => Memory { content: Some(content.clone()), ..memory }.update(transaction, author)?,
            None => Memory { source_time, ..Memory::new(transaction, store, path.clone(), content.clone()) }
                .insert(transaction, author)?,
        }
    }
    old.into_values().try_for_each(|memory| memory.delete(transaction, author))?;
    let tool = if rewrite.memories.is_empty() { "delete_memory" } else { "write_memory" };
    let report = if rewrite.report.is_empty() { "Done.".to_owned() } else { rewrite.report.join("\n") };
    tool_call(transaction, dream, tool, json!({"path": format!("/{}", rewrite.document)}), &report)
}

fn tool_call(transaction: &Transaction<'_>, dream: &Dream, tool: &str, input: Value, result: &str) -> Result<()> {
    let session = dream.session.as_deref().unwrap_or_default();
    let call = emit(transaction, session, json!({"type": "agent.tool_use", "name": tool, "input": input}))?;
    let content = json!([{"type": "text", "text": result}]);
    emit(
        transaction,
        session,
        json!({"type": "agent.tool_result", "tool_use_id": call, "content": content, "is_error": false}),
    )?;
    Ok(())
}
