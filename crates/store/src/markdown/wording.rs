//! Reads the shape of a line, and words new ones.

use super::block::Use;
use crate::words::Folded;

/// A lead-in with more words than this says something of its own, so it stays when its list goes.
const LONGEST_LABEL: usize = 10;

/// Claude Code asks for index lines of about this many characters.
const LONGEST_SUMMARY: usize = 150;

/// What a list item's lines hold after its marker.
pub(super) fn after_marker(item: &str) -> &str {
    let mut rest = item.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).chars();
    rest.next();
    rest.as_str().trim_start_matches([' ', '\t'])
}

/// What follows a bullet that Markdown does not know as one, as in text pasted from a web page.
pub(super) fn after_pasted_marker(line: &str) -> Option<&str> {
    let unbroken = || line.strip_prefix(['-', '*', '+'])?.strip_prefix('\u{a0}');
    line.strip_prefix(['•', '◦', '‣', '・']).or_else(unbroken).map(str::trim_start)
}

/// Text with no letter or digit is no note, and struck text has been retired already.
pub(super) fn usage(words: &str) -> Use {
    if words.chars().all(|c| c.is_whitespace() || "-*_|".contains(c)) {
        Use::Filler
    } else if !words.contains(char::is_alphanumeric)
        || words.starts_with(['~', '*'])
            && words.split("~~").step_by(2).all(|part| !part.contains(char::is_alphanumeric))
    {
        Use::Kept
    } else {
        Use::Note
    }
}

pub(super) fn ends_in_colon(words: &str) -> bool {
    words.trim_end_matches(['*', '_', ' ']).ends_with([':', '：'])
}

/// Whether the words end in a colon, or are a bold title.
pub(super) fn introduces(words: &str) -> bool {
    let title = words.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    ends_in_colon(words)
        || title.is_some_and(|title| {
            !title.contains("**") && !ends_sentence(title) && title.split_whitespace().count() <= 4
        })
}

pub(super) fn lead_in_usage(words: &str) -> Use {
    let is_short = words.split_whitespace().count() <= LONGEST_LABEL && words.len() <= 12 * LONGEST_LABEL;
    if is_short && !words.contains(". ") && !words.contains('\n') { Use::Label } else { Use::Fixed }
}

pub(super) fn ends_sentence(line: &str) -> bool {
    line.trim_end().trim_end_matches(['*', '_', '"', ')']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// The name of the field that a line begins, as in `**Why:** …` or `Status: …`.
pub(super) fn field_name(line: &str) -> Option<&str> {
    const LONGEST_NAME: usize = 48;
    let line = line.trim_start();
    let colon = line[..line.floor_char_boundary(LONGEST_NAME)].find([':', '：'])?;
    let (name, rest) = line.split_at(colon);
    let is_bold = name.starts_with("**");
    let is_separated =
        !rest.starts_with(':') || !rest[1..].starts_with(|c: char| c.is_alphanumeric() || "/:".contains(c));
    (is_separated && (is_bold || name.split_whitespace().count() <= 3)).then(|| name.trim_matches(['*', '_', ' ']))
}

/// The text on one line, such that Markdown reads it as prose and not as the start of some other block.
pub(super) fn one_line(text: &str) -> String {
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut line = lines.join(" ");
    let first = line.split(' ').next().unwrap_or_default();
    let number = first.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_marker = first.chars().all(|c| "#-+*_=".contains(c)) || first.starts_with('[') && first.ends_with("]:");
    if matches!(number, "." | ")") && number != first {
        line.insert(first.len() - 1, '\\');
    } else if !line.is_empty() && (is_marker || ["```", "~~~", ">", "<"].iter().any(|start| first.starts_with(start))) {
        line.insert(0, '\\');
    }
    line
}

/// The first sentence of each text, as far as they fit in an index line.
pub(super) fn summary<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let first_sentence = |text: &'t str| {
        let line = text.lines().next().unwrap_or_default();
        line.split(". ").next().unwrap_or(line).replace("**", "").trim_end_matches(['.', ' ']).to_owned()
    };
    let sentences: Vec<_> = texts.into_iter().take(LONGEST_SUMMARY).map(first_sentence).collect();
    shorten(&sentences.join("; "), LONGEST_SUMMARY)
}

/// At most `length` characters, cut between words and outside code.
pub(super) fn shorten(text: &str, length: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(length) else { return text.to_owned() };
    let mut kept = text[..end].rsplit_once(' ').map_or(&text[..end], |(kept, _)| kept);
    if kept.matches('`').count() % 2 == 1 {
        kept = kept.rsplit_once('`').map_or(kept, |(kept, _)| kept);
    }
    format!("{}…", kept.trim_end_matches([' ', ',', ';', ':']))
}

/// The text's first words, for a file name.
pub(crate) fn slug(text: &str, separator: char) -> String {
    const LONGEST_SLUG: usize = 48;
    let folded = Folded::new(text);
    // A file that is named for a date would be taken for a daily log.
    let words: Vec<_> = folded.words().filter(|word| !word.chars().all(|c| c.is_ascii_digit())).collect();
    let words = shorten(&words.join(" "), LONGEST_SLUG);
    words.trim_end_matches('…').replace(' ', &separator.to_string())
}
