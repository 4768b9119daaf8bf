//! A dream from disk to disk.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use dream_store::{Staged, Store};

use crate::draft::Draft;
use crate::record::{self, Change, InputFile, Ledger, Manifest};
use crate::{Error, Input, Job, Remarks, Stage, disk};

/// Renders the page that goes into a record.
pub type Report = fn(&Manifest, &[Change<'_>]) -> String;

/// What a run wrote.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The record's folder.
    pub record: PathBuf,
    /// Its `dream.json`.
    pub manifest: Manifest,
    /// What the user should hear.
    pub remarks: Remarks,
}

/// Dreams the file or folder `store` into `out`, with the record beside it. Both appear whole or not at all.
///
/// `inspect` sees the changes once they are published, which spares reading them back.
pub fn run<T>(
    store: &Path,
    out: &Path,
    job: &Job<'_>,
    report: Option<Report>,
    inspect: impl FnOnce(&[Change<'_>]) -> T,
) -> Result<(Outcome, T), Error> {
    let home = disk::resolve(store)?;
    let record = record::folder(out)?;
    check_apart(&home, &disk::resolve(out)?, &record)?;
    check_free(out, &record)?;

    job.enter(Stage::Loading)?;
    let input = Input::new(Store::read(store)?);
    let ledger = job.ledger.map_or_else(|| Ledger::read(&record::folder(store)?), |ledger| Ok(ledger.clone()))?;
    let dream = input.dream(&Job { ledger: Some(&ledger), ..*job })?;

    job.enter(Stage::Publishing)?;
    let parent = record.parent().unwrap_or(&record);
    fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
    let manifest = || Manifest {
        version: record::VERSION,
        release: env!("CARGO_PKG_VERSION").to_owned(),
        id: record::dream_id(&home, dream.changes()),
        store: home.clone(),
        options: job.options.cloned().unwrap_or_default(),
        summary: dream.summary.clone(),
        files: InputFile::list(&input.store, &dream.parsed.memory),
        sessions: dream.sessions.clone(),
    };
    let (staged_output, staged_record) =
        stage(&dream.draft, out, || stage_record(&dream.draft, &dream.ledger, manifest, report, &record));
    let (staged_output, (staged_record, manifest)) = (staged_output?, staged_record?);

    job.enter(Stage::Publishing)?;
    // Two runs to one place must not end with the record of one beside the output of the other.
    let _turn = File::open(parent).and_then(|folder| folder.lock().map(|()| folder));
    check_free(out, &record)?;
    disk::if_present(fs::remove_dir_all(&record)).map_err(Error::io("replace", &record))?;
    staged_record.publish()?;
    if let Err(error) = staged_output.publish() {
        let _ = fs::remove_dir_all(&record);
        return Err(error.into());
    }
    let seen = inspect(dream.changes());
    Ok((Outcome { record, manifest, remarks: dream.remarks }, seen))
}

/// Stages the output while `meanwhile` runs. It has its own thread, since most of its time is spent waiting for the disk.
pub(crate) fn stage<T>(draft: &Draft<'_>, out: &Path, meanwhile: impl FnOnce() -> T) -> (Result<Staged, Error>, T) {
    std::thread::scope(|scope| {
        let output = scope.spawn(|| {
            let staged = draft.input.stage(&draft.patch, out)?;
            Ok(staged)
        });
        let other = meanwhile();
        (output.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), other)
    })
}

pub(crate) fn stage_record(
    draft: &Draft<'_>,
    ledger: &Ledger,
    manifest: impl FnOnce() -> Manifest + Send,
    report: Option<Report>,
    folder: &Path,
) -> Result<(Staged, Manifest), Error> {
    let staged = Staged::folder(folder)?;
    let manifest = record::write(staged.path(), draft, ledger, manifest, report)?;
    Ok((staged, manifest))
}

fn check_apart(store: &Path, out: &Path, record: &Path) -> Result<(), Error> {
    let past = record::folder(store)?;
    let pairs = [(out, store), (record, store), (store, record), (record, &past)];
    let nested = pairs.into_iter().find(|(inner, outer)| inner.starts_with(outer));
    nested.map_or(Ok(()), |(inner, outer)| Err(Error::Nested { inner: inner.into(), outer: outer.into() }))
}

fn check_free(out: &Path, record: &Path) -> Result<(), Error> {
    if disk::is_taken(out) {
        Err(dream_store::Error::Exists(out.to_owned()).into())
    } else if disk::is_taken(record) && !record::is_leftover(record) {
        Err(Error::RecordInTheWay(record.to_owned()))
    } else {
        Ok(())
    }
}
