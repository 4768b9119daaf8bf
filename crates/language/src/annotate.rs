//! Gives the raw tokens of a sentence their classes and keys.

use std::cell::RefCell;

use smallvec::SmallVec;

use crate::hash::{self, bits, combine};
use crate::lexicon::{Ending, Endings, Figure, Grammar, Lexicon, MAX_LANGUAGES};
use crate::{Class, Inflection, Kind, Marks, Token, spelling};

/// What an ending must leave of a word, in bytes.
const MIN_STEM: usize = 3;

/// The first language of the lexicon after the shared words, which wins a tie.
const USUAL_LANGUAGE: u8 = 1;
/// A few thousand words make up nearly all of a text, and this many fit in a core's own cache.
const REMEMBERED_WORDS: usize = 1 << 12;

thread_local! {
    /// The latest results of [`look_up`], each under the key of its arguments.
    static REMEMBERED: RefCell<Vec<(u64, Token)>> = RefCell::new(vec![Default::default(); REMEMBERED_WORDS]);
}

/// What a sentence's tokens have among them.
pub(crate) struct Annotated<'a> {
    pub grammar: &'a Grammar,
    pub classes: Class,
    pub has_figures: bool,
}

/// Joins phrases, and looks every token up.
pub(crate) fn annotate<'a>(lexicon: &'a Lexicon, text: &str, tokens: &mut Vec<Token>) -> Annotated<'a> {
    let language = join_phrases(lexicon, tokens);
    let (mut classes, mut marks, mut opens) = (Class::empty(), Marks::empty(), true);
    REMEMBERED.with_borrow_mut(|remembered| {
        for at in 0..tokens.len() {
            let mut token = tokens[at];
            let is_name = token.kind == Kind::Name;
            token.marks.set(Marks::INITIAL, opens & is_name);
            let starts_name = is_name && tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Name);
            let shape = u64::from(token.marks.bits()) << 32
                | (token.kind as u64) << 16
                | u64::from(language) << 8
                | u64::from(starts_name);
            let arguments = token.key ^ shape;
            let (known, result) = &mut remembered[(token.key >> 40) as usize % REMEMBERED_WORDS];
            if *known != arguments {
                (*known, *result) = (arguments, look_up(lexicon, text, token, language, starts_name));
            }
            let token = Token { start: token.start, end: token.end, ..*result };
            tokens[at] = token;
            (classes, marks) = (classes | token.class, marks | token.marks);
            opens = token.is(Class::COLON | Class::DASH | Class::OPEN)
                | opens & (token.is(Class::OPENER) | matches!(token.kind, Kind::Punctuation | Kind::Symbol));
        }
    });
    Annotated { grammar: &lexicon.grammars[usize::from(language)], classes, has_figures: marks.contains(Marks::FIGURE) }
}

#[inline(never)]
fn look_up(lexicon: &Lexicon, text: &str, mut token: Token, language: u8, starts_name: bool) -> Token {
    let written = &text[token.span()];
    let is_spelled_right = token.word != 0;
    if token.word == 0 && token.kind == Kind::Word {
        token.word = respell(lexicon, written);
    }
    token.word = choose(lexicon, token.word, language, || written.is_ascii());
    if token.word == 0 {
        stem(&lexicon.grammars[usize::from(language)], written, &mut token);
    } else {
        token.marks.set(Marks::KNOWN, is_spelled_right);
        define(lexicon, &mut token, starts_name);
    }
    token
        .marks
        .set(Marks::FIGURE, token.kind == Kind::Number || lexicon.words[token.word as usize].figure != Figure::None);
    token
}

/// Makes one token of each longest known phrase. Gives the language that knows the most tokens.
fn join_phrases(lexicon: &Lexicon, tokens: &mut Vec<Token>) -> u8 {
    let (mut read, mut written, mut has_foreign) = (0, 0, false);
    while read < tokens.len() {
        let first = read;
        let mut spelling = lexicon.spelling(tokens[read].surface);
        let (mut found, mut surface, mut next) = ((spelling, tokens[read].surface), tokens[read].surface, read + 1);
        read += 1;
        while let Some(last) =
            tokens.get(next).filter(|last| bits(last.surface) & !spelling.followers == 0 && !last.is_literal())
        {
            surface = combine(surface, last.surface);
            spelling = lexicon.spelling(surface);
            next += 1;
            if spelling.word != 0 && !tokens[first].is_literal() {
                (found, read) = ((spelling, surface), next);
            }
        }
        if read > first + 1 {
            let (token, last) = (tokens[first], tokens[read - 1]);
            let kind = if last.kind == Kind::Name || token.kind == Kind::Name { token.kind } else { Kind::Word };
            let marks = token.marks - Marks::JOINS | last.marks & Marks::JOINS;
            tokens[written] = Token { end: last.end, key: found.1, surface: found.1, kind, marks, ..token };
        } else if written < first {
            tokens[written] = tokens[first];
        }
        tokens[written].word = found.0.word;
        has_foreign |= (found.0.languages >> USUAL_LANGUAGE > 1) & (found.0.languages & 1 << USUAL_LANGUAGE == 0);
        written += 1;
    }
    tokens.truncate(written);
    if has_foreign { vote(lexicon, tokens) } else { USUAL_LANGUAGE }
}

