//! Gathers the statements that say the same into facts, and the facts about one thing into slots.

use std::cmp::Reverse;
use std::ops::Range;

use dream_language::Owner;
use dream_store::Loading;
use rayon::prelude::*;

use crate::notes::Notes;
use crate::prefetch::PREFETCHED;
use crate::statement::Statements;

/// A fact goes by the number of its foremost statement, which is the one most fit to survive.
pub(crate) struct Facts {
    /// The statements that share a slot. Those of one slot stand together, and within it those of a fact, the foremost first.
    order: Vec<u32>,
    /// For each foremost statement, the part of `order` that holds its fact. Empty where it is alone in its slot.
    places: Vec<(u32, u32)>,
    /// For each statement, its fact.
    foremost: Vec<u32>,
    /// The parts of `order` that hold a slot, and whether it has more than one fact.
    slots: Vec<(Range<u32>, bool)>,
}

/// Orders notes by their fitness to survive, the fittest first.
pub(crate) type Rank = (bool, bool, Reverse<(u32, u32, u32, bool, i64)>, u32);

pub(crate) fn rank(notes: &Notes<'_>, statements: &Statements, note: u32) -> Rank {
    let (mut terms, mut fullness, mut polish) = (0, 0, 0);
    for at in statements.of_note(note) {
        terms += statements.at(at).term_count();
        fullness += u32::from(statements.at(at).fullness);
        polish += u32::from(statements.at(at).polish);
    }
    let time = notes.time(note);
    (
        !notes.is_fixed(note),
        notes.loading(note) != Loading::Always,
        Reverse((terms, fullness, polish, !notes.is_transient(note), time.earliest)),
        note,
    )
}

impl Facts {
    pub(crate) fn gather(notes: &Notes<'_>, statements: &Statements) -> Self {
        let mut keyed: Vec<_> =
            statements.list.par_iter().enumerate().map(|(at, statement)| (statement.claim.slot, at as u32)).collect();
        keyed.par_sort_unstable_by_key(|&(slot, _)| slot);
        let mut slots: Vec<_> = keyed.par_chunk_by_mut(|a, b| a.0 == b.0).filter(|slot| slot.len() > 1).collect();
        slots.par_chunks_mut(PREFETCHED).for_each(|slots| {
            statements.prefetch(notes, slots.iter().flat_map(|slot| slot.iter().take(PREFETCHED)).map(|&(_, at)| at));
            slots.iter_mut().for_each(|slot| sort_slot(notes, statements, slot));
        });

        let count = statements.list.len();
        let mut facts = Self {
            order: Vec::new(),
            places: vec![(0, 0); count],
            foremost: (0..count as u32).collect(),
            slots: Vec::new(),
        };
        for slot in slots.iter().flat_map(|slot| slot.chunk_by(|_, next| next.0 != NEXT_SLOT)) {
            let first = facts.order.len() as u32;
            for fact in slot.chunk_by(|_, next| next.0 == SAME_FACT) {
                let start = facts.order.len() as u32;
                facts.order.extend(fact.iter().map(|&(_, at)| at));
                facts.places[fact[0].1 as usize] = (start, facts.order.len() as u32);
                fact[1..].iter().for_each(|&(_, at)| facts.foremost[at as usize] = fact[0].1);
            }
            facts.slots.push((first..facts.order.len() as u32, slot.iter().any(|&(step, _)| step == NEXT_FACT)));
        }
        facts
    }

    /// The statements that say the same as this one, the foremost first.
    #[inline]
    pub(crate) fn members(&self, statement: u32) -> &[u32] {
        let (start, end) = self.places[self.of(statement) as usize];
        if start == end {
            std::slice::from_ref(&self.foremost[statement as usize])
        } else {
            &self.order[start as usize..end as usize]
        }
    }

    #[inline]
    pub(crate) fn of(&self, statement: u32) -> u32 {
        self.foremost[statement as usize]
    }

    #[inline]
    pub(crate) fn is_foremost(&self, statement: u32) -> bool {
        self.of(statement) == statement
    }

    /// The statements of each slot that has more than one fact.
    pub(crate) fn disputed(&self) -> Vec<&[u32]> {
        self.slots.iter().filter(|(_, is_disputed)| *is_disputed).map(|(slot, _)| self.slot(slot)).collect()
    }

    /// The statements of each shared slot that has such a statement.
    pub(crate) fn slots_where(&self, is_wanted: impl Fn(&u32) -> bool + Sync) -> Vec<&[u32]> {
        self.slots.par_iter().map(|(slot, _)| self.slot(slot)).filter(|slot| slot.iter().any(&is_wanted)).collect()
    }

    fn slot(&self, slot: &Range<u32>) -> &[u32] {
        &self.order[slot.start as usize..slot.end as usize]
    }
}

// What takes the place of a statement's key when it is not the first of its slot.
const SAME_FACT: u64 = 0;
const NEXT_FACT: u64 = 1;
const NEXT_SLOT: u64 = 2;

fn sort_slot(notes: &Notes<'_>, statements: &Statements, slot: &mut [(u64, u32)]) {
    // "Lives in Porto" may be about the user or the project, and joins them only where it is clear which.
    let has = |owner| slot.iter().any(|&(_, at)| statements.at(at).claim.owner == owner);
    let is_shared = has(Owner::User) && has(Owner::Project);
    let says = |at: u32| {
        let claim = &statements.at(at).claim;
        (if is_shared { claim.owner } else { Owner::Unsaid }, claim.value, claim.negated, claim.detail)
    };
    slot.sort_by_cached_key(|&(_, at)| {
        let note = statements.at(at).note;
        (says(at), notes.insight(note).is_some(), rank(notes, statements, note), at)
    });
    slot[0].0 = NEXT_SLOT;
    for at in 1..slot.len() {
        let (previous, this) = (says(slot[at - 1].1), says(slot[at].1));
        slot[at].0 = if previous.0 != this.0 {
            NEXT_SLOT
        } else if previous != this {
            NEXT_FACT
        } else {
            SAME_FACT
        };
    }
}
