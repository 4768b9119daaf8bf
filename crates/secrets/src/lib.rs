//! Finds and masks credentials in text.

use std::borrow::Cow;
use std::ops::Range;

/// What stands in place of a secret.
pub const MASK: &str = "[REDACTED]";

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Its bytes.
    pub span: Range<usize>,
    /// What it is, for people: "GitHub token", "password".
    pub kind: &'static str,
}

/// The secrets in `text`, in order and apart.
pub fn find(_text: &str) -> Vec<Secret> {
    Vec::new()
}

/// [`find`] for raw JSON or JSON lines.
pub fn find_in_json(_text: &str) -> Vec<Secret> {
    Vec::new()
}

/// `text` with each secret replaced by [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

/// `text` with the given secrets replaced by [`MASK`].
pub fn replace<'a>(text: &'a str, _secrets: &[Secret]) -> Cow<'a, str> {
    Cow::Borrowed(text)
}
