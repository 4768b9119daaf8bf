//! Large stores with a known amount of rot, the same on every run.

use std::fmt::Write;

use dream_store::{Document, Store};

const NOTES_A_FILE: usize = 500;
const SYLLABLES: [&str; 16] =
    ["ba", "cor", "del", "fi", "gan", "hu", "jor", "ka", "lim", "mo", "nar", "pe", "ru", "sol", "ta", "vin"];
const SYSTEMS: [&str; 6] = ["gateway", "scheduler", "importer", "ledger", "search index", "mail relay"];
const SETTINGS: [&str; 6] = ["port", "request timeout", "retry limit", "pool size", "batch size", "cache size"];
const CHORES: [&str; 5] =
    ["rotate the logs", "drain the queue", "warm the cache", "run the migrations", "check the quota"];
const OCCASIONS: [&str; 4] =
    ["before each release", "after a failover", "when the disk alarm fires", "at the end of the quarter"];

/// Generated notes, oldest first.
pub struct Notes {
    texts: Vec<String>,
    /// How many of them are repeats or stale.
    pub rotten: usize,
}

/// SplitMix64, which gives each number a stream of its own.
fn mix(seed: u64) -> usize {
    let state = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (state ^ (state >> 31)) as u32 as usize
}

/// Another name for each number.
fn name(number: usize) -> String {
    let name: String = (0..6).map(|place| SYLLABLES[(number >> (4 * place)) & 15]).collect();
    name[..1].to_uppercase() + &name[1..]
}

/// Even subjects have a setting, whose value each revision changes. Odd ones have a rule.
fn sentence(subject: usize, revision: usize) -> String {
    let pick = |words: &[&'static str], salt| words[mix(subject as u64 * 8 + salt) % words.len()];
    let (owner, system) = (name(subject), pick(&SYSTEMS, 0));
    match subject % 2 {
        0 => format!("The {} of the {owner} {system} is {}.", pick(&SETTINGS, 1), 100 + subject % 900 + revision),
        _ => format!(
            "Always {} on the {owner} {system} {}, as `ops/{}.md` describes.",
            pick(&CHORES, 1),
            pick(&OCCASIONS, 2),
            owner.to_lowercase()
        ),
    }
}

impl Notes {
    /// A fifth repeat an earlier note, half of them with other case and punctuation, and a tenth change a setting.
    pub fn new(count: usize) -> Self {
        let mut revisions: Vec<usize> = Vec::new();
        let note = |number: usize| {
            let earlier = mix(!(number as u64)) % revisions.len().max(1);
            match if revisions.is_empty() { 9 } else { mix(number as u64) % 10 } {
                0 => sentence(earlier, revisions[earlier]),
                1 => {
                    let text = sentence(earlier, revisions[earlier]);
                    text[..1].to_lowercase() + text[1..].trim_end_matches('.')
                }
                2 => {
                    revisions[earlier & !1] += 1;
                    sentence(earlier & !1, revisions[earlier & !1])
                }
                _ => {
                    revisions.push(0);
                    sentence(revisions.len() - 1, 0)
                }
            }
        };
        let texts = (0..count).map(note).collect();
        Self { texts, rotten: count - revisions.len() }
    }

    /// One JSONL file.
    pub fn records(&self) -> Store {
        let mut lines = String::new();
        for (number, text) in self.texts.iter().enumerate() {
            writeln!(lines, r#"{{"id":"m{number}","content":"{text}","updated_at":"{}Z"}}"#, time(number, 'T'))
                .unwrap();
        }
        Store::file(Document::from_text("store.jsonl", lines))
    }

    /// A folder of Markdown files with stamped bullets.
    pub fn pages(&self) -> Store {
        let page = |(page, texts): (usize, &[String])| {
            let bullets =
                (page * NOTES_A_FILE..).zip(texts).map(|(number, text)| format!("- [{}] {text}\n", time(number, ' ')));
            Document::from_text(format!("notes-{page:05}.md"), "# Notes\n\n".to_owned() + &bullets.collect::<String>())
        };
        Store::folder(self.texts.chunks(NOTES_A_FILE).enumerate().map(page).collect())
    }
}

/// A second apart, for up to 2.6 million notes.
fn time(seconds: usize, separator: char) -> String {
    let (day, hour, minute) = (1 + seconds / 86_400, seconds / 3_600 % 24, seconds / 60 % 60);
    format!("2026-01-{day:02}{separator}{hour:02}:{minute:02}:{:02}", seconds % 60)
}
