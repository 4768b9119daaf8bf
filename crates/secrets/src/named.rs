//! Secrets that show by their name: `API_KEY=…`, `"password": "…"`, "the password for staging is …".
//!
//! The more loosely a value hangs on its name, the more it must look like a secret itself.

use std::ops::Range;

use crate::value::{self, MAX_VALUE_BYTES, line_start};
use crate::words::{self, Class};
use crate::{MASK, Secret};

/// How many words may stand between a name and its value.
const MAX_GAP_WORDS: usize = 12;
/// How much is read before a name, and of an identifier after it.
const NEAR_BYTES: usize = 80;
/// Markup and quotes that may close a name.
const CLOSERS: [char; 5] = ['"', '\'', '`', '*', '\\'];

/// What a name calls its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Name {
    Password,
    /// A password only in a setting.
    Setting,
    Pin,
    Token,
    /// A token only after a qualifier.
    Key,
    Login,
}

impl Name {
    pub const CLASSES: [(Class, Self); 6] = [
        (Class::Password, Self::Password),
        (Class::Setting, Self::Setting),
        (Class::Pin, Self::Pin),
        (Class::Token, Self::Token),
        (Class::Key, Self::Key),
        (Class::Login, Self::Login),
    ];
}

/// How a value hangs on its name, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    /// "the password that Ana chose is k9Tz2mQx", which is built like "the password checker is zxcvbn4"
    Remote,
    /// "password hunter2"
    Loose,
    /// "password: hunter2", "the password for staging is hunter2"
    Stated,
    /// `PASSWORD=hunter2`
    Assigned,
}

/// A name where it stands.
#[derive(Clone, Copy)]
struct Mention {
    name: Name,
    /// `MAPS_KEY`
    is_constant: bool,
    /// "the Datadog key"
    is_branded: bool,
    /// Whether a noun after it only says which one it is, as in "mật khẩu wifi", unlike in "password checker".
    leads_its_phrase: bool,
}

impl Mention {
    /// The value that `text` starts with, if it is a secret.
    fn judge(self, text: &str, bond: Bond) -> Option<&str> {
        read_value(text).filter(|value| is_secret(value, self, bond)).map(|value| value.text)
    }
}

/// A value, without its quotes.
struct Value<'a> {
    text: &'a str,
    is_quoted: bool,
    /// Whether its clause ends with it.
    is_last: bool,
}

/// The secrets that the name at `span` announces, before it and after it.
pub(crate) fn secrets(text: &str, span: Range<usize>, name: Name) -> Option<[Option<Secret>; 3]> {
    let word = &text[span.clone()];
    let after = line_start(skip_identifier(word, &text[span.end..])?, MAX_VALUE_BYTES);
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(NEAR_BYTES))..span.start];
    let before = before.rsplit('\n').next()?;
    let name = qualify(name, before, word)?;

    // Most mentions are plain prose, with nothing near that could be a number or drawn by chance.
    if matches!(name, Name::Pin | Name::Token | Name::Key) && is_prose(before) && is_prose(after) {
        return None;
    }

    let mention = Mention {
        name,
        is_constant: !word.contains(char::is_lowercase) && before.ends_with('_'),
        is_branded: before.strip_suffix(' ').and_then(|stem| stem.rsplit(' ').next()).is_some_and(|previous| {
            previous.starts_with(char::is_uppercase) && !words::is(Class::Determiner, previous)
        }),
        leads_its_phrase: !word.is_ascii(),
    };
    let values = match name {
        Name::Login => [None, None, login(after, mention)],
        _ if before.ends_with('<') => [None, None, element(after, mention)],
        _ => [backward(before, mention), former(after, mention), forward(after, mention)],
    };
    let kind = match name {
        Name::Password | Name::Setting | Name::Login => "password",
        Name::Pin => "PIN",
        Name::Token | Name::Key => "key or token",
    };
    Some(values.map(|value| {
        let Range { start, end } = value?.as_bytes().as_ptr_range();
        // A value that reaches the end of what was read goes on beyond it.
        let is_cut = end == after.as_bytes().as_ptr_range().end;
        let [start, end] = [start, end].map(|pointer| pointer.addr() - text.as_ptr().addr());
        let rest = text[end..].bytes().take_while(|&byte| is_cut && is_token_byte(byte)).count();
        Some(Secret { span: start..end + rest, kind })
    }))
}

