//! Writes a file or folder so that it is whole or absent: stage, sync, rename without replacing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::DateTime;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::{Content, Document, Error, Fate, Patch, Shape, Splice, Store, pieces};

/// Large enough that system calls cost nothing, and small enough to stay in the processor's cache.
const WRITE_BUFFER: usize = 256 << 10;

const SYNC_THREADS: usize = 32;
const SHELTER_PREFIX: &str = ".dream-staging-";
const LOCK: &str = "lock";

/// A file or folder being written in a private folder beside its target. Dropping it removes all of it.
#[derive(Debug)]
pub struct Staged {
    /// Held for as long as the process lives, which tells this folder from one that a killed run left.
    _lock: File,
    /// Only its owner can enter it, so nothing is readable before it has its final permissions.
    _shelter: TempDir,
    path: PathBuf,
    target: PathBuf,
}

impl Staged {
    /// Starts an empty folder that will be published at `target`.
    pub fn folder(target: &Path) -> Result<Self, Error> {
        let staged = Self::beside(target)?;
        fs::create_dir(&staged.path).map_err(Error::io("write", target))?;
        Ok(staged)
    }

    fn beside(target: &Path) -> Result<Self, Error> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        sweep(parent(target));
        let shelter = builder.prefix(SHELTER_PREFIX).tempdir_in(parent(target)).map_err(Error::io("write", target))?;
        let lock = lock(shelter.path()).map_err(Error::io("write", target))?;
        Ok(Self { path: shelter.path().join("staged"), _lock: lock, _shelter: shelter, target: target.to_owned() })
    }

    /// Where to write until it is published.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Syncs what has been written so far, which leaves less for [`publish`](Self::publish) to wait for.
    pub fn sync(&self) -> Result<(), Error> {
        sync_tree(&self.path).map_err(Error::io("write", &self.target))
    }

    /// Syncs all of it to disk and gives it its name, unless something else has taken that name.
    pub fn publish(self) -> Result<(), Error> {
        self.sync()?;
        rename_unless_taken(&self.path, &self.target).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(self.target.clone()),
            _ => Error::io("write", &self.target)(cause),
        })?;
        sync(parent(&self.target)).map_err(Error::io("write", &self.target))
    }
}

impl Store {
    /// Writes the patched store beside `target`, ready to be published there.
    ///
    /// Permissions come through, and an untouched file keeps its time.
    pub fn stage(&self, patch: &Patch, target: &Path) -> Result<Staged, Error> {
        let staged = if self.shape == Shape::File { Staged::beside(target)? } else { Staged::folder(target)? };
        let locate = |root: &Path, document: &Document| match self.shape {
            Shape::File => root.to_owned(),
            Shape::Folder => root.join(&document.path),
        };

        // A new file may hold text from any other, so it is as private as the most private of them.
        let files = self.documents.iter().filter(|document| document.text().is_some());
        let mode = files.filter_map(|document| document.mode).reduce(|a, b| a & b).map(|mode| mode & 0o666 | 0o600);
        let created: Vec<_> = patch.created().map(|document| Document { mode, ..document }).collect();
        let kept = self.documents.iter().filter_map(|document| match patch.get(&document.path) {
            Some(file) if file.fate == Fate::Deleted => None,
            file => Some((document, file.map_or(&[][..], |file| &file.splices))),
        });
        let mut documents: Vec<_> = kept.chain(created.iter().map(|document| (document, &[][..]))).collect();
        if let Some((stray, _)) = documents.iter().find(|(document, _)| !stays_inside(&document.path)) {
            let problem = "the path leads out of the store".to_owned();
            return Err(Error::Unsupported { path: stray.path.clone().into(), problem });
        }

        // Links are made last, so that nothing is ever written through one.
        let links: Vec<_> =
            documents.extract_if(.., |(document, _)| matches!(document.content, Content::Link(_))).collect();
        let put = |&(document, splices): &(&Document, &[Splice])| {
            write(document, splices, &locate(&staged.path, document))
                .map_err(Error::io("write", &locate(target, document)))
        };
        documents.par_iter().try_for_each(put)?;
        links.iter().try_for_each(put)?;
        Ok(staged)
    }
}

/// The lock gets its name only once it is held, so a shelter whose lock can be taken is surely abandoned.
fn lock(shelter: &Path) -> io::Result<File> {
    let unnamed = shelter.join("unlocked");
    let file = File::create_new(&unnamed)?;
    if file.try_lock().is_ok() {
        fs::rename(unnamed, shelter.join(LOCK))?;
    }
    Ok(file)
}

/// Removes the shelters that killed runs left in a folder. One that cannot be removed harms nothing.
fn sweep(folder: &Path) {
    let siblings = fs::read_dir(folder).into_iter().flatten().flatten();
    for shelter in siblings.filter(|sibling| sibling.file_name().to_string_lossy().starts_with(SHELTER_PREFIX)) {
        let lock = shelter.path().join(LOCK);
        if lock.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(shelter.path());
        }
    }
}

fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)))
}

fn write(document: &Document, splices: &[Splice], place: &Path) -> io::Result<()> {
    fs::create_dir_all(parent(place))?;
    let file = match &document.content {
        Content::Link(target) => return link(target, place),
        // The owner keeps full access, without which the folder could be neither filled nor renamed.
        Content::Folder => return fs::create_dir_all(place).and_then(|()| set_mode(place, document.mode, 0o700)),
        Content::Binary(bytes) => {
            let mut file = File::create_new(place)?;
            file.write_all(bytes)?;
            file
        }
        Content::Text { text, encoding } => {
            let mut writer = BufWriter::with_capacity(WRITE_BUFFER.min(text.len()), File::create_new(place)?);
            pieces(text, splices).try_for_each(|piece| writer.write_all(&encoding.encode(piece)))?;
            writer.into_inner()?
        }
    };
    if let Some(time) = document.modified.filter(|_| splices.is_empty()).and_then(DateTime::from_timestamp_micros) {
        file.set_modified(SystemTime::from(time))?;
    }
    set_mode(place, document.mode, 0o400)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A sync only waits, and the file system commits those that wait together in one go.
fn sync_tree(root: &Path) -> io::Result<()> {
    let mut paths = Vec::new();
    list_tree(root.to_owned(), &mut paths)?;
    let share = paths.len().div_ceil(SYNC_THREADS).max(1);
    std::thread::scope(|scope| {
        let waiters: Vec<_> =
            paths.chunks(share).map(|paths| scope.spawn(|| paths.iter().try_for_each(|path| sync(path)))).collect();
        waiters.into_iter().try_for_each(|waiter| waiter.join().expect("a sync does not panic"))
    })
}

/// A link is left out: it is synced with its folder.
fn list_tree(path: PathBuf, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    let kind = fs::symlink_metadata(&path)?.file_type();
    if kind.is_dir() {
        fs::read_dir(&path)?.try_for_each(|child| list_tree(child?.path(), paths))?;
    }
    paths.extend(Some(path).filter(|_| !kind.is_symlink()));
    Ok(())
}

#[cfg(unix)]
fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

#[cfg(not(unix))]
fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() { Ok(()) } else { File::options().write(true).open(path)?.sync_all() }
}

fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // Network file systems do not know the flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            done => return Ok(done?),
        }
    }
    if fs::symlink_metadata(to).is_ok() { Err(io::ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
}

#[cfg(unix)]
fn set_mode(place: &Path, mode: Option<u32>, at_least: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    mode.map_or(Ok(()), |mode| fs::set_permissions(place, fs::Permissions::from_mode(mode | at_least)))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: Option<u32>, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as link;
