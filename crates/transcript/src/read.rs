//! The whole job: find the files, group them by session, stream each group, and count copies once.

use std::cmp::Reverse;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_64_with_seed};

use crate::builder::{Builder, Draft};
use crate::records::{Framing, Halt, describe};
use crate::survey::{Transcript, families, survey};
use crate::{Body, Error, FileRead, Format, Input, Notice, Options, Reading, Session, Timestamp, source};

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
    let job = Job { options, observe, total, done: AtomicU64::new(0), canceled: AtomicBool::new(false) };
    let families = families(transcripts);
    let parts: Vec<_> = families.par_iter().with_max_len(1).map(|family| job.read_family(family)).collect();
    let mut parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut found: Vec<_> = parts.iter_mut().flat_map(|part| part.found.drain(..)).collect();
    let part_of: FxHashMap<_, _> = families.iter().map(|family| family[0].index).zip(0_usize..).collect();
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
    total: u64,
    done: AtomicU64,
    canceled: AtomicBool,
}

/// What one family of files gave.
struct Part<T> {
    found: Vec<Found<T>>,
    /// How many of its sessions count.
    sessions: usize,
    /// Why none might.
    excuse: String,
    files: Vec<FileRead>,
    warnings: Vec<Notice>,
}

struct Found<T> {
    value: T,
    started: Option<Timestamp>,
    events: usize,
    /// The index of its first file.
    file: usize,
    /// See [`fingerprints`].
    fingerprints: Vec<u64>,
}

impl<T, F: Fn(Session) -> T> Job<'_, F> {
    fn read_family(&self, family: &[Transcript<'_>]) -> Result<Part<T>, Error> {
        let excuse = "it has no messages".into();
        let mut part = Part { found: Vec::new(), sessions: 0, excuse, files: Vec::new(), warnings: Vec::new() };
        let mut builder = Builder::default();
        for transcript in family {
            self.read_file(transcript, &mut builder, &mut part).map_err(|error| {
                if self.canceled.load(Relaxed) { Error::Canceled } else { transcript.source.unreadable(error) }
            })?;
        }
        builder.finish();
        self.observe_drafts(&mut builder, family[0].index, &mut part);
        Ok(part)
    }

    fn read_file(&self, transcript: &Transcript<'_>, builder: &mut Builder, part: &mut Part<T>) -> io::Result<()> {
        let Transcript { source, format, index, .. } = *transcript;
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
            self.observe_drafts(builder, index, part);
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
        if self.options.progress.is_some_and(|progress| !progress(done, self.total)) {
            self.canceled.store(true, Relaxed);
        }
        if self.canceled.load(Relaxed) { Err(io::Error::other(Error::Canceled)) } else { Ok(()) }
    }

    fn observe_drafts(&self, builder: &mut Builder, file: usize, part: &mut Part<T>) {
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
            part.found.push(Found { value: (self.observe)(session), started, events, file, fingerprints });
            part.sessions += 1;
        }
    }
}

/// What marks a session as a copy: its id, or else one hash for each of its beginnings, so that an earlier snapshot
/// is known too. Sessions without times have none, since the same words may well have been said twice.
fn fingerprints(Draft { session, has_own_id }: &Draft) -> Vec<u64> {
    if *has_own_id && session.format != Format::Plain {
        return vec![xxh3_64_with_seed(session.id.as_bytes(), session.format as u64)];
    } else if session.started().is_none() {
        return Vec::new();
    }
    let mut hash =
        xxh3_64(session.project.as_deref().filter(|_| session.format != Format::Aider).unwrap_or("").as_bytes());
    let beginnings = session.events.iter().map(|event| {
        let parts = match &event.body {
            Body::Message(message) => [Some(&message.text), message.name.as_ref(), message.user.as_ref()],
            Body::Call(call) => [Some(&call.tool), call.command.as_ref(), call.path.as_ref()],
            Body::Interruption => [None; 3],
        };
        let time = event.time.map_or(0, |time| time.timestamp_micros()).to_le_bytes();
        for bytes in parts.into_iter().flatten().map(String::as_bytes).chain([&time[..]]) {
            hash = xxh3_64_with_seed(bytes, hash);
        }
        hash
    });
    beginnings.collect()
}

/// Keeps the fullest of each set of copies. `dropped` is told each other one, and the file of the one that stays.
fn drop_copies<T>(found: &mut Vec<Found<T>>, mut dropped: impl FnMut(&Found<T>, usize)) {
    let mut holders: FxHashMap<u64, Option<usize>> =
        found.iter().filter_map(|session| Some((*session.fingerprints.last()?, None))).collect();
    let mut order: Vec<_> = (0..found.len()).collect();
    order.sort_by_key(|&index| (Reverse(found[index].events), found[index].file));
    let mut is_copy = vec![false; found.len()];
    for index in order {
        let session = &found[index];
        if let Some(original) = session.fingerprints.last().and_then(|whole| holders[whole]) {
            is_copy[index] = true;
            dropped(session, original);
            continue;
        }
        for fingerprint in &session.fingerprints {
            holders.entry(*fingerprint).and_modify(|holder| *holder = holder.or(Some(session.file)));
        }
    }
    let mut is_copy = is_copy.into_iter();
    found.retain(|_| is_copy.next() == Some(false));
}

/// Shows the bytes that pass through a reader to a function, which can stop it.
struct Tap<R, F>(R, F);

impl<R: Read, F: FnMut(&[u8]) -> io::Result<()>> Read for Tap<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        (self.1)(&buffer[..length]).map(|()| length)
    }
}
