use chrono::DateTime;
use dream_store::Store;

use crate::support::{file, folder, parse};

/// Each entry as `earliest..latest text`, to the minute. A whole day is just its date, and no bound is left out.
fn times(store: &Store) -> Vec<String> {
    let show = |micros, edge| {
        let time = DateTime::from_timestamp_micros(micros).map(|time| time.format("%F %R").to_string());
        time.unwrap_or_default().trim_end_matches(edge).to_owned()
    };
    let entries = parse(store).memory.entries;
    let shown =
        entries.iter().map(|entry| match (show(entry.time.earliest, " 00:00"), show(entry.time.latest, " 23:59")) {
            (first, last) if first == last => format!("{first} {}", entry.text),
            (first, last) => format!("{first}..{last} {}", entry.text),
        });
    shown.map(|line| line.trim().to_owned()).collect()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(times(&file("notes.md", text)), expected);
}

#[test]
fn every_spelling_of_a_day_is_that_day() {
    for day in [
        "2026-03-25",
        "2026/3/25",
        "2026.03.25",
        "25.03.2026",
        "25/03/2026",
        "03/25/2026",
        "25 March 2026",
        "March 25, 2026",
        "Mar. 25th 2026",
        "25th of March, 2026",
        "25-Mar-2026",
        "Wednesday, 25 March 2026",
        "25 März 2026",
        "2026年3月25日",
    ] {
        check(&format!("## {day}\n- a\n"), &["2026-03-25 a"]);
        check(&format!("- {day}: a\n"), &["2026-03-25 a"]);
    }
    check("## March 2026\n- a\n", &["2026-03-01..2026-03-31 a"]);
}

#[test]
fn a_stamp_is_cut_from_the_text() {
    for note in [
        "[2026-03-25] a",
        "**2026-03-25** — a",
        "**2026-03-25:** a",
        "(2026-03-25) a",
        "a (2026-03-25)",
        "a <!-- 2026-03-25 -->",
        "a _(added 2026-03-25)_",
        "Updated 2026-03-25: a",
    ] {
        check(&format!("- {note}\n"), &["2026-03-25 a"]);
    }
    check(
        "- [2026-03-25 16:30:00] - a\n- 2026-03-25T16:30+02:00 b\n- 2026-03-25 4:30 PM: c\n",
        &["2026-03-25 16:30 a", "2026-03-25 14:30 b", "2026-03-25 16:30 c"],
    );
}

#[test]
fn a_date_that_is_part_of_the_note_dates_nothing() {
    for note in [
        "Launch is on 2026-05-04",
        "2026-05-04 is the launch",
        "Tax is due (2026-05-04)",
        "2026-02-30: a",
        "v2026.1.2: a",
    ] {
        check(&format!("- {note}\n"), &[note]);
    }
    check("## Deadlines\n- 2026-05-04: taxes\n## Plan for 2026-06-01\n- a\n", &["2026-05-04: taxes", "a"]);
}

#[test]
fn an_ambiguous_date_spans_both_readings_unless_the_file_settles_it() {
    check("- 03/04/2026: a\n", &["2026-03-04..2026-04-03 a"]);
    check("- 03/04/2026: a\n- 25/04/2026: b\n", &["2026-04-03 a", "2026-04-25 b"]);
}

#[test]
fn last_updated_only_bounds_from_above_and_only_while_it_is_kept_up() {
    check("# T\n_Last updated: 2026-03-25_\n\n- a\n- 2026-01-05: b\n", &["..2026-03-25 a", "2026-01-05 b"]);
    check("Last updated: 2026-03-25\n\n- a\n- 2026-06-05: b\n", &["a", "2026-06-05 b"]);
    check(
        "---\ncreated: 2026-01-05\nupdated: 2026-03-25\n---\n- a\n- b\n",
        &["2026-01-05..2026-03-25 a", "2026-01-05..2026-03-25 b"],
    );
    check("---\nupdated: 2026-03-25\n---\n- a\n", &["2026-03-25 a"]);
}

#[test]
fn sources_that_disagree_span_both() {
    check("## 2026-01-05\n- 2026-03-25: a\n", &["2026-01-05..2026-03-25 a"]);
    check("## March 2026\n### 2026-03-25\n- a\n", &["2026-03-25 a"]);
}

#[test]
fn parents_rows_fields_and_file_names_date_notes() {
    check("- 2026-03-25: a\n  - b\n", &["2026-03-25 a", "2026-03-25 b"]);
    check("| d | e |\n|-|-|\n| 2026-03-25 | a |\n", &["2026-03-25 | 2026-03-25 | a |"]);
    check("## Gate\n**Date:** 2026-03-25\n\n- a\n", &["2026-03-25 a"]);
    for path in ["2026-03-25-sync.md", "log_20260325.md", "2026/03/25.md"] {
        assert_eq!(times(&folder(&[(path, "- a\n")])), ["2026-03-25 a"]);
    }
}

#[test]
fn a_date_after_the_files_own_time_makes_no_note_the_newest() {
    let mut store = file("notes.md", "- 2030-01-05: a\n");
    store.documents[0].modified = Some(1_770_000_000_000_000);
    assert_eq!(times(&store), ["..2030-01-05 a"]);
}

#[test]
fn a_records_time_may_be_spelled_or_counted() {
    for time in [
        "\"2026-03-25T16:30:00Z\"",
        "\"2026-03-25 18:30:00.5+0200\"",
        "\"2026-03-25T16:30:00\"",
        "1774456200",
        "1774456200000",
        "\"1774456200\"",
    ] {
        let store = file("m.jsonl", &format!("{{\"content\":\"a\",\"updated_at\":{time}}}"));
        assert_eq!(times(&store), ["2026-03-25 16:30 a"]);
    }
}
