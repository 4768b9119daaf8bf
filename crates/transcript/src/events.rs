//! Writes a session as Managed Agents events, the form in which the HTTP API takes sessions.

use serde_json::{Map, Value, json};

use crate::{Body, Call, Event, Outcome, Session, Speaker};

impl Session {
    /// The session as Managed Agents events, which [`read`](crate::read) turns back into the same events.
    ///
    /// What that format has no field for is kept under `source`.
    pub fn to_managed_events(&self) -> Vec<Value> {
        let mut events = Vec::new();
        for (index, event) in self.events.iter().enumerate() {
            let mut add = |mut value: Value, source: &[(&str, Value)]| {
                value["processed_at"] = json!(event.time.map(|time| time.to_rfc3339()));
                let source = self.source_of(event, events.is_empty(), source);
                if !source.is_empty() {
                    value["source"] = source.into();
                }
                events.push(value);
            };
            match &event.body {
                Body::Interruption => add(json!({"type": "user.interrupt"}), &[]),
                Body::Message(message) => {
                    let kind = match message.speaker {
                        Speaker::Person => "user.message",
                        Speaker::Agent => "agent.message",
                        Speaker::Injected => "system.message",
                    };
                    let source = [("name", json!(message.name)), ("user_id", json!(message.user))];
                    add(json!({"type": kind, "content": text(&message.text)}), &source);
                }
                Body::Call(call) => {
                    let id = format!("sevt_call_{index}");
                    add(json!({"type": "agent.tool_use", "id": id, "name": call.tool, "input": input(call)}), &[]);
                    if call.outcome != Outcome::Unknown {
                        let is_error = call.outcome != Outcome::Succeeded;
                        let content = text(&call.output);
                        let result = json!({"type": "agent.tool_result", "tool_use_id": id, "is_error": is_error, "content": content});
                        add(result, &[("outcome", call.outcome.name().into())]);
                    }
                }
            }
        }
        events
    }

    fn source_of(&self, event: &Event, is_first: bool, particular: &[(&str, Value)]) -> Map<String, Value> {
        let general = [
            ("project", json!(self.project.as_ref().filter(|_| is_first))),
            ("sidechain", json!(event.sidechain.then_some(true))),
            ("undated", json!(event.time.is_none().then_some(true))),
        ];
        let fields = general.iter().chain(particular).filter(|(_, value)| !value.is_null());
        fields.map(|(key, value)| ((*key).to_owned(), value.clone())).collect()
    }
}

fn text(text: &str) -> Value {
    if text.is_empty() { json!([]) } else { json!([{"type": "text", "text": text}]) }
}

fn input(call: &Call) -> Map<String, Value> {
    let fields = [("command", &call.command), ("file_path", &call.path)];
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.clone()?.into()))).collect()
}
