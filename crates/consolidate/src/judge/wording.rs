//! What models are known to overlook in two sentences, read from their tokens.

use dream_language::{Class, Cues, Inflection, Kind, Marks, Token};

use crate::reading::{Reading, is_same_word};

/// Words that say when or how surely a sentence holds.
pub(super) const LIMITS: Class = Class::CONDITION
    .union(Class::HEDGE)
    .union(Class::PARTIAL)
    .union(Class::ENVIRONMENT)
    .union(Class::TODO)
    .union(Class::DEICTIC);
/// With fewer words, capitals throughout are as likely to be names as to be a title.
const MIN_TITLE_WORDS: usize = 4;
/// A word that moves past this many others has come to describe something else.
const FAR: usize = 3;
/// From this many shared words on, they must come in one order.
const LONG: usize = 9;
/// A word of this many letters with an ending is the same word: "grassy".
const MIN_STEM: usize = 4;
const LONGEST_ENDING: usize = 4;

/// The content words of the whole sentence.
pub(super) fn content<'a>(reading: &'a Reading<'_>) -> impl Iterator<Item = &'a Token> + Clone {
    reading.sentence.terms.iter().filter(|term| term.is_content())
}

/// The content words of `own` that `other` lacks.
pub(super) fn unshared<'a>(own: &'a Reading<'_>, other: &Reading<'_>) -> Vec<&'a Token> {
    // Code may have lost its backticks, and an abbreviation its full stops.
    let spelled = |term: &Token, reading: &Reading<'_>| match &reading.text[term.span()] {
        text if text.chars().all(|letter| letter.is_uppercase() || letter == '.') => text.replace('.', ""),
        text => text.to_owned(),
    };
    let theirs: Vec<_> = other.sentence.terms.iter().map(|term| (term, spelled(term, other))).collect();
    let is_shared = |term: &Token| {
        let spelling = spelled(term, own);
        theirs.iter().any(|(other, other_spelling)| {
            let (own, theirs) = ((term, &*spelling), (*other, &**other_spelling));
            is_same_word(term, other) || own.1 == theirs.1 || is_demonym(own, theirs) || is_demonym(theirs, own)
        })
    };
    content(own).filter(|term| !is_shared(term)).collect()
}

/// "Egyptian" speaks of Egypt, where "Nigeria" is another country than Niger.
fn is_demonym((term, word): (&Token, &str), (country, name): (&Token, &str)) -> bool {
    let has_ending = word.strip_prefix(name).is_some_and(|ending| ending.len() <= LONGEST_ENDING);
    has_ending && country.is(Class::REGION) && !term.is(Class::REGION)
}

pub(super) fn is_verb(term: &Token) -> bool {
    term.is(Class::VERB) && (!term.is(Class::NOUN) || term.inflection != Inflection::Base)
}

pub(super) fn is_among(terms: &[&Token], term: &Token) -> bool {
    terms.iter().any(|other| other.span() == term.span())
}

/// Whether only the same token can say what this one says: it is a name, number, path, sign or piece of code.
pub(super) fn is_specific(term: &Token, reading: &Reading<'_>) -> bool {
    let has_digit = || reading.text[term.span()].contains(|character: char| character.is_ascii_digit());
    match term.kind {
        Kind::Word | Kind::Punctuation => false,
        Kind::Name if term.has(Marks::CAPITALS) || has_digit() => true,
        Kind::Name => (!term.has(Marks::INITIAL) || may_be_name(term)) && !is_title(reading),
        _ => true,
    }
}

/// Whether it is capitalised and no ordinary word. The lexicon files places, languages and tools in families.
pub(super) fn may_be_name(term: &Token) -> bool {
    term.kind == Kind::Name && (!term.has(Marks::KNOWN) || term.family != 0)
}

