//! A prompt in a few rows: what is always paid, and what comes on demand.

use std::collections::HashSet;

use promptfold::private::UnitId;
use promptfold::{Origin, Prompt};

use super::id::PartKind;
use super::sizes::{Schema, Sizes};
use crate::words::{counted, number, some_of};

pub struct Cost {
    pub what: String,
    pub tokens: usize,
    pub remark: String,
}

pub struct Costs {
    pub always_paid: Vec<Cost>,
    pub on_demand: Vec<Cost>,
}

impl Costs {
    pub fn of(prompt: &Prompt, sizes: &Sizes) -> Self {
        let totals = sizes.totals;
        let schemas = |is_fixed| {
            let is_wanted = move |tool: &&Schema| tool.toolset.is_none() == is_fixed;
            let tools = sizes.schemas.iter().filter(is_wanted);
            tools.map(|tool| (&*tool.name, tool.tokens)).collect()
        };
        let parts = |kind| {
            let parts = sizes.of_kind(kind);
            let parts = parts.filter(|part| !sizes.is_always_sent(&part.id));
            parts.map(|part| (&*part.id.name, part.tokens)).collect()
        };
        let always_sent = sizes.ids().filter(|id| sizes.is_always_sent(id));
        let always_sent = Cost {
            what: "always sent".to_owned(),
            tokens: totals.always_sent,
            remark: some_of(&Vec::from_iter(always_sent)),
        };
        let index = Cost {
            what: "index".to_owned(),
            tokens: totals.with_index - totals.always_sent,
            remark: match sizes.of_kind(PartKind::Skill).count() {
                0 => String::new(),
                all => format!(
                    "lists {} of {}",
                    listed_skills(prompt).len(),
                    counted(all, "skill")
                ),
            },
        };
        let always_paid = [always_sent, index].into_iter();
        let on_demand = [
            group("guide", parts(PartKind::Guide)),
            group("module", parts(PartKind::Module)),
            group("skill", parts(PartKind::Skill)),
            group("tool", schemas(false)),
        ];
        Self {
            always_paid: always_paid
                .chain(group("fixed tool", schemas(true)))
                .collect(),
            on_demand: on_demand.into_iter().flatten().collect(),
        }
    }

    /// Each list that has rows, with its title and its sum.
    pub fn lists(&self) -> impl Iterator<Item = (&'static str, usize, &[Cost])> {
        let lists = [
            ("Always paid", &self.always_paid),
            ("On demand", &self.on_demand),
        ];
        let lists = lists.into_iter().filter(|(_, rows)| !rows.is_empty());
        lists.map(|(title, rows)| (title, rows.iter().map(|row| row.tokens).sum(), &rows[..]))
    }
}

fn group(noun: &str, members: Vec<(&str, usize)>) -> Option<Cost> {
    let (largest, most) = members.iter().rev().max_by_key(|member| member.1)?;
    Some(Cost {
        what: counted(members.len(), noun),
        tokens: members.iter().map(|member| member.1).sum(),
        remark: match members.len() {
            1 => (*largest).to_owned(),
            _ => format!("the largest is {largest}, with {}", number(*most)),
        },
    })
}

/// The skills that fit the index.
pub fn listed_skills<'a>(prompt: &'a Prompt) -> HashSet<&'a str> {
    let catalog = &prompt.tables().catalog;
    let lines: HashSet<&str> = catalog[UnitId::SKILL_INDEX].text.text.lines().collect();
    let units = catalog.units.iter();
    let listed = units.filter(|it| it.origin == Origin::Skill && lines.contains(&*it.label.text));
    listed.map(|skill| &*skill.name).collect()
}

/// What a line for every skill costs, which is how an agent without promptfold offers them.
pub fn skill_list_tokens(prompt: &Prompt) -> usize {
    let skills = prompt.guides();
    let skills = skills.filter(|guide| guide.origin == Origin::Skill && !guide.manual);
    let list: String = skills
        .map(|skill| format!("- {}: {}\n", skill.name, skill.summary))
        .collect();
    prompt.tables().catalog.tokenizer.count(&list) as usize
}
