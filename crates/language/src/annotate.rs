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
/// This many words make up nearly all of a large store, names included.
const REMEMBERED_WORDS: usize = 1 << 15;

thread_local! {
    static REMEMBERED: RefCell<Box<[Entry; REMEMBERED_WORDS]>> =
        RefCell::new(vec![Entry::default(); REMEMBERED_WORDS].try_into().unwrap_or_else(|_| unreachable!()));
}

/// A result of [`look_up`].
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Entry {
    /// The key of its arguments.
    arguments: u64,
    /// See [`Spelling::followers`](crate::lexicon::Spelling::followers).
    followers: u64,
    token: Token,
}

/// What a sentence's tokens have among them.
pub(crate) struct Annotated<'a> {
    pub grammar: &'a Grammar,
    pub classes: Class,
    pub marks: Marks,
}

/// Writes to `out` the tokens with their phrases joined, and their classes and keys filled in.
pub(crate) fn annotate<'a>(lexicon: &'a Lexicon, text: &str, raw: &[Token], out: &mut Vec<Token>) -> Annotated<'a> {
    let usual = annotate_in(lexicon, USUAL_LANGUAGE, text, raw, out);
    match if usual.marks.contains(Marks::FOREIGN) { vote(lexicon, out) } else { USUAL_LANGUAGE } {
        USUAL_LANGUAGE => usual,
        language => annotate_in(lexicon, language, text, raw, out),
    }
}

fn annotate_in<'a>(
    lexicon: &'a Lexicon,
    language: u8,
    text: &str,
    raw: &[Token],
    out: &mut Vec<Token>,
) -> Annotated<'a> {
    let (mut classes, mut marks, mut opens) = (Class::empty(), Marks::empty(), true);
    out.clear();
    REMEMBERED.with_borrow_mut(|remembered| {
        // Fetching all the entries at once is quicker than each when it is needed.
        std::hint::black_box(raw.iter().fold(0, |sum, token| sum ^ remembered[place(token, language)].arguments));
        let mut rest = raw;
        while let [first, after @ ..] = rest {
            rest = after;
            let mut entry = recall(remembered, lexicon, language, text, first, opens, rest);
            if let Some(next) = rest.first()
                && bits(next.surface) & !entry.followers == 0
                && let Some((phrase, length)) = longest_phrase(lexicon, first, rest)
            {
                rest = &rest[length..];
                entry = recall(remembered, lexicon, language, text, &phrase, opens, rest);
                out.push(Token { start: phrase.start, end: phrase.end, ..entry.token });
            } else {
                out.push(Token { start: first.start, end: first.end, ..entry.token });
            }
            let Token { class, kind, .. } = entry.token;
            (classes, marks) = (classes | class, marks | entry.token.marks);
            opens = class.intersects(Class::COLON | Class::DASH | Class::OPEN)
                || opens && (class.contains(Class::OPENER) || matches!(kind, Kind::Punctuation | Kind::Symbol));
        }
    });
    Annotated { grammar: &lexicon.grammars[usize::from(language)], classes, marks }
}

fn place(token: &Token, language: u8) -> usize {
    ((token.key >> 40) as usize ^ usize::from(language)) % REMEMBERED_WORDS
}

#[inline(always)]
fn recall<'a>(
    remembered: &'a mut [Entry; REMEMBERED_WORDS],
    lexicon: &Lexicon,
    language: u8,
    text: &str,
    token: &Token,
    opens: bool,
    rest: &[Token],
) -> &'a Entry {
    let is_name = token.kind == Kind::Name;
    let (is_initial, starts_name) =
        (is_name & opens, is_name && rest.first().is_some_and(|next| next.kind == Kind::Name));
    let shape = u64::from(token.marks.bits()) << 32 | (token.kind as u64) << 16 | u64::from(language) << 8;
    let arguments = token.key ^ shape ^ (u64::from(is_initial) << 1 | u64::from(starts_name));
    let entry = &mut remembered[place(token, language)];
    if entry.arguments != arguments {
        let mut token = *token;
        token.marks.set(Marks::INITIAL, is_initial);
        *entry = Entry { arguments, ..look_up(lexicon, &text[token.span()], token, language, starts_name) };
    }
    entry
}

#[inline(never)]
fn look_up(lexicon: &Lexicon, written: &str, mut token: Token, language: u8, starts_name: bool) -> Entry {
    let spelling = lexicon.spelling(token.surface);
    let first = if spelling.word == 0 && token.kind == Kind::Word { respell(lexicon, written) } else { spelling.word };
    token.word = if first == 0 { 0 } else { choose(lexicon, first, language, || written.is_ascii()) };
    if token.word == 0 {
        stem(&lexicon.grammars[usize::from(language)], written, &mut token);
    } else {
        token.marks.set(Marks::KNOWN, spelling.word != 0);
        define(lexicon, &mut token, starts_name);
    }
    token
        .marks
        .set(Marks::FIGURE, token.kind == Kind::Number || lexicon.words[token.word as usize].figure != Figure::None);
    token
        .marks
        .set(Marks::FOREIGN, spelling.languages >> USUAL_LANGUAGE > 1 && spelling.languages & 1 << USUAL_LANGUAGE == 0);
    Entry { arguments: 0, followers: if token.is_literal() { 0 } else { spelling.followers }, token }
}

/// One token for the longest known phrase that begins with `first`, and how many of `rest` it takes.
#[inline(never)]
fn longest_phrase(lexicon: &Lexicon, first: &Token, rest: &[Token]) -> Option<(Token, usize)> {
    let (mut surface, mut longest) = (first.surface, None);
    for (length, last) in (1..).zip(rest).take_while(|(_, last)| !last.is_literal()) {
        surface = combine(surface, last.surface);
        let spelling = lexicon.spelling(surface);
        if spelling.word != 0 {
            let kind = if last.kind == Kind::Name || first.kind == Kind::Name { first.kind } else { Kind::Word };
            let marks = (first.marks - Marks::JOINS) | (last.marks & Marks::JOINS);
            longest = Some((Token { end: last.end, key: surface, surface, kind, marks, ..*first }, length));
        }
        if spelling.followers == 0 {
            break;
        }
    }
    longest
}

/// The language that knows the most tokens. The first of equals wins.
fn vote(lexicon: &Lexicon, tokens: &[Token]) -> u8 {
    let mut votes = [0_u32; MAX_LANGUAGES];
    for token in tokens.iter().filter(|token| token.kind != Kind::Punctuation && !token.is_literal()) {
        lexicon
            .homographs(lexicon.spelling(token.surface).word)
            .for_each(|(_, word)| votes[usize::from(word.language)] += 1);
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
    let opens_name = is_proper || starts_name && word.class.contains(Class::HEDGE) && !word.class.contains(Class::VERB);
    let is_ordinary = token.has(Marks::INITIAL) && !opens_name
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
