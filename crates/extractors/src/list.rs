//! The comma-separated lists that the data files are made of.

use std::collections::BTreeSet;

use serde::Deserialize;

/// Words or phrases, written in one string with commas or line breaks between them.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct List(BTreeSet<String>);

impl From<String> for List {
    fn from(text: String) -> Self {
        Self(text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect())
    }
}

impl List {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, item: &str) -> bool {
        self.0.contains(item)
    }

    /// Whether the first words of `text` are an item.
    pub fn starts(&self, text: &str) -> bool {
        self.has(text) || text.match_indices(' ').any(|(end, _)| self.has(&text[..end]))
    }

    /// Whether an item occurs anywhere in `text`, even inside a word.
    pub fn occurs_in(&self, text: &str) -> bool {
        self.iter().any(|item| text.contains(item))
    }
}
