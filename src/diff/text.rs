//! A diff for a terminal.

use std::io::{self, Write};

use promptfold_build::printable;

use super::routing::Selected;
use super::{Diff, TOKENIZER_CHANGED};
use crate::output::{Out, Table};
use crate::revision::Outcome;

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
    let (changed, remark) = diff.changed_parts();
    let mut table = Table::new(["part", ">before", ">after", ">change", ">", ""]);
    for part in &changed {
        table.row(
            [part.id.name.clone()]
                .into_iter()
                .chain(diff.cells(part.before, part.after)),
        );
    }
    if !changed.is_empty() {
        table.row([""]);
    }
    for total in &diff.totals {
        let cells = diff.cells(total.before, Some(total.after));
        let verdict = total.over_limit.then(|| "over the limit".to_owned());
        table.row(
            [total.name.to_owned()]
                .into_iter()
                .chain(cells)
                .chain(verdict),
        );
    }
    write!(out, "\n{table}")?;
    remark.map_or(Ok(()), |remark| writeln!(out, "\n{remark}"))
}

fn write_titles(diff: &Diff, out: &mut Out) -> io::Result<()> {
    if diff.new_titles.is_empty() {
        return Ok(());
    }
    let mut table = Table::new([">line", "new title", "is in"]);
    for new in &diff.new_titles {
        table.row([&new.line.to_string(), new.title, new.owner]);
    }
    write!(out, "\n{table}")
}

fn write_moves(diff: &Diff, out: &mut Out) -> io::Result<()> {
    if diff.moved.is_empty() {
        writeln!(out, "\nNo line moved between parts.")?;
    }
    for moved in &diff.moved {
        let (from, to) = (printable(&moved.from), printable(moved.to));
        writeln!(out, "\nMoved from {from} to {to}, now {}:", moved.place())?;
        for line in &moved.lines {
            writeln!(out, "{:>6}  {}", line.line, printable(line.text))?;
        }
    }
    Ok(())
}

fn write_routing(diff: &Diff, out: &mut Out) -> io::Result<()> {
    writeln!(out, "\n{}", diff.routing.summary())?;
    if diff.routing.changed.is_empty() {
        return Ok(());
    }
    let names = |selected: &Selected| match selected.is_empty() {
        true => "(none)".to_owned(),
        false => Vec::from_iter(selected.iter().cloned()).join(", "),
    };
    let mut table = Table::new(["kind", "before", "after", "request"]);
    for change in &diff.routing.changed {
        table.row([
            change.kind,
            &names(&change.before),
            &names(&change.after),
            &change.request,
        ]);
    }
    write!(out, "\n{table}")
}
