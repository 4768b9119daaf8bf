//! What it takes to show that one sentence takes the place of another.
//!
//! That two sentences contradict each other proves nothing: models say so of any two hobbies, ports or people. So the
//! new value is put into the old sentence. If that then says just what the new sentence says, the two are about one
//! thing, and the old one says nothing else; and likewise the other way round. That the thing has only one value
//! is for the rules' reading to show, or for a judge that can tell.

use std::ops::Range;

use dream_language::{Class, Cues, Holds, Marks, Shape, Token};

use super::wording::{
    LIMITS, are_equally_lasting, are_rearranged, content, denials, is_among, is_specific, is_verb, unshared,
};
use super::{Question, Relation};
use crate::reading::Reading;

/// The questions that prove `old` out of date if `new` is the later, unless their tokens already show that it is not.
pub(super) fn proof(old: &Reading<'_>, new: &Reading<'_>, are_rivals: bool) -> Option<Vec<Question>> {
    let both_ways =
        |relation| vec![Question::new(new.text, relation, old.text), Question::new(old.text, relation, new.text)];
    let says_one_thing = !old.claim.cues.contains(Cues::SAYS_MORE) && !old.sentence.classes.contains(Class::AND);
    let adds_up = |reading: &Reading<'_>| reading.claim.cues.contains(Cues::ADDITIVE);
    if !old.claim.stands || !new.claim.stands || !says_one_thing || adds_up(old) || adds_up(new) {
        return None;
    }
    if are_rivals {
        return Some(both_ways(Relation::Excludes));
    }
    let (lost, extra) = (unshared(old, new), unshared(new, old));
    let is_limited = lost.iter().chain(&extra).any(|term| term.is(LIMITS));
    // On one slot, the rules have had their say.
    if old.claim.slot == new.claim.slot || !old.has_owner_of(new) || is_limited || !are_equally_lasting(old, new) {
        return None;
    }
    let values = value(old, &lost).zip(value(new, &extra));
    let (was, is) = values.clone().unwrap_or_default();
    let names_another = |reading: &Reading<'_>, own: &[&Token], value: &Range<usize>| {
        own.iter().any(|term| is_specific(term, reading) && !value.contains(&term.span().start))
    };
    if names_another(old, &lost, &was) || names_another(new, &extra, &is) || lost.len() == content(old).count() {
        return None;
    }
    // The old town may lie in the new country.
    let may_contain = new.claim.shape == Shape::Region && old.claim.shape != Shape::Region;
    // Models take "produced" for "developed". Only a stated change shows that another verb is about the same.
    let may_be_another = !new.claim.cues.contains(Cues::CHANGED)
        && [&lost, &extra].iter().all(|own| own.iter().any(|term| is_verb(term)));
    let is_plain = denials(old) + denials(new) == 0 && !may_contain && !may_be_another;
    if values.is_some() && is_plain && holds_one(old, new, &lost, &extra) {
        let updated = [&old.text[..was.start], &new.text[is.clone()], &old.text[was.end..]].concat();
        let backdated = [&new.text[..is.start], &old.text[was], &new.text[is.end..]].concat();
        let implications =
            [(&*updated, new.text), (new.text, &updated), (&backdated, old.text), (old.text, &backdated)];
        let implications = implications.into_iter().filter(|(premise, hypothesis)| premise != hypothesis);
        let implications =
            implications.map(|(premise, hypothesis)| Question::new(premise, Relation::Implies, hypothesis));
        return Some(implications.chain(both_ways(Relation::Contradicts)).collect());
    }
    let opens_alike = content(old).next().is_some_and(|first| !is_among(&lost, first));
    (opens_alike && !are_rearranged(old, new)).then(|| both_ways(Relation::Excludes))
}

/// Whether the grammar or the lexicon says that the attribute holds one value, or the new sentence changes a measure.
fn holds_one(old: &Reading<'_>, new: &Reading<'_>, lost: &[&Token], extra: &[&Token]) -> bool {
    // "The composer of X is V" has one value, which says nothing where it is X that differs.
    let holds = |reading: &Reading<'_>, own: &[&Token]| {
        let is_value = own.iter().any(|term| term.has(Marks::VALUE));
        reading.claim.pattern.map(|_| if is_value { reading.claim.holds } else { Holds::Many })
    };
    let read = [holds(old, lost), holds(new, extra)];
    let measures = |terms: &[&Token]| terms.iter().any(|term| term.is_quantity());
    let changes_measure = new.claim.cues.contains(Cues::CHANGED) && measures(lost) && measures(extra);
    !read.contains(&Some(Holds::Many)) && (changes_measure || read.contains(&Some(Holds::One)))
}

/// The bytes of what the sentence gives its slot: what a pattern took for that, or else one run of names and numbers.
fn value(reading: &Reading<'_>, unshared: &[&Token]) -> Option<Range<usize>> {
    let is_marked = unshared.iter().any(|term| term.has(Marks::VALUE));
    let is_value = |term: &&Token| match is_marked {
        true => term.has(Marks::VALUE),
        false => is_among(unshared, term) && is_specific(term, reading),
    };
    let spans = content(reading).filter(is_value).map(Token::span);
    let whole = spans.reduce(|whole, span| whole.start.min(span.start)..whole.end.max(span.end))?;
    content(reading).filter(|term| whole.contains(&term.span().start)).all(|term| is_value(&term)).then_some(whole)
}
