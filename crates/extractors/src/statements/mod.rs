//! What people said: facts, corrections, events, preferences and requests to forget.

mod clauses;
mod corrections;
mod cues;
mod own_words;
mod preferences;
mod reader;

use std::hash::BuildHasher;

use dream_consolidate::{Evidence, Extractor, ExtractorError, Insight, InsightKind, Learned, Retraction};
use dream_transcript::{Body, Session, Speaker};
use rustc_hash::FxBuildHasher;

use self::cues::Cues;
pub(crate) use self::own_words::list_item;
use self::own_words::own_sentences;
pub use self::own_words::own_words;
use self::preferences::Wish;
use self::reader::{Kind, Setting};
use crate::phrases::{Passage, Role};

/// Learns from a person's own words.
pub(crate) struct Statements;

/// What people said in one session.
#[derive(Default)]
pub(crate) struct Said {
    learned: Learned,
    wishes: Vec<(Wish, Insight)>,
}

impl Extractor for Statements {
    type Observation = Said;

    fn name(&self) -> &str {
        "statements"
    }

    fn observe(&self, session: &Session) -> Result<Said, ExtractorError> {
        let mut said = Said::default();
        let mut setting = Setting { is_personal: is_personal(session), is_opening: true, reply: None };
        let mut reply = None;
        for event in session.events.iter().filter(|event| !event.sidechain) {
            let Body::Message(message) = &event.body else { continue };
            if message.speaker == Speaker::Agent {
                reply = Some(event);
                setting.reply = Some(&message.text);
            }
            if message.speaker != Speaker::Person {
                continue;
            }
            for statement in reader::read(&message.text, setting) {
                let evidence = Evidence::new(session, event, statement.quote);
                let insight = |kind, evidence| Insight {
                    corrects: statement.corrects,
                    ..Insight::new(kind, &statement.text, evidence)
                };
                match statement.kind {
                    Kind::Fact => said.learned.insights.push(insight(InsightKind::Fact, vec![evidence])),
                    Kind::Event => said.learned.insights.push(insight(InsightKind::Event, vec![evidence])),
                    Kind::Amendment => {
                        let corrected =
                            reply.zip(setting.reply).map(|(event, text)| Evidence::new(session, event, text));
                        said.learned
                            .insights
                            .push(insight(InsightKind::Fact, [evidence].into_iter().chain(corrected).collect()));
                    }
                    Kind::Preference(mut wish) => {
                        // A prompt that is one short request and nothing else asks for no work, so it is no job.
                        let is_bare = wish.is_short() && own_sentences(&message.text).len() == 1;
                        wish.opening = (setting.is_opening && !is_bare).then(|| template(&message.text));
                        said.wishes.push((wish, insight(InsightKind::Preference, vec![evidence])));
                    }
                    Kind::Forget => said.learned.retractions.push(Retraction::new(&statement.text, evidence)),
                }
            }
            setting = Setting { is_opening: false, reply: None, ..setting };
        }
        Ok(said)
    }

    fn conclude(&self, sessions: Vec<Said>) -> Result<Learned, ExtractorError> {
        let mut all = Said::default();
        for said in sessions {
            all.learned.insights.extend(said.learned.insights);
            all.learned.retractions.extend(said.learned.retractions);
            all.wishes.extend(said.wishes);
        }
        all.learned.insights.extend(preferences::conclude(all.wishes));
        Ok(all.learned)
    }
}

/// A hash of a prompt without its digits, which the runs of a scheduled job share.
pub(crate) fn template(prompt: &str) -> u64 {
    FxBuildHasher.hash_one(prompt.replace(char::is_numeric, ""))
}

/// Whether the session has no project, runs and edits nothing, and mostly asks for no work on software.
fn is_personal(session: &Session) -> bool {
    if session.project.is_some() || session.calls().any(|(_, call)| call.edits || call.command.is_some()) {
        return false;
    }
    let is_work = |text: &str| {
        text.contains("```")
            || own_sentences(text).iter().any(|sentence| Passage::new(sentence.text).whole().has(Role::Work))
    };
    2 * session.prompts().filter(|(_, prompt)| is_work(&prompt.text)).count() < session.prompts().count()
}

/// What a message says against the agent's last steps.
#[derive(Default)]
pub(crate) struct Dissent {
    /// Whether it starts with a "no".
    pub rebukes: bool,
    /// The words of each tool or command that it rejects.
    pub rejected: Vec<Vec<String>>,
}

pub(crate) fn dissent(message: &str) -> Dissent {
    let mut dissent = Dissent::default();
    for (index, sentence) in own_sentences(message).iter().enumerate() {
        let passage = Passage::new(sentence.text);
        let mut cues = Cues::default();
        let body = cues.strip(passage.whole());
        dissent.rebukes |= index == 0 && cues.corrects;
        if let Some(rejected) =
            body.find(Role::Rejects).and_then(|found| found.captures[0]).filter(|_| !body.has(Role::Passing))
        {
            let words = rejected.text().split_whitespace().map(|word| word.trim_matches(['`', '"', '\'']).to_owned());
            dissent.rejected.push(words.collect());
        }
    }
    dissent
}
