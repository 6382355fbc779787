//! One prompt with labelled queries, and how it fares under a policy.

use std::fmt;

use promptfold::Prompt;
use promptfold::private::{Policy, Tables};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Each query is a single request.
    Requests,
    /// The same, with two queries of different labels joined.
    Pairs,
    /// Queries are chained as the turns of a conversation that changes its subject once.
    Topics,
    /// Real conversations.
    Dialogues,
}

impl Task {
    pub fn is_single(self) -> bool {
        matches!(self, Self::Requests | Self::Pairs)
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub query: String,
    /// What it needs. With none of these it is out of scope.
    pub guide: Option<String>,
    pub second_guide: Option<String>,
    pub tools: Vec<String>,
    /// A call that the model then made, which brings its guide if the router has missed it.
    pub tool: Option<String>,
}

pub struct Trial {
    pub task: Task,
    /// How many examples a label has.
    pub examples: usize,
    pub tables: Tables,
    /// For single requests, one turn each.
    pub chats: Vec<Vec<Turn>>,
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// The share of the queries with a label that had all that they need.
    pub recall: f64,
    /// The mean number of guides that those had...
    pub load: f64,
    /// ...and their mean share of all schemas.
    pub schemas: f64,
    /// The share of the requests out of scope that got no guide.
    pub quiet: Option<f64>,
}

impl Trial {
    pub fn run(&self, policy: Policy) -> Outcome {
        let mut tables = self.tables.clone();
        tables.router.policy = policy;
        let prompt: Prompt = Prompt::new(&tables);
        let all_schemas: usize = prompt.tools().map(|tool| tool.tokens).sum();
        let mut outcomes = Vec::new();
        let mut quiet = Vec::new();
        let mut score = |turn: &Turn, guides: Vec<&str>, tools: Vec<(&str, usize)>| {
            let mut needed = turn.guide.iter().chain(&turn.second_guide);
            if turn.guide.is_none() && turn.tools.is_empty() {
                return quiet.push(f64::from(guides.is_empty()));
            }
            let has_tool = |name: &String| tools.iter().any(|tool| tool.0 == name);
            let has_all =
                needed.all(|it| guides.contains(&&**it)) && turn.tools.iter().all(has_tool);
            let schemas: usize = tools.iter().map(|tool| tool.1).sum();
            outcomes.push(Outcome {
                recall: has_all.into(),
                load: guides.len() as f64,
                schemas: schemas as f64 / all_schemas.max(1) as f64,
                quiet: None,
            });
        };
        let is_single = self.task.is_single();
        for turns in &self.chats {
            if is_single {
                let request = prompt.request().query(&turns[0].query).render();
                score(
                    &turns[0],
                    request.expect("no limit is set").guides().collect(),
                    Vec::new(),
                );
                continue;
            }
            let mut chat = prompt.conversation().start().expect("no limit is set");
            for turn in turns {
                _ = chat.turn(&turn.query).expect("no limit is set");
                chat.commit();
                let on_demand = chat.tools().filter(|tool| tool.toolset.is_some());
                let tools = on_demand.map(|tool| (tool.name, tool.tokens)).collect();
                score(turn, chat.guides().collect(), tools);
                _ = chat.before_tools(turn.tool.iter().chain(&turn.tools).map(String::as_str));
                chat.commit();
            }
        }
        Outcome {
            quiet: mean(quiet).filter(|_| is_single),
            ..Outcome::mean(outcomes)
        }
    }
}

impl Outcome {
    pub fn mean(outcomes: impl IntoIterator<Item = Self>) -> Self {
        let outcomes: Vec<Self> = outcomes.into_iter().collect();
        let of = |figure: fn(&Self) -> f64| mean(outcomes.iter().map(figure)).unwrap_or(0.0);
        Self {
            recall: of(|it| it.recall),
            load: of(|it| it.load),
            schemas: of(|it| it.schemas),
            quiet: mean(outcomes.iter().filter_map(|it| it.quiet)),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1}% at ", 100.0 * self.recall)?;
        match self.schemas > 0.0 {
            true => write!(f, "{:.1}% of schemas", 100.0 * self.schemas)?,
            false => write!(f, "{:.2}", self.load)?,
        }
        (self.quiet.iter()).try_for_each(|quiet| write!(f, "; {:.0}%", 100.0 * quiet))
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        (values.into_iter()).fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
