//! The builder for a system prompt, for the start of a conversation, and for one of its turns.

use std::borrow::Cow;
use std::marker::PhantomData;

use smallvec::SmallVec;

use crate::assemble::assembly::{Assembly, Purpose};
use crate::assemble::rendered::Rendered;
use crate::assemble::spec::{Selector, Spec};
use crate::catalog::arguments::Arguments;
use crate::error::Error;
use crate::item::Item;
use crate::monitor;
use crate::names::{self, Addition, Names, Sealed, Takes};
use crate::route::verdict::Stance;
use crate::tables::{Borrowed, Handle, Tables};

/// A [`Request`] for a system prompt on its own.
#[derive(Clone, Copy, Debug)]
pub enum Once {}
/// A [`Request`] that starts or resumes a conversation.
#[derive(Clone, Copy, Debug)]
pub enum Start {}
/// A [`Request`] for one turn of a conversation.
#[derive(Clone, Copy, Debug)]
pub enum Turn {}

impl Sealed for Once {}
impl Sealed for Start {}
impl Sealed for Turn {}

/// The requests that choose guides.
pub trait Selects: Sealed {}
impl Selects for Once {}
impl Selects for Turn {}

/// The requests that make a system prompt.
pub trait System: Sealed {}
impl System for Once {}
impl System for Start {}

/// Says what a model call needs. [`Prompt`](crate::Prompt) makes these.
///
/// A request selects in one way, the last that was set; without one it gets the index.
///
/// ```
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let prompt = compiled.prompt();
/// let rendered = prompt.request()
///     .query("will it rain in Oslo?")
///     .var("cwd", "/srv/app")
///     .slot("skills", ["Prefer CSV."])
///     .render()?;
/// assert!(rendered.guides().eq(["weather"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a request does nothing until it is rendered or given to a conversation"]
pub struct Request<'t, 'r, N, M = Once, H = Borrowed<'t>> {
    pub(crate) tables: H,
    pub(crate) spec: Spec<'r>,
    types: PhantomData<fn(N, M) -> &'t ()>,
}

impl<'r, N: Names, M, H: Handle> Request<'_, 'r, N, M, H> {
    #[inline]
    pub(crate) fn new(tables: H) -> Self {
        Self {
            tables,
            spec: Spec::default(),
            types: PhantomData,
        }
    }

    /// Keeps the first wrong name for later, so that the builder's methods need not fail.
    #[inline]
    fn known<Id>(&mut self, resolve: impl FnOnce(&Tables) -> Result<Id, Box<Error>>) -> Option<Id> {
        let id = resolve(&self.tables);
        id.map_err(|error| self.spec.fault.get_or_insert(error))
            .ok()
    }

    /// Adds a guide or a module that is never dropped. This is how a manual guide is sent.
    /// In a conversation it is a mode, and stays on until [`without`](Self::without) ends it.
    #[inline]
    pub fn with(mut self, part: impl Addition<N>) -> Self {
        if let Some(id) = self.known(|tables| names::addition(tables, part.key())) {
            self.spec.without.retain(|&other| other != id);
            self.spec.with.push(id);
        }
        self
    }

    /// Adds items to a slot. They are kept or dropped whole, and written in this order.
    pub fn slot<'k, K, I>(mut self, slot: K, items: impl IntoIterator<Item = I>) -> Self
    where
        H: Takes<N::Slot<'k>, K>,
        I: Into<Item<'r>>,
    {
        if let Some(id) = self.known(|tables| names::slot(tables, H::key(&slot))) {
            self.spec.slots.push(id);
            self.spec
                .items
                .extend(items.into_iter().map(|item| (id, item.into())));
        }
        self
    }
}

impl<'r, N: Names, M: Selects, H: Handle> Request<'_, 'r, N, M, H> {
    /// Selects by the user's words, with the built-in router.
    #[inline]
    pub fn query(mut self, query: &'r str) -> Self {
        self.spec.selector = Selector::Query(query);
        self
    }

    /// Selects by the host's own classifier. Every intent given is selected; scores only rank them.
    #[inline]
    pub fn intents<'k, K>(mut self, scored: impl IntoIterator<Item = (K, f32)>) -> Self
    where
        H: Takes<N::Intent<'k>, K>,
    {
        if !matches!(self.spec.selector, Selector::Intents(_)) {
            self.spec.selector = Selector::Intents(SmallVec::new());
        }
        for (intent, score) in scored {
            let id = self.known(|tables| names::intent(tables, H::key(&intent)));
            if let (Some(id), Selector::Intents(chosen)) = (id, &mut self.spec.selector) {
                chosen.push((id, score));
            }
        }
        self
    }

    /// Selects a guide by name. Call it again for more; earlier ones matter more.
    #[inline]
    pub fn guide<'k, K>(mut self, guide: K) -> Self
    where
        H: Takes<N::Guide<'k>, K>,
    {
        let id = self.known(|tables| names::guide(tables, H::key(&guide)));
        match &mut self.spec.selector {
            Selector::Guides(chosen) => chosen.extend(id),
            other => *other = Selector::Guides(id.into_iter().collect()),
        }
        self
    }
}

