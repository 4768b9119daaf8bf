//! A server in this process, on a loopback port of its own, driven over HTTP.

mod dreams;
mod guard;
mod memories;
mod sessions;
mod transfer;

use std::collections::BTreeMap;
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use dream_extractors::Learner;
use dream_server::{Config, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Longer than any test takes, so that a held dream ends only by the test's doing.
const FOREVER: Duration = Duration::from_secs(3600);

fn config(data: &Path) -> Config {
    Config {
        address: ([127, 0, 0, 1], 0).into(),
        data: data.to_owned(),
        key: None,
        hold: Duration::ZERO,
        options: Default::default(),
        model: None,
        learner: Box::new(|options| Learner::new(&options.directions)),
        clock: SystemTime::now,
        log: |_| {},
    }
}

type Stop = Box<dyn Fn()>;

struct Api {
    url: String,
    running: Option<(Stop, JoinHandle<()>)>,
    data: TempDir,
}

impl Api {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn held() -> Self {
        Self::with(|config| config.hold = FOREVER)
    }

    fn with(adjust: impl FnOnce(&mut Config)) -> Self {
        let mut api = Self { url: String::new(), running: None, data: TempDir::new().unwrap() };
        api.restart(adjust);
        api
    }

    /// Stops gracefully, which cuts the hold of running dreams short, and starts again on the same data.
    fn restart(&mut self, adjust: impl FnOnce(&mut Config)) {
        self.stop();
        let mut config = config(self.data.path());
        adjust(&mut config);
        let server = Server::bind(config).unwrap();
        self.url = format!("http://{}", server.address().unwrap());
        self.running = Some((Box::new(server.stopper()), thread::spawn(|| server.run().unwrap())));
    }

    fn stop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            stop();
            thread.join().unwrap();
        }
    }

    fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> ureq::http::Response<String> {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        agent.run(request.body(body).unwrap()).unwrap().map(|mut body| body.read_to_string().unwrap())
    }

    /// The answer, or the type of the error.
    fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let response = self.send(method, path, &[], &if body.is_null() { String::new() } else { body.to_string() });
        let answer: Value = serde_json::from_str(response.body()).unwrap();
        if response.status() == 200 {
            return Ok(answer);
        }
        assert_eq!(answer["request_id"], response.headers()["request-id"].to_str().unwrap());
        Err(text(&answer["error"]["type"]))
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        self.call("GET", path, &Value::Null).unwrap()
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        self.call("POST", path, &body).unwrap()
    }

    #[track_caller]
    fn delete(&self, path: &str) {
        self.call("DELETE", path, &Value::Null).unwrap();
    }

    #[track_caller]
    fn refusal(&self, method: &str, path: &str, body: Value) -> String {
        self.call(method, path, &body).unwrap_err()
    }

    /// Every item of a list, fetched two at a time.
    fn list(&self, path: &str, query: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("{path}?limit=2&page={cursor}&{query}"));
            items.extend(page["data"].as_array().unwrap().iter().cloned());
            match page["next_page"].as_str() {
                Some(next) => cursor = next.to_owned(),
                None => return items,
            }
        }
    }

    /// Makes a store with these memories, oldest first, and gives its id.
    fn store(&self, memories: &[(&str, &str)]) -> String {
        let id = text(&self.post("/v1/memory_stores", json!({"name": "test"}))["id"]);
        for (path, content) in memories {
            self.post(&memories_of(&id), json!({"path": path, "content": content}));
        }
        id
    }

    fn files(&self, store: &str) -> BTreeMap<String, String> {
        let memories = self.list(&memories_of(store), "view=full");
        memories.iter().map(|memory| (text(&memory["path"]), text(&memory["content"]))).collect()
    }

    /// The route of the memory at `path`.
    fn route(&self, store: &str, path: &str) -> String {
        let memory = self.list(&memories_of(store), "").into_iter().find(|memory| memory["path"] == path).unwrap();
        format!("{}/{}", memories_of(store), text(&memory["id"]))
    }

    fn session(&self, words: &str) -> String {
        text(&self.post("/v1/sessions/import", json!({"events": [said(words)]}))["id"])
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.stop();
    }
}

fn memories_of(store: &str) -> String {
    format!("/v1/memory_stores/{store}/memories")
}

fn said(words: &str) -> Value {
    json!({"type": "user.message", "content": [{"type": "text", "text": words}]})
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn column(items: &[Value], field: &str) -> Vec<String> {
    items.iter().map(|item| text(&item[field])).collect()
}
