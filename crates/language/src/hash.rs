//! Keys for text. They live in memory only, so they may change between releases.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use unicode_normalization::UnicodeNormalization;

#[inline]
pub(crate) fn exact(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

/// The same for every letter case, width and Unicode composition of `text`. Diacritics count.
pub(crate) fn folded(text: &str) -> u64 {
    let mut buffer = [0; 64];
    match buffer.get_mut(..text.len()) {
        Some(short) if text.is_ascii() => {
            short.copy_from_slice(text.as_bytes());
            short.make_ascii_lowercase();
            exact(short)
        }
        _ => exact(fold(text).as_bytes()),
    }
}

pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().flat_map(char::to_lowercase).collect() }
}

/// Extends the key of a sequence by one more key. Order counts.
#[inline]
pub fn combine(sequence: u64, next: u64) -> u64 {
    let product = u128::from(sequence.rotate_left(23) ^ next ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// Two bits that stand for `key` in a signature: a set is within another only if its signature is.
#[inline]
pub fn bits(key: u64) -> u64 {
    1 << (key >> 8 & 63) | 1 << (key >> 16 & 63)
}
