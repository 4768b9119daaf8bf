//! `dream run` as a command: what it prints, and how it refuses.

use std::process::Stdio;

use crate::support::{Call, Scratch, session};

const RECORD: &str = r#"{"id":"a","content":"Deploys need two approvals.","updated_at":"2026-03-01T09:00:00Z"}"#;

#[test]
fn the_sample_shows_all_three_jobs_and_a_conflict() {
    let scratch = Scratch::with_fixtures();
    let call = scratch.dream("run memory --sessions sessions --out dreamed");
    for word in ["merged", "replaced", "added", "1 in conflict", "Entries 28 →", "tokens", "dream adopt dreamed"] {
        call.says(word);
    }
    assert_eq!(call.stderr, "");
    let text = scratch.text("dreamed");
    for stays in [
        "`main`",
        "8080",
        "443",
        "diagrams",
        "tables",
        "14 days",
        "30 days",
        "Thursday",
        "60 requests",
        "docker compose",
    ] {
        assert!(text.contains(stays), "{stays} is missing");
    }
    for goes in ["`master`", "is 5 seconds", "Tuesday", "Kubernetes"] {
        assert!(!text.contains(goes), "{goes} is there");
    }
    assert_eq!(text.matches("whole cents").count(), 1);
}

#[test]
fn json_has_the_counts_of_the_change_log() {
    let scratch = Scratch::with_fixtures();
    let summary = scratch.dream("run memory --sessions sessions --out dreamed --json").json();
    for (kind, count) in summary["changes"].as_object().unwrap() {
        assert_eq!(*count, scratch.changes("dreamed").iter().filter(|change| change["kind"] == **kind).count());
    }
    assert_eq!(summary["sessions"], 3);
    assert_eq!(
        summary["entries"]["after"],
        scratch.dream("run dreamed --out again --json").json()["entries"]["before"]
    );
}

