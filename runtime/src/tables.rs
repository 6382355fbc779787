//! The flat tables of a compiled prompt: integer ids and spans over one pool of text.
//!
//! The compiler fills them and is trusted to keep every id and span in range.

use crate::learned::Model;
pub use crate::route::class::ClassId;
pub use crate::route::rules::{Edge, Phrases, Rule, RuleId, RuleKind, Rules};
pub use crate::route::{TOOL_BUCKETS, tool_bucket};
pub use crate::text::pattern::program::{Form, PatternId, PatternSet, Step};
use crate::tokens::{Cost, Tokenizer};

/// The version that generated code must have come from.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whether code from this version of the compiler fits this runtime.
pub const fn fits_version(compiler: &str) -> bool {
    compiler.as_bytes().eq_ignore_ascii_case(VERSION.as_bytes())
}

/// In `joins`: only counting the whole text can tell.
pub const UNSETTLED: i32 = i32::MIN;

/// A range of the pool or of another table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span(pub u32, pub u32);

impl Span {
    /// Every pool and table is far below 4 GiB, by the limits on input.
    pub fn new(start: usize, end: usize) -> Self {
        Self(start as u32, end as u32)
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.0 as usize..self.1 as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

/// The pool as an array in a `static`. A string literal would do, but each `const` that points into
/// a literal can bring its own copy of the whole literal into the binary.
pub struct Pool<const N: usize>([u8; N]);

impl<const N: usize> Pool<N> {
    /// Runs at compile time, where a wrong length is a compile error.
    pub const fn new(text: &str) -> Self {
        match text.as_bytes().split_first_chunk() {
            Some((bytes, [])) => Self(*bytes),
            _ => panic!("the pool's length is wrong"),
        }
    }

    #[allow(unsafe_code)]
    pub const fn text(&self) -> &str {
        // SAFETY: `new` copied a whole `str`, and nothing else can write the bytes.
        // The checked conversion is too slow at compile time: see docs/architecture.md.
        unsafe { std::str::from_utf8_unchecked(&self.0) }
    }

    pub const fn slice(&self, start: usize, end: usize) -> &str {
        self.text().split_at(end).0.split_at(start).1
    }
}

/// What a part of a rendered prompt is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The lines that no guide covers.
    Core,
    /// The whole prompt file, in full mode.
    Source,
    /// Static text from another file.
    Module,
    /// A module that stands in for the index.
    Overview,
    /// The list of guides.
    Index,
    /// A guide that requests can select.
    Guide,
    /// A guide that only the host adds.
    ManualGuide,
    /// The changing sections of the prompt file, moved behind the guides.
    Tail,
    /// The host's items, under their title.
    Slot,
    /// A conversation's delimiter, or the notice that declares it.
    Frame,
}

impl Kind {
    /// Whether this is a guide, manual or not.
    pub fn is_guide(self) -> bool {
        matches!(self, Self::Guide | Self::ManualGuide)
    }

    /// Whether this is a module, overview or not.
    pub fn is_module(self) -> bool {
        matches!(self, Self::Module | Self::Overview)
    }
}

/// The limits that the manifest sets. `None` is unlimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The hard limit on the text, in Unicode scalar values.
    pub max_chars: Option<usize>,
    /// The soft limit on the text, in tokens.
    pub max_tokens: Option<usize>,
    /// The limit on all guides of one request, in characters.
    pub guide_chars: Option<usize>,
    /// How many guides the intents of one request may select.
    pub max_guides: usize,
    /// The size past which a `tracing` event is sent.
    pub warn_tokens: usize,
}

/// Static text that is kept or dropped whole. Ids follow the order of rendering.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub name: Span,
    pub kind: Kind,
    /// As written. Empty for the source, which only its runs describe.
    pub text: Span,
    /// In `runs`. Empty when `text` is sent as it stands.
    pub runs: Span,
    /// With each variable at its fallback, as is `cost`.
    pub chars: u32,
    pub cost: Cost,
    /// The tokens of the runs that no value can affect.
    pub counted: u32,
    /// A module's drop level; `None` is never.
    pub drop: Option<u32>,
    /// In `ids`: every guide that this one relies on, directly or not.
    pub requires: Span,
    /// In `ids`: rows of `tool_keys`.
    pub tool_keys: Span,
    /// Parts that end alike share this number.
    pub ending: u32,
    /// In `joins`, by the ending before it, if this part's first token can merge with that ending.
    pub joins: Span,
}

