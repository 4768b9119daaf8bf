//! The pattern language: sequence, choice, option, class, look-ahead and capture, over words.

use std::ops::Range;

use super::passage::{Stretch, starts_with_keys};
use super::vocabulary::{Class, ClassId, Vocabulary};
use super::words::{Key, Shape, keys};

/// A correction names at most a new value and an old one.
pub(super) type Captures = [Option<Range<usize>>; 2];

pub(super) enum Node {
    Literal(Vec<Key>),
    Class(ClassId),
    Shape(Shape),
    /// A word that is not a stop word.
    Term,
    /// Any punctuation that divides a sentence.
    Pause,
    Suffix(String),
    Word,
    /// Any run of words and punctuation, the shortest first.
    Gap,
    Start,
    End,
    Choice(Vec<Vec<Node>>),
    Ahead {
        wanted: bool,
        node: Box<Node>,
    },
    /// As many as there are. None is given back, which keeps matching polynomial.
    Repeat(Box<Node>),
    /// Captures are numbered in the order in which a match opens them.
    Capture(Vec<Node>),
}

/// Compiles `source`, or says what is wrong with it.
pub(super) fn compile(source: &str, vocabulary: &Vocabulary) -> Result<Vec<Node>, String> {
    let mut parser = Parser { rest: source, vocabulary };
    let nodes = parser.sequence()?;
    if parser.rest.is_empty() { Ok(nodes) } else { Err(format!("unexpected `{}`", parser.rest)) }
}

struct Parser<'a> {
    rest: &'a str,
    vocabulary: &'a Vocabulary,
}

impl Parser<'_> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn sequence(&mut self) -> Result<Vec<Node>, String> {
        let mut nodes = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with(['|', ')', ']', '}']) {
                return Ok(nodes);
            }
            let node = self.node()?;
            nodes.push(if self.eat("*") { Node::Repeat(Box::new(node)) } else { node });
        }
    }

    fn choices(&mut self, closer: &str) -> Result<Vec<Vec<Node>>, String> {
        let mut choices = vec![self.sequence()?];
        while self.eat("|") {
            choices.push(self.sequence()?);
        }
        if self.eat(closer) { Ok(choices) } else { Err(format!("expected `{closer}` before `{}`", self.rest)) }
    }

    fn node(&mut self) -> Result<Node, String> {
        Ok(if self.eat("!") {
            Node::Ahead { wanted: false, node: Box::new(self.node()?) }
        } else if self.eat("(?=") {
            Node::Ahead { wanted: true, node: Box::new(Node::Choice(self.choices(")")?)) }
        } else if self.eat("(") {
            Node::Choice(self.choices(")")?)
        } else if self.eat("[") {
            Node::Choice(self.choices("]")?.into_iter().chain([Vec::new()]).collect())
        } else if self.eat("{") {
            Node::Capture(vec![Node::Choice(self.choices("}")?)])
        } else {
            self.atom()?
        })
    }

    fn atom(&mut self) -> Result<Node, String> {
        let end = self.rest.find(|character: char| character.is_whitespace() || "()[]{}|*".contains(character));
        let (atom, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(match atom {
            "" => return Err(format!("unexpected `{rest}`")),
            "^" => Node::Start,
            "$" => Node::End,
            "_" => Node::Word,
            "..." => Node::Gap,
            "%term" => Node::Term,
            "%pause" => Node::Pause,
            "%dash" => Node::Shape(Shape::Dash),
            "%number" => Node::Shape(Shape::Number),
            "%name" => Node::Shape(Shape::Name),
            "%quote" => Node::Shape(Shape::Quote),
            "%code" => Node::Shape(Shape::Code),
            _ if atom.starts_with('%') => return Err(format!("unknown shape `{atom}`")),
            _ if atom.starts_with('~') => Node::Suffix(atom[1..].to_owned()),
            _ if atom.starts_with('@') => match self.vocabulary.shorthand(&atom[1..]) {
                Some(source) => Node::Choice(vec![compile(source, self.vocabulary)?]),
                None => {
                    Node::Class(self.vocabulary.class(&atom[1..]).ok_or_else(|| format!("unknown class `{atom}`"))?)
                }
            },
            _ => Node::Literal(keys(atom)),
        })
    }
}

/// Every word that the nodes spell out.
pub(super) fn literals(nodes: &[Node], found: &mut impl FnMut(Key)) {
    for node in nodes {
        match node {
            Node::Literal(keys) => keys.iter().copied().for_each(&mut *found),
            Node::Choice(choices) => choices.iter().for_each(|nodes| literals(nodes, found)),
            Node::Capture(nodes) => literals(nodes, found),
            _ => {}
        }
    }
}

/// The first match of `nodes` in `stretch`: its words, and those of its captures.
pub(super) fn find(nodes: &[Node], stretch: Stretch<'_>) -> Option<(Range<usize>, Captures)> {
    let last_start = if matches!(nodes.first(), Some(Node::Start)) { stretch.start } else { stretch.end };
    (stretch.start..=last_start).find_map(|start| {
        let mut matcher = Matcher { stretch, captures: Captures::default(), opened: 0, end: start };
        let found = matcher.sequence(nodes, start, &mut |matcher, end| {
            matcher.end = end;
            true
        });
        found.then_some((start..matcher.end, matcher.captures))
    })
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
            (Node::Choice(choices), _) => choices.iter().any(|nodes| self.sequence(nodes, at, then)),
            (Node::Ahead { wanted, node }, _) => self.end_of(node, at).is_some() == *wanted && then(self, at),
            (Node::Repeat(node), _) => {
                let mut at = at;
                while let Some(end) = self.end_of(node, at).filter(|&end| end > at) {
                    at = end;
                }
                then(self, at)
            }
            (Node::Capture(nodes), _) => {
                let slot = self.opened;
                self.opened += 1;
                let found = self.sequence(nodes, at, &mut |matcher, end| {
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
