//! What the pages of `report` and `history` share: the frame, the colours, and saving.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use same_file::is_same_file;

pub use crate::output::visible as text;
use crate::parts::{PartId, PartKind};

const STYLE: &str = include_str!("style.css");
/// Nothing may run or be fetched, whatever the prompt holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// The golden angle keeps neighbours far apart in hue, however many there are.
const HUE_STEP: f64 = 137.508;
const FIRST_HUE: f64 = 250.0;
/// A longer table starts folded, so that what follows it can be found.
const OPEN_ROWS: usize = 40;

/// A whole page. Each section has a title, which is also its anchor.
pub fn page(title: &str, summary: Markup, sections: &[(&str, Markup)]) -> String {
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
                nav { @for (name, _) in sections { a href={ "#" (name.to_lowercase()) } { (name) } } }
                main {
                    h1 { (text(title)) }
                    (summary)
                    @for (name, body) in sections {
                        section id=(name.to_lowercase()) { h2 { (name) } (body) }
                    }
                }
            }
        }
    };
    markup.into_string() + "\n"
}

/// With commas between thousands.
pub fn number(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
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
pub fn table(headings: &[&str], rows: &[Markup]) -> Markup {
    let table = html! {
        div.scroll { table {
            thead { tr { @for heading in headings {
                @match heading.strip_prefix('>') {
                    Some(heading) => th.n { (heading) },
                    None => th { (heading) },
                }
            } } }
            tbody { @for row in rows { tr { (row) } } }
        } }
    };
    match rows.len() > OPEN_ROWS {
        true => html! { details { summary { (rows.len()) " rows" } (table) } },
        false => table,
    }
}

/// Guides and modules each have a hue. The other parts are greys.
pub struct Palette(HashMap<PartId, f64>);

impl Palette {
    pub fn new<'a>(parts: impl IntoIterator<Item = &'a PartId>) -> Self {
        let (guides, others): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|id| id.kind == PartKind::Guide);
        let modules = others.into_iter().filter(|id| id.kind == PartKind::Module);
        let hues = (0..).map(|step| (FIRST_HUE + f64::from(step) * HUE_STEP) % 360.0);
        Self(
            guides
                .into_iter()
                .chain(modules)
                .cloned()
                .zip(hues)
                .collect(),
        )
    }

    /// The variables from which the class `paint` mixes a part's colours.
    pub fn style(&self, id: &PartId) -> String {
        match (self.0.get(id), id.kind) {
            (Some(hue), _) => format!("--h:{hue:.0};"),
            (None, PartKind::Core) => "--c:0;".to_owned(),
            (None, PartKind::Index) => "--c:0;--l:.09;".to_owned(),
            (None, _) => "--c:0;--l:-.08;".to_owned(),
        }
    }

    /// A part's name on its colour.
    pub fn chip(&self, id: &PartId) -> Markup {
        html! { span.chip.paint style=(self.style(id)) { (text(&id.name)) } }
    }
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
