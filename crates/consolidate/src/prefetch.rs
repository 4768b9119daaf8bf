//! Fetching scattered data from memory all at once is far quicker than each piece when it is needed.

/// How many items are fetched together.
pub const PREFETCHED: usize = 64;
const CACHE_LINE: usize = 64;

/// Brings short texts into the processor's cache.
pub fn prefetch_texts<'a>(texts: impl Iterator<Item = &'a str>) {
    let edges = |text: &str| {
        let bytes = text.as_bytes();
        let at = |position: usize| bytes.get(position.min(bytes.len().wrapping_sub(1))).copied().unwrap_or(0);
        at(0) ^ at(CACHE_LINE) ^ at(2 * CACHE_LINE)
    };
    std::hint::black_box(texts.fold(0, |sum, text| sum ^ edges(text)));
}
