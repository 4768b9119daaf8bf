//! Drops the insights that the store already has, wherever it has filed them.

use rayon::prelude::*;

use super::{Fate, Resolver};

impl Resolver<'_> {
    pub(super) fn drop_known_insights(&mut self) {
        let entries = &self.notes.memory.entries;
        let first = entries.len();
        let insights = &self.notes.learned.insights;
        let mut by_text = rustc_hash::FxHashMap::default();
        for (note, insight) in (first..).zip(insights) {
            by_text.entry((insight.scope, insight.text.as_str())).or_insert_with(Vec::new).push(note);
        }
        let with_essentials: Vec<_> =
            (first..).zip(insights).filter(|(_, insight)| !insight.essentials.is_empty()).collect();
        let holds = |stored: usize| {
            let entry = &entries[stored];
            let has_all = |(_, insight): &&(usize, &crate::Insight)| {
                insight.scope == entry.scope && insight.essentials.iter().all(|part| entry.text.contains(part.as_str()))
            };
            let same = by_text.get(&(entry.scope, &*entry.text)).into_iter().flatten().copied();
            same.chain(with_essentials.iter().filter(has_all).map(|&(note, _)| note))
                .map(move |note| (note, stored as u32))
        };
        let stays = |&stored: &usize| !insights.is_empty() && self.fates[stored] == Fate::Stays;
        let known: Vec<_> = (0..first).into_par_iter().filter(stays).flat_map_iter(holds).collect();
        for (note, stored) in known {
            if self.fates[note] == Fate::Stays {
                self.fates[note] = Fate::MergedInto(stored);
            }
        }
    }
}
