//! Finds the notes that name a file which the project no longer has.

use std::collections::BTreeMap;
use std::path::Path;

use dream_git::Checkout;
use dream_store::{Entry, Loading, Memory};
use rustc_hash::FxHashSet;

use crate::{Finding, Kind};

pub(crate) fn missing(memory: &Memory<'_>, project: &Path, store: &Path) -> Vec<Finding> {
    let mut named = named_files(memory);
    named.retain(|path, _| !project.join(path).exists() && !store.join(path).exists());
    if named.is_empty() {
        return Vec::new();
    }

    let checkout = Checkout::at(project);
    let ask = |question: fn(&Checkout) -> Vec<String>| checkout.as_ref().map(question).unwrap_or_default();
    let (tracked, deleted) = (ask(Checkout::tracked), ask(Checkout::deleted));
    let (tracked, deleted) = (endings(&tracked), endings(&deleted));
    // A path that was never here, and starts in no folder that is, may be another project's.
    let starts_here = |path: &str| path.split_once('/').is_some_and(|(top, _)| project.join(top).is_dir());
    named.retain(|path, _| {
        (starts_here(path) || deleted.contains(path))
            && (!tracked.contains(path) || starts_here(path) && deleted.contains(path))
    });
    let ignored = checkout
        .iter()
        .flat_map(|checkout| checkout.ignored(&named.keys().copied().collect::<Vec<_>>()))
        .collect::<Vec<_>>();
    for path in &ignored {
        named.remove(path.as_str());
    }

    let findings = named.into_iter().flat_map(|(path, entries)| {
        entries.into_iter().map(move |entry| {
            let message = format!("The project has no `{path}`.");
            let mut finding =
                Finding::new(Kind::MissingFile, &memory.sources[entry.source.index()].path, entry.line, message);
            finding.place.text = entry.text.to_string();
            finding
        })
    });
    findings.collect()
}

/// Each path that a standing note names as if it were there, with those notes.
fn named_files<'m>(memory: &'m Memory<'m>) -> BTreeMap<&'m str, Vec<&'m Entry<'m>>> {
    let absence: FxHashSet<_> = include_str!("../data/absence.txt").lines().collect();
    let speaks_of_absence = |text: &str| {
        let words = text
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphabetic() && c != '`').to_lowercase());
        words.filter(|word| !word.is_empty()).any(|word| absence.contains(word.as_str()))
    };
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for entry in &memory.entries {
        let context = &memory.contexts[entry.context.index()];
        let mut paths: Vec<_> = paths(&entry.text).collect();
        let is_history = context.history || memory.sources[entry.source.index()].loading == Loading::History;
        if paths.is_empty()
            || is_history
            || speaks_of_absence(&entry.text)
            || context.labels.iter().any(|label| speaks_of_absence(label))
        {
            continue;
        }
        paths.sort_unstable();
        paths.dedup();
        for path in paths {
            named.entry(path).or_default().push(entry);
        }
    }
    named
}

/// The words that are relative paths of files, without a line number after them. Links are checked as links.
fn paths(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split_whitespace().filter(|word| word.contains('.') && !word.contains("](") && !word.contains("://"));
    words.filter_map(|word| {
        let word = word.trim_start_matches(['`', '(', '"', '\'', '*']).split([':', '#', '`']).next()?;
        let path = word.trim_end_matches([')', '"', '\'', '*', ',', ';', '.']).trim_start_matches("./");
        let (_, extension) = path.rsplit_once('.')?;
        let is_extension =
            extension.starts_with(|c: char| c.is_ascii_lowercase()) && extension.chars().all(char::is_alphanumeric);
        let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        (is_extension && is_plain && path.split('/').all(|part| !matches!(part, "" | "." | ".." | "...")))
            .then_some(path)
    })
}

/// Each path, and each way of naming it without its first folders.
fn endings(paths: &[String]) -> FxHashSet<&str> {
    let endings =
        paths.iter().flat_map(|path| std::iter::successors(Some(path.as_str()), |path| Some(path.split_once('/')?.1)));
    endings.collect()
}
