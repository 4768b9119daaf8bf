//! Codex rollouts. Only `response_item` records count: `event_msg` repeats them and `compacted` restates them.

use rustc_hash::FxHashMap;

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

impl Reader for Codex {
    fn read(&mut self, record: &Record<'_>, out: &mut Builder) -> serde_json::Result<()> {
        let [kind, time, payload] = record.json().try_get(["type", "timestamp", "payload"])?;
        match kind.word() {
            // A fork repeats its parent's header after its own.
            "session_meta" if !self.has_header => {
                out.begin_record(record.line, "", time);
                self.header(payload, out);
            }
            "response_item" => {
                out.begin_record(record.line, "", time);
                self.item(payload, out);
            }
            // The first rollouts had bare items under a bare header.
            kind if !payload.is_set() => {
                out.begin_record(record.line, "", time);
                if kind.is_empty() && !self.has_header {
                    self.header(record.json(), out)
                } else {
                    self.item(record.json(), out)
                }
            }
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

    fn item(&mut self, item: Json<'_>, out: &mut Builder) {
        let [kind, role, content, name, arguments, input, action, id, output] =
            item.get(["type", "role", "content", "name", "arguments", "input", "action", "call_id", "output"]);
        let id = id.word();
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
