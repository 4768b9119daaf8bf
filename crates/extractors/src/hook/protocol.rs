//! The JSON lines that an external extractor reads and writes. `docs/extractors.md` describes them.

use std::borrow::Cow;

use dream_consolidate::{Evidence, Witness};
use dream_transcript::{Body, Event, Outcome, Session, Speaker, Timestamp};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// One line of the program's input. It is read back to look up what a proposal cites.
#[derive(Serialize, Deserialize)]
pub(super) struct SessionLine<'a> {
    version: u32,
    id: Cow<'a, str>,
    format: Cow<'a, str>,
    project: Option<Cow<'a, str>>,
    title: Option<Cow<'a, str>>,
    user: Option<Cow<'a, str>>,
    events: Vec<EventRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
struct EventRecord<'a> {
    index: usize,
    #[serde(flatten)]
    body: BodyRecord<'a>,
    time: Option<Timestamp>,
    file: Cow<'a, str>,
    line: u32,
    sidechain: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum BodyRecord<'a> {
    Person {
        name: Option<Cow<'a, str>>,
        text: Cow<'a, str>,
    },
    Agent {
        text: Cow<'a, str>,
    },
    Injected {
        text: Cow<'a, str>,
    },
    Call {
        tool: Cow<'a, str>,
        command: Option<Cow<'a, str>>,
        path: Option<Cow<'a, str>>,
        edits: bool,
        outcome: Cow<'a, str>,
        output: Cow<'a, str>,
    },
    Interruption,
}

/// One line of the program's output.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Proposal {
    pub kind: String,
    pub text: String,
    pub evidence: Vec<Citation>,
    #[serde(default)]
    pub corrects: bool,
    #[serde(default)]
    pub essentials: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Citation {
    pub session: String,
    pub event: usize,
}

impl<'a> SessionLine<'a> {
    pub fn new(session: &'a Session) -> Self {
        let events = session.events.iter().enumerate().map(|(index, event)| EventRecord {
            index,
            body: BodyRecord::new(session, event),
            time: event.time,
            file: session.file_of(event).into(),
            line: event.line,
            sidechain: event.sidechain,
        });
        Self {
            version: VERSION,
            id: session.id.as_str().into(),
            format: session.format.name().into(),
            project: borrow(&session.project),
            title: borrow(&session.title),
            user: borrow(&session.user),
            events: events.collect(),
        }
    }

    /// The event at `index`, quoted whole.
    pub fn evidence(&self, index: usize) -> Option<Evidence> {
        let event = self.events.get(index)?;
        let (witness, quote) = match &event.body {
            BodyRecord::Person { name, text } => {
                (Witness::Person(name.as_deref().map(str::to_owned)), text.to_string())
            }
            BodyRecord::Agent { text } | BodyRecord::Injected { text } => (Witness::Other, text.to_string()),
            BodyRecord::Call { tool, command, path, output, .. } => {
                let what = command.as_ref().or(path.as_ref()).unwrap_or(tool);
                (Witness::Tool, if output.is_empty() { what.to_string() } else { format!("{what} → {output}") })
            }
            BodyRecord::Interruption => (Witness::Other, String::new()),
        };
        Some(Evidence {
            session: self.id.to_string(),
            file: event.file.to_string(),
            line: event.line,
            quote,
            time: event.time,
            witness,
        })
    }
}

impl<'a> BodyRecord<'a> {
    fn new(session: &'a Session, event: &'a Event) -> Self {
        match &event.body {
            Body::Message(message) => {
                let text = message.text.as_str().into();
                match message.speaker {
                    Speaker::Person => Self::Person {
                        name: borrow(&message.name).or(borrow(&message.user)).or(borrow(&session.user)),
                        text,
                    },
                    Speaker::Agent => Self::Agent { text },
                    Speaker::Injected => Self::Injected { text },
                }
            }
            Body::Call(call) => Self::Call {
                tool: call.tool.as_str().into(),
                command: borrow(&call.command),
                path: borrow(&call.path),
                edits: call.edits,
                outcome: outcome_name(call.outcome).into(),
                output: call.output.as_str().into(),
            },
            Body::Interruption => Self::Interruption,
        }
    }
}

fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Unknown => "unknown",
        Outcome::Succeeded => "succeeded",
        Outcome::Failed => "failed",
        Outcome::Refused => "refused",
        Outcome::HarnessError => "harness-error",
    }
}

fn borrow(text: &Option<String>) -> Option<Cow<'_, str>> {
    text.as_deref().map(Cow::Borrowed)
}
