//! Codex rollouts. Only `response_item` records count: `event_msg` repeats them and `compacted` restates them.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Reader;
use super::blocks::Content;
use crate::Speaker;
use crate::builder::Builder;
use crate::json::Json;
use crate::records::Record;
use crate::tool::{self, Output, Status};

/// What an output says in place of an exit code while the command runs on.
const STILL_RUNNING: &str = "Process running with session ID ";

#[derive(Default)]
pub(super) struct Codex {
    has_header: bool,
    /// The call that started each process that is still running.
    processes: FxHashMap<String, String>,
    /// The same, by the id of a call that polls the process.
    polls: FxHashMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    timestamp: Json<'a>,
    payload: Option<Item<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    role: Json<'a>,
    content: Json<'a>,
    name: Json<'a>,
    arguments: Json<'a>,
    input: Json<'a>,
    action: Json<'a>,
    call_id: Json<'a>,
    output: Json<'a>,
}

impl Reader for Codex {
    fn read(&mut self, record: &Record<'_>, out: &mut Builder) -> serde_json::Result<()> {
        let Some(Line { kind, timestamp, payload }) = record.parse(&["response_item"])? else { return Ok(()) };
        if payload.is_none() || matches!(kind.word(), "session_meta" | "response_item") {
            out.begin_record(record.line, "", timestamp);
        }
        match (kind.word(), payload) {
            // A fork repeats its parent's header after its own.
            ("session_meta", _) if !self.has_header => self.header(record.json().field("payload"), out),
            ("response_item", Some(item)) => self.item(item, out),
            // The first rollouts had bare items under a bare header.
            ("", None) if !self.has_header => self.header(record.json(), out),
            (_, None) => self.item(serde_json::from_str(record.text())?, out),
            _ => {}
        }
        Ok(())
    }
}

impl Codex {
    fn header(&mut self, header: Json<'_>, out: &mut Builder) {
        let [id, cwd, source, forked_from, parent] =
            header.get(["id", "cwd", "source", "forked_from_id", "parent_thread_id"]);
        let subagent = source.field("subagent");
        for id in [id, forked_from, parent, subagent.field("thread_spawn").field("parent_thread_id")] {
            out.link(id.word());
        }
        out.identify(id);
        out.locate(|| cwd.owned());
        out.at.sidechain = subagent.is_set();
        self.has_header = true;
    }

    fn item(&mut self, item: Item<'_>, out: &mut Builder) {
        let Item { kind, role, content, name, arguments, input, action, call_id, output } = item;
        let id = call_id.word();
        match kind.word() {
            "message" => {
                let speaker = match role.word() {
                    "user" => Speaker::Person,
                    "assistant" => Speaker::Agent,
                    _ => Speaker::Injected,
                };
                Content::parse(content).report(speaker, out);
            }
            "function_call" if name.word() == "write_stdin" => {
                if let Some(call) = self.processes.get(Json(&arguments.text()).field("session_id").word()) {
                    self.polls.insert(id.to_owned(), call.clone());
                }
            }
            "function_call" | "custom_tool_call" => out.call(id, tool::call(name.word(), arguments.or(input))),
            "local_shell_call" => out.call(id, tool::call("local_shell", action)),
            "function_call_output" | "custom_tool_call_output" => {
                let call = self.polls.remove(id).unwrap_or_else(|| id.to_owned());
                match running_process(output) {
                    Some(process) => drop(self.processes.insert(process.to_owned(), call)),
                    None => out.result(&call, Status::Unstated, Output::Json(output)),
                }
            }
            _ => {}
        }
    }
}

fn running_process(output: Json<'_>) -> Option<&str> {
    let frame = &output.0[..output.0.floor_char_boundary(160)];
    frame.split_once(STILL_RUNNING)?.1.split(|c: char| !c.is_ascii_digit()).next()
}
