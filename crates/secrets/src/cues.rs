//! The one pass over every byte.
//!
//! Each position's next three bytes are hashed into a table of the cues' beginnings. With over a hundred cues in any
//! letter case, that is several times faster than an Aho-Corasick automaton, and takes microseconds to build.

use std::ops::Range;
use std::sync::LazyLock;

use crate::named::Name;
use crate::shapes::{self, Shape};
use crate::words;

const HASH_BITS: u32 = 15;
/// How many positions are tested with one branch.
const STRIDE: usize = 8;

/// A sign that a secret may be near.
#[derive(Clone, Copy)]
pub(crate) enum Cue {
    Prefix(Shape),
    Url,
    PrivateKey,
    /// A program that takes a password in this option.
    PasswordOption(&'static str),
    Name(Name),
}

struct Table {
    /// For each hash, its place in `buckets`. The first bucket is empty.
    slots: Box<[u8; 1 << HASH_BITS]>,
    buckets: Vec<Vec<(String, Cue)>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { slots: Box::new([0; 1 << HASH_BITS]), buckets: vec![Vec::new()] };
    for (text, cue) in [
        ("://", Cue::Url),
        (r":\/\/", Cue::Url),
        ("PRIVATE KEY-----", Cue::PrivateKey),
        ("PRIVATE KEY BLOCK-----", Cue::PrivateKey),
        ("curl", Cue::PasswordOption(" -u ")),
        ("curl", Cue::PasswordOption(" --user ")),
        ("docker login", Cue::PasswordOption(" -p ")),
        ("mysql", Cue::PasswordOption(" -p")),
        ("redis-cli", Cue::PasswordOption(" -a ")),
        ("sshpass", Cue::PasswordOption(" -p ")),
    ] {
        table.add(text.into(), cue);
    }
    for (prefix, shape) in shapes::all() {
        table.add(prefix.into(), Cue::Prefix(shape));
    }
    for (class, name) in Name::CLASSES {
        for word in words::all(class) {
            table.add(word.into(), Cue::Name(name));
            if !word.is_ascii() {
                for spelling in other_spellings(word) {
                    table.add(spelling, Cue::Name(name));
                }
            }
        }
    }
    table
});

/// The table folds only ASCII letters, and JSON may escape all others.
fn other_spellings(word: &str) -> Vec<String> {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    let mut spellings = vec![word.to_owned(), first.to_uppercase() + rest, word.to_uppercase()];
    spellings.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let escaped: Vec<String> = spellings.iter().map(|word| word.encode_utf16().map(escape).collect()).collect();
    spellings.into_iter().skip(1).chain(escaped).collect()
}

impl Table {
    fn add(&mut self, text: String, cue: Cue) {
        let slot = &mut self.slots[hash(padded(text.as_bytes()))];
        if *slot == 0 {
            *slot = u8::try_from(self.buckets.len()).expect("cues have at most 255 beginnings");
            self.buckets.push(Vec::new());
        }
        self.buckets[usize::from(*slot)].push((text, cue));
    }

    fn slot(&self, bytes: [u8; 4]) -> u8 {
        self.slots[hash(bytes)]
    }
}

/// Hashes the first three bytes, without the bit that tells letter case. The factor's low byte drops the fourth.
fn hash(bytes: [u8; 4]) -> usize {
    ((u32::from_le_bytes(bytes) | 0x2020_2020).wrapping_mul(0x9E37_7900) >> (32 - HASH_BITS)) as usize
}

fn padded(bytes: &[u8]) -> [u8; 4] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// Calls `found` for each cue that starts within `range`, in order.
pub(crate) fn scan(text: &[u8], range: Range<usize>, mut found: impl FnMut(Cue, Range<usize>)) {
    let table = &*TABLE;
    let mut verify = |at: usize, slot: u8| {
        for (word, cue) in &table.buckets[usize::from(slot)] {
            let span = at..at + word.len();
            if text.get(span.clone()).is_some_and(|bytes| bytes.eq_ignore_ascii_case(word.as_bytes())) {
                found(*cue, span);
            }
        }
    };
    let mut at = range.start;
    let reach = &text[..text.len().min(range.end + 3)];
    while let Some(window) = reach[at..].first_chunk::<{ STRIDE + 3 }>() {
        let slots: [u8; STRIDE] =
            std::array::from_fn(|i| table.slot([window[i], window[i + 1], window[i + 2], window[i + 3]]));
        if slots.iter().fold(0, |any, slot| any | slot) != 0 {
            for (offset, slot) in slots.into_iter().enumerate().filter(|&(_, slot)| slot != 0) {
                verify(at + offset, slot);
            }
        }
        at += STRIDE;
    }
    for at in at..range.end {
        verify(at, table.slot(padded(&text[at..])));
    }
}
