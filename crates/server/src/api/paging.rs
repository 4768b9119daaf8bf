//! Lists. A cursor holds the last sort key, so that deleting while paging skips nothing.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};
use serde::Serialize;

use super::request::{Request, parse_time, require_choice};
use crate::error::{ApiError, Result};

const DEFAULT_LIMIT: usize = 20;
pub(super) const MAX_LIMIT: usize = 100;
/// For sessions and events.
pub(super) const MAX_LONG_LIMIT: usize = 1000;
/// For items with their content.
const MAX_FULL_LIMIT: usize = 20;

#[derive(Serialize)]
pub(super) struct Page<T = serde_json::Value> {
    data: Vec<T>,
    next_page: Option<String>,
    /// Only the list of sessions has it, but no client minds it elsewhere.
    prev_page: (),
}

impl<T> Page<T> {
    /// A page from up to `limit + 1` items with their sort keys. The extra one shows that there is a next page.
    pub fn new(mut items: Vec<(String, T)>, limit: usize) -> Self {
        let has_more = items.len() > limit;
        items.truncate(limit);
        let cursor = |(key, _): &(String, T)| format!("page_{}", BASE64_URL_SAFE_NO_PAD.encode(key));
        let next_page = items.last().filter(|_| has_more).map(cursor);
        Self { data: items.into_iter().map(|(_, item)| item).collect(), next_page, prev_page: () }
    }
}

impl Request {
    pub fn limit(&self, max: usize) -> Result<usize> {
        let limit = self.query("limit").map_or(Ok(DEFAULT_LIMIT), str::parse).ok();
        limit
            .filter(|limit| (1..=max).contains(limit))
            .ok_or_else(|| ApiError::invalid(format_args!("limit must be 1 to {max}")))
    }

    /// The limit of a list that takes a `view`.
    pub fn limit_for_view(&self) -> Result<usize> {
        Ok(self.limit(MAX_LIMIT)?.min(if self.is_full_view(false)? { MAX_FULL_LIMIT } else { MAX_LIMIT }))
    }

    /// The sort key that the previous page ended with.
    pub fn cursor<T>(&self, parse: impl Fn(String) -> Option<T>) -> Result<Option<T>> {
        let decode =
            |page: &str| String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(page.strip_prefix("page_")?).ok()?).ok();
        let key = |page| {
            decode(page).and_then(&parse).ok_or_else(|| ApiError::invalid("page must be a next_page of this list"))
        };
        self.query("page").map(key).transpose()
    }
}

/// A query for one page of a table. All text in its SQL is the program's own.
pub(super) struct Listing<'a> {
    request: &'a Request,
    sql: String,
    params: Vec<Value>,
    key: &'static str,
    is_descending: bool,
}

impl<'a> Listing<'a> {
    /// The rows of `select`, newest first, within the times that the request gives.
    pub fn new(request: &'a Request, select: &str) -> Result<Self> {
        let sql = format!("{select} WHERE true");
        let mut listing = Self { request, sql, params: Vec::new(), key: "created_at", is_descending: true };
        for (name, sign) in [("gt", ">"), ("gte", ">="), ("lt", "<"), ("lte", "<=")] {
            let name = format!("created_at[{name}]");
            let time = request.query(&name).map(|time| parse_time(&name, time)).transpose()?;
            listing = listing.when(&format!("created_at {sign} ?"), time);
        }
        Ok(listing)
    }

    /// Adds a condition on one parameter, if that is there.
    pub fn when(mut self, condition: &str, parameter: Option<impl Into<Value>>) -> Self {
        if let Some(parameter) = parameter {
            self.sql += &format!(" AND {condition}");
            self.params.push(parameter.into());
        }
        self
    }

    pub fn equal(self, column: &str, value: Option<&str>) -> Self {
        self.when(&format!("{column} = ?"), value.map(str::to_owned))
    }

    /// Leaves no rows if the request has one of these filters, which nothing here can meet.
    pub fn none_for(self, names: &[&str]) -> Self {
        let is_filtered = names.iter().any(|name| self.request.query(name).is_some());
        self.when("?", is_filtered.then_some(false))
    }

    /// Keeps the rows whose `column` is in the list parameter `name`, if that is there.
    pub fn among(self, column: &str, name: &str, choices: Option<&[&str]>) -> Result<Self> {
        let values = self.request.query_list(name);
        if let Some(choices) = choices {
            values.iter().try_for_each(|value| require_choice(name, value, choices))?;
        }
        let list = (!values.is_empty()).then(|| serde_json::json!(values).to_string());
        Ok(self.when(&format!("{column} IN (SELECT value FROM json_each(?))"), list))
    }

    pub fn unarchived_unless_asked(mut self) -> Result<Self> {
        if self.request.choice("include_archived", &["true", "false"])? != Some("true") {
            self.sql += " AND archived_at IS NULL";
        }
        Ok(self)
    }

    /// Sorts by a unique integer column, in the `order` that the request gives.
    pub fn ordered(self, key: &'static str, by_default: &str) -> Result<Self> {
        let order = self.request.choice("order", &["asc", "desc"])?.unwrap_or(by_default);
        Ok(Self { key, is_descending: order == "desc", ..self })
    }

    pub fn page<T>(
        self,
        connection: &Connection,
        limit: usize,
        item: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Page<T>> {
        let (key, (sign, order)) = (self.key, if self.is_descending { ("<", "DESC") } else { (">", "ASC") });
        let cursor = self.request.cursor(|key| key.parse::<i64>().ok())?;
        let Self { sql, params, .. } = self.when(&format!("{key} {sign} ?"), cursor);
        let mut statement = connection.prepare_cached(&format!("{sql} ORDER BY {key} {order}"))?;
        let rows = statement
            .query_map(params_from_iter(params), |row| Ok((row.get::<_, i64>(key)?.to_string(), item(row)?)))?;
        Ok(Page::new(rows.take(limit + 1).collect::<rusqlite::Result<_>>()?, limit))
    }
}
