//! Flat records, each with one note: JSONL stores, and exports such as mem0's.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use chrono::{DateTime, SecondsFormat};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::container::Changes;
use super::fields::{Field, Record, Schema};
use super::object::{self, quote};
use super::{Container, Fault, Fields};
use crate::dates::Calendar;
use crate::format::{Action, Interner, Notes};
use crate::{Addition, Entry, Form, ScopeId, Splice, Time, TimeSource, lines};

/// Records that one thread reads at a time.
const BATCH: usize = 4096;

pub(crate) struct Records<'a> {
    text: &'a str,
    container: Container,
    schema: Schema,
    /// Whether no record has a time, so that later lines are newer.
    untimed: bool,
    /// A record of each scope, to shape new ones after.
    samples: FxHashMap<String, &'a str>,
    ids: OnceLock<FxHashSet<String>>,
}

/// What one thread found besides entries. Its entries' scope ids point into `scopes`.
#[derive(Default)]
struct Batch<'a> {
    scopes: Vec<(String, &'a str)>,
    faults: Vec<Fault>,
    any_time: bool,
    any_skipped: bool,
}

/// Whether this is a sound object that is no note, such as a chat message or a line of a log.
pub(crate) fn is_other_data(json: &str, fields: &Fields) -> bool {
    let has_role = object::Object::parse(json).is_ok_and(|object| object.get(&["role"]).is_some());
    Schema::new(fields).read(json).is_ok_and(|record| match record.content {
        Some(content) => record.id.is_none() || has_role && content.key == "content",
        None => true,
    })
}

impl<'a> Records<'a> {
    pub fn read(text: &'a str, container: Container, fields: &Fields) -> Result<(Self, Notes<'a>), Fault> {
        let schema = Schema::new(fields);
        let blank = |(span, line)| Entry::new(span, line, Form::Record);
        let mut entries: Vec<_> = container.objects(text).into_par_iter().map(blank).collect();
        let batches: Vec<_> = entries.par_chunks_mut(BATCH).map(|entries| fill(text, &schema, entries)).collect();
        let batches = batches.into_iter().collect::<Result<Vec<_>, _>>()?;

        let untimed = !batches.iter().any(|batch| batch.any_time);
        let any_skipped = batches.iter().any(|batch| batch.any_skipped);
        let (mut scopes, mut samples, mut faults) = (Interner::default(), FxHashMap::default(), Vec::new());
        let mut scope_ids = Vec::new();
        for batch in batches {
            faults.extend(batch.faults);
            let ids = batch.scopes.into_iter().map(|(name, json)| {
                samples.entry(name.clone()).or_insert(json);
                ScopeId(scopes.intern(name))
            });
            scope_ids.push(ids.collect::<Vec<_>>());
        }
        let by_position = untimed && matches!(container, Container::Lines);
        if by_position || scopes.len() > 1 {
            entries.par_chunks_mut(BATCH).zip(scope_ids).for_each(|(entries, ids)| {
                for entry in entries {
                    entry.scope = ids.get(entry.scope.index()).copied().unwrap_or_default();
                    if by_position {
                        entry.time = Time::instant(entry.line.into(), TimeSource::Position);
                    }
                }
            });
        }
        let first = container.first(text);
        if any_skipped {
            entries.retain(|entry| !entry.text.is_empty());
        }
        check_fields(text, first, fields, &entries, untimed, &samples)?;

        let scopes = scopes.into_vec();
        faults.extend(lookalike_scopes(text, &scopes, &samples));
        let untimed = untimed && first.is_some();
        let records = Self { text, container, schema, untimed, samples, ids: OnceLock::new() };

        Ok((records, Notes { entries, scopes, faults, ..Notes::default() }))
    }

