//! A diff for a pull request. The user's text is always code, so it cannot format, link or mention.

use std::io::{self, Write};

use promptfold_build::printable;

use super::comparison::{Diff, TOKENIZER_CHANGED};
use super::sizes::Change;
use crate::output::{Out, visible};
use crate::revision::Outcome;
use crate::words::placed;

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
    let table_of = |what: &str, rows: &[Change<String>]| {
        let mut table = format!("| {what} | Before | After | Change | |\n|---|--:|--:|--:|--:|");
        for row in rows {
            table += &format!(
                "\n| {} | {} |",
                cell(&row.what),
                diff.cells(row).join(" | ")
            );
        }
        table
    };
    writeln!(out, "\n{}", table_of("Tokens", &diff.part_rows()))?;
    for total in diff.total_rows() {
        let cells = diff.cells(&total.change()).join(" | ");
        writeln!(out, "| **{}** | {cells} |", total.name)?;
    }
    if let Some(remark) = diff.unchanged() {
        writeln!(out, "\n{remark}")?;
    }
    let tools = diff.tool_rows();
    match tools.is_empty() {
        true => Ok(()),
        false => write_folded(&table_of("Tool", &tools), tools.len(), out),
    }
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
            new.file
                .map_or(new.line.to_string(), |_| cell(&placed(new.file, new.line))),
            cell(new.title),
            cell(&new.owner().to_string())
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
        let [from, to] = moved.owners().map(|id| code(&id.to_string()));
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
    let mut table = "| Kind | Request | Before | After |\n|---|---|---|---|".to_owned();
    for change in diff.routing.shown() {
        let [before, after] = change.sides("none", cell);
        let request = cell(&change.request);
        table += &format!("\n| {} | {request} | {before} | {after} |", change.kind);
    }
    write_folded(&table, diff.routing.shown().len(), out)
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
