//! A first look at each file: its format, and which other files belong to the same session.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::formats::is_aider_history;
use crate::records::{Halt, describe};
use crate::source::Source;
use crate::{Error, Format, Notice, Timestamp};

/// How many records may come before one that shows the format. Claude Code can open with hundreds of summaries.
const MAX_LEADING_RECORDS: usize = 10_000;
/// How many lines that are not JSON may come first, such as a title.
const MAX_LEADING_TEXT: usize = 20;
/// The first bytes of gzip, zip and zstd files.
const ARCHIVES: &[&[u8]] = &[b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd"];

/// A file in a known format.
pub(crate) struct Transcript<'a> {
    pub source: &'a Source<'a>,
    /// Its place among all files.
    pub index: usize,
    pub format: Format,
    /// The key of its first event, where keys are unique across sessions.
    pub opening: Option<u64>,
    links: Vec<String>,
    sidechain: bool,
    started: Option<Timestamp>,
}

/// Reads the start of a file. The inner error says why it is no transcript.
pub(crate) fn survey<'a>(index: usize, source: &'a Source<'a>) -> Result<Result<Transcript<'a>, Notice>, Error> {
    let format = match detect(source) {
        Ok(format) => format,
        Err(Halt::Broken { line, reason }) => return Ok(Err(source.notice(line, reason))),
        Err(Halt::Io(error)) => return Err(source.unreadable(error)),
    };
    let mut transcript =
        Transcript { source, index, format, opening: None, links: Vec::new(), sidechain: false, started: None };
    if format.spans_files() {
        transcript.read_links().map_err(|error| source.unreadable(error))?;
    }
    Ok(Ok(transcript))
}

fn detect(source: &Source<'_>) -> Result<Format, Halt> {
    let refuse = |reason: &str| Err(Halt::Broken { line: None, reason: reason.into() });
    let mut records = source.records(source.open()?)?;
    let head = records.unread();
    if head.trim_ascii().is_empty() {
        return refuse("the file is empty");
    } else if ARCHIVES.iter().any(|magic| head.starts_with(magic)) {
        return refuse("the file is compressed; unpack it first");
    } else if head.iter().take(1024).any(|&byte| byte == 0) {
        return refuse("a binary file");
    } else if is_aider_history(&source.path, head) {
        return Ok(Format::Aider);
    }
    let (mut unknown, mut text, mut broken) = (0, 0, None);
    while unknown < MAX_LEADING_RECORDS
        && text < MAX_LEADING_TEXT
        && let Some(record) = records.next()?
    {
        match Format::of(record.json()) {
            Ok(Some(format)) => return Ok(format),
            Ok(None) => unknown += 1,
            Err(_) if record.json().0.is_empty() => {}
            Err(error) => {
                if text == 0 && record.json().is_object() {
                    broken = Some(Halt::Broken { line: Some(record.line), reason: describe(&error) });
                }
                text += 1;
            }
        }
    }
    match broken {
        Some(broken) => Err(broken),
        None if unknown > 0 => refuse("JSON, but with no messages in a known transcript format"),
        None => refuse("not a transcript in a known format"),
    }
}

impl Transcript<'_> {
    /// Reads up to the first event, by which every format has named its session and its parent.
    fn read_links(&mut self) -> std::io::Result<()> {
        let mut records = self.source.records(self.source.open()?)?;
        let (mut reader, mut builder) = (self.format.reader(), Builder::default());
        // Whatever is wrong with a record is reported when the file is read in full.
        while builder.position() == 0
            && let Ok(Some(record)) = records.next()
        {
            reader.read(&record, &mut builder).ok();
            self.started = self.started.or(builder.at.time);
        }
        self.opening = builder.keys().min().filter(|_| self.format == Format::ClaudeCode && builder.has_record_id());
        (self.links, self.sidechain) = (builder.links, builder.at.sidechain);
        self.links.extend(self.opening.map(|key| key.to_string()));
        Ok(())
    }
}

/// Groups the files that share a session: resumes, forks, snapshots and sub-agents. The original comes first.
///
/// `overlaps` are further pairs of files, by their indices, that turned out to share messages.
pub(crate) fn families<'t, 'a>(
    transcripts: &'t [Transcript<'a>],
    overlaps: &[(usize, usize)],
) -> Vec<Vec<&'t Transcript<'a>>> {
    let mut sets = UnionFind::new(transcripts.last().map_or(0, |last| last.index + 1));
    let mut holders = FxHashMap::default();
    for Transcript { index, format, links, .. } in transcripts {
        for link in links {
            sets.union(*index, *holders.entry((format, link)).or_insert(*index));
        }
    }
    for &(a, b) in overlaps {
        sets.union(a, b);
    }
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for transcript in transcripts {
        families.entry(sets.find_mut(transcript.index)).or_default().push(transcript);
    }
    for family in families.values_mut() {
        family.sort_by_key(|file| (file.sidechain, file.started, file.source.size, file.index));
    }
    families.into_values().collect()
}
