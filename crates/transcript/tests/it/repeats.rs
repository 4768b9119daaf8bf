//! Resumes, forks, snapshots and copies count once.

use serde_json::json;

use crate::formats::{chatgpt, claude, codex_prompt, with};
use crate::{lines, prompts, read_files};

#[test]
fn a_claude_code_fork_and_sub_agent_join_their_session() {
    let said = |session: &str, uuid, text| with(claude("user", uuid, json!(text)), "sessionId", session);
    let reading = read_files(&[
        ("agent.jsonl", &lines(&[with(said("s1", "9", "Search."), "isSidechain", true)])),
        ("fork.jsonl", &lines(&[said("s2", "1", "One."), said("s2", "2", "Two."), said("s2", "3", "Three.")])),
        ("other.jsonl", &lines(&[said("s3", "4", "One.")])),
        ("start.jsonl", &lines(&[said("s1", "1", "One."), said("s1", "2", "Two.")])),
    ]);
    assert_eq!(reading.sessions.len(), 2);
    let session = reading.sessions.iter().find(|session| session.id == "s1").unwrap();
    assert_eq!(prompts(session), ["One.", "Two.", "Three."]);
    let places: Vec<_> = session.events.iter().map(|event| (session.file_of(event), event.line)).collect();
    assert_eq!(places, [("start.jsonl", 1), ("start.jsonl", 2), ("fork.jsonl", 3), ("agent.jsonl", 1)]);
}

#[test]
fn a_fork_that_starts_in_the_middle_joins_its_session() {
    let said = |session: &str, uuid, text| with(claude("user", uuid, json!(text)), "sessionId", session);
    let whole = [with(said("s1", "1", "One."), "timestamp", "2026-03-01"), said("s1", "2", "Two.")];
    let reading = read_files(&[
        ("a.jsonl", &lines(&[said("s2", "2", "Two."), said("s2", "3", "Three.")])),
        ("b.jsonl", &lines(&whole)),
    ]);
    assert_eq!(reading.sessions.iter().map(prompts).collect::<Vec<_>>(), [["One.", "Two.", "Three."]]);
    assert_eq!(reading.files.len(), 2);
}

#[test]
fn ids_that_only_count_records_join_nothing() {
    let file = |id: &str, day: &str, text| {
        lines(&[with(with(claude("user", "1", json!(text)), "sessionId", id), "timestamp", day)])
    };
    let files = [file("a", "2026-03-01", "One."), file("b", "2026-03-01", "Two."), file("c", "2026-03-02", "One.")];
    assert_eq!(read_files(&[("a", &files[0]), ("b", &files[1]), ("c", &files[2])]).sessions.len(), 3);
}

#[test]
fn a_copied_history_without_ids_counts_once_but_a_repeated_prompt_twice() {
    let header = |payload| json!({"type": "session_meta", "payload": payload});
    let (again, stop) = (codex_prompt("Again."), codex_prompt("Stop."));
    let original = lines(&[header(json!({"id": "a"})), again.clone(), again.clone()]);
    let fork = lines(&[header(json!({"id": "b", "forked_from_id": "a"})), again.clone(), again, stop]);
    let reading = read_files(&[("b.jsonl", &fork), ("a.jsonl", &original)]);
    assert_eq!(reading.sessions.iter().map(prompts).collect::<Vec<_>>(), [["Again.", "Again.", "Stop."]]);
}

#[test]
fn a_pi_branch_joins_its_parent() {
    let said = |text| json!({"type": "message", "message": {"role": "user", "content": text}});
    let parent = lines(&[json!({"type": "session", "id": "p-1", "cwd": "/a"}), said("One.")]);
    let header = json!({"type": "session", "id": "p-2", "cwd": "/a", "branchedFrom": "/s/2026-03-02T10-00_p-1.jsonl"});
    let reading = read_files(&[("1.jsonl", &parent), ("2.jsonl", &lines(&[header, said("One."), said("Two.")]))]);
    assert_eq!(reading.sessions.iter().map(prompts).collect::<Vec<_>>(), [["One.", "Two."]]);
}

#[test]
fn the_fuller_of_two_exports_counts() {
    let (old, new) = (json!([chatgpt("a", "edit")]).to_string(), json!([chatgpt("a", "more")]).to_string());
    let reading = read_files(&[("old.json", &old), ("new.json", &new)]);
    assert_eq!(reading.sessions.iter().map(prompts).collect::<Vec<_>>(), [["I live in Braga.", "I have a dog."]]);
    assert_eq!(reading.skipped[0].to_string(), "old.json: its sessions are also in new.json");
}

#[test]
fn a_plain_snapshot_counts_once_and_the_same_words_on_another_day_twice() {
    let said = |day: u32, text| json!({"role": "user", "content": text, "timestamp": format!("2026-03-0{day}")});
    let reading = read_files(&[
        ("backup.jsonl", &lines(&[said(1, "One.")])),
        ("later.jsonl", &lines(&[said(2, "One.")])),
        ("whole.jsonl", &lines(&[said(1, "One."), said(1, "Two.")])),
    ]);
    assert_eq!(reading.sessions.iter().map(|session| &session.id).collect::<Vec<_>>(), ["whole", "later"]);
}