    fn record(&self, span: &Range<usize>) -> Record<'a> {
        self.schema.read(&self.text[span.clone()]).expect("the record was read before")
    }

    pub fn id(&self, entry: &Entry<'_>) -> Option<String> {
        self.schema.id(&self.text[entry.span.clone()]).map(|id| object::scalar(id).into_owned())
    }

    /// A record of this scope if there is one, or else any.
    fn sample(&self, scope: &str) -> Option<&'a str> {
        self.samples.get(scope).copied().or_else(|| self.container.first(self.text))
    }

    /// An id that comes from the note's scope and words, in the shape of the store's other ids.
    pub fn new_id(&self, scope: &str, text: &str) -> String {
        let ids = self.ids.get_or_init(|| {
            let objects = self.container.objects(self.text).into_par_iter();
            let ids = objects.filter_map(|(span, _)| self.schema.id(&self.text[span])).map(object::scalar);
            ids.filter(|id| id.starts_with(ID_MARK)).map(Cow::into_owned).collect()
        });
        let like = self.sample(scope).and_then(|json| self.schema.id(json)).unwrap_or_default();
        let digest = Sha256::new().chain_update(scope).chain_update([0]).chain_update(text).finalize();
        let digests = std::iter::successors(Some(digest), |digest| Some(Sha256::digest(digest)));
        let mut candidates = digests.map(|digest| shape_id(&digest, like));
        candidates.find(|id| !ids.contains(id.as_str())).expect("the candidates never end")
    }

    fn new_record(&self, addition: &Addition, scope: &str) -> String {
        let json = self.sample(scope).unwrap_or_default();
        let (sample, usual) = (self.schema.read(json).unwrap_or_default(), self.schema.default_record());
        let mut members = Vec::new();
        if let Some(field) = sample.id.or(usual.id) {
            let id = self.new_id(scope, &addition.text);
            members.push((field, if is_number(field.raw) { id } else { quote(&id) }));
        }
        members.extend(sample.content.or(usual.content).map(|field| (field, quote(&addition.text))));
        if let Some(field) = sample.time.or(usual.time).filter(|_| !self.untimed) {
            members.extend(write_time(addition.time, field.raw).map(|time| (field, time)));
        }
        if self.samples.contains_key(scope) {
            members.extend(sample.scope.iter().map(|&field| (field, field.raw.to_owned())));
        } else if !scope.is_empty() {
            members.extend(usual.scope.first().map(|&field| (field, quote(scope))));
        }
        let mut members: Vec<_> = members.into_iter().map(|(field, value)| (self.path(field), value)).collect();
        members.extend(addition.topic.as_deref().map(|topic| (vec!["topic"], quote(topic))));
        nest(&members, 0, json)
    }

    fn path<'s>(&'s self, field: Field<'s>) -> Vec<&'s str> {
        let mut path: Vec<_> = self.schema.name(field.rank).split('.').collect();
        path.pop();
        path.push(field.key);
        path
    }

    pub fn splices(&self, actions: &[(Action<'_>, u32)]) -> Vec<Splice> {
        let (mut changes, mut splices) = (Changes::default(), Vec::new());
        for &(action, edit) in actions {
            match action {
                Action::Remove(entry) => changes.removed.push((entry.span.clone(), edit)),
                Action::Rewrite(entry, text) => {
                    let content = self.record(&entry.span).content.expect("an entry has content");
                    splices.push(Splice { range: lines::locate(self.text, content.raw), insert: quote(text), edit });
                }
                Action::Add { addition, scope, .. } => changes.appended.push((self.new_record(addition, scope), edit)),
                Action::Upkeep(_) => {}
            }
        }
        self.container.splice(self.text, changes, splices)
    }
}

/// Reads the records that `entries` span. One that holds no note is left with an empty text.
fn fill<'a>(text: &'a str, schema: &Schema, entries: &mut [Entry<'a>]) -> Result<Batch<'a>, Fault> {
    let mut batch = Batch::default();
    let mut scopes = FxHashMap::default();
    let calendar = Calendar::new("");
    for entry in entries {
        let json = text[entry.span.clone()].trim_end();
        let record = schema.read(json).map_err(|error| object::fault(text, json, &error))?;
        let mut warn = |problem: String| batch.faults.push(Fault { offset: entry.span.start, problem });
        let Some(content) = record.content.and_then(|field| object::string(field.raw)) else {
            warn("the record has no text that can be read, and is kept as it is".to_owned());
            batch.any_skipped = true;
            continue;
        };
        entry.text = content;
        if let Some(field) = record.time {
            entry.time = calendar.field(&object::scalar(field.raw)).unwrap_or_else(|| {
                warn(format!("`{}` is not a date, so the record counts as undated", field.key));
                Time::UNKNOWN
            });
            batch.any_time = true;
        }
        let key: smallvec::SmallVec<[_; 2]> = record.scope.iter().map(|field| (field.rank, field.raw)).collect();
        entry.scope = *scopes.entry(key).or_insert_with(|| {
            batch.scopes.push((schema.scope_name(&record), json));
            ScopeId(batch.scopes.len() as u32 - 1)
        });
    }
    Ok(batch)
}

/// Ids are compared exactly, so `Ann` and `ann` are two people. That is safe, but seldom meant.
fn lookalike_scopes(text: &str, scopes: &[String], samples: &FxHashMap<String, &str>) -> Vec<Fault> {
    let mut seen = FxHashMap::default();
    let lookalikes = scopes.iter().filter_map(|name| {
        let first = *seen.entry(name.trim_matches([' ', '.']).to_lowercase()).or_insert(name);
        let problem = || format!("`{name}` and `{first}` count as different owners, whose notes are not compared");
        (first != name).then(|| Fault { offset: lines::locate(text, samples[name]).start, problem: problem() })
    });
    lookalikes.collect()
}

/// A field that is in no record is a wrong name, and reading on would misread the whole store.
fn check_fields(
    text: &str,
    first: Option<&str>,
    fields: &Fields,
    entries: &[Entry<'_>],
    untimed: bool,
    samples: &FxHashMap<String, &str>,
) -> Result<(), Fault> {
    let Some(first) = first else { return Ok(()) };
    let schema = Schema::new(fields);
    let in_use = |name: &String| {
        let mut records = samples.values().filter_map(|json| schema.read(json).ok());
        records.any(|record| record.scope.iter().any(|field| schema.name(field.rank) == name))
    };
    let missing = if entries.is_empty() {
        Some((fields.content.as_deref().unwrap_or(schema.name(0)), "--content-field"))
    } else {
        let time = fields.time.as_deref().filter(|_| untimed).map(|name| (name, "--time-field"));
        time.or_else(|| fields.scope.iter().find(|name| !in_use(name)).map(|name| (name.as_str(), "--scope-field")))
    };
    let Some((name, flag)) = missing else { return Ok(()) };
    let keys: Vec<_> = object::Object::parse(first).iter().flat_map(|object| &object.0).map(|(key, _)| *key).collect();
    Err(Fault {
        offset: lines::locate(text, first).start,
        problem: format!(
            "no record has `{name}`; name the right field with {flag} (this one has: {})",
            keys.join(", ")
        ),
    })
}

/// Every id made here starts with these digits, so only such ids need to be held to keep a new one unique.
const ID_MARK: &str = "37";

fn shape_id(digest: &[u8], like: &str) -> String {
    let hex: String = digest[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    let is_uuid = like.len() == 38 && like.matches('-').count() == 4;
    if is_number(like) {
        // Fifteen digits are exact in JavaScript.
        let number = digest[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        format!("{ID_MARK}{:013}", number % 10_u64.pow(13))
    } else if is_uuid {
        format!("{ID_MARK}{}-{}-4{}-8{}-{}", &hex[..6], &hex[6..10], &hex[10..13], &hex[13..16], &hex[16..28])
    } else {
        format!("{ID_MARK}{}", &hex[..14])
    }
}

fn is_number(raw: &str) -> bool {
    raw.starts_with(|c: char| c.is_ascii_digit())
}

/// The time as a raw value, counted or spelled as the raw value `like` is.
pub(super) fn write_time(time: Time, like: &str) -> Option<String> {
    let time = DateTime::from_timestamp_micros(time.earliest).filter(|_| time.source != TimeSource::Position)?;
    Some(match like.bytes().take_while(u8::is_ascii_digit).count() {
        0 => quote(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true)),
        1..=11 => time.timestamp().to_string(),
        12..=14 => time.timestamp_millis().to_string(),
        _ => time.timestamp_micros().to_string(),
    })
}

/// Writes values at paths of keys as nested objects.
fn nest(members: &[(Vec<&str>, String)], depth: usize, like: &str) -> String {
    let mut written: Vec<(&str, String)> = Vec::new();
    for (path, value) in members {
        if path.len() == depth + 1 {
            written.push((path[depth], value.clone()));
        } else if !written.iter().any(|(key, _)| *key == path[depth]) {
            let inside = members.iter().filter(|(other, _)| other.len() > depth + 1 && other[depth] == path[depth]);
            written.push((path[depth], nest(&inside.cloned().collect::<Vec<_>>(), depth + 1, like)));
        }
    }
    object::write(&written, like)
}
