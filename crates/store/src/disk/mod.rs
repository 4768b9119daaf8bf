//! The only part of the crate that touches the file system.

mod publish;
mod read;

pub use publish::Staged;
