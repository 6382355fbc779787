//! The prompt file, with each line under its owner's name and colour.

use maud::{Markup, html};

use super::data::{Report, Run};
use crate::html::{Palette, text};
use crate::parts::PartKind;
use crate::words::placed;

impl Run<'_> {
    pub fn anchor(&self) -> String {
        format!("line-{}", self.id)
    }

    pub fn range(&self) -> String {
        let lines = match self.lines.len() {
            0 | 1 => self.first_line.to_string(),
            count => format!("{}–{}", self.first_line, self.first_line + count - 1),
        };
        placed(self.file, lines)
    }
}

pub fn section(report: &Report, palette: &Palette) -> Option<Markup> {
    report.runs.first()?;
    Some(html! {
        p { "Plain lines are the core, which every request gets. A guide's lines are sent only with that guide. The strip is the file from top to bottom." }
        div.map {
            @for run in &report.runs {
                @let name = text(&run.owner.to_string());
                a.paint href={ "#" (run.anchor()) } title={ (name) ": " (run.range()) } tabindex="-1"
                    style={ (palette.style(&run.owner)) "flex:" (run.lines.len()) } { i { (name) } }
            }
        }
        @for run in &report.runs {
            div.run.paint.core[run.owner.kind == PartKind::Core] id=(run.anchor()) style=(palette.style(&run.owner)) {
                header { (palette.chip(&run.owner)) " " small.whole { (run.range()) } }
                ol start=(run.first_line) { @for line in &run.lines { li { (text(line)) } } }
            }
        }
    })
}
