//! Chooses what to move out of a file that is over its load limit: finished work first, and standing rules last.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::block::{Block, Kind, Use, walk};
use super::{Page, wording};
use crate::format::Chore;
use crate::parsed::File;
use crate::patch::{excerpt, overlapping};
use crate::words::{Folded, WORDS};
use crate::{Edit, Entry, Excess, Loading, Parsed, Shape, Size, Splice, TimeSource, Upkeep, UpkeepKind, paths, pieces};

/// A file that must be cut is cut to this share of its limit, so that the agent's next notes are loaded too.
const FILL_PERCENT: usize = 90;

/// Each topic file costs a line in the file that is being cut. Past this many, they are one file.
const MOST_TOPIC_FILES: usize = 6;

/// How much the agent needs a block in front of it, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Finished,
    Dated,
    Plain,
    Standing,
}

/// A block that can move by itself.
struct Unit<'p> {
    span: Range<usize>,
    size: Size,
    need: Need,
    /// The heading of the outermost section that it is in.
    topic: Option<&'p str>,
    /// Among equal needs: the oldest, then the largest section, then the last, which the agent does not load anyway.
    order: (i64, Reverse<usize>, Reverse<usize>),
}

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
    let splices = |patch: &crate::Patch, file: &File<'_>| {
        patch.get(file.path()).map(|file| file.splices.clone()).unwrap_or_default()
    };
    let size = |file: &File<'_>, splices: &[Splice]| Size::of(&pieces(file.text, splices).collect::<String>());
    let limited = parsed.files.iter().enumerate().filter(|(_, file)| file.role.limit.is_set());
    let cuts = limited.filter_map(|(position, file)| {
        let splices = splices(&patch, file);
        let excess = file.role.limit.excess(size(file, &splices))?;
        let is_new = |splice: &&Splice| matches!(edits[splice.edit as usize], Edit::Add(_));
        let new = splices.iter().filter(is_new).map(|splice| splice.range.start).collect();
        let entries = &parsed.memory.entries[file.entries.clone()];
        let finder = Finder { file, page: file.page()?, entries, splices: &splices, new };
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
                // Room to spare is not worth a standing rule.
                if cut.units[cut.taken].need == Need::Standing && file.role.limit.excess(size).is_none() {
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
        let mut destinations = rustc_hash::FxHashMap::default();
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

struct Finder<'f, 'p> {
    file: &'p File<'p>,
    page: &'p Page<'p>,
    entries: &'p [Entry<'p>],
    splices: &'f [Splice],
    /// Where this run adds notes, in order. What was just learned stays in front.
    new: Vec<usize>,
}

impl<'p> Finder<'_, 'p> {
    fn units(&self) -> Vec<Unit<'p>> {
        let mut units = Vec::new();
        self.collect(self.page.title().map_or(&self.page.blocks, |title| &title.children), None, None, &mut units);
        units.sort_by_key(|unit| (unit.need, unit.order));
        units
    }

    fn words(&self, block: &Block) -> &'p str {
        let words = &self.page.text[block.words.clone()];
        if block.is_section() { words.lines().next().unwrap_or_default() } else { words }
    }

    /// What a block's own words say about how much it is needed.
    fn stated_need(&self, block: &Block) -> Option<Need> {
        let words = Folded::new(self.words(block));
        if block.is_section() {
            let is_finished = WORDS.finished.occur_in(&words) || WORDS.names_history(&words);
            return match (WORDS.standing.occur_in(&words), is_finished) {
                (true, false) => Some(Need::Standing),
                (false, true) => Some(Need::Finished),
                _ => None,
            };
        }
        let is_ticked = ["[x]", "[X]", "✅", "~~"].iter().any(|mark| self.words(block).starts_with(mark));
        let opens_finished = words.words().next().is_some_and(|first| WORDS.finished.contains(first));
        match block.kind {
            Kind::Opaque => None,
            _ if WORDS.commanding.occur_in(&words) => Some(Need::Standing),
            _ => (is_ticked || opens_finished).then_some(Need::Finished),
        }
    }

    fn collect(&self, blocks: &'p [Block], inherited: Option<Need>, topic: Option<&'p str>, units: &mut Vec<Unit<'p>>) {
        for block in blocks.iter().filter(|block| block.kind != Kind::Frontmatter && block.usage != Use::Filler) {
            let is_section = block.is_section();
            let is_preamble = topic.is_none() && block.kind == Kind::Paragraph && block.usage == Use::Kept;
            if is_preamble || is_section && self.words(block) == WORDS.phrases.moved_heading {
                continue;
            }
            let topic = topic.or(is_section.then(|| self.words(block)));
            // A log's "always" is a report, and a standing section's ticked item is a rule.
            let stated = match (inherited, self.stated_need(block)) {
                (Some(Need::Finished), Some(Need::Standing)) if is_section => Some(Need::Standing),
                (Some(Need::Standing), Some(Need::Finished)) if is_section => Some(Need::Finished),
                (inherited, own) => inherited.or(own),
            };
            let text = excerpt(self.page.text, &block.span, overlapping(self.splices, &block.span));
            if text.trim().is_empty() {
                continue;
            }
            let size = Size::of(&text);
            let after = self.new.partition_point(|&offset| offset <= block.span.start);
            let holds_new = self.new.get(after).is_some_and(|&offset| offset <= block.span.end);
            let is_large = self.file.role.limit.share(25).excess(size).is_some();
            let differs =
                |inner: &Block| inner.is_section() && self.stated_need(inner).is_some_and(|need| Some(need) != stated);
            let divides = match block.kind {
                Kind::List { ordered } => !ordered || is_large,
                Kind::Section { .. } => holds_new || is_large || walk(&block.children).any(differs),
                Kind::LeadIn => {
                    is_large && matches!(block.children.as_slice(), [Block { kind: Kind::List { .. }, .. }])
                }
                _ => false,
            };
            if divides {
                self.collect(&block.children, stated, topic, units);
            } else if !holds_new {
                units.push(self.unit(block, size, stated, topic));
            }
        }
    }

    fn unit(&self, block: &Block, size: Size, stated: Option<Need>, topic: Option<&'p str>) -> Unit<'p> {
        let from = |offset| self.entries.partition_point(|entry| entry.span.start < offset);
        let times = self.entries[from(block.span.start)..from(block.span.end)].iter().map(|entry| entry.time);
        let newest = times
            .filter(|time| matches!(time.source, TimeSource::Heading | TimeSource::Stamp | TimeSource::Git))
            .map(|time| time.latest)
            .max();
        let commands = || walk(&block.children).any(|inner| self.stated_need(inner) == Some(Need::Standing));
        let need = stated.unwrap_or_else(|| match newest {
            _ if commands() => Need::Standing,
            Some(_) => Need::Dated,
            None => Need::Plain,
        });
        let bulk = if block.is_section() { size.bytes } else { 0 };
        Unit {
            span: block.span.clone(),
            size,
            need,
            topic,
            order: (newest.unwrap_or(i64::MAX), Reverse(bulk), Reverse(block.span.start)),
        }
    }
}
