//! What each check's request carries, and what the whole prompt would.

use std::collections::HashSet;

use promptfold_build::{CheckLimit, Compiled};
use serde::Serialize;

use super::costs::skill_list_tokens;
use super::id::{Ids, PartId, PartKind};
use super::sizes::{Size, Sizes};
use crate::words::{counted, number, some_of};

#[derive(Serialize)]
pub struct Request<'a> {
    pub request: &'a str,
    pub conversation: bool,
    /// Of its text.
    pub tokens: usize,
    pub chars: usize,
    pub parts: Vec<Size>,
    /// Of the schemas of the tools on demand.
    pub new_tool_tokens: usize,
    /// No limit counts these.
    pub fixed_tool_tokens: usize,
    /// For the whole prompt, a line for each skill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill_list_tokens: Option<usize>,
    pub limits: &'a [CheckLimit],
}

impl<'a> Request<'a> {
    pub fn checks(compiled: &'a Compiled) -> Vec<Self> {
        let ids = Ids::of(compiled);
        let checks = compiled.checks().iter().map(|check| Self {
            request: &check.request,
            conversation: check.is_conversation,
            tokens: check.tokens,
            chars: check.chars,
            parts: check.parts.iter().map(|it| Size::new(it, &ids)).collect(),
            new_tool_tokens: check.new_tool_tokens,
            fixed_tool_tokens: check.fixed_tool_tokens,
            skill_list_tokens: None,
            limits: &check.limits,
        });
        checks.collect()
    }

    /// What full mode sends, with a line for each skill.
    pub fn whole(compiled: &Compiled, sizes: &Sizes) -> Self {
        let prompt = compiled.prompt();
        let full = prompt.request().full().preview().render().ok();
        let manual = prompt.guides().filter(|guide| guide.manual);
        let manual = HashSet::<_>::from_iter(manual.map(|guide| guide.name));
        let is_sent = |part: &&Size| match part.id.kind {
            PartKind::Guide => !manual.contains(&*part.id.name),
            _ => sizes.is_always_sent(&part.id),
        };
        let parts = sizes.parts.iter().filter(is_sent);
        let (tokens, chars) = match full {
            Some(full) => (full.tokens(), full.chars()),
            None => (parts.clone()).fold((0, 0), |sum, it| (sum.0 + it.tokens, sum.1 + it.chars)),
        };
        let fixed = prompt.tools().filter(|tool| tool.toolset.is_none());
        Self {
            request: "The whole prompt",
            conversation: false,
            tokens,
            chars,
            parts: (parts.chain(sizes.of_kind(PartKind::Toolset)).cloned()).collect(),
            new_tool_tokens: sizes.of_kind(PartKind::Toolset).map(|it| it.tokens).sum(),
            fixed_tool_tokens: fixed.map(|tool| tool.tokens).sum(),
            skill_list_tokens: Some(skill_list_tokens(&prompt)),
            limits: &[],
        }
    }

    /// All of its tokens but the fixed tools'.
    pub fn total(&self) -> usize {
        self.tokens + self.new_tool_tokens + self.skill_list_tokens.unwrap_or(0)
    }

    /// The guides, skills and modules that it got on demand.
    pub fn selected(&self, sizes: &Sizes) -> Vec<&PartId> {
        let ids = self.parts.iter().map(|part| &part.id);
        let is_selected = |id: &&PartId| {
            matches!(
                id.kind,
                PartKind::Guide | PartKind::Skill | PartKind::Module
            ) && !sizes.is_always_sent(id)
        };
        ids.filter(is_selected).collect()
    }

    /// Its mentions and its tools, in words.
    pub fn extras(&self) -> Vec<String> {
        let named = |kind, noun| {
            let parts = self.parts.iter().filter(|part| part.id.kind == kind);
            let names = Vec::from_iter(parts.map(|part| &part.id.name));
            let count = counted(names.len(), noun);
            (!names.is_empty()).then(|| format!("{count}: {}", some_of(&names)))
        };
        let extras = [
            named(PartKind::Mention, "mention"),
            named(PartKind::Tool, "new tool"),
        ];
        extras.into_iter().flatten().collect()
    }

    /// How near it is to each `max_tokens` of its own, in words.
    pub fn margins(&self) -> impl Iterator<Item = String> {
        self.limits.iter().map(|limit| {
            let margin = number(limit.tokens.abs_diff(limit.max_tokens));
            let side = match limit.tokens > limit.max_tokens {
                true => "over",
                false => "under",
            };
            let whose = limit.turn.map_or("its".into(), |it| format!("turn {it}'s"));
            let limit = number(limit.max_tokens);
            format!("{margin} {side} {whose} max_tokens of {limit}")
        })
    }
}
