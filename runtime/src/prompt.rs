//! A prompt, compiled or owned: the entry to everything else.

use std::marker::PhantomData;

use crate::assemble::assembly::Assembly;
use crate::assemble::rendered::{Rendered, tools};
use crate::catalog::contents::Budget;
use crate::catalog::tool::Tool;
use crate::catalog::unit::{Kind, Origin};
use crate::error::{Error, Problem};
use crate::explain::{self, Found, Route};
use crate::item::Item;
use crate::limits;
use crate::names::{ByName, Names};
use crate::request::{Once, Request, Start, Turn};
use crate::tables::{Borrowed, Handle, Lends, Shared, Tables};
use crate::text::count::seams::gap;

/// A prompt. The generated `PROMPT` is one, and any number of threads can share it.
///
/// ```
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let prompt = compiled.prompt();
/// let hello = prompt.request().query("hello").render()?;
/// let whole = prompt.request().full().render()?;
/// assert!(hello.tokens() * 5 < whole.tokens());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Prompt<'t, N = ByName, H = Borrowed<'t>> {
    pub(crate) tables: H,
    names: PhantomData<fn(N) -> &'t ()>,
}

/// A prompt that owns its tables. It is cheap to clone, and its results keep the tables alive.
pub type OwnedPrompt<N = ByName> = Prompt<'static, N, Shared>;

impl<N, H: Clone> Clone for Prompt<'_, N, H> {
    fn clone(&self) -> Self {
        Self::new(self.tables.clone())
    }
}

impl<N> Copy for Prompt<'_, N> {}

/// A guide or a skill of a prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GuideInfo<'t> {
    /// Its name.
    pub name: &'t str,
    /// Its line in the index.
    pub summary: &'t str,
    /// Its text as written: variables are not filled.
    pub text: &'t str,
    /// Its tokens, with each variable at its default or left as written.
    pub tokens: usize,
    /// The names in its `tools`.
    pub tools: Vec<&'t str>,
    /// The guides that it relies on, directly or not.
    pub requires: Vec<&'t str>,
    /// Whether only the host adds it.
    pub manual: bool,
    /// Where its text comes from.
    pub origin: Origin,
}

impl<N, H> Prompt<'_, N, H> {
    #[doc(hidden)]
    pub const fn new(tables: H) -> Self {
        Self {
            tables,
            names: PhantomData,
        }
    }
}

impl<'t, N> Prompt<'t, N> {
    /// The same prompt, taking names as text, for names that come from a file or a user.
    pub const fn by_name(&self) -> Prompt<'t> {
        Prompt::new(self.tables)
    }
}

impl<N> OwnedPrompt<N> {
    /// Borrows the prompt as a compiled one that takes names as text.
    pub fn by_name(&self) -> Prompt<'_> {
        Prompt::new(&self.tables)
    }
}