/// A stretch of a part that has to be put together for each request.
#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// Text between safe boundaries, included in [`Part::counted`].
    Counted(Span),
    /// Text beside a variable or at an edge.
    Open(Span),
    Variable(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Span,
    pub placeholder: Span,
    pub default: Option<Span>,
    /// How often it occurs in all parts.
    pub uses: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub name: Span,
    /// A part, with no text if the slot has no title.
    pub title: u32,
    pub drop: Option<u32>,
    pub max_chars: Option<usize>,
    pub trim: bool,
}

/// Sorted by name, so that ids break ties between scores.
#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub name: Span,
    /// In `ids`, as is `modules`.
    pub guides: Span,
    pub modules: Span,
}

/// One entry of a guide's `tools`, sorted by `stem`.
#[derive(Clone, Copy, Debug)]
pub struct ToolKey {
    /// As written.
    pub name: Span,
    /// The name without a final `*`.
    pub stem: Span,
    pub guide: u32,
    /// In `tool_args`: what a call's arguments must match.
    pub args: Option<PatternId>,
}

/// A tool that can be offered to the model.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    pub name: Span,
    pub description: Span,
    pub parameters: Span,
    pub strict: Option<bool>,
    pub tokens: u32,
    /// In `ids`: the guides that bring it. Empty if it is always offered.
    pub guides: Span,
}

/// The parts that have a fixed role. One with no text is never rendered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub open: u32,
    pub source: u32,
    pub core: u32,
    /// The ids of the always-on modules.
    pub always: Span,
    pub index: u32,
    /// Tells the model about `load_guide`.
    pub loading: u32,
    /// Declares the delimiter.
    pub notice: u32,
    /// The ids of the guides.
    pub guides: Span,
    pub tail: u32,
    pub close: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Tables<'a> {
    pub text: &'a str,
    pub parts: &'a [Part],
    pub runs: &'a [Run],
    pub ids: &'a [u32],
    pub joins: &'a [i32],
    pub variables: &'a [Variable],
    pub slots: &'a [Slot],
    pub intents: &'a [Intent],
    pub rules: &'a Rules,
    pub model: Model<'a>,
    pub tool_keys: &'a [ToolKey],
    pub tool_args: &'a PatternSet,
    /// The row of `tool_keys` at which each [`tool_bucket`] starts, then their end.
    pub tool_buckets: &'a [u32],
    pub tools: &'a [Tool],
    pub load_guide: Option<Tool>,
    pub layout: Layout,
    pub budget: Budget,
    pub tokenizer: Tokenizer<'a>,
}

impl<'a> Tables<'a> {
    #[inline]
    pub fn str(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    #[inline]
    pub fn list(&self, span: Span) -> &'a [u32] {
        &self.ids[span.range()]
    }

    #[inline]
    pub fn part(&self, id: u32) -> &'a Part {
        &self.parts[id as usize]
    }

    pub fn part_name(&self, id: u32) -> &'a str {
        self.str(self.part(id).name)
    }

    /// A guide, then all that it requires.
    pub(crate) fn with_required(&self, id: u32) -> impl Iterator<Item = u32> + use<'a> {
        let required = self.list(self.part(id).requires);
        std::iter::once(id).chain(required.iter().copied())
    }

    pub(crate) fn guide_ids(&self) -> std::ops::Range<u32> {
        self.layout.guides.0..self.layout.guides.1
    }
}

/// XXH64. Saved conversations hold these values, so the function must never change.
pub fn digest(bytes: &[u8]) -> u64 {
    twox_hash::XxHash64::oneshot(0, bytes)
}
