//! Matches a compiled pattern by backtracking.

use std::ops::Range;

use super::passage::{Stretch, starts_with_keys};
use super::pattern::{Branch, Node};
use super::vocabulary::Class;

/// A correction names at most a new value and an old one.
pub(super) type Captures = [Option<Range<usize>>; 2];

impl Branch {
    /// The first match in `stretch`: its words, and those of its captures.
    pub fn find(&self, stretch: Stretch<'_>) -> Option<(Range<usize>, Captures)> {
        let last_start = if matches!(self.nodes.first(), Some(Node::Start)) { stretch.start } else { stretch.end };
        (stretch.start..=last_start).filter(|&start| self.first.overlaps(stretch.signature(start))).find_map(|start| {
            let mut matcher = Matcher { stretch, captures: Captures::default(), opened: 0, end: start };
            let found = matcher.sequence(&self.nodes, start, &mut |matcher, end| {
                matcher.end = end;
                true
            });
            found.then_some((start..matcher.end, matcher.captures))
        })
    }
}

struct Matcher<'a> {
    stretch: Stretch<'a>,
    captures: Captures,
    opened: usize,
    end: usize,
}

/// The rest of a pattern, tried from a position.
type Then<'a, 'b> = &'b mut dyn FnMut(&mut Matcher<'a>, usize) -> bool;

impl<'a> Matcher<'a> {
    fn sequence(&mut self, nodes: &[Node], at: usize, then: Then<'a, '_>) -> bool {
        match nodes {
            [] => then(self, at),
            [node] => self.node(node, at, then),
            [node, rest @ ..] => self.node(node, at, &mut |matcher, at| matcher.sequence(rest, at, then)),
        }
    }

    fn node(&mut self, node: &Node, at: usize, then: Then<'a, '_>) -> bool {
        let stretch = self.stretch;
        let rest = stretch.from(at);
        let words = rest.words();
        let mut one = |matcher: &mut Self, fits: bool| fits && then(matcher, at + 1);
        match (node, words.first()) {
            (Node::Literal(keys), _) => starts_with_keys(words, keys) && then(self, at + keys.len()),
            (Node::Class(class), _) => rest.phrases_of(*class).any(|phrase| then(self, at + phrase.keys.len())),
            (Node::Shape(shape), Some(word)) => one(self, word.shape == *shape),
            (Node::Term, Some(word)) => one(self, word.is_word() && !rest.starts_with(Class::Stop)),
            (Node::Pause, Some(word)) => one(self, !word.is_word()),
            (Node::Word, Some(word)) => one(self, word.is_word()),
            (Node::Suffix(suffix), Some(_)) => one(self, rest.first_has_suffix(suffix)),
            (Node::Shape(_) | Node::Term | Node::Pause | Node::Word | Node::Suffix(_), None) => false,
            (Node::Gap, _) => (at..=stretch.end).any(|at| then(self, at)),
            (Node::Start, _) => at == stretch.start && then(self, at),
            (Node::End, _) => !words.iter().any(|word| word.is_word()) && then(self, at),
            (Node::Choice(branches, first), _) => {
                let here = stretch.signature(at);
                let mut open = branches.iter().filter(|branch| branch.first.overlaps(here));
                first.overlaps(here) && open.any(|branch| self.sequence(&branch.nodes, at, then))
            }
            (Node::Ahead { wanted, node }, _) => self.end_of(node, at).is_some() == *wanted && then(self, at),
            (Node::Repeat(node), _) => {
                let mut at = at;
                while let Some(end) = self.end_of(node, at).filter(|&end| end > at) {
                    at = end;
                }
                then(self, at)
            }
            (Node::Capture(node), _) => {
                let slot = self.opened;
                self.opened += 1;
                let found = self.node(node, at, &mut |matcher, end| {
                    matcher.captures.get_mut(slot).into_iter().for_each(|capture| *capture = Some(at..end));
                    then(matcher, end)
                });
                if !found {
                    self.opened = slot;
                    self.captures.get_mut(slot).into_iter().for_each(|capture| *capture = None);
                }
                found
            }
        }
    }

    fn end_of(&mut self, node: &Node, at: usize) -> Option<usize> {
        let mut end = None;
        self.node(node, at, &mut |_, at| {
            end = Some(at);
            true
        });
        end
    }
}
