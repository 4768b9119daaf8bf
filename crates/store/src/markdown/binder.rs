//! Edits a store's Markdown files together, so that topic files, their frontmatter and the index stay in step.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::block::{self, Block, Use};
use super::draft::Draft;
use super::{Page, frontmatter, link, summaries, wording};
use crate::format::Action;
use crate::patch::excerpt;
use crate::words::WORDS;
use crate::{Addition, Fate, FilePatch, Filing, Parsed, Splice, Upkeep, UpkeepKind, lines, paths};

/// How many characters of a note make the title of its index line.
pub(super) const TITLE_LENGTH: usize = 40;

static BLANK: LazyLock<Page<'static>> = LazyLock::new(Page::default);

pub(crate) struct Binder<'p> {
    pub(super) parsed: &'p Parsed<'p>,
    pub(super) drafts: BTreeMap<String, Draft<'p>>,
    /// By source and destination.
    moves: BTreeMap<(&'p str, &'p str), Vec<(&'p Upkeep, u32)>>,
    /// The actions on each topic file of a layout with an index.
    topics: Vec<(&'p str, Vec<(Action<'p>, u32)>)>,
}

impl<'p> Binder<'p> {
    pub fn new(parsed: &'p Parsed<'p>) -> Self {
        Self { parsed, drafts: BTreeMap::new(), moves: BTreeMap::new(), topics: Vec::new() }
    }

