//! Proposes pairs of facts where one has all the other's terms, or all but a misspelt one.
//!
//! A fact that lies within another shares its own rarest term with it, so only that term's list is searched.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use dream_language::{Cues, Shape, combine};
use rayon::prelude::*;

use crate::facts::Facts;
use crate::prefetch::PREFETCHED;
use crate::statement::{Statements, Term};

/// A term that more facts of one setting have is too common to search by. This bounds the work for each fact.
const MAX_FACTS_PER_TERM: u16 = 128;

/// A misspelling is rarely repeated. A word that more facts have is taken to be spelled right.
const MAX_FACTS_PER_MISSPELLING: u16 = 8;

/// Pairs `(narrow, wide)` of facts in one setting, in order.
pub(crate) fn pairs(statements: &Statements, facts: &Facts) -> Vec<(u32, u32)> {
    let all: Vec<u32> = (0..statements.list.len() as u32).into_par_iter().filter(|&at| facts.is_foremost(at)).collect();
    let table = Table::count(statements, &all);
    let probes: Vec<Probes> = all.par_iter().map(|&fact| table.probes(statements, fact)).collect();
    // A posting is a key, whether the fact searches by it, and the fact's place in `all`.
    let post = |mut postings: Vec<u64>, (at, (&fact, probes)): (usize, (&u32, &Probes))| {
        let wanted = keys(statements, fact).filter(|&(key, _)| table.is_wanted(key));
        postings.extend(
            wanted.map(|(key, _)| u64::from(key) << 32 | u64::from(probes.keys.contains(&Some(key))) << 31 | at as u64),
        );
        postings
    };
    let mut postings = all.par_iter().zip(&probes).enumerate().fold(Vec::new, post).collect::<Vec<_>>().concat();
    postings.par_sort_unstable();

    let lists: Vec<_> = postings.par_chunk_by(|a, b| a >> 32 == b >> 32).filter(|list| list.len() > 1).collect();
    let allowed = lists.par_chunks(PREFETCHED).flat_map_iter(|lists| search(&probes, lists));
    let mut pairs: Vec<_> = allowed.filter(|&(narrow, wide)| fits(statements, narrow, wide)).collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

/// The pairs within each list of postings that their outlines allow.
fn search(probes: &[Probes], lists: &[&[u64]]) -> Vec<(u32, u32)> {
    let outline = |&posting: &u64| probes[posting as usize & (u32::MAX >> 1) as usize].outline;
    // Fetching them all first is far quicker than each when it is needed.
    let outlines: Vec<_> = lists.iter().flat_map(|list| list.iter().map(outline)).collect();
    let (mut pairs, mut rest) = (Vec::new(), &outlines[..]);
    for list in lists {
        let members = rest.split_off(..list.len()).unwrap_or_default();
        for (_, narrow) in list.iter().zip(members).filter(|&(posting, _)| posting >> 31 & 1 == 1) {
            let wider = members.iter().filter(|wide| narrow.may_fit(wide));
            pairs.extend(wider.map(|wide| (narrow.fact, wide.fact)));
        }
    }
    pairs
}

struct Probes {
    /// The keys that a fact searches by.
    keys: [Option<u32>; 3],
    outline: Outline,
}

/// Enough of a fact to rule nearly every pair out without looking at its terms.
#[derive(Clone, Copy, Default)]
struct Outline {
    /// A bit for each term.
    all: u64,
    /// A bit for each term that another fact must have too, and the same without the value's terms.
    needed: [u64; 2],
    fact: u32,
    slot: u32,
    may_be_misspelt: bool,
}

impl Outline {
    fn may_fit(&self, wide: &Self) -> bool {
        let is_within = self.needed[usize::from(self.slot != wide.slot)] & !wide.all == 0;
        (is_within || self.may_be_misspelt && has_two_bits_at_most(self.all ^ wide.all)) && self.fact != wide.fact
    }
}

/// Counting bits takes a dozen instructions where the processor is not known to have one for it.
fn has_two_bits_at_most(bits: u64) -> bool {
    let rest = bits & bits.wrapping_sub(1);
    rest & rest.wrapping_sub(1) == 0
}

/// Whether the pair is worth reading in full.
pub(crate) fn fits(statements: &Statements, narrow: u32, wide: u32) -> bool {
    let (a, b) = (statements.at(narrow), statements.at(wide));
    if a.setting != b.setting || narrow == wide {
        return false;
    }
    // Only a change or another measure can replace a value in other words, and a shared slot is judged already.
    let is_measure = a.claim.shape == Shape::Quantity && b.claim.shape == Shape::Quantity;
    let may_replace = (is_measure
        || b.claim.cues.intersects(Cues::CHANGED | Cues::NAMES_FORMER)
        || a.claim.cues.contains(Cues::RENAMES))
        && a.claim.slot != b.claim.slot;
    let is_needed = |term: &Term| !(term.is_optional() || may_replace && term.is_value());
    let (a, b) = (statements.terms(narrow), statements.terms(wide));
    let lacks = |terms: &[Term], term: &Term| !terms.iter().any(|other| other.root() == term.root());
    let is_within = a.iter().any(|term| !lacks(b, term)) && !a.iter().any(|term| is_needed(term) && lacks(b, term));
    let differs_in_spelling = |a: &[Term], b: &[Term]| {
        let mut own = a.iter().filter(|term| lacks(b, term));
        own.next().is_some_and(|term| term.may_be_misspelt()) && own.next().is_none()
    };
    is_within || a.len() == b.len() && a.len() > 1 && differs_in_spelling(a, b) && differs_in_spelling(b, a)
}

/// The terms of a fact, keyed within its setting.
fn keys(statements: &Statements, fact: u32) -> impl Iterator<Item = (u32, Term)> + '_ {
    let setting = combine(0, statements.at(fact).setting.into()) as u32;
    statements.terms(fact).iter().map(move |&term| ((term.root() ^ setting).wrapping_mul(0x9e37_79b1), term))
}

