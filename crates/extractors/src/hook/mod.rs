//! Any program as an extractor, over JSON lines.

mod process;
mod protocol;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::ExitStatus;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use dream_consolidate::{Evidence, Extractor, ExtractorError, Insight, InsightKind, Learned, Retraction};
use dream_transcript::Session;

use self::protocol::{Proposal, SessionLine};

/// The `kind` of a proposal that asks to forget.
const FORGET: &str = "forget";

/// A shell command that reads sessions on its standard input and prints proposals. It runs once for each scope.
pub struct Hook {
    command: String,
    timeout: Duration,
    /// Sessions wait here, out of memory, until their order and their scopes are known.
    spool: Mutex<Option<File>>,
}

/// Where a session lies in a [`Hook`]'s spool.
pub struct Spooled {
    id: String,
    start: u64,
    length: usize,
}

#[derive(Debug, thiserror::Error)]
enum HookError {
    #[error("it ended badly ({status}){complaint}")]
    Failed { status: ExitStatus, complaint: String },
    #[error("it did not finish within {0:?} and was stopped")]
    TimedOut(Duration),
    #[error("it printed more than {} MiB", process::MOST_OUTPUT >> 20)]
    TooMuchOutput,
    #[error("line {line} of its output is not a proposal: {problem}")]
    BadLine { line: usize, problem: String },
    #[error("it could not be run: {0}")]
    Io(#[from] io::Error),
}

impl Hook {
    /// Long enough for a script on gigabytes of sessions. One that calls a model may need more.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// A hook whose every run must end within `timeout`.
    pub fn new(command: &str, timeout: Duration) -> Self {
        Self { command: command.to_owned(), timeout, spool: Mutex::new(None) }
    }

    fn with_spool<T>(&self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        match &mut *self.spool.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(spool) => action(spool),
            absent => action(absent.insert(tempfile::tempfile()?)),
        }
    }

    fn line_of(&self, session: &Spooled) -> io::Result<Vec<u8>> {
        self.with_spool(|spool| {
            let mut line = vec![0; session.length];
            spool.seek(SeekFrom::Start(session.start))?;
            spool.read_exact(&mut line)?;
            Ok(line)
        })
    }

    fn proposals(&self, sessions: &[Spooled]) -> Result<Vec<Proposal>, HookError> {
        let mut input = tempfile::tempfile()?;
        for session in sessions {
            input.write_all(&self.line_of(session)?)?;
        }
        input.rewind()?;
        let output = process::run(&self.command, input, self.timeout)?;
        let output = String::from_utf8_lossy(&output);
        let lines =
            (1..).zip(output.trim_start_matches('\u{feff}').lines()).filter(|(_, text)| !text.trim().is_empty());
        let parse = |text| match serde_json::from_str::<Proposal>(text) {
            Ok(proposal) if proposal.kind == FORGET || InsightKind::named(&proposal.kind).is_some() => Ok(proposal),
            Ok(Proposal { kind, .. }) => Err(format!(
                "the kind {kind:?} is none of {}, {FORGET}",
                InsightKind::ALL.map(InsightKind::name).join(", ")
            )),
            Err(error) => Err(error.to_string()),
        };
        lines
            .map(|(line, text)| {
                parse(text)
                    .map_err(|problem| HookError::BadLine { line, problem: dream_secrets::mask(&problem).into_owned() })
            })
            .collect()
    }

    /// The cited events by session and index. Each cited session is read once.
    fn cited<'a>(
        &self,
        sessions: &[Spooled],
        proposals: &'a [Proposal],
    ) -> Result<BTreeMap<&'a str, BTreeMap<usize, Option<Evidence>>>, ExtractorError> {
        let mut cited: BTreeMap<&str, BTreeMap<_, _>> = BTreeMap::new();
        for citation in proposals.iter().flat_map(|proposal| &proposal.evidence) {
            cited.entry(&citation.session).or_default().insert(citation.event, None);
        }
        for session in sessions {
            if let Some(events) = cited.get_mut(session.id.as_str()) {
                let line: SessionLine<'_> = serde_json::from_slice(&self.line_of(session)?)?;
                events.iter_mut().for_each(|(&index, evidence)| *evidence = line.evidence(index));
            }
        }
        Ok(cited)
    }
}

impl Extractor for Hook {
    type Observation = Spooled;

    fn name(&self) -> &str {
        &self.command
    }

    fn observe(&self, session: &Session) -> Result<Spooled, ExtractorError> {
        let mut line = serde_json::to_vec(&SessionLine::new(session))?;
        line.push(b'\n');
        let start = self.with_spool(|spool| {
            let start = spool.seek(SeekFrom::End(0))?;
            spool.write_all(&line).map(|()| start)
        })?;
        Ok(Spooled { id: session.id.clone(), start, length: line.len() })
    }

    fn conclude(&self, sessions: Vec<Spooled>) -> Result<Learned, ExtractorError> {
        let proposals = self.proposals(&sessions)?;
        let cited = self.cited(&sessions, &proposals)?;
        let mut learned = Learned::default();
        for Proposal { kind, text, evidence, corrects, essentials } in &proposals {
            // One invented citation spoils the rest, and the checks then decline the proposal for want of evidence.
            let evidence: Option<Vec<_>> =
                evidence.iter().map(|citation| cited[citation.session.as_str()][&citation.event].clone()).collect();
            let mut evidence = evidence.unwrap_or_default();
            match InsightKind::named(kind) {
                Some(kind) => learned.insights.push(Insight {
                    corrects: *corrects,
                    essentials: essentials.clone(),
                    ..Insight::new(kind, text, evidence)
                }),
                None => learned.retractions.push(Retraction::new(text, evidence.pop().unwrap_or_default())),
            }
        }
        Ok(learned)
    }
}
