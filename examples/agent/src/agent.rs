//! The loop: all that an agent needs of promptfold.

use std::io::{self, Write};

use anyhow::{Result, bail};
use promptfold::provider::{Output, Provider};
use promptfold::{Gate, LOAD_GUIDE, OwnedConversation, Rendered, Shared};

use crate::prompt::Names;
use crate::{history::History, model::Model, tools::Tools};

/// The model's replies to one user message, at most.
const MAX_ROUNDS: usize = 8;

pub struct Agent<'a> {
    pub model: Model,
    pub provider: Provider,
    pub chat: OwnedConversation<Names>,
    pub history: History,
    pub tools: Tools<'a>,
}

impl Agent<'_> {
    /// Handles one user message: calls the model until it asks for no more tools.
    pub async fn turn(&mut self, text: &str) -> Result<()> {
        let (provider, chat, history) = (&self.provider, &mut self.chat, &mut self.history);
        if history.begin_turn() {
            chat.sync(&history.messages);
        }
        provider.turn(&mut history.messages, report(&chat.turn(text)?), text);

        for _ in 0..MAX_ROUNDS {
            // The request is made anew each time, as tools arrive on demand.
            let request = provider.request(chat, &history.messages);
            let reply = self.model.complete(request).await?;
            history.messages.push(reply.message);
            chat.sync(&history.messages);
            if !reply.text.is_empty() {
                writeln!(io::stdout(), "{}", reply.text)?;
            }

            let calls = provider.calls(&history.messages);
            if calls.is_empty() {
                return Ok(());
            }
            // No call runs until the model has seen the rules for all of them.
            if let Gate::Hold(held) = chat.before_tools(&calls) {
                calls.iter().for_each(|c| eprintln!("[held {}]", c.name));
                report(&held.rules);
                provider.hold(&mut history.messages, &calls, &held);
            } else {
                let mut results = Vec::new();
                for call in &calls {
                    let output = if call.name == LOAD_GUIDE {
                        let loaded = chat.load(&call.args);
                        report(&loaded.rules);
                        Output::from(loaded)
                    } else {
                        Output::from(self.tools.run(call).await)
                    };
                    results.push((call, output));
                }
                provider.results(&mut history.messages, chat, results);
            }

            // Rules that the task needs come again if they were in a turn that is now gone.
            history.trim();
            chat.sync(&history.messages);
            provider.owed(&mut history.messages, report(&chat.owed()));
        }
        bail!("the model still calls tools after {MAX_ROUNDS} rounds")
    }
}

fn report<'a, 't>(rules: &'a Rendered<'t, Shared>) -> &'a Rendered<'t, Shared> {
    rules.guides().for_each(|name| eprintln!("[guide {name}]"));
    for tool in rules.new_tools() {
        eprintln!("[tool {}]", tool.name);
    }
    rules
}
