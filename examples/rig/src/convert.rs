//! Between rig's types and promptfold's.

use std::sync::Arc;

use anyhow::Result;
use promptfold::{LOAD_GUIDE, OwnedConversation, Rendered, Shared, Tool};
use rig_core::completion::ToolDefinition;
use rig_core::message::{AssistantContent, CallId, Message, UserContent};
use rig_core::tool::{DynamicTool, ToolOutput};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::prompt::Names;

type Chat = OwnedConversation<Names>;

pub struct Call {
    pub id: CallId,
    pub name: String,
    pub args: String,
}

pub fn calls(answer: &[AssistantContent]) -> Vec<Call> {
    let calls = answer.iter().filter_map(|content| match content {
        AssistantContent::ToolCall(call) => Some(Call {
            id: call.id.clone(),
            name: call.function.name.to_string(),
            args: call.function.arguments_value().to_string(),
        }),
        _ => None,
    });
    calls.collect()
}

/// The rules, then the user's message with its text escaped.
pub fn with_rules(chat: &Chat, rules: &Rendered<Shared>, message: &Message) -> Message {
    let mut message = message.clone();
    if let Message::User { content } = &mut message {
        for part in content.iter_mut() {
            if let UserContent::Text(part) = part {
                part.text = chat.escape(&part.text).into_owned();
            }
        }
        if !rules.is_empty() {
            content.insert(0, UserContent::text(format!("{rules}\n\n")));
        }
    }
    message
}

/// Of the tools on demand, keeps those that have come, last and in the order in which they came.
///
/// rig's `active_tools` would do neither that, nor let a call of a hidden tool reach the gate.
pub fn show_tools<'a>(
    tools: &mut Vec<ToolDefinition>,
    on_demand: &[String],
    shown: impl Iterator<Item = Tool<'a>>,
) {
    let waits = |tool: &mut ToolDefinition| on_demand.iter().any(|name| *name == tool.name);
    let waiting: Vec<_> = tools.extract_if(.., waits).collect();
    let found = shown.filter_map(|shown| waiting.iter().find(|tool| tool.name == shown.name));
    tools.extend(found.cloned());
}

/// `load_guide` as a tool of rig's, unless the prompt has nothing to load.
pub async fn load_guide(chat: &Arc<Mutex<Chat>>) -> Result<Option<DynamicTool>> {
    let shared = chat.clone();
    let load = move |args: Value| -> rig_core::wasm_compat::WasmBoxedFuture<'static, _> {
        let chat = shared.clone();
        Box::pin(async move {
            let loaded = chat.lock().await.load(&args.to_string());
            Ok(ToolOutput::text(loaded.answer))
        })
    };
    let chat = chat.lock().await;
    let Some(tool) = chat.tools().find(|tool| tool.name == LOAD_GUIDE) else {
        return Ok(None);
    };
    let (name, schema) = (tool.name.try_into()?, tool.parameters.parse()?);
    Ok(Some(DynamicTool::new(name, tool.description, schema, load)))
}
