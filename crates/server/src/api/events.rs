//! `/v1/sessions/{id}/events`, as a list and as a stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use rusqlite::Connection;
use rusqlite::types::FromSqlError;
use serde_json::value::RawValue;
use tokio::sync::watch;

use super::Shared;
use super::paging::{Listing, MAX_LONG_LIMIT, Page};
use super::request::Request;
use crate::App;
use crate::db::Queries;
use crate::db::sessions::{RUNNING, Session};
use crate::error::{ApiError, Result};

/// How many events are read at a time.
const BATCH: usize = 500;
/// Proxies close a connection that stays silent for long.
const PING_INTERVAL: Duration = Duration::from_secs(15);
const PING: &str = "event: ping\ndata: {\"type\":\"ping\"}\n\n";

pub(super) fn list(request: &Request, connection: &Connection) -> Result<Page<Box<RawValue>>> {
    let session = Session::get(connection, &request.id)?;
    Listing::new(request, "SELECT json, rank FROM events")?
        .equal("session", Some(&session.id))
        .among("type", "types", None)?
        .ordered("rank", "asc")?
        .page(connection, request.limit(MAX_LONG_LIMIT)?, |row| {
            Ok(RawValue::from_string(row.get(0)?).map_err(|error| FromSqlError::Other(error.into()))?)
        })
}

/// Replays the session from its first event, follows it while its dream runs, and closes after the last.
pub(super) async fn stream(State(app): Shared, request: Request) -> Result<Response> {
    let session = app.database.read(move |connection| Session::get(connection, &request.id)).await?.id;
    let follower = Follower { news: app.database.dream_news(), app, session, sent: 0 };
    let frames = futures_util::stream::unfold(Some(follower), |follower| async {
        let mut follower = follower?;
        let (frames, follower) = match follower.next_frames().await.transpose()? {
            Ok(frames) => (frames, Some(follower)),
            Err(error) => (frame("error", &error.body("").to_string()), None),
        };
        Some((Ok::<_, Infallible>(frames), follower))
    });
    Ok(([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(frames)).into_response())
}

struct Follower {
    app: Arc<App>,
    news: watch::Receiver<()>,
    session: String,
    sent: usize,
}

impl Follower {
    async fn next_frames(&mut self) -> Result<Option<String>> {
        loop {
            let (session, sent) = (self.session.clone(), self.sent as i64);
            let unsent = move |connection: &Connection| {
                let sql = "SELECT type, json FROM events WHERE session = ? AND rank >= ? ORDER BY rank LIMIT ?";
                let events: Vec<(String, String)> =
                    connection.all(sql, (&session, sent, BATCH as i64), |row| row.try_into())?;
                Ok((events, Session::get(connection, &session)?.status == RUNNING))
            };
            let (events, is_running) = self.app.database.read(unsent).await?;
            if !events.is_empty() {
                self.sent += events.len();
                return Ok(Some(events.iter().map(|(kind, json)| frame(kind, json)).collect()));
            } else if !is_running {
                return Ok(None);
            }
            match tokio::time::timeout(PING_INTERVAL, self.news.changed()).await {
                Ok(news) => news.map_err(ApiError::internal)?,
                Err(_) => return Ok(Some(PING.into())),
            }
        }
    }
}

fn frame(kind: &str, json: &str) -> String {
    format!("event: {kind}\ndata: {json}\n\n")
}
