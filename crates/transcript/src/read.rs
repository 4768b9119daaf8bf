//! The whole job: find the files, group them by session, stream each group, and count copies once.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::builder::Builder;
use crate::copies::{Found, drop_copies, fingerprints};
use crate::records::{Framing, Halt, describe};
use crate::survey::{Transcript, families, survey};
use crate::{Error, FileRead, Format, Input, Notice, Options, Reading, Session, source};

/// How many lines of one file are named in warnings before the rest are only counted.
const MAX_WARNINGS: usize = 5;

/// Reads every session in `inputs`, and gives what `observe` makes of each.
///
/// `observe` runs on rayon's threads, each of which holds one session at a time, without its tool output. It should
/// have no side effects: its value is dropped if the session turns out to be a copy of another.
pub fn read<T: Send>(
    inputs: &[Input],
    options: Options<'_>,
    observe: impl Fn(Session) -> T + Sync,
) -> Result<Reading<T>, Error> {
    let (sources, skipped) = source::discover(inputs)?;
    let mut reading = Reading { sessions: Vec::new(), files: Vec::new(), skipped, warnings: Vec::new() };
    let mut transcripts = Vec::new();
    for surveyed in sources.par_iter().enumerate().map(|(index, source)| survey(index, source)).collect::<Vec<_>>() {
        match surveyed? {
            Ok(transcript) => transcripts.push(transcript),
            Err(notice) => reading.skipped.push(notice),
        }
    }

    let total = transcripts.iter().map(|transcript| transcript.source.size).sum();
    let openings = transcripts.iter().filter_map(|transcript| Some((transcript.opening?, transcript.index))).collect();
    let job = Job { options, observe, openings, total, done: AtomicU64::new(0), canceled: AtomicBool::new(false) };
    let mut parts = job.read_all(&transcripts)?;

    let mut found: Vec<_> = parts.iter_mut().flat_map(|part| part.found.drain(..)).collect();
    let part_of: FxHashMap<_, _> = parts.iter().map(|part| part.first_file).zip(0_usize..).collect();
    drop_copies(&mut found, |copy, original| {
        let part = &mut parts[part_of[&copy.file]];
        part.sessions -= 1;
        part.excuse = format!("its sessions are also in {}", sources[original].path);
    });
    found.sort_by_key(|session| (session.started, session.file));
    reading.sessions = found.into_iter().map(|session| session.value).collect();
    for part in parts {
        if part.sessions == 0 {
            let skipped = |file: &FileRead| Notice { file: file.path.clone(), line: None, reason: part.excuse.clone() };
            reading.skipped.extend(part.files.iter().map(skipped));
        }
        reading.files.extend(part.files);
        reading.warnings.extend(part.warnings);
    }
    reading.files.sort_by(|a, b| a.path.cmp(&b.path));
    reading.skipped.sort_by(|a, b| a.file.cmp(&b.file));
    reading.warnings.sort_by(|a, b| a.file.cmp(&b.file));
    Ok(reading)
}

struct Job<'a, F> {
    options: Options<'a>,
    observe: F,
    /// The file that opens with each event.
    openings: FxHashMap<u64, usize>,
    total: u64,
    done: AtomicU64,
    canceled: AtomicBool,
}

/// What one family of files gave.
struct Part<T> {
    first_file: usize,
    /// The files that open with one of its events.
    opened: Vec<usize>,
    found: Vec<Found<T>>,
    /// How many of its sessions count.
    sessions: usize,
    /// Why none might.
    excuse: String,
    files: Vec<FileRead>,
    warnings: Vec<Notice>,
}

