//! `dream run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use dream_engine::record::Summary;
use dream_engine::{Job, Outcome};
use serde::Serialize;

use crate::progress::Watch;
use crate::settings::{Flags, Settings};
use crate::{summary, terminal};

const EXAMPLES: &str = "\
Examples:
  dream run memory --sessions transcripts --out dreamed
  dream run memories.jsonl --out new.jsonl --json
  dream run memory --sessions chats --out dreamed --instructions \"focus on coding habits\"";

/// Dream a store into a new one: merge duplicates, replace stale notes, learn from sessions
///
/// The store is only read. The new store appears whole or not at all, and beside it the folder OUT.dream, which
/// records every change and its reason.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The memory store: a folder or a file
    store: PathBuf,
    /// Transcripts to learn from: files and folders, in any supported format
    #[arg(short, long, value_name = "PATH", num_args = 1..)]
    sessions: Vec<PathBuf>,
    /// Where to write the new store. It must not exist
    #[arg(short, long)]
    out: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let settings = args.flags.resolve()?;
    let (outcome, highlights) = dream(&args.store, &args.sessions, &args.out, &settings)?;
    if args.json {
        terminal::print_json(&Json::new(&args.out, &outcome))?;
    } else {
        summary::print(&outcome, &highlights, &args.out)?;
    }
    summary::warn_of_heavy_loss(&outcome.manifest.summary, &args.out);
    Ok(ExitCode::SUCCESS)
}

/// Runs the job with progress, and passes its remarks on.
pub fn dream(
    store: &Path,
    sessions: &[PathBuf],
    out: &Path,
    settings: &Settings,
) -> anyhow::Result<(Outcome, summary::Highlights)> {
    let sessions: Vec<_> = sessions.iter().cloned().map(dream_transcript::Input::Path).collect();
    let learner = (!sessions.is_empty()).then(|| settings.learner());
    let watch = Watch::start()?;
    let job = Job {
        sessions: &sessions,
        options: Some(&settings.options),
        learner: learner.as_ref(),
        ledger: None,
        progress: Some(&|progress| watch.update(progress)),
    };
    let (outcome, highlights) = dream_engine::run(store, out, &job, None, summary::Highlights::pick)?;
    drop(watch);
    summary::pass_on(&outcome.remarks, settings.verbose);
    Ok((outcome, highlights))
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    store: &'a Path,
    out: &'a Path,
    record: &'a Path,
    #[serde(flatten)]
    summary: &'a Summary,
    warnings: &'a [String],
    unscoped_sessions: &'a [String],
}

impl<'a> Json<'a> {
    fn new(out: &'a Path, Outcome { record, manifest, remarks }: &'a Outcome) -> Self {
        Self {
            version: manifest.version,
            store: &manifest.store,
            out,
            record,
            summary: &manifest.summary,
            warnings: &remarks.warnings,
            unscoped_sessions: &remarks.unscoped,
        }
    }
}
