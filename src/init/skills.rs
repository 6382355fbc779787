//! A manifest for a folder of Agent Skills. Their authors wrote them to be loaded on demand, so
//! each is a guide.

use std::path::Path;

use anyhow::ensure;
use serde_json::{Value, json};

use super::{unsaved, write};
use crate::output::Table;

pub struct SkillsDraft {
    pub manifest: String,
    pub json: Value,
    pub notes: String,
}

/// `folder` is as the manifest at `path` names it.
pub fn draft(folder: &str, path: &Path) -> anyhow::Result<SkillsDraft> {
    let manifest = write::skills(folder);
    let compiled = unsaved::compile(path, &manifest)?;
    let mut skills = compiled.sizes();
    skills.retain(|part| part.kind.is_guide());
    ensure!(!skills.is_empty(), "there is no SKILL.md under {folder}");

    let whole: usize = skills.iter().map(|skill| skill.tokens).sum();
    let least = compiled.prompt().request().render()?.tokens();
    let mut table = Table::new(["skill", ">tokens"]);
    for skill in &skills {
        table.row([&skill.name, &skill.tokens.to_string()]);
    }
    let guides = skills
        .iter()
        .map(|it| json!({ "name": it.name, "live": true, "tokens": it.tokens }));
    Ok(SkillsDraft {
        json: json!({ "manifest": manifest, "guides": guides.collect::<Value>(), "source_tokens": whole, "least_tokens": least }),
        notes: format!(
            "{table}\nThe skills hold {whole} tokens. A request that needs none gets an index of {least}."
        ),
        manifest,
    })
}
