//! What is learned from sessions, and the trait that learns it.

use dream_store::{ScopeId, Time, TimeSource};
use dream_transcript::{Body, Event, Session, Speaker, Timestamp};

/// Why an extractor could not do its work. It fails the run.
pub type ExtractorError = Box<dyn std::error::Error + Send + Sync>;

/// Learns from sessions in two steps, so that no more than one session a thread is ever in memory.
pub trait Extractor: Sync {
    /// The little that is remembered of one session.
    type Observation: Send + 'static;

    /// What the change log and error messages call this extractor.
    fn name(&self) -> &str;

    /// Reads one session. Calls run in parallel and in no order, and a result may be dropped unused.
    fn observe(&self, session: &Session) -> Result<Self::Observation, ExtractorError>;

    /// Proposes notes from the observations of one scope, oldest session first. The caller fills in the scope.
    fn conclude(&self, observations: Vec<Self::Observation>) -> Result<Learned, ExtractorError>;
}

/// All that the sessions taught.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    /// Proposed notes, in a deterministic order.
    pub insights: Vec<Insight>,
    /// Requests to forget.
    pub retractions: Vec<Retraction>,
}

/// A proposed note.
#[derive(Clone, Debug)]
pub struct Insight {
    /// A whole sentence that makes sense alone.
    pub text: String,
    /// What sort of note it is.
    pub kind: InsightKind,
    /// Whose note it is.
    pub scope: ScopeId,
    /// When it was last said or seen.
    pub time: Time,
    /// Whether the person said it to put something right ("no, it's X"), which counts as a stated change.
    pub corrects: bool,
    /// Code and names that it turns on. A stored entry that holds them all already says it, however it is worded.
    pub essentials: Vec<String>,
    /// The heading to file it under, where the user asked for the output to be organised.
    pub topic: Option<String>,
    /// The name of the extractor that proposed it.
    pub extractor: String,
    /// The lines behind it.
    pub evidence: Vec<Evidence>,
}

impl Insight {
    /// An insight that is as new as its latest evidence.
    pub fn new(kind: InsightKind, text: impl Into<String>, evidence: Vec<Evidence>) -> Self {
        Self {
            text: text.into(),
            kind,
            scope: ScopeId::default(),
            time: time_of(evidence.iter().filter_map(|evidence| evidence.time).max()),
            corrects: false,
            essentials: Vec::new(),
            topic: None,
            extractor: String::new(),
            evidence,
        }
    }
}

/// The sorts of insight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InsightKind {
    /// Something that lasts, about the person or the project.
    Fact,
    /// Something that happened, or will, in the person's life.
    Event,
    /// How the person wants things done.
    Preference,
    /// An error that recurs, and the step after which it went away.
    Fix,
    /// Commands that keep succeeding.
    Workflow,
}

impl InsightKind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Fact, Self::Event, Self::Preference, Self::Fix, Self::Workflow];

    /// The name in the change log and in the extractor protocol.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fact => "fact",
            Self::Event => "event",
            Self::Preference => "preference",
            Self::Fix => "fix",
            Self::Workflow => "workflow",
        }
    }

    /// The kind that has this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// A person's request to forget something. It removes what was stored or said before it.
#[derive(Clone, Debug)]
pub struct Retraction {
    /// What to forget, in the person's words: "my salary", "I'm interviewing at the bank".
    pub topic: String,
    /// Whose notes it is about.
    pub scope: ScopeId,
    /// When it was asked.
    pub time: Time,
    /// Where it was asked.
    pub evidence: Evidence,
}

impl Retraction {
    /// A request made at the time of its evidence.
    pub fn new(topic: impl Into<String>, evidence: Evidence) -> Self {
        Self { topic: topic.into(), scope: ScopeId::default(), time: time_of(evidence.time), evidence }
    }
}

/// A place in a transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The session's id.
    pub session: String,
    /// The transcript's path.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The words there, with secrets masked.
    pub quote: String,
    /// When they were written.
    pub time: Option<Timestamp>,
    /// Whose words they are.
    pub witness: Witness,
}

impl Evidence {
    /// Cites `quote` as words of `event`.
    pub fn new(session: &Session, event: &Event, quote: impl Into<String>) -> Self {
        let witness = match &event.body {
            Body::Message(message) if message.speaker == Speaker::Person => {
                Witness::Person(message.name.as_ref().or(message.user.as_ref()).or(session.user.as_ref()).cloned())
            }
            Body::Call(_) => Witness::Tool,
            Body::Message(_) | Body::Interruption => Witness::Other,
        };
        Self {
            session: session.id.clone(),
            file: session.file_of(event).to_owned(),
            line: event.line,
            quote: quote.into(),
            time: event.time,
            witness,
        }
    }
}

/// Whose words a piece of evidence quotes, which limits what it can prove.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Witness {
    /// A person, by name if the transcript has one. Only they make a fact or a preference.
    Person(Option<String>),
    /// A tool call or its output, which shows what happened.
    Tool,
    /// The agent or the harness, which proves nothing alone.
    #[default]
    Other,
}

fn time_of(timestamp: Option<Timestamp>) -> Time {
    timestamp.map_or(Time::UNKNOWN, |time| Time::instant(time.timestamp_micros(), TimeSource::Field))
}
