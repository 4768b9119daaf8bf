//! The files in `cases/`: each paragraph is a script, and then one `=>` line for each thing that it must teach.

use dream_extractors::Directions;

use crate::script::learn;

fn check(cases: &str) {
    let mut faults = Vec::new();
    for case in cases.replace("\r\n", "\n").split("\n\n") {
        let (expected, script): (Vec<_>, Vec<_>) =
            case.lines().filter(|line| !line.starts_with('#')).partition(|line| line.starts_with("=> "));
        let script = script.join("\n");
        let learned = learn(&script, &Directions::default()).learned;
        let insights = learned.insights.iter().map(|insight| {
            format!(
                "=> {}{}: {}",
                insight.kind.name(),
                if insight.corrects { ", correcting" } else { "" },
                insight.text
            )
        });
        let found: Vec<_> = insights
            .chain(learned.retractions.iter().map(|retraction| format!("=> forget: {}", retraction.topic)))
            .collect();
        if found != expected {
            faults.push(format!("{script}\n{}", found.join("\n")));
        }
    }
    assert!(faults.is_empty(), "these cases now give:\n\n{}\n\n", faults.join("\n\n"));
}

#[test]
fn facts_and_corrections() {
    check(include_str!("cases/facts.txt"));
}

#[test]
fn preferences() {
    check(include_str!("cases/preferences.txt"));
}

#[test]
fn requests_to_forget() {
    check(include_str!("cases/forgetting.txt"));
}

#[test]
fn recurring_errors() {
    check(include_str!("cases/fixes.txt"));
}

#[test]
fn workflows() {
    check(include_str!("cases/workflows.txt"));
}

#[test]
fn noise_teaches_nothing() {
    check(include_str!("cases/noise.txt"));
}
