//! A conclusion, with the questions that would prove it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Judge, JudgeError, Pace, Question, Relation};

pub(super) struct Case<T> {
    pub conclusion: T,
    /// Each must be affirmed. The likeliest to fail comes first.
    pub questions: Vec<Question>,
}

impl Question {
    /// Models were taught on plain text, so emphasis and code marks are left out.
    pub(super) fn new(premise: &str, relation: Relation, hypothesis: &str) -> Self {
        let plain = |text: &str| text.replace("**", "").replace('`', "").trim_end_matches(';').to_owned();
        Self { premise: plain(premise), relation, hypothesis: plain(hypothesis) }
    }
}

/// The conclusions whose questions the judge all affirms. It is asked in rounds, and nothing twice or after a no.
pub(super) fn prove<T>(mut cases: Vec<Case<T>>, judge: &dyn Judge, pace: Pace<'_>) -> Result<Vec<T>, JudgeError> {
    let mut answers: FxHashMap<Question, bool> = FxHashMap::default();
    loop {
        cases.retain(|case| case.questions.iter().all(|question| answers.get(question) != Some(&false)));
        let mut asked = FxHashSet::default();
        let next = cases.iter().filter_map(|case| case.questions.iter().find(|&next| !answers.contains_key(next)));
        let round: Vec<_> = next.filter(|&question| asked.insert(question)).collect();
        if round.is_empty() {
            return Ok(cases.into_iter().map(|case| case.conclusion).collect());
        }
        let given = judge.affirm(&round, pace)?;
        if given.len() != round.len() {
            return Err(format!("it gave {} answers to {} questions", given.len(), round.len()).into());
        }
        answers.extend(round.into_iter().cloned().zip(given));
    }
}
