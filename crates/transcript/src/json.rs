//! JSON values that stay undecoded until they are asked for.
//!
//! Transcript formats drift, so a field of an unexpected type reads as absent instead of failing its record.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Stands where the middle of a long text was left out.
pub(crate) const GAP: &str = "\n…\n";

/// The source text of a JSON value. It is empty for an absent one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Json<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'a> Json<'a> {
    /// The named fields of an object, in one pass, or why the text is no object.
    pub fn try_get<const N: usize>(self, keys: [&str; N]) -> serde_json::Result<[Self; N]> {
        let mut deserializer = serde_json::Deserializer::from_str(self.0);
        let fields = deserializer.deserialize_map(Fields(keys))?;
        deserializer.end().map(|()| fields)
    }

    /// The named fields, all absent unless this is an object.
    pub fn get<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        self.is_object().then(|| self.try_get(keys).ok()).flatten().unwrap_or([Self::default(); N])
    }

    pub fn field(self, key: &str) -> Self {
        self.get([key])[0]
    }

    /// The items, none unless this is an array.
    pub fn items(self) -> Vec<Self> {
        self.is_array().then(|| serde_json::from_str(self.0).ok()).flatten().unwrap_or_default()
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// Whether the value is there and not null.
    pub fn is_set(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    /// A string that needs no decoding, such as a type or an id, or a number as it is written.
    pub fn word(self) -> &'a str {
        if self.is_set() && !self.is_object() && !self.is_array() { self.0.trim_matches('"') } else { "" }
    }

    /// A boolean, also when it is written as a string or as 0 or 1.
    pub fn flag(self) -> Option<bool> {
        match self.word() {
            "true" | "True" | "TRUE" | "1" => Some(true),
            "false" | "False" | "FALSE" | "0" => Some(false),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.flag() == Some(true)
    }

    /// A decoded string or a number, unless it is blank.
    pub fn owned(self) -> Option<String> {
        let text = if self.is_string() { self.text() } else { self.word().into() };
        Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// The words in a string, a text block or a list of those.
    pub fn text(self) -> Cow<'a, str> {
        self.join(&unescape)
    }

    /// Like [`Self::text`], but decodes only about `bytes` at either end of each string.
    pub fn excerpt(self, bytes: usize) -> Cow<'a, str> {
        self.join(&|literal| {
            let inner = &literal[1..literal.len() - 1];
            match ends(inner, bytes) {
                Some((head, tail)) => unescape(&format!("\"{head}\\n…\\n{tail}\"")).into_owned().into(),
                None => unescape(literal),
            }
        })
    }

    fn join(self, decode: &dyn Fn(&'a str) -> Cow<'a, str>) -> Cow<'a, str> {
        let blocks = if self.is_array() { self.items() } else { vec![self] };
        blocks
            .into_iter()
            .map(|block| if block.is_object() { block.field("text") } else { block })
            .filter(|text| text.is_string())
            .map(|text| decode(text.0))
            .reduce(|all, next| all + "\n" + next)
            .unwrap_or_default()
    }
}

/// The first and last `bytes` or so of a text that is longer than both. No cut splits an escape or a token, so a secret
/// is either whole, and can be masked, or gone.
pub(crate) fn ends(text: &str, bytes: usize) -> Option<(&str, &str)> {
    if text.len() <= 2 * bytes + GAP.len() {
        return None;
    }
    let raw = text.as_bytes();
    let can_cut = |&at: &usize| {
        raw[at] == b' '
            || (!raw[at].is_ascii() && text.is_char_boundary(at))
            || (raw[at..].starts_with(b"\\u") && raw[at - 1] != b'\\')
    };
    let head = (1..bytes).rev().find(can_cut).unwrap_or(0);
    let tail = (text.len() - bytes..text.len()).find(can_cut).unwrap_or(text.len());
    Some((&text[..head], &text[tail..]))
}

/// Decodes a string literal. It is read as bytes, because harnesses cut text inside a surrogate pair.
fn unescape(literal: &str) -> Cow<'_, str> {
    if !literal.contains('\\') {
        return literal[1..literal.len() - 1].into();
    }
    serde_json::Deserializer::from_str(literal).deserialize_bytes(Lossy).unwrap_or_default().into()
}

struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(decode(bytes).into_owned())
    }
}

/// Bytes as text, with U+FFFD for what is not UTF-8.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

struct Fields<'k, const N: usize>([&'k str; N]);

impl<'de, const N: usize> Visitor<'de> for Fields<'_, N> {
    type Value = [Json<'de>; N];

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = [Json::default(); N];
        while let Some(position) = map.next_key_seed(Position(&self.0))? {
            match position {
                Some(position) => fields[position] = map.next_value()?,
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(fields)
    }
}

/// Reads a key as its place among the wanted ones.
struct Position<'k>(&'k [&'k str]);

impl<'de> DeserializeSeed<'de> for Position<'_> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Position<'_> {
    type Value = Option<usize>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.0.iter().position(|wanted| wanted.eq_ignore_ascii_case(key)))
    }
}
