//! A store as it lies on disk or in a database, before anything in it is understood.

use std::borrow::Cow;
use std::path::PathBuf;

use encoding_rs::{UTF_16BE, UTF_16LE};

/// All the documents of one store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store {
    /// Sorted by path, so a folder comes before what it holds.
    pub documents: Vec<Document>,
    /// Whether the store is one file or a folder.
    pub shape: Shape,
}

/// Whether a store is one file or a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One document, whose path is the file's name.
    File,
    /// Any number of documents. One read from disk lists itself first, under the empty path.
    Folder,
}

/// A file, link or folder of a store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// The path within the store, with `/` between its parts.
    pub path: String,
    /// What it holds.
    pub content: Content,
    /// The file's time in microseconds since 1970.
    pub modified: Option<i64>,
    /// Its Unix permission bits.
    pub mode: Option<u32>,
}

/// What a [`Document`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A text file.
    Text {
        /// All of it, with its byte order mark and line ends as they are. Spans index this.
        text: String,
        /// How it is stored.
        encoding: Encoding,
    },
    /// Any other file.
    Binary(Vec<u8>),
    /// A symbolic link, which is never followed.
    Link(PathBuf),
    /// A folder.
    Folder,
}

/// How a text file is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8, with or without a byte order mark.
    Utf8,
    /// Little-endian UTF-16 with a byte order mark, as Windows PowerShell writes.
    Utf16Le,
    /// Big-endian UTF-16 with a byte order mark.
    Utf16Be,
}

impl Encoding {
    pub(crate) fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self {
            Self::Utf8 => text.as_bytes().into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

impl Content {
    pub(crate) fn decode(bytes: Vec<u8>) -> Self {
        let (decoder, encoding) = match encoding_rs::Encoding::for_bom(&bytes) {
            Some((found, _)) if found == UTF_16LE => (found, Encoding::Utf16Le),
            Some((found, _)) if found == UTF_16BE => (found, Encoding::Utf16Be),
            _ => {
                return String::from_utf8(bytes).map_or_else(
                    |error| Self::Binary(error.into_bytes()),
                    |text| Self::Text { text, encoding: Encoding::Utf8 },
                );
            }
        };
        match decoder.decode_without_bom_handling_and_without_replacement(&bytes) {
            Some(text) => Self::Text { text: text.into_owned(), encoding },
            None => Self::Binary(bytes),
        }
    }
}

impl Document {
    /// A file with these bytes, and no time or permissions.
    pub fn from_bytes(path: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), content: Content::decode(bytes), modified: None, mode: None }
    }

    /// A UTF-8 file with this text, and no time or permissions.
    pub fn from_text(path: impl Into<String>, text: impl Into<String>) -> Self {
        let content = Content::Text { text: text.into(), encoding: Encoding::Utf8 };
        Self { path: path.into(), content, modified: None, mode: None }
    }

    /// The text, if this is a text file.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The text to change in place, if this is a text file.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match &mut self.content {
            Content::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    /// A file's bytes as they are on disk, a link's target, or nothing for a folder.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.content {
            Content::Text { text, encoding } => encoding.encode(text),
            Content::Binary(bytes) => bytes.into(),
            Content::Link(target) => target.as_os_str().as_encoded_bytes().into(),
            Content::Folder => Cow::Borrowed(&[]),
        }
    }
}

impl Store {
    /// A store that is this one file.
    pub fn file(document: Document) -> Self {
        Self { documents: vec![document], shape: Shape::File }
    }

    /// A store that is a folder of these documents.
    pub fn folder(mut documents: Vec<Document>) -> Self {
        documents.sort_by(|a, b| a.path.cmp(&b.path));
        Self { documents, shape: Shape::Folder }
    }

    /// The document at a path.
    pub fn get(&self, path: &str) -> Option<&Document> {
        let position = self.documents.binary_search_by(|document| document.path.as_str().cmp(path)).ok()?;
        Some(&self.documents[position])
    }
}
