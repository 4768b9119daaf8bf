//! Replaces several files as one step.
//!
//! All new content is first written and synced in `NAME.dream/swap/`. Naming the journal commits to it, and the files
//! are then renamed into place. Whoever next takes the lock finishes a journal that it finds, and discards anything
//! short of one. So a kill at any point leaves each file whole, and the set of them old or about to be new.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use dream_store::{Content, Document, Shape, Store};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::disk::{self, if_present};
use crate::merge::merge;
use crate::{Error, record};

const FOLDER: &str = "swap";
const LOCK: &str = "lock";
const JOURNAL: &str = "journal.json";

/// What a swap is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Purpose {
    Review,
    Adopt,
    Undo,
}

/// The sole right to change a `.dream` folder and its store. It dies with the process.
pub(crate) struct Lock {
    _file: File,
    pub folder: PathBuf,
    /// What was found half done, and finished.
    pub resumed: Option<Purpose>,
}

impl Lock {
    /// Like [`take`](Self::take), for a folder that may not exist yet.
    pub fn create(folder: &Path) -> Result<Self, Error> {
        record::create(folder)?;
        Self::take(folder)
    }

    pub fn was_ever_taken(folder: &Path) -> bool {
        folder.join(LOCK).exists()
    }

    /// Waits for the lock, then finishes what a killed holder left.
    pub fn take(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(LOCK);
        let file = disk::create_private(&path).and_then(|file| file.lock().map(|()| file));
        let file = file.map_err(Error::io("lock", &path))?;
        Ok(Self { _file: file, folder: folder.to_owned(), resumed: finish(folder)? })
    }

    /// Replaces one file of the folder.
    pub fn replace_json(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        record::replace_json(&self.folder.join(name), value)
    }
}

/// Whether a swap was committed to and not finished.
pub(crate) fn is_pending(folder: &Path) -> bool {
    folder.join(FOLDER).join(JOURNAL).exists()
}

#[derive(Serialize, Deserialize)]
struct Journal {
    version: u32,
    purpose: Purpose,
    steps: Vec<Step>,
}

/// Paths in `new` and `old` start in the swap's folder, and the others beside the `.dream` folder.
#[derive(Serialize, Deserialize)]
struct Step {
    target: PathBuf,
    /// What comes there. Nothing removes the file.
    new: Option<PathBuf>,
    /// What a store's file is expected to hold. Anything written to it since is merged in.
    old: Option<PathBuf>,
}

/// A swap that is being prepared. Dropping it changes nothing.
pub(crate) struct Swap<'l> {
    lock: &'l Lock,
    folder: PathBuf,
    journal: Journal,
    /// Steps that move old copies into the record, which must come after those that compare with them.
    last: Vec<Step>,
    names: std::ops::RangeFrom<usize>,
}

impl<'l> Swap<'l> {
    pub fn begin(lock: &'l Lock, purpose: Purpose) -> Result<Self, Error> {
        let folder = lock.folder.join(FOLDER);
        fs::create_dir(&folder).map_err(Error::io("write", &folder))?;
        let journal = Journal { version: record::VERSION, purpose, steps: Vec::new() };
        Ok(Self { lock, folder, journal, last: Vec::new(), names: 0.. })
    }

    /// Turns the store at `root`, which holds `old`, into `new`.
    pub fn turn(&mut self, root: &Path, old: &Store, new: &Store) -> Result<(), Error> {
        let files = old.documents.iter().chain(&new.documents).filter(|document| document.text().is_some());
        for path in files.map(|document| document.path.as_str()).collect::<BTreeSet<_>>() {
            let (before, after) = (old.get(path), new.get(path));
            if before.map(|it| &it.content) != after.map(|it| &it.content) {
                self.rewrite(&locate(&disk::resolve(root)?, old.shape, path), before, after, None)?;
            }
        }
        Ok(())
    }

