//! What people said not to run.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::shell::{Step, is_setting};

/// The words of each objection, found by any one of them.
pub(super) struct Objections(FxHashMap<String, BTreeSet<Vec<String>>>);

impl Objections {
    pub fn new<'a>(rejected: impl Iterator<Item = &'a Vec<String>>) -> Self {
        let mut by_word: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        for words in rejected {
            let words: Vec<_> = words.iter().map(|word| word.trim_start_matches("./").to_owned()).collect();
            for word in &words {
                by_word.entry(word.clone()).or_default().insert(words.clone());
            }
        }
        Self(by_word)
    }

    /// Whether an objection names the step: by its program, its whole name, or one of its settings.
    pub fn forbid(&self, step: &Step) -> bool {
        let name: Vec<_> = step.name.split(' ').collect();
        let names_it = |words: &Vec<String>| {
            // "Don't run make clean" leaves `make test` alone; "don't use make" does not.
            let is_whole_program = words.last().is_some_and(|last| last == name[0]);
            is_whole_program || name.iter().take(2).chain(name.last()).all(|part| words.iter().any(|word| word == part))
        };
        // A flag of one letter means something else to each program.
        let is_rejected_setting = |word: &String| word.len() > 2 && is_setting(word) && self.0.contains_key(word);
        self.0.get(name[0]).is_some_and(|objections| objections.iter().any(names_it))
            || step.words.iter().any(is_rejected_setting)
    }
}
