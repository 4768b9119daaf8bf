//! Errors that recur, with the step after which they went away.

use std::collections::{BTreeMap, BTreeSet};

use dream_consolidate::{Evidence, Insight, InsightKind};
use dream_transcript::{Outcome, Session};

use super::errors::{ErrorLine, common_message};
use super::shell::{Step, generalize, is_setting};
use super::{Objections, Run, code};
use crate::phrases::Language;

/// The same error with the same cure in two sessions is rarely chance.
const SESSIONS_FOR_A_COMMAND: usize = 2;
/// Any work edits files between a failure and a success, so an edit needs more.
const SESSIONS_FOR_AN_EDIT: usize = 3;
/// Runs after a failure within which its cure is looked for. Later successes have too many possible causes.
const REACH: usize = 8;
/// Recoveries remembered of one session.
const MOST_RECOVERIES: usize = 64;

/// A command that failed and then worked.
pub(super) struct Recovery {
    failed: Step,
    error: ErrorLine,
    failure: Evidence,
    /// All that was done in between, in order. Which of it mattered shows only across sessions.
    remedies: Vec<Remedy>,
}

struct Remedy {
    change: Change,
    /// The command as it was run. An edit has none.
    step: Option<Step>,
    evidence: Evidence,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// This command ran first.
    Ran(String),
    /// The command ran again with these words added.
    Added(Vec<String>),
    /// The file of this name was edited.
    Edited(String),
}

