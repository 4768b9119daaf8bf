//! External programs as extractors.

use std::time::Duration;

use dream_extractors::{Directions, Error, Hook, Learner, Learning};
use dream_store::ScopeId;

use crate::script::{learn_with, sessions, texts};

const SCRIPT: &str = "person: Decision: invoices are numbered by year.\n! make pdf ⇒ no fonts";

fn run(command: &str, timeout: Duration) -> Result<Learning, Error> {
    let mut learner = Learner::new(&Directions::default());
    learner.add(Hook::new(command, timeout));
    learn_with(&learner, sessions(SCRIPT))
}

fn printing(lines: &str) -> Result<Learning, Error> {
    run(&format!("printf '%s' '{lines}'"), Hook::DEFAULT_TIMEOUT)
}

#[test]
fn the_example_script_learns_with_evidence() {
    let script = concat!("python3 '", env!("CARGO_MANIFEST_DIR"), "/examples/decisions.py'");
    let learning = run(script, Hook::DEFAULT_TIMEOUT).unwrap();
    assert_eq!(texts(&learning), ["invoices are numbered by year."]);
    let evidence = &learning.learned.insights[0].evidence[0];
    assert_eq!((evidence.file.as_str(), evidence.line), ("s0.jsonl", 1));
}

#[test]
fn the_input_is_as_documented_and_each_scope_gets_its_own_run() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let mut learner = Learner::new(&Directions::default());
    learner.add(Hook::new(&format!("(cat; echo end) >> '{}'", log.display()), Hook::DEFAULT_TIMEOUT));
    let mut sessions = sessions("person: hi\n! make ⇒ no rule\n---\nperson: ho");
    sessions[1].user = Some("ida".to_owned());
    let observed = sessions.into_iter().map(|session| learner.observe(session)).collect();
    learner.conclude(observed, |user| Some(ScopeId(user.is_some().into()))).unwrap();

    let log = std::fs::read_to_string(log).unwrap();
    let [first, "end", _, "end"] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    let expected = serde_json::json!({
        "version": 1, "id": "s0", "format": "plain", "project": null, "title": null, "user": null,
        "events": [
            {"index": 0, "type": "person", "name": null, "text": "hi",
             "time": "2026-06-10T09:01:00Z", "file": "s0.jsonl", "line": 1, "sidechain": false},
            {"index": 1, "type": "call", "tool": "", "command": "make", "path": null, "edits": false,
             "outcome": "failed", "output": "no rule",
             "time": "2026-06-10T09:02:00Z", "file": "s0.jsonl", "line": 2, "sidechain": false},
        ],
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(first).unwrap(), expected);
}

#[test]
fn output_may_have_a_bom_crlf_and_blank_lines() {
    let line = r#"{"kind":"forget","text":"invoices","evidence":[{"session":"s0","event":0}]}"#;
    let learning = printing(&format!("\u{feff}\r\n{line}\r\n\r\n")).unwrap();
    assert_eq!(learning.learned.retractions[0].topic, "invoices");
}

#[test]
fn invented_citations_are_declined() {
    for citation in [r#"{"session":"s9","event":0}"#, r#"{"session":"s0","event":9}"#] {
        for kind in ["fact", "forget"] {
            let learning =
                printing(&format!(r#"{{"kind":"{kind}","text":"invoices are numbered","evidence":[{citation}]}}"#))
                    .unwrap();
            assert!(learning.learned.insights.is_empty() && learning.learned.retractions.is_empty());
            assert!(learning.declined[0].reason.contains("cites nothing"));
        }
    }
}

#[test]
fn a_hook_that_fails_hangs_or_babbles_fails_the_run() {
    let failures = [
        (run("echo out of $((1 + 1)) inks >&2; exit 3", Hook::DEFAULT_TIMEOUT), "exit status: 3): out of 2 inks"),
        (run("sleep 600 & wait", Duration::from_millis(50)), "did not finish within 50ms"),
        (run("yes", Hook::DEFAULT_TIMEOUT), "more than 64 MiB"),
        (printing("\nhello"), "line 2 of its output"),
        (printing(r#"{"kind":"hunch","text":"","evidence":[]}"#), "\"hunch\" is none of"),
    ];
    for (result, expected) in failures {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
