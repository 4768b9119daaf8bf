//! Reduces a sentence to its terms: what is left when everything that only colours it has become a flag.

use std::ops::Range;

use crate::hash::combine;
use crate::{Claim, Class, Inflection, Kind, Marks, Token};

/// What a sentence does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    /// It says how things are.
    #[default]
    Fact,
    /// It says how to act.
    Rule,
    /// It tells what happened.
    Event,
    /// It names open work.
    Todo,
    /// It intends, guesses or supposes.
    Plan,
    /// It asks.
    Question,
}

/// Whom a sentence is about, where it opens with the memory's own person or project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// It does not say.
    #[default]
    Unsaid,
    /// "I", "my", "the user".
    User,
    /// "We", "our", "this repo".
    Project,
}

bitflags::bitflags! {
    /// What a sentence signals beside its terms.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Cues: u16 {
        /// It says that things have changed.
        const CHANGED = 1;
        /// It names what does not hold, or held before.
        const NAMES_FORMER = 1 << 1;
        /// It says that there are other values too.
        const ADDITIVE = 1 << 2;
        /// It carries a check mark or the like.
        const CHECKED = 1 << 3;
        /// It carries an empty check box or the like.
        const UNCHECKED = 1 << 4;
        /// Its verb is in the past.
        const PAST = 1 << 5;
        /// It tells of something going on.
        const ONGOING = 1 << 6;
        /// It says "always" or the like.
        const RULE = 1 << 7;
        /// It ends as a question.
        const QUESTION = 1 << 8;
        /// Its tail says something that a new value does not replace.
        const SAYS_MORE = 1 << 9;
        /// Its subject is a name, code, or the memory's own person or project.
        const NAMED_SUBJECT = 1 << 10;
        /// Its subject has at least two words.
        const FULL_SUBJECT = 1 << 11;
        /// It tells of a past state, which no term shows: "was vegetarian".
        const PAST_STATE = 1 << 12;
        /// It states a fact that never changes.
        const LASTING = 1 << 13;
        /// It gives a thing a new name, wherever the old one is used.
        const RENAMES = 1 << 14;
        /// Its value is a place.
        const PLACE = 1 << 15;
    }
}

/// One sentence, read.
#[derive(Clone, Debug, Default)]
pub struct Sentence {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// The head's terms, then the tail's. The head is in the active voice, with its subject first.
    pub terms: Vec<Token>,
    /// How many terms the head has. The tail is a reason, an aside or a further clause.
    pub head_len: usize,
    /// Every class that the head's terms have.
    pub classes: Class,
    /// What it signals beside its terms.
    pub cues: Cues,
    /// What it does.
    pub mood: Mood,
    /// Whom it is about.
    pub owner: Owner,
    /// The same for sentences that differ only in letter case, punctuation, markup, fillers and attributions.
    pub wording: u64,
    /// How many words it has, attributions included and fillers not.
    pub fullness: u32,
    /// What it says.
    pub claim: Claim,
}

impl Sentence {
    /// The main clause.
    pub fn head(&self) -> &[Token] {
        &self.terms[..self.head_len]
    }

    /// What follows the main clause.
    pub fn tail(&self) -> &[Token] {
        &self.terms[self.head_len..]
    }

    /// Fills in everything but the claim from annotated tokens.
    pub(crate) fn reduce(&mut self, span: Range<usize>, tokens: &[Token]) {
        let mut terms = std::mem::take(&mut self.terms);
        terms.clear();
        *self = Self { span, terms, ..Self::default() };
        let tokens = self.skip_openers(tokens);
        let said = without_reporter(tokens);
        self.fullness = (tokens.len() - said.len()) as u32;
        self.collect_terms(said);
        crate::clause::arrange(self);
        self.classes = self.head().iter().fold(Class::empty(), |classes, term| classes | term.class);
        self.mood = self.find_mood();
    }

