//! The ways to give a conversation its rules and tools, each played over one dialogue at a time.

use std::collections::HashSet;

use promptfold::{Conversation, Error, Gate, Origin, Prompt, Rendered, Tool};
use serde::Serialize;

use super::billing::{Cache, Prefix, Provider, Usage};
use super::dialogues::{Dialogue, Turn};
use crate::parts::skill_list_tokens;

/// About what a held call or a load and the words around its rules add to the history.
const HELD_CALL_TOKENS: usize = 60;

#[derive(Default)]
pub struct Tally {
    pub turns: usize,
    /// The turns that name a guide, and those of them that had it when the model was asked.
    pub guide_turns: [usize; 2],
    /// The same for tools on demand.
    pub tool_turns: [usize; 2],
    pub guides: usize,
    /// The tokens of the tools on demand that were in context.
    pub tool_tokens: usize,
    pub calls_without_guide: usize,
    pub held_calls: usize,
    pub usage: Usage,
}

/// What each step of a turn added.
#[derive(Serialize)]
pub struct Trace<'t> {
    sent: Vec<&'t str>,
    mentions: Vec<&'t str>,
    tools: Vec<&'t str>,
    before_tool: Vec<&'t str>,
    /// The tokens of all rules and tools in context when the model is asked.
    #[serde(skip)]
    pub tokens: usize,
    /// The user's message, with the rules that came in it.
    #[serde(skip)]
    pub message: String,
}

#[derive(Clone, Copy)]
pub struct Pace {
    /// The tokens that each turn adds to the history.
    pub history: usize,
    /// The seconds before a turn that does not give its own.
    pub gap: f64,
}

pub struct Player<'a> {
    prompt: &'a Prompt<'a>,
    pace: Pace,
    /// Whether new tools go in a message. Otherwise their list grows, which empties the cache.
    pub appends_tools: bool,
    cache: Cache<'a>,
    pub tally: Tally,
}

/// The whole prompt, as an agent without promptfold sends it: with every tool and a line for every
/// skill. A skill's text comes when a turn needs it.
pub struct Whole<'a> {
    prefix: Prefix,
    guides: Vec<&'a str>,
    tools: Vec<Tool<'a>>,
}

impl<'a> Whole<'a> {
    pub fn new(prompt: &Prompt<'a>) -> Result<Self, Error> {
        let full = prompt.request().preview().full().render()?;
        let index = skill_list_tokens(prompt);
        let tools: Vec<Tool> = prompt.tools().collect();
        let tokens = full.tokens() + index + tools.iter().map(|tool| tool.tokens).sum::<usize>();
        Ok(Self {
            prefix: Prefix {
                key: String::new(),
                tokens,
            },
            guides: full.guides().collect(),
            tools,
        })
    }
}

impl<'a> Player<'a> {
    pub fn new(prompt: &'a Prompt<'a>, provider: &'a Provider, pace: Pace) -> Self {
        Self {
            prompt,
            pace,
            appends_tools: true,
            cache: Cache::new(provider),
            tally: Tally::default(),
        }
    }

    pub fn whole(&mut self, dialogue: &Dialogue, whole: &Whole) {
        self.cache.start_conversation();
        self.cache.share(&whole.prefix);
        let (mut history, mut guides) = (0, whole.guides.clone());
        for turn in &dialogue.turns {
            let skill = self.missing_skill(turn, &guides);
            guides.extend(skill.map(|skill| skill.0));
            history += self.pace.history;
            self.begin(turn, &guides, whole.tools.iter().copied());
            self.request(&[&whole.prefix], history);
            if let Some((_, tokens)) = skill {
                history += HELD_CALL_TOKENS + tokens;
                self.request(&[&whole.prefix], history);
            }
        }
    }

    pub fn afresh(&mut self, dialogue: &Dialogue) -> Result<(), Error> {
        self.cache.start_conversation();
        for (number, turn) in (1..).zip(&dialogue.turns) {
            let system = self
                .prompt
                .request()
                .preview()
                .query(&turn.query)
                .render()?;
            let guides: Vec<&str> = system.guides().collect();
            self.begin(turn, &guides, system.new_tools());
            self.score_calls(turn, &guides)?;
            let kept: Vec<&str> = system
                .parts()
                .filter(|part| part.kept())
                .map(|part| part.name())
                .collect();
            let prefix = Prefix {
                key: kept.join("\n"),
                tokens: system.tokens() + system.tool_tokens(),
            };
            self.cache.share(&prefix);
            self.request(&[&prefix], number * self.pace.history);
        }
        Ok(())
    }

