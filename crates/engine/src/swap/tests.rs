//! A swap that is killed after any number of its steps.

use super::*;

const OLD: [(&str, &str); 3] = [("a.md", "a\nb\n"), ("gone.md", "g\n"), ("same.md", "s\n")];
const NEW: [(&str, &str); 3] = [("a.md", "a\n"), ("archive/new.md", "b\n"), ("same.md", "s\n")];

fn store(files: &[(&str, &str)]) -> Store {
    Store::folder(files.iter().map(|&(path, text)| Document::from_text(path, text)).collect())
}

fn assert_holds(root: &Path, files: &[(&str, &str)]) {
    let store = Store::read(root).unwrap();
    let found: Vec<_> = store.documents.iter().filter_map(|it| Some((it.path.as_str(), it.text()?))).collect();
    assert_eq!(found, files);
}

/// Leaves what a kill leaves: before the journal for `None`, else after that many steps.
fn killed(scratch: &Path, steps: Option<usize>) -> (PathBuf, PathBuf) {
    let root = disk::resolve(&scratch.join("store")).unwrap();
    store(&OLD).stage(&Default::default(), &root).unwrap().publish().unwrap();
    let record = record::folder(&root).unwrap();
    let lock = Lock::create(&record).unwrap();
    let mut swap = Swap::begin(&lock, Purpose::Adopt).unwrap();
    swap.turn(&root, &store(&OLD), &store(&NEW)).unwrap();
    if let Some(steps) = steps {
        swap.write_journal().unwrap();
        for step in &swap.journal.steps[..steps] {
            step.take(&swap.folder, &beside(&record).join(&step.target), &root).unwrap();
        }
    }
    std::mem::forget(swap);
    (root, record)
}

#[test]
fn before_the_journal_nothing_has_happened() {
    let scratch = tempfile::tempdir().unwrap();
    let (root, record) = killed(scratch.path(), None);
    assert_eq!(Lock::take(&record).unwrap().resumed, None);
    assert_holds(&root, &OLD);
    assert!(!record.join(FOLDER).exists());
}

#[test]
fn after_the_journal_the_next_holder_of_the_lock_finishes() {
    for steps in 0..=3 {
        let scratch = tempfile::tempdir().unwrap();
        let (root, record) = killed(scratch.path(), Some(steps));
        let moved_line_is_somewhere =
            root.join("archive/new.md").exists() || fs::read(root.join("a.md")).unwrap() == b"a\nb\n";
        assert!(moved_line_is_somewhere);
        assert_eq!(Lock::take(&record).unwrap().resumed, Some(Purpose::Adopt));
        assert_holds(&root, &NEW);
        assert!(!record.join(FOLDER).exists());
    }
}

#[test]
fn what_is_written_after_the_kill_stays() {
    let scratch = tempfile::tempdir().unwrap();
    let (root, record) = killed(scratch.path(), Some(1));
    fs::write(root.join("a.md"), "a\nb\nlater\n").unwrap();
    fs::write(root.join("gone.md"), "g\nlater\n").unwrap();
    Lock::take(&record).unwrap();
    assert_holds(&root, &[("a.md", "a\nlater\n"), NEW[1], ("gone.md", "g\nlater\n"), NEW[2]]);
}

#[test]
fn a_journal_cannot_reach_out_of_its_store() {
    let scratch = tempfile::tempdir().unwrap();
    let (_, record) = killed(scratch.path(), Some(0));
    let journal = record.join(FOLDER).join(JOURNAL);
    fs::write(&journal, fs::read_to_string(&journal).unwrap().replace("store/a.md", "neighbour.md")).unwrap();
    assert!(matches!(Lock::take(&record), Err(Error::Damaged { .. })));
    assert!(!scratch.path().join("neighbour.md").exists());
}
