//! `ledger.json`: what one dream of a store leaves for the next.
//!
//! It holds hashes and no text, so that a note that was forgotten is not carried along.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use dream_consolidate::Insight;
use dream_store::{Entry, Memory, Time, TimeSource};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Change, Id, Kind, LEDGER, Note, VERSION, When, read_json};
use crate::Error;

/// What one dream of a store leaves for the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    version: u32,
    /// The times of notes whose file does not tell them: those that git dated, and those that were learned.
    times: BTreeMap<Id, When>,
    /// The notes that were learned. One that is missing from the store was deleted by the user.
    learned: BTreeSet<Id>,
    /// The insights, each with its time, that have had their turn against the store.
    considered: BTreeSet<Id>,
    /// The changes that the user rejected, and the conflicts whose notes the user chose to keep.
    rejected: BTreeSet<Id>,
}

impl Default for Ledger {
    fn default() -> Self {
        let (times, learned, considered, rejected) = Default::default();
        Self { version: VERSION, times, learned, considered, rejected }
    }
}

impl Ledger {
    /// The ledger in a record's folder, or an empty one.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        Ok(read_json(&folder.join(LEDGER))?.unwrap_or_default())
    }

    /// Gives entries the times that are remembered for them, and remembers those that a copy of the store would lose.
    pub(crate) fn exchange_times(&mut self, memory: &mut Memory<'_>) {
        let remembered = std::mem::take(&mut self.times);
        let keyed = |(index, entry): (usize, &Entry<'_>)| match entry.time.source {
            TimeSource::Field | TimeSource::Position => None,
            source if remembered.is_empty() && source != TimeSource::Git => None,
            _ => Some((note_key(&memory.scopes[entry.scope.index()], &entry.text), index)),
        };
        let mut holders: FxHashMap<Id, Option<usize>> = FxHashMap::default();
        for (key, index) in memory.entries.par_iter().enumerate().filter_map(keyed).collect::<Vec<_>>() {
            // Of two entries with the same words, either may be the one that the time was meant for.
            holders.entry(key).and_modify(|holder| *holder = None).or_insert(Some(index));
        }
        for (key, index) in holders.into_iter().filter_map(|(key, holder)| Some((key, holder?))) {
            let own = &mut memory.entries[index].time;
            let time = remembered.get(&key).map(|&when| Time { source: TimeSource::Git, ..when.into() });
            *own = time.filter(|time| !time.is_before(*own)).unwrap_or(*own);
            if own.source == TimeSource::Git {
                self.times.insert(key, (*own).into());
            }
        }
    }

    /// Leaves only the insights that no earlier dream has weighed. What outweighed one then may be gone by now.
    pub(crate) fn consider(&mut self, insights: &mut Vec<Insight>, memory: &Memory<'_>) {
        let key = |insight: &Insight| {
            let note = note_key(&memory.scopes[insight.scope.index()], &insight.text);
            Id::of(&[&Id::sum([note]), &insight.time.latest.to_le_bytes()])
        };
        insights.retain(|insight| !self.considered.contains(&key(insight)));
        self.considered.extend(insights.iter().map(key));
    }

    /// Whether the user has rejected this change, or deleted the note that it adds.
    pub(crate) fn declines(&self, change: &Change<'_>) -> bool {
        let is_relearned = change.kind == Kind::Added && self.learned.contains(&key_of(&change.entry));
        let may_be_rejected = !self.rejected.is_empty() && change.kind != Kind::Redacted;
        is_relearned || (may_be_rejected && self.rejected.contains(&change_key(change)))
    }

    /// Takes in which notes the changes add and retire.
    pub(crate) fn note(&mut self, changes: &[Change<'_>]) {
        for change in changes.iter().filter(|change| change.kind == Kind::Added) {
            let key = key_of(&change.entry);
            set(&mut self.learned, key, change.status.is_in_effect());
            if !change.entry.time.is_unknown() {
                self.times.insert(key, change.entry.time);
            }
        }
        if self.learned.is_empty() && self.times.is_empty() {
            return;
        }
        let edits = changes.par_iter().filter(|change| change.kind != Kind::Merged && change.edited_entry().is_some());
        let edits: Vec<_> =
            edits.filter(|change| change.status.is_in_effect()).map(|it| (key_of(&it.entry), it)).collect();
        for (key, change) in edits {
            // The user did not delete it, so it may be learned anew if it becomes true again.
            self.learned.remove(&key);
            if let (Some(time), Some(text)) = (self.times.remove(&key), &change.after) {
                self.times.insert(note_key(&change.entry.scope, text), time);
            }
        }
    }
}

fn set(keys: &mut BTreeSet<Id>, key: Id, is_member: bool) {
    if is_member {
        keys.insert(key)
    } else {
        keys.remove(&key)
    };
}

fn note_key(scope: &str, text: &str) -> Id {
    Id::of(&[scope.as_bytes(), text.as_bytes()])
}

fn key_of(note: &Note<'_>) -> Id {
    note_key(&note.scope, &note.text)
}

/// Names a change by its notes' words, which outlast their lines. Which of two notes yields makes no difference.
fn change_key(change: &Change<'_>) -> Id {
    let is_pair = matches!(change.kind, Kind::Merged | Kind::Superseded | Kind::Conflict);
    let kind = if is_pair { "pair" } else { change.kind.name() };
    Id::of(&[kind.as_bytes(), &Id::sum(change.notes().map(key_of))])
}
