//! Turns "yesterday" in a stored note into the date that it meant.

use std::borrow::Cow;

use chrono::DateTime;
use dream_store::{Entry, EntryId, Form, Loading, Memory, TimeSource};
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
