//! Proposes the sentences that share their rarer words, where there are no embeddings to do it.

use rustc_hash::FxHashMap;

/// The part of the lighter sentence's weight that two must share.
const MIN_SHARE: f32 = 0.4;
/// How many partners of a sentence are proposed, which bounds what it can cost.
const MOST_PARTNERS: usize = 3;
/// A word in more sentences than this tells nothing, and following it up would take quadratic time.
const COMMONEST: usize = 64;

pub(super) fn pairs(sentences: &[&str]) -> Vec<(usize, usize)> {
    let distinct = |sentence: &&str| {
        let mut terms = dream_language::terms(sentence);
        terms.sort_unstable();
        terms.dedup();
        terms
    };
    let terms: Vec<_> = sentences.iter().map(distinct).collect();
    let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (at, terms) in terms.iter().enumerate() {
        terms.iter().for_each(|&term| holders.entry(term).or_default().push(at));
    }
    // A word of one sentence weighs as one of two, or a pair alone in its scope would never share enough.
    let weight = |term: &u64| (1.0 + sentences.len() as f32 / holders[term].len().max(2) as f32).ln();
    let weights: Vec<f32> = terms.iter().map(|terms| terms.iter().map(weight).sum()).collect();

    let partners = |own: usize| {
        let mut shared: FxHashMap<usize, f32> = FxHashMap::default();
        for term in terms[own].iter().filter(|&term| holders[term].len() <= COMMONEST) {
            holders[term].iter().for_each(|&other| *shared.entry(other).or_default() += weight(term));
        }
        let is_close =
            |&(other, weight): &(usize, f32)| other != own && weight >= MIN_SHARE * weights[own].min(weights[other]);
        let mut close: Vec<_> = shared.into_iter().filter(is_close).collect();
        close.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        close.into_iter().take(MOST_PARTNERS).map(move |(other, _)| (own, other))
    };
    (0..sentences.len()).flat_map(partners).collect()
}
