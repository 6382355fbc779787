//! A conversation as a host uses it.

use std::borrow::Cow;
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::gate::{self, Gate, Loaded, ToolCall};
use super::history::{Content, Message};
use super::resume;
use super::scan::Scanner;
use super::seen::Seen;
use super::session::Session;
use super::state::State;
use crate::assemble::assembly::Assembly;
use crate::assemble::rendered::{Rendered, tools};
use crate::assemble::spec::{Selector, Spec};
use crate::catalog::id::UnitId;
use crate::catalog::tool::Tool;
use crate::error::Error;
use crate::names::{ByName, Names};
use crate::request::{Request, Start, Turn};
use crate::tables::{Borrowed, Handle, Lends, Shared};

/// A chat or an agent loop, with one system prompt throughout. Guides and tools arrive later, once
/// each, and no tool runs before the model has seen its rules.
///
/// ```
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let prompt = compiled.prompt();
/// use promptfold::Gate;
///
/// let mut chat = prompt.conversation().start()?;
/// let rules = chat.turn("hello")?;
/// let mut history = vec![chat.message(&rules, "hello")];
///
/// // The model answers with a call, though it has not seen the rules for mail.
/// chat.sync(&history);
/// let Gate::Hold(held) = chat.before_tools([("mail_send", "{}")]) else { unreachable!() };
/// history.extend(held.answers);
///
/// // It makes the call again.
/// chat.sync(&history);
/// assert!(matches!(chat.before_tools([("mail_send", "{}")]), Gate::Run));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Conversation<'t, N = ByName, H: Handle = Borrowed<'t>> {
    system: Rendered<'t, H>,
    session: Session,
    names: PhantomData<fn() -> N>,
}

/// A conversation on an [`OwnedPrompt`](crate::OwnedPrompt), which it keeps alive.
pub type OwnedConversation<N = ByName> = Conversation<'static, N, Shared>;

impl<N, H: Handle> Clone for Conversation<'_, N, H> {
    fn clone(&self) -> Self {
        Self {
            system: self.system.clone(),
            session: self.session.clone(),
            names: PhantomData,
        }
    }
}

impl<'t, N: Names, H: Handle> Request<'t, '_, N, Start, H> {
    /// Freezes the system prompt, with these variables, items and additions.
    ///
    /// # Errors
    ///
    /// As for [`render`](Request::render).
    pub fn start(self) -> Result<Conversation<'t, N, H>, Error> {
        let opened = Session::open(&self.tables, self.spec)?;
        Ok(Conversation::new(self.tables, opened))
    }

    /// Continues a saved conversation, on any replica, a later build or a changed catalogue.
    ///
    /// The system prompt stays as it was, unless this request sets the rollback switch or the
    /// limits. Its additions, its items and its changed variables come as late text, and so do the
    /// guides that have changed.
    ///
    /// # Errors
    ///
    /// If the state is from a newer release, has a mode on that does not exist here, or names guides
    /// of which none does; and as for [`render`](Request::render).
    pub fn resume(self, state: &State) -> Result<Conversation<'t, N, H>, Error> {
        let opened = resume::open(&self.tables, state, &self.spec)?;
        Ok(Conversation::new(self.tables, opened))
    }
}

impl<'t, N: Names, H: Handle> Conversation<'t, N, H> {
    fn new(tables: H, (session, system): (Session, Assembly)) -> Self {
        Self {
            system: Rendered::new(tables, system),
            session,
            names: PhantomData,
        }
    }

