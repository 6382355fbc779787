//! `--max-growth`. Each total is judged alone, so that a shrinking guide cannot pay for a growing core.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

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
    pub fn excess(&self, limit: Limit) -> String {
        let (name, before, after) = (self.name, self.before.unwrap_or(0), self.after);
        let growth = match limit {
            Limit::Percent(_) if before > 0 => relative(before, after),
            _ => crate::parts::signed(before, after),
        };
        format!(
            "`{name}` went from {before} to {after} tokens ({growth}, and the limit is {limit})"
        )
    }
}

pub fn totals(before: Option<Totals>, after: Totals, limit: Option<Limit>) -> Vec<Total> {
    let total = |(place, (name, after)): (usize, _)| {
        let before = before.map(|totals| totals.named()[place].1);
        let judged = limit.zip(before);
        Total {
            name,
            before,
            after,
            over_limit: judged.is_some_and(|(limit, before)| limit.is_passed(before, after)),
        }
    };
    after.named().into_iter().enumerate().map(total).collect()
}

/// A change in percent, or nothing if there is none or it starts from zero.
pub fn relative(before: usize, after: usize) -> String {
    match before == after || before == 0 {
        true => String::new(),
        false => format!("{:+.1}%", (after as f64 / before as f64 - 1.0) * 100.0),
    }
}
