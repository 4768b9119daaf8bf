//! Whether one sentence ends what another says, where the two do not share a slot.

use dream_language::{Class, Cues, Inflection, Kind, Marks, Mood, Owner, Sentence, Token};

use crate::rule::Ground;
use crate::statement::Claim;
use crate::verdict::Verdict;

/// A sentence read in full, with what its place adds to it.
pub(crate) struct Reading<'a> {
    pub sentence: Sentence,
    /// Only for telling a misspelling.
    pub text: &'a str,
    pub claim: Claim,
}

impl Reading<'_> {
    pub(crate) fn has_owner_of(&self, other: &Self) -> bool {
        let owners = [self.claim.owner, other.claim.owner];
        owners[0] == owners[1] || owners.contains(&Owner::Unsaid)
    }

    /// The head's content words, but for those in `classes` and those that name a former value.
    fn words(&self, classes: Class) -> Vec<&Token> {
        let is_wanted = |term: &&Token| term.is_content() && !term.is(classes) && !term.has(Marks::FORMER);
        self.sentence.head().iter().filter(is_wanted).collect()
    }
}

/// Whether two tokens are the same word, whatever their form.
pub(crate) fn is_same_word(a: &Token, b: &Token) -> bool {
    if a.is_literal() && b.is_literal() {
        return a.key == b.key;
    }
    let is_word = |token: &Token| token.kind == Kind::Word && !token.has(Marks::JOINED | Marks::JOINS);
    a.key == b.key
        || a.surface == b.surface
        || a.root == b.root && (is_word(a) || is_word(b)) && !a.is_literal() && !b.is_literal()
}

/// `words` without one match for each of `others`, and those of `others` that have no match.
fn difference<'a>(mut words: Vec<&'a Token>, others: &[&'a Token]) -> (Vec<&'a Token>, Vec<&'a Token>) {
    let mut take =
        |other: &&Token| words.iter().position(|word| is_same_word(word, other)).map(|at| words.remove(at)).is_none();
    let unmatched = others.iter().copied().filter(&mut take).collect();
    (words, unmatched)
}

/// What `new` does to `old`, if it is the newer.
pub(crate) fn replaces(old: &Reading<'_>, new: &Reading<'_>) -> Verdict {
    let ground = if !old.has_owner_of(new) || new.claim.negated {
        None
    } else if old.claim.mood == Mood::Todo {
        is_finished_by(old, new).then_some(Ground::Finished)
    } else {
        is_named_as_former(old, new).then_some(Ground::NamedFormer)
    };
    match ground {
        None => Verdict::Distinct,
        Some(_) if old.claim.cues.contains(Cues::SAYS_MORE) => Verdict::Conflict(Ground::SaysMore),
        Some(ground) => Verdict::Stale(ground),
    }
}

/// "Tests run on Jest" and "Switched the tests from Jest to Vitest": nothing is left over on either side.
fn is_named_as_former(old: &Reading<'_>, new: &Reading<'_>) -> bool {
    let limits = |reading: &Reading<'_>| {
        reading
            .sentence
            .tail()
            .iter()
            .any(|term| term.is(Class::CONDITION | Class::ENVIRONMENT) && !term.has(Marks::FORMER))
    };
    if !new.claim.cues.contains(Cues::NAMES_FORMER)
        || !new.claim.stands
        || !old.claim.stands
        || old.claim.negated
        || limits(new)
    {
        return false;
    }
    let former: Vec<_> =
        new.sentence.terms.iter().filter(|term| term.has(Marks::FORMER) && term.is_content()).collect();
    let silent = Class::LIGHT | Class::SHIFT | Class::REMOVAL;
    let is_verb = |term: &&Token| {
        term.is(silent) && (!term.is(Class::NOUN) || term.inflection != Inflection::Base || !term.has(Marks::DEFINITE))
    };
    let without_verbs = |reading| -> Vec<&Token> {
        Reading::words(reading, Class::empty()).into_iter().filter(|term| !is_verb(term)).collect()
    };

    let (subject, unsaid) = difference(without_verbs(old), &former);
    let (new_left, old_left) = difference(without_verbs(new), &subject);
    let has_value = new.sentence.head().iter().any(|term| term.has(Marks::VALUE | Marks::FORMER));
    let is_role = |term: &&Token| term.is(Class::ROLE);
    // Without a pattern, the new value is whatever short run of words is new.
    let is_contiguous = new_left.windows(2).all(|pair| pair[1].span().start <= pair[0].span().end + 1);
    let new_left: Vec<_> = match has_value {
        true => new_left.into_iter().filter(|term| !term.has(Marks::VALUE)).collect(),
        false if is_contiguous && (1..=former.len() + 1).contains(&new_left.len()) => Vec::new(),
        false => return false,
    };
    // "The test runner is Jest" may say what Jest is for, if the change does not say otherwise.
    let is_same_thing = old_left.is_empty()
        && new_left.iter().all(is_role)
        && (new_left.is_empty() || !subject.is_empty() || old.claim.owner != Owner::User)
        || new_left.is_empty() && old_left.iter().all(is_role);
    unsaid.iter().all(is_role) && unsaid.len() < former.len() && is_same_thing
}

/// "TODO: add retries" and "Added retries": the same work, and nothing that narrows it.
fn is_finished_by(old: &Reading<'_>, new: &Reading<'_>) -> bool {
    let status = Class::TODO | Class::DONE;
    let is_reported =
        new.claim.cues.intersects(Cues::CHECKED | Cues::PAST) || new.sentence.classes.contains(Class::DONE);
    let hedges = Class::PARTIAL | Class::CONDITION | Class::HEDGE | Class::TODO;
    let is_hedged =
        new.sentence.terms.iter().any(|term| {
            term.is(hedges) || term.has(Marks::NEGATED) && !term.has(Marks::ASIDE) && !term.is(Class::VERB)
        });
    if !is_reported || is_hedged || matches!(new.claim.mood, Mood::Todo | Mood::Plan | Mood::Question) {
        return false;
    }
    let work = old.words(status);
    let (left, undone) = difference(new.words(status), &work);
    let is_when = |term: &&Token| {
        term.is_time()
            || term.is(Class::DEICTIC | Class::NUMBERED)
            || term.kind == Kind::Code && new.text[term.span()].starts_with('#')
    };
    let order = |words: &[&Token]| {
        words
            .iter()
            .filter(|term| !term.is(Class::VERB) && work.iter().any(|word| is_same_word(word, term)))
            .map(|term| term.root)
            .collect::<Vec<_>>()
    };
    !work.is_empty() && undone.is_empty() && left.iter().all(is_when) && order(&work) == order(&new.words(status))
}
