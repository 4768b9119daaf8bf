//! What is kept of each sentence after it has been read: keys and flags, and no text.

use std::ops::Range;

use dream_language::{
    Class, Cues, Holds, Inflection, Kind, Marks, Mood, Owner, Reader, Sentence, Shape, Token, combine,
};
use dream_store::{Form, Loading, TimeSource};
use rayon::prelude::*;

use crate::InsightKind;
use crate::notes::Notes;
use crate::topic::unsaid;

const MICROS_PER_DAY: i64 = 86_400_000_000;
/// Notes are read in batches of this many, each of which keeps its own terms.
const BATCH: usize = 1024;
/// With fewer terms and no name, a sentence means nothing away from its heading.
const MIN_TERMS_ALONE: usize = 3;

#[derive(Clone, Copy, Default)]
pub(crate) struct Statement {
    /// The sentence's wording, within its setting.
    pub wording: u64,
    pub claim: Claim,
    pub note: u32,
    /// Its bytes in the note.
    pub start: u32,
    pub end: u32,
    /// Its terms in its batch.
    terms: (u32, u32),
    /// What must be equal for two statements to be compared: scope, entity, environment, occasion and antecedent.
    pub setting: u32,
    /// What else it stands under: the headings and the note's opening sentence. 0 if nothing.
    pub topic: u32,
    /// How many words it has.
    pub fullness: u16,
    /// How many of them the lexicon knows as they are spelled, or are capitalised: a tie goes to the better spelled.
    pub polish: u8,
    /// It is about the same thing under any heading.
    pub travels: bool,
    pub is_learned: bool,
}

/// The part of a statement that depends on how its sentence was read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Claim {
    /// The slot, within the statement's setting.
    pub slot: u64,
    pub value: u64,
    pub signature: u64,
    pub detail: u32,
    pub family: u16,
    pub cues: Cues,
    pub shape: Shape,
    pub holds: Holds,
    pub mood: Mood,
    pub owner: Owner,
    pub negated: bool,
    pub stands: bool,
    pub pattern: Option<dream_language::PatternId>,
}

/// The root of a content word, with two flags in its lowest bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Term(u32);

impl Term {
    const OPTIONAL: u32 = 1;
    const MAY_BE_MISSPELT: u32 = 2;

    pub(crate) fn root_of(root: u32) -> u32 {
        root >> 2
    }

    pub(crate) fn root(self) -> u32 {
        Self::root_of(self.0)
    }

    /// Another note can say or replace all that this one says without this word.
    pub(crate) fn is_optional(self) -> bool {
        self.0 & Self::OPTIONAL != 0
    }

    pub(crate) fn may_be_misspelt(self) -> bool {
        self.0 & Self::MAY_BE_MISSPELT != 0
    }
}

pub(crate) struct Statements {
    /// In the order of the notes and their sentences.
    pub list: Vec<Statement>,
    /// Where each note's statements begin, and at last where all end.
    starts: Vec<u32>,
    terms: Vec<Vec<Term>>,
}

impl Statements {
    pub(crate) fn read(notes: &Notes<'_>) -> Self {
        let (lists, terms): (Vec<_>, Vec<_>) = (0..notes.len().div_ceil(BATCH))
            .into_par_iter()
            .map_init(Reader::default, |reader, batch| {
                read_batch(notes, reader, batch * BATCH..notes.len().min((batch + 1) * BATCH))
            })
            .unzip();
        let mut list = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        let mut starts = Vec::with_capacity(notes.len() + 1);
        for statement in lists.into_iter().flatten() {
            starts.resize(statement.note as usize + 1, list.len() as u32);
            list.push(statement);
        }
        starts.resize(notes.len() + 1, list.len() as u32);
        let mut statements = Self { list, starts, terms };
        statements.read_copies_alike();
        statements
    }

