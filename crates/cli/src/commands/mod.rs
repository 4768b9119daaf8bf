//! One file a subcommand. Each has its `Args`, and an `execute` that takes them.

mod run;
mod sessions;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    Sessions(sessions::Args),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::execute(args),
            Self::Sessions(args) => sessions::execute(args),
        }
    }
}
