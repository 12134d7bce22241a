//! What the viewer has told the user. Every line also goes to stderr.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::{Duration, Instant};

use crate::terminal;

const MAX_LINES: usize = 500;
const NEWS_FOR: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Log {
    lines: VecDeque<Line>,
    /// The latest error, which stays on screen until it is dismissed.
    error: Option<String>,
}

pub struct Line {
    pub text: String,
    pub is_error: bool,
    written_at: Instant,
}

impl Log {
    pub fn note(&mut self, text: impl Display) {
        self.push(text.to_string(), false);
    }

    pub fn error(&mut self, text: impl Display) {
        self.push(format!("error: {text}"), true);
        self.error = self.lines.back().map(|line| line.text.clone());
    }

    pub fn dismiss_error(&mut self) {
        self.error = None;
    }

    pub fn standing_error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.lines.iter()
    }

    /// The notes of the last few seconds, newest first.
    pub fn news(&self) -> impl Iterator<Item = &str> {
        let recent = self.lines().rev().take_while(|line| line.written_at.elapsed() < NEWS_FOR);
        recent.filter(|line| !line.is_error).map(|line| line.text.as_str())
    }

    fn push(&mut self, text: String, is_error: bool) {
        terminal::tell(&text);
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(Line { text: terminal::printable(&text), is_error, written_at: Instant::now() });
    }
}
