//! Printing. Results go to stdout and all else to stderr, and users' text never acts on the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Buffered stdout that drops styles where they are not wanted. Flush it, to learn of errors.
pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout())
}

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

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// Prints `label: message` to stderr.
pub fn tell(label: &str, message: impl Display) {
    labelled(CYAN, label, message);
}

/// Prints a warning to stderr.
pub fn warn(message: impl Display) {
    labelled(YELLOW.bold(), "warning", message);
}

/// Prints an error to stderr.
pub fn fail(message: impl Display) {
    labelled(RED.bold(), "error", message);
}

fn labelled(style: Style, label: &str, message: impl Display) {
    let message = message.to_string();
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(&dream_secrets::mask(&message)));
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

/// A path as it can be pasted into a shell.
pub fn argument(path: &std::path::Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-+:@,".contains(c));
    if is_plain { text.into_owned() } else { format!("'{}'", printable(&text).replace('\'', r"'\''")) }
}
