//! Small steps on the file system that several commands share.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rayon::prelude::*;

use crate::Error;

/// The absolute path without links, of a place that need not exist yet.
pub(crate) fn resolve(path: &Path) -> Result<PathBuf, Error> {
    let absolute = std::path::absolute(path).map_err(Error::io("find", path))?;
    let mut resolved = PathBuf::new();
    for part in absolute.components() {
        match resolved.join(part).canonicalize() {
            Ok(real) => resolved = real,
            Err(_) if part == std::path::Component::ParentDir => drop(resolved.pop()),
            Err(_) => resolved.push(part),
        }
    }
    Ok(resolved)
}

/// Whether anything has this name, be it a broken link.
pub(crate) fn is_taken(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

/// Turns "not found" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// Sets Unix permission bits, where the system has them.
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    return fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    return Ok(drop((path, mode)));
}

/// Gives a file that will replace `target` these permissions, and the owner that `target` or its folder has.
pub(crate) fn make_like(path: &Path, target: &Path, mode: Option<u32>) -> io::Result<()> {
    #[cfg(unix)]
    if let Some(model) = target.ancestors().find_map(|place| fs::metadata(place).ok()) {
        use std::os::unix::fs::MetadataExt;
        // Only root may give a file away, and only root needs to.
        let _ = std::os::unix::fs::chown(path, Some(model.uid()), Some(model.gid()));
    }
    mode.map_or(Ok(()), |mode| set_mode(path, mode))
}

/// Creates or empties a file that only its owner can read.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

/// Writes a file that only its owner can read.
pub(crate) fn write_private(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
    create_private(path).and_then(|mut file| fill(&mut file)).map_err(Error::io("write", path))
}

/// Lets the disk take what `fill` has written so far, so that the last sync of a large file has little to wait for.
pub(crate) fn flushing(file: &File, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    const PAUSE: Duration = Duration::from_millis(20);

    let (filling, filled) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let flusher = scope.spawn(move || {
            while filled.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                file.sync_data()?;
            }
            Ok(())
        });
        let written = fill(file);
        drop(filling);
        // A failed sync is reported once, so the last one would not see it.
        written.and(flusher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Waits until a file, or the names in a folder, are on the disk. Windows can do that only for files open to write.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    if cfg!(windows) && path.is_dir() {
        return Ok(());
    }
    File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

/// Replaces `target` in one step, also where a store is a mounted volume and its `.dream` folder is not on it.
pub(crate) fn move_into_place(staged: &Path, target: &Path) -> io::Result<()> {
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::rename(staged, target) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let copy = target.with_file_name(".dream-swap");
            fs::copy(staged, &copy)?;
            sync(&copy)?;
            fs::rename(&copy, target)?;
            fs::remove_file(staged)
        }
        renamed => renamed,
    }
}

/// The files at or under a path. Links to folders are not followed, and neither is `.git`.
pub(crate) fn files_under(root: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    let (mut open, mut files) = (vec![(root.to_owned(), fs::metadata(root)?)], Vec::new());
    while let Some((path, metadata)) = open.pop() {
        if !metadata.is_dir() {
            files.push((path, metadata));
            continue;
        }
        for child in fs::read_dir(&path)? {
            let child = child?;
            let (path, is_link) = (child.path(), child.file_type()?.is_symlink());
            let metadata = if_present(fs::metadata(&path))?;
            let is_wanted = |found: &fs::Metadata| !found.is_dir() || !(is_link || child.file_name() == ".git");
            open.extend(metadata.filter(is_wanted).map(|metadata| (path, metadata)));
        }
    }
    Ok(files)
}

/// Writes one line an item. Threads render the next batch while the last one is written.
pub(crate) fn write_lines<T: Sync>(
    file: &mut (impl Write + Send),
    items: &[T],
    render: impl Fn(usize, &T, &mut Vec<u8>) -> serde_json::Result<()> + Sync,
) -> io::Result<()> {
    const CHUNK: usize = 512;
    const BATCH: usize = 16 * CHUNK;

    let (mut ready, mut next): (Vec<Vec<u8>>, Vec<Vec<u8>>) = Default::default();
    for (batch_number, batch) in items.chunks(BATCH).chain([&[][..]]).enumerate() {
        next.resize_with(batch.len().div_ceil(CHUNK), Vec::new);
        let render_chunk = |(chunk_number, (chunk, buffer)): (usize, (&[T], &mut Vec<u8>))| {
            buffer.clear();
            let first = batch_number * BATCH + chunk_number * CHUNK;
            (first..).zip(chunk).try_for_each(|(index, item)| render(index, item, buffer).map(|()| buffer.push(b'\n')))
        };
        let (written, rendered) = rayon::join(
            || ready.iter().try_for_each(|buffer| file.write_all(buffer)),
            || batch.par_chunks(CHUNK).zip(&mut next).enumerate().try_for_each(render_chunk),
        );
        written?;
        rendered?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}
