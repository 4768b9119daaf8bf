//! The word classes of `data/words.txt`.

use std::sync::LazyLock;

/// A class of words, as the data file names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Password,
    Setting,
    Pin,
    Token,
    Key,
    Qualifier,
    Login,
    Public,
    About,
    Variant,
    Link,
    Filler,
    Preposition,
    Former,
    Backlink,
    Determiner,
    Placeholder,
    Plain,
    Ending,
}

/// In the order of [`Class`].
const NAMES: [&str; 19] = [
    "password",
    "setting",
    "pin",
    "token",
    "key",
    "qualifier",
    "login",
    "public",
    "about",
    "variant",
    "link",
    "filler",
    "preposition",
    "former",
    "backlink",
    "determiner",
    "placeholder",
    "plain",
    "ending",
];

static CLASSES: LazyLock<[Vec<&str>; NAMES.len()]> = LazyLock::new(|| {
    let mut classes = NAMES.map(|_| Vec::new());
    for (name, words) in data_lines(include_str!("../data/words.txt")).filter_map(|line| line.split_once(": ")) {
        let class = NAMES.iter().position(|&known| known == name).expect("words.txt has only known classes");
        classes[class].extend(words.split(", "));
    }
    classes
});

/// The lines of a data file that are neither blank nor comments.
pub(crate) fn data_lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(crate) fn all(class: Class) -> impl Iterator<Item = &'static str> {
    CLASSES[class as usize].iter().copied()
}

/// Whether `word` is in `class`, whatever the case of its ASCII letters.
pub(crate) fn is(class: Class, word: &str) -> bool {
    all(class).any(|known| known.eq_ignore_ascii_case(word))
}
