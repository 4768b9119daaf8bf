//! What it takes to show that one sentence says all that another says.
//!
//! Models let "sea lions eat fish" imply "lions eat fish". So implication alone proves it only where the tokens show
//! that the extra words add detail. Anywhere else the two must imply each other.

use dream_language::{Class, Cues, Holds, Inflection, Kind, Marks, Mood, Token};

use super::wording::{
    LIMITS, are_equally_lasting, are_look_alikes, are_rearranged, content, denials, is_among, is_specific, is_verb,
    may_be_name, unshared,
};
use super::{Question, Relation};
use crate::reading::Reading;

/// From this many words on, a sentence is so specific that a few more do not make it about something else.
const SPECIFIC_WORDS: usize = 5;
/// The words that are taken for the subject where the lexicon knows no verb.
const USUAL_SUBJECT: usize = 3;

/// The questions that prove `narrow` needless beside `wide`, unless their tokens already show that it is not.
pub(super) fn proof(narrow: &Reading<'_>, wide: &Reading<'_>) -> Option<Vec<Question>> {
    let (lost, extra) = (unshared(narrow, wide), unshared(wide, narrow));
    let shared = content(narrow).count() - lost.len();
    let is_mistaken = |own: &Token| extra.iter().any(|other| are_look_alikes([(own, narrow), (other, wide)]));
    // In a title any word may be a name, and is taken for one where the other sentence has one in its place.
    let is_renamed = lost.iter().any(|term| may_be_name(term)) && extra.iter().any(|term| may_be_name(term));
    let is_possible = are_of_one_kind(narrow, wide)
        && lost.len() <= 2 * shared
        && !lost.iter().any(|term| is_specific(term, narrow) || is_mistaken(term))
        && !lost.iter().chain(&extra).any(|term| term.is(LIMITS))
        && (lost.is_empty() || !extra.is_empty())
        && !is_renamed
        && !lengthens_a_name(wide, &extra, shared)
        && !lengthens_a_name(narrow, &lost, shared)
        && !are_rearranged(narrow, wide);
    if !is_possible {
        return None;
    }
    let converse =
        converse(narrow, wide, &lost, &extra).map(|relation| Question::new(narrow.text, relation, wide.text));
    Some([Question::new(wide.text, Relation::Implies, narrow.text)].into_iter().chain(converse).collect())
}

/// What `narrow` must do to `wide` in its turn, unless `wide` only adds detail.
fn converse(narrow: &Reading<'_>, wide: &Reading<'_>, lost: &[&Token], extra: &[&Token]) -> Option<Relation> {
    // "A man" is "a person". Elsewhere, one word in place of another must be its synonym: not "view" and "edit".
    let is_exchanged = lost.len() >= extra.len().max(1) && !opens_indefinitely(narrow);
    if is_exchanged && matches!((lost, extra), ([_], [word]) if !word.is_literal()) {
        return Some(Relation::Implies);
    }
    // Models let one deed imply another that usually goes with it: "merged" and "reviewed".
    let is_reworded = is_exchanged
        || lost.iter().any(|term| is_verb(term) || may_be_name(term))
        || 3 * lost.len() >= content(narrow).count();
    let is_narrower =
        extends_a_noun(wide, extra) || picks_another(wide, extra) || !only_adds_detail(narrow, wide, extra);
    // Where words were only added, they must be seen to add nothing.
    let relation = if lost.is_empty() && !extra.is_empty() { Relation::Implies } else { Relation::MayImply };
    (is_reworded || is_narrower).then_some(relation)
}

fn opens_indefinitely(reading: &Reading<'_>) -> bool {
    content(reading).next().is_some_and(|first| first.has(Marks::INDEFINITE) || first.kind == Kind::Number)
}

/// Whether they agree in mood, tense, owner and denial. What happened is no rule, though either may be worded as a fact.
fn are_of_one_kind(a: &Reading<'_>, b: &Reading<'_>) -> bool {
    let moods = (a.claim.mood, b.claim.mood);
    let is_worded_as_fact =
        matches!(moods, (Mood::Fact, Mood::Rule | Mood::Event) | (Mood::Rule | Mood::Event, Mood::Fact));
    let marks = Cues::PAST_STATE | Cues::UNCHECKED;
    (moods.0 == moods.1 || is_worded_as_fact)
        && a.sentence.cues & marks == b.sentence.cues & marks
        && a.has_owner_of(b)
        && are_equally_lasting(a, b)
        && denials(a).min(1) == denials(b).min(1)
}

