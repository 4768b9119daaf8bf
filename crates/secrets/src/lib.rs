//! Finds and masks credentials in text.
