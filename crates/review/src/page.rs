//! The page: one file with its style, script and data, which asks for nothing else.

use std::cmp::Reverse;

use dream_engine::record::{Change, Kind, Manifest, Summary};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::diff::groups;
use crate::label;

/// How many changes the page in a record holds. At about 500 bytes each, more would show in the time of a run.
const MAX_CHANGES: usize = 5_000;
const FILES_CHARTED: usize = 8;

const TEMPLATE: &str = include_str!("../assets/page.html");
const STYLE: &str = include_str!("../assets/page.css");
const SCRIPT: &str = concat!(include_str!("../assets/cards.js"), include_str!("../assets/page.js"));

#[derive(Serialize)]
struct Data<'c, 'a> {
    store: String,
    /// Whether decisions can be posted to `decisions`, beside the page.
    live: bool,
    kinds: [(Kind, &'static str); Kind::ALL.len()],
    #[serde(flatten)]
    overview: Overview<'c>,
    /// How many changes the page leaves out.
    omitted: usize,
    changes: Vec<&'c Change<'a>>,
}

/// The figures on top of the page, which each decision changes.
#[derive(Serialize)]
pub(crate) struct Overview<'c> {
    summary: &'c Summary,
    /// The files with the most changes, each with a count a kind.
    files: Vec<(&'c str, [usize; Kind::ALL.len()])>,
}

impl<'c> Overview<'c> {
    pub fn new(manifest: &'c Manifest, changes: &'c [Change<'_>]) -> Self {
        let mut files: FxHashMap<&str, [usize; Kind::ALL.len()]> = FxHashMap::default();
        for change in changes.iter().filter(|change| change.status.is_in_effect()) {
            files.entry(&change.entry.file).or_default()[change.kind as usize] += 1;
        }
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|&(file, counts)| (Reverse(counts.iter().sum::<usize>()), file));
        files.truncate(FILES_CHARTED);
        Self { summary: &manifest.summary, files }
    }
}

/// The page for a record. Of a very large dream it holds the first changes of each kind, and says so.
pub fn page(manifest: &Manifest, changes: &[Change<'_>]) -> String {
    render(manifest, changes, MAX_CHANGES, false)
}

/// The page with every change.
pub fn whole_page(manifest: &Manifest, changes: &[Change<'_>]) -> String {
    render(manifest, changes, usize::MAX, false)
}

pub(crate) fn render(manifest: &Manifest, changes: &[Change<'_>], mut room: usize, live: bool) -> String {
    // The small groups are served first, and what they leave of their share goes to the large ones.
    let mut groups = groups(changes);
    groups.sort_by_key(|(_, group)| group.len());
    let mut omitted = 0;
    for (left, (_, group)) in (1..=groups.len()).rev().zip(&mut groups) {
        omitted += group.len().saturating_sub(room / left);
        group.truncate(room / left);
        room -= group.len();
    }
    groups.sort_by_key(|&(kind, _)| kind);

    let data = Data {
        store: manifest.store.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        live,
        kinds: Kind::ALL.map(|kind| (kind, label(kind).0)),
        overview: Overview::new(manifest, changes),
        omitted,
        changes: groups.into_iter().flat_map(|(_, group)| group).collect(),
    };
    // Without `<`, nothing in the data can end its element or open a comment.
    let data = serde_json::to_string(&data).expect("the data is plain").replace('<', "\\u003c");
    TEMPLATE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", SCRIPT).replacen("/*DATA*/", &data, 1)
}
