use dream_store::Target;

use crate::support::Do::{Add, Correct, Remove, Rewrite};
use crate::support::{check, file, parse};

fn entity(name: &str, kind: &str, observations: &[&str]) -> String {
    let observations = serde_json::to_string(observations).unwrap();
    format!("{{\"type\":\"entity\",\"name\":\"{name}\",\"entityType\":\"{kind}\",\"observations\":{observations}}}\n")
}

fn relation(from: &str, to: &str) -> String {
    format!("{{\"type\":\"relation\",\"from\":\"{from}\",\"to\":\"{to}\",\"relationType\":\"uses\"}}\n")
}

#[test]
fn an_observation_is_about_its_entity() {
    let store = file(
        "memory.json",
        &[entity("Api", "app", &["a"]), entity("api", "app", &["b"]), entity("Db", "app", &["a"])].concat(),
    );
    let memory = parse(&store).memory;
    let contexts: Vec<_> = memory.entries.iter().map(|entry| &memory.contexts[entry.context.index()]).collect();
    assert_eq!(contexts.iter().map(|context| &context.labels[0]).collect::<Vec<_>>(), ["Api", "Api", "Db"]);
    assert!(contexts.iter().all(|context| context.names_subject));
}

#[test]
fn repeats_merge_and_relations_follow() {
    let db = entity("Db", "app", &[]);
    let before = [entity("web_app", "app", &["a", "b"]), db.clone(), entity("WebApp", "app", &["c", "d", "e"])]
        .concat()
        + &[relation("web_app", "Db"), relation("WebApp", "Db"), relation("Db", "WebApp")].concat();
    let after = [entity("web_app", "app", &["b", "c", "f"]), db, relation("web_app", "Db"), relation("Db", "web_app")];
    check("memory.jsonl", &before, &[Remove("a"), Remove("d"), Rewrite("e", "f")], &after.concat());
}

#[test]
fn other_things_with_like_names_stay_apart() {
    let names = [("Mercury", "planet"), ("Mercury", "element"), ("C", "x"), ("C++", "x"), ("v1-2", "x"), ("v12", "x")];
    let graph = names.map(|(name, kind)| entity(name, kind, &[])).concat();
    check("memory.jsonl", &graph, &[], &graph);
}

#[test]
fn a_correction_joins_its_entity_and_other_notes_get_one() {
    let after = entity("Api", "app", &["b"]) + &entity("Learned from sessions", "notes", &["c", "d"]);
    check("memory.jsonl", &entity("Api", "app", &["a"]), &[Correct("a", "b"), Add("c"), Add("d")], &after);
}

#[test]
fn a_graph_may_be_one_object_of_two_arrays() {
    let graph = |entities: &str| format!("{{\"entities\":[{}],\"relations\":[]}}\n", entities.trim_end());
    check("m.json", &graph(""), &[Add("a")], &graph(&entity("Learned from sessions", "notes", &["a"])));
}

#[test]
fn timed_observations_keep_their_shape() {
    let graph = |text: &str, time: &str| {
        format!("{{\"name\":\"A\",\"observations\":[{{\"text\":\"{text}\",\"timestamp\":\"{time}\"}}]}}\n")
    };
    check("m.jsonl", &graph("a", "2026-01-05T00:00:00Z"), &[Correct("a", "b")], &graph("b", "2026-04-14T12:00:00Z"));
}

#[test]
fn a_relation_to_no_entity_is_a_loose_end() {
    let store = file("m.jsonl", &(entity("A", "x", &[]) + &relation("A", "B")));
    let ends: Vec<_> = parse(&store).loose_ends().into_iter().map(|end| (end.line, end.target)).collect();
    assert_eq!(ends, [(2, Target::Entity("B".to_owned()))]);
}