    /// The system prompt, which is the same for every turn.
    pub fn system(&self) -> &Rendered<'t, H> {
        &self.system
    }

    /// Whether the system prompt or the list of tools differs from the one in the state that this
    /// conversation was resumed from. The provider then bills the history once more, and may refuse
    /// thinking that is replayed from before.
    pub fn system_changed(&self) -> bool {
        self.session.system_changed
    }

    pub(crate) fn tool_ids(&self) -> Vec<UnitId> {
        let mut ids = self.system.assembly.tools(&self.system.tables.catalog);
        ids.extend(&self.session.memory.tools);
        ids
    }

    /// The tools to send with the next request: those of `tool_schemas`, `load_guide`, and the tools
    /// on demand in the order in which they came. Ask before each request, as the list grows.
    pub fn tools<'h, 'n>(&'h self) -> impl Iterator<Item = Tool<'n>> + use<'n, N, H>
    where
        H: Lends<'h, 'n>,
    {
        tools(self.system.tables.lend(), self.tool_ids())
    }

    /// About what [`tools`](Self::tools) cost.
    pub fn tool_tokens(&self) -> usize {
        tools(&self.system.tables, self.tool_ids())
            .map(|tool| tool.tokens)
            .sum()
    }

    /// The guides and the skills that the model has seen.
    pub fn guides<'h, 'n>(&'h self) -> impl Iterator<Item = &'n str>
    where
        H: Lends<'h, 'n>,
    {
        let catalog = &self.system.tables.lend().catalog;
        let seen = catalog
            .guides()
            .filter(|guide| self.session.memory.has(catalog, guide.0));
        seen.map(|guide| &*guide.1.name)
    }

    /// The tokens of the system prompt, and of the late text and the tools on demand that the model has seen.
    pub fn tokens(&self) -> usize {
        let catalog = &self.system.tables.catalog;
        self.system
            .assembly
            .charge(catalog)
            .saturating_add(self.session.memory.late_tokens(catalog))
    }

    /// What this query needs and the model has not seen, with whatever is owed, as text to add to the
    /// user's message. On most turns that is nothing.
    ///
    /// # Errors
    ///
    /// If the query is past the [`limits`](crate::limits).
    pub fn turn(&mut self, query: &str) -> Result<Rendered<'t, H>, Error> {
        self.turn_by(&Spec {
            selector: Selector::Query(query),
            ..Spec::default()
        })
    }

    /// Like [`turn`](Self::turn), for the host's own intents, slot items or modes.
    /// [`Prompt::turn`](crate::Prompt::turn) begins the argument.
    ///
    /// # Errors
    ///
    /// If the turn was begun on neither this conversation's prompt nor the one that it extends, a
    /// name is unknown, or the input is past the [`limits`](crate::limits).
    pub fn turn_with(
        &mut self,
        turn: Request<'_, '_, N, Turn, impl Handle>,
    ) -> Result<Rendered<'t, H>, Error> {
        if !self.system.tables.shares_ids_of(&turn.tables) {
            return Err(Error::OtherPrompt);
        }
        self.turn_by(&turn.spec)
    }

    fn turn_by(&mut self, turn: &Spec) -> Result<Rendered<'t, H>, Error> {
        let late = self
            .session
            .turn(&self.system.tables, &self.system.assembly, turn)?;
        Ok(Rendered::new(self.system.tables.clone(), late))
    }

    /// What the model should have and has not, and was not offered either: the modes, the items and
    /// the task's guides after compaction, or the rules that a tool result failed to carry.
    /// If it is not empty, send it as a message of its own.
    pub fn owed(&mut self) -> Rendered<'t, H> {
        let late = self
            .session
            .owed(&self.system.tables, &self.system.assembly);
        Rendered::new(self.system.tables.clone(), late)
    }

    /// Takes the model's whole batch of calls. It is held if a call needs a guide or a schema that
    /// the model has not seen, which is then sent whatever the budget; if a mode is owed; or if a
    /// tool is excluded.
    pub fn before_tools<'a, C: Into<ToolCall<'a>>>(
        &mut self,
        calls: impl IntoIterator<Item = C>,
    ) -> Gate<'t, H> {
        let calls: SmallVec<[ToolCall; 4]> = calls.into_iter().map(Into::into).collect();
        gate::before_tools(&self.system, &mut self.session, &calls)
    }

    /// Answers `load_guide`, given a name or the call's JSON arguments. A guide, a skill or a toolset
    /// of that name is sent whatever the budget. Other words get the guides and tools that fit them best.
    pub fn load(&mut self, name: &str) -> Loaded<'t, H> {
        gate::load(&self.system, &mut self.session, name)
    }

    /// Reads what the model has seen from the messages that it gets, as text or as a provider's JSON.
    /// Call it after each answer, and after each change to the messages.
    pub fn sync<M: Message>(&mut self, history: impl IntoIterator<Item = M>) {
        let (catalog, memory) = (&self.system.tables.catalog, &mut self.session.memory);
        let mut scanner = Scanner::new(catalog, memory);
        history
            .into_iter()
            .for_each(|message| scanner.read(message.content()));
        let (found, answered) = scanner.finish();
        memory.sync(catalog, &found, answered);
    }

    /// In place of [`sync`](Self::sync), for a history that lives at the provider: records that the
    /// model has answered, and so has seen all that was offered.
    ///
    /// If a request fails, send it again as it is, or take its message back and do not commit: the
    /// next turn then returns the rules that it had.
    pub fn commit(&mut self) {
        self.session.memory.commit(&self.system.tables.catalog);
    }

    /// Beside [`commit`](Self::commit): records that the history was summarised or cleared, and with
    /// it all that was offered.
    pub fn compacted(&mut self) {
        self.session
            .memory
            .prune(&self.system.tables.catalog, Seen::default());
    }

    /// Beside [`commit`](Self::commit): records that some messages were removed or shortened, given
    /// the text of those that remain. What no longer stands whole in one is forgotten.
    pub fn pruned<S: AsRef<str>>(&mut self, remaining: impl IntoIterator<Item = S>) {
        let (catalog, memory) = (&self.system.tables.catalog, &mut self.session.memory);
        let mut scanner = Scanner::new(catalog, memory);
        remaining
            .into_iter()
            .for_each(|message| scanner.read(Content::Text(message.as_ref())));
        let (found, _) = scanner.finish();
        memory.prune(catalog, found);
    }

    /// The user's message to send: a turn's rules, if it has any, then the [escaped](Self::escape) text.
    pub fn message(&self, rules: &Rendered<'_, impl Handle>, text: &str) -> String {
        let gap = if rules.is_empty() { "" } else { "\n\n" };
        [rules.text(), gap, &self.escape(text)].concat()
    }

    /// Puts a backslash into the delimiter wherever untrusted text has it, in any case, spacing or
    /// look-alike form. JSON stays valid. Use it on tool results; items and values need no call.
    pub fn escape<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.system.tables.catalog.escape(text)
    }

    /// The state to save, with what is offered and owed.
    pub fn state(&self) -> State {
        resume::save(
            &self.system.tables.catalog,
            &self.system.assembly,
            &self.session,
        )
    }
}
