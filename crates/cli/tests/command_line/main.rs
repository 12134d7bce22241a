//! Runs the `lamplighter` binary as a user does.

mod audit;
mod bench;
mod manners;
mod render;
mod studio;
#[cfg(target_os = "linux")]
mod viewer;
