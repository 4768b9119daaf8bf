//! Cuts a stream of bytes into records, holding one at a time.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::{self, Read};
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::{Json, decode};

/// The most that one line or one JSON value may take.
pub(crate) const MAX_RECORD_BYTES: usize = 256 << 20;

/// How much is read at a time. It fits the second-level cache, where the parser then finds it.
const CHUNK_BYTES: usize = 128 << 10;

/// How records are set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Framing {
    /// One a line.
    Lines,
    /// JSON objects over any number of lines, alone or as the items of an array.
    Values,
}

impl Framing {
    /// Tells the framing from the first bytes of a file.
    pub fn of(head: &[u8]) -> Self {
        let head = head.trim_ascii_start();
        let opens_line = |line: &[u8]| line.first() == Some(&b'{');
        let mut lines = head.split(|&byte| byte == b'\n');
        let first = lines.next().unwrap_or_default();
        let second = lines.find(|line| !line.trim_ascii().is_empty());
        let is_array = head.strip_prefix(b"[").is_some_and(|rest| opens_line(rest.trim_ascii_start()));
        let runs_on = opens_line(first)
            && second.is_some_and(|line| !opens_line(line))
            && serde_json::from_slice::<IgnoredAny>(first).is_err_and(|error| error.is_eof());
        if is_array || runs_on { Self::Values } else { Self::Lines }
    }
}

/// A line, or a JSON value.
pub(crate) struct Record<'a> {
    text: Cow<'a, str>,
    /// Its first line, counted from 1.
    pub line: u32,
    /// Whether the file ends in it, with no line break.
    pub unterminated: bool,
    line_breaks: OnceCell<Vec<usize>>,
}

impl Record<'_> {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn json(&self) -> Json<'_> {
        Json(self.text.trim_ascii())
    }

    /// The record as `T`, in one pass. Records of other types than `kinds` may use its fields in ways of their own, and
    /// give `None` if they do.
    pub fn parse<'r, T: Deserialize<'r>>(&'r self, kinds: &[&str]) -> serde_json::Result<Option<T>> {
        serde_json::from_str(&self.text).map(Some).or_else(|error| {
            let [kind] = self.json().try_get(["type"])?;
            if kinds.contains(&kind.word()) { Err(error) } else { Ok(None) }
        })
    }

    /// The line on which a value inside this record starts.
    pub fn line_of(&self, part: Json<'_>) -> u32 {
        let offset = part.0.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let breaks = self.line_breaks.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        self.line.saturating_add(breaks.partition_point(|&at| at < offset) as u32)
    }
}

/// Why a file could not be read to its end.
#[derive(Debug)]
pub(crate) enum Halt {
    Io(io::Error),
    /// Nothing can be read, or nothing from this line on.
    Broken {
        line: Option<u32>,
        reason: String,
    },
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub(crate) struct Records<R> {
    reader: R,
    pub framing: Framing,
    buffer: Vec<u8>,
    /// The part of the buffer that is read and not yet handed out.
    window: Range<usize>,
    line: u32,
}

impl<R: Read> Records<R> {
    /// `size` is a hint that keeps the buffer of a small file small.
    pub fn new(reader: R, size: u64) -> io::Result<Self> {
        let buffer = vec![0; size.min(CHUNK_BYTES as u64) as usize + 1];
        let mut records = Self { reader, framing: Framing::Lines, buffer, window: 0..0, line: 1 };
        records.fill()?;
        records.framing = Framing::of(records.unread());
        Ok(records)
    }

    /// What is in memory of the records to come.
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.window.clone()]
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, Halt> {
        let length = match self.framing {
            Framing::Lines => self.measure_line()?,
            Framing::Values => self.measure_value()?,
        };
        if length == 0 {
            return Ok(None);
        }
        let (start, line) = (self.window.start, self.line);
        match self.framing {
            Framing::Lines => (self.window.start, self.line) = (start + length, line.saturating_add(1)),
            Framing::Values => self.advance(length),
        }
        let bytes = &self.buffer[start..start + length];
        let unterminated = self.framing == Framing::Lines && !bytes.ends_with(b"\n");
        Ok(Some(Record { text: decode(bytes), line, unterminated, line_breaks: OnceCell::new() }))
    }

    fn measure_line(&mut self) -> Result<usize, Halt> {
        let mut searched = 0;
        loop {
            if let Some(at) = memchr::memchr(b'\n', &self.unread()[searched..]) {
                return Ok(searched + at + 1);
            }
            searched = self.window.len();
            if !self.refill()? {
                return Ok(searched);
            }
        }
    }

    fn measure_value(&mut self) -> Result<usize, Halt> {
        loop {
            let between = |byte: &&u8| byte.is_ascii_whitespace() || b"[,]".contains(byte);
            self.advance(self.unread().iter().take_while(between).count());
            let mut values = serde_json::Deserializer::from_slice(self.unread()).into_iter::<IgnoredAny>();
            let error = match values.next() {
                Some(Ok(_)) => return Ok(values.byte_offset()),
                Some(Err(error)) => Some(error),
                None => None,
            };
            // A number that the buffer cuts short is reported as a syntax error, not as the end of input.
            let cut_in_number = self.unread().last().is_some_and(|byte| b".eE+-".contains(byte));
            if (error.as_ref().is_none_or(serde_json::Error::is_eof) || cut_in_number) && self.refill()? {
                continue;
            }
            let Some(error) = error else { return Ok(0) };
            let line = self.line.saturating_add(error.line().saturating_sub(1) as u32);
            return Err(Halt::Broken { line: Some(line), reason: describe(&error) });
        }
    }

    fn advance(&mut self, bytes: usize) {
        self.line = self.line.saturating_add(memchr::memchr_iter(b'\n', &self.unread()[..bytes]).count() as u32);
        self.window.start += bytes;
    }

    /// Reads on, and tells whether there was more. The buffer doubles, so a long record is scanned in linear time.
    fn refill(&mut self) -> Result<bool, Halt> {
        let held = self.window.len();
        if held >= MAX_RECORD_BYTES {
            let reason = format!("a record is over the limit of {} MB", MAX_RECORD_BYTES >> 20);
            return Err(Halt::Broken { line: Some(self.line), reason });
        }
        self.buffer.copy_within(self.window.clone(), 0);
        self.window = 0..held;
        if 2 * held > self.buffer.len() {
            self.buffer.resize((2 * held).min(MAX_RECORD_BYTES), 0);
        }
        self.fill()?;
        Ok(self.window.len() > held)
    }

    fn fill(&mut self) -> io::Result<()> {
        while self.window.end < self.buffer.len() {
            match self.reader.read(&mut self.buffer[self.window.end..]) {
                Ok(0) => break,
                Ok(bytes) => self.window.end += bytes,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Says what is wrong with a record without quoting it, since it may hold a secret.
pub(crate) fn describe(error: &serde_json::Error) -> String {
    if error.is_eof() {
        "the JSON is cut short".into()
    } else if error.is_data() {
        "not a record of this format".into()
    } else {
        format!("invalid JSON at column {}", error.column())
    }
}
