//! What can be told about a store from its structure alone.

use rustc_hash::FxHashSet;

use crate::format::Format;
use crate::{Limit, Loading, Parsed, Patch, Shape, Size, lines, paths, pieces};

/// How much of its load limit a file takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Load {
    /// The path within the store.
    pub path: String,
    /// Its size.
    pub size: Size,
    /// The most that its agent loads.
    pub limit: Limit,
    /// How many of its lines are within the limit.
    pub lines_within: u32,
}

/// A link or relation whose target is not in the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LooseEnd {
    /// The path of the document that holds it.
    pub path: String,
    /// Its line, counted from 1.
    pub line: u32,
    /// What it points at.
    pub target: Target,
}

/// What a [`LooseEnd`] points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A file, by its path from the document. It may exist outside the store.
    File(String),
    /// An entity of a knowledge graph.
    Entity(String),
}

impl Parsed<'_> {
    /// The size after `patch` of each file that has a load limit.
    pub fn loads(&self, patch: &Patch) -> Vec<Load> {
        let limited = self.files.iter().filter(|file| file.role.limit.is_set());
        let loads = limited.map(|file| {
            let splices = patch.get(file.path()).map_or(&[][..], |file| &file.splices);
            let text: String = pieces(file.text, splices).collect();
            let limit = file.role.limit;
            let sizes = text.split_inclusive('\n').scan(Size::default(), |size, line| {
                *size = size.with(Size::of(line));
                Some(*size)
            });
            let lines_within = sizes.take_while(|&size| limit.excess(size).is_none()).count() as u32;
            Load { path: file.path().to_owned(), size: Size::of(&text), limit, lines_within }
        });
        loads.collect()
    }

    /// The links and relations that lead to nothing in the store. Logs are left out: theirs were right at the time.
    pub fn loose_ends(&self) -> Vec<LooseEnd> {
        let mut ends = Vec::new();
        for file in self.files.iter().filter(|file| file.role.loading != Loading::History) {
            let end = |line, target| LooseEnd { path: file.path().to_owned(), line, target };
            match &file.format {
                Format::Graph(graph) => {
                    ends.extend(graph.dangling().into_iter().map(|(line, name)| end(line, Target::Entity(name))));
                }
                Format::Markdown(page) => {
                    let mut counter = lines::Counter::new(file.text);
                    let loose = page.links.iter().filter(|link| link.within(self.store, file.path()).is_none());
                    ends.extend(
                        loose.map(|link| end(counter.line_at(link.span.start), Target::File(link.target.clone()))),
                    );
                }
                Format::Records(_) | Format::Unread => {}
            }
        }
        ends
    }

    /// The paths of the topic files that their index does not lead to, so that the agent does not know of them.
    pub fn orphans(&self) -> Vec<&str> {
        let Some(index) = self.layout.index.as_deref().filter(|_| self.store.shape == Shape::Folder) else {
            return Vec::new();
        };
        let links = self.files.iter().filter_map(|file| Some((file.path(), &file.page()?.links)));
        let linked = links.flat_map(|(path, links)| links.iter().filter_map(|link| link.within(self.store, path)));
        let linked: FxHashSet<_> = linked.collect();
        let topics =
            self.files.iter().filter(|file| file.role.loading == Loading::OnDemand && !linked.contains(file.path()));
        let unnamed = topics.filter(|file| {
            let index = self.position(&paths::join(file.scope, index));
            index.is_some_and(|index| !self.files[index].text.contains(paths::name(file.path())))
        });
        unnamed.map(|file| file.path()).collect()
    }
}
