//! The crate's behaviour, through its public interface.

mod cases;
mod checks;
mod directions;
#[cfg(unix)]
mod hook;
mod properties;
mod scopes;
mod script;