    fn skip_openers<'a>(&mut self, mut tokens: &'a [Token]) -> &'a [Token] {
        let sets_off = Class::COMMA | Class::COLON | Class::DASH | Class::RELATIVE;
        while let [first, second, rest @ ..] = tokens {
            let is_set_off = second.is(sets_off) && !rest.is_empty();
            if first.is(Class::OPENER)
                && (is_set_off
                    || first.is(Class::TODO | Class::DONE) && !first.is(Class::ADJECTIVE | Class::VERB | Class::NOUN))
            {
                self.signal(first);
                tokens = if is_set_off { rest } else { &tokens[1..] };
            } else if first.is(Class::COMMA | Class::DASH) {
                tokens = &tokens[1..];
            } else {
                break;
            }
        }
        tokens
    }

    /// Notes what a token that is dropped has to say.
    fn signal(&mut self, token: &Token) {
        const CUES: [(Class, Cues); 7] = [
            (Class::CHANGE, Cues::CHANGED),
            (Class::ADDITIVE, Cues::ADDITIVE),
            (Class::DONE, Cues::CHECKED),
            (Class::TODO, Cues::UNCHECKED),
            (Class::PAST, Cues::PAST),
            (Class::RULE, Cues::RULE),
            (Class::QUESTION, Cues::QUESTION),
        ];
        for (class, cue) in CUES {
            if token.is(class) {
                self.cues |= cue;
            }
        }
    }

    fn collect_terms(&mut self, tokens: &[Token]) {
        let dropped = Class::FILLER | Class::DEFINITE | Class::INDEFINITE | Class::NEGATOR | Class::AUXILIARY;
        let mut pending = Marks::empty();
        let mut at = 0;
        while let Some(&token) = tokens.get(at) {
            at += 1;
            if token.is(Class::ATTRIBUTION)
                && (at > 1 || !token.is(Class::VERB))
                && let Some(end) = attribution_end(tokens, at - 1)
            {
                self.fullness += (end - at) as u32;
                self.terms.pop_if(|last| last.is(Class::COMMA | Class::OPEN | Class::DASH));
                at = end;
                continue;
            }
            if token.kind == Kind::Punctuation
                && (token.class.is_empty()
                    || self.terms.is_empty() && token.is(Class::COMMA | Class::COLON | Class::DASH))
            {
                continue;
            }
            if token.kind != Kind::Punctuation && !token.is(Class::FILLER) {
                self.fullness += 1;
                self.wording = combine(self.wording, if token.is_literal() { token.key } else { token.surface });
            }
            if token.is(dropped) && self.drops(&token, &tokens[at..], &mut pending) {
                continue;
            }
            let mut term = token;
            if term.is(Class::POSSESSIVE)
                && self.terms.last().is_some_and(|last| last.is(Class::PRONOUN | Class::RELATIVE))
            {
                term.class = Class::COPULA;
            }
            // "The People's Republic" is one name.
            let is_name = |token: &Token| token.kind == Kind::Name && !token.is(Class::ATTRIBUTE);
            if term.is(Class::POSSESSIVE)
                && self.terms.last().is_some_and(is_name)
                && tokens.get(at).is_some_and(is_name)
            {
                continue;
            }
            if term.is_content() {
                term.marks ^= std::mem::take(&mut pending);
                self.recognise_verb(&term);
                self.settle_gerund(&mut term, at.checked_sub(2).map(|before| &tokens[before]));
            }
            self.terms.push(term);
        }
        while self.terms.pop_if(|last| last.is(Class::COMMA)).is_some() {}
        // German and Japanese put the negator last.
        if let Some(last) = self.terms.last_mut() {
            last.marks ^= pending & Marks::NEGATED;
        }
        let meaningful = Cues::CHECKED | Cues::UNCHECKED | Cues::QUESTION | Cues::CHANGED | Cues::ADDITIVE | Cues::PAST;
        self.wording = combine(self.wording, (self.cues & meaningful).bits().into());
    }

    /// Turns an article, filler, negator or auxiliary into marks and cues. False if it is a term after all.
    fn drops(&mut self, token: &Token, rest: &[Token], pending: &mut Marks) -> bool {
        let skipped = Class::FILLER | Class::NEGATOR;
        let next = rest.iter().take(4).find(|next| !next.is(skipped) || next.is(Class::COPULA | Class::AUXILIARY));
        // "Has moved" against "has a car", and "stopped smoking" against "stopped the job".
        let helps = |next: &Token| match token.is(Class::CHANGE) {
            // "My new address" is my address.
            true if token.is(Class::ADJECTIVE) => next.is(Class::ATTRIBUTE),
            true => next.inflection == Inflection::Gerund,
            false => next.inflection == Inflection::Past || next.is(Class::COPULA),
        };
        if token.is(Class::AUXILIARY) && !next.is_some_and(helps) {
            return false;
        }
        if token.is(Class::NEGATOR) {
            // ", not yarn" contrasts, and a bare "no" is a value.
            let contrasts = token.is(Class::FORMER)
                && self.terms.last().is_some_and(|last| last.is(Class::COMMA | Class::OPEN | Class::DASH));
            if contrasts || self.terms.is_empty() && rest.is_empty() {
                return false;
            }
            *pending ^= Marks::NEGATED;
        }
        if token.is(Class::INDEFINITE) {
            *pending |= Marks::INDEFINITE;
        } else if token.is(Class::DEFINITE) {
            *pending |= Marks::DEFINITE;
        }
        if token.is(Class::PARTICULAR) && token.is(Class::FILLER) {
            self.cues |= Cues::ONGOING;
        }
        // "Isn't" leaves its verb behind.
        let stays = token.is(Class::COPULA);
        if !stays
            && !(token.is(Class::RULE | Class::PAST)
                && self.terms.iter().any(|term| term.is(Class::TAIL | Class::OPEN)))
        {
            self.signal(token);
        }
        !stays
    }

    /// A word just before an article has an object, so it is a verb, whether or not the lexicon knows that.
    fn recognise_verb(&mut self, next: &Token) {
        let opens = self.terms.len() == 1;
        let Some(last) =
            self.terms.last_mut().filter(|last| !last.has(Marks::DEFINITE | Marks::INDEFINITE | Marks::JOINED))
        else {
            return;
        };
        let is_unknown = !last.has(Marks::KNOWN)
            && (last.kind == Kind::Word || opens && last.has(Marks::INITIAL) && !last.has(Marks::UNSPACED));
        let is_inflected = last.inflection != Inflection::Base;
        let has_object = next.has(Marks::DEFINITE | Marks::INDEFINITE) && !next.has(Marks::UNSPACED)
            || next.kind == Kind::Number && is_inflected && !opens;
        if has_object && (last.is(Class::VERB) || is_unknown && (is_inflected || opens)) {
            (last.kind, last.class) = (Kind::Word, (last.class - Class::NOUN) | Class::VERB);
        }
    }

    /// Makes a plain verb of a participle: "is running" is "runs", and "likes running" is "likes to run".
    fn settle_gerund(&mut self, term: &mut Token, previous: Option<&Token>) {
        if term.inflection != Inflection::Gerund || term.is(Class::TODO) {
            return;
        }
        if previous.is_some_and(|previous| {
            previous.is(Class::TASTE) || previous.is(Class::AUXILIARY) && previous.is(Class::CHANGE)
        }) {
            term.inflection = Inflection::Base;
        } else if let Some(copula) = self.terms.pop_if(|last| last.is(Class::COPULA)) {
            term.inflection = copula.inflection;
            term.class |= Class::VERB;
            self.cues |= Cues::ONGOING;
        }
    }

    fn find_mood(&mut self) -> Mood {
        let head = self.head();
        let main =
            &head[..head.iter().skip(1).position(|term| term.is(Class::CONDITION)).map_or(head.len(), |at| at + 1)];
        let is_past = match main.iter().find(|term| term.is(Class::COPULA)) {
            Some(copula) if !opens_with_verb(main) => copula.inflection == Inflection::Past,
            // "Cached queries: …" is a label, and "Queries cached: …" is an event.
            _ if let Some(colon) = main.iter().position(|term| term.is(Class::COLON)) => {
                main[..colon].last().is_some_and(is_past_verb)
                    || main.get(colon + 1).is_some_and(|first| is_past_verb(first) && main[0].is_time())
            }
            _ => {
                let is_verb_here =
                    |at: usize| is_past_verb(&main[at]) && (at == 0 || !main[at - 1].is(Class::PREPOSITION));
                (0..main.len()).take_while(|&at| !main[at].is_surely_verb()).any(is_verb_here)
            }
        };
        let is_command = self.owner == Owner::Unsaid
            && head.first().is_some_and(is_bare_verb)
            && !self.classes.contains(Class::COPULA)
            && !head.get(1).is_some_and(|next| next.is(Class::COLON));
        let has_past_term = head.iter().any(|term| term.inflection == Inflection::Past && !term.is(Class::COPULA));
        let is_open = head.iter().any(|term| {
            term.is(Class::TODO) && !term.has(Marks::NEGATED) || term.is(Class::DONE) && term.has(Marks::NEGATED)
        });
        self.cues.set(Cues::PAST, is_past || self.cues.contains(Cues::PAST));
        self.cues.set(Cues::PAST_STATE, self.cues.contains(Cues::PAST) && !has_past_term);
        if self.cues.contains(Cues::QUESTION) {
            Mood::Question
        } else if self.cues.contains(Cues::UNCHECKED) || is_open && !self.classes.contains(Class::CONDITION) {
            Mood::Todo
        } else if self.classes.contains(Class::HEDGE) {
            Mood::Plan
        } else if self.cues.contains(Cues::RULE) || self.classes.contains(Class::RULE) {
            Mood::Rule
        } else if self.cues.contains(Cues::PAST) {
            Mood::Event
        } else if is_command {
            Mood::Rule
        } else {
            Mood::Fact
        }
    }
}

