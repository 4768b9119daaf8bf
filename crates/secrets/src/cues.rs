//! The one pass over every byte.
//!
//! Each position's next three bytes are hashed into a table of three bytes of each cue. With over a hundred cues in any
//! letter case, that is several times faster than an Aho-Corasick automaton, and takes microseconds to build.

use std::ops::Range;
use std::sync::LazyLock;

use crate::named::Name;
use crate::shapes::{self, Shape};
use crate::words;

const HASH_BITS: u32 = 15;
/// How many positions are tested with one check of bounds.
const STRIDE: usize = 16;
/// The bytes that text and JSON are fullest of, most common first. A cue is looked for by its rarest three.
const COMMON_BYTES: &[u8] = b" \\etaoinsr0u1lcdh2mp-fg3456789ybw.v_";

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
    buckets: Vec<Vec<Entry>>,
}

struct Entry {
    text: String,
    /// Where its hashed bytes start.
    offset: usize,
    cue: Cue,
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
            // A cue needs three bytes, so a shorter word takes the one before it along.
            let leads: &[&str] = if word.len() < 3 { &[" ", "_"] } else { &[""] };
            leads.iter().for_each(|lead| table.add([lead, word].concat(), Cue::Name(name)));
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
        let rarity = |byte: &u8| {
            COMMON_BYTES.iter().position(|common| common.eq_ignore_ascii_case(byte)).unwrap_or(COMMON_BYTES.len())
        };
        let grams = text.as_bytes().windows(3).enumerate().rev();
        let (offset, gram) =
            grams.max_by_key(|(_, gram)| gram.iter().map(rarity).sum::<usize>()).expect("cues have three bytes");
        let slot = &mut self.slots[hash([gram[0], gram[1], gram[2], 0])];
        if *slot == 0 {
            *slot = u8::try_from(self.buckets.len()).expect("cues have at most 255 hashes");
            self.buckets.push(Vec::new());
        }
        self.buckets[usize::from(*slot)].push(Entry { text, offset, cue });
    }

    /// The first position in `text` whose three bytes may be a cue's, and its bucket.
    #[inline(never)] // Apart from its caller, the loop keeps all in registers.
    fn next_hit(&self, text: &[u8]) -> Option<(usize, u8)> {
        let slots = &*self.slots;
        let hit = |at: usize, gram: [u8; 4]| Some((at, slots[hash(gram)])).filter(|&(_, slot)| slot != 0);
        let mut at = 0;
        while let Some(window) = text[at..].first_chunk::<{ STRIDE + 3 }>() {
            for offset in 0..STRIDE {
                if let Some(hit) = hit(at + offset, *window[offset..].first_chunk()?) {
                    return Some(hit);
                }
            }
            at += STRIDE;
        }
        text[at..].windows(3).zip(at..).find_map(|(gram, at)| hit(at, [gram[0], gram[1], gram[2], 0]))
    }
}

/// Hashes the first three bytes, without the bit that tells letter case. The factor's low byte drops the fourth.
fn hash(bytes: [u8; 4]) -> usize {
    ((u32::from_le_bytes(bytes) | 0x2020_2020).wrapping_mul(0x9E37_7900) >> (32 - HASH_BITS)) as usize
}

/// Calls `found` for each cue whose hashed bytes start within `range`.
pub(crate) fn scan(text: &[u8], range: Range<usize>, mut found: impl FnMut(Cue, Range<usize>)) {
    let table = &*TABLE;
    let reach = &text[..text.len().min(range.end + 2)];
    let mut at = range.start;
    while let Some((skipped, slot)) = table.next_hit(&reach[at..]) {
        at += skipped;
        for entry in table.buckets[usize::from(slot)].iter().filter(|entry| entry.offset <= at) {
            let span = at - entry.offset..at - entry.offset + entry.text.len();
            if text.get(span.clone()).is_some_and(|bytes| bytes.eq_ignore_ascii_case(entry.text.as_bytes())) {
                found(entry.cue, span);
            }
        }
        at += 1;
    }
}
