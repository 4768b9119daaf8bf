//! Checks small stores in scratch projects.

use std::fs;

use dream_check::{Surroundings, check};
use dream_engine::{Input, Job};
use dream_store::Store;

/// The findings as `file:line kind`, for a project whose store is its folder `memory`.
fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let project = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = project.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let folder = project.path().join("memory");
    let input = Input::new(Store::read(&folder).unwrap());
    let dream = input.dream(&Job::default()).unwrap();
    let findings = check(&dream, Surroundings { folder: &folder, project: Some(project.path()) });
    findings
        .iter()
        .map(|finding| format!("{}:{} {}", finding.place.file, finding.place.line, finding.kind.name()))
        .collect()
}

#[test]
fn what_a_dream_would_change_is_reported_at_its_line() {
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3");
    let notes = format!(
        "- 2026-01-05: The default branch is master.\n- 2026-03-05: The default branch is main.\n\
         - Prefers small commits.\n- Prefers small commits.\n- CI pushes with {token}\n\
         - The default editor is vim.\n- The default editor is nano.\n"
    );
    assert_eq!(
        findings(&[("memory/a.md", &notes)]),
        ["a.md:1 stale", "a.md:4 duplicate", "a.md:5 secret", "a.md:6 conflict"]
    );
}

#[test]
fn dead_links_orphans_and_overflow_are_reported() {
    let index =
        "- [gone](gone.md)\n- [guide](../docs/guide.md)\n- [top](docs/guide.md)\n- [web](https://example.com/a.md)\n";
    let index = format!("{index}{}", "\n".repeat(200));
    let found = findings(&[("memory/MEMORY.md", &index), ("memory/lost.md", "Unlisted."), ("docs/guide.md", "")]);
    assert_eq!(found, ["MEMORY.md:1 dead-link", "MEMORY.md:201 over-limit", "lost.md:1 orphan"]);
}

#[test]
fn a_missing_file_is_reported_only_where_the_note_takes_it_to_be_there() {
    let notes = "- Routes are in `src/routes.rs:40`.\n- Start at src/main.rs.\n- We removed `src/legacy.rs`.\n\
                 - Upstream keeps it in `lib/core.c`.\n- Tests match `src/*.rs`.\n## Changelog\n- Tuned `src/cache.rs`.\n";
    assert_eq!(findings(&[("memory/a.md", notes), ("src/main.rs", "")]), ["a.md:1 missing-file"]);
}
