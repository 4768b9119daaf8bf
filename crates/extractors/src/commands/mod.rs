//! What the commands that agents ran show: errors with their fix, and workflows.

mod catalog;
mod errors;
mod fixes;
mod shell;
mod workflows;

use std::collections::BTreeSet;

use dream_consolidate::{Extractor, ExtractorError, Learned};
use dream_transcript::{Body, Call, Event, Outcome, Session, Speaker};
use rustc_hash::FxHashMap;

use self::shell::Step;
use crate::phrases::Language;
use crate::statements;

/// No person types the very same prompts in more sessions than this; a schedule does.
const MOST_RETYPED_SESSIONS: usize = 10;

/// Learns recurring errors and converged workflows.
pub(crate) struct Commands;

/// What is remembered of one session's commands.
pub(crate) struct Work {
    recoveries: Vec<fixes::Recovery>,
    routine: workflows::Routine,
    objections: Objections,
    /// The language of the first prompt. A session with no person has none.
    language: Option<&'static Language>,
    /// A hash of the prompts, which the runs of a scheduled job share.
    job: Option<u64>,
}

/// A call that ran commands or edited a file.
struct Run<'a> {
    event: &'a Event,
    call: &'a Call,
    steps: Vec<Step>,
    /// Whether the person refused it, or answered it with a "no".
    rebuked: bool,
    /// Whether it is part of a recovery from an error.
    repairs: bool,
}

impl Run<'_> {
    fn worked(&self) -> bool {
        self.call.outcome == Outcome::Succeeded && !self.rebuked
    }
}

/// The words of what people said not to run, a set for each time that they said so.
#[derive(Default)]
struct Objections(BTreeSet<Vec<String>>);

impl Objections {
    /// Whether an objection names the step: by its program, its whole name, or one of its settings.
    fn forbid(&self, step: &Step) -> bool {
        let name: Vec<_> = step.name.split(' ').collect();
        self.0.iter().any(|words| {
            let is_said = |word: &str| words.iter().any(|said| said.trim_start_matches("./") == word);
            // "Don't run make clean" leaves `make test` alone; "don't use make" does not.
            let is_whole_program = words.last().is_some_and(|last| last == name[0]);
            is_whole_program
                || name.iter().take(2).chain(name.last()).all(|word| is_said(word))
                || step.words.iter().any(|word| word.len() > 2 && shell::is_setting(word) && is_said(word))
        })
    }
}

impl Extractor for Commands {
    type Observation = Work;

    fn name(&self) -> &str {
        "commands"
    }

    fn observe(&self, session: &Session) -> Result<Work, ExtractorError> {
        let (mut runs, objections) = runs(session);
        let recoveries = fixes::recoveries(session, &mut runs);
        let language = session.prompts().next().map(|(_, prompt)| Language::of(&prompt.text));
        let asker = if language.is_some() { Speaker::Person } else { Speaker::Injected };
        let prompts = session.messages().filter(|(_, message)| message.speaker == asker);
        let job = prompts.map(|(_, prompt)| statements::template(&prompt.text)).reduce(dream_language::combine);
        Ok(Work { recoveries, routine: workflows::Routine::of(session, &runs), objections, language, job })
    }

    fn conclude(&self, mut sessions: Vec<Work>) -> Result<Learned, ExtractorError> {
        let objections =
            Objections(sessions.iter_mut().flat_map(|work| std::mem::take(&mut work.objections.0)).collect());
        let language = Language::commonest(sessions.iter().filter_map(|work| work.language));
        let recoveries: Vec<_> = sessions.iter().flat_map(|work| &work.recoveries).collect();

        let mut runs_of_job: FxHashMap<Option<u64>, usize> = FxHashMap::default();
        sessions.iter().for_each(|work| *runs_of_job.entry(work.job).or_default() += 1);
        let is_scheduled = |work: &Work| match runs_of_job[&work.job] {
            runs if runs == 1 || work.job.is_none() => false,
            runs => runs > MOST_RETYPED_SESSIONS || work.language.is_none() || work.routine.is_one_command(),
        };
        let routines: Vec<_> = sessions.iter().filter(|work| !is_scheduled(work)).map(|work| &work.routine).collect();

        let mut insights = fixes::conclude(&recoveries, &objections, language);
        insights.extend(workflows::conclude(&routines, &objections, language));
        Ok(Learned { insights, retractions: Vec::new() })
    }
}

/// The session's runs, and what the person said against them.
fn runs(session: &Session) -> (Vec<Run<'_>>, Objections) {
    let mut runs: Vec<Run<'_>> = Vec::new();
    let mut objections = Objections::default();
    let mut turn_start = 0;
    for event in &session.events {
        match &event.body {
            Body::Call(call) => {
                let steps = call.command.as_deref().map(shell::steps).unwrap_or_default();
                if call.edits || !steps.is_empty() {
                    runs.push(Run { event, call, steps, rebuked: call.outcome == Outcome::Refused, repairs: false });
                }
            }
            Body::Message(message) if message.speaker == Speaker::Person => {
                let dissent = statements::dissent(&message.text);
                if let Some(last) = runs[turn_start..].last_mut() {
                    last.rebuked |= dissent.rebukes;
                }
                objections.0.extend(dissent.rejected);
                turn_start = runs.len();
            }
            Body::Message(_) | Body::Interruption => {}
        }
    }
    (runs, objections)
}

/// `text` as a Markdown code span.
fn code(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}
