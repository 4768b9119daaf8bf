//! The line of a failed command's output that says what went wrong.

use super::catalog::CATALOG;

/// Characters of an error line that are kept. The cause comes first, and advice after it.
const LONGEST_MESSAGE: usize = 140;
/// Words that tell one error from another once its culprit is left out.
const SHORTEST_SIGNATURE: usize = 3;

/// An error, as far as it can be recognised when it comes again.
#[derive(Clone, Debug)]
pub(super) struct ErrorLine {
    /// As printed.
    pub message: String,
    /// Its words without paths, ids and numbers.
    pub signature: String,
}

impl ErrorLine {
    /// The error in `output`, unless it is of the sort that belongs to one piece of work.
    pub fn find(output: &str) -> Option<Self> {
        let known = &CATALOG.errors;
        let lines: Vec<(String, String)> = output
            .lines()
            .map(plain)
            .map(|line| (line.to_lowercase(), line))
            .filter(|(lower, _)| lower.contains(' ') && !known.wrappers.occurs_in(lower))
            .collect();
        let weight = |lower: &str| 2 * u8::from(known.causes.occurs_in(lower)) + u8::from(known.signs.occurs_in(lower));
        let (lower, message) = lines.iter().rev().max_by_key(|(lower, _)| weight(lower))?;
        // Where no line looks like an error, only a short output can be trusted to start with it.
        if weight(lower) == 0 && lines.len() > 3 || weight(lower) < 2 && known.passing.occurs_in(lower) {
            return None;
        }
        let mut signature: Vec<_> = without_culprit(lower).filter_map(lasting_part).collect();
        if signature.len() < SHORTEST_SIGNATURE {
            signature = lower.split(' ').filter_map(lasting_part).collect();
        }
        (!signature.is_empty()).then(|| Self { message: message.clone(), signature: signature.join(" ") })
    }
}

/// The message with `…` for the words that differ between its occurrences.
pub(super) fn common_message(errors: &[&ErrorLine]) -> String {
    let Some(first) = errors.first() else { return String::new() };
    let is_shared = |word: &str| errors.iter().all(|error| error.message.split(' ').any(|other| other == word));
    let mut words: Vec<_> = first.message.split(' ').map(|word| if is_shared(word) { word } else { "…" }).collect();
    words.dedup_by(|one, other| *one == "…" && *other == "…");
    words.join(" ").trim_start_matches(['…', ' ']).trim_end_matches(['.', ':']).to_owned()
}

/// The words but for the thing that was not found or not allowed: what is quoted, or one last word after a colon.
fn without_culprit(line: &str) -> impl Iterator<Item = &str> {
    let line = line.rsplit_once(": ").filter(|(_, last)| !last.contains(' ')).map_or(line, |(start, _)| start);
    line.split(' ').filter(|word| !word.starts_with(['\'', '"']))
}

fn lasting_part(word: &str) -> Option<&str> {
    let word = word.trim_matches(|character: char| !character.is_alphanumeric() && character != '/');
    let varies = word.contains(['/', '\\']) || word.contains(|character: char| character.is_ascii_digit());
    // A quoted name such as 'psycopg2' is the point of its error; a hash or a counter is mostly digits.
    let is_name = word.bytes().filter(u8::is_ascii_digit).count() == 1
        && word.len() > 3
        && word.chars().all(char::is_alphanumeric);
    (!word.is_empty() && (!varies || is_name)).then_some(word)
}

/// The line without colour codes, backticks or runs of spaces, cut at a word if it is long.
fn plain(line: &str) -> String {
    let mut pieces = line.split('\u{1b}');
    let first = pieces.next().unwrap_or_default();
    let after_codes = pieces.map(|piece| piece.split_once(char::is_alphabetic).map_or("", |(_, rest)| rest));
    let line = std::iter::once(first).chain(after_codes).collect::<String>().replace('`', "'");
    let mut length = 0;
    let words = line.split_whitespace().take_while(|word| {
        length += word.chars().count() + 1;
        length <= LONGEST_MESSAGE
    });
    words.collect::<Vec<_>>().join(" ")
}
