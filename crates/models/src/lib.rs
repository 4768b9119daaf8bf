//! Models that judge what the rules left open, and that find lessons in prose.
//!
//! A [`Model`] is either two small networks that run in this process (`local`), or a language model behind an
//! OpenAI-compatible endpoint (`llm`). Both only implement the traits of `dream_consolidate`, which checks whatever they
//! say. Their answers are kept in a [`Cache`], and the local networks' files on a [`Shelf`].

mod cache;
mod error;
mod http;
mod llm;
#[cfg(feature = "local")]
mod local;
mod shelf;

use std::sync::Arc;

pub use cache::Cache;
use dream_consolidate::Judge;
use dream_extractors::Learner;
pub use error::Error;
pub use llm::{Endpoint, Notice, Usage};
pub use shelf::{Catalog, File, Hub, Listing, Shelf};

use crate::llm::{Chat, Client, Lessons, LlmJudge};

/// The name of the engine that runs in this process.
pub const LOCAL: &str = "local";
/// What stands before a language model's name in the name of its engine.
pub const LLM_PREFIX: &str = "llm:";

/// An engine beyond the rules, ready for any number of dreams.
#[derive(Clone)]
pub struct Model(Kind);

#[derive(Clone)]
enum Kind {
    #[cfg(feature = "local")]
    Local(Arc<local::Local>),
    Llm(Arc<Client>),
}

/// A model at work on one dream.
pub struct Consultation {
    judge: Arc<dyn Judge + Send>,
    chat: Option<Arc<Chat>>,
}

impl Model {
    /// The models of the [`Catalog`], which must be on `shelf`.
    #[cfg(feature = "local")]
    pub fn local(shelf: Shelf, cache: Cache) -> Result<Self, Error> {
        Catalog::get().listings().into_iter().try_for_each(|listing| shelf.find(listing))?;
        Ok(Self(Kind::Local(local::Local::new(shelf, cache)?.into())))
    }

    /// Fails, since this build runs no models.
    #[cfg(not(feature = "local"))]
    pub fn local(_: Shelf, _: Cache) -> Result<Self, Error> {
        Err(Error::NotBuilt(LOCAL))
    }

    /// A language model. Nothing is sent until there is something to ask.
    pub fn llm(endpoint: Endpoint, cache: Cache) -> Result<Self, Error> {
        Ok(Self(Kind::Llm(Client::new(endpoint, cache)?.into())))
    }

    /// What the change log calls it.
    pub fn name(&self) -> &str {
        match &self.0 {
            #[cfg(feature = "local")]
            Kind::Local(_) => LOCAL,
            Kind::Llm(client) => &client.name,
        }
    }

    /// Whether it reads instructions in free form.
    pub fn follows_instructions(&self) -> bool {
        matches!(self.0, Kind::Llm(_))
    }

    /// Begins a dream, with a budget of its own. `tell` hears what the user should, as it happens.
    pub fn consult(&self, instructions: &str, tell: impl Fn(Notice) + Send + Sync + 'static) -> Consultation {
        match &self.0 {
            #[cfg(feature = "local")]
            Kind::Local(local) => Consultation { judge: local.clone(), chat: None },
            Kind::Llm(client) => {
                let chat = Arc::new(Chat::new(Arc::clone(client), instructions, Box::new(tell)));
                Consultation { judge: Arc::new(LlmJudge::new(Arc::clone(&chat))), chat: Some(chat) }
            }
        }
    }
}

impl Consultation {
    /// What compares notes.
    pub fn judge(&self) -> &dyn Judge {
        &*self.judge
    }

    /// Makes the model one of the extractors, if it can learn from sessions.
    pub fn teach(&self, learner: &mut Learner) {
        if let Some(chat) = &self.chat {
            learner.add(Lessons::new(Arc::clone(chat)));
        }
    }

    /// What has been spent so far, if the model costs tokens.
    pub fn usage(&self) -> Option<Usage> {
        self.chat.as_deref().map(Chat::usage)
    }
}
