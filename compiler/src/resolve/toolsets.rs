//! Each toolset's tools, what they require, and the words that bring them.

use super::intents::phrases;
use super::names::Lookup;
use super::settings::written_or;
use crate::diagnostic::{Reporter, quoted};
use crate::input::manifest::Manifest;
use crate::input::tool_list::ToolList;
use crate::ir::{Guide, Toolset};

pub(super) fn resolve(
    manifest: &Manifest,
    lists: Vec<Option<ToolList>>,
    guides: &[Guide],
    report: &mut Reporter,
) -> Vec<Toolset> {
    let known = Lookup::new("guide", guides.iter().map(|guide| &guide.name));
    let mut toolsets = Vec::new();
    for ((name, keys), list) in manifest.toolsets.iter().zip(lists) {
        let required = keys
            .requires
            .iter()
            .filter_map(|name| Some(&guides[known.find(name, report)?]));
        let requires = required
            .flat_map(|guide| guide.requires.iter().copied().chain([guide.id]))
            .collect();
        let Some(list) = list.filter(|_| report.is_phrase("name", name, &name.span)) else {
            continue;
        };
        if list.tools.is_empty() {
            report.error(
                &keys.file.span,
                format!("toolset {} has no tools", quoted(name)),
            );
        }
        toolsets.push(Toolset {
            name: name.clone(),
            summary: written_or(&keys.summary, ""),
            list,
            requires,
            keywords: phrases("keyword", &keys.keywords, report),
            examples: keys
                .examples
                .iter()
                .map(|example| example.value.clone())
                .collect(),
        });
    }
    toolsets
}
