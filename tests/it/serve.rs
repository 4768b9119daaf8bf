//! `dream serve`, `push`, `pull` and `sessions` as processes. The API itself is tested in the server's crate.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::served::{Served, kill_under_load};

const ACTIVE: [&str; 2] = ["pending", "running"];

fn dream(folder: &Path, arguments: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dream"));
    let output = command.args(arguments).arg("--json").current_dir(folder).env_clear().output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn no_acknowledged_write_is_lost_to_a_kill() {
    let (acknowledged, lost) = kill_under_load(tempfile::tempdir().unwrap().path(), 3);
    assert_eq!((acknowledged >= 300, lost), (true, 0));
}

#[test]
fn after_a_kill_running_dreams_have_failed_and_pending_ones_run() {
    let data = tempfile::tempdir().unwrap();
    let served = Served::start(data.path(), &["--hold-ms", "3600000"]);
    let client = served.client();
    let (store, sessions) = (client.store(), [client.session(&["Hi.".into()])]);
    let dreams: Vec<_> = (0..5).map(|_| client.dream(&store, &sessions)).collect();
    client.wait_out(&dreams[3], &["pending"]);
    drop(served);

    let served = Served::start(data.path(), &[]);
    let [first, last] = [0, 4].map(|index| served.client().wait_out(&dreams[index], &ACTIVE));
    assert_eq!([&first["status"], &first["error"]["type"], &last["status"]], ["failed", "internal_error", "completed"]);
}

#[cfg(unix)]
#[test]
fn a_signal_stops_the_server_gracefully() {
    let data = tempfile::tempdir().unwrap();
    let mut served = Served::start(data.path(), &[]);
    Command::new("sh").args(["-c", &format!("kill -TERM {}", served.process.id())]).status().unwrap();
    assert!(served.process.wait().unwrap().success());
}

#[test]
fn a_store_is_pushed_dreamed_and_pulled() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let served = Served::start(&folder.join("data"), &[]);
    fs::write(folder.join("notes.md"), "- Likes tea.\n- Likes tea.\n").unwrap();
    fs::write(folder.join("chat"), r#"{"role":"user","content":"From now on, always use pnpm instead of npm."}"#)
        .unwrap();
    let listed = &dream(folder, &["sessions", "chat"])["sessions"][0];
    assert_eq!((listed["format"].as_str(), listed["prompts"].as_u64()), (Some("plain"), Some(1)));

    let pushed = dream(folder, &["push", "notes.md", "--sessions", "chat", "--dream", "--server", &served.url]);
    dream(folder, &["pull", pushed["dream_id"].as_str().unwrap(), "--out", "new.md", "--server", &served.url]);
    dream(folder, &["run", "notes.md", "--sessions", "chat", "--out", "local.md"]);
    let [pulled, local] = ["new.md", "local.md"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert!(pulled.matches("Likes tea").count() == 1 && pulled.contains("pnpm"), "{pulled}");
    assert_eq!(pulled, local);
}