/// "New York" is not York, "Portal 2" not Portal, and a brother-in-law no brother. Only where much else is the same
/// is a name with a word before it likelier to be the same one in full.
fn lengthens_a_name(wide: &Reading<'_>, extra: &[&Token], shared: usize) -> bool {
    wide.sentence.terms.array_windows().any(|[first, second]| {
        let is_compound = match (first.kind, second.kind) {
            (Kind::Name, Kind::Name) => {
                (shared < SPECIFIC_WORDS || is_among(extra, second))
                    && (is_specific(first, wide) || is_specific(second, wide))
            }
            (Kind::Name, Kind::Number) => is_among(extra, second),
            _ => second.has(Marks::JOINED) && (first.is(Class::PERSON) || second.is(Class::PERSON)),
        };
        is_compound && is_among(extra, first) != is_among(extra, second)
    })
}

/// A car seat is no car: an extra word ends a phrase that a shared word ended before.
fn extends_a_noun(wide: &Reading<'_>, extra: &[&Token]) -> bool {
    let is_plain = |term: &Token| {
        term.is_content() && term.kind == Kind::Word && !is_verb(term) && term.inflection != Inflection::Past
    };
    let terms = &wide.sentence.terms;
    (1..terms.len()).any(|at| {
        let (noun, next) = (&terms[at - 1], &terms[at]);
        let goes_on = terms.get(at + 1).is_some_and(|after| is_plain(after) && !is_among(extra, after));
        let is_adjacent = next.span().start == noun.span().end + 1;
        noun.is_content()
            && !is_verb(noun)
            && !is_among(extra, noun)
            && is_plain(next)
            && is_among(extra, next)
            && is_adjacent
            && !goes_on
    })
}

/// "The mail server" need not be "the server", though "a mail server" is a server.
fn picks_another(wide: &Reading<'_>, extra: &[&Token]) -> bool {
    wide.sentence.terms.array_windows().any(|[first, next]| {
        first.has(Marks::DEFINITE) && is_among(extra, first) && next.is_content() && !is_among(extra, next)
    })
}

/// More detail narrows a rule, a denial or a habit, and before the verb it makes the subject another thing.
fn only_adds_detail(narrow: &Reading<'_>, wide: &Reading<'_>, extra: &[&Token]) -> bool {
    let is_one_case = narrow.claim.mood == Mood::Event
        || narrow.sentence.cues.contains(Cues::ONGOING)
        || is_caption(narrow)
        || opens_indefinitely(narrow);
    let is_narrowed = matches!(narrow.claim.mood, Mood::Rule | Mood::Todo)
        || narrow.sentence.classes.contains(Class::CONDITION)
        || narrow.sentence.classes.contains(Class::TASTE) && !is_one_case
        || denials(narrow) > 0;
    let words = content(narrow).count();
    if is_narrowed || 2 * content(wide).count().saturating_sub(words) > words {
        return false;
    }
    // "The charter names Ana as the chair" has more words than "Ana is the chair" only to say where that stands.
    let is_reported = [narrow, wide].iter().all(|reading| reading.claim.holds == Holds::One)
        && narrow.claim.value == wide.claim.value
        && matches!(extra, [_, verb] if verb.is(Class::VERB) && verb.has(Marks::FRAME));
    is_one_case || is_reported || words >= SPECIFIC_WORDS && !narrows_the_subject(wide, extra)
}

/// Whether an extra word stands before the verb, other than one that gives a name in full.
fn narrows_the_subject(wide: &Reading<'_>, extra: &[&Token]) -> bool {
    let terms = &wide.sentence.terms;
    let verb = terms.iter().skip(1).position(|term| is_verb(term) || term.is(Class::COPULA | Class::COLON));
    let is_first_name = |at: usize| {
        may_be_name(&terms[at]) && terms.get(at + 1).is_some_and(|next| may_be_name(next) && !is_among(extra, next))
    };
    (0..terms.len())
        .take(verb.map_or(USUAL_SUBJECT, |verb| verb + 1))
        .any(|at| is_among(extra, &terms[at]) && !is_first_name(at))
}

/// "Ferry waiting at the pier" has a participle for its verb.
fn is_caption(reading: &Reading<'_>) -> bool {
    let is_participle =
        |[verb, next]: &[Token; 2]| verb.inflection == Inflection::Gerund && next.is(Class::PREPOSITION);
    !reading.sentence.classes.contains(Class::COPULA)
        && reading.sentence.head().array_windows().skip(1).any(is_participle)
}
