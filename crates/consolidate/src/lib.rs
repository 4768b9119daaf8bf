//! Decides which notes are repeated, stale, new or in conflict.

mod change;
mod extractor;

pub use change::*;
pub use extractor::*;

/// Decides what becomes of each entry and insight.
pub fn plan(_memory: &dream_store::Memory<'_>, learned: &Learned, _options: &Options<'_>) -> Plan {
    let added = (0..learned.insights.len() as u32).map(InsightId);
    Plan { changes: added.map(|insight| Change::Added { insight, repeats: Vec::new(), replaces: None }).collect() }
}
