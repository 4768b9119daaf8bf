//! Instructions in prose, and what directions do.

use dream_extractors::{Directions, Organize, understand};
use dream_store::{Document, Options, Shape, Store};

use crate::script::{learn, texts};

/// The directions in short, and then each unusable part after a question mark.
fn reading(instructions: &str) -> String {
    let understood = understand(instructions).unwrap();
    let Directions { focus, ignore, preserve, organize } = understood.directions;
    let signed = [("+", focus), ("-", ignore), ("=", preserve), ("?", understood.unused)];
    let topics =
        signed.into_iter().flat_map(|(sign, topics)| topics.into_iter().map(move |topic| format!("{sign}{topic}")));
    topics.chain(organize.map(|way| format!("{way:?}"))).collect::<Vec<_>>().join(" | ")
}

#[test]
fn instructions_are_read_into_directions() {
    let cases = [
        (
            "Please focus on security and databases, but skip anything about Project Heron.",
            "+security | +databases | -Heron",
        ),
        ("Only keep travel plans; ignore everything else.", "+travel plans"),
        ("Don't save my medical details. Leave the decision log untouched.", "-medical | =decision log"),
        ("Keep all notes about pricing exactly as they are, even the old ones", "=pricing"),
        ("Group the output by person", "Person"),
        (
            "\u{feff}# Nightly\r\n\r\nIgnore:\r\n- small talk\r\n- Heron\r\n\r\nORGANIZE BY TOPIC\r\n",
            "-small talk | -Heron | Topic",
        ),
        (
            "Change line 4 to say 8080. Keep it short. Sort by mood.",
            "?Change line 4 to say 8080 | ?Keep it short | ?Sort by mood",
        ),
        ("Tập trung vào công việc và bỏ qua chuyện du lịch. Sắp xếp theo chủ đề nhé.", "+công việc | -du lịch | Topic"),
        ("Đừng xóa các ghi chú về giá. Viết cho hay.", "=giá | ?Viết cho hay"),
        ("", ""),
    ];
    for (instructions, expected) in cases {
        assert_eq!(reading(instructions), expected, "{instructions}");
    }
}

#[test]
fn the_limit_is_in_characters() {
    assert!(understand(&"ế".repeat(4096)).is_ok());
    assert!(understand(&"e".repeat(4097)).unwrap_err().to_string().contains("4097"));
}

#[test]
fn the_description_says_how_each_topic_is_matched() {
    let directions = understand("Focus on testing habits. Ignore Heron invoices.").unwrap().directions;
    let expected = [
        r#"learn only about "testing habits" (the theme testing, the kind preference/workflow)"#,
        r#"learn nothing about "Heron invoices" (the name "heron", the word "invoices")"#,
    ];
    assert_eq!(directions.describe(), expected);
}

const SCRIPT: &str = "person Ida: Always mock the clock in unit tests.
person Ida: I was diagnosed with asthma in 2019.
person Ida: Remember that heron-api runs on the staging cluster.";

#[test]
fn focus_and_ignore_choose_what_is_learned() {
    let cases = [
        ("Focus on testing", "clock"),
        ("Focus on coding", "clock heron"),
        ("Focus on preferences", "clock"),
        ("Chỉ tập trung vào triển khai", "heron"),
        ("Ignore personal matters", "clock heron"),
        ("Bỏ qua chuyện sức khỏe", "clock heron"),
        ("Ignore Project Heron", "clock asthma"),
        ("Ignore clocks", "asthma heron"),
    ];
    for (instructions, expected) in cases {
        let learning = learn(SCRIPT, &understand(instructions).unwrap().directions);
        let all = texts(&learning).concat();
        let kept: Vec<_> = ["clock", "asthma", "heron"].into_iter().filter(|word| all.contains(word)).collect();
        assert_eq!(kept.join(" "), expected, "{instructions}");
        assert_eq!(learning.declined.len(), 3 - kept.len());
    }
}

#[test]
fn organising_gives_each_insight_a_heading() {
    let cases = [
        (Organize::Topic, ["Testing", "Health", "Deployment"]),
        (Organize::Kind, ["Preferences", "Events", "Facts"]),
        (Organize::Person, ["Ida"; 3]),
        (Organize::Date, ["2026-06-10"; 3]),
    ];
    for (way, expected) in cases {
        let learning = learn(SCRIPT, &Directions { organize: Some(way), ..Directions::default() });
        let headings: Vec<_> =
            learning.learned.insights.iter().filter_map(|insight| insight.topic.as_deref()).collect();
        assert_eq!(headings, expected);
    }
}

#[test]
fn entries_are_preserved_by_their_words_or_their_heading() {
    let text = "## Shop\n\n- The delivery fee is 4 euros.\n- The van is blue.\n\n## Prices\n\n- Bread is 3 euros.\n";
    let store = Store { documents: vec![Document::from_text("notes.md", text.to_owned())], shape: Shape::Folder };
    let memory = store.parse(&Options::default()).unwrap().memory;
    let preserved = Directions { preserve: vec!["pricing".to_owned()], ..Directions::default() }.preserved(&memory);
    let texts: Vec<_> = preserved.iter().map(|id| &memory.entries[id.index()].text).collect();
    assert_eq!(texts, ["The delivery fee is 4 euros.", "Bread is 3 euros."]);
}
