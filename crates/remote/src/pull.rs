//! From the server to files.

use std::collections::BTreeMap;

use dream_store::Store;
use serde::Deserialize;

use crate::client::segment;
use crate::file_names::FileNames;
use crate::{Client, Error, Origin};

/// A memory store as documents, ready to be written.
#[derive(Debug)]
pub struct Pulled {
    /// The documents. Their paths are safe to write to, and their times are the memories' ages.
    pub store: Store,
    /// The path of each document that needed another name, and that name.
    pub renamed: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Fields {
    metadata: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Memory>,
    next_page: Option<String>,
}

#[derive(Deserialize)]
struct Memory {
    path: String,
    content: String,
    updated_at: String,
    source_time: Option<String>,
}

impl Client {
    /// Fetches a memory store.
    pub fn pull(&self, store: &str) -> Result<Pulled, Error> {
        let place = format!("/v1/memory_stores/{}", segment(store)?);
        let Fields { metadata } = self.get("the store", &place)?;
        let (mut memories, mut cursor) = (Vec::new(), String::new());
        loop {
            let Page { data, next_page } = self.get("the store", &format!("{place}/memories?view=full{cursor}"))?;
            memories.extend(data);
            let Some(next_page) = next_page else { break };
            cursor = format!("&page={}", segment(&next_page)?);
        }

        let mut store = Origin::of(&metadata).join(memories.iter().map(|memory| {
            let time = dream_transcript::parse_time(memory.source_time.as_ref().unwrap_or(&memory.updated_at));
            (memory.path.as_str(), memory.content.as_str(), time.map(|time| time.timestamp_micros()))
        }));
        let (mut names, mut renamed) = (FileNames::default(), Vec::new());
        for document in &mut store.documents {
            let place = names.place(&document.path);
            if place != document.path {
                renamed.push((std::mem::replace(&mut document.path, place.clone()), place));
            }
        }
        store.documents.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Pulled { store, renamed })
    }
}
