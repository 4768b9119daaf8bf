//! Listing folders that may not be there.

use std::fs;
use std::path::{Path, PathBuf};

/// What a folder holds, by name. A missing or unreadable folder holds nothing to find.
pub(crate) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path()).collect();
    paths.sort();
    paths.into_iter()
}

/// The JSONL files in a folder, at any depth.
pub(crate) fn transcripts(folder: &Path) -> Vec<PathBuf> {
    let below = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "jsonl" => vec![path],
        _ if path.is_symlink() || path.ends_with("memory") => Vec::new(),
        _ => transcripts(&path),
    };
    children(folder).flat_map(below).collect()
}
