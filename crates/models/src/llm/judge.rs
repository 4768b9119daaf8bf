//! Asks a language model about pairs of sentences, once it has shown that it can tell.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use dream_consolidate::{Judge, JudgeError, Pace, Question, Relation};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::chat::{Chat, Notice, object};
use super::client::Request;
use super::overlap;
use crate::Error;
use crate::cache::Key;

const PROMPT: &str = include_str!("../../data/judge.md");
/// Pairs in one request. Their numbers have one digit, so that the schema lists them in order.
const BATCH: usize = 8;
const TOKENS_PER_ANSWER: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Follows,
    Excludes,
    Neither,
}

#[derive(Deserialize)]
struct Controls {
    controls: Vec<(String, String, Answer)>,
}

pub(crate) struct LlmJudge {
    chat: Arc<Chat>,
    is_trusted: OnceLock<bool>,
}

/// Pairs that are put to the model under one prompt.
struct Sheet {
    keys: Vec<Key>,
    /// For the pairs that the cache lacks, with the keys of each request's pairs.
    requests: Vec<Request>,
    batches: Vec<Vec<Key>>,
}

impl LlmJudge {
    pub(crate) fn new(chat: Arc<Chat>) -> Self {
        Self { chat, is_trusted: OnceLock::new() }
    }

    fn sheet<'a>(&self, instructions: &str, pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Sheet, Error> {
        let system = Chat::system(PROMPT, instructions);
        // As JSON, a sentence cannot pass for the next item.
        let item = |(premise, hypothesis)| format!("premise: {}\nhypothesis: {}\n", json!(premise), json!(hypothesis));
        let items: Vec<_> = pairs.map(item).collect();
        let keys: Vec<_> = items.iter().map(|item| self.chat.key(&system, item)).collect();
        let known = self.chat.recall::<Answer>(&keys)?;
        self.chat.count_cached(known.iter().flatten().count());
        let mut seen = FxHashSet::default();
        let new: Vec<_> = (0..keys.len()).filter(|&at| known[at].is_none() && seen.insert(keys[at])).collect();
        let request = |batch: &[usize]| {
            let answer = json!({"type": "string", "enum": [Answer::Follows, Answer::Excludes, Answer::Neither]});
            Request {
                system: system.clone(),
                user: (1..).zip(batch).map(|(number, &at)| format!("{number}.\n{}", items[at])).collect(),
                schema: object((1..=batch.len()).map(|number| (number.to_string(), Value::clone(&answer)))),
                reply_tokens: TOKENS_PER_ANSWER * batch.len() as u64,
            }
        };
        let batches = new.chunks(BATCH).map(|batch| batch.iter().map(|&at| keys[at]).collect()).collect();
        Ok(Sheet { requests: new.chunks(BATCH).map(request).collect(), batches, keys })
    }

    fn answers(&self, purpose: &'static str, sheet: &Sheet, pace: Pace<'_>) -> Result<Vec<Option<Answer>>, Error> {
        self.chat.announce(purpose, &sheet.requests)?;
        self.chat.send(&sheet.requests, pace, |at, reply: BTreeMap<usize, Answer>| {
            (1..).zip(&sheet.batches[at]).map(|(number, &key)| Some((key, *reply.get(&number)?))).collect()
        })?;
        self.chat.recall(&sheet.keys)
    }

    fn is_trusted(&self, pace: Pace<'_>) -> Result<bool, Error> {
        if let Some(&is_trusted) = self.is_trusted.get() {
            return Ok(is_trusted);
        }
        let Controls { controls } =
            toml::from_str(include_str!("../../data/controls.toml")).expect("the controls are valid");
        let sheet = self.sheet("", controls.iter().map(|(premise, hypothesis, _)| (&**premise, &**hypothesis)))?;
        let given = self.answers("test the model", &sheet, pace)?;
        let wrong: Vec<_> = controls.iter().zip(given).filter(|(control, given)| *given != Some(control.2)).collect();
        let with_a_yes = controls.iter().filter(|control| control.2 != Answer::Neither).count();
        let is_trusted =
            wrong.iter().all(|(_, given)| *given == Some(Answer::Neither)) && 2 * wrong.len() <= with_a_yes;
        if !is_trusted {
            (self.chat.tell)(Notice::Distrusted { wrong: wrong.len(), asked: controls.len() });
        }
        Ok(*self.is_trusted.get_or_init(|| is_trusted))
    }
}

impl Judge for LlmJudge {
    fn name(&self) -> &str {
        self.chat.name()
    }

    fn propose(&self, groups: &[Vec<&str>], _: Pace<'_>) -> Result<Vec<Vec<(usize, usize)>>, JudgeError> {
        Ok(groups.par_iter().map(|group| overlap::pairs(group)).collect())
    }

    fn affirm(&self, questions: &[&Question], pace: Pace<'_>) -> Result<Vec<bool>, JudgeError> {
        if !self.is_trusted(pace)? {
            return Ok(vec![false; questions.len()]);
        }
        let pairs = questions.iter().map(|question| (&*question.premise, &*question.hypothesis));
        let answers = self.answers("compare notes", &self.sheet(self.chat.instructions(), pairs)?, pace)?;
        let wanted = |question: &Question| match question.relation {
            Relation::Implies => Answer::Follows,
            Relation::Contradicts | Relation::Excludes => Answer::Excludes,
        };
        Ok(questions.iter().zip(answers).map(|(question, answer)| answer == Some(wanted(question))).collect())
    }
}
