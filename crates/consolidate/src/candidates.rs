//! Proposes pairs of facts where one has all the other's terms, or all but a misspelt one.
//!
//! A fact that lies within another shares its own rarest term with it, so only that term's list is searched.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use dream_language::{Cues, Shape, combine};
use rayon::prelude::*;

use crate::facts::Facts;
use crate::statement::{Statements, Term};

/// A term that more facts of one setting have is too common to search by. This bounds the work for each fact.
const MAX_FACTS_PER_TERM: u16 = 128;

/// Pairs `(narrow, wide)` of facts in one setting, in order.
pub(crate) fn pairs(statements: &Statements, facts: &Facts) -> Vec<(u32, u32)> {
    let all: Vec<u32> = (0..statements.list.len() as u32).into_par_iter().filter(|&at| facts.of(at) == at).collect();
    let table = Table::count(statements, &all);
    let probes: Vec<[Option<u32>; 2]> = all.par_iter().map(|&fact| table.probes(statements, fact)).collect();
    let mut postings: Vec<Posting> = all
        .par_iter()
        .zip(&probes)
        .flat_map_iter(|(&fact, probes)| {
            let signature = signature(statements.terms(fact).iter());
            let wanted = keys(statements, fact).filter(|&(key, _)| table.is_wanted(key));
            wanted.map(move |(key, _)| Posting { key, fact, signature, probes: probes.contains(&Some(key)) })
        })
        .collect();
    postings.par_sort_unstable_by_key(|posting| (posting.key, posting.fact));

    let mut pairs: Vec<_> = postings
        .par_chunk_by(|a, b| a.key == b.key)
        .flat_map_iter(|list| {
            list.iter().filter(|posting| posting.probes).flat_map(|narrow| search(statements, narrow, list))
        })
        .collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

struct Posting {
    signature: Signature,
    key: u32,
    fact: u32,
    /// The fact looks for others under this key.
    probes: bool,
}

/// A bit for each of a fact's terms, and for each of those that it needs.
#[derive(Clone, Copy)]
struct Signature {
    all: [u64; 2],
    needed: [u64; 2],
}

fn signature<'a>(terms: impl Iterator<Item = &'a Term>) -> Signature {
    let mut signature = Signature { all: [0; 2], needed: [0; 2] };
    for term in terms {
        let (half, bit) = (term.root() as usize >> 6 & 1, 1 << (term.root() & 63));
        signature.all[half] |= bit;
        signature.needed[half] |= if term.is_optional() || term.is_value() { 0 } else { bit };
    }
    signature
}

fn search<'a>(
    statements: &'a Statements,
    narrow: &'a Posting,
    list: &'a [Posting],
) -> impl Iterator<Item = (u32, u32)> + 'a {
    let Signature { all, needed } = narrow.signature;
    let may_fit = move |wide: &&Posting| {
        let [low, high] = wide.signature.all;
        needed[0] & !low | needed[1] & !high == 0 || (all[0] ^ low).count_ones() + (all[1] ^ high).count_ones() <= 2
    };
    list.iter()
        .filter(may_fit)
        .map(|wide| (narrow.fact, wide.fact))
        .filter(|&(narrow, wide)| fits(statements, narrow, wide))
}

/// Whether the pair is worth reading in full.
pub(crate) fn fits(statements: &Statements, narrow: u32, wide: u32) -> bool {
    let (a, b) = (statements.at(narrow), statements.at(wide));
    if a.setting != b.setting || narrow == wide {
        return false;
    }
    // Only a change or another measure can replace a value in other words, and a shared slot is judged already.
    let is_measure = a.claim.shape == Shape::Quantity && b.claim.shape == Shape::Quantity;
    let may_replace = (is_measure || b.claim.cues.contains(Cues::CHANGED) || a.claim.cues.contains(Cues::RENAMES))
        && a.claim.slot != b.claim.slot;
    let is_needed = |term: &Term| !term.is_optional() && !(may_replace && term.is_value());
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

    /// The keys that a fact searches by: its rarest, and the next rarest if the rarest may be the misspelt one.
    fn probes(&self, statements: &Statements, fact: u32) -> [Option<u32>; 2] {
        let counted =
            || keys(statements, fact).map(|(key, term)| (self.counts[self.place(key)].load(Relaxed), key, term));
        let rare = || counted().filter(|&(count, ..)| count <= MAX_FACTS_PER_TERM);
        let rarest = rare()
            .min_by_key(|&(count, key, term)| (term.is_optional() || term.is_value(), term.is_optional(), count, key));
        let misspelt = rarest.filter(|(.., term)| term.may_be_misspelt());
        let next = misspelt.and_then(|(_, first, _)| {
            rare().filter(|&(_, key, _)| key != first).min_by_key(|&(count, key, _)| (count, key))
        });
        [rarest, next].map(|probe| {
            let (_, key, _) = probe.filter(|&(count, ..)| count > 1)?;
            self.wanted[self.place(key)].store(true, Relaxed);
            Some(key)
        })
    }
}
