//! A language's word classes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::words::{Key, keys};
use crate::list::List;

/// Points into a [`Vocabulary`]'s classes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ClassId(pub usize);

/// The classes that code asks for. A language may leave any of them out.
#[derive(Clone, Copy)]
pub(crate) enum Class {
    /// Words that carry no subject matter.
    Stop,
    /// Words that differ between two wordings of one wish.
    Light,
    Negator,
    /// What stands between the thing wanted and the thing rejected.
    Contrast,
    Preposition,
    Determiner,
    /// What leads from a question to a statement: "since", "by the way".
    Aside,
    /// The speaker's words for themselves.
    FirstPerson,
    /// Words of a direction that do not narrow its topic.
    Filler,
    Day,
    Week,
    Month,
    Year,
    ByTopic,
    ByPerson,
    ByKind,
    ByDate,
    Count,
    Weekday,
    Synonym,
}

/// The names of [`Class`]'s variants in the data files, in their order.
const CLASS_NAMES: [&str; Class::Synonym as usize + 1] = [
    "stop",
    "light",
    "negator",
    "contrast",
    "preposition",
    "determiner",
    "aside",
    "first-person",
    "filler",
    "day",
    "week",
    "month",
    "year",
    "by-topic",
    "by-person",
    "by-kind",
    "by-date",
    "count",
    "weekday",
    "synonym",
];

impl From<Class> for ClassId {
    fn from(class: Class) -> Self {
        Self(class as usize)
    }
}

/// One or more words that belong to a class.
pub(super) struct Phrase {
    pub keys: Vec<Key>,
    pub class: ClassId,
    /// Its position in its series.
    pub value: usize,
}

pub(super) struct Vocabulary {
    names: Vec<String>,
    shorthands: BTreeMap<String, String>,
    /// By first word, the longest first.
    phrases: FxHashMap<Key, Vec<Phrase>>,
}

impl Vocabulary {
    /// A plain class is a series of one list.
    pub fn new(series: impl Iterator<Item = (String, Vec<List>)>, shorthands: BTreeMap<String, String>) -> Self {
        let mut vocabulary =
            Self { names: CLASS_NAMES.map(str::to_owned).into(), shorthands, phrases: FxHashMap::default() };
        for (name, lists) in series {
            let class = vocabulary.class(&name).unwrap_or_else(|| {
                vocabulary.names.push(name);
                ClassId(vocabulary.names.len() - 1)
            });
            for (value, list) in lists.iter().enumerate() {
                for keys in list.iter().map(keys).filter(|keys| !keys.is_empty()) {
                    vocabulary.phrases.entry(keys[0]).or_default().push(Phrase { keys, class, value });
                }
            }
        }
        vocabulary.phrases.values_mut().for_each(|phrases| phrases.sort_by_key(|phrase| Reverse(phrase.keys.len())));
        vocabulary
    }

    pub fn class(&self, name: &str) -> Option<ClassId> {
        self.names.iter().position(|known| known == name).map(ClassId)
    }

    pub fn shorthand(&self, name: &str) -> Option<&str> {
        self.shorthands.get(name).map(String::as_str)
    }

    pub fn starting_with(&self, key: Key) -> &[Phrase] {
        self.phrases.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        self.phrases.values().flatten()
    }
}