impl<T: Send, F: Fn(Session) -> T + Sync> Job<'_, F> {
    /// A file can take up another session in its middle without naming it, as a fork after a compaction does. That is
    /// rare and shows only once the other is read, so the two are then joined and read again.
    fn read_all(&self, transcripts: &[Transcript<'_>]) -> Result<Vec<Part<T>>, Error> {
        let parts = self.read_families(families(transcripts, &[]))?;
        let overlaps = parts.iter().flat_map(|part| part.opened.iter().map(|&other| (part.first_file, other)));
        let joined = families(transcripts, &overlaps.collect::<Vec<_>>());
        let mut parts: FxHashMap<_, _> = parts.into_iter().map(|part| (part.first_file, part)).collect();
        let mut done = Vec::new();
        let mut again = Vec::new();
        for family in joined {
            match parts.remove(&family[0].index).filter(|part| part.files.len() == family.len()) {
                Some(part) => done.push(part),
                None => again.push(family),
            }
        }
        done.extend(self.read_families(again)?);
        Ok(done)
    }

    fn read_families(&self, families: Vec<Vec<&Transcript<'_>>>) -> Result<Vec<Part<T>>, Error> {
        // Collecting all first makes the error the same on any number of threads.
        let parts: Vec<_> = families.par_iter().with_max_len(1).map(|family| self.read_family(family)).collect();
        parts.into_iter().collect()
    }

    fn read_family(&self, family: &[&Transcript<'_>]) -> Result<Part<T>, Error> {
        let excuse = "it has no messages".into();
        let (opened, found, files, warnings) = Default::default();
        let mut part = Part { first_file: family[0].index, opened, found, sessions: 0, excuse, files, warnings };
        let mut builder = Builder::default();
        for transcript in family {
            self.read_file(transcript, &mut builder, &mut part).map_err(|error| {
                if self.canceled.load(Relaxed) { Error::Canceled } else { transcript.source.unreadable(error) }
            })?;
        }
        part.opened = builder.keys().filter_map(|key| self.openings.get(&key).copied()).collect();
        builder.finish();
        self.observe_drafts(&mut builder, &mut part);
        Ok(part)
    }

    fn read_file(&self, transcript: &Transcript<'_>, builder: &mut Builder, part: &mut Part<T>) -> io::Result<()> {
        let Transcript { source, format, .. } = *transcript;
        let mut digest = Xxh3Default::new();
        let tap = Tap(source.open()?, |bytes: &[u8]| {
            digest.update(bytes);
            self.report_progress(bytes.len())
        });
        let mut records = source.records(tap)?;
        if format == Format::Aider {
            records.framing = Framing::Lines;
        }
        let mut reader = format.reader();
        builder.begin_file(&source.path, &source.name, format);
        let (mut warnings, mut broken) = (0, None);
        loop {
            match records.next() {
                Ok(Some(record)) => match reader.read(&record, builder) {
                    Err(_) if record.json().0.is_empty() => {}
                    Err(error) if record.unterminated && error.is_eof() => {
                        builder.warnings.push((record.line, "the last line is unfinished, so it is left out".into()));
                    }
                    Err(error) => builder.warnings.push((record.line, describe(&error) + ", so it is left out")),
                    Ok(()) => {}
                },
                Ok(None) => break,
                Err(Halt::Io(error)) => return Err(error),
                Err(Halt::Broken { line, reason }) => {
                    broken = Some(source.notice(line, reason + ", so the rest of the file is left out"));
                    break;
                }
            }
            for (line, reason) in builder.warnings.drain(..) {
                warnings += 1;
                part.warnings.extend((warnings <= MAX_WARNINGS).then(|| source.notice(Some(line), reason)));
            }
            self.observe_drafts(builder, part);
        }
        reader.end(builder);
        drop(records);
        if warnings > MAX_WARNINGS {
            part.warnings.push(source.notice(None, format!("{} more warnings", warnings - MAX_WARNINGS)));
        }
        part.warnings.extend(broken);
        let digest = format!("xxh3-128:{:032x}", digest.digest128());
        part.files.push(FileRead { path: source.path.clone(), format, bytes: source.size, digest });
        Ok(())
    }

    fn report_progress(&self, bytes: usize) -> io::Result<()> {
        let done = self.done.fetch_add(bytes as u64, Relaxed) + bytes as u64;
        if self.options.progress.is_some_and(|progress| !progress(done.min(self.total), self.total)) {
            self.canceled.store(true, Relaxed);
        }
        if self.canceled.load(Relaxed) { Err(io::Error::other(Error::Canceled)) } else { Ok(()) }
    }

    fn observe_drafts(&self, builder: &mut Builder, part: &mut Part<T>) {
        for draft in builder.drafts.drain(..) {
            let fingerprints = fingerprints(&draft);
            let mut session = draft.session;
            let events = session.events.len();
            if let Some(since) = self.options.since {
                session.events.retain(|event| event.time.is_none_or(|time| time >= since));
                if session.events.is_empty() {
                    part.excuse = format!("it ends before {}", since.format("%Y-%m-%d %H:%M"));
                    continue;
                }
            }
            let started = session.started();
            part.found.push(Found {
                value: (self.observe)(session),
                started,
                events,
                file: part.first_file,
                fingerprints,
            });
            part.sessions += 1;
        }
    }
}

/// Shows the bytes that pass through a reader to a function, which can stop it.
struct Tap<R, F>(R, F);

impl<R: Read, F: FnMut(&[u8]) -> io::Result<()>> Read for Tap<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        (self.1)(&buffer[..length]).map(|()| length)
    }
}
