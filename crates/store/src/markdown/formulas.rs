//! Displayed formulas, which CommonMark takes for paragraphs, headings and lists.

use std::ops::Range;

use super::block::{Block, Kind, Use};
use crate::lines;

const DELIMITERS: [(&str, &str); 3] = [("$$", "$$"), ("\\[", "\\]"), ("\\begin{", "\\end{")];

/// An opening that is not closed within this many lines opens nothing.
const LONGEST_FORMULA: usize = 100;

/// Makes one opaque block of all the blocks that a formula touches.
pub(super) fn seal(text: &str, blocks: Vec<Block>) -> Vec<Block> {
    if !DELIMITERS.iter().any(|(open, _)| text.contains(open)) {
        return blocks;
    }
    let mut sealed: Vec<Block> = Vec::with_capacity(blocks.len());
    let mut sealed_until = 0;
    for block in blocks {
        // A sentence can run on through a formula.
        let follows = sealed_until > 0 && sealed.last().is_some_and(|last| last.span.end == sealed_until);
        let runs_on =
            follows && block.kind == Kind::Paragraph && text[block.words.clone()].starts_with(char::is_lowercase);
        let continues = runs_on || block.span.start < sealed_until;
        let unread = block.span.start.max(sealed_until)..block.span.end;
        let end = if block.kind == Kind::Opaque || unread.is_empty() { None } else { last_formula_end(text, unread) };
        match sealed.last_mut().filter(|_| continues) {
            Some(formula) => formula.span.end = block.span.end,
            None if end.is_some() => sealed.push(Block::new(Kind::Opaque, Use::Kept, block.span.clone(), block.span)),
            None => sealed.push(block),
        }
        sealed_until = end.unwrap_or(sealed_until);
    }
    sealed
}

/// Where the last formula ends that opens a line within `span`.
fn last_formula_end(text: &str, span: Range<usize>) -> Option<usize> {
    let mut end = None;
    for line in lines::spans(text, span) {
        let words = text[line.clone()].trim_start();
        let delimiters = DELIMITERS.iter().find(|(open, _)| words.starts_with(open));
        let Some((open, close)) = delimiters.filter(|_| end.is_none_or(|end| end <= line.start)) else { continue };
        let mut rest = lines::spans(text, line.end - words.len() + open.len()..text.len()).take(LONGEST_FORMULA);
        end = rest.find(|line| text[line.clone()].contains(close)).map(|line| line.end).or(end);
    }
    end
}
