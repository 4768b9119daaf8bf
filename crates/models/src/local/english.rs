//! Tells English from the languages that the models were not taught, in which they are confidently wrong.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Error;

/// The end of the Latin letters in Unicode's first blocks.
const LAST_LATIN: char = '\u{24f}';
const LONGEST_ENDING: usize = 3;
/// Of a compound of two known words, such as "seashore".
const SHORTEST_PART: usize = 3;
const SHORTEST_STEM: usize = 4;

pub(super) struct English {
    /// The tokens of the embedding model, among which are some 20,000 whole English words.
    vocabulary: FxHashMap<String, IgnoredAny>,
    foreign: FxHashSet<&'static str>,
}

#[derive(Deserialize)]
struct Tokenizer {
    model: WordPiece,
}

#[derive(Deserialize)]
struct WordPiece {
    vocab: FxHashMap<String, IgnoredAny>,
}

impl English {
    /// From the embedding model's `tokenizer.json`.
    pub(super) fn new(tokenizer: &[u8]) -> Result<Self, Error> {
        let Tokenizer { model } =
            serde_json::from_slice(tokenizer).map_err(|error| Error::Inference(error.to_string()))?;
        let lines = include_str!("../../data/foreign.txt").lines().filter(|line| !line.starts_with('#'));
        Ok(Self { vocabulary: model.vocab, foreign: lines.flat_map(str::split_whitespace).collect() })
    }

    /// Whether the words outside code are English: the vocabulary has half of them, and they show no other language.
    pub(super) fn reads(&self, text: &str) -> bool {
        let prose = text.split('`').step_by(2).flat_map(str::split_whitespace);
        let words = prose.map(|word| word.trim_matches(|character: char| !character.is_alphanumeric()));
        let (mut english, mut other) = (0, 0);
        for word in words.filter(|word| word.chars().any(char::is_alphabetic)) {
            let (lower, is_name) = (word.to_lowercase(), word.contains(char::is_uppercase));
            if word.contains(|letter: char| letter > LAST_LATIN && letter.is_alphabetic()) {
                return false;
            } else if self.foreign.contains(&*lower)
                || !is_name && word.contains(|c: char| !c.is_ascii() && c.is_alphabetic())
            {
                other += 2;
            } else if self.vocabulary.contains_key(&lower) {
                english += 1;
            } else if word.chars().all(char::is_alphabetic) {
                other += 1;
            }
        }
        english > 0 && english >= other
    }

    /// Whether `hypothesis` has a word that is in neither the vocabulary nor `premise`, whatever its ending. The model
    /// sees such a word as scraps, and takes one piece of jargon for another.
    pub(super) fn adds_jargon(&self, premise: &str, hypothesis: &str) -> bool {
        let (premise, hypothesis) = (premise.to_lowercase(), hypothesis.to_lowercase());
        hypothesis.split(|character: char| !character.is_alphabetic()).any(|word| {
            let stem = &word[..word.floor_char_boundary(word.len().saturating_sub(LONGEST_ENDING).max(SHORTEST_STEM))];
            let knows = |part: Option<&str>| part.is_some_and(|part| self.vocabulary.contains_key(part));
            let is_inflected = (stem.len()..=word.len()).any(|end| knows(word.get(..end)));
            let mut seams = SHORTEST_PART..=word.len().saturating_sub(SHORTEST_PART);
            let is_compound = seams.any(|seam| knows(word.get(..seam)) && knows(word.get(seam..)));
            !is_inflected && !is_compound && !premise.contains(stem)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn english() -> English {
        let words = "the build runs in la casa en raise limit".split(' ').map(|word| (word.to_owned(), 0.into()));
        let tokenizer = serde_json::json!({"model": {"vocab": words.collect::<serde_json::Map<_, _>>()}});
        English::new(tokenizer.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn only_english_is_read() {
        for text in ["The build runs in Zürich.", "The build runs `сборка --всё`"] {
            assert!(english().reads(text), "{text}");
        }
        for text in ["La casa en Lugo", "The build 失败", "Wechselkurse in Indien", "42", ""] {
            assert!(!english().reads(text), "{text}");
        }
    }

    #[test]
    fn an_unknown_word_must_be_in_the_premise() {
        assert!(english().adds_jargon("Raise somaxconn", "Raise ulimit"));
        assert!(!english().adds_jargon("The linter runs", "The linters raised the limit"));
    }
}