fn is_prose(text: &str) -> bool {
    let has_figure = text.bytes().fold(false, |any, byte| any | byte.is_ascii_digit() | (byte == b'='));
    !has_figure && text.bytes().filter(u8::is_ascii_uppercase).count() < 3
}

/// What follows the identifier that `word` is part of, unless it is another word ("keyboard") or tells about the
/// secret (`KEY_ID`).
fn skip_identifier<'a>(word: &str, after: &'a str) -> Option<&'a str> {
    if !word.ends_with(|last: char| last.is_ascii()) {
        return Some(after);
    }
    let length = after
        .bytes()
        .take(NEAR_BYTES)
        .take_while(|&byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        .count();
    let (suffix, rest) = after.split_at(length);
    let is_upper = |letter: char| letter.is_ascii_uppercase();
    let runs_on =
        suffix.starts_with(|next: char| next.is_ascii_lowercase() || (is_upper(next) && word.ends_with(is_upper)));
    // In a constant anything may follow, as in `PASSWORD_REPORTS`. In code the last word is what a name is about.
    let is_constant = !word.contains(char::is_lowercase);
    let is_variant = |part: &str| match is_constant {
        true => !words::is(Class::About, part),
        false => part.bytes().all(|byte| byte.is_ascii_digit()) || words::is(Class::Variant, part),
    };
    (!runs_on && suffix.split(['_', '-']).all(is_variant)).then_some(rest)
}

/// What the name means after the word before it.
fn qualify(name: Name, before: &str, word: &str) -> Option<Name> {
    let stem = before.trim_end_matches([' ', '_', '-', '.']);
    let mut previous = stem.rsplit(|letter: char| !letter.is_ascii_alphabetic()).next()?;
    // The last word of `myApiKey`.
    if previous.ends_with(|last: char| last.is_ascii_lowercase()) {
        previous = &previous[previous.rfind(|letter: char| letter.is_ascii_uppercase()).unwrap_or(0)..];
    }
    let starts_word = !before.ends_with(|last: char| last.is_ascii_alphabetic())
        || (word.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase));
    let is_setting = word.starts_with(char::is_uppercase) && before.ends_with('_');
    match name {
        // A part of an ARN or of a cache key.
        Name::Token | Name::Key if before.ends_with(':') => None,
        Name::Key if words::is(Class::Qualifier, previous) => Some(Name::Token),
        Name::Token | Name::Key if words::is(Class::Public, previous) && !(is_setting && name == Name::Token) => None,
        Name::Password | Name::Token => Some(name),
        Name::Setting if is_setting => Some(Name::Password),
        // Test reports say `PASS`.
        Name::Setting if word.ends_with(char::is_uppercase) => None,
        _ => starts_word.then_some(name),
    }
}

