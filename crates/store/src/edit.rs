//! What can be done to a store, whatever its format.

use std::ops::Range;

use crate::{EntryId, ScopeId, SourceId, Time};

/// One change to a store. Each stands alone, so any subset of a run's edits can be applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// The entry goes, and with it whatever only served it. An item with children that stay is left as their label.
    Remove(EntryId),
    /// The entry gets this in place of its [`text`](crate::Entry::text).
    Rewrite(EntryId, String),
    /// A new entry is written.
    Add(Addition),
    /// The store is put in order, as [`Parsed::upkeep`](crate::Parsed::upkeep) proposed.
    Upkeep(Upkeep),
}

/// A new entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Addition {
    /// Its words.
    pub text: String,
    /// Whose note it is.
    pub scope: ScopeId,
    /// When it was said.
    pub time: Time,
    /// The entry that it corrects, next to which it is written.
    pub beside: Option<EntryId>,
    /// What sort of note it is, which picks the section or file of one that corrects nothing.
    pub filing: Filing,
    /// The heading or `topic` field to file it under, where the user asked for one.
    pub topic: Option<String>,
}

/// What sort of note an [`Addition`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filing {
    /// A fact or an event.
    #[default]
    Fact,
    /// How the person likes things done.
    Preference,
    /// An error and what mends it.
    Fix,
    /// Commands that get a job done.
    Workflow,
}

/// A change that the store's own rules call for, whatever its notes mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upkeep {
    /// What is done.
    pub kind: UpkeepKind,
    /// The document that it is done to.
    pub source: SourceId,
    /// The first line of `span`, counted from 1.
    pub line: u32,
    /// The text that leaves its place.
    pub span: Range<usize>,
    /// The path of the document where it is found afterwards.
    pub destination: String,
    /// One sentence for people.
    pub reason: String,
}

/// What an [`Upkeep`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpkeepKind {
    /// Text moves to a linked file, so that the file that it was in fits its load limit.
    Moved,
    /// A repeat of a graph's record, an index line or a whole section is folded into the copy that stays.
    Merged,
}

impl UpkeepKind {
    /// Its word in the change log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Moved => "moved",
            Self::Merged => "merged",
        }
    }
}