    /// Changes, creates or removes a store's file. What it held goes to `keep_at`.
    pub fn rewrite(
        &mut self,
        target: &Path,
        before: Option<&Document>,
        after: Option<&Document>,
        keep_at: Option<&Path>,
    ) -> Result<(), Error> {
        let old = self.stage(&before.map(Document::bytes).unwrap_or_default())?;
        let new = after.map(|document| self.stage(&document.bytes())).transpose()?;
        if let Some(new) = &new {
            let mode = before.or(after).and_then(|document| document.mode);
            disk::make_like(&self.folder.join(new), target, mode).map_err(Error::io("write", target))?;
        }
        if let Some(place) = keep_at.filter(|_| before.is_some()) {
            self.last.push(Step { target: self.relative(place), new: Some(old.clone()), old: None });
        }
        // Files that gain text go first, so that text on the move is never in neither place.
        let size = |document: Option<&Document>| document.and_then(Document::text).map_or(0, str::len);
        let position = if size(after) > size(before) { 0 } else { self.journal.steps.len() };
        self.journal.steps.insert(position, Step { target: self.relative(target), new, old: Some(old) });
        Ok(())
    }

    /// Writes a file of the record.
    pub fn put(&mut self, target: &Path, bytes: &[u8]) -> Result<(), Error> {
        let new = Some(self.stage(bytes)?);
        self.last.push(Step { target: self.relative(target), new, old: None });
        Ok(())
    }

    /// Writes into `target` the files with which `fill` fills an empty folder.
    pub fn put_folder<T>(&mut self, target: &Path, fill: impl FnOnce(&Path) -> Result<T, Error>) -> Result<T, Error> {
        let name = self.next_name();
        let folder = self.folder.join(&name);
        fs::create_dir(&folder).map_err(Error::io("write", &folder))?;
        let filled = fill(&folder)?;
        for file in fs::read_dir(&folder).map_err(Error::io("read", &folder))? {
            let file = file.map_err(Error::io("read", &folder))?.file_name();
            self.last.push(Step { target: self.relative(&target.join(&file)), new: Some(name.join(file)), old: None });
        }
        Ok(filled)
    }

    pub fn commit(mut self) -> Result<(), Error> {
        self.write_journal()?;
        finish(&self.lock.folder).map(drop)
    }

    fn write_journal(&mut self) -> Result<(), Error> {
        self.journal.steps.append(&mut self.last);
        let staged = self.journal.steps.iter().flat_map(|step| step.new.iter().chain(&step.old));
        let staged: BTreeSet<_> = staged.flat_map(|name| name.ancestors()).map(|name| self.folder.join(name)).collect();
        staged.par_iter().try_for_each(|path| disk::sync(path).map_err(Error::io("write", path)))?;
        record::replace_json(&self.folder.join(JOURNAL), &self.journal)?;
        disk::sync(&self.lock.folder).map_err(Error::io("write", &self.lock.folder))
    }

    fn stage(&mut self, bytes: &[u8]) -> Result<PathBuf, Error> {
        let name = self.next_name();
        disk::write_private(&self.folder.join(&name), |file| file.write_all(bytes))?;
        Ok(name)
    }

    fn next_name(&mut self) -> PathBuf {
        self.names.next().unwrap_or_default().to_string().into()
    }

    fn relative(&self, target: &Path) -> PathBuf {
        target.strip_prefix(beside(&self.lock.folder)).unwrap_or(target).to_owned()
    }
}

