//! A stand-in for a language model's service, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

pub struct Endpoint {
    pub url: String,
    seen: Arc<Mutex<Vec<Asked>>>,
}

/// One request.
#[derive(Clone)]
pub struct Asked {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    /// How many came before it.
    pub number: usize,
}

pub struct Reply {
    pub status: u16,
    pub headers: &'static str,
    pub body: String,
}

impl Endpoint {
    /// Answers each request as `script` says. Where that gives nothing, the client is kept waiting.
    pub fn start(script: impl Fn(&Asked) -> Option<Reply> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let seen = Arc::clone(&endpoint.seen);
        std::thread::spawn(move || {
            let mut waiting = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(asked) = Asked::read(&stream, seen.lock().unwrap().len()) else { continue };
                seen.lock().unwrap().push(asked.clone());
                match script(&asked) {
                    Some(Reply { status, headers, body }) => {
                        let length = body.len();
                        _ = write!(
                            stream,
                            "HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n{body}"
                        );
                    }
                    None => waiting.push(stream),
                }
            }
        });
        endpoint
    }

    pub fn seen(&self) -> Vec<Asked> {
        self.seen.lock().unwrap().clone()
    }

    pub fn flags(&self) -> String {
        format!("--model llm:stand-in --endpoint {}", self.url)
    }
}

impl Asked {
    fn read(stream: &TcpStream, number: usize) -> Option<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head).ok()? > "\r\n".len() {}
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body).ok()?;
        Some(Self { head, body: serde_json::from_slice(&body).unwrap_or_default(), number })
    }

    pub fn prompt(&self) -> &str {
        self.body["messages"][1]["content"].as_str().unwrap()
    }

    /// Whether the reply's schema has this property: `lessons`, `note`, or `1` for verdicts.
    pub fn wants(&self, property: &str) -> bool {
        self.body["response_format"]["json_schema"]["schema"]["properties"][property].is_object()
    }

    /// What `judge` says of each premise and hypothesis.
    pub fn verdicts(&self, judge: impl Fn(&str, &str) -> String) -> Reply {
        let texts = |label| {
            self.prompt().lines().filter_map(move |line| serde_json::from_str::<String>(line.strip_prefix(label)?).ok())
        };
        let pairs = (1..).zip(texts("premise: ").zip(texts("hypothesis: ")));
        let verdicts: Map<_, _> = pairs.map(|(number, (a, b))| (format!("{number}"), judge(&a, &b).into())).collect();
        Reply::saying(&Value::from(verdicts).to_string(), "stop")
    }

    /// The same from a model that gets the control questions right, and finds no lesson.
    pub fn competent(&self, judge: impl Fn(&str, &str) -> &'static str) -> Reply {
        if self.wants("lessons") {
            return Reply::saying(r#"{"lessons": []}"#, "stop");
        }
        let controls = include_str!("../../crates/models/data/controls.toml").lines();
        let controls: Vec<[String; 3]> =
            controls.filter_map(|line| serde_json::from_str(line.trim_end_matches(',')).ok()).collect();
        self.verdicts(|premise, hypothesis| {
            let control = controls.iter().find(|[known, _, _]| known == premise);
            control.map_or_else(|| judge(premise, hypothesis).to_owned(), |[_, _, answer]| answer.clone())
        })
    }
}

impl Reply {
    pub fn saying(content: &str, finish_reason: &str) -> Self {
        let choice = json!({"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason});
        let body = json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}});
        Self { status: 200, headers: "", body: body.to_string() }
    }

    pub fn error(status: u16, error: Value) -> Self {
        Self { status, headers: "retry-after: 0\r\n", body: json!({"error": error}).to_string() }
    }
}
