//! The page around the chart.

use maud::{Markup, html};

use super::chart;
use super::walk::History;
use crate::html::{self, Palette, number, table, text};

pub fn page(manifest: &str, history: &History) -> String {
    let palette = Palette::new(history.parts());
    let sized = history.sized();
    let commits_label = match (history.commits.len(), history.truncated) {
        (1, _) => "commit",
        (_, true) => "latest commits",
        _ => "commits",
    };
    let summary = html! {
        @if let Some((commit, sizes)) = sized.last() {
            (html::figures(&[
                (sizes.totals.all_parts, &format!("tokens in all parts at {}", commit.short_id)),
                (sizes.totals.always_sent, "tokens always sent"),
                (history.commits.len(), commits_label),
            ]))
        }
        @if let Some(remark) = history.cut_short() { p { (remark) } }
    };
    let sections = [
        ("Tokens", chart::chart(history, &palette)),
        ("Commits", commits(history)),
        ("Parts", parts(history, &palette)),
    ];
    html::page(&format!("Prompt history: {manifest}"), summary, &sections)
}

fn cell(tokens: Option<usize>) -> Markup {
    html! { td.n { (tokens.map_or("–".to_owned(), number)) } }
}

fn commits(history: &History) -> Markup {
    let points = history.commits.iter().zip(history.changes());
    let rows = points.map(|(point, change)| {
        let totals = point.sizes().map(|sizes| sizes.totals);
        html! {
            td { code { (point.commit.short_id) } }
            td.whole { (point.commit.date) }
            (cell(totals.map(|totals| totals.always_sent)))
            (cell(totals.map(|totals| totals.all_parts)))
            td.n { (change) }
            td.long {
                (text(&point.commit.subject))
                @if let Some(mark) = point.mark() {
                    div.alarm {
                        "✕ " (mark.predicate())
                        @if let Some(fault) = mark.faults().first() { ": " code { (fault) } }
                    }
                }
            }
        }
    });
    let headings = [
        "Commit",
        "Date",
        ">Always sent",
        ">All parts",
        ">Change",
        "Subject",
    ];
    table(&headings, &rows.collect::<Vec<_>>())
}

fn parts(history: &History, palette: &Palette) -> Markup {
    let sized = history.sized();
    let commits: Vec<String> = sized
        .iter()
        .map(|(commit, _)| format!(">{}", commit.short_id))
        .collect();
    let headings: Vec<&str> = ["Part"]
        .into_iter()
        .chain(commits.iter().map(String::as_str))
        .collect();
    let rows = history.parts().into_iter().map(|id| {
        html! {
            td { (palette.chip(id)) }
            @for (_, sizes) in &sized { (cell(sizes.tokens(id))) }
        }
    });
    table(&headings, &rows.collect::<Vec<_>>())
}
