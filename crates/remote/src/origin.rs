//! How the documents of a store lie in memories.

use std::collections::BTreeMap;

use dream_store::{Document, Options, Shape, Store};
use serde_json::{Value, json};

use crate::MAX_MEMORY_BYTES;

const SHAPE_KEY: &str = "dream.shape";
const READING_KEY: &str = "dream.reading";
/// The layout in which every memory counts, whatever its path.
const API_LAYOUT: &str = "memories";
/// How the name of a part starts. Its number follows.
const PART: &str = "/part~";
const PART_DIGITS: usize = 5;

/// Where a memory store came from, as its metadata tells.
///
/// A memory is a document. But a pushed file that is too large for one lies in several, `FILE/part~00001` and so on,
/// which are dreamed and pulled as one document again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It was made through the API.
    Api,
    /// It was pushed from a file or a folder.
    Disk(Shape),
}

/// How to read the store with this metadata: as it would be read on disk, or else with the server's `usual` options.
pub fn reading(metadata: &BTreeMap<String, String>, usual: Options) -> Options {
    let pushed = metadata.get(READING_KEY).and_then(|json| serde_json::from_str(json).ok());
    pushed.unwrap_or(Options { layout: usual.layout.or(API_LAYOUT.parse().ok()), ..usual })
}

/// The metadata of a pushed store.
pub(crate) fn metadata(shape: Shape, reading: &Options) -> Value {
    json!({SHAPE_KEY: if shape == Shape::File { "file" } else { "folder" }, READING_KEY: json!(reading).to_string()})
}

impl Origin {
    /// Reads a store's metadata.
    pub fn of(metadata: &BTreeMap<String, String>) -> Self {
        match metadata.get(SHAPE_KEY).map(String::as_str) {
            Some("file") => Self::Disk(Shape::File),
            Some("folder") => Self::Disk(Shape::Folder),
            _ => Self::Api,
        }
    }

    /// The path of the document that the memory at `path` is, or is a part of.
    pub fn document_path(self, path: &str) -> &str {
        let is_number = |text: &str| text.len() == PART_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
        let whole = path
            .rsplit_once(PART)
            .filter(|(whole, number)| self != Self::Api && !whole.is_empty() && is_number(number));
        let path = whole.map_or(path, |(whole, _)| whole);
        path.strip_prefix('/').unwrap_or(path)
    }

    /// The store in these memories, each given as its path, content and age, in the order of their paths.
    pub fn join<'a>(self, memories: impl IntoIterator<Item = (&'a str, &'a str, Option<i64>)>) -> Store {
        let mut texts = BTreeMap::<&str, (String, Option<i64>)>::new();
        for (path, content, time) in memories {
            let (text, latest) = texts.entry(self.document_path(path)).or_default();
            text.push_str(content);
            *latest = time.max(*latest);
        }
        let document = |(path, (text, modified))| Document { modified, ..Document::from_text(path, text) };
        let documents: Vec<_> = texts.into_iter().map(document).collect();
        let is_file = self == Self::Disk(Shape::File) && documents.len() == 1;
        Store { documents, shape: if is_file { Shape::File } else { Shape::Folder } }
    }

    /// The path and content of each memory that holds a document.
    pub fn split<'a>(self, path: &str, mut text: &'a str) -> Vec<(String, &'a str)> {
        if self == Self::Api || text.len() <= MAX_MEMORY_BYTES {
            return vec![(format!("/{path}"), text)];
        }
        let mut parts = Vec::new();
        while !text.is_empty() {
            let most = text.floor_char_boundary(MAX_MEMORY_BYTES);
            let line_end = text[..most].rfind('\n').filter(|_| most < text.len());
            let (part, rest) = text.split_at(line_end.map_or(most, |end| end + 1));
            parts.push((format!("/{path}{PART}{:0PART_DIGITS$}", parts.len() + 1), part));
            text = rest;
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_comes_back_from_its_parts() {
        let origin = Origin::Disk(Shape::File);
        let text = format!("{}{}", "a line\n".repeat(20_000), "ệ".repeat(50_000));
        let parts = origin.split("big.jsonl", &text);
        assert_eq!((parts.len(), &*parts[0].0), (4, "/big.jsonl/part~00001"));
        assert!(parts[0].1.ends_with('\n') && parts.iter().all(|(_, part)| part.len() <= MAX_MEMORY_BYTES));

        let memories = || parts.iter().map(|(path, part)| (path.as_str(), *part, None));
        assert_eq!(origin.join(memories()), Store::file(Document::from_text("big.jsonl", text.as_str())));
        assert_eq!(Origin::Api.join(memories()).documents.len(), 4);
    }
}
