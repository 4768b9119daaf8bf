//! Requests to one server.

use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{Method, Request, Uri};

use crate::Error;

/// How many requests are in flight at once. The server commits those that arrive together with one sync.
pub(crate) const CONNECTIONS: usize = 8;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_ANSWER_BYTES: u64 = 256 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A connection to `dream serve`.
pub struct Client {
    agent: Agent,
    address: String,
    key: Option<String>,
}

/// A dream on the server.
#[derive(Debug, Deserialize)]
pub struct Dream {
    /// Its id.
    pub id: String,
    status: String,
    outputs: Vec<Output>,
    error: Option<Message>,
}

#[derive(Debug, Deserialize)]
struct Output {
    memory_store_id: String,
}

#[derive(Debug, Deserialize)]
struct Message {
    message: String,
}

#[derive(Deserialize)]
struct Refusal {
    error: Message,
}

#[derive(Deserialize)]
pub(crate) struct Created {
    pub id: String,
}

impl Client {
    /// A client for the server at `address`, such as `http://127.0.0.1:8737`.
    pub fn new(address: &str, key: Option<String>) -> Result<Self, Error> {
        let is_usable = |uri: Uri| uri.scheme_str() == Some("http") && uri.query().is_none() && !address.contains('@');
        if !address.parse().is_ok_and(is_usable) {
            return Err(Error::Address(address.to_owned()));
        }
        // Notes go to the address that was given, and to no proxy or other place.
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections_per_host(CONNECTIONS)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(REQUEST_TIMEOUT));
        Ok(Self { agent: config.build().into(), address: address.trim_end_matches('/').to_owned(), key })
    }

    /// Starts a dream with the server's own engine.
    pub fn start_dream(&self, store: &str, sessions: &[String], instructions: Option<&str>) -> Result<Dream, Error> {
        let inputs =
            json!([{"type": "memory_store", "memory_store_id": store}, {"type": "sessions", "session_ids": sessions}]);
        self.post("the dream", "/v1/dreams", &json!({"inputs": inputs, "model": "local", "instructions": instructions}))
    }

    /// Waits for a dream to end, and gives the id of the store that it wrote.
    pub fn await_output(&self, dream: &str) -> Result<String, Error> {
        loop {
            let Dream { id, status, mut outputs, error } =
                self.get("the dream", &format!("/v1/dreams/{}", segment(dream)?))?;
            match (status.as_str(), outputs.pop()) {
                ("pending" | "running", _) => std::thread::sleep(POLL_INTERVAL),
                ("completed", Some(output)) => return Ok(output.memory_store_id),
                _ => {
                    let cause = error.map(|error| format!(" ({})", error.message)).unwrap_or_default();
                    return Err(Error::Unfit(format!("dream {id} has no result: its status is {status}{cause}")));
                }
            }
        }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, what: &str, path: &str) -> Result<T, Error> {
        self.send(what, Method::GET, path, String::new())
    }

    pub(crate) fn post<T: DeserializeOwned>(&self, what: &str, path: &str, body: &Value) -> Result<T, Error> {
        self.send(what, Method::POST, path, body.to_string())
    }

    /// Removes what a failed push had sent. If that fails too, the first failure is the one to report.
    pub(crate) fn discard(&self, path: &str) {
        self.send::<IgnoredAny>(path, Method::DELETE, path, String::new()).ok();
    }

    fn send<T: DeserializeOwned>(&self, what: &str, method: Method, path: &str, body: String) -> Result<T, Error> {
        let unreachable = |source| Error::Unreachable { address: self.address.clone(), source };
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.address));
        if let Some(key) = &self.key {
            request = request.header("x-api-key", key);
        }
        let exchange = || {
            let mut answer = self.agent.run(request.header("content-type", "application/json").body(body)?)?;
            Ok((answer.status(), answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?))
        };
        let (status, body) = exchange().map_err(|error: ureq::Error| unreachable(error.into_io().into()))?;
        let not_the_api = |_| unreachable(format!("the answer ({status}) is not the API's").into());
        if status.is_success() {
            return serde_json::from_slice(&body).map_err(not_the_api);
        }
        let Refusal { error } = serde_json::from_slice(&body).map_err(not_the_api)?;
        Err(Error::Refused { what: what.to_owned(), status: status.as_u16(), message: error.message })
    }
}

/// An id or a cursor, if it can stand in a URL as it is.
pub(crate) fn segment(id: &str) -> Result<&str, Error> {
    let is_plain = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain { Ok(id) } else { Err(Error::Unfit(format!("{id:?} is not an id"))) }
}
