//! Why the server does not start, and why a request fails.

use std::fmt::Display;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

/// Why the server does not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The address is open to other machines, and there is no key.
    #[error("other machines can reach {0}, so it needs an API key")]
    NeedsKey(SocketAddr),
    /// The address cannot be taken.
    #[error("cannot listen on {address}")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// The cause.
        source: io::Error,
    },
    /// Another server uses the data folder.
    #[error("another server is using {}", .0.display())]
    InUse(PathBuf),
    /// A later release has changed the database.
    #[error("{} was written by a later release of dream", .0.display())]
    LaterFormat(PathBuf),
    /// The database cannot be opened.
    #[error("cannot open the database in {}", path.display())]
    Database {
        /// The data folder.
        path: PathBuf,
        /// The cause.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
}

pub(crate) type Result<T, E = ApiError> = std::result::Result<T, E>;

/// An error in the API's own form.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ApiError {
    pub status: StatusCode,
    kind: &'static str,
    message: String,
    extra: Vec<(&'static str, String)>,
}

impl ApiError {
    pub fn new(status: StatusCode, kind: &'static str, message: impl Display) -> Self {
        Self { status, kind, message: message.to_string(), extra: Vec::new() }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request_error", message)
    }

    pub fn not_found(what: &str, id: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found_error", format_args!("there is no {what} {id:.200}"))
    }

    pub fn conflict(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, kind, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "api_error", message)
    }

    pub fn with(mut self, field: &'static str, value: String) -> Self {
        self.extra.push((field, value));
        self
    }

    pub fn body(&self, request_id: &str) -> Value {
        let mut error = json!({"type": self.kind, "message": self.message});
        for (field, value) in &self.extra {
            error[field] = value.as_str().into();
        }
        json!({"type": "error", "error": error, "request_id": request_id})
    }
}

/// Fails with a 400 unless `condition` holds.
pub(crate) fn require(condition: bool, message: impl Display) -> Result<()> {
    if condition { Ok(()) } else { Err(ApiError::invalid(message)) }
}

impl IntoResponse for ApiError {
    /// The body needs the request's id, so the layer that knows it writes the body.
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

impl From<rusqlite::Error> for ApiError {
    fn from(error: rusqlite::Error) -> Self {
        Self::internal(format_args!("the database failed: {error}"))
    }
}

impl From<tokio::task::JoinError> for ApiError {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::internal("the server failed; its log has the cause")
    }
}
