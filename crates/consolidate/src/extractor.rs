//! What is learned from sessions, and the trait that learns it.

use dream_store::{ScopeId, Time};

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
    /// Whose note it is.
    pub scope: ScopeId,
    /// When it was last said or seen.
    pub time: Time,
    /// Whether the person said it to put something right ("no, it's X"), which counts as a stated change.
    pub corrects: bool,
    /// Code and names that it turns on. A stored entry that holds them all already says it, however it is worded.
    pub essentials: Vec<String>,
    /// The lines behind it.
    pub evidence: Vec<Evidence>,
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

/// A place in a transcript.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// The session's id.
    pub session: String,
    /// The transcript's path.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The words there, with secrets masked.
    pub quote: String,
}
