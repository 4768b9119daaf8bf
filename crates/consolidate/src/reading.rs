//! A statement read in full, and the ways of holding its words against another's.

use dream_language::{Class, Kind, Marks, Owner, Sentence, Token};

use crate::statement::Claim;

pub(crate) struct Reading<'a> {
    pub sentence: Sentence,
    pub text: &'a str,
    /// The claim with what the note's place adds to it.
    pub claim: Claim,
}

impl Reading<'_> {
    pub(crate) fn has_owner_of(&self, other: &Self) -> bool {
        let owners = [self.claim.owner, other.claim.owner];
        owners[0] == owners[1] || owners.contains(&Owner::Unsaid)
    }

    /// The head's content words, but for those that name a former value.
    pub(crate) fn words(&self) -> impl Iterator<Item = &Token> + Clone {
        self.sentence.head().iter().filter(|term| term.is_content() && !term.has(Marks::FORMER))
    }

    pub(crate) fn marked(&self, mark: Marks) -> Vec<&Token> {
        self.sentence.terms.iter().filter(|term| term.has(mark) && term.is_content()).collect()
    }

    /// The roots of the verbs that say more than "is" or "has".
    pub(crate) fn verbs(&self) -> impl Iterator<Item = u32> {
        self.words().filter(|term| term.is(Class::VERB) && !term.is(Class::NOUN | Class::LIGHT)).map(|term| term.root)
    }

    /// The word that gives a term its part in the sentence: the "from" of "from the old cluster".
    fn link_of(&self, at: usize) -> Option<&Token> {
        let link = self.sentence.terms[..at].iter().rfind(|term| {
            !term.is_content() || term.is(Class::CONDITION) || term.is(Class::VERB) && !term.is(Class::NOUN)
        })?;
        let is_neutral = link.is(Class::OF | Class::WITH) || link.family != 0 || link.has(Marks::FRAME);
        (link.is(Class::PREPOSITION | Class::CONDITION) && !is_neutral).then_some(link)
    }

    /// Whether no word that both have is "from" in one and "to" or nothing in the other.
    pub(crate) fn links_agree_with(&self, other: &Self) -> bool {
        self.sentence.head().iter().enumerate().filter(|(_, term)| term.is_content() && !term.has(Marks::VALUE)).all(
            |(at, term)| {
                let own = self.link_of(at).map(|link| link.key);
                let mut matches = other
                    .sentence
                    .head()
                    .iter()
                    .enumerate()
                    .filter(|(_, theirs)| is_same_word(term, theirs))
                    .peekable();
                matches.peek().is_none() || matches.any(|(at, _)| other.link_of(at).map(|link| link.key) == own)
            },
        )
    }

    /// Whether the names and numbers that both have come in one order, so that none has changed places with another.
    pub(crate) fn names_are_in_order_of(&self, other: &Self) -> bool {
        let shared = |own: &Self, other: &Self| {
            let is_name = |term: &&Token| {
                (term.is_named() && !term.has(Marks::INITIAL)
                    || term.is_quantity()
                    || term.kind == Kind::Name && !term.has(Marks::KNOWN))
                    && !term.has(Marks::VALUE)
            };
            let names = own.words().filter(is_name);
            names
                .filter(|name| other.words().filter(is_name).any(|theirs| is_same_word(name, theirs)))
                .map(|name| name.root)
                .collect::<Vec<_>>()
        };
        shared(self, other) == shared(other, self)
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
pub(crate) fn difference<'a>(mut words: Vec<&'a Token>, others: &[&'a Token]) -> (Vec<&'a Token>, Vec<&'a Token>) {
    let mut is_unmatched =
        |other: &&Token| words.iter().position(|word| is_same_word(word, other)).map(|at| words.remove(at)).is_none();
    let unmatched = others.iter().copied().filter(&mut is_unmatched).collect();
    (words, unmatched)
}
