//! The program, tested from outside. One binary keeps linking short.

mod adopting;
mod calls;
mod finding;
mod generate;
mod nightly;
mod promises;
mod reference;
mod reviewing;
mod serve;
mod served;
mod serving_review;
mod support;
