//! The crate's behaviour as data: a few lines in, and entries or new lines out.

mod disk;
mod graph;
mod layouts;
mod limits;
mod markdown;
mod properties;
mod records;
mod support;
mod time;
