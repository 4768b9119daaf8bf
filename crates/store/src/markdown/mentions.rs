//! Finds the lines that name a file, whether by a link, as `[[name]]` or in plain words.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::block::{self, Block, Use};
use super::link;
use crate::{Document, Parsed, lines, paths};

/// The start of each line that names a file, by the last word of that name.
type Lines<'p> = FxHashMap<&'p str, Vec<(&'p Document, usize)>>;

pub(super) struct Mentions<'p> {
    parsed: &'p Parsed<'p>,
    lines: OnceCell<Lines<'p>>,
}

impl<'p> Mentions<'p> {
    pub fn new(parsed: &'p Parsed<'p>) -> Self {
        Self { parsed, lines: OnceCell::new() }
    }

    /// The file of each line that may mean the one at `path`, and the line itself if it is an index line for it.
    pub fn of(&self, path: &str) -> Vec<(&'p str, Option<&'p Block>)> {
        let parsed = self.parsed;
        let scope = parsed.layout.scope(parsed.store, path);
        let lines = self.lines.get_or_init(|| find_all(parsed)).get(last_word(paths::stem(path)));
        let mention = |&(document, start): &(&'p Document, usize)| {
            let file = parsed.position(&document.path).map(|position| &parsed.files[position]);
            if document.path == path || file.is_some_and(|file| file.scope != scope) {
                return None;
            }
            let index_line = || {
                let page = file?.page()?;
                let line =
                    block::around(&page.blocks, &(start..start + 1)).pop().filter(|line| line.usage == Use::Index)?;
                let [only] = link::in_span(&page.links, &line.span) else { return None };
                (only.within(parsed.store, &document.path) == Some(path)).then_some(line)
            };
            Some((document.path.as_str(), index_line()))
        };
        lines.into_iter().flatten().filter_map(mention).collect()
    }
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next().unwrap_or_default()
}

fn find_all<'p>(parsed: &'p Parsed<'p>) -> Lines<'p> {
    let mut found = Lines::default();
    for document in parsed.store.documents.iter().filter(|document| paths::has_extension(&document.path, &["md"])) {
        let text = document.text().unwrap_or_default();
        let links =
            parsed.position(&document.path).and_then(|position| parsed.files[position].page()).map(|page| &page.links);
        let linked =
            links.into_iter().flatten().map(|link| (paths::stem(&link.target), lines::start(text, link.span.start)));
        let named = lines::spans(text, lines::first(text)..text.len()).flat_map(|span| {
            let line = &text[span.clone()];
            line.match_indices(".md").chain(line.match_indices("]]")).map(move |(end, _)| (&line[..end], span.start))
        });
        let mut own: Vec<_> = linked.chain(named).map(|(name, start)| (last_word(name), start)).collect();
        own.sort_unstable();
        own.dedup();
        for (name, start) in own {
            found.entry(name).or_default().push((document, start));
        }
    }
    found
}
