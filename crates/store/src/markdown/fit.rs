//! Chooses what to move out of a file that is over its load limit: finished work first, and standing rules last.

use rustc_hash::{FxHashMap, FxHashSet};

use super::units::{Finder, Need, Unit};
use super::wording;
use crate::format::Chore;
use crate::parsed::File;
use crate::words::WORDS;
use crate::{Edit, Excess, Loading, Parsed, Patch, Shape, Size, Splice, Upkeep, UpkeepKind, paths, pieces};

/// A file that must be cut is cut to this share of its limit, so that the agent's next notes are loaded too.
const FILL_PERCENT: usize = 90;

/// Each topic file costs a line in the file that is being cut. Past this many, they are one file.
const MOST_TOPIC_FILES: usize = 6;

/// A file that is being cut.
struct Cut<'p> {
    position: usize,
    excess: Excess,
    /// The first to move first.
    units: Vec<Unit<'p>>,
    taken: usize,
}

/// The moves that bring each file within its limit after `edits`, as far as moves can.
pub(crate) fn fit(parsed: &Parsed<'_>, mut edits: Vec<Edit>) -> Vec<Upkeep> {
    if parsed.store.shape == Shape::File {
        return Vec::new();
    }
    let mut patch = parsed.patch(&edits);
    let splices =
        |patch: &Patch, file: &File<'_>| patch.get(file.path()).map(|file| file.splices.clone()).unwrap_or_default();
    let size = |file: &File<'_>, splices: &[Splice]| Size::of(&pieces(file.text, splices).collect::<String>());
    let limited = parsed.files.iter().enumerate().filter(|(_, file)| file.role.limit.is_set());
    let cuts = limited.filter_map(|(position, file)| {
        let splices = splices(&patch, file);
        let excess = file.role.limit.excess(size(file, &splices))?;
        let is_new = |splice: &&Splice| matches!(edits[splice.edit as usize], Edit::Add(_));
        let new = splices.iter().filter(is_new).map(|splice| splice.range.start).collect();
        let entries = &parsed.memory.entries[file.entries.clone()];
        let finder = Finder { limit: file.role.limit, page: file.page()?, entries, splices: &splices, new };
        Some(Cut { position, excess, units: finder.units(), taken: 0 })
    });
    let mut cuts: Vec<_> = cuts.collect();

    // Index lines and tidying are only known from a patch, so this takes a few rounds.
    let (given, mut moves) = (edits.len(), Vec::new());
    loop {
        let mut took_more = false;
        for cut in &mut cuts {
            let file = &parsed.files[cut.position];
            let mut size = size(file, &splices(&patch, file));
            while cut.taken < cut.units.len() && file.role.limit.share(FILL_PERCENT).excess(size).is_some() {
                // Room to spare is not worth a current fact or a standing rule.
                if cut.units[cut.taken].need > Need::Plain && file.role.limit.excess(size).is_none() {
                    break;
                }
                size = size.without(cut.units[cut.taken].size);
                (cut.taken, took_more) = (cut.taken + 1, true);
            }
        }
        if !took_more {
            return moves;
        }
        moves = cuts.iter().flat_map(|cut| parsed.to_upkeep(cut.position, cut.chores(parsed))).collect();
        edits.truncate(given);
        edits.extend(moves.iter().cloned().map(Edit::Upkeep));
        patch = parsed.patch(&edits);
    }
}

impl Cut<'_> {
    fn chores(&self, parsed: &Parsed<'_>) -> Vec<Chore> {
        let file = &parsed.files[self.position];
        let taken = &self.units[..self.taken];
        let topics: FxHashSet<_> =
            taken.iter().filter(|unit| unit.need != Need::Finished).map(|unit| unit.topic).collect();
        let folder = paths::join(paths::folder(file.path()), &parsed.layout.overflow);
        let mut destinations = FxHashMap::default();
        let chores = taken.iter().map(|unit| {
            let topic = unit
                .topic
                .map(|topic| wording::slug(topic, '-'))
                .filter(|slug| !slug.is_empty() && topics.len() <= MOST_TOPIC_FILES);
            let (stem, what) = match unit.need {
                Need::Finished => (wording::slug(&WORDS.phrases.archive_title, '-'), "finished work"),
                need => (
                    topic.unwrap_or_else(|| wording::slug(&WORDS.phrases.moved_heading, '-')),
                    if need == Need::Dated { "among its oldest notes" } else { "what it can best do without" },
                ),
            };
            let to = destinations.entry(stem).or_insert_with_key(|stem| destination(parsed, &folder, stem)).clone();
            let reason = format!("{} had {}, and this is {what}.", paths::name(file.path()), self.excess);
            Chore { kind: UpkeepKind::Moved, span: unit.span.clone(), to: Some(to), reason }
        });
        chores.collect()
    }
}

/// A file of this name is added to, if it is one that the agent does not always load.
fn destination(parsed: &Parsed<'_>, folder: &str, stem: &str) -> String {
    let path = paths::join(folder, &format!("{stem}.md"));
    let existing = parsed.position(&path).map(|position| &parsed.files[position]);
    match existing.is_some_and(|file| file.role.loading != Loading::Always && !file.entries.is_empty()) {
        true => path,
        false => parsed.unused_path(folder, stem),
    }
}
