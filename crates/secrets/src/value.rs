//! What a value looks like: random, a password, a word, or something that stands for a secret.

use crate::MASK;
use crate::words::{self, Class};

/// How far a value is read before it is judged. The bound keeps the search linear.
pub(crate) const MAX_VALUE_BYTES: usize = 512;

/// The symbols that passwords have and names lack.
const SYMBOLS: [char; 10] = ['!', '@', '#', '$', '%', '^', '&', '*', '+', '='];

/// At most `bytes` of `text`, and nothing past its first line.
pub(crate) fn line_start(text: &str, bytes: usize) -> &str {
    let text = &text[..text.floor_char_boundary(bytes)];
    &text[..memchr::memchr2(b'\r', b'\n', text.as_bytes()).unwrap_or(text.len())]
}

/// Whether the value stands for a secret: a placeholder, a variable, an expression, a path or an address.
pub(crate) fn is_stand_in(value: &str) -> bool {
    is_placeholder(value) || is_variable(value) || is_location(value) || is_expression(value)
}

pub(crate) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    // Three letters turn up in random text by chance, so there the word must be most of the value.
    let stands_out = |word: &str| !word.is_ascii() || !word.starts_with(char::is_alphabetic) || !is_random(value);
    value.contains(MASK.trim_end_matches(']'))
        || value.starts_with(['<', '[', '{'])
        || lower.contains("xxxxxx")
        || value.bytes().all(|byte| b"0xX*-_.".contains(&byte))
        || words::all(Class::Placeholder).any(|word| lower.contains(word) && stands_out(word))
}

pub(crate) fn is_variable(value: &str) -> bool {
    let is_constant = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_') && !is_random(name)
    };
    let is_name =
        |name: &str| is_constant(name) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_:".contains(&byte));
    match value.strip_prefix(['$', '%']) {
        Some(rest) => rest.starts_with(['{', '(']) || is_name(rest.trim_end_matches('%')),
        None => value.contains("${") || (value.contains('_') && is_constant(value)),
    }
}

fn is_location(value: &str) -> bool {
    let is_wordy_path = value.contains(['/', '\\']) && !value.contains(SYMBOLS) && !is_random(value);
    is_wordy_path || value.contains("://") || ["~/", "./", "../", "arn:"].iter().any(|start| value.starts_with(start))
}

/// `settings.db.password`, `getpass()`, `db_password` or `.env`.
fn is_expression(value: &str) -> bool {
    let path = value.split(['(', '[', '<']).next().unwrap_or(value);
    let is_name = |name: &str| {
        let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        is_identifier && !name.starts_with(|first: char| first.is_ascii_digit()) && !name.split('_').any(is_random)
    };
    let names_secret = || {
        let parts = || path.split('_');
        let is_name_of_secret =
            |part| [Class::Password, Class::Token, Class::Key].iter().any(|&class| words::is(class, part));
        parts().count() > 1 && parts().any(is_name_of_secret) && !path.contains(|digit: char| digit.is_ascii_digit())
    };
    let is_code = path.len() < value.len() || path.contains('.') || path.contains("::");
    path.split(['.', ':']).all(is_name) && ((is_code && !is_numbered(path)) || names_secret())
}

/// `Mr.Robot99` is a password, though it would be valid code.
fn is_numbered(value: &str) -> bool {
    value.starts_with(char::is_uppercase) && value.ends_with(|last: char| last.is_ascii_digit())
}

/// Whether the value is a known word, or a number with one: `none`, `sha256`, `90-day`, `1Password`.
pub(crate) fn is_plain(value: &str) -> bool {
    let letters: String = value.chars().filter(|letter| !letter.is_ascii_digit() && !"-_+".contains(*letter)).collect();
    // "password123" and "Secret1" are poor passwords, but passwords.
    let is_numbered_secret =
        value.ends_with(|last: char| last.is_ascii_digit()) && letters.len() > 5 && !value.contains('-');
    words::is(Class::Plain, &letters) && (!is_numbered_secret || letters.eq_ignore_ascii_case("oauth"))
}

/// Whether the value is a lone word that could be a password, rather than describe one.
pub(crate) fn is_arbitrary_word(value: &str) -> bool {
    let is_phrase = value.matches('-').count() >= 2;
    let describes = words::all(Class::Ending).any(|ending| value.ends_with(ending)) || value.contains('-');
    value.len() >= 6 && value.is_ascii() && (is_phrase || !describes)
}

/// Whether letters mix with digits or symbols, or in case, as they do not in words, versions and dates.
pub(crate) fn is_password_like(value: &str) -> bool {
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = value.contains(|digit: char| digit.is_ascii_digit()) || value.contains(SYMBOLS);
    let is_email = value
        .split_once('@')
        .and_then(|(_, host)| host.rsplit_once('.'))
        .is_some_and(|(_, top)| top.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_ticket = value.split_once('-').is_some_and(|(project, number)| {
        project.bytes().all(|byte| byte.is_ascii_uppercase()) && number.bytes().all(|byte| byte.is_ascii_digit())
    });
    value.len() >= 6 && !is_ticket && !is_email && ((letters >= 2 && is_mixed) || is_random(value))
}

/// Whether the value looks drawn by chance: it keeps changing between digits, capitals and small letters, and not
/// just where words meet.
pub(crate) fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    // Among small letters, a run of capitals is chance or an acronym.
    let has_small = value.bytes().any(|byte| byte.is_ascii_lowercase());
    let (mut changes, mut digit_changes, mut in_words) = (0, 0, 0);
    for part in value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        let runs = || part.chunk_by(|a, b| class(a) == class(b));
        changes += runs().count().saturating_sub(1);
        digit_changes += part.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
        in_words += runs()
            .filter(|run| run[0].is_ascii_lowercase() == has_small && is_word(run))
            .map(<[u8]>::len)
            .sum::<usize>();
    }
    let length = value.len();
    length >= 8 && changes >= 3 && 8 * changes >= length && (2 * in_words < length || 5 * digit_changes >= length)
}

/// Whether a run of letters can be pronounced.
fn is_word(run: &[u8]) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let vowels = run.iter().filter(|byte| is_vowel(byte)).count();
    let stumbles = run.split(is_vowel).any(|consonants| consonants.len() > 3);
    run.len() >= 3 && 5 * vowels >= run.len() && !stumbles && !run.iter().all(u8::is_ascii_hexdigit)
}

/// Whether the value is written as hashes, UUIDs and ledger addresses are.
pub(crate) fn is_hexadecimal(value: &str) -> bool {
    value.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether the value is written as licence keys and recovery codes are: `8H2K-99XQ-PL3M`.
pub(crate) fn is_grouped_code(value: &str) -> bool {
    let length = value.find('-').unwrap_or(0);
    let is_group = |group: &str| {
        group.len() == length && !group.contains(|c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit())
    };
    length >= 4
        && value.len() > 3 * length
        && value.split('-').all(is_group)
        && value.contains(|c: char| c.is_ascii_digit())
}
