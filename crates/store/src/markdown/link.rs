//! Links to files, and the lines that hold them.

use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::block::{Block, Kind, Use};
use crate::{Store, lines, paths};

const UNSAFE_IN_LINK: &AsciiSet = &CONTROLS.add(b' ').add(b'(').add(b')').add(b'%').add(b'#').add(b'?');

#[derive(Debug)]
pub(crate) struct Link {
    pub span: Range<usize>,
    /// Where its target starts, if that is written in the link itself.
    pub(super) target_start: Option<usize>,
    /// A path from the linking file.
    pub target: String,
}

impl Link {
    /// Nothing for a web address, an absolute path or a place in the same file.
    pub(super) fn new(text: &str, span: Range<usize>, destination: &str) -> Option<Self> {
        let path = destination.split(['#', '?']).next()?;
        if path.is_empty() || path.starts_with(['/', '~']) || path.contains([':', '@']) || !path.contains(['.', '/']) {
            return None;
        }
        let written = text[span.clone()].rsplit_once("](").map(|(_, rest)| rest.trim_start_matches([' ', '<']));
        let target_start = written.map(|written| lines::locate(text, written).start);
        Some(Self { span, target_start, target: percent_decode_str(path).decode_utf8_lossy().into_owned() })
    }

    /// The path of the store's document that it leads to from the one at `from`.
    pub fn within<'s>(&self, store: &'s Store, from: &str) -> Option<&'s str> {
        Some(&store.get(&paths::resolve(from, &self.target)?)?.path)
    }
}

/// An index's line about the file at `to`, without its list marker.
pub(super) fn index_line(from: &str, to: &str, title: &str, hook: &str) -> String {
    let target = paths::relative(from, to);
    let target: String = target
        .chars()
        .map(|c| match c.is_ascii() {
            true => utf8_percent_encode(&c.to_string(), UNSAFE_IN_LINK).to_string(),
            false => c.to_string(),
        })
        .collect();
    let link = format!("[{}]({target})", title.replace(['[', ']', '`', '\\'], ""));
    if hook.is_empty() { link } else { format!("{link} — {hook}") }
}

/// The links that start in `span`.
pub(super) fn in_span<'l>(links: &'l [Link], span: &Range<usize>) -> &'l [Link] {
    let from = |offset| links.partition_point(|link| link.span.start < offset);
    &links[from(span.start)..from(span.end)]
}

/// A line that opens with a link to a Markdown file is an index line. Any other that links into the store is fixed,
/// since it may be the only way to that file.
pub(super) fn mark(blocks: &mut [Block], text: &str, links: &[Link], leads_into_store: &dyn Fn(&Link) -> bool) {
    for block in blocks.iter_mut().filter(|block| !in_span(links, &block.span).is_empty()) {
        let own = in_span(links, &block.words);
        let opens = |link: &Link| !text[block.words.start..link.span.start].contains(char::is_alphanumeric);
        let is_line = matches!(block.kind, Kind::Item | Kind::Paragraph | Kind::Row) && block.children.is_empty();
        if block.usage == Use::Note
            && is_line
            && own.first().is_some_and(|link| opens(link) && paths::has_extension(&link.target, &["md"]))
        {
            block.usage = Use::Index;
        } else if matches!(block.usage, Use::Note | Use::Label)
            && !block.is_section()
            && own.iter().any(leads_into_store)
        {
            block.usage = Use::Fixed;
        }
        mark(&mut block.children, text, links, leads_into_store);
    }
}
