//! Reads directions written in prose.

use super::topics::Topic;
use super::{Directions, Organize};
use crate::phrases::{Class, Passage, Role, Stretch, sentences};

const LONGEST_INSTRUCTIONS: usize = 4096;
/// Words of substance in a topic. More are a description that only a model could match.
const LONGEST_TOPIC: usize = 8;

/// How instructions were read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Understood {
    /// What they ask for.
    pub directions: Directions,
    /// The parts that are no direction, and have no effect.
    pub unused: Vec<String>,
}

/// Instructions are over the limit.
#[derive(Debug, thiserror::Error)]
#[error("the instructions have {0} characters, and the limit is {LONGEST_INSTRUCTIONS}")]
pub struct InstructionsTooLong(usize);

/// Reads instructions in English or Vietnamese.
///
/// ```
/// let understood = dream_extractors::understand("Focus on testing and skip travel plans. Be witty.")?;
/// assert_eq!(understood.directions.focus, ["testing"]);
/// assert_eq!(understood.directions.ignore, ["travel plans"]);
/// assert_eq!(understood.unused, ["Be witty"]);
/// # Ok::<(), dream_extractors::InstructionsTooLong>(())
/// ```
pub fn understand(instructions: &str) -> Result<Understood, InstructionsTooLong> {
    let length = instructions.chars().count();
    if length > LONGEST_INSTRUCTIONS {
        return Err(InstructionsTooLong(length));
    }
    let instructions = dream_secrets::mask(instructions);
    let mut understood = Understood::default();
    for line in lines(&instructions) {
        for sentence in sentences(&line) {
            let passage = Passage::new(&line[sentence]);
            for clause in
                passage.whole().split(Role::DirectionBreak).into_iter().map(bare).filter(|clause| !clause.is_empty())
            {
                match direction(clause) {
                    Some(directions) => understood.directions.extend(directions),
                    None => understood.unused.push(clause.text().replace(char::is_control, " ")),
                }
            }
        }
    }
    Ok(understood)
}

/// The lines without titles or bullets. An item under "Ignore:" is read with that line before it.
fn lines(text: &str) -> Vec<String> {
    let mut lead = "";
    let mut lines = Vec::new();
    for line in text
        .trim_start_matches('\u{feff}')
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let item = crate::statements::list_item(line);
        let with_lead = format!("{lead} {}", item.unwrap_or(line));
        match (item, line.strip_suffix(':')) {
            (None, Some(opening)) => lead = opening,
            (Some(_), _) if direction(bare(Passage::new(&with_lead).whole())).is_some() => lines.push(with_lead),
            (Some(item), _) => lines.push(item.to_owned()),
            (None, None) => {
                lead = "";
                lines.push(line.to_owned());
            }
        }
    }
    lines
}

fn bare(mut clause: Stretch<'_>) -> Stretch<'_> {
    while let Some(found) = clause.trim().find(Role::Opening).or_else(|| clause.trim().find(Role::Polite)) {
        clause = clause.from(found.whole.end);
    }
    clause.until(clause.find(Role::Closing).map_or(clause.end, |found| found.whole.start)).trim()
}

fn direction(clause: Stretch<'_>) -> Option<Directions> {
    let object = |role| clause.find(role)?.captures[0];
    let mut directions = Directions::default();
    if let Some(way) = object(Role::Organize) {
        let ways = [
            (Class::ByTopic, Organize::Topic),
            (Class::ByPerson, Organize::Person),
            (Class::ByKind, Organize::Kind),
            (Class::ByDate, Organize::Date),
        ];
        directions.organize = way
            .positions()
            .find_map(|rest| ways.into_iter().find(|&(class, _)| rest.starts_with(class)))
            .map(|(_, way)| way);
        return directions.organize.is_some().then_some(directions);
    }
    // "Focus on tests, and ignore the rest" says no more than its first half.
    if object(Role::Ignore).is_some_and(|object| object.has(Role::TheRest)) {
        return Some(directions);
    }
    let lists = [
        (Role::Focus, &mut directions.focus),
        (Role::Ignore, &mut directions.ignore),
        (Role::Preserve, &mut directions.preserve),
    ];
    let (object, topics) = lists.into_iter().find_map(|(role, topics)| Some((object(role)?, topics)))?;
    for words in object.split(Role::TopicBreak).into_iter().map(Stretch::trim).filter(|words| !words.is_empty()) {
        let (facets, topic) = Topic::read(words);
        if words.has(Role::NoTopic) || topic.substance() > LONGEST_TOPIC || facets.is_empty() {
            return None;
        }
        topics.push(topic.text().to_owned());
    }
    Some(directions)
}
