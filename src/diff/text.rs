//! A diff for a terminal.

use std::io::{self, Write};

use promptfold_build::printable;

use super::comparison::{Diff, TOKENIZER_CHANGED};
use super::sizes::Change;
use crate::output::{Out, Table};
use crate::revision::Outcome;
use crate::words::placed;

/// With a longer list of names, each routing change gets three lines in place of a row.
const WIDEST_COLUMN: usize = 40;

pub fn write(diff: &Diff, out: &mut Out) -> io::Result<()> {
    let base = &diff.base;
    let revision = format!("{} ({})", printable(base.revision), base.commit.short_id);
    if let Outcome::Marked(mark) = &base.outcome {
        writeln!(
            out,
            "{revision} {}, so these are the working tree's tokens alone.",
            mark.predicate()
        )?;
        for fault in mark.faults() {
            writeln!(out, "  {fault}")?;
        }
        return write_sizes(diff, out);
    }
    writeln!(out, "Tokens, from {revision} to the working tree.")?;
    if diff.tokenizer_changed {
        writeln!(out, "{TOKENIZER_CHANGED}")?;
    }
    write_sizes(diff, out)?;
    write_titles(diff, out)?;
    write_moves(diff, out)?;
    write_routing(diff, out)
}

fn write_sizes(diff: &Diff, out: &mut Out) -> io::Result<()> {
    let table_of = |what: &str, rows: &[Change<String>]| {
        let mut table = Table::new([what, ">before", ">after", ">change", ">", ""]);
        for row in rows {
            table.row([row.what.clone()].into_iter().chain(diff.cells(row)));
        }
        table
    };
    let (parts, tools) = (diff.part_rows(), diff.tool_rows());
    let mut table = table_of("part", &parts);
    if !parts.is_empty() {
        table.row([""]);
    }
    for total in diff.total_rows() {
        let verdict = total.over_limit.then(|| "over the limit".to_owned());
        let cells = diff.cells(&total.change()).into_iter().chain(verdict);
        table.row([total.name.to_owned()].into_iter().chain(cells));
    }
    write!(out, "\n{table}")?;
    if let Some(remark) = diff.unchanged() {
        writeln!(out, "\n{remark}")?;
    }
    match tools.is_empty() {
        true => Ok(()),
        false => write!(out, "\n{}", table_of("tool", &tools)),
    }
}

fn write_titles(diff: &Diff, out: &mut Out) -> io::Result<()> {
    if diff.new_titles.is_empty() {
        return Ok(());
    }
    let mut table = Table::new([">line", "new title", "is in"]);
    for new in &diff.new_titles {
        table.row([
            &placed(new.file, new.line),
            new.title,
            &new.owner().to_string(),
        ]);
    }
    write!(out, "\n{table}")
}

fn write_moves(diff: &Diff, out: &mut Out) -> io::Result<()> {
    if diff.moved.is_empty() {
        writeln!(out, "\nNo line moved between parts.")?;
    }
    for moved in &diff.moved {
        let [from, to] = moved.owners().map(|id| printable(&id.to_string()));
        writeln!(out, "\nMoved from {from} to {to}, now {}:", moved.place())?;
        for line in &moved.lines {
            writeln!(
                out,
                "{:>6}  {}",
                line.line.map(|it| it.to_string()).unwrap_or_default(),
                printable(line.text)
            )?;
        }
    }
    Ok(())
}

fn write_routing(diff: &Diff, out: &mut Out) -> io::Result<()> {
    writeln!(out, "\n{}", diff.routing.summary())?;
    if diff.routing.changed.is_empty() {
        return Ok(());
    }
    let changes = diff.routing.shown().into_iter();
    let changes = Vec::from_iter(changes.map(|it| (it, it.sides("(none)", str::to_owned))));
    let mut sides = changes.iter().flat_map(|(_, sides)| sides);
    if sides.any(|side| side.chars().count() > WIDEST_COLUMN) {
        return changes.iter().try_for_each(|(change, [before, after])| {
            let [request, before, after] = [&change.request, before, after].map(|it| printable(it));
            writeln!(
                out,
                "\n{}: {request}\n  before: {before}\n  after:  {after}",
                change.kind
            )
        });
    }
    let mut table = Table::new(["kind", "before", "after", "request"]);
    for (change, [before, after]) in &changes {
        table.row([change.kind, before, after, &change.request]);
    }
    write!(out, "\n{table}")
}
