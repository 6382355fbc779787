//! What the compiler and the generated code use. Both are pinned to this exact version.

pub use crate::catalog::builder::Builder;
pub use crate::catalog::contents::{Budget, Catalog, IndexSettings, Slot, Toolset};
pub use crate::catalog::id::{SlotId, ToolsetId, UnitId, VariableId};
pub use crate::catalog::lookup::{ToolEntry, ToolLookup};
pub use crate::catalog::passage::{Passage, Run, Shape};
pub use crate::catalog::pool::Pool;
pub use crate::catalog::template::{Engine, Marker, Meaning, Spot, Template, TemplateFile};
pub use crate::catalog::unit::{Kind, Origin, Schema, Section, Unit};
pub use crate::catalog::variable::{Placeholders, Variable};
pub use crate::classes::{describe, toolset_classes};
pub use crate::names::{Generated, KeyRef, Sealed};
#[cfg(feature = "skills")]
pub use crate::read::skills;
pub use crate::read::tools::{self, Dialect};
pub use crate::route::class::{ClassId, Description, Example, Role};
pub use crate::route::groups::Group;
pub use crate::route::policy::Policy;
pub use crate::route::router::Router;
pub use crate::route::rules::{Edge, Phrases, Rule, RuleId, RuleKind, Rules};
pub use crate::route::scorer::language::Languages;
pub use crate::route::scorer::meaning::Calibrated;
pub use crate::route::scorer::model::Scorer;
pub use crate::route::scorer::postings::Postings;
pub use crate::route::scorer::spelling::Spellings;
pub use crate::route::scorer::vectors::{VECTORS, Vectors};
pub use crate::tables::{Class, Setup, Tables};
pub use crate::template::render::syntax_error;
pub use crate::text::count::counter::Counter;
pub use crate::text::count::seams::{Seams, opens};
#[cfg(feature = "tiktoken")]
pub use crate::text::count::tiktoken::{CL100K_BASE, O200K_BASE};
pub use crate::text::count::tokenizer::{Counting, Join, LazyCost, Tokenizer, Vocabulary};
#[cfg(feature = "tokenizer-json")]
pub use crate::text::count::tokenizer_json::Json;
pub use crate::text::digest::digest;
pub use crate::text::normalize::{normalize, tidy_into};
pub use crate::text::pattern::program::{Form, Neighbor, PatternId, PatternSet, Step, UNBOUNDED};
pub use crate::text::script::UNSPACED;
pub use crate::text::stem::stem;
pub use crate::text::terms::for_each_term;
pub use crate::text::trim::{Cuts, paragraphs};
pub use crate::text::words::{Gap, WordKind, Words};

/// The version that generated code must have come from.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whether code from this version of the compiler fits this runtime.
pub const fn fits_version(compiler: &str) -> bool {
    compiler.as_bytes().eq_ignore_ascii_case(VERSION.as_bytes())
}

/// Whether this build of the runtime has the engine.
pub const fn has_engine(engine: Engine) -> bool {
    match engine {
        Engine::Jinja { .. } => cfg!(feature = "jinja"),
        Engine::Handlebars => cfg!(feature = "handlebars"),
    }
}

/// Expands to a way of counting, or to an error that names the missing feature.
#[cfg(feature = "tiktoken")]
#[doc(hidden)]
#[macro_export]
macro_rules! tiktoken_counter {
    ($name:ident, $why:literal) => {
        $crate::private::Counting::Static(&$crate::private::$name)
    };
}

#[cfg(not(feature = "tiktoken"))]
#[doc(hidden)]
#[macro_export]
macro_rules! tiktoken_counter {
    ($name:ident, $why:literal) => {
        compile_error!(concat!($why, ": enable promptfold's `tiktoken` feature"))
    };
}

/// The same for a `tokenizer.json`. Without a reason, only `extend` would use it.
#[cfg(feature = "tokenizer-json")]
#[doc(hidden)]
#[macro_export]
macro_rules! json_counter {
    ($path:literal $($why:literal)?) => {{
        static COUNTER: $crate::private::Json = $crate::private::Json::lazy(include_bytes!($path));
        $crate::private::Counting::Static(&COUNTER)
    }};
}

#[cfg(not(feature = "tokenizer-json"))]
#[doc(hidden)]
#[macro_export]
macro_rules! json_counter {
    ($path:literal) => {
        $crate::private::Counting::Bytes
    };
    ($path:literal $why:literal) => {
        compile_error!(concat!(
            $why,
            ": enable promptfold's `tokenizer-json` feature"
        ))
    };
}
