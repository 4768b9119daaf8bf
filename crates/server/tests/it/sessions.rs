//! Importing sessions, and reading their events back.

use serde_json::{Value, json};

use crate::{Api, column, said, text};

#[test]
fn events_are_listed_and_streamed_by_time() {
    let api = Api::new();
    let events = json!([
        {"type": "span.unknown", "id": "a", "extra": [1]},
        {"type": "agent.thinking", "id": "b", "processed_at": "2026-03-01T12:00:00+01:00"},
        {"type": "agent.thinking", "id": "c", "processed_at": "2026-03-01T10:00:00Z"},
        {"type": "span.unknown", "id": "d", "processed_at": null},
    ]);
    let route =
        format!("/v1/sessions/{}/events", text(&api.post("/v1/sessions/import", json!({"events": events}))["id"]));
    let listed = api.list(&route, "");
    assert_eq!(column(&listed, "id"), ["c", "d", "a", "b"]);
    assert_eq!(
        (&listed[2]["extra"], text(&listed[2]["processed_at"])),
        (&json!([1]), "2026-03-01T12:00:00+01:00".into())
    );
    assert_eq!(column(&api.list(&route, "order=desc&types%5B%5D=span.unknown"), "id"), ["a", "d"]);
    assert_eq!(column(&api.list(&route, "created_at%5Bgt%5D=2026-03-01T10:00:00Z"), "id"), ["a", "b"]);

    let frames: String =
        listed.iter().map(|event| format!("event: {}\ndata: {event}\n\n", text(&event["type"]))).collect();
    assert_eq!(api.send("GET", &format!("{route}/stream"), &[], "").body(), &frames);
}

#[test]
fn a_bad_event_stores_nothing() {
    let api = Api::new();
    for bad in [
        json!("text"),
        json!({"type": "user.message", "content": "text"}),
        json!({"type": "agent.tool_use", "name": "bash"}),
        json!({"type": "x", "processed_at": "today"}),
        json!({"type": "x\ndata: forged"}),
    ] {
        assert_eq!(
            api.refusal("POST", "/v1/sessions/import", json!({"events": [said("Hi."), bad]})),
            "invalid_request_error"
        );
    }
    assert_eq!(api.list("/v1/sessions", ""), [Value::Null; 0]);
}
