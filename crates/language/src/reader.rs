//! Runs the layers over a text, sentence by sentence.

use crate::annotate::{Annotated, annotate};
use crate::lexicon::{Lexicon, lexicon};
use crate::scan::Scanner;
use crate::{Marks, Sentence, Token, claim, quantity};

/// Reads texts. It keeps its buffers, so one reader a thread allocates next to nothing.
pub struct Reader {
    lexicon: &'static Lexicon,
    single_valued: bool,
    raw: Vec<Token>,
    tokens: Vec<Token>,
    sentence: Sentence,
}

impl Default for Reader {
    fn default() -> Self {
        Self::with(lexicon())
    }
}

impl Reader {
    pub(crate) fn with(lexicon: &'static Lexicon) -> Self {
        Self { lexicon, single_valued: false, raw: Vec::new(), tokens: Vec::new(), sentence: Sentence::default() }
    }

    /// A reader that, if `single_valued`, takes every attribute to hold one value.
    pub fn new(single_valued: bool) -> Self {
        Self { single_valued, ..Self::default() }
    }

    /// Shows `visit` each sentence of `text` that says anything. The text must be shorter than 4 GiB.
    pub fn read(&mut self, text: &str, mut visit: impl FnMut(&Sentence)) {
        let mut scanner = Scanner::new(text, self.lexicon);
        loop {
            self.raw.clear();
            let Some(span) = scanner.next_sentence(&mut self.raw) else { return };
            let Annotated { grammar, classes, marks } = annotate(self.lexicon, text, &self.raw, &mut self.tokens);
            if marks.contains(Marks::FIGURE) {
                quantity::join(self.lexicon, text, &mut self.tokens);
            }
            self.sentence.reduce(span, &self.tokens, classes);
            if !self.sentence.terms.is_empty() || self.sentence.fullness > 0 {
                claim::read(self.lexicon, text, &mut self.sentence, grammar.head_first, self.single_valued);
                visit(&self.sentence);
            }
        }
    }

    /// The sentences of `text`.
    pub fn sentences(&mut self, text: &str) -> Vec<Sentence> {
        let mut sentences = Vec::new();
        self.read(text, |sentence| sentences.push(sentence.clone()));
        sentences
    }
}
