//! Finds and masks credentials in text.
//!
//! One pass looks for cues: token prefixes, `://`, and words such as "password". Only at a cue is the text read more
//! closely. Hashes, ids, paths, variable references and placeholders are left alone, and so is masked text.
//!
//! ```
//! let note = "Reports are in postgres://report:k9Tz2mQx@db.example.com/sales since commit 4f2a91c.";
//! assert_eq!(
//!     dream_secrets::mask(note),
//!     "Reports are in postgres://report:[REDACTED]@db.example.com/sales since commit 4f2a91c."
//! );
//! ```

mod cues;
mod json;
mod named;
mod shapes;
mod value;
mod words;

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use cues::Cue;

/// What stands in place of a secret.
pub const MASK: &str = "[REDACTED]";

/// A longer text is searched in parts of about this size, in parallel.
const PART_BYTES: usize = 1 << 20;

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Its bytes.
    pub span: Range<usize>,
    /// What it is, for people: "GitHub token", "password".
    pub kind: &'static str,
}

/// The secrets in plain text or Markdown, in order and apart.
pub fn find(text: &str) -> Vec<Secret> {
    search(text, |cue, span, found| {
        match cue {
            Cue::Prefix(shape) => found.extend(shapes::token(text, span.clone(), shape)),
            Cue::Url => found.extend(shapes::url_password(text, span.end)),
            Cue::PrivateKey => found.extend(shapes::private_key(text, span.end)),
            Cue::PasswordOption(option) => found.extend(shapes::option_password(text, span.end, option)),
            Cue::Name(name) => found.extend(named::secrets(text, span.clone(), name).into_iter().flatten().flatten()),
        }
        // Cues inside a very long secret would each read to its end.
        let is_long =
            |secret: &&Secret| secret.span.len() > value::MAX_VALUE_BYTES && secret.span.contains(&span.start);
        found.last().filter(is_long).map_or(0, |secret| secret.span.end)
    })
}

/// The secrets in the source text of JSON or JSON lines. Each lies inside one string and splits no escape, so the text
/// is still valid after [`replace`].
pub fn find_in_json(text: &str) -> Vec<Secret> {
    search(text, |_, span, found| json::read_string_at(text, span.start, found))
}

/// `text` with each secret replaced by [`MASK`]. Masking twice is the same as masking once.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, &find(text))
}

/// `text` with the secrets that were found in it replaced by [`MASK`]. Line breaks stay, so line numbers hold.
pub fn replace<'a>(text: &'a str, secrets: &[Secret]) -> Cow<'a, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for Secret { span, .. } in secrets {
        masked += &text[copied..span.start];
        masked += MASK;
        masked.extend(text[span.clone()].matches(['\r', '\n']));
        copied = span.end;
    }
    (masked + &text[copied..]).into()
}

/// Calls `read` at each cue. It adds what it finds, and gives the offset before which further cues are of no interest.
fn search(text: &str, read: impl Fn(Cue, Range<usize>, &mut Vec<Secret>) -> usize + Sync) -> Vec<Secret> {
    let search_part = |part: Range<usize>| {
        let (mut found, mut resume) = (Vec::new(), 0);
        cues::scan(text.as_bytes(), part, |cue, span| {
            if span.start >= resume {
                resume = read(cue, span, &mut found);
            }
        });
        found
    };
    let mut found = match text.len() {
        ..=PART_BYTES => search_part(0..text.len()),
        _ => parts(text.as_bytes()).into_par_iter().flat_map_iter(search_part).collect(),
    };
    // Of two readings of one secret the later is by its shape, which names it better.
    found.reverse();
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start <= kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}

/// Cuts at line ends, so that no JSON string is read by two parts.
fn parts(text: &[u8]) -> Vec<Range<usize>> {
    let part_from = |start: usize| {
        let least = text.len().min(start + PART_BYTES);
        (start < text.len()).then(|| start..memchr::memchr(b'\n', &text[least..]).map_or(text.len(), |end| least + end))
    };
    std::iter::successors(part_from(0), |part| part_from(part.end)).collect()
}
