//! When a note was written, as far as is known.

/// Where a [`Time`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeSource {
    /// Nothing dates the note.
    Unknown,
    /// The line number, in a JSONL store where no record has a time.
    Position,
    /// A date in the file's name, its frontmatter or its "last updated" line.
    Document,
    /// A date in a heading or parent item.
    Heading,
    /// A date that stamps the note itself.
    Stamp,
    /// The line's git history.
    Git,
    /// A field of the record or message.
    Field,
}

/// The interval in which a note was written, in microseconds since 1970 (UTC), both ends included.
///
/// A bare date spans its day. Sources that disagree span both, so that they order nothing between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    /// The note was not written before this.
    pub earliest: i64,
    /// The note was not written after this.
    pub latest: i64,
    /// The best source behind the interval.
    pub source: TimeSource,
}

impl Time {
    /// A time that is neither before nor after any other.
    pub const UNKNOWN: Self = Self { earliest: i64::MIN, latest: i64::MAX, source: TimeSource::Unknown };

    /// One exact instant.
    pub fn instant(micros: i64, source: TimeSource) -> Self {
        Self { earliest: micros, latest: micros, source }
    }

    /// What is known from this and a `closer` source: where they overlap if they agree, and all of both if not.
    pub fn refined(self, closer: Self) -> Self {
        let (earliest, latest) = if self.is_before(closer) || closer.is_before(self) {
            (self.earliest.min(closer.earliest), self.latest.max(closer.latest))
        } else {
            (self.earliest.max(closer.earliest), self.latest.min(closer.latest))
        };
        Self { earliest, latest, source: closer.source }
    }

    /// Whether `self` is certainly earlier than `other`.
    pub fn is_before(self, other: Self) -> bool {
        self.latest < other.earliest
    }
}