/// "Checked that the port is open" does, and "required coverage is 80%" does not.
fn opens_with_verb(clause: &[Token]) -> bool {
    let takes_object =
        |term: &Token| term.has(Marks::DEFINITE | Marks::INDEFINITE) || !term.is_content() || term.is(Class::CONDITION);
    is_past_verb(&clause[0]) && clause[1..].iter().take_while(|term| !term.is(Class::COPULA)).any(takes_object)
}

fn is_past_verb(term: &Token) -> bool {
    term.inflection == Inflection::Past && !term.has(Marks::DEFINITE | Marks::INDEFINITE) && !term.is(Class::ADJECTIVE)
}

fn is_bare_verb(term: &Token) -> bool {
    term.is(Class::VERB) && term.inflection == Inflection::Base && !term.has(Marks::DEFINITE | Marks::INDEFINITE)
}

/// The tokens without an opening "the README says" or a closing ", Dana says".
fn without_reporter(tokens: &[Token]) -> &[Token] {
    const MAX_REPORTER: usize = 4;
    let reports =
        |token: &Token| token.class.contains(Class::ATTRIBUTION | Class::VERB) && token.inflection != Inflection::Base;
    let Some(verb) = tokens.iter().position(reports) else { return tokens };
    let is_source = |words: &[Token]| {
        (1..=MAX_REPORTER).contains(&words.len())
            && words.iter().all(|word| {
                word.is_content() && !word.is(Class::NEGATOR | Class::HEDGE | Class::CONDITION | Class::PARTIAL)
            })
    };
    let (before, after) = (&tokens[..verb], &tokens[verb + 1..]);
    match after {
        [link, said @ ..] if link.is(Class::RELATIVE) && is_source(before) => said,
        _ if is_source(before)
            && after.iter().skip(1).any(|token| token.is(Class::COPULA))
            && !after[0].is(Class::PRONOUN) =>
        {
            after
        }
        _ if after.iter().all(|token| token.kind == Kind::Punctuation) => {
            let comma = before.iter().rposition(|token| token.is(Class::COMMA));
            comma.filter(|&comma| is_source(&before[comma + 1..])).map_or(tokens, |comma| &before[..comma])
        }
        _ => tokens,
    }
}

/// Where the attribution that starts at `at` ends, if it is set off. "Sort according to size" is not.
fn attribution_end(tokens: &[Token], at: usize) -> Option<usize> {
    let rest = &tokens[at + 1..];
    let ends = if at == 0 { Class::COMMA | Class::COLON } else { Class::COMMA | Class::CLOSE };
    let length = rest.iter().position(|token| token.is(ends | Class::TAIL | Class::CONDITION | Class::DASH));
    let closes = length.is_some_and(|length| rest[length].is(ends));
    let is_set_off = match at.checked_sub(1) {
        None => closes && !tokens[at].is(Class::COLON),
        Some(before) => tokens[before].is(Class::COMMA | Class::OPEN | Class::DASH),
    };
    let words = &rest[..length.unwrap_or(rest.len())];
    let says_only_where =
        !words.iter().any(|token| token.is(Class::COPULA | Class::NEGATOR | Class::QUESTION | Class::ENVIRONMENT));
    (is_set_off && says_only_where).then_some(at + 1 + words.len() + usize::from(closes))
}