/// A value after its name.
fn forward(after: &str, mention: Mention) -> Option<&str> {
    let judge = |text, bond| mention.judge(text, bond);
    // A link that is joined to the name, such as `'s`, would pass for a closing quote below.
    if let Some(value) = after_link(after).and_then(|value| judge(value, Bond::Stated)) {
        return Some(value);
    }
    let mut rest = after.trim_start_matches(CLOSERS).trim_start();
    if let Some(value) = [":=", "=>", "="].iter().find_map(|sign| rest.strip_prefix(sign)) {
        // `password = input` is code, and `PASSWORD= make` sets nothing.
        let is_spaced = value.starts_with([' ', '=']);
        return judge(value, if is_spaced { Bond::Loose } else { Bond::Assigned })
            .or_else(|| read_value(value).filter(|value| value.is_quoted).and_then(|_| judge(value, Bond::Assigned)));
    }
    if mention.name == Name::Setting {
        return rest.strip_prefix(':').and_then(|value| judge(value, Bond::Stated));
    }
    let mut bond = Bond::Stated;
    if !rest.starts_with([':', '：', '|'])
        && let Some(value) = after.trim_start_matches(',').strip_prefix(' ').and_then(|value| judge(value, Bond::Loose))
    {
        return Some(value);
    }
    for position in 0..MAX_GAP_WORDS {
        if let Some(value) = after_link(rest) {
            if let Some(value) = judge(value, bond) {
                return Some(value);
            }
            // Only "to" can be a link and go on: "the password to the NAS is …".
            let word = rest.split(' ').next()?;
            if !words::is(Class::Preposition, word) {
                return None;
            }
        }
        let length = rest.find([' ', ':', '：']).filter(|&length| length > 0)?;
        let word = &rest[..length];
        if word.ends_with(['.', '!', '?', ';', ',', '"'])
            || word.contains(MASK)
            || (position == 0 && words::is(Class::About, word))
        {
            return None;
        }
        let keeps_subject = [Class::Preposition, Class::Filler].iter().any(|&class| words::is(class, word));
        if position == 0 && !keeps_subject && !word.starts_with('(') {
            bond = if mention.leads_its_phrase { Bond::Loose } else { Bond::Remote };
        }
        if position > 0 && words::is(Class::About, word) {
            bond = Bond::Remote;
        }
        rest = rest[length..].trim_start();
    }
    None
}

/// What follows a colon or a word such as "is", and any fillers.
fn after_link(text: &str) -> Option<&str> {
    let after_word = |text, class| words::all(class).find_map(|word| strip_word(text, word));
    let mut rest = text.strip_prefix([':', '：', '|']).or_else(|| after_word(text, Class::Link))?;
    for _ in 0..MAX_GAP_WORDS {
        rest = rest.trim_start_matches([':', '：', '*', ' ']);
        match after_word(rest, Class::Filler).or_else(|| after_word(rest, Class::Link)) {
            Some(further) => rest = further,
            None => break,
        }
    }
    // An authorization header names its scheme first.
    Some(["Basic ", "Token ", "token "].iter().find_map(|scheme| rest.strip_prefix(scheme)).unwrap_or(rest))
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    let needs_no_space = word.starts_with(|letter: char| letter >= '\u{3000}');
    (head.eq_ignore_ascii_case(word) && (needs_no_space || rest.starts_with([' ', ':']))).then_some(rest)
}

/// A value before its name: "use hunter2 as the admin password".
fn backward(before: &str, mention: Mention) -> Option<&str> {
    let mut previous = before.split_whitespace().rev();
    previous.by_ref().take(2).find(|word| words::is(Class::Determiner, word))?;
    previous.next().filter(|word| words::is(Class::Backlink, word))?;
    mention.judge(previous.next()?, Bond::Loose)
}

/// The old value in "password from hunter2 to …".
fn former(after: &str, mention: Mention) -> Option<&str> {
    mention.judge(words::all(Class::Former).find_map(|word| strip_word(after.trim_start(), word))?, Bond::Loose)
}

/// The value in `<password>hunter2</password>`.
fn element(after: &str, mention: Mention) -> Option<&str> {
    mention.judge(after.strip_prefix('>')?.split_once("</")?.0, Bond::Assigned)
}

/// The password in "login: ana / hunter2" or "credentials are ana:hunter2".
fn login(after: &str, mention: Mention) -> Option<&str> {
    let pair = after_link(after.trim_start_matches(CLOSERS).trim_start())?.trim_start_matches(CLOSERS);
    let (user, password) = pair.split_once([':', '/'])?;
    mention.judge(password, Bond::Loose).filter(|_| !user.trim_end().contains(' ') && !user.is_empty())
}

