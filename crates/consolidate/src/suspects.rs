//! Reports notes that look overtaken, where the match is too loose to delete on.
//!
//! Two kinds: open work that a report seems to finish, and a note that still uses what was removed or replaced.

use dream_language::{Class, Cues, Inflection, Kind, Marks, Mood, Reader, Token};
use dream_store::Loading;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::findings::{Finding, Findings};
use crate::notes::Notes;
use crate::reading::{Reading, difference, is_same_word};
use crate::rule::Ground;
use crate::statement::{Statements, Term};

/// A word that more statements of a scope have points at none of them.
const MAX_STATEMENTS_PER_WORD: usize = 32;
/// How many of a note's words are looked up.
const MAX_WORDS: usize = 6;

pub(crate) fn judge(notes: &Notes<'_>, statements: &Statements, findings: &mut Findings) {
    let all = || (0..statements.list.len() as u32).into_par_iter();
    let is_current =
        |at: u32| findings.stale[at as usize].is_none() && notes.loading(statements.at(at).note) != Loading::History;
    let seeks = |&at: &u32| {
        let claim = &statements.at(at).claim;
        (claim.mood == Mood::Todo || claim.stands && claim.cues.contains(Cues::NAMES_FORMER | Cues::CHANGED))
            && is_current(at)
    };
    let seek = |reader: &mut Reader, at: u32| {
        let (own, scope) = (statements.reading(notes, reader, at), notes.scope(statements.at(at).note));
        let keys: Vec<_> = sought(&own).iter().map(|word| (scope, Term::root_of(word.root))).collect();
        (!keys.is_empty()).then_some((at, keys))
    };
    let seekers: Vec<_> = all().filter(seeks).map_init(|| notes.reader(), seek).flatten_iter().collect();
    if seekers.is_empty() {
        return;
    }
    let keys =
        |at: u32| statements.terms(at).iter().map(move |term| (notes.scope(statements.at(at).note), term.root()));
    let mut having: FxHashMap<_, Vec<u32>> =
        seekers.iter().flat_map(|(_, keys)| keys).map(|&key| (key, Vec::new())).collect();
    // Few statements have any of the words, and a small table tells that faster than the map.
    let mut may_be_sought = vec![false; 1 << u16::BITS];
    having.keys().for_each(|&(_, root)| may_be_sought[usize::from(root as u16)] = true);
    let may_have_one = |&at: &u32| {
        statements.terms(at).iter().fold(false, |found, term| found | may_be_sought[usize::from(term.root() as u16)])
    };
    let postings: Vec<_> = all()
        .filter(may_have_one)
        .flat_map_iter(|at| keys(at).filter(|key| having.contains_key(key)).map(move |key| (key, at)))
        .collect();
    for (key, at) in postings {
        having.entry(key).or_default().push(at);
    }

    let suspect = |reader: &mut Reader, &(seeker, ref keys): &(u32, Vec<_>)| {
        let own = statements.reading(notes, reader, seeker);
        let is_todo = own.claim.mood == Mood::Todo;
        let words = sought(&own);
        let lists = keys.iter().map(|key| &having[key]).filter(|list| !list.is_empty());
        let mut others: Vec<u32> =
            lists.filter(|list| list.len() <= MAX_STATEMENTS_PER_WORD).take(MAX_WORDS).flatten().copied().collect();
        others.sort_unstable();
        // A match has nearly all of the words.
        let others = others
            .chunk_by(|a, b| a == b)
            .filter(|hits| hits.len() + 2 >= words.len().min(MAX_WORDS))
            .map(|hits| hits[0]);
        let mut found = Vec::new();
        for other in others.filter(|&other| is_current(other)) {
            let (old, new) = if is_todo { (seeker, other) } else { (other, seeker) };
            let [old_note, new_note] = [old, new].map(|at| statements.at(at).note);
            if old_note == new_note || notes.time(new_note).is_before(notes.time(old_note)) {
                continue;
            }
            let theirs = statements.reading(notes, reader, other);
            if is_todo && seems_to_finish(&theirs, &own, &words) {
                found.push(Finding::Conflict { old, new, ground: Ground::SeemsFinished });
            } else if !is_todo && still_uses(&theirs, &own, &words) {
                found.push(Finding::Conflict { old, new, ground: Ground::StillUsed });
            }
        }
        found
    };
    let found = seekers.par_iter().map_init(|| notes.reader(), suspect).flatten_iter().collect();
    findings.extend(found);
}

