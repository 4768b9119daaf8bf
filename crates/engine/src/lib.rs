//! One dream from end to end: load, learn, plan, publish, record.
//!
//! [`run`] takes a store on disk to a new one. A store in memory takes the same steps one by one:
//!
//! ```
//! use dream_engine::{Input, Job};
//! use dream_store::{Document, Store};
//!
//! let notes = Document::from_text("MEMORY.md", "- Prefers small commits.\n- Prefers small commits.\n");
//! let input = Input::new(Store::file(notes));
//! let dream = input.dream(&Job::default())?;
//!
//! assert_eq!(dream.summary().changes.merged, 1);
//! assert_eq!(dream.output().documents[0].text(), Some("- Prefers small commits.\n"));
//! # Ok::<(), dream_engine::Error>(())
//! ```

mod dates;
mod disk;
mod draft;
mod error;
mod input;
mod job;
mod learn;
mod propose;
pub mod record;
mod run;

pub use error::Error;
pub use input::Input;
pub use job::{Dream, Job, Progress, Remarks, Stage};
pub use run::{Outcome, Report, run};