    /// Gives all copies of a wording the claim of the best spelled, since letter case changes how a sentence is read.
    fn read_copies_alike(&mut self) {
        let order = sorted_by(&self.list, |statement| statement.wording);
        let list = &self.list;
        let mended: Vec<(u32, Claim)> = order
            .par_chunk_by(|a, b| a.0 == b.0)
            .filter(|copies| copies.len() > 1)
            .flat_map_iter(|copies| {
                let members = copies.iter().map(|&(_, at)| (at, &list[at as usize]));
                let best = members.clone().max_by_key(|(_, statement)| statement.polish).map(|(_, best)| best.claim);
                members.filter_map(move |(at, statement)| {
                    best.filter(|&best| best != statement.claim).map(|best| (at, best))
                })
            })
            .collect();
        for (at, claim) in mended {
            self.list[at as usize].claim = claim;
        }
    }

    #[inline]
    pub(crate) fn at(&self, statement: u32) -> &Statement {
        &self.list[statement as usize]
    }

    #[inline]
    pub(crate) fn of_note(&self, note: u32) -> Range<u32> {
        self.starts[note as usize]..self.starts[note as usize + 1]
    }

    #[inline]
    pub(crate) fn terms(&self, statement: u32) -> &[Term] {
        let Statement { note, terms: (start, end), .. } = *self.at(statement);
        &self.terms[note as usize / BATCH][start as usize..end as usize]
    }

    /// Reads a statement's sentence again, in full.
    pub(crate) fn sentence<'a>(&self, notes: &Notes<'a>, reader: &mut Reader, statement: u32) -> (Sentence, &'a str) {
        let Statement { note, start, end, .. } = *self.at(statement);
        let text = &notes.text(note)[start as usize..end as usize];
        (reader.sentences(text).pop().unwrap_or_default(), text)
    }
}

/// The statements' numbers with a key of each, in the order of the keys.
pub(crate) fn sorted_by(list: &[Statement], key: impl Fn(&Statement) -> u64 + Sync) -> Vec<(u64, u32)> {
    let mut order: Vec<_> = list.par_iter().enumerate().map(|(at, statement)| (key(statement), at as u32)).collect();
    order.par_sort_unstable();
    order
}

fn read_batch(notes: &Notes<'_>, reader: &mut Reader, batch: Range<usize>) -> (Vec<Statement>, Vec<Term>) {
    let (mut list, mut terms) = (Vec::with_capacity(batch.len()), Vec::new());
    for note in batch {
        let mut earlier = Earlier::default();
        reader.read(notes.text(note as u32), |sentence| {
            let first = terms.len() as u32;
            push_terms(&sentence.terms, &mut terms);
            list.push(statement(notes, note as u32, sentence, &earlier, (first, terms.len() as u32)));
            earlier.add(sentence);
        });
    }
    terms.shrink_to_fit();
    (list, terms)
}

/// What the sentences before this one in the same note lend to it.
#[derive(Default)]
struct Earlier {
    opening: u64,
    previous: u64,
    environments: Vec<u32>,
}

impl Earlier {
    fn add(&mut self, sentence: &Sentence) {
        self.previous = sentence.claim.slot;
        if self.opening == 0 {
            self.opening = sentence.claim.slot;
            let named = sentence.terms.iter().filter(|term| term.is(Class::ENVIRONMENT));
            self.environments.extend(named.map(|term| term.root));
        }
    }
}

fn push_terms(tokens: &[Token], terms: &mut Vec<Term>) {
    let optional = Class::LIGHT | Class::ROLE | Class::TODO | Class::DONE | Class::SHIFT;
    for token in tokens.iter().filter(|token| token.is_content()) {
        // The parts of `report-service` are common, and the whole is rare.
        if let Some(last) = terms.last_mut().filter(|_| token.has(Marks::JOINED) && !token.is_literal()) {
            *last = Term((combine(last.root().into(), token.root.into()) as u32) << 2);
            continue;
        }
        let is_optional = token.is(optional) || token.has(Marks::FORMER);
        let is_ordinary = token.kind == Kind::Word && dream_language::may_be_misspelt(token);
        terms.push(Term(
            Term::root_of(token.root) << 2
                | (u32::from(is_optional) * Term::OPTIONAL)
                | (u32::from(is_ordinary) * Term::MAY_BE_MISSPELT),
        ));
    }
}

