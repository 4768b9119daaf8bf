//! When notes were written, beyond what their files say, and what "yesterday" in one of them meant.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use chrono::DateTime;
use dream_consolidate::{Change, Note, Plan};
use dream_store::{Entry, EntryId, Form, Loading, Memory, Time, TimeSource};
use rayon::prelude::*;

/// Entries in store order, each with another wording.
pub(crate) type Wordings<'a> = Vec<(EntryId, Cow<'a, str>)>;

/// The new text of each entry that has a relative date and knows its own day.
pub(crate) fn resolve<'a>(memory: &Memory<'a>, preserved: &[EntryId]) -> Wordings<'a> {
    let reworded = |(index, entry): (usize, &Entry<'_>)| {
        // Git and a file's header tell when a line was last saved, which need not be the day that it speaks from.
        let knows_its_day = matches!(entry.time.source, TimeSource::Field | TimeSource::Stamp);
        let is_history = memory.sources[entry.source.index()].loading == Loading::History;
        if !knows_its_day || is_history || matches!(entry.form, Form::Fixed | Form::Section) {
            return None;
        }
        let day = |micros| DateTime::from_timestamp_micros(micros).map(|time| time.date_naive());
        let own_day = || day(entry.time.earliest).filter(|&first| Some(first) == day(entry.time.latest));
        let text = dream_extractors::absolute_dates(&entry.text, own_day)?;
        let id = EntryId(index as u32);
        preserved.binary_search(&id).is_err().then_some((id, Cow::Owned(text)))
    };
    memory.entries.par_iter().enumerate().filter_map(reworded).collect()
}

/// Trades each entry's text for its other wording.
pub(crate) fn swap<'a>(memory: &mut Memory<'a>, wordings: &mut Wordings<'a>) {
    for (entry, text) in wordings {
        std::mem::swap(&mut memory.entries[entry.index()].text, text);
    }
}

/// Dates by git the files that hold notes to put in order, and tells whether any time changed.
pub(crate) fn ask_git(home: &Path, memory: &mut Memory<'_>, plan: &Plan) -> bool {
    let mut sources = BTreeSet::new();
    let mut mark = |note: &Note| {
        if let Note::Stored(entry) = note {
            sources.insert(memory.entries[entry.index()].source);
        }
    };
    for change in &plan.changes {
        match change {
            Change::Superseded { entry, by, .. } => [Note::Stored(*entry), *by].iter().for_each(&mut mark),
            Change::Conflict { notes, .. } => notes.iter().for_each(&mut mark),
            _ => {}
        }
    }
    dream_git::date(home, memory, &Vec::from_iter(sources))
}

/// Gives its document's time to each entry that has none of its own. Like git's, it tells when the line was saved.
pub(crate) fn take_from_documents(memory: &mut Memory<'_>) {
    for entry in &mut memory.entries {
        let is_undated = matches!(entry.time.source, TimeSource::Unknown | TimeSource::Document);
        if let Some(saved) = memory.sources[entry.source.index()].modified.filter(|_| is_undated) {
            entry.time = Time::instant(saved, TimeSource::Git);
        }
    }
}
