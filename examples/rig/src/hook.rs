//! promptfold as a hook: all that a rig agent needs of it. One hook serves one conversation.

use std::collections::HashMap;
use std::sync::Arc;

use promptfold::{Gate, LOAD_GUIDE, OwnedConversation};
use rig_agent::agent::{
    AgentHook, DispatchAction, DispatchEvent, HookContext, ModelTurnAction, ModelTurnFinished,
    OutcomeAction, OutcomeEvent, RunStart, RunStartAction,
};
use rig_core::effect::EffectKind;
use rig_core::message::{CallId, Message};
use serde_json::json;
use tokio::sync::Mutex;

use crate::convert::{calls, show_tools, with_rules};
use crate::prompt::Names;

pub struct Promptfold {
    pub chat: Arc<Mutex<OwnedConversation<Names>>>,
    /// The names of the tools that wait until they are needed.
    pub on_demand: Vec<String>,
}

/// The answers to the calls of a batch that is held.
#[derive(Clone, Default)]
struct Held(HashMap<CallId, String>);

impl AgentHook for Promptfold {
    /// The user's message brings the rules that it needs.
    async fn on_run_start(&self, _: &HookContext, run: RunStart<'_>) -> RunStartAction {
        let mut chat = self.chat.lock().await;
        chat.sync(run.history.iter().map(|message| json!(message)));
        match chat.turn(&run.prompt.rag_text().unwrap_or_default()) {
            Ok(rules) => RunStartAction::rewrite(with_rules(&chat, &rules, run.prompt)),
            Err(error) => RunStartAction::stop(error.to_string()),
        }
    }

    /// The gate takes the whole batch, before any of it is dispatched.
    async fn on_model_turn_finished(
        &self,
        context: &HookContext,
        turn: ModelTurnFinished<'_>,
    ) -> ModelTurnAction {
        let (mut chat, calls) = (self.chat.lock().await, calls(turn.content));
        chat.commit();
        let mut answers = HashMap::new();
        if let Gate::Hold(held) = chat.before_tools(calls.iter().map(|c| (&*c.name, &*c.args))) {
            answers.extend(calls.into_iter().map(|call| call.id).zip(held.answers));
        }
        context.scratchpad().insert(Held(answers));
        ModelTurnAction::Continue
    }

    /// A request gets what is owed and the tools that have come. A held call gets its answer.
    async fn on_dispatch(&self, context: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        let (mut chat, mut effect) = (self.chat.lock().await, event.kind.clone());
        if let EffectKind::Completion { request, .. } = &mut effect {
            chat.sync(request.chat_history.iter().map(|message| json!(message)));
            let owed = Some(chat.owed().into_text()).filter(|text| !text.is_empty());
            request.chat_history.extend(owed.map(Message::user));
            show_tools(&mut request.tools, &self.on_demand, chat.tools());
            return DispatchAction::Patch(effect);
        }
        let mut held = context.scratchpad().get::<Held>().unwrap_or_default();
        if let Some(answer) = event.call_id.and_then(|id| held.0.remove(id)) {
            return DispatchAction::skip(answer);
        }
        // rig skips the hook above for a batch that another hook has repaired.
        match chat.before_tools(event.tool_name().zip(event.tool_args())) {
            Gate::Hold(held) => DispatchAction::skip(held.answers.concat()),
            Gate::Run => DispatchAction::Proceed,
        }
    }

    /// No tool's result can pass for rules, but for those of `load_guide` and of a hold.
    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let is_ours = event.tool_name() == Some(LOAD_GUIDE);
        let result = event.tool_result().filter(|r| !is_ours && !r.is_skipped());
        let text = result.map(|r| r.output().render()).unwrap_or_default();
        match self.chat.lock().await.escape(&text) {
            escaped if escaped != text => OutcomeAction::rewrite_tool_result(&event, escaped),
            _ => OutcomeAction::Proceed,
        }
    }
}
