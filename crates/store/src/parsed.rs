//! A store that has been read into entries.

use crate::*;

/// How to read a store.
#[derive(Clone, Debug, Default)]
pub struct Options {}

/// A store's entries, and what it takes to edit them.
pub struct Parsed<'a> {
    /// The entries.
    pub memory: Memory<'a>,
    /// What was passed through without being understood.
    pub warnings: Vec<Warning>,
    store: &'a Store,
}

impl Store {
    /// Reads the documents into entries.
    pub fn parse(&self, _options: &Options) -> Result<Parsed<'_>, Error> {
        Ok(Parsed { memory: Memory::default(), warnings: Vec::new(), store: self })
    }
}

impl<'a> Parsed<'a> {
    /// The document behind a source.
    pub fn document(&self, source: SourceId) -> &'a Document {
        &self.store.documents[source.index()]
    }
    /// The id of the entry's record, in formats that have ids.
    pub fn record_id(&self, _entry: EntryId) -> Option<String> {
        None
    }
    /// The id that a new entry gets, in formats that have ids.
    pub fn new_id(&self, _addition: &Addition) -> Option<String> {
        None
    }
    /// What the store needs after these edits.
    pub fn upkeep(&self, _edits: &[Edit]) -> Vec<Upkeep> {
        Vec::new()
    }
    /// The splices for these edits.
    pub fn patch(&self, _edits: &[Edit]) -> Patch {
        let _ = (Splice::remove(0..0, 0), Splice::insert(0, String::new(), 0));
        Patch::default()
    }
}
