//! Asks a language model what a session teaches, and holds each lesson against the lines that it cites.

use std::sync::Arc;

use dream_consolidate::{Evidence, Extractor, ExtractorError, Insight, InsightKind, Learned, Witness};
use dream_language::{Class, Kind, Marks, Mood, Reader, Sentence, Token};
use dream_transcript::Session;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::chat::{Chat, Task, object};
use super::digest::{self, Line};

const PROMPT: &str = include_str!("../../data/lessons.md");
const KINDS: [InsightKind; 3] = [InsightKind::Fact, InsightKind::Preference, InsightKind::Fix];
// The schema bounds a reply, so that a model that repeats itself still comes to an end.
const MOST_LESSONS: usize = 6;
const MOST_CITATIONS: usize = 3;
const LONGEST_QUOTE: usize = 120;
const LONGEST_NOTE: usize = 240;
const REPLY_TOKENS: u64 = 200;

/// Finds lessons in prose.
pub(crate) struct Lessons {
    chat: Arc<Chat>,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    lessons: Vec<Lesson>,
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    evidence: Vec<Citation>,
    kind: String,
    note: String,
}

#[derive(Serialize, Deserialize)]
struct Citation {
    line: i64,
    quote: String,
}

impl Lessons {
    pub(crate) fn new(chat: Arc<Chat>) -> Self {
        Self { chat }
    }
}

impl Extractor for Lessons {
    type Observation = Vec<Evidence>;

    fn name(&self) -> &str {
        self.chat.name()
    }

    fn observe(&self, session: &Session) -> Result<Vec<Line>, ExtractorError> {
        Ok(digest::lines(session))
    }

    fn conclude(&self, digests: Vec<Vec<Line>>) -> Result<Learned, ExtractorError> {
        let pages: Vec<_> = digests.iter().flat_map(|lines| digest::pages(lines)).collect();
        let task =
            Task { purpose: "learn from sessions", prompt: PROMPT, schema: schema(), reply_tokens: REPLY_TOKENS };
        let shown = pages.iter().map(|page| digest::show(page)).collect();
        let replies = self.chat.each::<Reply>(&task, shown, &|_, _| true)?;
        let mut learned = Learned::default();
        for (page, reply) in pages.into_iter().zip(replies) {
            let lessons = reply.into_iter().flat_map(|reply| reply.lessons).take(MOST_LESSONS);
            learned.insights.extend(lessons.map(|lesson| insight(&lesson, page)));
        }
        Ok(learned)
    }
}

fn schema() -> Value {
    let text = |longest: usize| json!({"type": "string", "maxLength": longest});
    let list = |item: Value, most: usize| json!({"type": "array", "items": item, "maxItems": most});
    let citation = object([("line".into(), json!({"type": "integer"})), ("quote".into(), text(LONGEST_QUOTE))]);
    let lesson = object([
        ("evidence".into(), list(citation, MOST_CITATIONS)),
        ("kind".into(), json!({"type": "string", "enum": KINDS.map(InsightKind::name)})),
        ("note".into(), text(LONGEST_NOTE)),
    ]);
    object([("lessons".into(), list(lesson, MOST_LESSONS))])
}

/// The lesson as a proposal. One that its lines do not bear out has no evidence, for which it is then declined.
fn insight(lesson: &Lesson, page: &[Line]) -> Insight {
    let cited = |Citation { line, quote }: &Citation| {
        let line = page.get(usize::try_from(*line).ok()?.checked_sub(1)?)?;
        let quote = quote.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
        (!quote.is_empty() && line.quote.to_lowercase().contains(&quote)).then(|| line.clone())
    };
    let kind = InsightKind::named(&lesson.kind).filter(|kind| KINDS.contains(kind));
    // One invented citation spoils the rest.
    let mut evidence: Vec<_> = lesson.evidence.iter().map(cited).collect::<Option<_>>().unwrap_or_default();
    evidence.dedup();
    // Of a tool's output, only the command that worked is advice. The rest may say anything.
    let is_remedy = kind == Some(InsightKind::Fix)
        && evidence.iter().filter_map(digest::remedy).any(|command| lesson.note.contains(command));
    evidence.retain(|line| if is_remedy { line.witness == Witness::Tool } else { digest::is_spoken(line) });
    if kind.is_none() || !is_borne_out(&lesson.note, &evidence) {
        evidence.clear();
    }
    Insight::new(kind.unwrap_or(InsightKind::Fact), &lesson.note, evidence)
}

/// Whether the note keeps to its lines: their names and numbers, most of their words, their "not", "if" and whose.
fn is_borne_out(note: &str, evidence: &[Line]) -> bool {
    let mut reader = Reader::default();
    let mut said: Vec<_> = evidence.iter().flat_map(|line| reader.sentences(&line.quote)).collect();
    said.retain(|sentence| sentence.mood != Mood::Question);
    let written = reader.sentences(note);
    let (said, written) = (words(&said), words(&written));

    let is_in = |words: &[&Token], word: &Token| {
        words.iter().any(|other| match word.is_literal() || word.is_quantity() {
            true => other.key == word.key || other.surface == word.surface,
            false => other.root == word.root || other.surface == word.surface,
        })
    };
    let new: Vec<_> = written.iter().filter(|word| !is_in(&said, word)).collect();
    let is_specific = |word: &Token| word.kind != Kind::Word && !word.marks.contains(Marks::INITIAL | Marks::KNOWN);
    let keeps_to_them = !new.iter().any(|word| is_specific(word)) && 3 * new.len() <= written.len();
    let is_denied = |words: &[&Token]| words.iter().any(|word| word.has(Marks::NEGATED | Marks::FORMER));
    let drops_a_limit =
        said.iter().any(|word| word.is(Class::HEDGE | Class::PERSON | Class::CONDITION) && !is_in(&written, word));
    keeps_to_them
        && (!evidence.iter().any(digest::is_spoken) || is_denied(&said) == is_denied(&written) && !drops_a_limit)
}

/// The content words, but for those that stand for the person or the project.
fn words(sentences: &[Sentence]) -> Vec<&Token> {
    let terms = sentences.iter().flat_map(|sentence| &sentence.terms);
    terms.filter(|term| term.is_content() && !term.is(Class::USER | Class::PROJECT)).collect()
}
