//! The rows of the tables of sizes, which the terminal and Markdown share.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::parts::{self, PartId, PartKind, Sizes};
use crate::words::{self, counted, shortlist};

/// A table shows this many of the largest changes, and sums the rest.
const MOST_ROWS: usize = 30;

/// In tokens. A side without the thing has `None`.
#[derive(Clone, Serialize)]
pub struct Change<T> {
    #[serde(flatten)]
    pub what: T,
    pub before: Option<usize>,
    pub after: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ToolId {
    toolset: Option<String>,
    name: String,
}

impl<T> Change<T> {
    /// Before, after, and the change in tokens and in percent.
    pub fn cells(&self, has_base: bool) -> [String; 4] {
        let (from, to) = (self.before.unwrap_or(0), self.after.unwrap_or(0));
        let (change, relative) = match (self.before, self.after) {
            _ if !has_base => Default::default(),
            (None, _) => (words::signed(from, to), "new".to_owned()),
            (_, None) => (words::signed(from, to), "removed".to_owned()),
            _ => (words::signed(from, to), relative(from, to)),
        };
        let (before, after) = (words::cell(self.before), words::cell(self.after));
        [before, after, change, relative]
    }
}

/// A change in percent, or nothing if there is none or it starts from zero.
pub fn relative(before: usize, after: usize) -> String {
    match before == after || before == 0 {
        true => String::new(),
        false => format!("{:+.1}%", (after as f64 / before as f64 - 1.0) * 100.0),
    }
}

/// Every part of either revision. The fixed tools are among the [`tools`].
pub fn parts(before: Option<&Sizes>, after: &Sizes) -> Vec<Change<PartId>> {
    let ids = parts::union([after].into_iter().chain(before)).into_iter();
    let changes = ids
        .filter(|id| id.kind != PartKind::FixedTools)
        .map(|id| Change {
            what: id.clone(),
            before: before.and_then(|sizes| sizes.tokens(id)),
            after: after.tokens(id),
        });
    changes.collect()
}

pub fn tools(before: Option<&Sizes>, after: &Sizes) -> Vec<Change<ToolId>> {
    let mut tokens = BTreeMap::<ToolId, [Option<usize>; 2]>::new();
    for (side, sizes) in [before, Some(after)].into_iter().enumerate() {
        for tool in sizes.into_iter().flat_map(|sizes| &sizes.schemas) {
            let (toolset, name) = (tool.toolset.clone(), tool.name.clone());
            tokens.entry(ToolId { toolset, name }).or_default()[side] = Some(tool.tokens);
        }
    }
    let changes = tokens.into_iter().map(|(what, [before, after])| Change {
        what,
        before,
        after,
    });
    changes.collect()
}

pub fn part_rows(parts: &[Change<PartId>]) -> Vec<Change<String>> {
    rows(parts, "other part", PartId::to_string, |id| {
        id.kind != PartKind::Skill
    })
}

/// A toolset that came or went as a whole has its row among the parts, and none here.
pub fn tool_rows(tools: &[Change<ToolId>], parts: &[Change<PartId>]) -> Vec<Change<String>> {
    let toolsets = parts.iter().filter(|it| it.what.kind == PartKind::Toolset);
    let stayed = toolsets.filter(|it| it.before.is_some() && it.after.is_some());
    let stayed: HashSet<&String> = stayed.map(|it| &it.what.name).collect();
    let tools = tools
        .iter()
        .filter(|it| it.what.toolset.iter().all(|it| stayed.contains(it)));
    let name = |ToolId { toolset, name }: &ToolId| {
        format!("{name} ({})", toolset.as_deref().unwrap_or("fixed"))
    };
    rows(tools, "other tool", name, |id| id.toolset.is_none())
}

/// Those that changed. A folder of new skills or a new server must not crowd out what `matters` more.
fn rows<'a, T: 'a>(
    all: impl IntoIterator<Item = &'a Change<T>>,
    noun: &str,
    name: impl Fn(&T) -> String,
    matters: impl Fn(&T) -> bool,
) -> Vec<Change<String>> {
    let changed = all.into_iter().filter(|it| it.before != it.after).collect();
    let (shown, others) = shortlist(changed, MOST_ROWS, |it| {
        let change = it.before.unwrap_or(0).abs_diff(it.after.unwrap_or(0));
        let is_resized = it.before.is_some() && it.after.is_some();
        (is_resized || matters(&it.what), change)
    });
    let sum = |side: fn(&Change<T>) -> Option<usize>| {
        others.iter().filter_map(|it| side(it)).reduce(|a, b| a + b)
    };
    let rest = (!others.is_empty()).then(|| Change {
        what: counted(others.len(), noun),
        before: sum(|it| it.before),
        after: sum(|it| it.after),
    });
    let shown = shown.iter().map(|it| Change {
        what: name(&it.what),
        before: it.before,
        after: it.after,
    });
    shown.chain(rest).collect()
}
