//! The tray app: the daemon, with a tray icon, native approval dialogs and one window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod action;
mod app;
mod approval;
mod lifecycle;
mod options;
mod os;
mod status;
mod tray;
mod window;

use std::process::ExitCode;

use clap::Parser;

use crate::options::Options;

/// As for the command line.
const FAILURE: u8 = 3;

fn main() -> ExitCode {
    let options = match Options::try_parse() {
        Ok(options) => options,
        Err(message) => {
            let _ = message.print();
            return ExitCode::from(if message.use_stderr() { FAILURE } else { 0 });
        }
    };
    if let Err(cause) = os::desktop::connect() {
        eprintln!("sctl-app: {cause}");
        return ExitCode::from(FAILURE);
    }
    if let Err(cause) = lifecycle::run(&options) {
        eprintln!("sctl-app: {cause}");
        os::desktop::alert("sctl could not start", &cause.to_string());
        return ExitCode::from(FAILURE);
    }
    ExitCode::SUCCESS
}