fn vote(lexicon: &Lexicon, tokens: &[Token]) -> u8 {
    let mut votes = [0_u32; MAX_LANGUAGES];
    for token in tokens.iter().filter(|token| token.kind != Kind::Punctuation && !token.is_literal()) {
        lexicon.homographs(token.word).for_each(|(_, word)| votes[usize::from(word.language)] += 1);
    }
    (USUAL_LANGUAGE..lexicon.grammars.len() as u8)
        .rev()
        .max_by_key(|&language| votes[usize::from(language)])
        .unwrap_or(0)
}

/// The known word that differs from this one only in doubled letters, or 0.
fn respell(lexicon: &Lexicon, word: &str) -> u32 {
    spelling::squeezed(word.as_bytes()).map_or(0, |squeezed| lexicon.spelling(hash::exact(&squeezed)).word)
}

/// Picks among homographs. A foreign word counts if its language mixes or its spelling gives it away.
#[inline]
fn choose(lexicon: &Lexicon, first: u32, language: u8, is_ascii: impl Fn() -> bool) -> u32 {
    let native = lexicon.homographs(first).find(|(_, word)| word.language == language);
    let mixes = |language: u8| lexicon.grammars[usize::from(language)].mixes || !is_ascii();
    native.or_else(|| lexicon.homographs(first).find(|(_, word)| mixes(word.language))).map_or(0, |(at, _)| at)
}

fn define(lexicon: &Lexicon, token: &mut Token, starts_name: bool) {
    let word = &lexicon.words[token.word as usize];
    token.root = word.key as u32;
    token.family = word.family;
    if token.is_literal() || token.has(Marks::JOINED | Marks::JOINS) {
        // A part of `sync-users` or `no-cache` is neither inflected nor grammar.
        token.class = word.class & (Class::ENVIRONMENT | Class::RIVAL | Class::ATTRIBUTE | Class::MANY);
        return;
    }
    let is_proper = word.family != 0 && !word.class.intersects(Class::ADJECTIVE | Class::GRAMMAR | Class::NOUN);
    let is_shouted = token.has(Marks::CAPITALS)
        && word.class.intersects(Class::NEGATOR | Class::RULE | Class::CONDITION | Class::OPENER);
    // "Will Smith" and "May Street" are names, and "Use Redis" and "The API" are not.
    let may_open =
        !(starts_name && word.class.contains(Class::HEDGE) && !word.class.contains(Class::VERB)) && !is_proper;
    let is_ordinary = token.has(Marks::INITIAL) && may_open
        || is_shouted
        || word.class.intersects(Class::USER | Class::NEGATOR) && !starts_name;
    if token.kind == Kind::Name && !is_ordinary {
        // A noun is the same thing in a title, but "Little Rock" is not "Small Rock".
        if word.class.intersects(Class::NOUN) && !word.opposite || word.family != 0 {
            token.key = word.key;
        } else if word.opposite {
            token.root = token.surface as u32;
        }
        token.inflection = word.inflection;
        token.class = word.class & Class::KEPT_BY_NAMES;
        return;
    }
    if token.kind == Kind::Name {
        token.kind = Kind::Word;
    }
    (token.key, token.class, token.inflection) = (word.key, word.class, word.inflection);
    token.marks.set(Marks::NEGATED, word.opposite);
}

/// Keys an unknown word by its stem. A name keeps its spelling, and gets only the root.
fn stem(grammar: &Grammar, written: &str, token: &mut Token) {
    token.root = token.surface as u32;
    if token.has(Marks::UNSPACED) || !matches!(token.kind, Kind::Word | Kind::Name | Kind::Code) {
        return;
    }
    let mut word: SmallVec<[u8; 32]> =
        if written.is_ascii() { written.as_bytes().into() } else { hash::fold(written).into_bytes().into() };
    word.make_ascii_lowercase();
    let ending = strip(&grammar.endings, &mut word);
    let key = if ending.is_some() { hash::exact(&word) } else { token.surface };
    let is_derived = strip(&grammar.derivations, &mut word).is_some();
    token.root = spelling::squeezed(&word)
        .map_or_else(|| if is_derived { hash::exact(&word) } else { key }, |word| hash::exact(&word))
        as u32;
    let inflection = ending.map_or(Inflection::Base, |ending| ending.inflection);
    // A sentence opens with "Throttled" or "Throttling" far more often than with such a name.
    let is_participle =
        token.has(Marks::INITIAL) && matches!(inflection, Inflection::Past | Inflection::Gerund) && written.len() > 6;
    if (token.kind == Kind::Word || is_participle) && !token.has(Marks::JOINED | Marks::JOINS) {
        (token.kind, token.key, token.inflection) = (Kind::Word, key, inflection);
        token.class = ending.map_or(Class::empty(), |ending| ending.class);
    }
}

/// Replaces the longest of `endings` that the word has by its base.
fn strip<'a>(endings: &'a Endings, word: &mut SmallVec<[u8; 32]>) -> Option<&'a Ending> {
    let fits = |ending: &&Ending| {
        word.len() >= ending.written.len() + MIN_STEM
            && word.iter().rev().zip(ending.written.bytes().rev()).all(|(a, b)| *a == b)
    };
    let ending = endings.ending_in(*word.last()?).iter().find(fits)?;
    word.truncate(word.len() - ending.written.len());
    word.extend_from_slice(ending.base.as_bytes());
    Some(ending)
}
