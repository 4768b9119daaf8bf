//! An extractor of one's own: it keeps each line of a person that starts with "Decision:".
//!
//! ```text
//! cargo run -p agent-dream-extractors --example decisions -- SESSIONS...
//! ```

use dream_consolidate::{Evidence, Extractor, ExtractorError, Insight, InsightKind, Learned};
use dream_extractors::{Directions, Learner};
use dream_store::ScopeId;
use dream_transcript::{Input, Options, Session};

struct Decisions;

impl Extractor for Decisions {
    type Observation = Vec<Insight>;

    fn name(&self) -> &str {
        "decisions"
    }

    fn observe(&self, session: &Session) -> Result<Vec<Insight>, ExtractorError> {
        let mut insights = Vec::new();
        for (event, prompt) in session.prompts() {
            for line in prompt.text.lines() {
                if let Some(decision) = line.strip_prefix("Decision:") {
                    insights.push(Insight::new(InsightKind::Fact, decision, vec![Evidence::new(session, event, line)]));
                }
            }
        }
        Ok(insights)
    }

    fn conclude(&self, observations: Vec<Vec<Insight>>) -> Result<Learned, ExtractorError> {
        Ok(Learned { insights: observations.concat(), ..Learned::default() })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut learner = Learner::new(&Directions::default());
    learner.add(Decisions);

    let inputs: Vec<_> = std::env::args_os().skip(1).map(|path| Input::Path(path.into())).collect();
    let reading = dream_transcript::read(&inputs, Options::default(), |session| learner.observe(session))?;
    let learning = learner.conclude(reading.sessions, |_user| Some(ScopeId::default()))?;
    for insight in learning.learned.insights {
        println!("{} [{}]", insight.text, insight.extractor);
    }
    Ok(())
}
