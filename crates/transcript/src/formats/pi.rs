//! pi and OpenClaw: a header, then entries that form a tree. The last entry is the leaf of the live branch.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Reader;
use super::blocks::Content;
use crate::builder::Builder;
use crate::json::Json;
use crate::records::Record;
use crate::tool::{self, Output, Status};
use crate::{Outcome, Speaker};

#[derive(Default)]
pub(super) struct Pi {
    entries: Vec<Entry>,
    by_id: FxHashMap<String, usize>,
}

struct Entry {
    parent: Option<usize>,
    events: Range<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    id: Json<'a>,
    parent_id: Json<'a>,
    timestamp: Json<'a>,
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Json<'a>,
    content: Option<Content<'a>>,
    provenance: Json<'a>,
    stop_reason: Json<'a>,
    tool_call_id: Json<'a>,
    is_error: Json<'a>,
    details: Json<'a>,
    command: Json<'a>,
    output: Json<'a>,
    exit_code: Json<'a>,
    cancelled: Json<'a>,
}

impl Reader for Pi {
    fn read(&mut self, record: &Record<'_>, out: &mut Builder) -> serde_json::Result<()> {
        let Some(Line { kind, id, parent_id: parent, timestamp: time, message }) = record.parse(&["message"])? else {
            return Ok(());
        };
        let start = out.position();
        // Ids are short, so the time keeps apart those that two branched files drew by chance.
        let key = if id.is_set() { [id.word(), time.word()].concat() } else { String::new() };
        out.begin_record(record.line, &key, time);
        match kind.word() {
            "session" => header(record.json(), out),
            "session_info" => out.entitle(record.json().field("name")),
            "message" => self::message(message, out),
            _ => {}
        }
        if id.is_set() {
            // An entry whose parent is not in the file follows the one before it.
            let parent = self.by_id.get(parent.word()).copied().or(self.entries.len().checked_sub(1));
            self.by_id.insert(id.word().to_owned(), self.entries.len());
            self.entries.push(Entry { parent, events: start..out.position() });
        }
        Ok(())
    }

    fn end(&mut self, out: &mut Builder) {
        let mut live = self.entries.len().checked_sub(1);
        for (index, entry) in self.entries.iter().enumerate().rev() {
            if live == Some(index) {
                live = entry.parent;
            } else {
                out.withdraw(entry.events.clone());
            }
        }
    }
}

fn header(header: Json<'_>, out: &mut Builder) {
    let [id, cwd, branched_from, parent] = header.get(["id", "cwd", "branchedFrom", "parentSession"]);
    out.identify(id);
    out.link(id.word());
    // The parent is given as a path that ends in `TIME_ID.jsonl` or `ID.jsonl`.
    let parent = branched_from.or(parent).word().trim_end_matches(".jsonl");
    out.link(parent.rsplit(['/', '\\', '_']).next().unwrap_or_default());
    out.locate(|| cwd.owned());
}

fn message(message: Message<'_>, out: &mut Builder) {
    let Message { role, provenance, stop_reason, tool_call_id: call, is_error, details, .. } = message;
    let content = message.content.unwrap_or_default();
    match role.word() {
        "user" => {
            let is_relayed = !matches!(provenance.field("kind").word(), "" | "external_user");
            content.report(if is_relayed { Speaker::Injected } else { Speaker::Person }, out);
        }
        "assistant" => {
            content.report(Speaker::Agent, out);
            if stop_reason.word() == "aborted" {
                out.interruption();
            }
        }
        "toolResult" => {
            // OpenClaw's shell reports success whatever the command did, and gives the exit code beside it.
            let [code, state] = details.get(["exitCode", "status"]);
            let failed = is_error.is_true() || !matches!(code.word(), "" | "0") || state.word() == "error";
            out.result(call.word(), if failed { Status::Error } else { Status::Ok }, content.output());
        }
        "bashExecution" => {
            let Message { command, output, exit_code: code, cancelled, .. } = message;
            let status = match code.word() {
                _ if cancelled.is_true() => Status::Known(Outcome::Refused),
                "0" => Status::Ok,
                "" => Status::Unstated,
                _ => Status::Error,
            };
            out.call("", tool::shell_call(&command.text()));
            out.result("", status, Output::Json(output));
        }
        _ => {}
    }
}
