//! The pages for people.

use axum::extract::State;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};

use super::Shared;
use super::request::Request;
use crate::db::Queries;
use crate::error::{ApiError, Result};

const INDEX_POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; \
                            img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The page is full of users' text. The sandbox gives it an origin of its own, from which the API cannot be reached.
const REVIEW_POLICY: &str = "sandbox allow-scripts allow-downloads; frame-ancestors 'none'";

pub(super) async fn index() -> impl IntoResponse {
    ([(CONTENT_SECURITY_POLICY, INDEX_POLICY)], Html(include_str!("../../page/index.html")))
}

pub(super) async fn script() -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], include_str!("../../page/page.js"))
}

pub(super) async fn review(State(app): Shared, request: Request) -> Result<impl IntoResponse> {
    let html = app.database.read(move |connection| {
        let html =
            connection.one("SELECT html FROM reviews WHERE dream = ?", [&request.id], |row| row.get::<_, String>(0))?;
        html.ok_or_else(|| {
            ApiError::not_found("completed dream, with its output store still there, called", &request.id)
        })
    });
    Ok(([(CONTENT_SECURITY_POLICY, REVIEW_POLICY)], Html(html.await?)))
}
