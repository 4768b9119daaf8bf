//! Notes in, the plan out.

mod pairs;
mod properties;
mod stores;