/// How often each key occurs, and whether any fact searches by it. Keys that collide only seem commoner than they are.
struct Table {
    counts: Vec<AtomicU16>,
    wanted: Vec<AtomicBool>,
    shift: u32,
}

impl Table {
    fn count(statements: &Statements, facts: &[u32]) -> Self {
        let size = (facts.len() * 2).next_power_of_two().max(1 << 12);
        let counts = (0..size).map(|_| AtomicU16::new(0)).collect();
        let table =
            Self { counts, wanted: (0..size).map(|_| AtomicBool::new(false)).collect(), shift: 32 - size.ilog2() };
        facts.par_iter().flat_map_iter(|&fact| keys(statements, fact)).for_each(|(key, _)| {
            // Common keys stop being written, so that threads do not fight over them.
            let count = &table.counts[table.place(key)];
            if count.load(Relaxed) <= MAX_FACTS_PER_TERM {
                count.fetch_add(1, Relaxed);
            }
        });
        table
    }

    fn place(&self, key: u32) -> usize {
        (key >> self.shift) as usize
    }

    fn is_wanted(&self, key: u32) -> bool {
        self.wanted[self.place(key)].load(Relaxed)
    }

    /// A fact searches by its rarest needed term, and by the next rarest if the rarest may be the misspelt one.
    fn probes(&self, statements: &Statements, fact: u32) -> Probes {
        const NONE: u64 = u64::MAX;
        let mut outline = Outline { fact, slot: statements.at(fact).claim.slot as u32, ..Outline::default() };
        // Each of these is a priority and a count, above a key.
        let (mut rarest, mut optional, mut misspelt, mut least) = (NONE, NONE, NONE, [NONE; 2]);
        for (key, term) in keys(statements, fact) {
            let bit = 1 << (term.root() & 63);
            let priority = 2 * u64::from(term.is_optional()) + u64::from(term.is_value());
            outline.all |= bit;
            outline.needed[0] |= if priority < 2 { bit } else { 0 };
            outline.needed[1] |= if priority < 1 { bit } else { 0 };
            let count = self.counts[self.place(key)].load(Relaxed);
            let counted = if count <= MAX_FACTS_PER_TERM { u64::from(count) << 32 | u64::from(key) } else { NONE };
            rarest = rarest.min(priority << 48 | counted);
            optional = optional.min(if priority == 2 { counted } else { NONE });
            misspelt =
                misspelt.min(if term.may_be_misspelt() && count <= MAX_FACTS_PER_MISSPELLING { counted } else { NONE });
            least = [least[0].min(counted), least[1].min(least[0].max(counted))];
        }
        outline.may_be_misspelt = misspelt != NONE;
        let other = if misspelt == NONE { NONE } else { least[usize::from(least[0] == misspelt)] };
        // A new value of "the port" shares no needed term with the old, only the optional one.
        let keys = [rarest, other, if rarest >> 48 == 1 { optional } else { NONE }].map(|probe| {
            let (count, key) = ((probe >> 32) as u16, probe as u32);
            (probe != NONE && count > 1).then(|| self.wanted[self.place(key)].store(true, Relaxed)).map(|()| key)
        });
        Probes { keys, outline }
    }
}
