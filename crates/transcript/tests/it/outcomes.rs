//! How a call ended, where the transcript says so and where it does not.

use dream_transcript::Call;
use dream_transcript::Outcome::{Failed, HarnessError, Refused, Succeeded, Unknown};
use serde_json::{Value, json};

use crate::{lines, session};

fn call(tool: &str, command: &str, is_error: Option<bool>, output: impl Into<Value>) -> Call {
    let session = session(&lines(&[
        json!({"role": "assistant", "tool_calls": [{"id": "1", "name": tool, "args": {"command": command}}]}),
        json!({"role": "tool", "tool_call_id": "1", "is_error": is_error, "content": output.into()}),
    ]));
    session.calls().next().unwrap().1.clone()
}

#[test]
fn outcomes() {
    for (tool, command, is_error, output, outcome) in [
        ("bash", "pytest", None, "2 failed, 9 passed", Failed),
        ("bash", "pytest", None, "11 passed, 0 failed", Succeeded),
        ("bash", "python a.py", None, "starting\nImportError: no module", Failed),
        ("bash", "tox", None, "sh: tox: command not found", Failed),
        ("bash", "cat log.txt", None, "error: old\nerror: older", Succeeded),
        ("bash", "make", Some(false), "error: tolerated", Succeeded),
        ("bash", "make 2>&1 | tail -5", Some(false), "make: *** [all] Error 2", Failed),
        ("bash", "grep -r error src | head", Some(false), "error: in a string", Succeeded),
        ("bash", "npm start", Some(false), "Command running in background with ID: 1", Unknown),
        ("bash", "make", Some(true), "<tool_use_error>Sibling tool call errored</tool_use_error>", HarnessError),
        ("bash", "make | grep error", Some(true), "Exit code 1", Unknown),
        ("bash", "sleep 99", Some(true), "Command aborted", Refused),
        ("Edit", "", Some(true), "No match.", HarnessError),
        ("read_file", "", None, "fn main() {}\nerror: in a comment", Succeeded),
    ] {
        assert_eq!(call(tool, command, is_error, output).outcome, outcome, "{command}: {output}");
    }
}

#[test]
fn a_result_may_be_an_object() {
    let call = call("bash", "make", None, json!({"stderr": "no rule", "exit_code": 2}));
    assert_eq!((call.outcome, &*call.output), (Failed, "no rule"));
}

#[test]
fn long_output_keeps_its_ends_and_no_part_of_a_secret() {
    let token = format!("ghp_{}", "aZ9".repeat(12));
    for padding in (940..1010).step_by(7) {
        let output = format!("first {} {token} {} last", "é".repeat(padding / 2), "word ".repeat(9000));
        let kept = call("bash", "make", Some(true), output).output;
        assert!(kept.starts_with("first") && kept.ends_with("last") && kept.len() < 2100 && !kept.contains("aZ9"));
    }
}
