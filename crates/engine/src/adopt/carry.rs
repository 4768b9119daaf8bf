//! Carries over what was written to a store after it was read, or refuses.

use std::collections::{BTreeMap, BTreeSet};

use dream_store::{Document, Entry, Memory, Options, Store};
use rustc_hash::FxHashSet;

use crate::Error;
use crate::merge::merge;
use crate::record::Change;
use crate::verify::words;

/// One file should go from `base` to `target`. `None` is a file that does not exist.
pub(super) struct Wish {
    pub path: String,
    pub base: Option<Document>,
    pub target: Option<Document>,
}

/// What must hold for notes that were written since.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    /// They keep their words and their headings, which may name their subject.
    Headings,
    /// They keep their words. Undoing may take away a heading that the dream made, and cannot be dreamed again.
    Words,
    /// They keep their words, and where both sides edited a line, both versions stay.
    KeepBoth,
}

pub(super) struct Carried {
    /// What each file becomes.
    pub next: BTreeMap<String, Option<Document>>,
    /// The files that took a merge.
    pub carried: Vec<String>,
}

impl Carried {
    pub fn applied_to(&self, store: &Store) -> Store {
        overlay(store, self.next.iter().map(|(path, document)| (path.as_str(), document.as_ref())).collect())
    }

    pub fn leave_out_what_stays(&mut self, current: &Store) {
        self.next.retain(|path, next| !is_same(next.as_ref(), current.get(path)));
    }
}

pub(super) fn carry(current: &Store, wishes: Vec<Wish>, care: Care, reading: &Options) -> Result<Carried, Error> {
    let mut result = Carried { next: BTreeMap::new(), carried: Vec::new() };
    let (mut clashes, mut bases) = (Vec::new(), Vec::new());
    for Wish { path, base, target } in wishes {
        let found = current.get(&path);
        let next = if is_same(found, base.as_ref()) || is_same(found, target.as_ref()) {
            target
        } else {
            let (next, clashed) = reconcile(base.as_ref(), target, found);
            clashes.extend((clashed && care != Care::KeepBoth).then(|| path.clone()));
            result.carried.push(path.clone());
            bases.push(base);
            next
        };
        result.next.insert(path, next);
    }
    refuse(clashes)?;
    if !result.carried.is_empty() {
        let bases = result.carried.iter().zip(&bases).map(|(path, base)| (path.as_str(), base.as_ref()));
        check_new_notes(&overlay(current, bases.collect()), current, &result, care, reading)?;
    }
    Ok(result)
}

fn reconcile(base: Option<&Document>, target: Option<Document>, found: Option<&Document>) -> (Option<Document>, bool) {
    let Some(mut next) = found.cloned() else { return (target, true) };
    let Some(text) = next.text_mut() else { return (Some(next), true) };
    let merged = merge(
        base.and_then(Document::text).unwrap_or_default(),
        target.as_ref().and_then(Document::text).unwrap_or_default(),
        text,
    );
    *text = merged.text;
    let is_gone = target.is_none() && text.trim().is_empty();
    // Two files that were made apart under one name are not versions of each other.
    ((!is_gone).then_some(next), merged.clashed || base.is_none())
}

/// Lines can merge cleanly and still spoil a note: break its JSON, or leave it under another heading.
fn check_new_notes(
    base: &Store,
    current: &Store,
    result: &Carried,
    care: Care,
    reading: &Options,
) -> Result<(), Error> {
    fn identity<'m>(memory: &'m Memory<'_>, entry: &'m Entry<'_>, care: Care) -> ((&'m str, &'m str), &'m [String]) {
        let labels = &memory.contexts[entry.context.index()].labels;
        (words(memory, entry), if care == Care::Headings { labels } else { &[] })
    }
    let next = result.applied_to(current);
    let (base, current) = (base.parse(reading)?.memory, current.parse(reading)?.memory);
    let next = next.parse(reading).map_err(|_| Error::Clash(result.carried.clone()))?.memory;
    let known =
        [&base, &next].into_iter().flat_map(|memory| memory.entries.iter().map(|entry| identity(memory, entry, care)));
    let known: FxHashSet<_> = known.collect();
    let lost = current.entries.iter().filter(|entry| !known.contains(&identity(&current, entry, care)));
    refuse(lost.map(|entry| current.sources[entry.source.index()].path.as_str()))
}

/// A note may only go if the one that stands for it has not been edited or deleted since.
pub(super) fn check_survivors(
    changes: &[Change<'_>],
    output: &Store,
    next: &Store,
    reading: &Options,
) -> Result<(), Error> {
    let (output, next) = (output.parse(reading)?.memory, next.parse(reading)?.memory);
    let staying: FxHashSet<_> = next.entries.iter().map(|entry| words(&next, entry)).collect();
    let gone: FxHashSet<_> =
        output.entries.iter().map(|entry| words(&output, entry)).filter(|it| !staying.contains(it)).collect();
    let survivors =
        changes.iter().filter(|change| change.status.is_in_effect()).filter_map(|change| change.by.as_ref());
    refuse(survivors.filter(|by| gone.contains(&(&*by.scope, &*by.text))).map(|by| &*by.file))
}

/// Fails if there are any such files.
pub(super) fn refuse(files: impl IntoIterator<Item = impl Into<String>>) -> Result<(), Error> {
    let files: BTreeSet<String> = files.into_iter().map(Into::into).collect();
    if files.is_empty() { Ok(()) } else { Err(Error::Clash(files.into_iter().collect())) }
}

fn is_same(a: Option<&Document>, b: Option<&Document>) -> bool {
    a.map(|document| &document.content) == b.map(|document| &document.content)
}

fn overlay(store: &Store, files: BTreeMap<&str, Option<&Document>>) -> Store {
    let others = store.documents.iter().filter(|document| !files.contains_key(document.path.as_str()));
    Store { shape: store.shape, ..Store::folder(others.chain(files.values().flatten().copied()).cloned().collect()) }
}
