//! Styles, numbers and users' words, as a terminal shows them.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

/// What matters most.
pub const BOLD: Style = Style::new().bold();
/// Places, times and reasons.
pub const DIM: Style = Style::new().dimmed();
/// What goes, and errors.
pub const RED: Style = AnsiColor::Red.on_default();
/// What comes.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// What needs attention.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
/// What loses nothing.
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// `text` on one line, with whatever could steer a terminal spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |c: char| match c {
        '\r' => String::new(),
        '\n' | '\t' => " ".to_owned(),
        _ if steers(c) => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(shown).collect()
}

/// A number with its thousands apart.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number with the noun that goes with it.
pub fn counted(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}
