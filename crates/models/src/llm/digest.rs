//! The few lines of a session that a lesson could rest on.

use dream_consolidate::{Evidence, Witness};
use dream_transcript::{Body, Call, Event, Outcome, Session, Speaker};

/// Characters that are kept of the agent's words, of a command and of an error.
const LONGEST_EXCERPT: usize = 200;
/// Failures that are shown of one session, counted from its end, where its outcome is.
const MOST_FAILURES: usize = 12;
/// Bytes of lines in one request, which with the prompt and the reply fits a context of 4,096 tokens.
const PAGE: usize = 4500;
const WORKED: &str = "then this worked: ";

/// One line of a digest, which is also what a lesson cites.
pub(super) type Line = Evidence;

/// What people typed, each time after the agent's last words, and each failed command with the next one that worked.
pub(super) fn lines(session: &Session) -> Vec<Line> {
    let has_failed = |call: &Call| call.outcome == Outcome::Failed && call.command.is_some();
    let mut failures_left = session.calls().filter(|(_, call)| has_failed(call)).count();
    let (mut lines, mut last_reply, mut is_broken) = (Vec::new(), None, false);
    let line = |event: &Event, text: &str| {
        Evidence::new(session, event, text.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    for event in session.events.iter().filter(|event| !event.sidechain) {
        match &event.body {
            Body::Message(message) if message.speaker == Speaker::Person => {
                lines.extend(last_reply.take().map(|(event, text)| line(event, end_of(text))));
                lines.extend(dream_extractors::own_words(&message.text).map(|sentence| line(event, sentence)));
            }
            Body::Message(message) if message.speaker == Speaker::Agent => last_reply = Some((event, &message.text)),
            Body::Call(call @ Call { command: Some(command), output, .. }) if has_failed(call) => {
                is_broken = failures_left <= MOST_FAILURES;
                failures_left -= 1;
                lines.extend(
                    is_broken.then(|| line(event, &format!("`{}` failed: {}", start_of(command), end_of(output)))),
                );
            }
            Body::Call(Call { command: Some(command), outcome: Outcome::Succeeded, .. }) if is_broken => {
                is_broken = false;
                lines.push(line(event, &format!("{WORKED}{}", start_of(command))));
            }
            _ => {}
        }
    }
    // A session in which nobody spoke is a scheduled job.
    if lines.iter().any(is_spoken) { lines } else { Vec::new() }
}

pub(super) fn is_spoken(line: &Line) -> bool {
    matches!(line.witness, Witness::Person(_))
}

/// The command of a line that tells of one that worked.
pub(super) fn remedy(line: &Line) -> Option<&str> {
    line.quote.strip_prefix(WORKED).filter(|_| line.witness == Witness::Tool)
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_EXCERPT)]
}

fn end_of(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_EXCERPT))..]
}

/// The lines in runs that each fit one request.
pub(super) fn pages(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
    let mut bytes = 0;
    lines.chunk_by(move |previous, next| {
        bytes += label(previous).len() + previous.quote.len() + size_of_val("99. : \n");
        let fits = bytes + next.quote.len() <= PAGE;
        if !fits {
            bytes = 0;
        }
        fits
    })
}

/// A page as the model sees it. No name, time or path of the session is in it.
pub(super) fn show(page: &[Line]) -> String {
    (1..).zip(page).map(|(number, line)| format!("{number}. {}: {}\n", label(line), line.quote)).collect()
}

fn label(line: &Line) -> &'static str {
    match line.witness {
        Witness::Person(_) => "person",
        Witness::Tool => "tool",
        Witness::Other => "agent",
    }
}
