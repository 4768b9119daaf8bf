//! Dates the notes of Markdown files by the commits that wrote their lines.

use std::path::Path;

use dream_store::{Entry, Form, Memory, SourceId, Time, TimeSource};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Checkout;

const SECOND: i64 = 1_000_000;

/// Refines the times of the entries in `sources`, of the store at the real path `store`. Says whether any changed.
///
/// It costs one `git blame` a file, so pass only the files that hold notes to put in order.
///
/// A line was written after the store's previous commit, and no later than its own. So the lines of a first commit are
/// newer than nothing, and a date in the text that lies outside those bounds widens the note's time to cover both.
pub fn date(store: &Path, memory: &mut Memory<'_>, sources: &[SourceId]) -> bool {
    let lines_of = |source: SourceId| {
        let from = |source| memory.entries.partition_point(|entry| entry.source.0 < source);
        from(source.0)..from(source.0 + 1)
    };
    // A JSON line is rewritten whenever any of its fields is, so its commit says little about its note.
    let in_markdown =
        |source: &&SourceId| memory.entries[lines_of(**source)].first().is_some_and(|entry| entry.form != Form::Record);
    let sources: Vec<_> = sources.iter().filter(in_markdown).map(|&source| (source, lines_of(source))).collect();
    let (folder, whole) = match (store.is_dir(), store.parent(), store.file_name().and_then(|name| name.to_str())) {
        (false, Some(folder), Some(name)) => (folder, name),
        _ => (store, "."),
    };
    let Some(checkout) = Checkout::at(folder).filter(|_| !sources.is_empty()) else { return false };
    let commits = commit_times(&checkout, whole);
    if commits.is_empty() {
        return false;
    }

    let blamed = sources.into_par_iter().map(|(source, entries)| {
        let path = if whole == "." { &memory.sources[source.index()].path } else { whole };
        (entries, blame(&checkout, path))
    });
    let mut changed = false;
    for (entries, lines) in blamed.collect::<Vec<_>>() {
        for entry in &mut memory.entries[entries] {
            let Some(committed) = written(entry, &lines, &commits) else { continue };
            let time = entry.time.refined(committed);
            if (time.earliest, time.latest) != (entry.time.earliest, entry.time.latest) {
                (entry.time, changed) = (time, true);
            }
        }
    }
    changed
}

/// When a line was committed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Committed {
    At(i64),
    NotYet,
}

fn written(entry: &Entry<'_>, lines: &[Committed], commits: &[i64]) -> Option<Time> {
    let own = lines.iter().skip(entry.line as usize - 1).take(entry.text.lines().count());
    let (earliest, latest) = match own.max()? {
        Committed::NotYet => (commits.last()? + SECOND, i64::MAX),
        &Committed::At(time) => {
            let previous = commits[..commits.partition_point(|&commit| commit < time)].last();
            (previous.map_or(i64::MIN, |previous| previous + SECOND), time + SECOND - 1)
        }
    };
    Some(Time { earliest, latest, source: TimeSource::Git })
}

/// When each commit to the store was authored, oldest first.
fn commit_times(checkout: &Checkout, path: &str) -> Vec<i64> {
    let log = checkout.ask(&["--literal-pathspecs", "log", "--format=%at", "--", path]).unwrap_or_default();
    let mut times: Vec<_> = log.lines().filter_map(micros).collect();
    times.sort_unstable();
    times
}

fn micros(seconds: &str) -> Option<i64> {
    seconds.parse::<i64>().ok()?.checked_mul(SECOND)
}

/// One for each line, or nothing for a file that is not tracked. Indenting or moving a line does not make it new.
fn blame(checkout: &Checkout, path: &str) -> Vec<Committed> {
    let answer = checkout.ask(&["blame", "--porcelain", "--no-textconv", "-w", "-M", "--", path]).unwrap_or_default();
    let (mut times, mut lines, mut commit) = (FxHashMap::default(), Vec::new(), None);
    for line in answer.lines() {
        match (commit, line.split_once(' ')) {
            (Some(id), _) if line.starts_with('\t') => {
                lines.push(times.get(id).map_or(Committed::NotYet, |&time| Committed::At(time)));
                commit = None;
            }
            (None, Some((id, _))) => commit = Some(id),
            (Some(id), Some(("author-time", seconds))) if id.contains(|digit| digit != '0') => {
                times.extend(micros(seconds).map(|time| (id, time)));
            }
            _ => {}
        }
    }
    lines
}
