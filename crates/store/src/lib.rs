//! Memory stores as entries: their formats, layouts and edits.

mod model;
mod time;

pub use model::*;
pub use time::{Time, TimeSource};