    pub(super) fn draft(&mut self, path: &str) -> &mut Draft<'p> {
        let page = self.parsed.position(path).and_then(|position| self.parsed.files[position].page());
        self.drafts.entry(path.to_owned()).or_insert_with(|| Draft::new(page.unwrap_or(&BLANK)))
    }

    /// The draft of a file that takes learned notes, with a title if it is new.
    fn titled_draft(&mut self, path: &str, edit: u32) -> &mut Draft<'p> {
        let draft = self.draft(path);
        if draft.is_blank() {
            draft.append(format!("# {}\n", WORDS.phrases.new_file_title), edit);
        }
        draft
    }

    pub fn apply(&mut self, path: &'p str, actions: &[(Action<'p>, u32)]) {
        let draft = self.draft(path);
        let mut moves = Vec::new();
        for &(action, edit) in actions {
            match action {
                Action::Remove(entry) => _ = draft.marks.removed.insert(entry.span.start, edit),
                Action::Rewrite(entry, text) => draft.rewrite(entry, text, edit),
                Action::Upkeep(upkeep) if upkeep.kind == UpkeepKind::Moved => moves.push((upkeep, edit)),
                Action::Upkeep(upkeep) => _ = draft.marks.cut.insert(upkeep.span.clone(), edit),
                Action::Add { .. } => {}
            }
        }
        // Additions come last, since a correction takes the place of a note only if that is removed.
        for &(action, edit) in actions {
            match action {
                Action::Add { addition, beside: Some(entry), .. } => draft.add_beside(entry, addition, edit),
                Action::Add { addition, .. } => draft.add(addition, edit),
                _ => {}
            }
        }
        for (upkeep, edit) in moves {
            self.moves.entry((path, &upkeep.destination)).or_default().push((upkeep, edit));
        }
        if self.parsed.layout.index.as_ref().is_some_and(|index| !paths::name(path).eq_ignore_ascii_case(index)) {
            self.topics.push((path, actions.to_vec()));
        }
    }

    pub fn add_to_new_file(&mut self, path: &str, addition: &Addition, edit: u32) {
        self.titled_draft(path, edit).add(addition, edit);
    }

    /// Notes whose first words are the same share a file.
    pub fn add_topic(&mut self, path: &str, index: &str, addition: &Addition, edit: u32) {
        let words = wording::one_line(&addition.text);
        let summary = wording::summary([words.as_str()]);
        let draft = self.draft(path);
        let is_new = draft.is_blank();
        if is_new {
            draft.append(frontmatter::write(paths::stem(path), &summary, &WORDS.filing(addition.filing).r#type), edit);
        }
        draft.append(words + "\n", edit);
        if is_new {
            let line = link::index_line(index, path, paths::name(path), &summary);
            self.titled_draft(index, edit).file(addition.filing, &line, edit);
        }
    }

    pub fn finish(mut self) -> Vec<FilePatch> {
        let deleted = self.delete_emptied();
        for (path, actions) in std::mem::take(&mut self.topics) {
            if !deleted.contains_key(path) {
                summaries::restate(&mut self, path, &actions);
            }
        }
        self.make_moves();
        let Self { parsed, drafts, .. } = self;
        let files = drafts.into_par_iter().map(|(path, draft)| match deleted.get(path.as_str()) {
            Some(&edit) => {
                FilePatch { splices: vec![Splice::remove(0..draft.page.text.len(), edit)], fate: Fate::Deleted, path }
            }
            None => {
                let fate = if parsed.position(&path).is_some() { Fate::Changed } else { Fate::Created };
                FilePatch { splices: draft.tidy().splices, fate, path }
            }
        });
        files.collect()
    }

    /// A file that has lost its last note goes with its index lines, unless something else refers to it.
    fn delete_emptied(&mut self) -> BTreeMap<&'p str, u32> {
        let parsed = self.parsed;
        let emptied = self.drafts.par_iter().filter_map(|(path, draft)| {
            let file = &parsed.files[parsed.position(path)?];
            let may_be_empty = file.role.removable && draft.marks.removed.len() >= file.entries.len();
            let edit = may_be_empty.then(|| draft.tidy().emptied_by)??;
            Some((file.path(), edit, mentions(parsed, file.path())))
        });
        let mut deleted = BTreeMap::new();
        for (path, edit, mentions) in emptied.collect::<Vec<_>>() {
            if mentions.iter().all(|(_, line)| line.is_some()) {
                for (index, line) in mentions {
                    self.draft(index).marks.cut.extend(line.map(|line| (line.span.clone(), edit)));
                }
                deleted.insert(path, edit);
            }
        }
        deleted
    }

    fn make_moves(&mut self) {
        let moves = std::mem::take(&mut self.moves);
        let mut before_moves = BTreeMap::new();
        for &(source, _) in moves.keys() {
            before_moves
                .entry(source)
                .or_insert_with(|| super::tidy::tidy(self.drafts[source].page, &self.drafts[source].marks).splices);
        }
        let mut moves: Vec<_> = moves.into_iter().collect();
        for (_, moved) in &mut moves {
            moved.sort_by_key(|(upkeep, _)| upkeep.span.start);
        }
        for ((source, destination), moved) in moves {
            self.move_blocks(source, destination, &moved, &before_moves[source]);
        }
    }

    fn move_blocks(&mut self, source: &'p str, destination: &str, moved: &[(&Upkeep, u32)], splices: &[Splice]) {
        let page = self.draft(source).page;
        let first_edit = moved[0].1;
        let (title, hook) = describe(page, destination, moved);
        let has_index = self.parsed.layout.index.is_some();
        let draft = self.draft(destination);
        if draft.is_blank() && has_index {
            let description = if hook.is_empty() { title.clone() } else { format!("{title}: {hook}") };
            draft.append(
                frontmatter::write(paths::stem(destination), &description, &WORDS.filing(Filing::Fact).r#type),
                first_edit,
            );
        }

        let rebase = paths::relative(destination, source);
        let rebase = rebase.strip_suffix(paths::name(source)).unwrap_or_default();
        let mut previous: Vec<&Block> = Vec::new();
        for &(upkeep, edit) in moved {
            let mut parents = block::around(&page.blocks, &upkeep.span);
            parents.retain(|block| block.span != upkeep.span || block.head().is_empty());
            parents.retain(|block| page.title().is_none_or(|title| !std::ptr::eq(title, *block)));
            let shared = previous.iter().zip(&parents).take_while(|(a, b)| std::ptr::eq(**a, **b)).count();
            let copy = |span: &Range<usize>| copy(page, span, splices, rebase);
            let heads = parents[shared..].iter().filter(|parent| !parent.head().is_empty());
            let text = heads.map(|parent| copy(&parent.head()) + "\n").collect::<String>() + &copy(&upkeep.span);
            let continues_list = shared == parents.len() && parents.last().is_some_and(|list| list.head().is_empty());
            if continues_list {
                draft.extend(text, edit)
            } else {
                draft.append(text, edit)
            }
            previous = parents;
        }

        let is_linked = page.links.iter().any(|link| link.within(self.parsed.store, source) == Some(destination));
        let draft = self.draft(source);
        draft.marks.cut.extend(moved.iter().map(|&(upkeep, edit)| (upkeep.span.clone(), edit)));
        if !is_linked {
            draft.add_under(
                &WORDS.phrases.moved_heading,
                &link::index_line(source, destination, &title, &hook),
                first_edit,
            );
        }
    }
}

/// The lines at `span` as the other edits leave them, with `rebase` before each link.
fn copy(page: &Page<'_>, span: &Range<usize>, splices: &[Splice], rebase: &str) -> String {
    let mut splices = crate::patch::overlapping(splices, span).to_vec();
    let is_kept = |start: &usize| !splices.iter().any(|splice| splice.range.contains(start));
    let targets: Vec<_> =
        link::in_span(&page.links, span).iter().filter_map(|link| link.target_start).filter(is_kept).collect();
    splices.extend(targets.into_iter().map(|start| Splice::insert(start, rebase.to_owned(), 0)));
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    excerpt(page.text, span, &splices).trim_start_matches(['\r', '\n']).trim_end().to_owned() + "\n"
}

/// The title and hook of the index line for moved text: the headings that it had.
fn describe(page: &Page<'_>, destination: &str, moved: &[(&Upkeep, u32)]) -> (String, String) {
    let heading = |(upkeep, _): &(&Upkeep, u32)| {
        let mut around = block::around(&page.blocks, &upkeep.span).into_iter();
        let section =
            around.rfind(|block| block.is_section() && page.title().is_none_or(|title| title.span != block.span))?;
        page.text[section.words.clone()].lines().next()
    };
    let mut headings: Vec<_> = moved.iter().filter_map(heading).collect();
    headings.dedup();
    let mut title: Vec<_> = paths::stem(destination).replace(['-', '_'], " ").chars().collect();
    title[0] = title[0].to_uppercase().next().unwrap_or(title[0]);
    let title = String::from_iter(title);
    match headings.as_slice() {
        [only] if wording::slug(only, '-') == paths::stem(destination) => ((*only).to_owned(), String::new()),
        _ => (title, wording::summary(headings)),
    }
}

/// The files of its scope that name the one at `path`, each time with the index line that does so, if it is one.
pub(super) fn mentions<'p>(parsed: &'p Parsed<'p>, path: &str) -> Vec<(&'p str, Option<&'p Block>)> {
    let scope = parsed.layout.scope(parsed.store, path);
    let names =
        [paths::name(path).to_owned(), paths::name(path).replace(' ', "%20"), format!("[[{}]]", paths::stem(path))];
    let mut mentions = Vec::new();
    for document in parsed.store.documents.iter().filter(|document| document.path != path) {
        let Some(text) = document.text().filter(|_| paths::has_extension(&document.path, &["md"])) else { continue };
        let file = parsed.position(&document.path).map(|position| &parsed.files[position]);
        if file.is_some_and(|file| file.scope != scope) {
            continue;
        }
        let starts = names.iter().flat_map(|name| text.match_indices(name.as_str())).map(|(start, _)| start);
        let whole_names =
            starts.filter(|&start| !text[..start].ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c)));
        let mut starts: Vec<_> = whole_names.map(|start| lines::start(text, start)).collect();
        starts.sort_unstable();
        starts.dedup();
        mentions.extend(starts.into_iter().map(|start| {
            let line = file.and_then(|file| file.page()).and_then(|page| {
                let line =
                    block::around(&page.blocks, &(start..start + 1)).pop().filter(|block| block.usage == Use::Index)?;
                let [only] = link::in_span(&page.links, &line.span) else { return None };
                (only.within(parsed.store, &document.path) == Some(path)).then_some(line)
            });
            (document.path.as_str(), line)
        }));
    }
    mentions
}
