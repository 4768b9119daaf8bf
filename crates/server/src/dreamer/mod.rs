//! Runs pending dreams.
//!
//! A cancel or a lost input ends a dream in the database, at once and without asking anyone. So each write here first
//! checks that the dream is still running, and the work is dropped as soon as it is seen not to be.

mod commit;
mod compute;
mod snapshot;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use crate::App;
use crate::db::Transaction;
use crate::db::dreams::{self, Dream, Ending, Failure};
use crate::error::{ApiError, Result};
use snapshot::Snapshot;

/// How many dreams run at once. Each uses every core, so more would only take more memory.
const CONCURRENT_DREAMS: u32 = 4;
/// How long to wait before asking a failing database again.
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Fails the dreams that are marked as running, when none is.
pub(crate) async fn fail_interrupted(app: &App) -> io::Result<()> {
    let failure = Failure::internal("the server stopped while the dream was running");
    let failed = app.database.write(|transaction| dreams::fail(transaction, "status = ?1", "running", failure));
    failed.await.map_err(io::Error::other)
}

/// Starts dreams until the server stops, then waits for those that run.
pub(crate) async fn run(app: Arc<App>) {
    let slots = Arc::new(Semaphore::new(CONCURRENT_DREAMS as usize));
    let mut news = app.database.dream_news();
    loop {
        let slot = tokio::select! {
            biased;
            () = app.until_stopped() => break,
            slot = Arc::clone(&slots).acquire_owned() => slot,
        };
        news.mark_unchanged();
        match app.database.write(Dream::start_next).await {
            Ok(Some(dream)) => {
                let app = Arc::clone(&app);
                tokio::spawn(async move {
                    see_through(&app, Arc::new(dream)).await;
                    drop(slot);
                });
            }
            Ok(None) => tokio::select! {
                _ = news.changed() => {}
                () = app.until_stopped() => {}
            },
            Err(error) => {
                (app.config.log)(&format!("no dream can be started: {error}"));
                tokio::time::sleep(RETRY_AFTER).await;
            }
        }
    }
    drop(slots.acquire_many(CONCURRENT_DREAMS).await);
}

async fn see_through(app: &Arc<App>, dream: Arc<Dream>) {
    let started = Instant::now();
    let is_over = Arc::new(AtomicBool::new(false));
    let work = attempt(app, &dream, Arc::clone(&is_over));
    tokio::pin!(work);
    // The engine is told to stop and then waited for, so that canceled dreams cannot pile up behind the limit.
    let outcome = tokio::select! {
        outcome = &mut work => outcome,
        () = until_ended(app, &dream) => {
            is_over.store(true, Relaxed);
            work.await
        }
    };
    if let Err(failure) = outcome {
        let fail = || {
            let ending = Ending::Failed(failure.clone());
            while_running(app, &dream, move |transaction, dream| dream.end(transaction, &ending))
        };
        while fail().await.is_err() {
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }
    let id = dream.id.clone();
    if let Ok(dream) = app.database.read(move |connection| Dream::get(connection, &id)).await {
        let cause = dream.error.map(|(_, message)| format!(": {message}")).unwrap_or_default();
        (app.config.log)(&format!("dream {} {} in {:.0?}{cause}", dream.id, dream.status, started.elapsed()));
    }
}

async fn attempt(app: &Arc<App>, dream: &Arc<Dream>, is_over: Arc<AtomicBool>) -> Result<(), Failure> {
    let hold = tokio::time::sleep(app.config.hold);
    let wanted = Arc::clone(dream);
    let snapshot = Arc::new(app.database.read(move |connection| Ok(Snapshot::take(connection, &wanted))).await??);

    let copied = Arc::clone(&snapshot);
    let baseline = while_running(app, dream, move |transaction, dream| commit::begin(transaction, dream, &copied));
    let Some(baseline) = baseline.await? else { return Ok(()) };

    let (shared, dreamed) = (Arc::clone(app), Arc::clone(dream));
    let result = spawn_blocking(move || compute::dream(&shared.config, &dreamed, &snapshot, &is_over));
    let result = result.await.map_err(ApiError::from)??;

    tokio::select! {
        () = hold => {}
        () = until_ended(app, dream) => {}
        () = app.until_stopped() => {}
    }
    while_running(app, dream, move |transaction, dream| commit::finish(transaction, dream, &baseline, result)).await?;
    Ok(())
}

/// Makes a change, unless the dream has ended.
async fn while_running<T: Send + 'static>(
    app: &App,
    dream: &Dream,
    change: impl FnOnce(&Transaction<'_>, &Dream) -> Result<T> + Send + 'static,
) -> Result<Option<T>> {
    let id = dream.id.clone();
    let guarded = move |transaction: &Transaction<'_>| {
        let dream = Dream::get(transaction, &id)?;
        dream.is_active().then(|| change(transaction, &dream)).transpose()
    };
    app.database.write(guarded).await
}

async fn until_ended(app: &App, dream: &Dream) {
    let mut news = app.database.dream_news();
    loop {
        let id = dream.id.clone();
        let latest = app.database.read(move |connection| Dream::get(connection, &id)).await;
        if latest.is_ok_and(|dream| !dream.is_active()) || news.changed().await.is_err() {
            return;
        }
    }
}
