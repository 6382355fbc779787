//! A conversation's steps as the messages of one API.

use serde_json::{Value, json};

use super::addition::{Addition, Options};
use super::call::{Call, Output};
use super::definition::definitions;
use super::{anthropic, gemini, openai};
use crate::assemble::rendered::{Rendered, tools};
use crate::catalog::unit::Kind;
use crate::conversation::chat::Conversation;
use crate::conversation::gate::Held;
use crate::conversation::history::Header;
use crate::names::Names;
use crate::read::tools::Dialect;
use crate::tables::Handle;

const LOADED: &str = "Loaded. The rules follow.";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Api {
    Anthropic,
    Chat,
    Responses,
    Gemini,
}

/// Writes a conversation's messages and requests for one API. The host keeps the history, adds the
/// model's answers to it as they came, and gives it to [`Conversation::sync`].
///
/// Without options, every model of that provider accepts what it writes.
///
/// ```
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let prompt = compiled.prompt();
/// use promptfold::provider::Provider;
///
/// let provider = Provider::anthropic().cache_ttl("1h");
/// let (mut chat, mut history) = (prompt.conversation().start()?, Vec::new());
/// let text = "Commit my changes";
/// provider.turn(&mut history, &chat.turn(text)?, text);
///
/// let mut body = provider.request(&chat, &history);
/// body["model"] = "the-model".into();
/// assert_eq!(body["messages"][0]["content"][0]["cache_control"]["ttl"], "1h");
/// assert_eq!(body["messages"][0]["content"][1]["text"], text);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Provider {
    api: Api,
    options: Options,
}

impl Provider {
    fn new(api: Api) -> Self {
        Self {
            api,
            options: Options::default(),
        }
    }

    /// Anthropic's Messages. Rules follow a batch's results, and never stand inside one.
    pub fn anthropic() -> Self {
        Self::new(Api::Anthropic)
    }

    /// OpenAI's Chat Completions, and the servers that are compatible with it.
    pub fn chat_completions() -> Self {
        Self::new(Api::Chat)
    }

    /// OpenAI's Responses.
    pub fn responses() -> Self {
        Self::new(Api::Responses)
    }

    /// Gemini's `generateContent`, which has none of the options.
    pub fn gemini() -> Self {
        Self::new(Api::Gemini)
    }

    /// Sends late rules as system or developer messages. Some models refuse these, and some chat
    /// templates drop them without a word.
    pub fn late_system(mut self) -> Self {
        self.options.late_system = self.api != Api::Gemini;
        self
    }

    /// Defines tools on demand in messages, so that the cache outlives their arrival. Otherwise the
    /// `tools` field grows. Only Responses and Anthropic can, the latter with the beta header
    /// `inline-tools-2026-09-15`.
    pub fn append_tools(mut self) -> Self {
        self.options.append_tools = matches!(self.api, Api::Anthropic | Api::Responses);
        self
    }

    /// Sets the cache's lifetime: `"5m"` or `"1h"` at Anthropic, `"30m"` at OpenAI, or `"12h"` in Responses.
    /// At OpenAI this also turns on cache markers, which only its newer models accept.
    pub fn cache_ttl(mut self, ttl: impl Into<String>) -> Self {
        self.options.cache_ttl = Some(ttl.into());
        self
    }

