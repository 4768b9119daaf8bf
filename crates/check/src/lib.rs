//! Reports the rot in a memory store: what a dream would change, and what only its owner can mend.

mod references;

use std::path::Path;

use dream_engine::Dream;
use dream_engine::record::{self, Change};
use dream_store::{LooseEnd, Parsed, Patch, Target};

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What sort of thing.
    pub kind: Kind,
    /// Where it is.
    pub place: Place,
    /// One sentence for people.
    pub message: String,
    /// The notes that repeat, replace or contradict it.
    pub related: Vec<Place>,
}

/// A line of a store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The path within the store.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The words there, if they matter, with secrets masked.
    pub text: String,
}

/// The sorts of finding, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A credential is stored.
    Secret,
    /// A file is longer than its agent loads.
    OverLimit,
    /// Notes disagree, and nothing says which is right.
    Conflict,
    /// A newer note replaces this one.
    Stale,
    /// Another note says all that this one says.
    Duplicate,
    /// A link or relation leads nowhere.
    DeadLink,
    /// A note names a file that the project does not have.
    MissingFile,
    /// No index line leads to a topic file.
    Orphan,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Self; 8] = [
        Self::Secret,
        Self::OverLimit,
        Self::Conflict,
        Self::Stale,
        Self::Duplicate,
        Self::DeadLink,
        Self::MissingFile,
        Self::Orphan,
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Secret => "secret",
            Self::OverLimit => "over-limit",
            Self::Conflict => "conflict",
            Self::Stale => "stale",
            Self::Duplicate => "duplicate",
            Self::DeadLink => "dead-link",
            Self::MissingFile => "missing-file",
            Self::Orphan => "orphan",
        }
    }
}

/// Where a store lies.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    /// The folder that the paths of its documents start from.
    pub folder: &'a Path,
    /// The top folder of the project that it is about. Without one, the files that notes name are not looked for.
    pub project: Option<&'a Path>,
}

impl Finding {
    fn new(kind: Kind, file: &str, line: u32, message: String) -> Self {
        Self { kind, place: Place { file: file.to_owned(), line, text: String::new() }, message, related: Vec::new() }
    }
}

/// The findings in the store that `dream` read, by file and line.
pub fn check(dream: &Dream<'_>, surroundings: Surroundings<'_>) -> Vec<Finding> {
    let parsed = dream.parsed();
    let mut findings: Vec<_> = dream.changes().iter().filter_map(from_change).collect();
    findings.extend(oversized(parsed));
    findings.extend(parsed.loose_ends().into_iter().filter_map(|end| dead_link(end, surroundings)));
    let orphan = |path| Finding::new(Kind::Orphan, path, 1, "The index does not list this file.".to_owned());
    findings.extend(parsed.orphans().into_iter().map(orphan));
    findings.extend(
        surroundings
            .project
            .into_iter()
            .flat_map(|project| references::missing(&parsed.memory, project, surroundings.folder)),
    );
    findings.sort_by(|a, b| (&a.place.file, a.place.line, a.kind).cmp(&(&b.place.file, b.place.line, b.kind)));
    findings
}

fn from_change(change: &Change<'_>) -> Option<Finding> {
    let kind = match change.kind {
        record::Kind::Merged => Kind::Duplicate,
        record::Kind::Superseded => Kind::Stale,
        record::Kind::Conflict => Kind::Conflict,
        record::Kind::Redacted => Kind::Secret,
        _ => return None,
    };
    let mut places =
        change.notes().map(|note| Place { file: note.file.to_string(), line: note.line, text: note.text.to_string() });
    let message =
        if kind == Kind::Secret { "A credential is stored here.".to_owned() } else { change.reason.to_string() };
    Some(Finding { kind, place: places.next()?, message, related: places.filter(|place| place.line > 0).collect() })
}

fn oversized(parsed: &Parsed<'_>) -> impl Iterator<Item = Finding> {
    parsed.loads(&Patch::default()).into_iter().filter_map(|load| {
        let message = format!("The file has {}.", load.limit.excess(load.size)?);
        Some(Finding::new(Kind::OverLimit, &load.path, load.lines_within + 1, message))
    })
}

fn dead_link(end: LooseEnd, Surroundings { folder, project }: Surroundings<'_>) -> Option<Finding> {
    let message = match &end.target {
        Target::Entity(name) => format!("The relation names `{name}`, which is no entity."),
        Target::File(target) => {
            // Agents also write links from the top of the project, wherever the file that holds them lies.
            let file = folder.join(&end.path);
            if file.parent().into_iter().chain(project).any(|start| start.join(target).exists()) {
                return None;
            }
            format!("The link leads to `{target}`, which does not exist.")
        }
    };
    Some(Finding::new(Kind::DeadLink, &end.path, end.line, message))
}
