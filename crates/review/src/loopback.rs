//! Serves a [`Desk`] to one person on this machine.
//!
//! The address holds a random key, which keeps out other users and other sites. `Host` and `Origin` are checked too,
//! so that a site that has learned the key still cannot use it from a browser.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use crate::{Desk, HEADERS, MAX_BODY_BYTES, Reply};

/// Browsers send all of localhost's cookies along, whichever program set them.
const MAX_HEAD_BYTES: u64 = 64 << 10;
const MAX_HEADERS: usize = 100;
const IDLE_LIMIT: Duration = Duration::from_secs(10);
/// A browser opens up to six connections, some of which it never uses.
const WORKERS: usize = 16;

/// A listener on loopback.
#[derive(Debug)]
pub struct Server {
    desk: Desk,
    listener: TcpListener,
    port: u16,
    key: String,
}

impl Server {
    /// Listens on a port of 127.0.0.1, or on any free one for 0.
    pub fn bind(desk: Desk, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
        Ok(Self {
            desk,
            port: listener.local_addr()?.port(),
            listener,
            key: format!("{:016x}{:016x}", random()?, random()?),
        })
    }

    /// The page's address. Whoever has it can review.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.key)
    }

    /// Answers requests until the process ends.
    pub fn serve(&self) {
        std::thread::scope(|scope| {
            for _ in 0..WORKERS {
                // A connection that breaks is its client's loss alone.
                scope.spawn(|| self.listener.incoming().flatten().for_each(|stream| drop(self.converse(&stream))));
            }
        });
    }

    fn converse(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(IDLE_LIMIT))?;
        stream.set_write_timeout(Some(IDLE_LIMIT))?;
        let mut reader = BufReader::new(stream);
        let (mut head, mut limited) = (Vec::new(), (&mut reader).take(MAX_HEAD_BYTES));
        while limited.read_until(b'\n', &mut head)? > b"\r\n".len() {}

        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let Reply { status, content_type, body } = match request.parse(&head) {
            Ok(httparse::Status::Complete(_)) => self.answer(&request, reader)?,
            _ => Reply::refusal(400, "the request is malformed, or its head is over 64 KiB"),
        };
        let fixed: String = HEADERS.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let framing = format!("Content-Type: {content_type}\r\nContent-Length: {}\r\nConnection: close", body.len());
        stream.write_all(format!("HTTP/1.1 {status} \r\n{fixed}{framing}\r\n\r\n").as_bytes())?;
        stream.write_all(body.as_bytes())
    }

    fn answer(&self, request: &httparse::Request<'_, '_>, body: impl Read) -> io::Result<Reply> {
        let header = |name: &str| {
            let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| String::from_utf8_lossy(header.value))
        };
        // The port may be another one at the near end of an SSH tunnel.
        let host = header("Host").unwrap_or_default();
        let is_local = matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"));
        if !is_local || header("Origin").is_some_and(|origin| origin != format!("http://{host}")) {
            return Ok(Reply::refusal(403, "only the review page itself may ask"));
        }
        let path = request.path.and_then(|target| target.split('?').next()?.strip_prefix('/')?.split_once('/'));
        let Some((_, route)) = path.filter(|(key, _)| self.is_key(key)) else {
            return Ok(Reply::refusal(404, "open the whole address that `dream review` printed"));
        };
        Ok(match (request.method, route, header("Content-Length").and_then(|length| length.parse::<usize>().ok())) {
            (Some("GET"), "", _) => self.desk.page(),
            (Some("POST"), "decisions", Some(length @ ..=MAX_BODY_BYTES)) => {
                let mut bytes = Vec::new();
                body.take(length as u64).read_to_end(&mut bytes)?;
                self.desk.decide(&bytes)
            }
            (Some("POST"), "decisions", _) => Reply::refusal(413, "send a Content-Length of 64 MiB at most"),
            _ => Reply::refusal(404, "there is nothing here"),
        })
    }

    /// Takes as long for a near miss as for a far one.
    fn is_key(&self, guess: &str) -> bool {
        guess.len() == self.key.len() && guess.bytes().zip(self.key.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
    }
}
