//! A diff for a pull request. The user's text is always code, so it cannot format, link or mention.

use std::io::{self, Write};

use promptfold_build::printable;

use super::routing::Selected;
use super::{Diff, TOKENIZER_CHANGED};
use crate::output::{Out, visible};
use crate::revision::Outcome;

/// A longer block is folded.
const OPEN_LINES: usize = 20;

pub fn write(diff: &Diff, out: &mut Out) -> io::Result<()> {
    let base = &diff.base;
    let revision = format!("{} ({})", code(base.revision), base.commit.short_id);
    writeln!(out, "### Prompt changes since {revision}")?;
    if let Outcome::Marked(mark) = &base.outcome {
        writeln!(
            out,
            "\n**That revision {}**, so these are the new tokens alone.",
            mark.predicate()
        )?;
        if !mark.faults().is_empty() {
            write_block(mark.faults(), out)?;
        }
        return write_sizes(diff, out);
    }
    for excess in diff.excesses() {
        writeln!(out, "\n**Over the limit:** {excess}.")?;
    }
    if diff.tokenizer_changed {
        writeln!(out, "\n{TOKENIZER_CHANGED}")?;
    }
    write_sizes(diff, out)?;
    write_titles(diff, out)?;
    write_moves(diff, out)?;
    write_routing(diff, out)
}

fn write_sizes(diff: &Diff, out: &mut Out) -> io::Result<()> {
    let (changed, remark) = diff.changed_parts();
    writeln!(
        out,
        "\n| Tokens | Before | After | Change | |\n|---|--:|--:|--:|--:|"
    )?;
    for part in changed {
        let cells = diff.cells(part.before, part.after).join(" | ");
        writeln!(out, "| {} | {cells} |", cell(&part.id.name))?;
    }
    for total in &diff.totals {
        let cells = diff.cells(total.before, Some(total.after)).join(" | ");
        writeln!(out, "| **{}** | {cells} |", total.name)?;
    }
    remark.map_or(Ok(()), |remark| writeln!(out, "\n{remark}"))
}

fn write_titles(diff: &Diff, out: &mut Out) -> io::Result<()> {
    if diff.new_titles.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n#### New titles")?;
    let mut table = "| Line | Title | Is in |\n|--:|---|---|".to_owned();
    for new in &diff.new_titles {
        table += &format!(
            "\n| {} | {} | {} |",
            new.line,
            cell(new.title),
            cell(new.owner)
        );
    }
    write_folded(&table, diff.new_titles.len(), out)
}

fn write_moves(diff: &Diff, out: &mut Out) -> io::Result<()> {
    writeln!(out, "\n#### Moved lines")?;
    if diff.moved.is_empty() {
        writeln!(out, "\nNo line moved between parts.")?;
    }
    for moved in &diff.moved {
        let (from, to) = (code(&moved.from), code(moved.to));
        writeln!(out, "\nFrom {from} to {to}, now {}:", moved.place())?;
        let lines: Vec<String> = moved.lines.iter().map(|line| visible(line.text)).collect();
        write_block(&lines, out)?;
    }
    Ok(())
}

fn write_routing(diff: &Diff, out: &mut Out) -> io::Result<()> {
    writeln!(out, "\n#### Routing\n\n{}", diff.routing.summary())?;
    if diff.routing.changed.is_empty() {
        return Ok(());
    }
    let names = |selected: &Selected| match selected.is_empty() {
        true => "none".to_owned(),
        false => Vec::from_iter(selected.iter().map(|name| cell(name))).join(", "),
    };
    let mut table = "| Kind | Request | Before | After |\n|---|---|---|---|".to_owned();
    for change in &diff.routing.changed {
        let (before, after) = (names(&change.before), names(&change.after));
        let request = cell(&change.request);
        table += &format!("\n| {} | {request} | {before} | {after} |", change.kind);
    }
    write_folded(&table, diff.routing.changed.len(), out)
}

fn write_block(lines: &[String], out: &mut Out) -> io::Result<()> {
    let text = lines.join("\n");
    let fence = fence(&text, 3);
    write_folded(&format!("{fence}text\n{text}\n{fence}"), lines.len(), out)
}

fn write_folded(block: &str, lines: usize, out: &mut Out) -> io::Result<()> {
    match lines > OPEN_LINES {
        true => writeln!(
            out,
            "\n<details><summary>Show all {lines}</summary>\n\n{block}\n\n</details>"
        ),
        false => writeln!(out, "\n{block}"),
    }
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str) -> String {
    let text = printable(text);
    let fence = fence(&text, 1);
    match text.is_empty() || fence.len() > 1 {
        true => format!("{fence} {text} {fence}"),
        false => format!("{fence}{text}{fence}"),
    }
}

fn cell(text: &str) -> String {
    if !text.contains("\\|") {
        return code(text).replace('|', "\\|");
    }
    // Renderers disagree on whether `\\|` ends a cell, but all read character references alike.
    let escape = |c: char| match c.is_ascii_punctuation() {
        true => format!("&#{};", u32::from(c)),
        false => c.to_string(),
    };
    format!(
        "<code>{}</code>",
        printable(text).chars().map(escape).collect::<String>()
    )
}
