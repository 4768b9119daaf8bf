//! The flags and variables that choose a model, and what is said about it.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use dream_models::{Cache, Endpoint, Error, LLM_PREFIX, LOCAL, Model, Notice, Shelf};

use crate::failure::WrongCall;
use crate::terminal;

const HEADING: &str = "Models";
const RULES: &str = "rules";
const OLLAMA: &str = "http://127.0.0.1:11434/v1";
const OPENAI: &str = "https://api.openai.com/";

#[derive(Clone)]
enum Engine {
    Rules,
    Local,
    Llm(String),
}

impl FromStr for Engine {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match (name, name.strip_prefix(LLM_PREFIX)) {
            (RULES, _) => Ok(Self::Rules),
            (LOCAL, _) => Ok(Self::Local),
            (_, Some(model)) if !model.trim().is_empty() => Ok(Self::Llm(model.to_owned())),
            _ => Err("write rules, local, or llm: and the name of a model, such as llm:qwen3:8b"),
        }
    }
}

/// The flags that say what decides.
#[derive(clap::Args)]
pub struct ModelFlags {
    /// What decides: rules; local, which adds two small models; or llm:NAME, which adds a language model
    #[arg(long, value_name = "NAME", default_value = RULES, help_heading = HEADING)]
    model: Engine,
    #[command(flatten)]
    shelf: ShelfFlag,
    /// The OpenAI-compatible API of llm:NAME. Its key is read from DREAM_LLM_API_KEY [default: Ollama on this machine]
    #[arg(long, value_name = "URL", help_heading = HEADING)]
    endpoint: Option<String>,
    /// Fail rather than use more tokens than this in one dream
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_tokens: Option<u64>,
    /// Let llm:NAME join short notes about one thing into one that has all their words
    #[arg(long, help_heading = HEADING)]
    pub join: bool,
    /// How long one request to the endpoint may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..), help_heading = HEADING)]
    llm_timeout: u32,
}

/// The flag that says where the local models lie.
#[derive(clap::Args)]
pub struct ShelfFlag {
    /// The folder of the local models [default: the Hugging Face cache]
    #[arg(long, value_name = "DIR", env = "DREAM_MODEL_DIR", hide_env_values = true, help_heading = HEADING)]
    model_dir: Option<PathBuf>,
}

impl ModelFlags {
    /// The model, unless the rules decide alone.
    pub fn resolve(self) -> anyhow::Result<Option<Model>> {
        let cache = || -> anyhow::Result<_> {
            let folder = variable("DREAM_CACHE_DIR").map_or_else(|| caches("dream"), |named| Ok(named.into()))?;
            Ok(Cache::open(&folder)?)
        };
        match self.model {
            Engine::Rules | Engine::Local if self.endpoint.is_some() || self.max_tokens.is_some() || self.join => {
                Err(WrongCall::new("--endpoint, --max-tokens and --join need a language model", "add --model llm:NAME")
                    .into())
            }
            Engine::Rules => Ok(None),
            Engine::Local => Ok(Some(Model::local(self.shelf.resolve()?, cache()?)?)),
            Engine::Llm(model) => {
                let address = self.endpoint.or_else(|| variable("DREAM_ENDPOINT")).unwrap_or_else(|| OLLAMA.to_owned());
                // OpenAI's key is often set for other programs, and goes to no other service.
                let usual_key = || variable("OPENAI_API_KEY").filter(|_| format!("{address}/").starts_with(OPENAI));
                let key = variable("DREAM_LLM_API_KEY").or_else(usual_key);
                let (timeout, max_tokens) = (Duration::from_secs(self.llm_timeout.into()), self.max_tokens);
                Ok(Some(Model::llm(Endpoint { address, model, key, timeout, max_tokens }, cache()?)?))
            }
        }
    }
}

impl ShelfFlag {
    pub fn resolve(&self) -> Result<Shelf, WrongCall> {
        if let Some(folder) = &self.model_dir {
            return Ok(Shelf::Folder(folder.clone()));
        }
        let named = variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE"));
        named.map_or_else(|| Ok(hugging_face_home()?.join("hub")), |named| Ok(named.into())).map(Shelf::HubCache)
    }
}

fn hugging_face_home() -> Result<PathBuf, WrongCall> {
    variable("HF_HOME").map_or_else(|| caches("huggingface"), |named| Ok(named.into()))
}

/// The value of an environment variable that is set to more than white space.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn caches(program: &str) -> Result<PathBuf, WrongCall> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = named.or_else(|| Some(env::home_dir()?.join(".cache")));
    folder
        .map(|folder| folder.join(program))
        .ok_or_else(|| WrongCall::new("there is no home folder", "set XDG_CACHE_HOME"))
}

pub fn announce(notice: Notice) {
    match notice {
        Notice::Estimate { .. } => terminal::tell("estimate", notice),
        Notice::Distrusted { .. } => terminal::warn(notice),
    }
}

/// What to do about a model's error.
pub fn hint(error: &Error) -> Option<&'static str> {
    Some(match error {
        Error::NotBuilt(_) => "build it with its default features",
        Error::Missing(_) | Error::Altered(_) => "run `dream models pull`, with the same --model-dir if you give one",
        Error::Download { .. } => "run it again; HF_ENDPOINT names a mirror, and HTTPS_PROXY a proxy",
        Error::Cache { .. } => "delete that file, which only saves time, or set DREAM_CACHE_DIR to another folder",
        Error::Address => "write it like http://127.0.0.1:8080/v1, and put the key in DREAM_LLM_API_KEY",
        Error::Unreachable { .. } => "nothing was written; check that the server runs, --endpoint and --llm-timeout",
        Error::Refused { status: 401 | 403, .. } => "set DREAM_LLM_API_KEY to the service's key",
        Error::Refused { status: 404, .. } => "check the name after llm: and the path of --endpoint",
        Error::Refused { .. } | Error::BadReply(_) => "nothing was written; answers so far are cached for the next run",
        Error::OverBudget { .. } => {
            "raise --max-tokens, or read fewer sessions with --since; answers so far are cached"
        }
        Error::Io { .. } | Error::Inference(_) | Error::Canceled => return None,
    })
}