fn statement(notes: &Notes<'_>, note: u32, sentence: &Sentence, earlier: &Earlier, terms: (u32, u32)) -> Statement {
    let (heading, read) = (notes.topic(note), &sentence.claim);
    let is_named = sentence.cues.contains(Cues::NAMED_SUBJECT);
    let points_back = sentence.head().iter().take(2).any(|term| term.is(Class::PRONOUN));
    let environments = unsaid(heading.environments().chain(earlier.environments.iter().copied()), &sentence.terms);
    let parts = [
        heading.subject(),
        environments,
        occasion(notes, note, sentence),
        if points_back { earlier.previous } else { 0 },
    ];
    let setting = parts.into_iter().fold(notes.scope(note).into(), combine);

    let under = unsaid(heading.words(), &sentence.terms);
    let topic = under ^ if is_named { 0 } else { earlier.opening };
    let is_short = ((terms.1 - terms.0) as usize) < MIN_TERMS_ALONE && !is_named;
    let within = combine(setting, if is_short { topic } else { 0 });

    let insight = notes.insight(note);
    let is_open =
        heading.is_open() && !sentence.cues.intersects(Cues::CHECKED | Cues::PAST) && sentence.mood == Mood::Rule;
    // A row of a table may be one of many measurements, and a log's entry tells of its own day.
    let is_record = notes.form(note) == Form::Row
        || notes.loading(note) == Loading::History
        || insight.is_some_and(|insight| insight.kind == InsightKind::Event);
    let corrects = if insight.is_some_and(|insight| insight.corrects) { Cues::CHANGED } else { Cues::empty() };
    let is_dated_state = notes.single_valued && sentence.mood == Mood::Event && read.pattern.is_some();
    let is_polished = |term: &&Token| {
        term.has(Marks::KNOWN)
            || term.has(Marks::INITIAL)
            || term.kind == Kind::Name && term.inflection != Inflection::Gerund
    };
    let is_full = sentence.cues.contains(Cues::FULL_SUBJECT);
    Statement {
        wording: combine(within, sentence.wording),
        claim: Claim {
            slot: combine(within, read.slot ^ u64::from(is_open)),
            value: read.value.key,
            signature: read.value.signature,
            detail: read.detail as u32,
            family: read.value.family,
            cues: sentence.cues | corrects,
            shape: read.value.shape,
            holds: if notes.single_valued { Holds::One } else { read.holds },
            mood: if is_open { Mood::Todo } else { sentence.mood },
            owner: sentence.owner,
            negated: read.negated,
            stands: (read.stands || is_dated_state) && !is_record && !is_open,
            pattern: read.pattern,
        },
        note,
        start: sentence.span.start as u32,
        end: sentence.span.end as u32,
        terms,
        setting: setting as u32,
        topic: topic as u32,
        fullness: sentence.fullness.try_into().unwrap_or(u16::MAX),
        polish: sentence.terms.iter().filter(is_polished).count().try_into().unwrap_or(u8::MAX),
        is_learned: insight.is_some(),
        travels: is_named || !is_short && (under == 0 && (is_full || earlier.opening == 0)),
    }
}

/// What ties a sentence to one time or table, so that the same words elsewhere are another note. 0 for most.
fn occasion(notes: &Notes<'_>, note: u32, sentence: &Sentence) -> u64 {
    let time = notes.time(note);
    let Some(entry) = notes.entry(note) else { return 0 };
    let labels = || notes.memory.contexts[entry.context.index()].labels.iter();
    let key =
        |key: u64, label: &String| combine(key, std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, label));
    let is_written_date = matches!(time.source, TimeSource::Stamp | TimeSource::Heading | TimeSource::Document);
    if notes.loading(note) == Loading::History {
        labels().fold(combine(entry.source.0.into(), time.earliest as u64), key)
    } else if entry.form == Form::Row {
        labels().rev().take(1).fold(1, key)
    } else if sentence.classes.contains(Class::DEICTIC)
        || sentence.mood == Mood::Event && is_written_date && time.earliest > i64::MIN
    {
        combine(2, time.earliest.div_euclid(MICROS_PER_DAY) as u64)
    } else {
        0
    }
}
