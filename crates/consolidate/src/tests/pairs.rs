use crate::{Change, Options, judge_pair};

fn verdict(older: &str, newer: &str, options: &Options<'_>) -> String {
    let name = |entry: dream_store::EntryId| ["A", "B"][entry.index()];
    match judge_pair(older, newer, options) {
        None => "distinct".to_owned(),
        Some(Change::Merged { entry, .. }) => format!("merged {}", name(entry)),
        Some(Change::Superseded { kept: Some(kept), .. }) => format!("shortened {kept}"),
        Some(Change::Superseded { entry, .. }) => format!("superseded {}", name(entry)),
        Some(Change::Conflict { .. }) => "conflict".to_owned(),
        Some(other) => panic!("two stored notes gave {other:?}"),
    }
}

/// The lines of `pairs.txt`: a verdict and two notes.
pub(super) fn table() -> impl Iterator<Item = [&'static str; 3]> {
    let lines = include_str!("pairs.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split(" | ").collect::<Vec<_>>().try_into().expect("a line has three parts"))
}

#[test]
fn each_pair_gets_its_verdict() {
    let fault = |[wanted, older, newer]: [&str; 3]| {
        let found = verdict(older, newer, &Options::default());
        (found != wanted).then(|| format!("{found}, not {wanted}: {older} | {newer}"))
    };
    let faults: Vec<_> = table().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn in_a_single_valued_store_the_newest_always_wins() {
    let options = Options { single_valued: true, ..Options::default() };
    assert_eq!(verdict("Dana is a citizen of Peru.", "Dana is a citizen of Chile.", &options), "superseded A");
    assert_eq!(verdict("Dana speaks Dutch.", "Dana speaks Czech.", &options), "superseded A");
    assert_eq!(verdict("Dana speaks Dutch.", "Ilya speaks Czech.", &options), "distinct");
}
