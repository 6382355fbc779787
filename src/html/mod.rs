//! What the pages of `report` and `history` share: the frame, the colours, and saving.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use same_file::is_same_file;

pub use crate::output::visible as text;
use crate::parts::{PartId, PartKind};
use crate::words::{number, shortlist};

const STYLE: &str = include_str!("style.css");
/// Nothing may run or be fetched, whatever the prompt holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// The golden angle keeps neighbours far apart in hue, however many there are.
const HUE_STEP: f64 = 137.508;
const FIRST_HUE: f64 = 250.0;
/// A table of over twice as many rows folds those after these, so that what follows it can be found.
const OPEN_ROWS: usize = 20;

/// A whole page. Each section has a title, which is also its anchor. One without a body is left out.
pub fn page(title: &str, summary: Markup, sections: &[(&str, Option<Markup>)]) -> String {
    let sections = || {
        sections
            .iter()
            .filter_map(|(name, body)| Some((name, body.as_ref()?)))
    };
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (text(title)) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                nav { @for (name, _) in sections() { a href={ "#" (name.to_lowercase()) } { (name) } } }
                main {
                    h1 { (text(title)) }
                    (summary)
                    @for (name, body) in sections() {
                        section id=(name.to_lowercase()) { h2 { (name) } (body) }
                    }
                }
            }
        }
    };
    markup.into_string() + "\n"
}

/// A change with its sign, or nothing if there is none.
pub fn signed(change: i64) -> String {
    match change.signum() {
        0 => String::new(),
        sign => {
            (if sign > 0 { "+" } else { "−" }).to_owned() + &number(change.unsigned_abs() as usize)
        }
    }
}

/// A CSS length.
pub fn share(part: usize, whole: usize) -> String {
    format!("{:.2}%", part as f64 * 100.0 / whole.max(1) as f64)
}

/// Headline numbers, each with what it counts.
pub fn figures(figures: &[(usize, &str)]) -> Markup {
    html! { ul.figures { @for (value, label) in figures { li { b { (number(*value)) } " " (label) } } } }
}

/// A heading that starts with `>` aligns to the right, as its cells of class `n` do.
pub fn whole_table(headings: &[impl AsRef<str>], rows: impl Iterator<Item = Markup>) -> Markup {
    html! {
        div.scroll tabindex="0" { table {
            thead { tr { @for heading in headings {
                @match heading.as_ref().strip_prefix('>') {
                    Some(heading) => th.n { (heading) },
                    None => th { (heading.as_ref()) },
                }
            } } }
            tbody { @for row in rows { tr { (row) } } }
        } }
    }
}

/// The same, folded if it is long.
pub fn table(headings: &[impl AsRef<str>], rows: impl Iterator<Item = Markup>) -> Markup {
    folded(rows.collect(), |rows| {
        whole_table(headings, rows.into_iter())
    })
}

/// Reorders a table that will be folded, so that the rows with the largest keys stay open.
pub fn largest_open<T, K: Ord>(rows: Vec<T>, key: impl Fn(&T) -> K) -> impl Iterator<Item = T> {
    let is_folded = rows.len() > 2 * OPEN_ROWS;
    let (open, more) = shortlist(rows, if is_folded { OPEN_ROWS } else { usize::MAX }, key);
    open.into_iter().chain(more)
}

/// The first rows, and the others behind a fold if they are many.
pub fn folded(mut rows: Vec<Markup>, frame: impl Fn(Vec<Markup>) -> Markup) -> Markup {
    if rows.len() <= 2 * OPEN_ROWS {
        return frame(rows);
    }
    let more = rows.split_off(OPEN_ROWS);
    html! { (frame(rows)) details { summary { (number(more.len())) " more" } (frame(more)) } }
}

/// Keywords or patterns, each in a box.
pub fn words(words: &[impl AsRef<str>]) -> Markup {
    html! { @for word in words { code.word { (text(word.as_ref())) } " " } }
}

/// What can come on demand has a hue. The other parts are greys.
pub struct Palette(HashMap<PartId, f64>);

impl Palette {
    pub fn new<'a>(parts: impl Iterator<Item = &'a PartId>) -> Self {
        use PartKind::{Guide, Module, Skill, Toolset};
        let parts = parts.filter(|id| matches!(id.kind, Guide | Skill | Module | Toolset));
        let mut parts = Vec::from_iter(parts.cloned());
        parts.sort_by_key(|id| id.kind);
        let hues = (0..).map(|step| (FIRST_HUE + f64::from(step) * HUE_STEP) % 360.0);
        Self(parts.into_iter().zip(hues).collect())
    }

    /// The variables from which the class `paint` mixes a part's colours.
    pub fn style(&self, id: &PartId) -> String {
        if let Some(hue) = self.0.get(id) {
            return format!("--h:{hue:.0};");
        }
        let style = match id.kind {
            PartKind::Core => "--c:0;",
            PartKind::Index => "--c:0;--l:.09;",
            PartKind::Tail => "--c:0;--l:-.08;",
            PartKind::Frame => "--c:.035;--h:150;--l:-.04;",
            // Tinted greys, for the rest and for what stands for many parts.
            PartKind::FixedTools | PartKind::Tool | PartKind::Toolset => {
                "--c:.035;--h:240;--l:-.04;"
            }
            PartKind::Mention | PartKind::Skill => "--c:.035;--h:330;--l:.04;",
            PartKind::Guide | PartKind::Module => "--c:.035;--h:80;--l:.04;",
        };
        style.to_owned()
    }

    /// A part's name on its colour.
    pub fn chip(&self, id: &PartId) -> Markup {
        chip(&text(&id.to_string()), &self.style(id))
    }
}

pub fn chip(name: &str, style: &str) -> Markup {
    html! { span.chip.paint style=(style) { (name) } }
}

/// Writes the page, unless the path is one of the prompt's own files under any name.
pub fn save(page: &str, path: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    // Comparing opens the files, which would block on a pipe.
    let is_same = |input: &Path| input.is_file() && is_same_file(input, path).unwrap_or(false);
    // Of a folder of skills, the prompt has only the Markdown.
    let real = path.canonicalize().unwrap_or_default();
    let is_markdown = real
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("md"));
    let holds = |folder: &Path| folder.canonicalize().is_ok_and(|it| real.starts_with(it));
    let is_input = |input: &PathBuf| is_same(input) || (is_markdown && holds(input));
    if path.is_file() && inputs.iter().any(is_input) {
        bail!(
            "will not overwrite {}, one of the prompt's own files; give -o another path",
            path.display()
        );
    }
    std::fs::write(path, page).with_context(|| format!("cannot write {}", path.display()))
}
