//! Runs extractors over sessions, scope by scope, and checks and finishes what they propose.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use dream_consolidate::{Evidence, Extractor, ExtractorError, Insight, InsightKind, Learned, Witness};
use dream_store::ScopeId;
use dream_transcript::{Body, Session};

use crate::checks::{Objection, check_insight, check_retraction};
use crate::commands::Commands;
use crate::dates::absolute_dates;
use crate::directions::{Directions, Steering};
use crate::phrases::{Class, Passage};
use crate::statements::Statements;

/// Bytes of a quote that are kept once it has been checked. Its file and line lead to the rest.
const LONGEST_QUOTE: usize = 400;
/// More people than this who share a preference are counted, not named.
const MOST_NAMED: usize = 4;

/// The built-in extractors, any that were added, and the directions that steer them.
pub struct Learner {
    extractors: Vec<Box<dyn AnyExtractor>>,
    steering: Steering,
}

/// What a [`Learner`] remembers of one session.
pub struct Observed {
    session: String,
    /// One for each user whose words are in the session.
    shares: Vec<Share>,
}

struct Share {
    user: Option<String>,
    speakers: BTreeSet<String>,
    /// One for each extractor.
    observations: Vec<Result<Observation, ExtractorError>>,
}

/// What the sessions taught, and what was left out.
#[derive(Debug, Default)]
pub struct Learning {
    /// The proposals that passed the checks and the directions, oldest first.
    pub learned: Learned,
    /// The proposals that did not.
    pub declined: Vec<Declined>,
    /// The ids of the sessions that belong to no scope, and so taught nothing.
    pub unscoped: Vec<String>,
}

/// A proposal that was not taken. Its text is left out, since that may be what the user asked not to keep.
#[derive(Clone, Debug)]
pub struct Declined {
    /// The name of the extractor that made it.
    pub extractor: String,
    /// Why it was not taken.
    pub reason: String,
    /// The file and line of its first evidence.
    pub evidence: Option<(String, u32)>,
}

/// An extractor failed.
#[derive(Debug, thiserror::Error)]
#[error("the extractor `{extractor}` failed: {cause}")]
pub struct Error {
    extractor: String,
    /// What the extractor said.
    pub cause: ExtractorError,
}

impl Learner {
    /// A learner with the built-in extractors.
    pub fn new(directions: &Directions) -> Self {
        Self { extractors: vec![Box::new(Statements), Box::new(Commands)], steering: Steering::new(directions) }
    }

    /// Adds an extractor. Call it before observing any session.
    pub fn add(&mut self, extractor: impl Extractor + Send + 'static) {
        self.extractors.push(Box::new(extractor));
    }

    /// Shows a session to every extractor. In a chat of several users, each one's words are shown apart.
    pub fn observe(&self, session: Session) -> Observed {
        let users: BTreeSet<_> =
            session.prompts().map(|(_, prompt)| prompt.user.as_ref().or(session.user.as_ref())).collect();
        let shares = match users.len() {
            0 | 1 => vec![self.share(&session)],
            _ => users.into_iter().map(|user| self.share(&without_others(&session, user))).collect(),
        };
        Observed { session: session.id, shares }
    }

    fn share(&self, session: &Session) -> Share {
        let speakers =
            session.prompts().filter_map(|(event, _)| speaker(&Evidence::new(session, event, "")).map(str::to_owned));
        let observations = self.extractors.iter().map(|extractor| extractor.observe(session));
        Share { user: session.user.clone(), speakers: speakers.collect(), observations: observations.collect() }
    }

    /// Concludes from `sessions`, which are oldest first. `scope_of` gives the scope of the user that a session names.
    pub fn conclude(
        &self,
        sessions: Vec<Observed>,
        mut scope_of: impl FnMut(Option<&str>) -> Option<ScopeId>,
    ) -> Result<Learning, Error> {
        let mut learning = Learning::default();
        let mut scopes: BTreeMap<ScopeId, Vec<Share>> = BTreeMap::new();
        for Observed { session, shares } in sessions {
            for share in shares {
                match scope_of(share.user.as_deref()) {
                    Some(scope) => scopes.entry(scope).or_default().push(share),
                    None => learning.unscoped.push(session.clone()),
                }
            }
        }
        learning.unscoped.dedup();
        for (scope, shares) in scopes {
            let has_several_speakers =
                shares.iter().flat_map(|share| &share.speakers).collect::<BTreeSet<_>>().len() > 1;
            let mut observations: Vec<_> = shares.into_iter().map(|share| share.observations.into_iter()).collect();
            for extractor in &self.extractors {
                let own: Result<Vec<_>, _> = observations.iter_mut().filter_map(Iterator::next).collect();
                let name = dream_secrets::mask(extractor.name()).into_owned();
                match own.and_then(|own| extractor.conclude(own)) {
                    Ok(proposed) => self.admit(proposed, &name, scope, has_several_speakers, &mut learning),
                    Err(cause) => return Err(Error { extractor: name, cause }),
                }
            }
        }
        learning.learned.insights.sort_by_key(|insight| insight.time.latest);
        Ok(learning)
    }

