//! What earlier releases wrote must go on working. The files in `tests/records` are never regenerated.

use crate::support::Scratch;

#[test]
fn a_record_in_format_1_is_read_reviewed_and_adopted() {
    let scratch = Scratch::new();
    for (folder, name) in [("store", "memory"), ("output", "out"), ("record", "out.dream")] {
        scratch.copy_in(&format!("tests/records/1/{folder}"), name);
    }
    scratch.dream("verify out").says("28 entries");
    scratch.dream("diff out").says("[rejected]").says("The refund window is 30 days.");
    scratch.dream("run out --out next");
    assert!(scratch.text("next").contains("Node version is 20"), "the ledger's rejection no longer holds");
    scratch.dream(&format!("reject out {}", scratch.change("out", "superseded", "master")));
    scratch.dream("adopt out --store memory");
    assert_eq!(scratch.files("memory"), scratch.files("out"));
}

#[test]
fn a_later_or_damaged_record_is_refused_by_name() {
    let scratch = Scratch::with_fixtures();
    scratch.dream("run memory --out out");
    scratch.append("out.dream/changes.jsonl", "{\"id\":");
    scratch
        .exits(1, "diff out")
        .says(&format!("changes.jsonl:{}:", scratch.read("out.dream/changes.jsonl").lines().count()));
    scratch.replace("out.dream/ledger.json", "\"version\": 1", "\"version\": 2");
    scratch.exits(1, "run out --out next").says("ledger.json is in format 2").says("upgrade");
}
