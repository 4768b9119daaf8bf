//! Small steps on the file system that several commands share.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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

/// Writes a file that only its owner can read.
pub(crate) fn write_private(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path);
    file.and_then(|mut file| fill(&mut file)).map_err(Error::io("write", path))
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
