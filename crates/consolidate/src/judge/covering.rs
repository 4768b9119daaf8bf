//! What it takes to show that one sentence says all that another says.
//!
//! Models let "sea lions eat fish" imply "lions eat fish". So implication alone proves it only where the tokens show
//! that the extra words add detail. Anywhere else the two must imply each other.

use dream_language::{Class, Cues, Kind, Marks, Mood, Token};

use super::wording::{LIMITS, are_look_alikes, content, denials, has_swap, is_specific, unshared};
use super::{Question, Relation};
use crate::reading::Reading;

/// From this many words on, a sentence is so specific that a few more do not make it about something else.
const SPECIFIC_WORDS: usize = 5;

/// The questions that prove `narrow` needless beside `wide`, unless their tokens already show that it is not.
pub(super) fn proof(narrow: &Reading<'_>, wide: &Reading<'_>) -> Option<Vec<Question>> {
    let (lost, extra) = (unshared(narrow, wide), unshared(wide, narrow));
    let is_telling = |mood| matches!(mood, Mood::Fact | Mood::Rule | Mood::Event);
    let moods = [narrow.claim.mood, wide.claim.mood];
    let marks = Cues::PAST_STATE | Cues::UNCHECKED;
    let agree = (moods[0] == moods[1] || moods.into_iter().all(is_telling))
        && narrow.sentence.cues & marks == wide.sentence.cues & marks
        && narrow.has_owner_of(wide)
        && denials(narrow).min(1) == denials(wide).min(1);
    let is_mistaken =
        |own: &&Token| extra.iter().any(|other| are_look_alikes(&narrow.text[own.span()], &wide.text[other.span()]));
    let is_possible = agree
        && !lost.iter().any(|term| is_specific(term, narrow) || is_mistaken(term))
        && !lost.iter().chain(&extra).any(|term| term.is(LIMITS))
        && !lengthens_a_name(wide, &extra)
        && !has_swap(narrow, wide);
    if !is_possible {
        return None;
    }
    let mut questions = vec![Question::new(wide.text, Relation::Implies, narrow.text)];
    if !only_adds_detail(narrow, wide, &extra) {
        questions.insert(0, Question::new(narrow.text, Relation::Implies, wide.text));
    }
    Some(questions)
}

fn is_among(terms: &[&Token], term: &Token) -> bool {
    terms.iter().any(|other| other.span() == term.span())
}

/// "New York" is not York, and a brother-in-law is no brother.
fn lengthens_a_name(wide: &Reading<'_>, extra: &[&Token]) -> bool {
    wide.sentence.terms.windows(2).any(|pair| {
        let [first, second] = [&pair[0], &pair[1]];
        let is_compound = first.kind == Kind::Name
            && second.kind == Kind::Name
            && (is_specific(first, wide) || is_specific(second, wide))
            || second.has(Marks::JOINED) && (first.is(Class::PERSON) || second.is(Class::PERSON));
        is_compound && is_among(extra, first) != is_among(extra, second)
    })
}

/// More detail narrows a rule, a denial or a taste, and before the verb it makes the subject another thing.
fn only_adds_detail(narrow: &Reading<'_>, wide: &Reading<'_>, extra: &[&Token]) -> bool {
    let is_narrowed = matches!(narrow.claim.mood, Mood::Rule | Mood::Todo)
        || narrow.sentence.classes.intersects(Class::TASTE | Class::CONDITION)
        || denials(narrow) > 0;
    let words = content(narrow).count();
    if is_narrowed || 2 * (content(wide).count().saturating_sub(words)) > words {
        return false;
    }
    let is_one_case = narrow.claim.mood == Mood::Event
        || narrow.sentence.cues.contains(Cues::ONGOING)
        || content(narrow).next().is_some_and(|first| first.has(Marks::INDEFINITE) || first.kind == Kind::Number);
    let is_verb = |term: &Token| term.is(Class::COPULA | Class::COLON) || term.is(Class::VERB) && !term.is(Class::NOUN);
    let mut subject = wide.sentence.terms.iter().take_while(|term| !is_verb(term)).take(SPECIFIC_WORDS);
    is_one_case || words >= SPECIFIC_WORDS && !subject.any(|term| is_among(extra, term))
}
