//! Three-way merge of lines: a dream's edits and an agent's later ones, in one text.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// Past this the comparison turns coarse, which can cause a clash but never a wrong merge.
const PATIENCE: Duration = Duration::from_secs(10);

/// A merged text.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Merged {
    /// Where the sides clash it has the lines of both, so that nothing is lost.
    pub text: String,
    /// Whether both sides changed the same lines, differently.
    pub clashed: bool,
}

#[derive(PartialEq)]
struct Hunk<'a> {
    old: Range<usize>,
    new: &'a [&'a str],
    /// It goes after what the other side adds at the same place, which would else fall under its heading.
    opens_section: bool,
}

/// Makes in `base` the edits that led to `ours` and those that led to `theirs`.
///
/// Unlike diff3 it lets edits touch, because both sides commonly add to the end of a file.
pub(crate) fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    let line_end = if theirs.contains("\r\n") { "\r\n" } else { "\n" };
    let is_open = |text: &str| !text.is_empty() && !text.ends_with('\n');
    let texts = [base, ours, theirs]
        .map(|text| if is_open(text) { Cow::Owned(text.to_owned() + line_end) } else { text.into() });
    let [old, our_lines, their_lines] = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());

    let mut hunks = hunks(&old, &our_lines);
    hunks.extend(self::hunks(&old, &their_lines));
    hunks.sort_by_key(|hunk| (hunk.old.start, hunk.old.end, hunk.opens_section));
    hunks.dedup();

    let (mut text, mut clashed, mut done) = (String::with_capacity(theirs.len()), false, 0);
    for hunk in hunks {
        clashed |= hunk.old.start < done;
        text.extend(old[done..hunk.old.start.max(done)].iter().chain(hunk.new).copied());
        done = done.max(hunk.old.end);
    }
    text.extend(old[done..].iter().copied());
    if is_open(theirs) && text.ends_with(line_end) {
        text.truncate(text.len() - line_end.len());
    }
    Merged { text, clashed }
}

fn hunks<'a>(old: &[&str], new: &'a [&'a str]) -> Vec<Hunk<'a>> {
    let steps = similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + PATIENCE));
    let (mut hunks, mut position) = (Vec::new(), 0);
    for step in steps {
        let old = position..position + step.old_range().len();
        position = old.end;
        if step.tag() != DiffTag::Equal {
            let (plain, sections) = split_at_heading(&new[step.new_range()]);
            hunks.push(Hunk { old, new: plain, opens_section: false });
            hunks.push(Hunk { old: position..position, new: sections, opens_section: true });
        }
    }
    hunks.retain(|hunk| !hunk.old.is_empty() || !hunk.new.is_empty());
    hunks
}

/// The blank lines before a heading go with it.
fn split_at_heading<'a>(lines: &'a [&'a str]) -> (&'a [&'a str], &'a [&'a str]) {
    let Some(heading) = lines.iter().position(|line| line.starts_with('#')) else { return (lines, &[]) };
    lines.split_at(lines[..heading].iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character stands for a line.
    fn merged(base: &str, ours: &str, theirs: &str) -> (String, bool) {
        let lines = |text: &str| text.chars().flat_map(|c| [c, '\n']).collect::<String>();
        let Merged { text, clashed } = merge(&lines(base), &lines(ours), &lines(theirs));
        (text.replace('\n', ""), clashed)
    }

    #[test]
    fn edits_that_touch_do_not_clash() {
        assert_eq!(merged("ab", "abX", "abY"), ("abXY".into(), false));
        assert_eq!(merged("abc", "ab", "abcY"), ("abY".into(), false));
        assert_eq!(merged("abc", "ac", "abY"), ("aY".into(), false));
        assert_eq!(merged("abc", "ac", "aYbc"), ("aYc".into(), false));
    }

    #[test]
    fn neither_side_falls_under_a_heading_that_the_other_adds() {
        assert_eq!(merged("ab", "aX #Z", "abY"), ("aXY #Z".into(), false));
        assert_eq!(merged("ab", "abX", "ab #Y"), ("abX #Y".into(), false));
    }

    #[test]
    fn the_same_edit_is_made_once() {
        assert_eq!(merged("abc", "acX", "acX"), ("acX".into(), false));
    }

    #[test]
    fn a_clash_keeps_what_either_side_wrote() {
        assert_eq!(merged("abc", "aXc", "aYc"), ("aXYc".into(), true));
        assert_eq!(merged("abc", "ac", "aYc"), ("aYc".into(), true));
        assert_eq!(merged("abcd", "ad", "abYcd"), ("aYd".into(), true));
    }

    #[test]
    fn a_missing_last_line_end_is_no_edit() {
        assert_eq!(
            merge("a\r\nb", "a\r\nb\r\nX", "a\r\nb\r\nY"),
            Merged { text: "a\r\nb\r\nX\r\nY".into(), clashed: false }
        );
    }
}
