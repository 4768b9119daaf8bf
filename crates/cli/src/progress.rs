//! Shows how far a long job is, and lets Ctrl-C end it cleanly.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use dream_engine::{Progress, Stage};
use indicatif::{HumanBytes, ProgressBar, ProgressState, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

/// A job that ends sooner shows nothing.
const QUIET_AT_FIRST: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// Watches one job.
pub struct Watch {
    spinner: Option<ProgressBar>,
    /// Until the job writes, a signal may simply end the process. From then on the job must clear up first.
    may_die: Arc<AtomicBool>,
    interrupted: Arc<AtomicBool>,
}

impl Watch {
    pub fn start() -> io::Result<Self> {
        let (may_die, interrupted) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&may_die))?;
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        Ok(Self { spinner: io::stderr().is_terminal().then(spinner), may_die, interrupted })
    }

    /// Returns whether the job should go on.
    pub fn update(&self, Progress { stage, bytes }: Progress) -> bool {
        self.may_die.store(stage != Stage::Publishing, SeqCst);
        if let Some(spinner) = &self.spinner {
            let doing = match stage {
                Stage::Loading => "Reading the store",
                Stage::Learning => "Reading sessions",
                Stage::Planning => "Comparing notes",
                Stage::Consulting => "Asking the model",
                Stage::Editing => "Editing",
                Stage::Publishing => "Writing",
            };
            let share = bytes.map(|(done, total)| format!(": {} of {}", HumanBytes(done), HumanBytes(total)));
            spinner.set_message(format!("{doing}{}", share.unwrap_or_default()));
        }
        !self.interrupted.load(SeqCst)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.may_die.store(true, SeqCst);
        if let Some(spinner) = &self.spinner {
            spinner.finish_and_clear();
        }
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {msg} {seconds:.dim}").expect("the template is valid");
    let seconds = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = write!(out, "{:.1} s", state.elapsed().as_secs_f32());
    };
    let spinner = ProgressBar::hidden().with_style(style.with_key("seconds", seconds));
    let late = spinner.downgrade();
    std::thread::spawn(move || {
        std::thread::sleep(QUIET_AT_FIRST);
        if let Some(spinner) = late.upgrade().filter(|spinner| !spinner.is_finished()) {
            spinner.set_draw_target(indicatif::ProgressDrawTarget::stderr());
            spinner.enable_steady_tick(TICK);
        }
    });
    spinner
}
