//! Stores of JSON objects: flat records, and the MCP knowledge graph.

mod container;
mod fields;
pub(crate) mod graph;
mod object;
pub(crate) mod records;

pub(crate) use container::Container;
pub use fields::Fields;

use crate::format::Fault;
use crate::paths;

pub(crate) fn has_extension(path: &str) -> bool {
    paths::has_extension(path, &["jsonl", "ndjson", "json"])
}
