//! Asks a language model about pairs of sentences, once it has shown that it can tell.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use dream_consolidate::{Judge, JudgeError, Pace, Question, Relation};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::chat::{Chat, Notice, Task, object};
use super::client::Request;
use super::overlap;
use crate::Error;

const PROMPT: &str = include_str!("../../data/judge.md");
const JOIN_PROMPT: &str = include_str!("../../data/join.md");
/// Pairs in one request. Their numbers have one digit, so that the schema lists them in order.
const BATCH: usize = 8;
const TOKENS_PER_ANSWER: u64 = 10;
const TOKENS_PER_JOIN: u64 = 50;
const LONGEST_JOIN: usize = 400;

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

#[derive(Serialize, Deserialize)]
struct Joined {
    note: String,
}

impl LlmJudge {
    pub(crate) fn new(chat: Arc<Chat>) -> Self {
        Self { chat, is_trusted: OnceLock::new() }
    }

    /// Answers are cached by pair, so that a store that has changed a little costs little.
    fn answers<'a>(
        &self,
        purpose: &'static str,
        instructions: &str,
        pairs: impl Iterator<Item = (&'a str, &'a str)>,
        pace: Pace<'_>,
    ) -> Result<Vec<Option<Answer>>, Error> {
        let system = Chat::system(PROMPT, instructions);
        // As JSON, a sentence cannot pass for the next item.
        let item = |(premise, hypothesis)| format!("premise: {}\nhypothesis: {}\n", json!(premise), json!(hypothesis));
        let items: Vec<_> = pairs.map(item).collect();
        let keys: Vec<_> = items.iter().map(|item| self.chat.key(&system, item)).collect();
        let new = self.chat.unanswered::<Answer>(&keys)?;
        let batches: Vec<_> = new.chunks(BATCH).collect();
        let answer = json!({"type": "string", "enum": [Answer::Follows, Answer::Excludes, Answer::Neither]});
        let request = |batch: &&[usize]| Request {
            system: system.clone(),
            user: (1..).zip(*batch).map(|(number, &at)| format!("{number}.\n{}", items[at])).collect(),
            schema: object((1..=batch.len()).map(|number| (number.to_string(), answer.clone()))),
            reply_tokens: TOKENS_PER_ANSWER * batch.len() as u64,
        };
        let requests: Vec<_> = batches.iter().map(request).collect();
        self.chat.send(purpose, &requests, pace, |batch, reply: BTreeMap<usize, Answer>| {
            (1..).zip(batches[batch]).map(|(number, &at)| Some((keys[at], *reply.get(&number)?))).collect()
        })?;
        self.chat.recall(&keys)
    }

    fn is_trusted(&self, pace: Pace<'_>) -> Result<bool, Error> {
        if let Some(&is_trusted) = self.is_trusted.get() {
            return Ok(is_trusted);
        }
        let Controls { controls } =
            toml::from_str(include_str!("../../data/controls.toml")).expect("the controls are valid");
        let pairs = controls.iter().map(|(premise, hypothesis, _)| (&**premise, &**hypothesis));
        let given = self.answers("test the model", "", pairs, pace)?;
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
        let answers = self.answers("compare notes", self.chat.instructions(), pairs, pace)?;
        let wanted = |question: &Question| match question.relation {
            Relation::Implies | Relation::MayImply => Answer::Follows,
            Relation::Contradicts | Relation::Excludes => Answer::Excludes,
        };
        Ok(questions.iter().zip(answers).map(|(question, answer)| answer == Some(wanted(question))).collect())
    }

    fn join(&self, groups: &[Vec<&str>], pace: Pace<'_>) -> Result<Vec<String>, JudgeError> {
        if groups.is_empty() || !self.is_trusted(pace)? {
            return Ok(Vec::new());
        }
        let schema = object([("note".into(), json!({"type": "string", "maxLength": LONGEST_JOIN}))]);
        let task = Task { purpose: "join notes", prompt: JOIN_PROMPT, schema, reply_tokens: TOKENS_PER_JOIN };
        let replies =
            self.chat.each::<Joined>(&task, groups.iter().map(|notes| json!(notes).to_string()).collect(), pace)?;
        Ok(replies
            .into_iter()
            .map(|reply| reply.map(|joined| joined.note.trim().to_owned()).unwrap_or_default())
            .collect())
    }
}