fn read_value(text: &str) -> Option<Value<'_>> {
    let text = text.trim_start().trim_start_matches("**");
    for (open, close) in [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’"), ("「", "」")]
    {
        if let Some(inner) = text.strip_prefix(open) {
            return match inner.split_once(close) {
                Some((text, _)) => Some(Value { text, is_quoted: true, is_last: true }),
                None => read_bare(inner),
            };
        }
    }
    read_bare(text)
}

fn read_bare(text: &str) -> Option<Value<'_>> {
    let ends = |letter: char| letter.is_whitespace() || "\"'`\\|".contains(letter) || letter >= '\u{3000}';
    let mut word = &text[..text.find(ends).unwrap_or(text.len())];
    // The next setting of a query or a connection string.
    let starts_setting = |at: usize| {
        word[at + 1..]
            .split_once('=')
            .is_some_and(|(key, _)| key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte)))
    };
    if let Some((at, _)) = word.match_indices(['&', ';', ',']).find(|&(at, _)| starts_setting(at)) {
        word = &word[..at];
    }
    let value =
        if word.contains("...") { word } else { word.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '*', '?']) };
    let rest = text[word.len()..].trim_start();
    let is_last = value.len() < word.len() || !(rest.starts_with(char::is_alphanumeric) || rest.starts_with(MASK));
    (!value.is_empty()).then_some(Value { text: value, is_quoted: false, is_last })
}

fn is_secret(value: &Value<'_>, Mention { name, is_constant, is_branded, .. }: Mention, bond: Bond) -> bool {
    let text = value.text;
    let is_token = text.bytes().all(is_token_byte);
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    let is_long_random = || is_token && text.len() >= 16 && value::is_random(text);
    let fits = match name {
        Name::Password | Name::Login => match bond {
            _ if text.len() < 4 || text.starts_with([' ', '-']) => false,
            Bond::Remote => !text.contains(' ') && value::is_random(text) && !is_hash(text),
            Bond::Loose => !text.contains(' ') && value::is_password_like(text) && !is_hash(text),
            Bond::Stated if value.is_quoted => {
                !text.contains(' ') || text.bytes().all(|byte| !byte.is_ascii_punctuation())
            }
            Bond::Stated => {
                let is_date = text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(['-', '.']);
                value::is_password_like(text)
                    || (value.is_last && !is_date && (is_number || value::is_arbitrary_word(text)))
            }
            Bond::Assigned => true,
        },
        Name::Setting => bond > Bond::Loose && !text.contains(' ') && value::is_password_like(text) && !is_hash(text),
        Name::Pin | Name::Token if bond > Bond::Loose && value::is_grouped_code(text) => true,
        Name::Pin => bond > Bond::Loose && is_number && (4..=10).contains(&text.len()),
        Name::Token => match bond {
            Bond::Remote | Bond::Loose => is_long_random() && !is_hash(text),
            Bond::Stated => {
                is_token && text.len() >= 12 && value::is_random(text) && !(text.starts_with("0x") && is_hash(text))
            }
            Bond::Assigned => {
                text.len() >= 8 && !text.contains(' ') && (value::is_password_like(text) || (is_constant && !is_number))
            }
        },
        Name::Key if value::is_hexadecimal(text) => {
            is_long_random() && bond > Bond::Loose && (is_constant || (is_branded && !is_hash(text)))
        }
        Name::Key => {
            let is_unbroken =
                !text.contains(['-', '_', '/']) && text.bytes().filter(u8::is_ascii_uppercase).count() > 3;
            is_long_random() && (is_constant || (bond > Bond::Remote && is_unbroken))
        }
    };
    fits && !value::is_stand_in(text) && !value::is_plain(text)
}

/// Whether the value has the length of a commit id, short or whole, or of another usual hash or a UUID.
fn is_hash(text: &str) -> bool {
    value::is_hexadecimal(text) && matches!(text.len(), 7 | 8 | 36 | 40 | 42 | 64)
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.+/=~:%".contains(&byte)
}