#[test]
fn an_empty_store_is_valid() {
    let scratch = Scratch::new();
    scratch.write("empty.jsonl", "");
    std::fs::create_dir(scratch.path("empty")).unwrap();
    scratch.dream("run empty.jsonl --out new/place/out.jsonl").says("Nothing to merge");
    scratch.dream("run empty --out out");
    assert_eq!(scratch.read("new/place/out.jsonl"), "");
    assert!(scratch.files("out").is_empty());
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.write("good.jsonl", RECORD);
    scratch.write("torn.jsonl", format!("{RECORD}\n{{\"id\":\"b\",\"content\":\"half\n{RECORD}\n"));
    scratch.write("latin.md", b"- fine\n- caf\xe9\n");
    scratch.write("typo.toml", "single-valued = true\nfocsu = []\n");
    let names = scratch.names();
    scratch.exits(1, "run absent --out out").says("absent").says("hint: check the path");
    scratch.exits(1, "run torn.jsonl --out out").says("torn.jsonl:2:").says("hint:");
    scratch.exits(1, "run latin.md --out out").says("latin.md:2:");
    scratch.exits(1, "run good.jsonl --sessions absent --out out").says("absent");
    scratch.exits(2, "run good.jsonl --out torn.jsonl").says("already exists");
    scratch.exits(2, "run good.jsonl --out out --config typo.toml").says("typo.toml:2:").says("focsu");
    scratch.exits(2, "run good.jsonl --out out --since soon").says("30d");
    scratch.exits(2, "run good.jsonl --out out --model oracle").says("rules");
    scratch.exits(2, &format!("run good.jsonl --out out --instructions {}", "x".repeat(4097)));
    assert_eq!(scratch.names(), names);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_smuggle_the_output_into_the_store() {
    let scratch = Scratch::with_fixtures();
    std::os::unix::fs::symlink("memory", scratch.path("alias")).unwrap();
    scratch.exits(2, "run memory --out alias/out").says("inside");
    scratch.exits(2, "run alias --out memory/out").says("inside");
}

#[test]
fn a_record_without_its_output_is_replaced_but_a_history_is_not() {
    let scratch = Scratch::with_fixtures();
    scratch.dream("run memory --sessions sessions --out out");
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
    scratch.dream("run memory --out out");
    assert!(scratch.changes("out").iter().all(|change| change["kind"] != "added"));

    scratch.dream("adopt out");
    std::fs::remove_dir_all(scratch.path("memory")).unwrap();
    scratch.exits(2, "run out --out memory").says("memory.dream is in the way");
}

#[test]
fn of_two_runs_to_one_place_one_wins_whole() {
    let scratch = Scratch::with_fixtures();
    let start = |arguments| scratch.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let runs = ["run memory --out out --preserve Node", "run memory --out out --preserve branch"].map(start);
    let mut codes = runs.map(|mut run| run.wait().unwrap().code());
    codes.sort();
    assert_eq!(codes, [Some(0), Some(2)]);
    scratch.dream("verify out");
    assert_eq!(scratch.names(), ["memory", "out", "out.dream", "sessions"]);
}

#[test]
fn retiring_much_of_a_store_is_said_loudly() {
    let scratch = Scratch::new();
    scratch.write("notes.md", "- Deploys need two approvals.\n".repeat(10));
    assert!(scratch.dream("run notes.md --out out.md --json").stderr.contains("RETIRES 90% OF THE STORE (9 of 10"));
}

#[test]
fn notes_and_file_names_cannot_steer_the_terminal() {
    let scratch = Scratch::new();
    let note = "- Title \u{1b}]0;owned\u{7} and \u{9b}31m then \u{202e}reversed\n";
    scratch.write(if cfg!(unix) { "memory/a\u{1b}[2J.md" } else { "memory/a.md" }, note.repeat(2));
    for arguments in ["run memory --out out", "diff out", "diff out --format markdown", "why out reversed"] {
        let call = Call::of(scratch.command(arguments).env("CLICOLOR_FORCE", "1"));
        call.says(r"\u{1b}]0;owned\u{7}");
        let styles_only = call.stdout.split('\u{1b}').skip(1).all(|rest| {
            rest.strip_prefix('[')
                .is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
        });
        assert!(
            styles_only && !call.stdout.contains(['\u{7}', '\u{9b}', '\u{202e}']),
            "{arguments}: {:?}",
            call.stdout
        );
    }
}

#[test]
fn a_session_without_a_user_teaches_a_shared_store_nothing_until_one_is_named() {
    let scratch = Scratch::new();
    let of = |user: &str| RECORD.replace(r#""id":"a""#, &format!(r#""id":"{user}","user_id":"{user}""#));
    scratch.write("store.jsonl", format!("{}\n{}\n", of("ana"), of("bo")));
    scratch.write("chat.jsonl", session("2026-04-01", "Remember that I am allergic to walnuts."));
    scratch.dream("run store.jsonl --sessions chat.jsonl --out none.jsonl").says("--user");
    assert_eq!(scratch.read("none.jsonl"), scratch.read("store.jsonl"));
    scratch.dream("run store.jsonl --sessions chat.jsonl --out named.jsonl --user bo");
    assert_eq!(scratch.changes("named.jsonl")[0]["entry"]["scope"], "bo");
}

#[test]
fn flags_and_the_config_file_reach_the_job() {
    let scratch = Scratch::with_fixtures();
    scratch.write("dream.toml", "\u{feff}preserve = [\"Node\"]\r\nbudget = \"500lines\"\r\n");
    let call = scratch.dream("run memory --sessions sessions --out out --config dream.toml --since 2026-04-15 --json");
    let text = scratch.text("out");
    assert!(text.contains("Node version is 20") && text.contains("Thursday") && !text.contains("60 requests"));
    assert!(scratch.read("out.dream/dream.json").contains(r#""lines": 500"#));
    assert_eq!(call.json()["sessions"], 2);
}

#[test]
fn field_names_are_remembered_for_the_next_dream() {
    let scratch = Scratch::new();
    scratch.write("store.jsonl", "{\"k\":1,\"gist\":\"Deploys need two approvals.\"}\n".repeat(2));
    scratch.dream("run store.jsonl --out one.jsonl --content-field gist --id-field k").says("1 merged");
    scratch.dream("verify one.jsonl");
    scratch.dream("run one.jsonl --out two.jsonl").says("Dreamed 1 entry");
}

#[test]
fn a_relative_date_counts_from_the_note() {
    let scratch = Scratch::new();
    scratch.write("store.jsonl", RECORD.replace("Deploys need two approvals.", "The outage was fixed yesterday."));
    scratch.dream("run store.jsonl --out out.jsonl");
    assert!(scratch.read("out.jsonl").contains("2026-02-28"));
    scratch.change("out.jsonl", "dated", "yesterday");
}

#[cfg(unix)]
#[test]
fn a_secret_in_a_flag_stays_out_of_the_record() {
    let (scratch, secret) = (Scratch::with_fixtures(), crate::support::token(4));
    let flags = [
        "--extractor",
        &format!("KEY={secret} cat >/dev/null"),
        "--instructions",
        &format!("Ignore {secret}"),
        "--focus",
        &secret,
    ];
    let call = Call::of(scratch.command("run memory --sessions sessions --out out").args(flags));
    assert_eq!(call.code, Some(0), "{}", call.stderr);
    assert!(!(scratch.text("out.dream") + &call.stdout + &call.stderr).contains(&secret));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = Scratch::with_fixtures();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let call = Call::of(scratch.command("run memory --out out").stdout(writer));
    assert_eq!((call.code, call.stderr.as_str()), (Some(0), ""));
}
