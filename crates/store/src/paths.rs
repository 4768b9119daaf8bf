//! Paths within a store, which have `/` between their parts on every system.

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn split_name(path: &str) -> (&str, &str) {
    name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name(path), ""))
}

pub(crate) fn stem(path: &str) -> &str {
    split_name(path).0
}

pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| split_name(path).1.eq_ignore_ascii_case(extension))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

/// Where `relative` leads from the file at `from`, unless it leads out of the store.
pub(crate) fn resolve(from: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder(from).split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The way from the file at `from` to the one at `to`.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let from: Vec<_> = folder(from).split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<_> = to.split('/').collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
