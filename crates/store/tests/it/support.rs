use chrono::DateTime;
use dream_store::{Addition, Document, Edit, EntryId, Filing, Options, Parsed, Store, Time, TimeSource};

/// An edit that names its entry by how that begins.
#[derive(Clone, Copy)]
pub enum Do<'a> {
    Remove(&'a str),
    Rewrite(&'a str, &'a str),
    Add(&'a str),
    Correct(&'a str, &'a str),
}

pub fn file(name: &str, text: &str) -> Store {
    Store::file(Document::from_text(name, text))
}

pub fn folder(files: &[(&str, &str)]) -> Store {
    Store::folder(files.iter().map(|&(path, text)| Document::from_text(path, text)).collect())
}

pub fn parse(store: &Store) -> Parsed<'_> {
    store.parse(&Options::default()).unwrap()
}

pub fn texts(parsed: &Parsed<'_>) -> Vec<String> {
    parsed.memory.entries.iter().map(|entry| entry.text.to_string()).collect()
}

pub fn files(store: &Store) -> Vec<(&str, &str)> {
    store.documents.iter().filter_map(|document| Some((document.path.as_str(), document.text()?))).collect()
}

pub fn addition(text: &str) -> Addition {
    let said = DateTime::parse_from_rfc3339("2026-04-14T12:00:00Z").unwrap().timestamp_micros();
    Addition {
        text: text.to_owned(),
        scope: Default::default(),
        time: Time::instant(said, TimeSource::Field),
        beside: None,
        filing: Filing::Preference,
        topic: None,
    }
}

/// The store after these edits and the upkeep that they call for.
pub fn apply(store: &Store, parsed: &Parsed<'_>, mut edits: Vec<Edit>) -> Store {
    edits.extend(parsed.upkeep(&edits).into_iter().map(Edit::Upkeep));
    store.patched(&parsed.patch(&edits))
}

pub fn edited(store: &Store, steps: &[Do<'_>]) -> Store {
    let parsed = parse(store);
    let id = |start: &str| {
        let position = parsed.memory.entries.iter().position(|entry| entry.text.starts_with(start));
        EntryId(position.unwrap_or_else(|| panic!("no entry begins with {start:?}: {:?}", texts(&parsed))) as u32)
    };
    let edits = steps.iter().flat_map(|&step| match step {
        Do::Remove(old) => vec![Edit::Remove(id(old))],
        Do::Rewrite(old, new) => vec![Edit::Rewrite(id(old), new.to_owned())],
        Do::Add(new) => vec![Edit::Add(addition(new))],
        Do::Correct(old, new) => {
            vec![Edit::Remove(id(old)), Edit::Add(Addition { beside: Some(id(old)), ..addition(new) })]
        }
    });
    apply(store, &parsed, edits.collect())
}

/// Checks edits to one file, also as Windows saves it and without its last line end.
#[track_caller]
pub fn check(name: &str, before: &str, steps: &[Do<'_>], after: &str) {
    let as_is = |text: &str| text.to_owned();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let open_ended = |text: &str| text.trim_end_matches('\n').to_owned();
    let ways: [&dyn Fn(&str) -> String; 3] = [&as_is, &windows, &open_ended];
    for save in &ways[..if before.is_empty() { 1 } else { 3 }] {
        assert_eq!(files(&edited(&file(name, &save(before)), steps))[0].1, save(after));
    }
}
