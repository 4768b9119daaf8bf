//! Message content as model APIs write it: a string, or a list of text, call and result blocks.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};

use crate::Speaker;
use crate::builder::Builder;
use crate::json::{Json, decode};
use crate::tool::{self, Output, Status};

/// Typed, unlike most records, so that the tool output inside is scanned once, and not once a level.
#[derive(Default)]
pub(super) struct Content<'a> {
    text: String,
    blocks: Vec<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    text: Json<'a>,
    id: Json<'a>,
    name: Json<'a>,
    #[serde(alias = "arguments")]
    input: Json<'a>,
    tool_use_id: Json<'a>,
    content: Json<'a>,
    is_error: Json<'a>,
}

impl<'a> Content<'a> {
    pub fn parse(content: Json<'a>) -> Self {
        let parsed = content.is_array().then(|| serde_json::from_str(content.0).ok()).flatten();
        parsed.unwrap_or_else(|| Self { text: content.text().into_owned(), blocks: Vec::new() })
    }

    /// The content as a tool's output.
    pub fn output(&self) -> Output<'_> {
        let first_text = self.blocks.iter().find(|block| block.text.is_string());
        first_text.map_or(Output::Text(&self.text), |block| Output::Json(block.text))
    }

    /// Reports the content, as said in the role of `speaker`. Tells whether it held a person's own words.
    pub fn report(self, speaker: Speaker, out: &mut Builder) -> bool {
        let mut text = self.text;
        for block in self.blocks.iter().filter(|block| block.text.is_string() && block.kind.word() != "thinking") {
            let words = block.text.text();
            // A harness adds blocks of its own, whose openings must not condemn the person's.
            if speaker != Speaker::Person || self.blocks.len() == 1 || crate::prompt::is_typed(&words) {
                text += if text.is_empty() { "" } else { "\n\n" };
                text += &words;
            }
        }
        for block in self.blocks.iter().filter(|block| block.kind.word() == "tool_result") {
            let status = if block.is_error.is_true() { Status::Error } else { Status::Ok };
            out.result(block.tool_use_id.word(), status, Output::Json(block.content));
        }
        let is_typed = !text.is_empty() && out.text(speaker, &text);
        for block in self.blocks.iter().filter(|block| matches!(block.kind.word(), "tool_use" | "toolCall")) {
            out.call(block.id.word(), tool::call(block.name.word(), block.input));
        }
        is_typed
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for bytes, serde_json takes a list, or a string even with half a surrogate pair.
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { text: decode(bytes).into_owned(), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| blocks.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Content { text: String::new(), blocks })
    }
}
