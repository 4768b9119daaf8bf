//! Finds what was pasted twice and is no note: an index line, the frontmatter, or a section with its code.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Page;
use super::block::{Block, Kind, Use, walk};
use crate::format::Chore;
use crate::layout::Role;
use crate::words::{Folded, WORDS};
use crate::{Loading, UpkeepKind};

/// `is_touched` says whether other edits change an entry that starts within a span.
pub(crate) fn repeats(page: &Page<'_>, role: Role, is_touched: impl Fn(Range<usize>) -> bool) -> Vec<Chore> {
    if role.loading == Loading::History {
        return Vec::new();
    }
    let chore = |block: &Block, reason: &str| Chore {
        kind: UpkeepKind::Merged,
        span: block.span.clone(),
        to: None,
        reason: reason.to_owned(),
    };
    let mut pairs = Vec::new();
    find_pairs(page.text, &page.blocks, &mut pairs);

    // The judge has seen both copies' notes. Only a copy that it left whole can stand for the other.

    let is_whole = |block: &Block| !is_touched(block.span.clone());
    let is_emptied = |block: &Block| {
        walk(&block.children).all(|inner| matches!(inner.usage, Use::Label | Use::Filler) || is_touched(inner.head()))
    };
    let mut spare: Vec<&Block> = Vec::new();
    for (first, second) in pairs {
        let first_stays = spare.last().is_none_or(|last| last.span != first.span);
        let copy = if is_whole(first) { Some(second) } else { Some(first).filter(|_| is_whole(second) && first_stays) };
        spare.extend(copy.filter(|copy| copy.kind == Kind::Frontmatter || !is_emptied(copy)));
    }
    let mut chores: Vec<_> =
        spare.iter().map(|copy| chore(copy, "It repeats the block next to it, word for word.")).collect();

    let mut seen = FxHashSet::default();
    let in_spare: FxHashSet<_> =
        spare.iter().flat_map(|copy| walk(&copy.children)).map(|inner| inner.span.start).collect();
    let lines = page.index_lines().filter(|line| !in_spare.contains(&line.span.start));
    let repeated = lines.filter(|line| !seen.insert(&page.text[line.words.clone()]));
    chores.extend(repeated.map(|line| chore(line, "The index has the same line above.")));
    chores
}

/// Only neighbours count: further apart, the same section may be about what stands before it.
fn find_pairs<'b>(text: &str, blocks: &'b [Block], pairs: &mut Vec<(&'b Block, &'b Block)>) {
    let mut previous: Option<&Block> = None;
    for block in blocks.iter().filter(|block| block.kind != Kind::Rule) {
        let is_copy = |first: &&Block| text[first.span.clone()].trim() == text[block.span.clone()].trim();
        let is_history = || WORDS.names_history(&Folded::new(&text[block.words.clone()]));
        let is_section = matches!(block.kind, Kind::Section { .. });
        match previous.filter(|_| is_section || block.kind == Kind::Frontmatter).filter(is_copy) {
            Some(first) => pairs.push((first, block)),
            None if is_section && block.children.iter().any(Block::is_section) && !is_history() => {
                find_pairs(text, &block.children, pairs);
            }
            None => {}
        }
        previous = Some(block);
    }
}
