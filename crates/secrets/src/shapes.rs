//! Secrets that show by their form: prefixed tokens, URLs, private keys and command-line options.

use std::ops::Range;

use crate::value::{self, MAX_VALUE_BYTES, line_start};
use crate::{Secret, words};

/// Lines of a private key are longer than this, but for the last. Words of prose are shorter.
const MIN_KEY_LINE: usize = 24;
const MAX_KEY_HEADERS: usize = 8;
/// A user name is shorter than this.
const MIN_URL_TOKEN: usize = 20;

/// A line of `data/tokens.txt`, for one of its prefixes.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    prefix: &'static str,
    alphabet: fn(u8) -> bool,
    min_length: usize,
    must_look_random: bool,
    kind: &'static str,
}

pub(crate) fn all() -> impl Iterator<Item = (&'static str, Shape)> {
    words::data_lines(include_str!("../data/tokens.txt")).flat_map(|line| {
        let mut columns = line.split('|').map(str::trim);
        let [prefixes, alphabet, length, kind] = std::array::from_fn(|_| columns.next().expect("four columns"));
        let alphabet: fn(u8) -> bool = match alphabet {
            "upper" => |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            "alnum" => |byte| byte.is_ascii_alphanumeric(),
            "url" => |byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte),
            "dotted" => |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte),
            "path" => |byte| byte.is_ascii_alphanumeric() || b"-_/".contains(&byte),
            other => panic!("tokens.txt names an unknown alphabet: {other}"),
        };
        let min_length = length.parse().expect("a length");
        prefixes.split(' ').map(move |marked| {
            let prefix = marked.trim_end_matches('?');
            (prefix, Shape { prefix, alphabet, min_length, must_look_random: prefix != marked, kind })
        })
    })
}

pub(crate) fn token(text: &str, prefix: Range<usize>, shape: Shape) -> Option<Secret> {
    let before = &text.as_bytes()[..prefix.start];
    let follows_escape = matches!(before, [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _]);
    if &text[prefix.clone()] != shape.prefix
        || (before.last().is_some_and(u8::is_ascii_alphanumeric) && !follows_escape)
    {
        return None;
    }
    let rest = &text[prefix.end..];
    let body = |limit| {
        rest[..rest.bytes().take(limit).take_while(|&byte| (shape.alphabet)(byte)).count()].trim_end_matches('.')
    };
    let sample = body(MAX_VALUE_BYTES);
    let is_unsigned_json = shape.prefix == "eyJ" && !sample.contains('.');
    if sample.len() < shape.min_length
        || is_unsigned_json
        || value::is_placeholder(sample)
        || (shape.must_look_random && !value::is_random(sample) && !is_unbroken(sample))
    {
        return None;
    }
    // A webhook's address says what was masked, and is no secret.
    let start = if shape.prefix.ends_with('/') { prefix.end } else { prefix.start };
    Some(Secret { span: start..prefix.end + body(usize::MAX).len(), kind: shape.kind })
}

/// Names are broken into words long before this.
fn is_unbroken(body: &str) -> bool {
    body.split(['-', '_', '.', '/']).any(|part| part.len() >= 20 && part.contains(|digit: char| digit.is_ascii_digit()))
}

/// The secret in `user:password@host` or `token@host`, which starts at `start`.
pub(crate) fn url_password(text: &str, start: usize) -> Option<Secret> {
    let url = line_start(&text[start..], MAX_VALUE_BYTES).split([' ', '\t', '"', '`', '<', '>']).next()?;
    if let Some((token, _)) = url.split_once('@')
        && token.bytes().all(|byte| byte.is_ascii_alphanumeric())
    {
        return (token.len() >= MIN_URL_TOKEN && value::is_random(token))
            .then(|| Secret { span: start..start + token.len(), kind: "key or token" });
    }
    let (user, rest) = url.split_once(':').filter(|(user, _)| !user.contains(['/', '?', '#', '[']))?;
    // People leave `@` and `/` unescaped in passwords, so the password runs to the last `@` before the path.
    let first_at = rest.find('@')?;
    let host_end = rest[first_at..].find(['/', '?', ',', ')']).map_or(rest.len(), |length| first_at + length);
    let password = &rest[..rest[..host_end].rfind('@')?];
    let is_port = password
        .split_once(['/', '?', ',', ')'])
        .is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()) || value::is_variable(port));
    password_at(start + user.len() + 1, password).filter(|_| !is_port && password != user)
}

/// The password that follows `option` in a command.
pub(crate) fn option_password(text: &str, start: usize, option: &str) -> Option<Secret> {
    let command = line_start(&text[start..], MAX_VALUE_BYTES).split(['|', ';', '`']).next()?.split(" && ").next()?;
    let mut offset = command.find(option)? + option.len();
    offset += usize::from(command[offset..].starts_with(['"', '\'']));
    let mut password = command[offset..].split([' ', '"', '\'']).next()?;
    if option.contains('u') {
        let (user, rest) = password.split_once(':')?;
        (offset, password) = (offset + user.len() + 1, rest);
    }
    // `docker run mysql -p3306:3306` publishes a port.
    password_at(start + offset, password)
        .filter(|_| !password.bytes().all(|byte| byte.is_ascii_digit() || byte == b':'))
}

fn password_at(start: usize, password: &str) -> Option<Secret> {
    let stands_in = value::is_placeholder(password) || value::is_variable(password) || value::is_plain(password);
    (!stands_in).then(|| Secret { span: start..start + password.len(), kind: "password" })
}

/// The body of a PEM block, whose header ends at `start`. It may be cut short, quoted, or written with `\n`.
pub(crate) fn private_key(text: &str, start: usize) -> Option<Secret> {
    let mut span: Option<Range<usize>> = None;
    let mut rest = &text[start..];
    let mut headers = 0..MAX_KEY_HEADERS;
    loop {
        rest = skip_gap(rest);
        let length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)).count();
        let is_last = length > 0 && span.is_some() && closes(&rest[length..]);
        let at = text.len() - rest.len();
        if length >= MIN_KEY_LINE || is_last {
            span = Some(span.map_or(at, |span| span.start)..at + length);
            rest = &rest[length..];
        } else if span.is_none()
            && ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"].iter().any(|name| rest.starts_with(name))
            && headers.next().is_some()
        {
            rest = &rest[line_start(rest, MAX_VALUE_BYTES).split("\\n").next()?.len()..];
        } else {
            return span.map(|span| Secret { span, kind: "private key" });
        }
    }
}

/// Whether the end of the block is next, or an OpenPGP checksum.
fn closes(text: &str) -> bool {
    let next = skip_gap(text);
    next.starts_with("-----END") || next.starts_with('=')
}

fn skip_gap(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n', '>']);
        match text.strip_prefix("\\n").or_else(|| text.strip_prefix("\\r")) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}
