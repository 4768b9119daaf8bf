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
const MOST_CURES: usize = 8;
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
    /// The command ran again with these words added, or with these variables exported.
    Added(Vec<String>),
    /// The file of this name was edited.
    Edited(String),
}

/// The recoveries of a session. Marks the commands that were tried against an error, which are no part of a workflow.
pub(super) fn recoveries(session: &Session, runs: &mut [Run<'_>]) -> Vec<Recovery> {
    let mut found = Vec::new();
    for start in 0..runs.len() {
        let Some(failed) = runs[start].steps.last().filter(|_| runs[start].call.outcome == Outcome::Failed) else {
            continue;
        };
        let is_retry = |step: &Step| failed.is_run_by(step) || stands_in_for(step, failed);
        let retry = runs
            .iter()
            .enumerate()
            .skip(start + 1)
            .take(REACH)
            .find_map(|(end, run)| Some((end, run.steps.iter().position(is_retry)?)));
        let Some((end, position)) = retry else { continue };
        let recovery = recovery(session, &runs[start..=end], position);
        // An edit in between makes it the usual round of change and test.
        if !runs[start..end].iter().any(|run| run.call.edits) {
            let tried = if recovery.is_some() { start..end + 1 } else { start + 1..end };
            runs[tried].iter_mut().for_each(|run| run.repairs = true);
        }
        found.extend(recovery.filter(|_| found.len() < MOST_RECOVERIES));
    }
    found
}

/// `runs` lead from a failure to its next try, which is the step at `position` of the last.
fn recovery(session: &Session, runs: &[Run<'_>], position: usize) -> Option<Recovery> {
    let [first, between @ .., last] = runs else { return None };
    // What was tried before another failure did not help.
    let (failed, retry) = (first.steps.last()?, last.steps.get(position).filter(|_| last.worked())?);
    let remedy = |run: &Run<'_>, change, step: Option<&Step>, quote: &str| Remedy {
        change,
        step: step.cloned(),
        evidence: Evidence::new(session, run.event, quote),
    };
    let mut remedies = Vec::new();
    let earlier = between.iter().filter(|run| run.worked()).map(|run| (run, &run.steps[..]));
    for (run, steps) in earlier.chain([(last, &last.steps[..position])]) {
        if let Some(path) = run.call.path.as_deref().filter(|_| run.call.edits) {
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
            remedies.push(remedy(run, Change::Edited(name.to_owned()), None, path));
        }
        for step in steps.iter().filter(|step| !first.steps.contains(step) && !step.is_probe()) {
            let change = step
                .exports()
                .map_or_else(|| Change::Ran(step.lasting_text()), |variables| Change::Added(variables.to_vec()));
            remedies.push(remedy(run, change, Some(step), &step.text()));
        }
    }
    let added = added_words(failed, retry);
    if !added.is_empty() {
        remedies.push(remedy(last, Change::Added(added), Some(retry), &retry.text()));
    }
    let error = ErrorLine::find(&first.call.output).filter(|_| !remedies.is_empty())?;
    let failure = Evidence::new(session, first.event, format!("{} → {}", failed.text(), error.message));
    Some(Recovery { failed: failed.clone(), error, failure, remedies })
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
    let mut insights = Vec::new();
    for mut recoveries in by_error.into_values() {
        // Errors that read alike may have several causes, each with its own cure.
        for _ in 0..MOST_CURES {
            let Some(cure) = cure(&recoveries) else { break };
            let cured: Vec<_>;
            (cured, recoveries) = recoveries
                .into_iter()
                .partition(|recovery| cure.iter().all(|change| recovery.remedy(change).is_some()));
            insights.extend(fix(&cure, &cured, objections, language));
        }
    }
    insights
}

fn fix(cure: &[&Change], cured: &[&Recovery], objections: &Objections, language: &Language) -> Option<Insight> {
    if cured.iter().map(|recovery| &recovery.failure.session).collect::<BTreeSet<_>>().len() < SESSIONS_FOR_A_COMMAND {
        return None;
    }
    let mut actions = Vec::new();
    let mut essentials = Vec::new();
    for change in cure {
        let steps: Vec<_> = cured.iter().filter_map(|recovery| recovery.remedy(change)?.step.as_ref()).collect();
        if steps.iter().any(|step| step.is_reckless() || objections.forbid(step)) {
            return None;
        }
        let command = generalize(&steps.iter().map(|step| &step.words[..]).collect::<Vec<_>>());
        let export = steps.iter().find(|step| step.exports().is_some()).map(|step| step.text());
        let (wording, object, essential) = match change {
            Change::Ran(text) => ("run-first", &command, text.clone()),
            Change::Added(words) => match &export {
                Some(export) => ("run-first", export, words.join(" ")),
                None => ("run-instead", &command, words.join(" ")),
            },
            Change::Edited(file) => ("edit", file, file.clone()),
        };
        actions.push(language.word(wording, &[&code(object)]));
        essentials.push(essential);
    }

    let message = code(&common_message(&cured.iter().map(|recovery| &recovery.error).collect::<Vec<_>>()));
    let actions = actions.join(&language.word("then", &[]));
    let mut failed: Vec<_> = cured.first()?.failed.name.split(' ').collect();
    for recovery in cured {
        failed.truncate(
            recovery.failed.name.split(' ').zip(&failed).take_while(|(word, shared)| word == *shared).count(),
        );
    }
    let text = match failed.is_empty() {
        true => language.word("fix-any", &[&message, &actions]),
        false => language.word("fix", &[&code(&failed.join(" ")), &message, &actions]),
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
