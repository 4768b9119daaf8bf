//! Moves blocks to another file, under copies of the headings that they had, and leaves an index line behind.

use std::collections::BTreeMap;
use std::ops::Range;

use super::binder::Binder;
use super::block::{self, Block};
use super::{Page, frontmatter, link, tidy, wording};
use crate::patch::{excerpt, overlapping};
use crate::words::WORDS;
use crate::{Filing, Splice, Upkeep, paths};

pub(super) fn carry_out(binder: &mut Binder<'_>) {
    let moves = std::mem::take(&mut binder.moves);
    let mut other_edits = BTreeMap::new();
    for ((source, destination), mut moved) in moves {
        let draft = binder.draft(source);
        let splices = other_edits.entry(source).or_insert_with(|| tidy::tidy(draft.page, &draft.marks).splices);
        moved.sort_by_key(|(upkeep, _)| upkeep.span.start);
        Move { page: draft.page, source, destination, moved: &moved, splices }.apply(binder);
    }
}

/// All that goes from one file to one other.
struct Move<'m, 'p> {
    page: &'p Page<'p>,
    source: &'m str,
    destination: &'m str,
    moved: &'m [(&'m Upkeep, u32)],
    /// What the other edits do to the source.
    splices: &'m [Splice],
}

impl<'p> Move<'_, 'p> {
    fn apply(&self, binder: &mut Binder<'p>) {
        let (store, has_index) = (binder.parsed.store, binder.parsed.layout.index.is_some());
        let (title, hook) = self.describe();
        let first_edit = self.moved[0].1;

        let draft = binder.draft(self.destination);
        if draft.is_blank() && has_index {
            let description = if hook.is_empty() { title.clone() } else { format!("{title}: {hook}") };
            let r#type = &WORDS.filing(Filing::Fact).r#type;
            draft.append(frontmatter::write(paths::stem(self.destination), &description, r#type), first_edit);
        }
        let mut previous: Vec<&Block> = Vec::new();
        for &(upkeep, edit) in self.moved {
            let mut parents = self.around(upkeep);
            parents.retain(|block| block.span != upkeep.span || block.head().is_empty());
            let shared = previous.iter().zip(&parents).take_while(|(a, b)| a.span == b.span).count();
            let heads = parents[shared..].iter().filter(|parent| !parent.head().is_empty());
            let text =
                heads.map(|parent| self.copy(&parent.head()) + "\n").collect::<String>() + &self.copy(&upkeep.span);
            let continues_list = shared == parents.len() && parents.last().is_some_and(|list| list.head().is_empty());
            if continues_list {
                draft.extend(text, edit)
            } else {
                draft.append(text, edit)
            }
            previous = parents;
        }

        let draft = binder.draft(self.source);
        draft.marks.cut.extend(self.moved.iter().map(|&(upkeep, edit)| (upkeep.span.clone(), edit)));
        if !self.page.links.iter().any(|link| link.within(store, self.source) == Some(self.destination)) {
            let line = link::index_line(self.source, self.destination, &title, &hook);
            draft.add_under(&WORDS.phrases.moved_heading, &line, first_edit);
        }
    }

    /// The moved block and those around it, but for the file's title.
    fn around(&self, upkeep: &Upkeep) -> Vec<&'p Block> {
        block::around(self.page.outermost(), &upkeep.span)
    }

    /// The lines at `span` as the other edits leave them, with links that lead to the same files from their new place.
    fn copy(&self, span: &Range<usize>) -> String {
        let way_back = paths::relative(self.destination, self.source);
        let way_back = way_back.strip_suffix(paths::name(self.source)).unwrap_or_default();
        let mut splices = overlapping(self.splices, span).to_vec();
        let targets = link::in_span(&self.page.links, span).iter().filter_map(|link| link.target_start);
        let targets: Vec<_> = targets.filter(|&start| overlapping(&splices, &(start..start + 1)).is_empty()).collect();
        splices.extend(targets.into_iter().map(|start| Splice::insert(start, way_back.to_owned(), 0)));
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let text = excerpt(self.page.text, span, &splices);
        text.trim_start_matches(['\r', '\n']).trim_end_matches(['\r', '\n']).to_owned() + "\n"
    }

    /// The index line's title and hook, from the headings that the text had.
    fn describe(&self) -> (String, String) {
        let stem = paths::stem(self.destination);
        let headings = |(upkeep, _): &(&Upkeep, u32)| {
            let sections = self.around(upkeep).into_iter().filter(|block| block.is_section());
            sections.filter_map(|section| self.page.text[section.words.clone()].lines().next()).collect::<Vec<_>>()
        };
        let headings: Vec<_> = self.moved.iter().map(headings).collect();
        let topic = headings[0].first().copied().filter(|topic| stem.starts_with(&wording::slug(topic, '-')));
        let mut innermost: Vec<_> = headings.iter().filter_map(|path| path.last().copied()).collect();
        innermost.retain(|&heading| Some(heading) != topic);
        innermost.dedup();
        let mut letters = stem.chars().map(|c| if c == '-' { ' ' } else { c });
        let named = || letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        (topic.map_or_else(named, str::to_owned), wording::summary(innermost))
    }
}
