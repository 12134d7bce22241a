//! Scenes for lamplighter.
