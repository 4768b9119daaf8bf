//! Memory stores as entries: their formats, layouts and edits.

mod disk;
mod document;
mod edit;
mod error;
mod model;
mod parsed;
mod patch;
mod time;

pub use disk::Staged;
pub use document::{Content, Document, Encoding, Shape, Store};
pub use edit::{Addition, Edit, Upkeep, UpkeepKind};
pub use error::{Error, Warning};
pub use model::*;
pub use parsed::{Options, Parsed};
pub use patch::{Fate, FilePatch, Patch, Splice, pieces};
pub use time::{Time, TimeSource};