impl<'t, N: Names, H: Handle> Prompt<'t, N, H> {
    #[doc(hidden)]
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Begins a request for one system prompt.
    #[inline]
    pub fn request<'r>(&self) -> Request<'t, 'r, N, Once, H> {
        Request::new(self.tables.clone())
    }

    /// Begins a conversation, to be finished by [`Request::start`] or [`Request::resume`].
    pub fn conversation<'r>(&self) -> Request<'t, 'r, N, Start, H> {
        Request::new(self.tables.clone())
    }

    /// Begins a turn that has more than a query, for
    /// [`Conversation::turn_with`](crate::Conversation::turn_with).
    pub fn turn<'r>(&self) -> Request<'t, 'r, N, Turn, H> {
        Request::new(self.tables.clone())
    }

    /// An empty result for [`Request::render_into`] to reuse.
    pub fn buffer(&self) -> Rendered<'t, H> {
        Rendered::new(self.tables.clone(), Assembly::default())
    }

    /// Routes a query and explains the choice.
    ///
    /// # Errors
    ///
    /// If the query is past the [`limits`].
    pub fn route<'h, 'n>(&'h self, query: &str) -> Result<Route<'n>, Error>
    where
        H: Lends<'h, 'n>,
    {
        explain::route(self.tables.lend(), query)
    }

    /// The ten guides, skills and tools that fit these words best, best first.
    ///
    /// # Errors
    ///
    /// If the query is past the [`limits`].
    pub fn search<'h, 'n>(&'h self, query: &str) -> Result<Vec<Found<'n>>, Error>
    where
        H: Lends<'h, 'n>,
    {
        explain::search(self.tables.lend(), query)
    }

    /// Every tool that has a definition: those of `tool_schemas`, then those on demand.
    pub fn tools<'h, 'n>(&'h self) -> impl Iterator<Item = Tool<'n>> + use<'n, N, H>
    where
        H: Lends<'h, 'n>,
    {
        let catalog = &self.tables.catalog;
        let fixed = catalog
            .fixed_tools
            .iter()
            .copied()
            .filter(|&id| !catalog[id].is_excluded && !catalog[id].text.is_empty());
        tools(
            self.tables.lend(),
            fixed.chain(catalog.on_demand_tools()).collect(),
        )
    }

    /// The tool that the model calls by this name. It knows its toolset and its name there.
    pub fn tool<'h, 'n>(&'h self, name: &str) -> Option<Tool<'n>>
    where
        H: Lends<'h, 'n>,
    {
        let catalog = &self.tables.lend().catalog;
        Tool::new(
            catalog,
            catalog
                .tool_named(name)
                .filter(|&id| !catalog[id].is_excluded)?,
        )
    }

    /// The skills, guides and tools that [`extend`](Self::extend) left out, and why.
    pub fn problems(&self) -> &[Problem] {
        &self.tables.problems
    }

    /// Counts an item now, so that no request that takes it by reference counts it again.
    pub fn counted<'a>(&self, item: impl Into<Item<'a>>) -> Item<'a> {
        let (mut item, tokenizer) = (item.into(), &self.tables.catalog.tokenizer);
        let text = item.text();
        if tokenizer.is_exact() && text.len() <= limits::HOST_TEXT_BYTES {
            item.cost = Some((tokenizer.vocabulary, tokenizer.cost(text, gap(text))));
        }
        item
    }

    /// Loads the tokenizer, if this prompt can need one, so that no request waits for it.
    pub fn load_tokenizer(&self) {
        self.tables.catalog.tokenizer.count("warm");
    }

    /// The manifest's limits.
    pub fn budget(&self) -> Budget {
        self.tables.catalog.budget
    }

    /// The guides and the skills: those of the source in its order, then the others.
    pub fn guides<'h, 'n>(&'h self) -> impl Iterator<Item = GuideInfo<'n>>
    where
        H: Lends<'h, 'n>,
    {
        let catalog = &self.tables.lend().catalog;
        let guides = catalog.guides().map(|(_, guide)| guide);
        guides
            .filter(|guide| guide.origin != Origin::Server)
            .map(|guide| GuideInfo {
                name: &guide.name,
                summary: &guide.summary,
                text: &guide.text.text,
                tokens: catalog.cost(&guide.text).alone as usize,
                tools: guide.tools.iter().map(|name| &**name).collect(),
                requires: guide
                    .requires
                    .iter()
                    .filter(|&&id| !catalog[id].is_absent)
                    .map(|&id| &*catalog[id].name)
                    .collect(),
                manual: guide.kind == Kind::ManualGuide,
                origin: guide.origin,
            })
    }

    /// The prompt file as written, or a template as rendered. Variables are not filled.
    pub fn source(&self) -> String {
        let catalog = &self.tables.catalog;
        let stretches = catalog
            .units
            .iter()
            .filter(|unit| unit.kind == Kind::Source);
        stretches
            .map(|unit| unit.text.written(&catalog.variables))
            .collect()
    }
}
