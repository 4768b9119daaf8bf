//! The pattern language: sequence, choice, option, class, look-ahead and capture, over words.

use super::signature::Signature;
use super::vocabulary::{ClassId, Vocabulary};
use super::words::{Key, Shape, keys};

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
    /// The branches, and all that they can start with.
    Choice(Vec<Branch>, Signature),
    Ahead {
        wanted: bool,
        node: Box<Node>,
    },
    /// As many as there are. None is given back, which keeps matching polynomial.
    Repeat(Box<Node>),
    /// Captures are numbered in the order in which a match opens them.
    Capture(Box<Node>),
}

/// A sequence, and what it can start with.
pub(super) struct Branch {
    pub nodes: Vec<Node>,
    pub first: Signature,
}

impl Branch {
    fn new(nodes: Vec<Node>) -> Self {
        let (first, may_be_empty) = first_of(&nodes);
        Self { nodes, first: if may_be_empty { first | Signature::ANYWHERE } else { first } }
    }
}

fn choice(branches: impl IntoIterator<Item = Vec<Node>>) -> Node {
    let branches: Vec<_> = branches.into_iter().map(Branch::new).collect();
    let first = branches.iter().fold(Signature::default(), |first, branch| first | branch.first);
    Node::Choice(branches, first)
}

/// What the nodes can start with, and whether they can also match nothing at all.
fn first_of(nodes: &[Node]) -> (Signature, bool) {
    let mut all = Signature::default();
    for node in nodes {
        let (first, may_be_empty) = match node {
            Node::Literal(keys) => (keys.first().copied().map_or(Signature::ANYWHERE, Signature::spelling), false),
            Node::Class(class) => (Signature::class(*class), false),
            Node::Shape(shape) => (Signature::shape(*shape), false),
            Node::Pause => (Signature::shape(Shape::Pause) | Signature::shape(Shape::Dash), false),
            Node::Start => (Signature::START, false),
            Node::Term | Node::Suffix(_) | Node::Word | Node::Gap | Node::End => (Signature::ANYWHERE, false),
            Node::Ahead { wanted: false, .. } => continue,
            Node::Ahead { node, .. } | Node::Capture(node) => first_of(std::slice::from_ref(node)),
            Node::Repeat(node) => (first_of(std::slice::from_ref(node)).0, true),
            Node::Choice(branches, _) => {
                let firsts = branches.iter().map(|branch| first_of(&branch.nodes));
                firsts.fold(Default::default(), |(all, any): (Signature, bool), (first, empty)| {
                    (all | first, any | empty)
                })
            }
        };
        all = all | first;
        if !may_be_empty {
            return (all, false);
        }
    }
    (all, true)
}

/// Compiles `source`, or says what is wrong with it.
pub(super) fn compile(source: &str, vocabulary: &Vocabulary) -> Result<Branch, String> {
    let mut parser = Parser { rest: source, vocabulary };
    let nodes = parser.sequence()?;
    if parser.rest.is_empty() { Ok(Branch::new(nodes)) } else { Err(format!("unexpected `{}`", parser.rest)) }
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
            Node::Ahead { wanted: true, node: Box::new(choice(self.choices(")")?)) }
        } else if self.eat("(") {
            choice(self.choices(")")?)
        } else if self.eat("[") {
            choice(self.choices("]")?.into_iter().chain([Vec::new()]))
        } else if self.eat("{") {
            Node::Capture(Box::new(choice(self.choices("}")?)))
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
                Some(source) => choice([compile(source, self.vocabulary)?.nodes]),
                None => {
                    Node::Class(self.vocabulary.class(&atom[1..]).ok_or_else(|| format!("unknown class `{atom}`"))?)
                }
            },
            _ => Node::Literal(keys(atom)),
        })
    }
}

impl Branch {
    /// Visits every word that the pattern spells out.
    pub fn literals(&self, found: &mut impl FnMut(Key)) {
        self.nodes.iter().for_each(|node| literals(node, found));
    }
}

fn literals(node: &Node, found: &mut impl FnMut(Key)) {
    match node {
        Node::Literal(keys) => keys.iter().copied().for_each(found),
        Node::Choice(branches, _) => branches.iter().for_each(|branch| branch.literals(found)),
        Node::Capture(node) => literals(node, found),
        _ => {}
    }
}
