//! Secrets in JSON source text. A string with a cue in it is decoded, searched as plain text, and what is found is
//! mapped back.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Secret, find};

/// Fields that hold the names of things, whatever those look like.
const NAME_FIELDS: &[&str] = &["key", "sig", "auth"];

/// Searches the string that holds the byte at `at`, with its value if it is a key. Gives the offset of its end.
pub(crate) fn read_string_at(json: &str, at: usize, found: &mut Vec<Secret>) -> usize {
    let bytes = json.as_bytes();
    let start = memchr::memrchr2_iter(b'"', b'\n', &bytes[..at]).find(|&quote| is_delimiter(bytes, quote));
    let string = start.map_or(0, |quote| quote + 1)..string_end(bytes, at);
    let text = decode(&json[string.clone()]);
    found.extend(locate(json, string.clone(), find(&text)));

    if let Some(value) = value_after(json, string.end).filter(|_| !NAME_FIELDS.contains(&&*text)) {
        let lead = format!("{text}: \"");
        let field = format!("{lead}{}\"", decode(&json[value.clone()]));
        let is_whole_value = |secret: &Secret| secret.span.start >= lead.len() && secret.span.end < field.len();
        let secrets = find(&field).into_iter().filter(is_whole_value);
        let shift = |Secret { span, kind }| Secret { span: span.start - lead.len()..span.end - lead.len(), kind };
        found.extend(locate(json, value, secrets.map(shift).collect()));
    }
    string.end
}

/// Whether the byte is a line break, or a quote that no backslash escapes.
fn is_delimiter(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b'\n' || bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
}

fn string_end(bytes: &[u8], from: usize) -> usize {
    let mut ends = memchr::memchr2_iter(b'"', b'\n', &bytes[from..]).map(|length| from + length);
    ends.find(|&end| is_delimiter(bytes, end)).unwrap_or(bytes.len())
}

/// The inside of the string after `": "`.
fn value_after(json: &str, key_end: usize) -> Option<Range<usize>> {
    let rest = json[key_end..].strip_prefix('"')?.trim_ascii_start().strip_prefix(':')?.trim_ascii_start();
    let start = json.len() - rest.strip_prefix('"')?.len();
    Some(start..string_end(json.as_bytes(), start))
}

/// The characters of a string's inside, each with the number of bytes that spell it.
fn characters(mut source: &str) -> impl Iterator<Item = (char, usize)> {
    std::iter::from_fn(move || {
        let first = source.chars().next()?;
        let (character, length) = match source.as_bytes() {
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b't' | b'b' | b'f', ..] => ('\t', 2),
            [b'\\', escaped @ (b'"' | b'\\' | b'/'), ..] => (char::from(*escaped), 2),
            [b'\\', b'u', ..] => match source.get(2..6).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
                // Both halves of a surrogate pair read alike, so no secret ends between them.
                Some(unit) => (char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER), 6),
                None => (first, 1),
            },
            _ => (first, first.len_utf8()),
        };
        source = &source[length..];
        Some((character, length))
    })
}

fn decode(source: &str) -> Cow<'_, str> {
    if source.contains('\\') { characters(source).map(|(character, _)| character).collect() } else { source.into() }
}

/// Turns spans of a decoded string into spans of `json`.
fn locate(json: &str, string: Range<usize>, mut secrets: Vec<Secret>) -> Vec<Secret> {
    let mut characters = characters(&json[string.clone()]);
    let (mut decoded, mut source) = (0, string.start);
    for offset in secrets.iter_mut().flat_map(|Secret { span: Range { start, end }, .. }| [start, end]) {
        while decoded < *offset
            && let Some((character, length)) = characters.next()
        {
            (decoded, source) = (decoded + character.len_utf8(), source + length);
        }
        *offset = source;
    }
    secrets
}
