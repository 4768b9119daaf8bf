//! Memory stores as entries: their formats, layouts and edits.

mod dates;
mod disk;
mod document;
mod edit;
mod editing;
mod error;
mod format;
mod health;
mod json;
mod layout;
mod limit;
mod lines;
mod markdown;
mod model;
mod parsed;
mod patch;
mod paths;
mod placing;
mod time;
mod words;

pub use disk::Staged;
pub use document::{Content, Document, Encoding, Shape, Store};
pub use edit::{Addition, Edit, Filing, Upkeep, UpkeepKind};
pub use error::{Error, Warning};
pub use health::{Load, LooseEnd, Target};
pub use json::Fields;
pub use layout::LayoutName;
pub use limit::{Excess, Limit, Size};
pub use model::*;
pub use parsed::{Options, Parsed};
pub use patch::{Fate, FilePatch, Patch, Splice, pieces};
pub use time::{Time, TimeSource};
