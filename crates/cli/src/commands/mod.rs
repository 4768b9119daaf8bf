//! One file a subcommand. Each has its `Args`, and an `execute` that takes them.

mod check;
mod explain;
mod pull;
mod push;
mod run;
mod serve;
mod sessions;
mod stores;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    Check(check::Args),
    Explain(explain::Args),
    Stores(stores::Args),
    Sessions(sessions::Args),
    Serve(serve::Args),
    Push(push::Args),
    Pull(pull::Args),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::execute(args),
            Self::Check(args) => check::execute(args),
            Self::Explain(args) => explain::execute(args),
            Self::Stores(args) => stores::execute(args),
            Self::Sessions(args) => sessions::execute(args),
            Self::Serve(args) => serve::execute(args),
            Self::Push(args) => push::execute(args),
            Self::Pull(args) => pull::execute(args),
        }
    }
}
