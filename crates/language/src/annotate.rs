//! Gives the raw tokens of a sentence their classes and keys.

use smallvec::SmallVec;

use crate::hash::{self, combine};
use crate::lexicon::{Ending, Endings, Grammar, Lexicon, MAX_LANGUAGES};
use crate::{Class, Inflection, Kind, Marks, Token, spelling};

/// What an ending must leave of a word, in bytes.
const MIN_STEM: usize = 3;

/// Joins phrases, and looks every token up. Gives the grammar of the sentence's language.
pub(crate) fn annotate<'a>(lexicon: &'a Lexicon, text: &str, tokens: &mut Vec<Token>) -> &'a Grammar {
    let language = join_phrases(lexicon, tokens);
    let grammar = &lexicon.grammars[usize::from(language)];
    let mut opens = true;
    for at in 0..tokens.len() {
        let starts_name = tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Name);
        let token = &mut tokens[at];
        let is_spelled_right = token.word != 0;
        if token.word == 0 && token.kind == Kind::Word {
            token.word = respell(lexicon, &text[token.span()]);
        }
        token.word = choose(lexicon, token.word, language, || text[token.span()].is_ascii());
        if opens && token.kind == Kind::Name {
            token.marks |= Marks::INITIAL;
        }
        if token.word == 0 {
            stem(grammar, text, token);
        } else {
            token.marks.set(Marks::KNOWN, is_spelled_right);
            define(lexicon, token, starts_name);
        }
        opens = token.is(Class::COLON | Class::DASH | Class::OPEN)
            || opens && (token.is(Class::OPENER) || matches!(token.kind, Kind::Punctuation | Kind::Symbol));
    }
    grammar
}

/// Makes one token of each longest known phrase. Gives the language that knows the most tokens.
fn join_phrases(lexicon: &Lexicon, tokens: &mut Vec<Token>) -> u8 {
    let mut votes = [0_u32; MAX_LANGUAGES];
    let (mut read, mut written) = (0, 0);
    while read < tokens.len() {
        let mut token = tokens[read];
        let mut spelling = lexicon.spelling(token.surface);
        token.word = spelling.word;
        let (mut surface, mut next) = (token.surface, read + 1);
        read += 1;
        while let Some(last) = tokens.get(next).filter(|last| spelling.continues && !last.is_literal()) {
            surface = combine(surface, last.surface);
            spelling = lexicon.spelling(surface);
            next += 1;
            if spelling.word != 0 && !token.is_literal() {
                let kind = if last.kind == Kind::Name || token.kind == Kind::Name { token.kind } else { Kind::Word };
                let marks = token.marks - Marks::JOINS | last.marks & Marks::JOINS;
                token = Token { end: last.end, key: surface, surface, word: spelling.word, kind, marks, ..token };
                read = next;
            }
        }
        if token.kind != Kind::Punctuation && !token.is_literal() {
            lexicon.homographs(token.word).for_each(|(_, word)| votes[usize::from(word.language)] += 1);
        }
        tokens[written] = token;
        written += 1;
    }
    tokens.truncate(written);
    // Language 0 is what all languages share. The first of equals wins.
    (1..lexicon.grammars.len()).rev().max_by_key(|&language| votes[language]).unwrap_or(0) as u8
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
fn stem(grammar: &Grammar, text: &str, token: &mut Token) {
    token.root = token.surface as u32;
    let written = &text[token.span()];
    if token.has(Marks::UNSPACED) || !matches!(token.kind, Kind::Word | Kind::Name | Kind::Code) {
        return;
    }
    let mut word: SmallVec<[u8; 32]> = if written.is_ascii() {
        written.bytes().map(|byte| byte.to_ascii_lowercase()).collect()
    } else {
        hash::fold(written).into_bytes().into()
    };
    let ending = strip(&grammar.endings, &mut word);
    let key = hash::exact(&word);
    strip(&grammar.derivations, &mut word);
    token.root = hash::exact(spelling::squeezed(&word).as_ref().unwrap_or(&word)) as u32;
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
    let fits =
        |ending: &&Ending| word.len() >= ending.written.len() + MIN_STEM && word.ends_with(ending.written.as_bytes());
    let ending = endings.ending_in(*word.last()?).iter().find(fits)?;
    word.truncate(word.len() - ending.written.len());
    word.extend_from_slice(ending.base.as_bytes());
    Some(ending)
}
