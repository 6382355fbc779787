//! `--max-growth`. Each total is judged alone, so that a shrinking guide cannot pay for a growing core.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::sizes::{Change, relative};
use crate::arguments;
use crate::parts::Totals;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Tokens(usize),
    Percent(f64),
}

impl Limit {
    fn is_passed(self, before: usize, after: usize) -> bool {
        let growth = after.saturating_sub(before);
        match self {
            Self::Tokens(limit) => growth > limit,
            Self::Percent(limit) => growth > 0 && growth as f64 * 100.0 / before as f64 > limit,
        }
    }
}

impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let limit = match text.strip_suffix('%') {
            Some(percent) => arguments::amount(percent).ok().map(Self::Percent),
            None => text.parse().ok().map(Self::Tokens),
        };
        limit.ok_or("expected tokens, such as 200, or a percentage, such as 5%")
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tokens(limit) => write!(f, "{limit}"),
            Self::Percent(limit) => write!(f, "{limit}%"),
        }
    }
}

#[derive(Serialize)]
pub struct Total {
    pub name: &'static str,
    pub before: Option<usize>,
    pub after: usize,
    pub over_limit: bool,
}

impl Total {
    pub fn change(&self) -> Change<&str> {
        Change {
            what: self.name,
            before: self.before,
            after: Some(self.after),
        }
    }

    pub fn excess(&self, limit: Limit) -> String {
        let (name, before, after) = (self.name, self.before.unwrap_or(0), self.after);
        let growth = match limit {
            Limit::Percent(_) if before > 0 => relative(before, after),
            _ => crate::words::signed(before, after),
        };
        format!(
            "`{name}` went from {before} to {after} tokens ({growth}, and the limit is {limit})"
        )
    }
}

fn named(totals: Totals) -> [(&'static str, usize); 4] {
    [
        ("always sent", totals.always_sent),
        ("always sent + index", totals.with_index),
        ("all parts", totals.all_parts),
        ("always sent + index + fixed tools", totals.with_tools),
    ]
}

/// The last total is there only if a revision has tools.
pub fn totals(
    before: Option<Totals>,
    after: Totals,
    has_tools: bool,
    limit: Option<Limit>,
) -> Vec<Total> {
    let total = |(place, (name, after)): (usize, _)| {
        let before = before.map(|totals| named(totals)[place].1);
        let judged = limit.zip(before);
        Total {
            name,
            before,
            after,
            over_limit: judged.is_some_and(|(limit, before)| limit.is_passed(before, after)),
        }
    };
    let totals = named(after).into_iter().enumerate().map(total);
    totals.take(3 + usize::from(has_tools)).collect()
}
