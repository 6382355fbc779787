//! The figures of the policies, and what they come to.

use serde::Serialize;

use super::billing::{Provider, Usage};
use super::policies::Tally;
use crate::output::Table;
use crate::words::{percent, ratio};

#[derive(Serialize)]
struct Summary {
    coverage: Option<f64>,
    tool_coverage: Option<f64>,
    guides_in_context: f64,
    /// The mean share of the tokens of all tools on demand.
    schemas_in_context: Option<f64>,
    calls_without_guide: usize,
    held_calls: usize,
    input_per_turn: f64,
    billed_per_turn: f64,
    usage: Usage,
}

#[derive(Serialize)]
pub struct Comparison {
    conversations: usize,
    pub turns: usize,
    pays: bool,
    /// The price of a cache read at which append only bills as much as the whole prompt.
    break_even_read: Option<f64>,
    pub verdict: String,
    whole_cached: Summary,
    afresh: Summary,
    append_only: Summary,
    /// The same, where the provider cannot append tools. `None` without tools on demand.
    growing_tools: Option<Summary>,
}

impl Comparison {
    pub fn new(conversations: usize, tallies: [Tally; 4], provider: &Provider) -> Self {
        let (turns, all_tools) = (tallies[0].turns, tallies[0].tool_tokens);
        let [whole_cached, afresh, append_only, growing_tools] =
            tallies.map(|tally @ Tally { usage, .. }| Summary {
                coverage: ratio(tally.guide_turns[1], tally.guide_turns[0]),
                tool_coverage: ratio(tally.tool_turns[1], tally.tool_turns[0]),
                guides_in_context: tally.guides as f64 / turns as f64,
                schemas_in_context: ratio(tally.tool_tokens, all_tools),
                calls_without_guide: tally.calls_without_guide,
                held_calls: tally.held_calls,
                input_per_turn: (usage.uncached + usage.written + usage.read) as f64 / turns as f64,
                billed_per_turn: provider.bill(usage) / turns as f64,
                usage,
            });
        let growing_tools = whole_cached.schemas_in_context.and(Some(growing_tools));
        let break_even_read = provider.break_even(append_only.usage, whole_cached.usage);
        Self {
            conversations,
            turns,
            pays: append_only.billed_per_turn < whole_cached.billed_per_turn,
            break_even_read,
            verdict: verdict(
                &append_only,
                growing_tools.as_ref(),
                &whole_cached,
                provider,
            ),
            whole_cached,
            afresh,
            append_only,
            growing_tools,
        }
    }

    pub fn table(&self) -> Table {
        let summaries = [&self.whole_cached, &self.afresh, &self.append_only];
        let summaries: Vec<_> = summaries.into_iter().chain(&self.growing_tools).collect();
        let titles = [
            "",
            ">whole prompt, cached",
            ">chosen afresh",
            ">append only",
            ">growing tools",
        ];
        let mut table = Table::new(titles.into_iter().take(1 + summaries.len()));
        let mut row = |name: &str, cell: fn(&Summary) -> String| {
            let cells = summaries.iter().copied().map(cell);
            table.row(std::iter::once(name.to_owned()).chain(cells));
        };
        row("turns with their guide", |it| percent(it.coverage));
        row("guides in context", |it| {
            format!("{:.2}", it.guides_in_context)
        });
        if self.whole_cached.schemas_in_context.is_some() {
            row("turns with all their tools", |it| percent(it.tool_coverage));
            row("schemas in context", |it| percent(it.schemas_in_context));
        }
        row("tool calls without their guide", |it| {
            it.calls_without_guide.to_string()
        });
        row("batches of calls held", |it| it.held_calls.to_string());
        row("input tokens a turn", |it| {
            format!("{:.0}", it.input_per_turn)
        });
        row("billed tokens a turn", |it| {
            format!("{:.0}", it.billed_per_turn)
        });
        table
    }
}

fn verdict(
    sliced: &Summary,
    growing: Option<&Summary>,
    whole: &Summary,
    provider: &Provider,
) -> String {
    let is_cheaper = |it: &Summary| it.billed_per_turn < whole.billed_per_turn;
    let against_whole = |it: &Summary| {
        let share =
            (whole.billed_per_turn > 0.0).then(|| it.billed_per_turn / whole.billed_per_turn);
        let change = percent(share.map(|share| (1.0 - share).abs()));
        let side = if is_cheaper(it) { "less" } else { "more" };
        let price = match provider.break_even(it.usage, whole.usage) {
            Some(price) => format!("The two break even where a cache read costs {price:.3}."),
            None => "No price of a cache read changes that.".to_owned(),
        };
        format!("bills {change} {side} than the whole prompt, cached. {price}\n")
    };
    let mut cost = match is_cheaper(sliced) {
        true => format!("Append only {}", against_whole(sliced)),
        false => format!(
            "Slicing does not pay here: append only {}",
            against_whole(sliced)
        ),
    };
    if let Some(growing) = growing {
        cost += &format!(
            "Where tools cannot be appended, their growing list {}",
            against_whole(growing)
        );
    }
    let shares = [
        (sliced.coverage, "their guide"),
        (sliced.tool_coverage, "all their tools"),
    ]
    .into_iter();
    let shares: Vec<String> = shares
        .filter(|share| share.0.is_some())
        .map(|(share, what)| format!("{} of turns had {what}", percent(share)))
        .collect();
    let coverage = match shares.is_empty() {
        true => "No turn names its guide or its tools, so coverage is unknown.".to_owned(),
        false => format!(
            "Its coverage: {} before the model was asked.",
            shares.join(", and ")
        ),
    };
    cost + &coverage
}
