//! How much of a file an agent loads.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The most that an agent loads of a file. The default has no bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// In lines.
    pub lines: Option<usize>,
    /// In UTF-8 bytes.
    pub bytes: Option<usize>,
    /// In UTF-16 code units, which is how JavaScript counts characters.
    pub chars: Option<usize>,
}

/// The size of a text, in each unit of a [`Limit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Lines, counting a last one with no line end.
    pub lines: usize,
    /// UTF-8 bytes.
    pub bytes: usize,
    /// UTF-16 code units.
    pub chars: usize,
}

impl Size {
    /// Measures a text.
    pub fn of(text: &str) -> Self {
        Self { lines: text.lines().count(), bytes: text.len(), chars: text.encode_utf16().count() }
    }

    pub(crate) fn with(self, more: Self) -> Self {
        Self { lines: self.lines + more.lines, bytes: self.bytes + more.bytes, chars: self.chars + more.chars }
    }

    pub(crate) fn without(self, part: Self) -> Self {
        Self {
            lines: self.lines.saturating_sub(part.lines),
            bytes: self.bytes.saturating_sub(part.bytes),
            chars: self.chars.saturating_sub(part.chars),
        }
    }
}

impl Limit {
    /// Whether there is any bound.
    pub fn is_set(self) -> bool {
        self != Self::default()
    }

    /// The first bound that a text of this size breaks.
    pub fn excess(self, size: Size) -> Option<Excess> {
        [(self.lines, size.lines, "lines"), (self.bytes, size.bytes, "bytes"), (self.chars, size.chars, "characters")]
            .into_iter()
            .find_map(|(limit, size, unit)| {
                limit.filter(|&limit| size > limit).map(|limit| Excess { size, limit, unit })
            })
    }

    pub(crate) fn share(self, percent: usize) -> Self {
        let share = |bound: Option<usize>| bound.map(|bound| bound.saturating_mul(percent) / 100);
        Self { lines: share(self.lines), bytes: share(self.bytes), chars: share(self.chars) }
    }

    /// These bounds, and those of `other` in the units where there is none.
    pub(crate) fn or(self, other: Self) -> Self {
        Self { lines: self.lines.or(other.lines), bytes: self.bytes.or(other.bytes), chars: self.chars.or(other.chars) }
    }
}

/// By how much a file is too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Excess {
    /// The file's size.
    pub size: usize,
    /// The most that is loaded.
    pub limit: usize,
    /// What both are counted in.
    pub unit: &'static str,
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} against a load limit of {}", self.size, self.unit, self.limit)
    }
}

/// Reads `12000` (characters), `150lines`, `20kB`, `4000tokens`, or several with commas between them.
impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const CHARS_PER_TOKEN: usize = 4;
        let mut limit = Self::default();
        for part in text.split(',').map(str::trim) {
            let wrong =
                || format!("`{part}` is no size; write one as 12000 (characters), 150lines, 20kB or 4000tokens");
            let (digits, unit) = part.split_at(part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len()));
            let count = digits.parse::<usize>().ok().filter(|&count| count > 0).ok_or_else(wrong)?;
            match unit.trim().to_lowercase().as_str() {
                "" | "chars" | "characters" => limit.chars = Some(count),
                "tokens" => limit.chars = Some(count.saturating_mul(CHARS_PER_TOKEN)),
                "lines" => limit.lines = Some(count),
                "b" | "bytes" => limit.bytes = Some(count),
                "kb" => limit.bytes = Some(count.saturating_mul(1000)),
                _ => return Err(wrong()),
            }
        }
        Ok(limit)
    }
}