    /// The body of the next request, to which the host adds the model and its settings: the system
    /// prompt, the tools and the history. It sets all cache markers.
    pub fn request<N: Names>(
        &self,
        chat: &Conversation<'_, N, impl Handle>,
        history: &[Value],
    ) -> Value {
        let (system, messages, options) = (chat.system(), history.to_vec(), &self.options);
        let tools = tools(&system.tables, chat.tool_ids());
        let mut body = match self.api {
            Api::Anthropic => anthropic::request(system, tools, messages, options),
            Api::Chat => openai::CHAT.request(system, tools, messages, options),
            Api::Responses => openai::RESPONSES.request(system, tools, messages, options),
            Api::Gemini => {
                json!({ "systemInstruction": gemini::system(system), "tools": gemini::tools(tools), "contents": messages })
            }
        };
        // Some providers refuse an empty list.
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        }
        body
    }

    /// The calls in the model's answer at the end of the history.
    pub fn calls(&self, history: &[Value]) -> Vec<Call> {
        let start = history
            .iter()
            .rposition(|message| !Header::of(message).is_models());
        let answer = history[start.map_or(0, |at| at + 1)..].iter();
        match self.api {
            Api::Anthropic => answer.flat_map(anthropic::calls).collect(),
            Api::Chat => answer.flat_map(openai::chat_calls).collect(),
            Api::Responses => answer.filter_map(openai::responses_call).collect(),
            Api::Gemini => answer.flat_map(gemini::calls).collect(),
        }
    }

    /// Adds a turn: its rules, and the user's words, escaped.
    pub fn turn(&self, history: &mut Vec<Value>, rules: &Rendered<'_, impl Handle>, text: &str) {
        let mut addition = Addition::default();
        self.gather(&mut addition, rules, false);
        addition
            .words
            .push(rules.tables.catalog.escape(text).into_owned());
        self.add(history, addition);
    }

    /// Adds what [`Conversation::owed`] gave, if anything. Calls must have their results first.
    pub fn owed(&self, history: &mut Vec<Value>, rules: &Rendered<'_, impl Handle>) {
        self.turn(history, rules, "");
    }

    /// Adds the answers to a batch that was held.
    pub fn hold(&self, history: &mut Vec<Value>, calls: &[Call], held: &Held<'_, impl Handle>) {
        let mut addition = Addition::default();
        let in_result = self.keeps_rules_in_results();
        self.gather(&mut addition, &held.rules, in_result);
        for (call, answer) in calls.iter().zip(&held.answers) {
            let alone = answer
                .strip_suffix(held.rules.text())
                .filter(|_| !in_result);
            addition
                .results
                .push((call, alone.map_or(&**answer, str::trim_end).to_owned()));
        }
        self.add(history, addition);
    }

    /// Adds the results of a batch that ran: a tool's text, or what [`Conversation::load`] gave.
    pub fn results<'a, 't, N: Names, H: Handle>(
        &self,
        history: &mut Vec<Value>,
        chat: &Conversation<'t, N, H>,
        results: impl IntoIterator<Item = (&'a Call, Output<'t, H>)>,
    ) {
        let (mut addition, in_result) = (Addition::default(), self.keeps_rules_in_results());
        for (call, output) in results {
            let text = match output {
                Output::Text(text) => chat.escape(&text).into_owned(),
                Output::Loaded(loaded) => {
                    self.gather(&mut addition, &loaded.rules, in_result);
                    match in_result || loaded.rules.is_empty() {
                        true => loaded.answer,
                        false => LOADED.to_owned(),
                    }
                }
            };
            addition.results.push((call, text));
        }
        self.add(history, addition);
    }

    /// Anthropic advises against rules in a tool's result. Elsewhere, a user's message in the middle
    /// of a tool loop is refused by some models, and makes others drop their reasoning.
    fn keeps_rules_in_results(&self) -> bool {
        self.api != Api::Anthropic && !self.options.late_system
    }

    /// Takes the tools of late text, and the text itself unless a tool's result has it.
    fn gather(&self, addition: &mut Addition, late: &Rendered<'_, impl Handle>, in_result: bool) {
        if !in_result {
            let blocks = late.blocks();
            let gap = if addition.rules.is_empty() || blocks.stable.is_empty() {
                ""
            } else {
                "\n\n"
            };
            addition.rules.extend([gap, blocks.stable]);
            addition
                .words
                .push(blocks.changing.trim_start_matches('\n').to_owned());
        }
        if self.options.append_tools {
            let new = tools(
                &late.tables,
                late.assembly.units(|kind| kind == Kind::Tool).collect(),
            );
            let dialect = if self.api == Api::Anthropic {
                Dialect::Anthropic
            } else {
                Dialect::OpenAiResponses
            };
            for tool in definitions(new, dialect) {
                // Two loads of one batch can bring the same tool.
                if addition
                    .tools
                    .iter()
                    .all(|other| other["name"] != tool["name"])
                {
                    addition.tools.push(tool);
                }
            }
        }
    }

    fn add(&self, history: &mut Vec<Value>, addition: Addition) {
        match self.api {
            Api::Anthropic => anthropic::add(history, addition, &self.options),
            Api::Chat => openai::CHAT.add(history, addition, &self.options),
            Api::Responses => openai::RESPONSES.add(history, addition, &self.options),
            Api::Gemini => gemini::add(history, addition),
        }
    }
}
