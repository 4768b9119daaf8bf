//! From files to the server.

use chrono::DateTime;
use dream_store::{Content, Options, Store};
use dream_transcript::{Reading, Session, Timestamp};
use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::client::{CONNECTIONS, Created, segment};
use crate::{Client, Error, MAX_MEMORIES, Origin, SAME_MOMENT_MICROS, UNKNOWN_TIME, check_path, origin};

const MAX_TITLE_CHARS: usize = 200;

/// What to push.
#[derive(Clone, Copy)]
pub struct Upload<'a> {
    /// The store's name on the server.
    pub name: &'a str,
    /// Its files. Each one's `modified` becomes its `source_time`.
    pub store: &'a Store,
    /// How it is read.
    pub reading: &'a Options,
    /// The transcripts.
    pub sessions: &'a [dream_transcript::Input],
    /// Leaves out what happened before this.
    pub since: Option<Timestamp>,
}

/// What a push made on the server.
#[derive(Debug)]
pub struct Pushed {
    /// The id of the memory store.
    pub store: String,
    /// How many memories it has.
    pub memories: usize,
    /// The files that are not text, and so were not sent.
    pub left_out: Vec<String>,
    /// The ids of the sessions, with what reading them had to say.
    pub sessions: Reading<String>,
}

struct NewMemory<'a> {
    path: String,
    content: &'a str,
    time: Option<i64>,
}

impl Client {
    /// Sends a store and its sessions. If any of it fails, what was sent is removed again.
    pub fn push(&self, upload: Upload<'_>) -> Result<Pushed, Error> {
        let memories = memories(upload.store)?;
        let options = dream_transcript::Options { since: upload.since, progress: None };
        // Only now is it known which sessions are copies, so none is sent before all are read.
        let Reading { sessions, files, skipped, warnings } =
            dream_transcript::read(upload.sessions, options, |session| session)?;

        let fields = json!({"name": upload.name, "metadata": origin::metadata(upload.store.shape, upload.reading)});
        let Created { id: store } = self.post("the store", "/v1/memory_stores", &fields)?;
        let place = format!("/v1/memory_stores/{}", segment(&store)?);
        let mut ids = Vec::new();
        let sent = self.send_memories(&place, &memories).and_then(|()| {
            sessions.into_iter().try_for_each(|session| {
                let what = format!("session {}", session.id);
                self.post(&what, "/v1/sessions/import", &import(&session)).map(|Created { id }| ids.push(id))
            })
        });
        let is_left_out = |content: &Content| matches!(content, Content::Binary(_) | Content::Link(_));
        let left_out = upload.store.documents.iter().filter(|document| is_left_out(&document.content));
        let pushed = Pushed {
            store,
            memories: memories.len(),
            left_out: left_out.map(|document| document.path.clone()).collect(),
            sessions: Reading { sessions: ids, files, skipped, warnings },
        };
        sent.inspect_err(|_| self.take_back(&pushed)).map(|()| pushed)
    }

    /// Removes what a push made.
    pub fn take_back(&self, pushed: &Pushed) {
        self.discard(&format!("/v1/memory_stores/{}", pushed.store));
        pushed.sessions.sessions.iter().for_each(|id| self.discard(&format!("/v1/sessions/{id}")));
    }

    fn send_memories(&self, store: &str, memories: &[NewMemory<'_>]) -> Result<(), Error> {
        let send = |NewMemory { path, content, time }: &NewMemory<'_>| {
            let time =
                time.and_then(DateTime::from_timestamp_micros).map_or(UNKNOWN_TIME.into(), |time| time.to_rfc3339());
            let fields = json!({"path": path, "content": content, "source_time": time});
            self.post::<IgnoredAny>(path, &format!("{store}/memories"), &fields).map(drop)
        };
        match rayon::ThreadPoolBuilder::new().num_threads(CONNECTIONS).build() {
            Ok(pool) => pool.install(|| memories.par_iter().try_for_each(send)),
            Err(_) => memories.iter().try_for_each(send),
        }
    }
}

fn memories(store: &Store) -> Result<Vec<NewMemory<'_>>, Error> {
    let mut memories = Vec::new();
    for (document, text) in store.documents.iter().filter_map(|document| Some((document, document.text()?))) {
        // macOS spells names decomposed.
        for (path, content) in Origin::Disk(store.shape).split(&document.path.nfc().collect::<String>(), text) {
            let unfit =
                |rule| Error::Unfit(format!("{} cannot be a memory, whose path {rule}; rename it", document.path));
            check_path(&path).map_err(unfit)?;
            memories.push(NewMemory { path, content, time: document.modified });
        }
    }
    if memories.len() > MAX_MEMORIES {
        return Err(Error::Unfit(format!(
            "the store needs {} memories, and the limit is {MAX_MEMORIES}",
            memories.len()
        )));
    }
    memories.sort_by_key(|memory| memory.time);
    for moment in memories.chunk_by_mut(|a, b| a.time.zip(b.time).is_some_and(|(a, b)| b - a < SAME_MOMENT_MICROS)) {
        let latest = moment.last().and_then(|memory| memory.time);
        moment.iter_mut().for_each(|memory| memory.time = latest);
    }
    Ok(memories)
}

fn import(session: &Session) -> Value {
    let title: String = session.title.as_ref().unwrap_or(&session.id).chars().take(MAX_TITLE_CHARS).collect();
    json!({"title": title, "events": session.to_managed_events()})
}