    pub fn append_only(&mut self, dialogue: &Dialogue) -> Result<Vec<Trace<'a>>, Error> {
        let mut chat = self.prompt.conversation().preview().start()?;
        self.cache.start_conversation();
        self.cache.share(&self.prefix(&chat));
        let (mut history, mut traces, mut loaded) = (0, Vec::new(), Vec::new());
        for turn in &dialogue.turns {
            let late = chat.turn(&turn.query)?;
            chat.commit();
            self.begin(turn, &chat.guides().collect::<Vec<_>>(), chat.tools());
            let (prefix, added) = (self.prefix(&chat), self.added(&late));
            // Conversations that open alike share the opening turn's rules. Appended tools follow
            // the user's words at Anthropic, so they are not taken as shared.
            let opening = Prefix {
                key: format!("{}\n{late}", prefix.key),
                tokens: prefix.tokens + late.tokens(),
            };
            history += self.pace.history + added;
            if traces.is_empty() {
                self.request(&[&prefix, &opening], history);
                [prefix, opening]
                    .iter()
                    .for_each(|prefix| self.cache.share(prefix));
            } else {
                self.request(&[&prefix], history);
            }

            // This is only billed, so that a label never changes what is sent.
            let present: Vec<&str> = chat.guides().chain(loaded.iter().copied()).collect();
            if let Some((name, tokens)) = self.missing_skill(turn, &present) {
                loaded.push(name);
                history += HELD_CALL_TOKENS + tokens;
                self.request(&[&self.prefix(&chat)], history);
            }

            let mut trace = Trace {
                sent: late.guides().collect(),
                mentions: late.mentions().collect(),
                tools: late.new_tools().map(|tool| tool.name).collect(),
                before_tool: Vec::new(),
                tokens: chat.tokens() + chat.tool_tokens(),
                message: chat.message(&late, &turn.query),
            };
            if let Gate::Hold(held) = chat.before_tools(turn.calls()) {
                chat.commit();
                history += HELD_CALL_TOKENS + self.added(&held.rules);
                self.tally.held_calls += 1;
                self.request(&[&self.prefix(&chat)], history);
                trace.before_tool = held.rules.guides().collect();
            }
            self.score_calls(turn, &chat.guides().collect::<Vec<_>>())?;
            traces.push(trace);
        }
        Ok(traces)
    }

    /// The name and the tokens of a skill that a turn needs, and that the model has to ask for.
    fn missing_skill(&self, turn: &Turn, present: &[&str]) -> Option<(&'a str, usize)> {
        let name = turn
            .guide
            .as_deref()
            .filter(|name| !present.contains(name))?;
        let skill = self.prompt.guides().find(|guide| guide.name == name)?;
        (skill.origin == Origin::Skill).then_some((skill.name, skill.tokens))
    }

    /// The list of tools and the system prompt. Providers put the tools first.
    fn prefix(&self, chat: &Conversation) -> Prefix {
        let tools: Vec<Tool> = match self.appends_tools {
            true => chat.system().tools().collect(),
            false => chat.tools().collect(),
        };
        Prefix {
            key: tools
                .iter()
                .map(|tool| tool.name)
                .collect::<Vec<_>>()
                .join(" "),
            tokens: chat.system().tokens() + tools.iter().map(|tool| tool.tokens).sum::<usize>(),
        }
    }

    /// The tokens that late text adds to the history.
    fn added(&self, late: &Rendered) -> usize {
        let appended = late.new_tools().filter(|_| self.appends_tools);
        late.tokens() + appended.map(|tool| tool.tokens).sum::<usize>()
    }

    fn request(&mut self, prefixes: &[&Prefix], history: usize) {
        self.tally.usage += self.cache.request(prefixes, prefixes[0].tokens + history);
    }

    /// Scores what the model has when it is first asked in a turn.
    fn begin<'t>(&mut self, turn: &Turn, guides: &[&str], tools: impl Iterator<Item = Tool<'t>>) {
        self.cache.wait(turn.after.unwrap_or(self.pace.gap));
        let tally = &mut self.tally;
        tally.turns += 1;
        tally.guides += guides.len();
        let count = |[all, covered]: &mut [usize; 2], is_covered: bool| {
            (*all, *covered) = (*all + 1, *covered + usize::from(is_covered))
        };
        if let Some(needed) = &turn.guide {
            count(&mut tally.guide_turns, guides.contains(&needed.as_str()));
        }
        let tools = tools
            .filter(|tool| tool.toolset.is_some())
            .inspect(|tool| tally.tool_tokens += tool.tokens);
        let present: HashSet<&str> = tools.map(|tool| tool.name).collect();
        let is_on_demand = |name: &&str| {
            self.prompt
                .tool(name)
                .is_some_and(|tool| tool.toolset.is_some())
        };
        let mut needed = turn
            .calls()
            .map(|call| call.0)
            .filter(is_on_demand)
            .peekable();
        if needed.peek().is_some() {
            count(
                &mut tally.tool_turns,
                needed.all(|name| present.contains(name)),
            );
        }
    }

    fn score_calls(&mut self, turn: &Turn, guides: &[&str]) -> Result<(), Error> {
        for (tool, args) in turn.calls() {
            let needed = self
                .prompt
                .request()
                .preview()
                .tool_call(tool, args)
                .render()?;
            let mut needed = needed.parts().filter(|part| part.kind().is_guide());
            self.tally.calls_without_guide +=
                usize::from(needed.any(|part| !guides.contains(&part.name())));
        }
        Ok(())
    }
}
