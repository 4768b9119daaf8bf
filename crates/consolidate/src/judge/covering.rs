//! What it takes to show that one sentence says all that another says.

use dream_language::{Class, Cues, Marks, Mood};

use super::wording::{LIMITS, content, denials, has_swap, is_specific, unshared};
use super::{Question, Relation};
use crate::reading::Reading;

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
    let is_possible = agree
        && !lost.iter().any(|term| is_specific(term, narrow))
        && !lost.iter().chain(&extra).any(|term| term.is(LIMITS))
        && !has_swap(narrow, wide);
    if !is_possible {
        return None;
    }
    let mut questions = vec![Question::new(wide.text, Relation::Implies, narrow.text)];
    let is_narrowed = matches!(narrow.claim.mood, Mood::Rule | Mood::Todo)
        || narrow.sentence.classes.intersects(Class::TASTE | Class::CONDITION)
        || content(narrow).any(|term| term.has(Marks::NEGATED));
    if is_narrowed {
        questions.push(Question::new(narrow.text, Relation::Implies, wide.text));
    }
    Some(questions)
}
