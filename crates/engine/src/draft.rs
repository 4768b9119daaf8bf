//! From a list of changes to the patch that makes them. A run and a review both build their output here.

use dream_consolidate::InsightKind;
use dream_store::{Addition, Edit, EntryId, Filing, Parsed, Patch, ScopeId, Store, UpkeepKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::record::{BeforeAfter, Change, Counts, Id, Kind, Load, Note, Options, Status, Summary};
use crate::{Error, propose};

/// Tokenizers give about one token for this much UTF-8, in Latin scripts and in Chinese alike.
const BYTES_PER_TOKEN: usize = 4;

/// Changes, and the patch that makes those of them that are in effect.
pub(crate) struct Draft<'a> {
    pub input: &'a Store,
    pub changes: Vec<Change<'a>>,
    /// The `edit` of each splice is the position of its change.
    pub patch: Patch,
    /// Whether the store folded repeated blocks, which takes entries that no change names one by one.
    folds_blocks: bool,
}

impl<'a> Draft<'a> {
    /// Gives each change its status, adds the upkeep that they call for, and patches.
    pub fn new(
        input: &'a Store,
        parsed: &Parsed<'a>,
        mut changes: Vec<Change<'a>>,
        status: impl Fn(&Change<'a>) -> Status + Sync,
    ) -> Self {
        changes.par_iter_mut().for_each(|change| change.status = status(change));
        block_dependents(&mut changes);

        let scopes = parsed.memory.scopes.iter().zip(0..).map(|(name, id)| (name.as_str(), ScopeId(id))).collect();
        let numbered = changes.iter().zip(0..).filter(|(change, _)| change.status.is_in_effect());
        let (mut edits, mut owners): (Vec<Edit>, Vec<u32>) =
            numbered.filter_map(|(change, position)| Some((edit(change, &scopes)?, position))).unzip();

        let mut folds_blocks = false;
        for upkeep in parsed.upkeep(&edits) {
            let mut change = propose::upkeep(parsed, &upkeep);
            change.status = status(&change);
            if change.status.is_in_effect() {
                folds_blocks |= upkeep.kind == UpkeepKind::Merged;
                owners.push(changes.len() as u32);
                edits.push(Edit::Upkeep(upkeep));
            }
            changes.push(change);
        }

        let mut patch = parsed.patch(&edits);
        for splice in patch.files.iter_mut().flat_map(|file| &mut file.splices) {
            splice.edit = owners[splice.edit as usize];
        }
        Self { input, changes, patch, folds_blocks }
    }

    /// Forgets the changes that are not in effect.
    pub fn drop_idle_changes(&mut self) {
        let positions = (0..).zip(&self.changes);
        let idle: Vec<u32> = positions.filter(|(_, change)| !change.status.is_in_effect()).map(|(at, _)| at).collect();
        if !idle.is_empty() {
            self.changes.retain(|change| change.status.is_in_effect());
            for splice in self.patch.files.iter_mut().flat_map(|file| &mut file.splices) {
                splice.edit -= idle.partition_point(|&position| position < splice.edit) as u32;
            }
        }
    }

    /// The counts that follow from the changes.
    pub fn summary(&self, parsed: &Parsed<'_>, options: &Options) -> Result<Summary, Error> {
        let size = |parsed: &Parsed<'_>| {
            let entries = &parsed.memory.entries;
            (entries.len(), entries.par_iter().map(|entry| entry.text.len()).sum::<usize>())
        };
        let before = size(parsed);
        let (mut entries, mut bytes) = before;
        let mut changes = Counts::default();
        for change in self.changes.iter().filter(|change| change.status.is_in_effect()) {
            changes[change.kind] += 1;
            if change.kind == Kind::Added {
                (entries, bytes) = (entries + 1, bytes + change.entry.text.len());
            } else if change.edited_entry().is_some() {
                entries -= usize::from(change.after.is_none());
                bytes = bytes + change.after.as_deref().map_or(0, str::len) - change.entry.text.len();
            }
        }
        if self.folds_blocks {
            (entries, bytes) = size(&self.input.patched(&self.patch).parse(&options.reading)?);
        }
        Ok(Summary {
            entries: BeforeAfter { before: before.0, after: entries },
            tokens: BeforeAfter { before: before.1.div_ceil(BYTES_PER_TOKEN), after: bytes.div_ceil(BYTES_PER_TOKEN) },
            retired: (before.0 + changes.added).saturating_sub(entries),
            changes,
            loads: loads(parsed, &self.patch),
            ..Summary::default()
        })
    }
}

/// A note never yields to one that is not added after all.
fn block_dependents(changes: &mut [Change<'_>]) {
    let absent = changes.iter().filter(|change| change.kind == Kind::Added && !change.status.is_in_effect());
    let absent: FxHashSet<Id> = absent.map(|change| change.id).collect();
    if absent.is_empty() {
        return;
    }
    for change in changes.iter_mut().filter(|change| change.status.is_in_effect()) {
        let is_absent = |note: &Note<'_>| note.added_by.is_some_and(|id| absent.contains(&id));
        let is_open_conflict = change.kind == Kind::Conflict && change.choice().is_none();
        let is_moot = is_open_conflict && change.notes().filter(|note| !is_absent(note)).count() < 2;
        if is_moot || change.by.as_ref().is_some_and(is_absent) {
            change.status = Status::Blocked;
        }
    }
}

fn edit(change: &Change<'_>, scopes: &FxHashMap<&str, ScopeId>) -> Option<Edit> {
    if change.kind == Kind::Added {
        return Some(Edit::Add(addition(change, scopes[&*change.entry.scope])));
    }
    let entry = EntryId(change.edited_entry()?);
    Some(change.after.as_ref().map_or(Edit::Remove(entry), |text| Edit::Rewrite(entry, text.to_string())))
}

pub(crate) fn addition(change: &Change<'_>, scope: ScopeId) -> Addition {
    Addition {
        text: change.entry.text.to_string(),
        scope,
        time: change.entry.time.into(),
        beside: change.detail.as_ref().and_then(|detail| detail.beside).map(EntryId),
        topic: change.entry.under.as_deref().map(str::to_owned),
        filing: match InsightKind::named(&change.rule) {
            Some(InsightKind::Preference) => Filing::Preference,
            Some(InsightKind::Fix) => Filing::Fix,
            Some(InsightKind::Workflow) => Filing::Workflow,
            Some(InsightKind::Fact | InsightKind::Event) | None => Filing::Fact,
        },
    }
}

fn loads(parsed: &Parsed<'_>, patch: &Patch) -> Vec<Load> {
    let after = parsed.loads(patch);
    let load = |before: dream_store::Load| {
        let (limit, old, new) = (before.limit, before.size, after.iter().find(|it| it.path == before.path)?.size);
        let units = [
            ("lines", limit.lines, old.lines, new.lines),
            ("bytes", limit.bytes, old.bytes, new.bytes),
            ("characters", limit.chars, old.chars, new.chars),
        ];
        let loads = units.into_iter().filter_map(|(unit, limit, old, new)| {
            let size = BeforeAfter { before: old, after: new };
            Some(Load { file: before.path.clone(), unit: unit.to_owned(), limit: limit?, size })
        });
        let share = |size: usize, limit: usize| size * 1000 / limit.max(1);
        loads.max_by_key(|it| (it.size.after > it.limit, share(it.size.before.max(it.size.after), it.limit)))
    };
    parsed.loads(&Patch::default()).into_iter().filter_map(load).collect()
}
