//! The `lamplighter` command: view, render, benchmark and audit scenes.

mod adapters;
mod arguments;
mod audit;
mod bench;
mod capture;
mod failure;
mod output;
mod pictures;
mod pose;
mod render;
mod settings;
mod shot;
mod source;
mod table;
mod terminal;
mod trace;
mod viewer;

use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser};

use crate::arguments::{Arguments, Command};
use crate::failure::Result;

fn main() -> ExitCode {
    let process_start = Instant::now();
    let outcome = match Arguments::parse().command {
        Command::View(arguments) => viewer::run(arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments, process_start),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Settings(arguments) => settings::run(&arguments),
        Command::Adapters => adapters::list(),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics when a write fails, so it gets a buffer rather than stdout.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "lamplighter", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}
