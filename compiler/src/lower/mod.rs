//! From the checked form to the runtime's tables.

mod counting;
mod parts;
mod routing;
mod tools;

use promptfold::learned::Model;
use promptfold::tables::{
    Budget, Intent, Layout, Part, PatternSet, Rules, Run, Slot, Span, Tables, Tool, ToolKey,
    Variable,
};

pub(crate) use routing::train_router;

use crate::ir::Ir;

/// Owns what [`Tables`] borrows, apart from the model and the tokenizer.
#[derive(Debug, Default)]
pub(crate) struct Storage {
    text: String,
    parts: Vec<Part>,
    runs: Vec<Run>,
    ids: Vec<u32>,
    joins: Vec<i32>,
    variables: Vec<Variable>,
    slots: Vec<Slot>,
    intents: Vec<Intent>,
    rules: Rules,
    tool_args: PatternSet,
    tool_keys: Vec<ToolKey>,
    tool_buckets: Vec<u32>,
    tools: Vec<Tool>,
    load_guide: Option<Tool>,
    layout: Layout,
    /// The part that each guide and each module became, by id.
    pub guide_parts: Vec<u32>,
    pub module_parts: Vec<u32>,
}

impl Storage {
    pub fn new(ir: &Ir) -> Self {
        let tokenizer = ir.tokenizer.tokenizer();
        let mut storage = Self::default();
        storage.add_parts(ir, &tokenizer);
        storage.add_routing(ir);
        storage.add_tool_keys(ir);
        let tools = storage.tool_guides(ir);
        storage.add_tools(ir, tools, &tokenizer);
        storage
    }

    pub fn tables<'a>(&'a self, ir: &'a Ir, model: Model<'a>) -> Tables<'a> {
        let budget = &ir.budget;
        let limit = |limit: &Option<crate::file::At<usize>>| limit.as_deref().copied();
        Tables {
            text: &self.text,
            parts: &self.parts,
            runs: &self.runs,
            ids: &self.ids,
            joins: &self.joins,
            variables: &self.variables,
            slots: &self.slots,
            intents: &self.intents,
            rules: &self.rules,
            tool_args: &self.tool_args,
            model,
            tool_keys: &self.tool_keys,
            tool_buckets: &self.tool_buckets,
            tools: &self.tools,
            load_guide: self.load_guide,
            layout: self.layout,
            budget: Budget {
                max_chars: limit(&budget.max_chars),
                max_tokens: limit(&budget.max_tokens),
                guide_chars: limit(&budget.guide_chars),
                max_guides: budget.max_guides,
                warn_tokens: budget.warn_tokens,
            },
            tokenizer: ir.tokenizer.tokenizer(),
        }
    }

    /// Each string gets a line of its own, which keeps the generated pool readable.
    fn add_text(&mut self, text: &str) -> Span {
        if text.is_empty() {
            return Span::default();
        }
        let start = self.text.len();
        self.text.push_str(text);
        self.text.push('\n');
        Span::new(start, start + text.len())
    }

    fn add_ids(&mut self, ids: impl IntoIterator<Item = u32>) -> Span {
        append(&mut self.ids, ids)
    }
}

/// Adds rows to a table, and says where they are.
fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> Span {
    let start = table.len();
    table.extend(rows);
    if start == table.len() {
        Span::default()
    } else {
        Span::new(start, table.len())
    }
}

/// The row at which each bucket starts and the last one ends, given each row's bucket, in order.
fn bucket_starts(rows: impl Iterator<Item = usize>, buckets: usize) -> Vec<u32> {
    let mut starts = Vec::new();
    for (row, bucket) in (0..).zip(rows.chain([buckets])) {
        starts.resize(bucket + 1, row);
    }
    starts
}