impl<N: Names, H: Handle> Request<'_, '_, N, Turn, H> {
    /// Ends a mode that [`with`](Self::with) began, and tells the model if it has seen the mode.
    pub fn without(mut self, mode: impl Addition<N>) -> Self {
        if let Some(id) = self.known(|tables| names::addition(tables, mode.key())) {
            self.spec.with.retain(|&other| other != id);
            self.spec.without.push(id);
        }
        self
    }
}

impl<'r, N: Names, M: System, H: Handle> Request<'_, 'r, N, M, H> {
    /// Gives a variable its value, which is never scanned for placeholders.
    pub fn var<'k, K>(mut self, var: K, value: impl Into<Cow<'r, str>>) -> Self
    where
        H: Takes<N::Var<'k>, K>,
    {
        if let Some(id) = self.known(|tables| names::variable(tables, H::key(&var))) {
            self.spec.values.push((id, value.into()));
        }
        self
    }

    /// The rollback switch: sends the whole source in place of the core, the index and the guides,
    /// and every tool. A manual guide is in it only if [`with`](Self::with) adds it.
    /// Modules, slots and skills stay as they are, so a query still brings them.
    pub fn full(self) -> Self {
        self.full_if(true)
    }

    /// Sets the rollback switch from a flag. See [`full`](Self::full).
    pub fn full_if(mut self, full: bool) -> Self {
        self.spec.full = Some(full);
        self
    }

    /// Leaves unset variables as written. For checks and reports, whose text no model gets.
    #[doc(hidden)]
    pub fn preview(mut self) -> Self {
        self.spec.is_preview = true;
        self
    }

    /// Replaces the manifest's `max_chars`.
    pub fn max_chars(mut self, limit: usize) -> Self {
        self.spec.max_chars = Some(limit);
        self
    }

    /// Replaces the manifest's `max_tokens`.
    pub fn max_tokens(mut self, limit: usize) -> Self {
        self.spec.max_tokens = Some(limit);
        self
    }
}

impl<'t, N: Names, H: Handle> Request<'t, '_, N, Once, H> {
    /// Selects the guides that list this tool, or the index if none does. A tool on demand comes too.
    #[inline]
    pub fn tool(self, name: &str) -> Self {
        self.select_by_tool(name, || Arguments::None)
    }

    /// Like [`tool`](Self::tool), and also selects the guides whose `args` pattern matches.
    /// Arguments that are not JSON match every pattern.
    #[inline]
    pub fn tool_call(self, name: &str, args: &str) -> Self {
        self.select_by_tool(name, || {
            if args.is_empty() {
                Arguments::None
            } else {
                Arguments::read(args)
            }
        })
    }

    #[inline]
    fn select_by_tool(mut self, name: &str, arguments: impl FnOnce() -> Arguments) -> Self {
        let mut needs = SmallVec::new();
        self.tables
            .catalog
            .for_each_need(name, arguments, |unit| needs.push(unit));
        self.spec.selector = Selector::Tool(needs);
        self
    }

    /// Selects no guide, which gives the index.
    pub fn index(mut self) -> Self {
        self.spec.selector = Selector::Index;
        self
    }

    /// Renders the system prompt.
    ///
    /// # Errors
    ///
    /// If never-dropped text is over `max_chars`, a variable is unset, a name is unknown or the
    /// input is past the [`limits`](crate::limits).
    #[inline]
    pub fn render(&self) -> Result<Rendered<'t, H>, Error> {
        let mut assembly = Assembly::default();
        render(&self.tables, &self.spec, &mut assembly)?;
        Ok(Rendered::new(self.tables.clone(), assembly))
    }

    /// Renders into an earlier result or a [`buffer`](crate::Prompt::buffer), reusing its memory.
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render). The buffer is then empty.
    #[inline]
    pub fn render_into(&self, out: &mut Rendered<'t, H>) -> Result<(), Error> {
        if !std::ptr::eq::<Tables>(&*out.tables, &*self.tables) {
            out.tables = self.tables.clone();
        }
        render(&self.tables, &self.spec, &mut out.assembly)
    }
}

fn render(tables: &Tables, spec: &Spec, out: &mut Assembly) -> Result<(), Error> {
    out.system(tables, spec, Purpose::Request, |selection| {
        selection.add_selected(&spec.selector, Stance::Request);
    })?;
    monitor::trace(tables, out);
    Ok(())
}
