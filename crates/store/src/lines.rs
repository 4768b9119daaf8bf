//! Lines of text, whichever way they end.

use std::ops::Range;

use crate::Splice;

/// Where the text begins, after its byte order mark.
pub(crate) fn first(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len()
}

/// The start of the line that holds the byte at `at`.
pub(crate) fn start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(first(text), |end| end + 1)
}

/// The start of the line after the one that holds the byte at `at`.
pub(crate) fn end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |end| at + end + 1)
}

/// The lines of `text[range]`, with their ends.
pub(crate) fn spans(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (text, mut next) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        let line = next..end(text, next);
        next = line.end;
        (!line.is_empty()).then_some(line)
    })
}

/// `range` without the white space at its ends.
pub(crate) fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}

/// Where `part`, which is a slice of `text`, lies in it.
pub(crate) fn locate(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The line end that the text uses.
pub(crate) fn ending(text: &str) -> &'static str {
    if text[..end(text, 0)].ends_with("\r\n") { "\r\n" } else { "\n" }
}

/// `lines` with the line ends that `text` uses.
pub(crate) fn ended_like(text: &str, lines: &str) -> String {
    lines.replace("\r\n", "\n").replace('\n', ending(text))
}

/// Gives the line numbers of rising offsets, in one pass over the text.
pub(crate) struct Counter<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
}

impl<'a> Counter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> u32 {
        if offset < self.offset {
            *self = Self::new(self.text);
        }
        self.line += memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.offset..offset]).count() as u32;
        self.offset = offset;
        self.line
    }
}

/// Mends splices that treat every line as ended, so that a text whose last line has no end stays that way.
pub(crate) fn keep_open_end(text: &str, splices: &mut [Splice]) {
    if text.len() == first(text) || text.ends_with('\n') {
        return;
    }
    let mut kept_end = text.len();
    let at_end = splices.iter().rev().take_while(|splice| {
        let touches = splice.range.end == kept_end;
        kept_end = if touches { splice.range.start } else { kept_end };
        touches
    });
    let first_at_end = splices.len() - at_end.count();
    let tail = &mut splices[first_at_end..];
    let without_end =
        |text: &str| text.strip_suffix('\n').map_or(text, |text| text.strip_suffix('\r').unwrap_or(text)).len();

    // What is appended after an open line begins by ending it.
    let mut open = !text[..kept_end].ends_with('\n') && kept_end > first(text);
    for splice in tail.iter_mut().filter(|splice| !splice.insert.is_empty()) {
        if open && splice.range.start == text.len() && splice.insert.ends_with('\n') {
            splice.insert.insert_str(0, ending(text));
        }
        open = !splice.insert.ends_with('\n');
    }
    if let Some(last) = tail.iter_mut().rfind(|splice| !splice.insert.is_empty()) {
        last.insert.truncate(without_end(&last.insert));
    } else if !tail.is_empty() {
        let (before, tail) = splices.split_at_mut(first_at_end);
        tail[0].range.start = without_end(&text[..kept_end]).max(before.last().map_or(0, |splice| splice.range.end));
    }
}
