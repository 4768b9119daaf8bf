//! What holds for any text.

use chrono::NaiveDate;
use dream_extractors::{Directions, Learner, absolute_dates, understand};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::script::{learn_with, sessions};

const PIECES: &[&str] = &[
    "remember that",
    "no,",
    "it's",
    "always",
    "never",
    "use",
    "I",
    "my",
    "we",
    "met",
    "live in",
    "forget",
    "Oslo",
    "tabs",
    "and",
    "to",
    "yesterday",
    "tomorrow",
    "next Friday",
    "last week",
    "3",
    "65535",
    "years ago",
    "days ago",
    "please",
    "focus on",
    "ignore",
    "the",
    "hãy nhớ rằng",
    "hôm qua",
    "tôi",
    "请记住",
    "确保",
    "昨天",
    "я",
    ".",
    ",",
    ";",
    ":",
    "?",
    " - ",
    "\"",
    "'",
    "`",
    "```",
    "**",
    "(",
    "\\n",
    "🙂",
    "&&",
    "|",
    "$(",
    "make",
    "--flag",
    "A=1",
    "[REDACTED]",
];

fn text() -> impl Strategy<Value = String> {
    let piece = (prop::sample::select(PIECES), prop::sample::select(&[" ", " ", " ", ""][..]));
    prop::collection::vec(piece, 1..14)
        .prop_map(|pieces| pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn dating_twice_changes_nothing(text in text()) {
        let day = || NaiveDate::from_ymd_opt(2026, 3, 11);
        if let Some(dated) = absolute_dates(&text, day) {
            prop_assert_eq!(absolute_dates(&dated, day), None);
        }
    }

    #[test]
    fn only_a_person_makes_a_fact_or_a_preference(text in text()) {
        let script = vec![format!("agent: a {text} z\n! make ⇒ {text} z\n"); 3].join("---\n");
        let learned = learn_with(&Learner::new(&Directions::default()), sessions(&script)).unwrap().learned;
        prop_assert!(learned.insights.is_empty() && learned.retractions.is_empty());
    }

    #[test]
    fn every_insight_is_one_line_and_cites_the_sessions(said in text(), ran in text(), instructions in text()) {
        let session = format!("agent: The port is 80.\nperson: {said}.\n! make ⇒ {ran}.\n$ {ran}.\n$ make\n");
        let learner = Learner::new(&understand(&instructions).unwrap().directions);
        for insight in learn_with(&learner, sessions(&[&*session; 3].join("---\n"))).unwrap().learned.insights {
            prop_assert!(!insight.text.contains('\n'));
            prop_assert!(!insight.evidence.is_empty() && insight.evidence.iter().all(|evidence| (1..=5).contains(&evidence.line)));
        }
    }
}