impl Drop for Swap<'_> {
    fn drop(&mut self) {
        if !is_pending(&self.lock.folder) {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

/// Where a document of the store at `root` lies.
pub(crate) fn locate(root: &Path, shape: Shape, path: &str) -> PathBuf {
    if shape == Shape::File { root.to_owned() } else { root.join(path) }
}

fn beside(record: &Path) -> &Path {
    record.parent().unwrap_or(record)
}

/// Carries out the journal, if there is one, and clears the swap's folder away.
fn finish(record: &Path) -> Result<Option<Purpose>, Error> {
    let folder = record.join(FOLDER);
    let path = folder.join(JOURNAL);
    let journal: Option<Journal> = record::read_json(&path)?;
    if let Some(Journal { steps, .. }) = &journal {
        if let Some(stray) = steps.iter().find(|step| !step.stays_within(record)) {
            let problem = format!("{} is not part of this store", stray.target.display());
            return Err(Error::Damaged { path, line: 1, problem });
        }
        let mut parents = BTreeSet::new();
        for step in steps {
            let target = beside(record).join(&step.target);
            step.take(&folder, &target, &record.with_extension("")).map_err(Error::io("replace", &target))?;
            parents.extend(step.target.ancestors().skip(1).map(|parent| beside(record).join(parent)));
        }
        parents
            .par_iter()
            .try_for_each(|parent| if_present(disk::sync(parent)).map(drop).map_err(Error::io("write", parent)))?;
        fs::remove_file(&path).map_err(Error::io("remove", &path))?;
    }
    if_present(fs::remove_dir_all(&folder)).map_err(Error::io("remove", &folder))?;
    Ok(journal.map(|journal| journal.purpose))
}

impl Step {
    /// A journal may come from anywhere, with a cloned folder for one, so it is trusted with no other place.
    fn stays_within(&self, record: &Path) -> bool {
        let descends = |path: &PathBuf| path.components().all(|part| matches!(part, Component::Normal(_)));
        let target = beside(record).join(&self.target);
        let real = target.parent().and_then(|parent| disk::resolve(parent).ok()).unwrap_or_default();
        let real = real.join(target.file_name().unwrap_or_default());
        self.new.iter().chain(&self.old).chain([&self.target]).all(descends)
            && (real.starts_with(record) || real.starts_with(record.with_extension("")))
    }

    /// Does nothing if it has been taken before.
    fn take(&self, folder: &Path, target: &Path, store: &Path) -> io::Result<()> {
        let (new, old) =
            (self.new.as_ref().map(|name| folder.join(name)), self.old.as_ref().map(|name| folder.join(name)));
        if new.iter().chain(&old).any(|staged| !staged.exists()) {
            return Ok(());
        }
        let Some(old) = old else { return new.map_or(Ok(()), |new| disk::move_into_place(&new, target)) };

        let expected = fs::read(&old)?;
        let mut file = if_present(File::open(target))?;
        let mut found = Vec::new();
        file.as_mut().map(|file| file.read_to_end(&mut found)).transpose()?;
        let Some(new) = new else {
            if found == expected && if_present(fs::remove_file(target))?.is_some() {
                let mut parents = target.ancestors().skip(1).take_while(|parent| *parent != store);
                let _ = parents.try_for_each(fs::remove_dir);
            }
            return Ok(());
        };
        if found != expected && file.is_some() {
            let merged = folder.join("merged");
            fs::write(&merged, merge_bytes(expected, fs::read(&new)?, found))?;
            fs::set_permissions(&merged, fs::metadata(&new)?.permissions())?;
            disk::sync(&merged)?;
            fs::rename(merged, &new)?;
        }
        disk::move_into_place(&new, target)?;

        // What was appended between the reading and the renaming went to the old file, which is still open.
        let mut late = Vec::new();
        file.as_mut().map(|file| file.read_to_end(&mut late)).transpose()?;
        if late.is_empty() { Ok(()) } else { File::options().append(true).open(target)?.write_all(&late) }
    }
}

/// What is no text cannot be merged, and stays as it was found.
fn merge_bytes(base: Vec<u8>, ours: Vec<u8>, theirs: Vec<u8>) -> Vec<u8> {
    let [base, ours, mut theirs] = [base, ours, theirs].map(|bytes| Document::from_bytes("", bytes));
    if let (Some(base), Some(ours), Content::Text { text, .. }) = (base.text(), ours.text(), &mut theirs.content) {
        *text = merge(base, ours, text).text;
    }
    theirs.bytes().into_owned()
}

#[cfg(test)]
mod tests;
