//! What is kept of each sentence after it has been read: keys and flags, and no text.

use std::hash::BuildHasher;
use std::ops::Range;

use dream_language::{Class, Cues, Holds, Kind, Marks, Mood, Owner, Reader, Sentence, Shape, combine};
use dream_store::{Form, Loading};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::ended::{self, Status};
use crate::notes::Notes;
use crate::prefetch::PREFETCHED;
use crate::reading::Reading;
use crate::topic::{Stage, unsaid};

/// Notes are read in batches of this many, each of which keeps its own terms.
const BATCH: usize = 256;
const BATCHES_PER_THREAD: usize = 32;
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
    /// The thing that it opens with, and what it says of that.
    pub thing: u32,
    pub status: Status,
    /// How many words it has.
    pub fullness: u16,
    /// How many of them the lexicon knows as they are spelled, or are capitalised: a tie goes to the better spelled.
    pub polish: u8,
    /// It is about the same thing under any heading.
    pub travels: bool,
    /// It opens with what it is about, and does not leave that to its heading.
    pub has_subject: bool,
    pub is_learned: bool,
    /// It is mostly ordinary words, and no formula or bare command.
    pub is_prose: bool,
}

impl Statement {
    pub(crate) fn term_count(&self) -> u32 {
        self.terms.1 - self.terms.0
    }
}

/// The part of a statement that depends on how its sentence was read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Claim {
    /// The slot, within the statement's setting.
    pub slot: u64,
    pub value: u64,
    pub signature: u64,
    pub detail: u32,
    /// Whom or what it is attributed to, or 0.
    pub source: u16,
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

/// The root of a content word, with three flags in its lowest bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Term(u32);

impl Term {
    const OPTIONAL: u32 = 1;
    const MAY_BE_MISSPELT: u32 = 2;
    const VALUE: u32 = 4;
    const FLAG_BITS: u32 = 3;

    pub(crate) fn root_of(root: u32) -> u32 {
        root >> Self::FLAG_BITS
    }

    pub(crate) fn root(self) -> u32 {
        Self::root_of(self.0)
    }

    /// Another note can say or replace all that this one says without this word.
    pub(crate) fn is_optional(self) -> bool {
        self.0 & Self::OPTIONAL != 0
    }

    /// A note that gives the slot a new value need not have this word: it is of the value or the tail.
    pub(crate) fn is_value(self) -> bool {
        self.0 & Self::VALUE != 0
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
    terms: Vec<Box<[Term]>>,
}

impl Statements {
    pub(crate) fn read(notes: &Notes<'_>) -> Self {
        let mut all = Self {
            list: Vec::with_capacity(notes.len()),
            starts: Vec::with_capacity(notes.len() + 1),
            terms: Vec::new(),
        };
        let batches: Vec<_> =
            (0..notes.len()).step_by(BATCH).map(|first| first..notes.len().min(first + BATCH)).collect();
        // In waves, so that the statements are not all held twice.
        let mut ready = Vec::new();
        for wave in batches.chunks(BATCHES_PER_THREAD * rayon::current_num_threads()).chain([&[][..]]) {
            let read =
                wave.par_iter().map_init(|| notes.reader(), |reader, batch| read_batch(notes, reader, batch.clone()));
            ((), ready) = rayon::join(|| ready.into_iter().for_each(|batch| all.append(batch)), || read.collect());
        }
        all.starts.resize(notes.len() + 1, all.list.len() as u32);
        all.read_copies_alike();
        all
    }

    fn append(&mut self, (list, terms): (Vec<Statement>, Box<[Term]>)) {
        for (at, statement) in (self.list.len() as u32..).zip(&list) {
            self.starts.resize(statement.note as usize + 1, at);
        }
        self.list.extend(list);
        self.terms.push(terms);
    }

