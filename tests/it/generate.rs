//! Stores and sessions whose truth is known, drawn from few words so that notes often meet.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::{Scratch, session};

const SERVICES: &[&str] = &["the ticket service", "the harbour gateway", "Osprey"];
const SETTINGS: &[&str] = &["port", "timeout"];
const LIKINGS: &[&str] = &["green tea", "cycling", "jazz", "chess"];
const ODDITIES: &[&str] = &[
    "Đừng đẩy mã lên nhánh chính vào thứ Sáu.",
    "周五不要发布。",
    "Paths like \"C:\\temp\" need quoting.",
    "The outage was fixed yesterday.",
    "Invoices go to the finance folder. The retry limit is 3.",
    "The retry limit is 5.",
    "Keep `<b>` tags & emoji 🚢 out of subjects.",
];

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x5eed),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// Has one value at a time.
    Setting { service: &'static str, name: &'static str, value: u32 },
    /// Holds beside any other.
    Liking(&'static str),
    /// Tries the formats more than the judge.
    Oddity(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub fact: Fact,
    /// Of March 2026.
    pub day: u32,
    pub user: &'static str,
    /// Picks the wording, and the file and heading.
    pub manner: usize,
}

impl Fact {
    pub fn sentence(self) -> String {
        match self {
            Self::Setting { service, name, value } => format!("The {name} of {service} is {value}."),
            Self::Liking(thing) => format!("The user likes {thing}."),
            Self::Oddity(text) => text.to_owned(),
        }
    }

    /// Whether a store's text has it, in any of its wordings.
    pub fn is_in(self, text: &str) -> bool {
        text.to_lowercase().contains(self.sentence().to_lowercase().trim_end_matches('.'))
    }
}

impl Note {
    pub fn date(&self) -> String {
        format!("2026-03-{:02}", self.day)
    }

    fn text(&self) -> String {
        let sentence = self.fact.sentence();
        match self.manner % 4 {
            0 => sentence.trim_end_matches('.').to_owned(),
            1 if sentence.starts_with("The ") => sentence.replacen('T', "t", 1),
            _ => sentence,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Records,
    File,
    Folder,
}

#[derive(Clone, Debug)]
pub struct World {
    pub format: Format,
    pub line_end: &'static str,
    pub stored: Vec<Note>,
    /// Each is said in a session of its own, later in its day than anything stored.
    pub said: Vec<Note>,
}

fn setting() -> impl Strategy<Value = Fact> {
    (select(SERVICES), select(SETTINGS), 41..44u32).prop_map(|(service, name, value)| Fact::Setting {
        service,
        name,
        value,
    })
}

fn note(fact: impl Strategy<Value = Fact>) -> impl Strategy<Value = Note> {
    (fact, 10..16u32, 0..24usize).prop_map(|(fact, day, manner)| Note { fact, day, user: "", manner })
}

pub fn notes() -> impl Strategy<Value = Vec<Note>> {
    let fact = prop_oneof![4 => setting(), 1 => select(LIKINGS).prop_map(Fact::Liking), 2 => select(ODDITIES).prop_map(Fact::Oddity)];
    prop::collection::vec(note(fact), 0..24)
}

pub fn world() -> impl Strategy<Value = World> {
    let format = select(&[Format::Records, Format::File, Format::Folder][..]);
    (format, select(&["\n", "\r\n"][..]), notes(), prop::collection::vec(note(setting()), 0..4))
        .prop_map(|(format, line_end, stored, said)| World { format, line_end, stored, said })
}

impl World {
    pub fn store(&self) -> &'static str {
        match self.format {
            Format::Records => "store.jsonl",
            Format::File => "store.md",
            Format::Folder => "store",
        }
    }

    /// A name for an output.
    pub fn out(&self, stem: &str) -> String {
        self.store().replace("store", stem)
    }

    /// The arguments that dream `store` into `out`.
    pub fn run(store: &str, out: &str) -> String {
        format!("run {store} --sessions sessions --out {out}")
    }

    /// Lays the world out and dreams it. Returns the output's name too.
    pub fn dreamed(&self) -> (Scratch, String) {
        let (scratch, out) = (self.laid_out(), self.out("out"));
        scratch.dream(&Self::run(self.store(), &out));
        (scratch, out)
    }

    pub fn laid_out(&self) -> Scratch {
        let scratch = Scratch::new();
        let write = |path: &str, text: String| scratch.write(path, text.replace('\n', self.line_end));
        match self.format {
            Format::Records => write(self.store(), records(&self.stored)),
            Format::File => write(self.store(), page(self.stored.iter())),
            Format::Folder => {
                for (half, path) in ["store/general.md", "store/misc.md"].into_iter().enumerate() {
                    write(path, page(self.stored.iter().filter(|note| note.manner / 12 == half)));
                }
                scratch.write("store/assets/logo.bin", [0xff, 0, 0xfe, b'\n']);
            }
        }
        std::fs::create_dir(scratch.path("sessions")).unwrap();
        for (number, note) in self.said.iter().enumerate() {
            let words = format!("Remember that {}", note.fact.sentence().replacen('T', "t", 1));
            scratch.write(&format!("sessions/{number}.jsonl"), session(&note.date(), &words));
        }
        scratch
    }
}

pub fn records(notes: &[Note]) -> String {
    let line = |(number, note): (usize, &Note)| {
        let time = format!("{}T09:00:00Z", note.date());
        let mut record =
            json!({"id": format!("m{number}"), "content": note.text(), "updated_at": time, "tags": [number]});
        if !note.user.is_empty() {
            record["user_id"] = note.user.into();
        }
        format!("{record}\n")
    };
    notes.iter().enumerate().map(line).collect()
}

fn page<'a>(notes: impl Iterator<Item = &'a Note> + Clone) -> String {
    let section = |(third, heading): (usize, &str)| {
        let own = notes.clone().filter(|note| note.manner / 4 % 3 == third);
        let bullets: String = own.map(|note| format!("- {}: {}\n", note.date(), note.text())).collect();
        if bullets.is_empty() { bullets } else { format!("## {heading}\n\n{bullets}\n") }
    };
    let sections: String = ["Notes", "General", "Misc"].into_iter().enumerate().map(section).collect();
    format!("---\nowner: docs\n---\n\n# Memory\n\n```sh\nmake   all\nmake   all\n```\n\n{sections}")
}
