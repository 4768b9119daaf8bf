//! Transcripts in, one line an event out.

mod files;
mod formats;
mod outcomes;
mod prompts;
mod repeats;

use dream_transcript::{Body, Input, Options, Reading, Session, read};
use serde_json::Value;

fn read_files(files: &[(&str, &str)]) -> Reading<Session> {
    let input = |&(name, text): &(&str, &str)| Input::Bytes { name: name.into(), bytes: text.into() };
    read(&files.iter().map(input).collect::<Vec<_>>(), Options::default(), |session| session).unwrap()
}

/// The one session in a text that reads without a remark.
#[track_caller]
fn session(text: &str) -> Session {
    let mut reading = read_files(&[("chat.jsonl", text)]);
    assert_eq!((reading.skipped, reading.warnings, reading.sessions.len()), (vec![], vec![], 1));
    reading.sessions.remove(0)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn outline(session: &Session) -> Vec<String> {
    let describe = |body: &Body| match body {
        Body::Message(message) => format!("{:?}: {}", message.speaker, message.text),
        Body::Call(call) => {
            let what = call.command.as_ref().unwrap_or(&call.tool);
            format!("{:?} `{what}` {}", call.outcome, call.output).trim_end().to_owned()
        }
        Body::Interruption => "Interruption".to_owned(),
    };
    session.events.iter().map(|event| describe(&event.body)).collect()
}

fn prompts(session: &Session) -> Vec<&str> {
    session.prompts().map(|(_, message)| message.text.as_str()).collect()
}
