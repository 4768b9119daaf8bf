//! The data files' own examples, and what the layers below the patterns promise.

use crate::{Marks, Reader, Sentence, data};

fn read(text: &str) -> Sentence {
    let mut sentences = Reader::default().sentences(text);
    assert_eq!(sentences.len(), 1, "{text}");
    sentences.remove(0)
}

fn marked(text: &str, sentence: &Sentence) -> String {
    let mark = if sentence.terms.iter().any(|term| term.has(Marks::VALUE)) { Marks::VALUE } else { Marks::FORMER };
    let spans = || sentence.terms.iter().filter(|term| term.has(mark)).map(|term| term.span());
    let (start, end) = (spans().map(|span| span.start).min(), spans().map(|span| span.end).max());
    text[start.unwrap_or(0)..end.unwrap_or(0)].to_owned()
}

#[test]
fn every_pattern_reads_its_examples_and_leaves_its_near_misses() {
    let mut faults = Vec::new();
    for pattern in data::languages().iter().flat_map(|language| &language.pattern) {
        assert!(!pattern.reads.is_empty() && !pattern.leaves.is_empty(), "{} lacks examples", pattern.id);
        for example in &pattern.reads {
            let (text, value) = example.split_once(" => ").expect("an example names its value");
            let sentence = read(text);
            let found = (sentence.claim.pattern.map(|id| id.name()), marked(text, &sentence));
            if found != (Some(pattern.id.as_str()), value.to_owned()) {
                faults.push(format!("{} should read {example}, found {found:?}", pattern.id));
            }
        }
        for text in &pattern.leaves {
            let claim = read(text).claim;
            if claim.pattern.is_some_and(|id| id.name() == pattern.id)
                && claim.stands
                && (claim.holds != crate::Holds::Many || pattern.holds == data::Cardinality::Many)
            {
                faults.push(format!("{} should leave {text}", pattern.id));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
