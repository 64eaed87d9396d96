//! The `tornado-native` command. Each subcommand is a module with its `Options` and its `run`.

mod doctor;
mod power;
mod probe;
mod sdk;
mod shell;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "tornado-native", version, about)]
#[command(after_help = "Exit status: 0 on success, 1 on failure, 2 for wrong usage.")]
enum Command {
    /// Try every driver and device, and say how to fix what fails; succeeds if some device works
    Doctor(doctor::Options),
    /// Switch a TornadoVM SDK to our libraries, keeping its own
    Install(sdk::Options),
    /// Give a TornadoVM SDK its own libraries back
    Uninstall(sdk::Options),
    /// Show the watts of each GPU, or the joules, mean and peak watts of a command's run
    Power(power::Options),
    /// One of doctor's child processes
    #[command(hide = true)]
    Probe { task: String },
}

fn main() -> ExitCode {
    let out = &mut anstream::stdout();
    let finished = match Command::parse() {
        Command::Doctor(options) => doctor::run(options, out),
        Command::Install(options) => sdk::install(options, out).map(|()| ExitCode::SUCCESS),
        Command::Uninstall(options) => sdk::uninstall(options, out).map(|()| ExitCode::SUCCESS),
        Command::Power(options) => power::run(options, out),
        Command::Probe { task } => probe::run(&task).map(|()| ExitCode::SUCCESS),
    };
    finished.unwrap_or_else(|error| {
        print_error(&error);
        ExitCode::FAILURE
    })
}

fn print_error(error: &anyhow::Error) {
    // A reader such as `head` that has seen enough needs no message.
    if error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe) {
        let _ = writeln!(io::stderr(), "error: {error:#}");
    }
}
