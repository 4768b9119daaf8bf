use dream_store::{Edit, Limit, Options, Patch, Store};

use crate::support::{addition, apply, edited, file, files, folder, parse, texts};

fn fitted(store: &Store, budget: &str, edits: Vec<Edit>) -> Store {
    let parsed = store.parse(&Options { budget: budget.parse().unwrap(), ..Options::default() }).unwrap();
    apply(store, &parsed, edits)
}

fn bullets(word: &str, count: usize) -> String {
    (0..count).map(|number| format!("- {word} {number}\n")).collect()
}

#[test]
fn finished_work_moves_first_and_its_links_still_lead_home() {
    let (rules, done) = (bullets("rule", 8), bullets("step", 9) + "- See the [plan](docs/plan.md)\n");
    let memory = format!("# MEMORY.md - Long-Term Memory\n\n## Launch (done)\n{done}\n## Rules\n{rules}");
    let after = fitted(&folder(&[("MEMORY.md", &memory), ("docs/plan.md", "")]), "20lines", Vec::new());
    let front = format!(
        "# MEMORY.md - Long-Term Memory\n\n## Rules\n{rules}\n## More notes\n\n- [Archive](memory/archive.md) — Launch (done)\n"
    );
    let archive = format!("## Launch (done)\n{}", done.replace("(docs", "(../docs"));
    assert_eq!(files(&after)[0].1, front);
    assert_eq!(files(&after)[2], ("memory/archive.md", &*archive));
    assert_eq!(parse(&after).loose_ends(), []);
}

#[test]
fn the_oldest_detail_moves_before_newer_detail_and_rules() {
    let section = |heading: &str, word| format!("## {heading}\n{}\n", bullets(word, 55));
    let sections =
        [("Cache (2026-03-01)", "new"), ("Conventions", "rule"), ("Queue (2026-01-05)", "old"), ("Hosts", "plain")];
    let store = folder(&[("MEMORY.md", &sections.map(|(heading, word)| section(heading, word)).concat())]);
    let after = edited(&store, &[]);
    assert_eq!(files(&after).iter().map(|&(path, _)| path).collect::<Vec<_>>(), ["MEMORY.md", "queue.md"]);
    assert!(files(&after)[1].1.ends_with(&bullets("old", 55)));
    assert_eq!(edited(&after, &[]), after);
}

#[test]
fn a_learned_note_never_pushes_a_file_over_its_limit_and_stays_in_front() {
    let store = folder(&[("MEMORY.md", &(bullets("fact", 199) + "- Never force-push\n"))]);
    let after = apply(&store, &parse(&store), vec![Edit::Add(addition("Prefers tabs"))]);
    let front = files(&after)[0].1;
    assert!(front.lines().count() <= 200 && front.contains("- Never force-push\n- Prefers tabs\n"), "{front}");
    assert_eq!(texts(&parse(&after)).len(), 201);
}

#[test]
fn a_later_overflow_joins_the_same_file() {
    let first = edited(&folder(&[("MEMORY.md", &bullets("fact", 210))]), &[]);
    let grown = bullets("later", 50) + files(&first)[0].1;
    let second = edited(&folder(&[("MEMORY.md", &grown), files(&first)[1]]), &[]);
    assert_eq!((files(&second).len(), files(&second)[0].1.matches("](more-notes.md)").count()), (2, 1));
    assert_eq!(texts(&parse(&second)).len(), 260);
}

#[test]
fn a_lone_file_cannot_be_moved_out_of_and_is_reported() {
    let store = file("MEMORY.md", &bullets("fact", 210));
    assert_eq!(edited(&store, &[]), store);
    let load = parse(&store).loads(&Patch::default()).remove(0);
    assert_eq!(load.limit.excess(load.size).unwrap().to_string(), "210 lines against a load limit of 200");
    assert_eq!(load.lines_within, 200);
}

#[test]
fn a_budget_is_read_in_several_units() {
    assert_eq!(
        "150lines, 20kB,100 tokens".parse(),
        Ok(Limit { lines: Some(150), bytes: Some(20_000), chars: Some(400) })
    );
    assert!("0".parse::<Limit>().is_err() && "3 pages".parse::<Limit>().is_err());
}
