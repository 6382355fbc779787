//! The tool reverse lookup, and which guides bring which tool.

use std::collections::BTreeMap;

use promptfold::learned::Model;
use promptfold::read::tools::Definition;
use promptfold::tables::{PatternId, Span, TOOL_BUCKETS, Tool, ToolKey, tool_bucket};
use promptfold::tokens::Tokenizer;

use super::{Storage, append, bucket_starts};
use crate::ir::Ir;

impl Storage {
    pub(super) fn add_tool_keys(&mut self, ir: &Ir) {
        let mut entries = Vec::new();
        for (guide, &part) in ir.guides.iter().zip(&self.guide_parts) {
            entries.extend(guide.tools.iter().map(|tool| (tool, part)));
        }
        // Guides that share a tool rank in source order.
        entries.sort_by_key(|&(tool, part)| (tool.stem(), part));
        let buckets = entries.iter().map(|(tool, _)| tool_bucket(tool.stem()));
        self.tool_buckets = bucket_starts(buckets, TOOL_BUCKETS);
        let mut rows_of_guide = BTreeMap::<u32, Vec<(usize, u32)>>::new();
        let mut patterns = Vec::new();
        for (row, (tool, guide)) in (0..).zip(entries) {
            let name = self.add_text(&tool.name);
            let stem = Span(name.0, name.0 + tool.stem().len() as u32);
            let args = tool.args.as_ref().map(|_| PatternId(patterns.len() as u32));
            patterns.extend(&tool.args);
            self.tool_keys.push(ToolKey {
                name,
                stem,
                guide,
                args,
            });
            rows_of_guide
                .entry(guide)
                .or_default()
                .push((tool.name.span.start, row));
        }
        self.tool_args = crate::pattern::compile(patterns);
        for (guide, mut rows) in rows_of_guide {
            rows.sort_unstable();
            self.parts[guide as usize].tool_keys = self.add_ids(rows.into_iter().map(|row| row.1));
        }
    }

    /// For each listed tool, the guides that bring it; none if no guide claims it outright.
    pub(super) fn tool_guides(&self, ir: &Ir) -> Vec<Vec<u32>> {
        let tables = self.tables(ir, Model::default());
        let guides_of = |tool: &Definition| {
            let (mut guides, mut is_claimed) = (Vec::new(), false);
            tables.for_each_tool_key(&tool.name, |key| {
                guides.push(key.guide);
                // A shell that one guide wants for some arguments is still there for all others.
                is_claimed |= key.args.is_none();
            });
            if is_claimed { guides } else { Vec::new() }
        };
        ir.tools
            .iter()
            .flat_map(|list| &list.tools)
            .map(guides_of)
            .collect()
    }

    pub(super) fn add_tools(&mut self, ir: &Ir, guides: Vec<Vec<u32>>, tokenizer: &Tokenizer) {
        for (tool, guides) in ir.tools.iter().flat_map(|list| &list.tools).zip(guides) {
            let row = self.tool_row(tool, guides, tokenizer);
            self.tools.push(row);
        }
        if ir.tools.is_none() {
            self.add_bare_tools();
        }
        let names: Vec<&str> = ir.listed_guides().map(|it| it.name.as_str()).collect();
        if !names.is_empty() {
            self.load_guide = Some(self.tool_row(&load_guide(&names), Vec::new(), tokenizer));
        }
    }

    fn tool_row(&mut self, tool: &Definition, guides: Vec<u32>, tokenizer: &Tokenizer) -> Tool {
        Tool {
            name: self.add_text(&tool.name),
            description: self.add_text(&tool.description),
            parameters: self.add_text(&tool.parameters),
            strict: tool.strict,
            tokens: tokenizer.count(&as_json(tool)),
            guides: self.add_ids(guides),
        }
    }

    /// Without a list, all that is known of a tool is the name that guides give.
    fn add_bare_tools(&mut self) {
        let mut by_name = BTreeMap::<&str, (Span, Vec<u32>)>::new();
        for key in &self.tool_keys {
            let entry = by_name.entry(&self.text[key.name.range()]);
            entry.or_insert((key.name, Vec::new())).1.push(key.guide);
        }
        for (name, guides) in by_name.into_values() {
            self.tools.push(Tool {
                name,
                description: Span::default(),
                parameters: Span::default(),
                strict: None,
                tokens: 0,
                guides: append(&mut self.ids, guides),
            });
        }
    }
}

/// What a provider is sent, give or take its own wrapping.
fn as_json(tool: &Definition) -> String {
    let [name, description] =
        [&tool.name, &tool.description].map(|text| serde_json::Value::from(text.as_str()));
    let parameters = &tool.parameters;
    let function =
        || format!(r#"{{"name":{name},"description":{description},"parameters":{parameters}}}"#);
    tool.built_in.clone().unwrap_or_else(function)
}

/// The tool by which the model asks for one of these guides.
fn load_guide(guides: &[&str]) -> Definition {
    let names = serde_json::Value::from(guides);
    Definition {
        name: promptfold::LOAD_GUIDE.to_owned(),
        description: "Loads the rules for one topic of the system prompt's list. Call it before you act on a topic whose rules are not yet in the conversation.".to_owned(),
        parameters: format!(r#"{{"type":"object","properties":{{"name":{{"type":"string","enum":{names}}}}},"required":["name"],"additionalProperties":false}}"#),
        ..Definition::default()
    }
}