/// The recoveries of a session. Marks the runs that made them up, which are no part of a workflow.
pub(super) fn recoveries(session: &Session, runs: &mut [Run<'_>]) -> Vec<Recovery> {
    let mut found = Vec::new();
    for start in 0..runs.len() {
        let Some((end, recovery)) = recovery_from(session, runs, start) else { continue };
        if recovery.remedies.iter().all(|remedy| remedy.step.is_some()) {
            runs[start..=end].iter_mut().for_each(|run| run.repairs = true);
        }
        if found.len() < MOST_RECOVERIES {
            found.push(recovery);
        }
    }
    found
}

fn recovery_from(session: &Session, runs: &[Run<'_>], start: usize) -> Option<(usize, Recovery)> {
    let first = &runs[start];
    let failed = first.steps.last().filter(|_| first.call.outcome == Outcome::Failed)?;
    let mut remedies = Vec::new();
    for (index, run) in runs.iter().enumerate().skip(start + 1).take(REACH) {
        let retry = run.steps.iter().position(|step| failed.is_run_by(step) || stands_in_for(step, failed));
        if run.call.outcome != Outcome::Succeeded || run.rebuked {
            // What was tried before another failure did not help.
            if retry.is_some() {
                return None;
            }
            continue;
        }
        let mut propose = |change, step: Option<&Step>, quote: &str| {
            remedies.push(Remedy { change, step: step.cloned(), evidence: Evidence::new(session, run.event, quote) });
        };
        if let Some(path) = run.call.path.as_deref().filter(|_| run.call.edits) {
            propose(Change::Edited(path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()), None, path);
        }
        for step in run.steps[..retry.unwrap_or(run.steps.len())].iter().filter(|step| !first.steps.contains(step)) {
            propose(Change::Ran(step.text()), Some(step), &step.text());
        }
        let Some(retry) = retry.map(|position| &run.steps[position]) else { continue };
        let added = added_words(failed, retry);
        if !added.is_empty() {
            propose(Change::Added(added), Some(retry), &retry.text());
        }
        let error = ErrorLine::find(&first.call.output).filter(|_| !remedies.is_empty())?;
        let failure = Evidence::new(session, first.event, format!("{} → {}", failed.text(), error.message));
        return Some((index, Recovery { failed: failed.clone(), error, failure, remedies }));
    }
    None
}

/// Whether `step` gives the arguments of `failed` to another program, as `python3 x.py` after `python x.py`.
fn stands_in_for(step: &Step, failed: &Step) -> bool {
    failed.words.len() > 1 && !step.is_routine() && step.words.ends_with(&failed.words[1..])
}

/// The settings that the retry added, and what it put before the program. Another target is no cure.
fn added_words(failed: &Step, retry: &Step) -> Vec<String> {
    let last_of_name = retry.name.rsplit(' ').next().unwrap_or_default();
    let name_end = retry.words.iter().position(|word| word.ends_with(last_of_name)).unwrap_or_default();
    let mut added = Vec::new();
    for (index, word) in retry.words.iter().enumerate().filter(|(_, word)| !failed.words.contains(word)) {
        if index <= name_end || is_setting(word) {
            added.push(word.clone());
        }
    }
    added
}

/// One insight for each error that the same change cured in several sessions.
pub(super) fn conclude(recoveries: &[&Recovery], objections: &Objections, language: &Language) -> Vec<Insight> {
    let mut by_error: BTreeMap<&str, Vec<&Recovery>> = BTreeMap::new();
    for recovery in recoveries {
        by_error.entry(&recovery.error.signature).or_default().push(recovery);
    }
    by_error.values().filter_map(|recoveries| fix(recoveries, objections, language)).collect()
}

fn fix(recoveries: &[&Recovery], objections: &Objections, language: &Language) -> Option<Insight> {
    let cure = cure(recoveries)?;
    let cured: Vec<_> =
        recoveries.iter().filter(|recovery| cure.iter().all(|change| recovery.remedy(change).is_some())).collect();
    let mut actions = Vec::new();
    let mut essentials = Vec::new();
    for change in &cure {
        let steps: Vec<_> = cured.iter().filter_map(|recovery| recovery.remedy(change)?.step.as_ref()).collect();
        if steps.iter().any(|step| step.is_reckless() || objections.forbid(step)) {
            return None;
        }
        let command = generalize(&steps.iter().map(|step| &step.words[..]).collect::<Vec<_>>());
        let (wording, object, essential) = match change {
            Change::Ran(text) => ("run-first", text, text.clone()),
            Change::Added(words) => ("run-instead", &command, words.join(" ")),
            Change::Edited(file) => ("edit", file, file.clone()),
        };
        actions.push(language.word(wording, &[&code(object)]));
        essentials.push(essential);
    }

    let message = code(&common_message(&cured.iter().map(|recovery| &recovery.error).collect::<Vec<_>>()));
    let actions = actions.join(&language.word("then", &[]));
    let failed = &cured.first()?.failed.name;
    let text = match cured.iter().all(|recovery| recovery.failed.name == *failed) {
        true => language.word("fix", &[&code(failed), &message, &actions]),
        false => language.word("fix-any", &[&message, &actions]),
    };
    let evidence = cured.iter().flat_map(|recovery| {
        let remedies = cure.iter().filter_map(|change| recovery.remedy(change));
        std::iter::once(&recovery.failure).chain(remedies.map(|remedy| &remedy.evidence))
    });
    Some(Insight { essentials, ..Insight::new(InsightKind::Fix, text, evidence.cloned().collect()) })
}

/// The changes that most sessions made, as the latest of them made them. Commands are preferred to edits.
fn cure<'a>(recoveries: &[&'a Recovery]) -> Option<Vec<&'a Change>> {
    let mut sessions: BTreeMap<&Change, BTreeSet<&str>> = BTreeMap::new();
    for recovery in recoveries {
        for remedy in &recovery.remedies {
            sessions.entry(&remedy.change).or_default().insert(&recovery.failure.session);
        }
    }
    let rank = |change: &Change| {
        let is_command = !matches!(change, Change::Edited(_));
        let needed = if is_command { SESSIONS_FOR_A_COMMAND } else { SESSIONS_FOR_AN_EDIT };
        let support = sessions[change].len();
        (support >= needed).then_some((support, is_command))
    };
    let best = sessions.keys().filter_map(|change| rank(change)).max()?;
    recoveries.iter().rev().find_map(|recovery| {
        let mut cure: Vec<_> =
            recovery.remedies.iter().map(|remedy| &remedy.change).filter(|change| rank(change) == Some(best)).collect();
        cure.dedup();
        (!cure.is_empty()).then_some(cure)
    })
}

impl Recovery {
    fn remedy(&self, change: &Change) -> Option<&Remedy> {
        self.remedies.iter().find(|remedy| remedy.change == *change)
    }
}