/// Whether even ordinary words are capitalised, so that a capital does not show a name.
fn is_title(reading: &Reading<'_>) -> bool {
    let is_lower = |term: &Token| reading.text[term.span()].starts_with(char::is_lowercase) && !term.has(Marks::JOINED);
    content(reading).count() >= MIN_TITLE_WORDS && !content(reading).any(is_lower)
}

/// False where the rules read one as a fact that never changes and the other as one that can. Models take "was founded
/// in" for "is based in".
pub(super) fn are_equally_lasting(a: &Reading<'_>, b: &Reading<'_>) -> bool {
    a.claim.pattern.and(b.claim.pattern).is_none() || !(a.claim.cues ^ b.claim.cues).contains(Cues::LASTING)
}

pub(super) fn denials(reading: &Reading<'_>) -> usize {
    reading.sentence.terms.iter().filter(|term| term.has(Marks::NEGATED) || term.has(Marks::FORMER)).count()
}

/// Whether words that both have play other parts in one than in the other.
pub(super) fn are_rearranged(a: &Reading<'_>, b: &Reading<'_>) -> bool {
    // The items of a list may come in any order, and so may the sides of "is".
    let loose = Class::AND | Class::COMMA | Class::COPULA | Class::COLON | Class::OPEN | Class::CLOSE | Class::DASH;
    let theirs = &b.sentence.terms;
    let mut is_taken = vec![false; theirs.len()];
    let places: Vec<_> = (a.sentence.terms.iter().filter(|term| !term.is(loose)))
        .filter_map(|term| {
            let place = (0..theirs.len()).find(|&at| !is_taken[at] && is_same_word(term, &theirs[at]))?;
            is_taken[place] = true;
            Some((place, term.is_content()))
        })
        .collect();
    let words: Vec<_> = places.iter().filter(|(_, is_content)| *is_content).map(|&(place, _)| place).collect();
    // In a long sentence, models miss what a move does to the sense.
    let is_shuffled = words.len() >= LONG && words.array_windows().any(|[first, second]| first > second);
    is_shuffled || has_swap(&places) || has_stray(&words)
}

/// "Orders calls billing" and "billing calls orders" reverse three words, which moving a phrase never does.
fn has_swap(places: &[(usize, bool)]) -> bool {
    places.iter().enumerate().any(|(at, &(middle, _))| {
        places[..at].iter().any(|&(place, is_content)| is_content && place > middle)
            && places[at + 1..].iter().any(|&(place, is_content)| is_content && place < middle)
    })
}

/// "A snowy plain with cold winters" and "a plain with cold, snowy winters": one word has left its phrase for another.
fn has_stray(places: &[usize]) -> bool {
    let ranks: Vec<_> = places.iter().map(|place| places.iter().filter(|&other| other < place).count()).collect();
    let is_edge = |at: usize| at == 0 || at + 1 == ranks.len();
    ranks.iter().enumerate().any(|(at, &rank)| {
        let is_alone = (at == 0 || ranks[at - 1] + 1 != rank) && ranks.get(at + 1) != Some(&(rank + 1));
        is_alone && at.abs_diff(rank) >= FAR && !(is_edge(at) && is_edge(rank))
    })
}

/// Whether two words differ in a letter or two, or only in the middle, which models overlook: "nitrate", "nitrite".
/// Another ending on a known word only makes another part of speech.
pub(super) fn are_look_alikes(words: [(&Token, &Reading<'_>); 2]) -> bool {
    let [a, b] = words.map(|(term, reading)| reading.text[term.span()].to_lowercase().chars().collect::<Vec<_>>());
    let (shorter, longer) = (a.len().min(b.len()), a.len().max(b.len()));
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count().min(shorter - start);
    let is_known = words.iter().any(|(term, _)| term.has(Marks::KNOWN) || term.inflection != Inflection::Base);
    let is_derived = end == 0 && start >= MIN_STEM && (is_known || start == shorter);
    let has_same_ends = start.min(end) >= MIN_STEM;
    has_same_ends || !is_derived && longer - (start + end) <= 2 && 2 * (start + end) > longer
}