/// The words that a note about the same matter has.
fn sought<'a>(seeker: &'a Reading<'_>) -> Vec<&'a Token> {
    if seeker.claim.mood == Mood::Todo { work(seeker) } else { gone(seeker) }
}

fn work<'a>(todo: &'a Reading<'_>) -> Vec<&'a Token> {
    todo.sentence
        .head()
        .iter()
        .filter(|term| term.is_content() && !term.is(Class::TODO | Class::RULE | Class::USER))
        .collect()
}

/// Whether the report has the to-do's verb, in the past, and all its other words. A path stands for all below it.
fn seems_to_finish(report: &Reading<'_>, todo: &Reading<'_>, work: &[&Token]) -> bool {
    let done: Vec<_> = report.sentence.head().iter().filter(|term| term.is_content()).collect();
    let is_within = |word: &Token| {
        word.kind == Kind::Path
            && done
                .iter()
                .any(|path| report.text[path.span()].starts_with(todo.text[word.span()].trim_end_matches('/')))
    };
    let has_verb = done.iter().any(|verb| {
        verb.inflection == Inflection::Past
            && !verb.has(Marks::NEGATED)
            && verb.is(Class::VERB)
            && work.iter().take(2).any(|word| is_same_word(word, verb))
    });
    let (extra, missing) = difference(done.clone(), work);
    let is_told = matches!(report.claim.mood, Mood::Fact | Mood::Event);
    is_told && has_verb && work.len() > 1 && missing.iter().all(|word| is_within(word)) && extra.len() <= work.len() + 1
}

/// What a change does away with, or nothing if it does so only in some place.
fn gone<'a>(change: &'a Reading<'_>) -> Vec<&'a Token> {
    // A purpose, as in "removed for speed", is no place.
    let main =
        change.sentence.head().iter().take_while(|term| !term.is(Class::OF) || term.is_genitive() || term.family != 0);
    let is_everywhere = main
        .filter(|term| term.is_content())
        .all(|term| term.has(Marks::FORMER | Marks::VALUE | Marks::FRAME) || term.is(Class::ROLE | Class::PROJECT));
    let former = change.marked(Marks::FORMER).into_iter().filter(|term| !term.is(Class::ROLE));
    former.filter(|term| is_everywhere && !term.is_quantity()).collect()
}

fn still_uses(note: &Reading<'_>, change: &Reading<'_>, gone: &[&Token]) -> bool {
    let terms = &note.sentence.terms;
    let (_, missing) = difference(terms.iter().collect(), gone);
    let is_named = gone.iter().any(|word| word.is_named());
    let has_it = if is_named { missing.is_empty() } else { gone.len() > 2 && missing.len() * 4 <= gone.len() };
    let knows_of_change =
        terms.iter().any(|term| {
            term.has(Marks::NEGATED) || term.is(Class::SHIFT | Class::REMOVAL) && term.inflection == Inflection::Past
        }) || change.marked(Marks::VALUE).iter().any(|value| terms.iter().any(|term| is_same_word(term, value)));
    let is_present = matches!(note.claim.mood, Mood::Fact | Mood::Rule | Mood::Todo);
    has_it
        && is_present
        && !knows_of_change
        && note.sentence.classes.intersects(Class::LIGHT | Class::WITH | Class::COLON | Class::REMOVAL)
}
