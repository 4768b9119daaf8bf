//! Who may talk to `dream review`. The page itself is tested in a browser, in `tests/browser`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::Scratch;

struct Review {
    scratch: Scratch,
    child: Child,
    host: String,
    path: String,
}

impl Review {
    fn start() -> Self {
        let scratch = Scratch::with_fixtures();
        scratch.dream("run memory --out out");
        let mut child = scratch.command("review out").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, key) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        assert!(host.starts_with("127.0.0.1:"));
        Self { scratch, child, host: host.to_owned(), path: format!("/{key}") }
    }

    /// The status, and the whole reply.
    fn send(&self, request: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply)
    }

    fn post(&self, path: &str, origin: &str, body: &str) -> u16 {
        let head = format!("Host: {}\r\nOrigin: {origin}\r\nContent-Length: {}", self.host, body.len());
        self.send(&format!("POST {path}decisions HTTP/1.1\r\n{head}\r\n\r\n{body}")).0
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn only_the_printed_address_gives_the_page() {
    let review = Review::start();
    let get = |path: &str, host: &str| review.send(&format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n"));
    let (status, page) = get(&review.path, &review.host);
    assert!(status == 200 && page.contains("refund window") && page.contains("frame-ancestors 'none'"));
    let wrong_key = format!("/{}/", "0".repeat(32));
    for (path, host, expected) in
        [("/", &*review.host, 404), (&wrong_key, &review.host, 404), (&review.path, "other.test", 403)]
    {
        let (status, reply) = get(path, host);
        assert!(status == expected && !reply.contains("refund"), "{path} at {host}: {status}");
    }
}

#[test]
fn only_the_page_itself_can_decide() {
    let review = Review::start();
    let (own, before) = (format!("http://{}", review.host), review.scratch.files("out"));
    let body = format!(r#"[["{}", "reject"]]"#, review.scratch.change("out", "superseded", "Node"));
    assert_eq!(review.post(&review.path, "http://other.test", &body), 403);
    assert_eq!(review.post(&review.path, "null", &body), 403);
    assert_eq!(review.post("/", &own, &body), 404);
    assert_eq!(review.scratch.files("out"), before);
    assert_eq!(review.post(&review.path, &own, &body), 200);
    assert!(review.scratch.text("out").contains("Node version is 20"));
}

#[test]
fn bad_requests_are_refused_and_the_server_goes_on() {
    let review = Review::start();
    let own = format!("http://{}", review.host);
    assert_eq!(review.send("nonsense\r\n\r\n").0, 400);
    let huge = format!(
        "POST {}decisions HTTP/1.1\r\nHost: {}\r\nContent-Length: 99999999999\r\n\r\n",
        review.path, review.host
    );
    assert_eq!(review.send(&huge).0, 413);
    assert_eq!(review.post(&review.path, &own, "{"), 400);
    assert_eq!(review.post(&review.path, &own, r#"[["0000000000000000", "accept"]]"#), 409);
    assert_eq!(review.post(&review.path, &own, "[]"), 200);
}
