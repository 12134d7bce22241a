//! Everything that reaches stdout or stderr passes through here, so that text from a file stays text.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::failure::{Failure, Result};

/// Writes a result to stdout.
pub fn print(text: &str) -> Result<()> {
    writeln!(io::stdout(), "{}", printable(text.trim_end())).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::Run(format!("cannot write to stdout: {error}")),
    })
}

/// Writes a result to stdout as JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&to_json(value))
}

/// Writes a message to stderr. If that fails, there is nowhere left to say so.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

/// Passes on what the loader or the renderer had to say.
pub fn tell_notes(notes: impl IntoIterator<Item = impl AsRef<str>>) {
    for note in notes {
        tell(&format!("note: {}", note.as_ref()));
    }
}

/// A bar on stderr that clears itself when dropped, and draws nothing unless stderr is a terminal.
pub fn progress_bar(activity: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent}%, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(steps).with_style(style.progress_chars("=> "));
    bar.with_message(activity).with_finish(ProgressFinish::AndClear)
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only text for keys")
}

/// Replaces each character that would steer a terminal, line ends aside, by an escape that is also valid in JSON.
pub fn printable(text: &str) -> String {
    let reorders_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if (c.is_control() && c != '\n') || reorders_text(c) {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_become_escapes_that_json_reads_back() {
        let name = "Laterne \u{1b}[2J\u{9b}1m\u{202e}ß";
        let printed = printable(&to_json(&name));
        assert_eq!(printed, r#""Laterne \u001b[2J\u009b1m\u202eß""#);
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), name);
    }
}