    /// Gives all copies of a wording the claim of the best spelled, since letter case changes how a sentence is read.
    fn read_copies_alike(&mut self) {
        let list = &self.list;
        let key = |(at, statement): (usize, &Statement)| {
            (statement.wording, (statement.claim.slot ^ statement.claim.value) as u32, at as u32)
        };
        let mut order: Vec<_> = list.par_iter().enumerate().map(key).collect();
        order.par_sort_unstable_by_key(|&(wording, ..)| wording);
        let mended: Vec<(u32, Claim)> = order
            .par_chunk_by(|a, b| a.0 == b.0)
            .filter(|copies| copies[1..].iter().any(|copy| copy.1 != copies[0].1))
            .flat_map_iter(|copies| {
                let members = copies.iter().map(|&(.., at)| at);
                let best = members.clone().max_by_key(|&at| (list[at as usize].polish, at)).unwrap_or_default();
                members.map(move |at| (at, list[best as usize].claim))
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

    /// Fetches statements and their notes from memory all at once, which is far quicker than each when it is needed.
    pub(crate) fn prefetch(&self, notes: &Notes<'_>, statements: impl Iterator<Item = u32>) {
        // Plain loops over a list keep the most loads in flight.
        let mut list = Vec::with_capacity(4 * PREFETCHED);
        statements.for_each(|at| list.push(at));
        let edges = list.iter().map(|&at| self.at(at)).fold(0, |sum, statement| {
            sum ^ statement.wording ^ statement.claim.slot ^ u64::from(statement.note) ^ u64::from(statement.is_prose)
        });
        let entries = list
            .iter()
            .map(|&at| self.at(at).note)
            .filter_map(|note| Some((notes.entry(note)?, self.starts[note as usize])));
        std::hint::black_box(entries.fold(edges, |sum, (entry, start)| {
            sum ^ entry.time.earliest as u64 ^ entry.text.len() as u64 ^ u64::from(entry.source.0 ^ start)
        }));
    }

    pub(crate) fn reading<'a>(&self, notes: &Notes<'a>, reader: &mut Reader, statement: u32) -> Reading<'a> {
        let (sentence, text) = self.sentence(notes, reader, statement);
        Reading { sentence, text, claim: self.at(statement).claim }
    }

    /// Reads a statement's sentence again, in full.
    pub(crate) fn sentence<'a>(&self, notes: &Notes<'a>, reader: &mut Reader, statement: u32) -> (Sentence, &'a str) {
        let Statement { note, start, end, .. } = *self.at(statement);
        let text = &notes.text(note)[start as usize..end as usize];
        (reader.sentences(text).pop().unwrap_or_default(), text)
    }
}

fn read_batch(notes: &Notes<'_>, reader: &mut Reader, batch: Range<usize>) -> (Vec<Statement>, Box<[Term]>) {
    let (mut list, mut terms) = (Vec::with_capacity(batch.len()), Vec::with_capacity(16 * batch.len()));
    for note in batch {
        let (mut earlier, first) = (Earlier::default(), list.len());
        reader.read(notes.text(note as u32), |sentence| {
            let tally = push_terms(sentence, &mut terms);
            list.push(statement(notes, note as u32, sentence, &earlier, &tally));
            earlier.add(sentence);
        });
        // "The port is 5432. That is Postgres": a bare opening leans on what follows.
        if let [opening, next, ..] = &mut list[first..]
            && !opening.claim.cues.intersects(Cues::NAMED_SUBJECT | Cues::FULL_SUBJECT)
        {
            (opening.topic, opening.travels) = (opening.topic ^ next.wording as u32, false);
        }
    }
    (list, terms.as_slice().into())
}

/// What the sentences before this one in the same note lend to it.
#[derive(Default)]
struct Earlier {
    opening: u64,
    previous: Option<u64>,
    /// The note opens with an event, of which what follows gives the details.
    tells_event: bool,
    environments: Vec<u32>,
}

impl Earlier {
    fn add(&mut self, sentence: &Sentence) {
        let key = combine(sentence.claim.slot, sentence.claim.value.key);
        self.previous = Some(key);
        if self.opening == 0 {
            (self.opening, self.tells_event) = (key, sentence.mood == Mood::Event);
            if sentence.classes.contains(Class::ENVIRONMENT) {
                self.environments
                    .extend(sentence.head().iter().filter(|term| term.is(Class::ENVIRONMENT)).map(|term| term.root));
            }
        }
    }
}

/// What [`push_terms`] counts on its way.
#[derive(Default)]
struct Tally {
    terms: (u32, u32),
    /// Tokens that the lexicon knows as they are spelled, or that have a capital.
    polished: u32,
    /// Ordinary words and names, less the rest.
    prose: i32,
}

fn push_terms(sentence: &Sentence, terms: &mut Vec<Term>) -> Tally {
    let optional = Class::LIGHT
        | Class::ROLE
        | Class::TODO
        | Class::DONE
        | Class::SHIFT
        | Class::ATTRIBUTE
        | Class::USER
        | Class::PRONOUN
        | Class::HEDGE;
    let optional_marks =
        if sentence.cues.contains(Cues::RENAMES) { Marks::FRAME } else { Marks::FRAME | Marks::FORMER };
    // A measure's unit tells what it is of, whatever the verb.
    let has_measure = sentence.claim.value.shape == Shape::Quantity;
    let mut tally = Tally { terms: (terms.len() as u32, 0), ..Tally::default() };
    for (at, token) in sentence.terms.iter().enumerate() {
        let is_word = matches!(token.kind, Kind::Word | Kind::Name);
        tally.polished += u32::from(token.has(Marks::KNOWN | Marks::INITIAL) | (token.kind == Kind::Name));
        tally.prose += 2 * i32::from(is_word & (token.span().len() > 1)) - i32::from(token.is_content());
        // The parts of `report-service` are common, and the whole is rare.
        if token.has(Marks::JOINED)
            && !token.is_literal()
            && let [.., last] = &mut terms[tally.terms.0 as usize..]
        {
            *last =
                Term((combine(last.root().into(), token.root.into()) as u32) << Term::FLAG_BITS | last.0 & Term::VALUE);
            continue;
        }
        let is_verb = token.class & (Class::VERB | Class::NOUN) == Class::VERB;
        let flags = (u32::from(token.is(optional) | token.has(optional_marks) | is_verb & has_measure)
            * Term::OPTIONAL)
            | (u32::from(token.has(Marks::VALUE) | (at >= sentence.head_len)) * Term::VALUE)
            | (u32::from((token.kind == Kind::Word) & dream_language::may_be_misspelt(token)) * Term::MAY_BE_MISSPELT);
        // Pushing and taking back costs less than a branch that cannot be predicted.
        terms.push(Term(Term::root_of(token.root) << Term::FLAG_BITS | flags));
        terms.truncate(terms.len() - usize::from(!token.is_content()));
    }
    tally.terms.1 = terms.len() as u32;
    tally
}

fn statement(notes: &Notes<'_>, note: u32, sentence: &Sentence, earlier: &Earlier, tally: &Tally) -> Statement {
    let terms = tally.terms;
    let (heading, read) = (notes.topic(note), &sentence.claim);
    let is_named = sentence.cues.contains(Cues::NAMED_SUBJECT);
    let points_back = sentence.head().iter().take(2).any(|term| term.is(Class::PRONOUN));
    let environments = unsaid(heading.environments().chain(earlier.environments.iter().copied()), &sentence.terms);
    let parts = [
        heading.subject(),
        environments,
        occasion(notes, note, sentence),
        if points_back { earlier.previous.unwrap_or_else(|| notes.line_above(note)) } else { 0 },
        notes.record(note),
    ];
    let setting = parts.into_iter().fold(notes.scope(note).into(), combine);

    let under = unsaid(heading.words(), &sentence.terms);
    let topic = under ^ if sentence.owner == Owner::Unsaid { earlier.opening } else { 0 };
    let is_short = ((terms.1 - terms.0) as usize) < MIN_TERMS_ALONE && !is_named;
    // A line such as "Version: 2" that stands by itself is about its own file.
    let file = notes.entry(note).filter(|entry| entry.form == Form::Paragraph).map_or(0, |entry| entry.source.0);
    let within = combine(setting, if is_short { topic ^ u64::from(file) } else { 0 });

    let insight = notes.insight(note);
    let is_open = heading.stage() == Stage::Open
        && !sentence.cues.intersects(Cues::CHECKED | Cues::PAST)
        && sentence.mood == Mood::Rule;
    // A lesson's field is about that lesson, a row may be one of many measurements, and a log tells of its own day.
    let is_field = notes.form(note) == Form::Section && sentence.classes.contains(Class::COLON);
    let is_record = is_field
        || heading.stage() == Stage::Log
        || notes.form(note) == Form::Row
        || notes.loading(note) == Loading::History;
    let corrects = if insight.is_some_and(|insight| insight.corrects) { Cues::CHANGED } else { Cues::empty() };

    let (thing, status) = ended::read(sentence, heading.stage());
    let opens_with_noun =
        sentence.head().first().is_some_and(|first| !first.is(Class::VERB | Class::ADJECTIVE) && first.is_content())
            && sentence.classes.intersects(Class::VERB | Class::COPULA);
    let is_full = sentence.cues.contains(Cues::FULL_SUBJECT);
    Statement {
        wording: combine(within, sentence.wording),
        claim: Claim {
            slot: combine(within, read.slot ^ u64::from(is_open)),
            value: read.value.key,
            signature: read.value.signature,
            detail: read.detail as u32,
            source: sentence.source as u16 | u16::from(sentence.source != 0),
            family: read.value.family,
            cues: sentence.cues | corrects,
            shape: read.value.shape,
            holds: read.holds,
            mood: if is_open { Mood::Todo } else { sentence.mood },
            owner: sentence.owner,
            negated: read.negated,
            stands: read.stands
                && !is_record
                && !is_open
                && (!earlier.tells_event || sentence.owner != Owner::Unsaid || is_named && is_full),
            pattern: read.pattern,
        },
        note,
        start: sentence.span.start as u32,
        end: sentence.span.end as u32,
        terms,
        setting: setting as u32,
        topic: topic as u32,
        thing,
        status,
        fullness: sentence.fullness.try_into().unwrap_or(u16::MAX),
        polish: tally.polished.try_into().unwrap_or(u8::MAX),
        has_subject: is_named
            || is_full
            || sentence.mood == Mood::Event
            || opens_with_noun && !is_short && !sentence.classes.contains(Class::COLON),
        is_learned: insight.is_some(),
        is_prose: tally.prose >= 0,
        travels: is_named || !is_short && (is_full && !sentence.classes.contains(Class::COLON) || topic == 0),
    }
}

/// What ties a sentence to one log entry, table or day, so that the same words elsewhere are another note. 0 for most.
fn occasion(notes: &Notes<'_>, note: u32, sentence: &Sentence) -> u64 {
    let Some(entry) = notes.entry(note) else { return 0 };
    let labels = &notes.memory.contexts[entry.context.index()].labels;
    if notes.loading(note) == Loading::History {
        FxBuildHasher.hash_one((entry.source, entry.time.earliest, labels))
    } else if entry.form == Form::Row {
        FxBuildHasher.hash_one(labels.last())
    } else if sentence.classes.contains(Class::DEICTIC) {
        FxBuildHasher.hash_one(notes.day(note))
    } else {
        0
    }
}
