//! Reads notes into typed tokens and claims, driven by one data file a language.