    fn admit(
        &self,
        proposed: Learned,
        extractor: &str,
        scope: ScopeId,
        has_several_speakers: bool,
        learning: &mut Learning,
    ) {
        let mut decline = |objection: Objection, evidence: Option<&Evidence>| {
            let evidence =
                evidence.filter(|evidence| evidence.line > 0).map(|evidence| (evidence.file.clone(), evidence.line));
            learning.declined.push(Declined {
                extractor: extractor.to_owned(),
                reason: objection.to_string(),
                evidence,
            });
        };
        for mut insight in proposed.insights {
            insight.text = dream_secrets::mask(insight.text.trim()).into_owned();
            match check_insight(&insight).and_then(|()| self.steering.admit(&insight)) {
                Ok(()) => {
                    insight.topic = self.steering.heading(&insight).or(insight.topic);
                    insight.text = finished_text(&insight, has_several_speakers);
                    insight.evidence.iter_mut().for_each(shorten);
                    learning.learned.insights.push(Insight { scope, extractor: extractor.to_owned(), ..insight });
                }
                Err(objection) => decline(objection, insight.evidence.first()),
            }
        }
        for mut retraction in proposed.retractions {
            match check_retraction(&retraction) {
                Ok(()) => {
                    retraction.scope = scope;
                    shorten(&mut retraction.evidence);
                    learning.learned.retractions.push(retraction);
                }
                Err(objection) => decline(objection, Some(&retraction.evidence)),
            }
        }
    }
}

fn without_others(session: &Session, user: Option<&String>) -> Session {
    let mut share = Session { user: user.cloned(), ..session.clone() };
    share.events.retain(|event| match &event.body {
        Body::Message(message) if message.speaker == dream_transcript::Speaker::Person => {
            message.user.as_ref().or(session.user.as_ref()) == user
        }
        _ => true,
    });
    share
}

/// The text with absolute dates, and with who said it where that is not plain.
fn finished_text(insight: &Insight, has_several_speakers: bool) -> String {
    let day = || Some(insight.evidence.first()?.time?.date_naive());
    let text = absolute_dates(&insight.text, day).unwrap_or_else(|| insight.text.clone());
    let passage = Passage::new(&text);
    let language = passage.language;
    match &speakers(insight)[..] {
        [speaker] if has_several_speakers && passage.whole().contains(Class::FirstPerson) => {
            format!("{speaker}: {text}")
        }
        people @ [_, _, ..] if insight.kind == InsightKind::Preference => {
            let who = if people.len() <= MOST_NAMED {
                language.list(people)
            } else {
                language.word("people", &[&people.len().to_string()])
            };
            let stop = language.word("stop", &[]);
            format!("{}{}{stop}", text.trim_end_matches(&stop), language.word("shared", &[&who]))
        }
        _ => text.clone(),
    }
}

/// The named people among the witnesses, in alphabetical order.
pub(crate) fn speakers(insight: &Insight) -> Vec<String> {
    let on_one_line = |name: &str| name.split(char::is_control).collect::<Vec<_>>().join(" ");
    insight.evidence.iter().filter_map(speaker).map(on_one_line).collect::<BTreeSet<_>>().into_iter().collect()
}

fn speaker(evidence: &Evidence) -> Option<&str> {
    match &evidence.witness {
        Witness::Person(name) => name.as_deref(),
        Witness::Tool | Witness::Other => None,
    }
}

fn shorten(evidence: &mut Evidence) {
    if evidence.quote.len() > LONGEST_QUOTE {
        evidence.quote = format!("{}…", &evidence.quote[..evidence.quote.floor_char_boundary(LONGEST_QUOTE)]);
    }
}

type Observation = Box<dyn Any + Send>;

/// An [`Extractor`] with the type of its observations hidden, so that different ones fit in one list.
trait AnyExtractor: Send + Sync {
    fn name(&self) -> &str;
    fn observe(&self, session: &Session) -> Result<Observation, ExtractorError>;
    fn conclude(&self, observations: Vec<Observation>) -> Result<Learned, ExtractorError>;
}

impl<E: Extractor + Send> AnyExtractor for E {
    fn name(&self) -> &str {
        Extractor::name(self)
    }

    fn observe(&self, session: &Session) -> Result<Observation, ExtractorError> {
        Ok(Box::new(Extractor::observe(self, session)?))
    }

    fn conclude(&self, observations: Vec<Observation>) -> Result<Learned, ExtractorError> {
        let own: Result<_, _> =
            observations.into_iter().map(|observation| observation.downcast().map(|own| *own)).collect();
        Extractor::conclude(self, own.map_err(|_| "it was given the observations of another learner")?)
    }
}
