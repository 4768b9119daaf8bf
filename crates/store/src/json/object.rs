//! Reads JSON without copying it: every value is a slice of the document.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Fault;
use crate::lines;

/// Calls `visit` with each key and raw value of the object `json`.
pub(super) fn for_each_member<'a>(json: &'a str, visit: impl FnMut(&'a str, &'a str)) -> serde_json::Result<()> {
    struct Members<F>(F);

    impl<'a, F: FnMut(&'a str, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                (self.0)(&key.get()[1..key.get().len() - 1], value.get());
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(json);
    reader.deserialize_map(Members(visit))?;
    reader.end()
}

/// The raw value of the object's first member, if that has this key. The rest is not read.
pub(super) fn first_member<'a>(json: &'a str, key: &str) -> Option<&'a str> {
    let inside = json.trim_start().strip_prefix("{\"")?.strip_prefix(key)?.strip_prefix("\":")?;
    <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(inside)).ok().map(RawValue::get)
}

/// The keys and raw values of an object.
pub(super) struct Object<'a>(pub Vec<(&'a str, &'a str)>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        let mut members = Vec::new();
        for_each_member(json, |key, value| members.push((key, value)))?;
        Ok(Self(members))
    }

    /// The key and raw value of the first of `keys` that is there and not null.
    pub fn member(&self, keys: &[&str]) -> Option<(&'a str, &'a str)> {
        keys.iter().find_map(|wanted| self.0.iter().find(|(key, value)| key == wanted && *value != "null")).copied()
    }

    pub fn get(&self, keys: &[&str]) -> Option<&'a str> {
        self.member(keys).map(|(_, value)| value)
    }
}

/// The raw elements of an array.
pub(super) fn elements(json: &str) -> Option<Vec<&str>> {
    Some(serde_json::from_str::<Vec<&RawValue>>(json).ok()?.into_iter().map(RawValue::get).collect())
}

/// The text of a raw string.
pub(super) fn string(raw: &str) -> Option<Cow<'_, str>> {
    let inner = raw.strip_prefix('"')?.strip_suffix('"')?;
    match memchr::memchr(b'\\', inner.as_bytes()) {
        None => Some(inner.into()),
        Some(_) => serde_json::from_str::<String>(raw).ok().map(Cow::Owned),
    }
}

/// The text of a raw string, or any other value as it is written.
pub(super) fn scalar(raw: &str) -> Cow<'_, str> {
    string(raw).unwrap_or(raw.into())
}

pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Writes an object on one line, spaced as the object `like` is.
pub(super) fn write(members: &[(&str, String)], like: &str) -> String {
    let spaced = like.split_once("\":").is_some_and(|(_, rest)| rest.starts_with(' '));
    let (colon, comma) = if spaced { (": ", ", ") } else { (":", ",") };
    let members: Vec<_> = members.iter().map(|(key, value)| format!("\"{key}\"{colon}{value}")).collect();
    format!("{{{}}}", members.join(comma))
}

/// Places an error from reading `json`, which is a slice of `text`.
pub(super) fn fault(text: &str, json: &str, error: &serde_json::Error) -> Fault {
    let line = lines::spans(json, 0..json.len()).take(error.line()).last().map_or(0, |line| line.start);
    let message = error.to_string();
    // A type error quotes the value, which may be long or private.
    let cause = match error.is_data() {
        true => "a record must be an object",
        false => message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause),
    };
    Fault {
        offset: lines::locate(text, json).start + line,
        problem: format!("broken JSON at column {} ({cause}); mend or remove the record", error.column()),
    }
}
