//! What `data/commands.toml` knows about shells and their tools.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::list::List;

pub(super) static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/commands.toml")).expect("the command catalog is checked by the tests")
});

/// The data file explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Catalog {
    pub looking: List,
    pub probes: List,
    pub routine: List,
    pub transparent: List,
    pub complete: List,
    pub interpreters: List,
    pub runners: List,
    pub conventional: List,
    pub idle_flags: List,
    pub looking_flags: List,
    pub reckless: List,
    pub errors: ErrorLines,
    pub purposes: BTreeMap<String, List>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ErrorLines {
    pub causes: List,
    pub signs: List,
    pub wrappers: List,
    pub passing: List,
}

impl Catalog {
    /// Whether the word is a usual name for a task.
    pub fn is_target(&self, word: &str) -> bool {
        self.conventional.has(word) || self.purposes.values().any(|words| words.has(word))
    }
}
