//! Claude Code: one record a line, with a `uuid` that resumed and forked files keep.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Reader;
use super::blocks::Content;
use crate::Speaker;
use crate::builder::Builder;
use crate::json::Json;
use crate::records::Record;

const UUID_BYTES: usize = 36;

#[derive(Default)]
pub(super) struct ClaudeCode {
    /// The events of each prompt, by its parent. A second prompt under one parent is an edit of the first.
    prompts: FxHashMap<String, Range<usize>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    uuid: Json<'a>,
    parent_uuid: Json<'a>,
    #[serde(rename = "session_id")]
    streamed_session_id: Json<'a>,
    session_id: Json<'a>,
    forked_from: Json<'a>,
    timestamp: Json<'a>,
    cwd: Json<'a>,
    is_sidechain: Json<'a>,
    #[serde(rename = "parent_tool_use_id")]
    streamed_parent: Json<'a>,
    is_meta: Json<'a>,
    is_compact_summary: Json<'a>,
    is_api_error_message: Json<'a>,
    origin: Json<'a>,
    attachment: Json<'a>,
    custom_title: Json<'a>,
    message: Option<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    content: Option<Content<'a>>,
}

impl Reader for ClaudeCode {
    fn read(&mut self, record: &Record<'_>, out: &mut Builder) -> serde_json::Result<()> {
        let Some(line) = record.parse::<Line<'_>>(&["user", "assistant"])? else { return Ok(()) };
        let is_automatic = line.is_meta.is_true()
            || line.is_compact_summary.is_true()
            || line.is_api_error_message.is_true()
            || !matches!(line.origin.field("kind").word(), "" | "human" | "user");
        let content = line.message.and_then(|message| message.content);
        let (speaker, content) = match line.kind.word() {
            "user" => (Speaker::Person, content),
            "assistant" => (Speaker::Agent, content),
            "attachment" => (Speaker::Person, queued_prompt(line.attachment)),
            _ => (Speaker::Injected, None),
        };
        let session = line.session_id.or(line.streamed_session_id);
        out.link(session.word());
        out.entitle(line.custom_title);
        let Some(content) = content else { return Ok(()) };

        out.identify(session);

        out.link(line.forked_from.field("sessionId").word());
        out.locate(|| line.cwd.owned());
        // Other programs write this format too, and may number the records of each session from 1.
        let is_counter = line.uuid.is_set() && line.uuid.word().len() < UUID_BYTES;
        let id = Cow::from(line.uuid.word()) + if is_counter { line.timestamp.word() } else { "" };
        out.begin_record(record.line, &id, line.timestamp);
        out.at.sidechain = line.is_sidechain.is_true() || line.streamed_parent.is_set();
        let start = out.position();
        if content.report(if is_automatic { Speaker::Injected } else { speaker }, out)
            && line.kind.word() == "user"
            && out.position() > start
            && let Some(parent) = line.parent_uuid.owned()
            && let Some(edited) = self.prompts.insert(parent, start..out.position())
        {
            out.withdraw(edited);
        }
        Ok(())
    }
}

/// What the person typed while the agent was working.
fn queued_prompt(attachment: Json<'_>) -> Option<Content<'_>> {
    let [kind, mode, prompt] = attachment.get(["type", "commandMode", "prompt"]);
    (kind.word() == "queued_command" && matches!(mode.word(), "" | "prompt")).then(|| Content::parse(prompt))
}
