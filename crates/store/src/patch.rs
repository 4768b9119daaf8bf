//! The difference between two stores, as splices of text.

use std::ops::Range;

use crate::{Content, Document, Store};

/// What turns one store into another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    /// The files that differ, sorted by path.
    pub files: Vec<FilePatch>,
}

/// What happens to one text file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePatch {
    /// The path within the store.
    pub path: String,
    /// Whether the file exists before and after.
    pub fate: Fate,
    /// In order and disjoint. A created file starts as the empty text, and a deleted one ends as it.
    pub splices: Vec<Splice>,
}

/// Whether a patched file exists before and after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Both.
    Changed,
    /// Only after.
    Created,
    /// Only before.
    Deleted,
}

/// One replacement in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The bytes of the input's text that go.
    pub range: Range<usize>,
    /// What comes in their place.
    pub insert: String,
    /// The position of the edit that caused it, among those that were passed.
    pub edit: u32,
}

impl Splice {
    pub(crate) fn remove(range: Range<usize>, edit: u32) -> Self {
        Self { range, insert: String::new(), edit }
    }

    pub(crate) fn insert(at: usize, insert: String, edit: u32) -> Self {
        Self { range: at..at, insert, edit }
    }
}

/// The spliced text, piece by piece, so that it can be written out without being built.
pub fn pieces<'t>(text: &'t str, splices: &'t [Splice]) -> impl Iterator<Item = &'t str> {
    let starts = std::iter::once(0).chain(splices.iter().map(|splice| splice.range.end));
    let kept = starts.zip(splices).flat_map(|(start, splice)| [&text[start..splice.range.start], &splice.insert]);
    kept.chain([&text[splices.last().map_or(0, |splice| splice.range.end)..]])
}

/// The splices that change something within `span`.
pub(crate) fn overlapping<'s>(splices: &'s [Splice], span: &Range<usize>) -> &'s [Splice] {
    let rest = &splices[splices.partition_point(|splice| splice.range.end <= span.start)..];
    &rest[..rest.partition_point(|splice| splice.range.start < span.end)]
}

/// `text[span]` after these splices, which may reach beyond it.
pub(crate) fn excerpt(text: &str, span: &Range<usize>, splices: &[Splice]) -> String {
    let within = |offset: usize| offset.clamp(span.start, span.end) - span.start;
    let shift =
        |splice: &Splice| Splice { range: within(splice.range.start)..within(splice.range.end), ..splice.clone() };
    pieces(&text[span.clone()], &splices.iter().map(shift).collect::<Vec<_>>()).collect()
}

impl Patch {
    /// What happens to the file at a path, if anything does.
    pub fn get(&self, path: &str) -> Option<&FilePatch> {
        let position = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[position])
    }

    /// The files that the patch creates.
    pub(crate) fn created(&self) -> impl Iterator<Item = Document> {
        let created = self.files.iter().filter(|file| file.fate == Fate::Created);
        created.map(|file| Document::from_text(&file.path, pieces("", &file.splices).collect::<String>()))
    }
}

impl Store {
    /// The store after a patch that was made for it.
    pub fn patched(&self, patch: &Patch) -> Self {
        let kept = self.documents.iter().filter_map(|document| match (patch.get(&document.path), &document.content) {
            (Some(FilePatch { fate: Fate::Deleted, .. }), _) => None,
            (Some(file), Content::Text { text, encoding }) => Some(Document {
                path: document.path.clone(),
                content: Content::Text { text: pieces(text, &file.splices).collect(), encoding: *encoding },
                modified: None,
                mode: document.mode,
            }),
            _ => Some(document.clone()),
        });
        Self { shape: self.shape, ..Self::folder(kept.chain(patch.created()).collect()) }
    }
}
