//! The page around the charts.

use maud::{Markup, html};

use super::chart::chart;
use super::series::Series;
use super::walk::{History, Point};
use crate::html::{self, Palette, largest_open, table, text, whole_table};
use crate::parts::{PartId, PartKind};
use crate::words::{number, signed};

pub fn page(manifest: &str, history: &History, series: &[Series]) -> String {
    let palette = Palette::new(series.iter().map(|part| part.id));
    let commits_label = match (history.commits.len(), history.truncated) {
        (1, _) => "commit",
        (_, true) => "latest commits",
        _ => "commits",
    };
    let summary = html! {
        @if let Some((commit, sizes)) = history.sized().last() {
            (html::figures(&[
                (sizes.totals.all_parts, &format!("tokens in all parts at {}", commit.short_id)),
                (sizes.totals.always_sent, "tokens always sent"),
                match sizes.has_tools() {
                    true => (sizes.totals.with_tools, "with the index and the fixed tools"),
                    false => (sizes.totals.with_index, "always sent + index"),
                },
                (history.commits.len(), commits_label),
            ]))
        }
        @if let Some(remark) = history.cut_short() { p { (remark) } }
    };
    let sections = [
        ("Tokens", Some(charts(history, series, &palette))),
        ("Commits", Some(commits(history, &palette))),
        ("Parts", parts(history, series, &palette)),
    ];
    html::page(&format!("Prompt history: {manifest}"), summary, &sections)
}

fn charts(history: &History, series: &[Series], palette: &Palette) -> Markup {
    if series.is_empty() {
        return html! { p.alarm { "None of these commits compiles, so there is nothing to draw." } };
    }
    let draw = |is_drawn: fn(&&Series) -> bool| {
        let series = series.iter().filter(is_drawn).collect();
        chart(&history.commits, series, palette)
    };
    let is_bulky = |id: &PartId| matches!(id.kind, PartKind::Skill | PartKind::FixedTools);
    html! {
        p {
            "Each part's tokens at each commit, oldest first."
            @if history.commits.iter().any(|point| point.mark().is_some()) {
                " A hatched column marked ✕ has no sizes; the list of commits says why."
            }
        }
        // Beside skills and tools, what matters most would be too thin to see.
        @if series.iter().any(|part| is_bulky(part.id)) {
            h3 { "Always paid" }
            (draw(|part| part.is_always_paid))
            h3 { "All parts" }
        }
        (draw(|part| part.id.kind != PartKind::FixedTools))
    }
}

fn cell(tokens: Option<usize>) -> String {
    tokens.map_or("–".to_owned(), number)
}

fn commits(history: &History, palette: &Palette) -> Markup {
    let columns = history.columns();
    let row = |point: &Point| {
        html! {
            td.commit {
                bdi { (text(&point.commit.subject)) }
                small { code { (point.commit.short_id) } " " span.whole { (point.commit.date) } }
            }
            td.n { @if let Some(step) = &point.step { (html::signed(step.change)) } }
            td.grew {
                @if let Some(most) = point.step.as_ref().and_then(|step| step.grew_most.as_ref()) {
                    (palette.chip(&most.id)) " " (html::signed(most.tokens as i64)) " "
                }
                @if let Some(since) = point.step.as_ref().and_then(|step| step.since()) { small.whole { (since) } }
                @if let Some(mark) = point.mark() {
                    div.alarm {
                        "✕ " (mark.predicate())
                        @if let Some(fault) = mark.faults().first() { ": " code { (fault) } }
                    }
                }
            }
            @for (heading, total) in &columns { td.n.total data-label=(heading.trim_start_matches('>')) { (cell(point.sizes().map(|sizes| total(&sizes.totals)))) } }
        }
    };
    let totals = columns.iter().map(|(heading, _)| *heading);
    let headings = ["Commit", ">Change", "Grew most"].into_iter().chain(totals);
    html! {
        p { "Latest first. The change is that of all parts together." }
        (whole_table(&Vec::from_iter(headings), history.commits.iter().rev().map(row)))
    }
}

fn parts(history: &History, series: &[Series], palette: &Palette) -> Option<Markup> {
    series.first()?;
    let (changed, steady): (Vec<_>, Vec<_>) = series.iter().partition(|it| it.has_changed());
    let sized = history.sized().into_iter().rev();
    let commits = sized.map(|(commit, _)| format!(">{}", commit.short_id));
    let headings = Vec::from_iter(["Part".to_owned()].into_iter().chain(commits));
    let row = |part: &Series| {
        html! {
            td { (palette.chip(part.id)) }
            @for (column, &tokens) in part.tokens.iter().enumerate().rev() {
                @let before = part.tokens[column.saturating_sub(1)];
                @if before == tokens {
                    td.n.soft { (cell(tokens)) }
                } @else {
                    td.n title=(signed(before.unwrap_or(0), tokens.unwrap_or(0))) { b { (cell(tokens)) } }
                }
            }
        }
    };
    let steady_row =
        |part: &Series| html! { td { (palette.chip(part.id)) } td.n { (number(part.largest())) } };
    Some(html! {
        @if !changed.is_empty() {
            p { "The tokens of the parts that changed, latest commit first. Each change is in bold." }
            (table(&headings, largest_open(changed, |part| part.movement()).map(row)))
        }
        @if !steady.is_empty() {
            h3 { "Parts that kept their size" }
            div.slim { (table(&["Part", ">Tokens"], largest_open(steady, |part| part.largest()).map(steady_row))) }
        }
    })
}
