//! The manifest's tables and keys. The doc comments here are the JSON Schema's descriptions.

use serde::Deserialize;

use super::shapes::{DropLevel, Named, OneOrMany, TextOr};
use crate::diagnostic::Advice;
use crate::file::{At, Text};

/// Derives what every table of the manifest needs.
macro_rules! tables {
    ($($table:item)*) => {$(
        #[derive(Clone, Debug, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        $table
    )*};
}

tables! {
    /// Says how promptfold cuts a system prompt into a core and guides.
    pub(crate) struct Manifest {
        /// The prompt file. Paths are relative to the manifest. Without it the core is empty.
        pub source: Option<Text>,
        /// Renders the source as a template: "jinja", "handlebars", or a table with `engine`.
        #[cfg_attr(feature = "schema", schemars(with = "Option<TemplateOrEngine>"))]
        pub template: Option<At<Template>>,
        /// Folders of Agent Skills. Each SKILL.md under them is a guide.
        #[serde(default)]
        pub skills: OneOrMany<Text>,
        /// "o200k_base" (the default), "cl100k_base", or the path of a tokenizer.json.
        pub tokenizer: Option<Text>,
        /// Multiplies token counts before they meet a limit, for a model with no public tokenizer.
        pub safety_factor: Option<At<f64>>,
        /// The paragraph or list item with this text stays in the core, wherever it stands.
        #[serde(default)]
        pub keep: Vec<Text>,
        /// Text that looks like a placeholder or a template statement, but is meant for the model.
        #[serde(default)]
        pub literal: Vec<Text>,
        /// Changing sections, such as the date, to move behind the guides.
        #[serde(default)]
        pub tail: OneOrMany<At<Anchor>>,
        /// A JSON tool list in OpenAI's, Anthropic's or MCP's shape.
        pub tool_schemas: Option<Text>,
        /// Tools that are sent only when a request needs them.
        #[serde(default)]
        pub toolsets: Named<Toolset>,
        /// The limits on each request.
        #[serde(default)]
        pub budget: Budget,
        /// The sections that only some requests need.
        #[serde(default)]
        pub guides: Named<Guide>,
        /// The kinds of request, and the guides that each needs.
        #[serde(default)]
        pub intents: Named<Intent>,
        /// The router that is trained at build time.
        #[serde(default)]
        pub router: Router,
        /// The list of guides that is sent when none is selected.
        #[serde(default)]
        pub index: Index,
        /// Static text from other files.
        #[serde(default)]
        pub modules: Named<Module>,
        /// Text that the host supplies for each request, as whole items.
        #[serde(default)]
        pub slots: Named<Slot>,
        /// Each variable's placeholder, as written in the prompt.
        #[serde(default)]
        pub variables: Named<At<TextOr<Variable>>>,
        /// How late text is marked in a conversation.
        #[serde(default)]
        pub conversation: Conversation,
        /// Which warnings to silence, and which to make errors.
        #[serde(default)]
        pub advice: AdviceLevels,
        /// Requests that every build tries.
        #[serde(default)]
        pub checks: Vec<At<Check>>,
    }

    pub(crate) struct Template {
        /// What renders it.
        pub engine: Engine,
        /// More folders to find includes in, beside the source's own.
        #[serde(default)]
        pub folders: Vec<String>,
        /// Jinja: drops the line break after a statement.
        #[serde(default)]
        pub trim_blocks: bool,
        /// Jinja: drops the indentation before a statement.
        #[serde(default)]
        pub lstrip_blocks: bool,
        /// Jinja: keeps the line break that ends a file.
        #[serde(default)]
        pub keep_trailing_newline: bool,
    }

    #[serde(rename_all = "lowercase")]
    pub(crate) enum Engine {
        /// By minijinja.
        Jinja,
        /// By the handlebars crate.
        Handlebars,
    }

    #[derive(Default)]
    pub(crate) struct Budget {
        /// The hard limit, in Unicode scalar values.
        pub max_chars: Option<At<usize>>,
        /// The soft limit, in tokens.
        pub max_tokens: Option<At<usize>>,
        /// The limit on all guides of one request, in characters.
        pub guide_chars: Option<At<usize>>,
        /// How many guides the intents of one request may select; 3 by default.
        pub max_guides: Option<At<usize>>,
        /// The size past which the runtime warns; 15000 by default.
        pub warn_tokens: Option<usize>,
    }

    #[derive(Default)]
    pub(crate) struct Guide {
        /// Its line in the index; by default, its first line.
        pub summary: Option<Text>,
        /// Its own file, in place of an anchor. Front matter is not sent; its `description` is the default summary.
        pub file: Option<Text>,
        /// A Markdown section with its subsections: "Title", or ["Parent", "Title"].
        pub heading: Option<At<TextOr<Vec<String>>>>,
        /// The lines from `<name>` to `</name>`.
        pub tag: Option<Text>,
        /// Starts at the line that has this text, or `{ regex = "..." }`.
        pub from: Option<At<TextOr<Regex>>>,
        /// Ends before the line that has this text, or `{ regex = "..." }`.
        pub to: Option<At<TextOr<Regex>>>,
        /// Ends with the file, in place of `to`.
        #[serde(default)]
        pub to_end: bool,
        /// Several stretches, each with an anchor of its own.
        #[serde(default)]
        pub segments: Vec<At<Anchor>>,
        /// The tools that need it: a name, in which `*` stands for anything, or `{ name, args }`.
        #[serde(default)]
        pub tools: Vec<At<TextOr<ToolEntry>>>,
        /// Guides that this one relies on, which are kept or dropped with it.
        #[serde(default)]
        pub requires: Vec<Text>,
        /// Only the host adds it: it is not routed, and not in the index.
        #[serde(default)]
        pub manual: bool,
    }

    /// One of `heading`, `tag`, or `from` with `to` or `to_end`.
    pub(crate) struct Anchor {
        /// A Markdown section with its subsections: "Title", or ["Parent", "Title"].
        pub heading: Option<At<TextOr<Vec<String>>>>,
        /// The lines from `<name>` to `</name>`.
        pub tag: Option<Text>,
        /// Starts at the line that has this text, or `{ regex = "..." }`.
        pub from: Option<At<TextOr<Regex>>>,
        /// Ends before the line that has this text, or `{ regex = "..." }`.
        pub to: Option<At<TextOr<Regex>>>,
        /// Ends with the file, in place of `to`.
        #[serde(default)]
        pub to_end: bool,
    }

    pub(crate) struct Regex {
        /// In multi-line mode.
        pub regex: String,
    }

    pub(crate) struct ToolEntry {
        /// The tool's name, in which `*` stands for anything.
        pub name: String,
        /// A pattern that the call's arguments must match.
        pub args: Option<Text>,
    }

    pub(crate) struct Toolset {
        /// A JSON tool list, in any provider's shape or MCP's.
        pub file: Text,
        /// Its line in the index.
        pub summary: Option<Text>,
        /// Guides that come with any of its tools.
        #[serde(default)]
        pub requires: Vec<Text>,
        /// Words or phrases that always bring some of its tools.
        #[serde(default)]
        pub keywords: Vec<Text>,
        /// Queries that need it.
        #[serde(default)]
        pub examples: Vec<Text>,
    }

    pub(crate) struct Intent {
        /// The guides that it needs; by default, the one of its own name.
        pub guides: Option<Vec<Text>>,
        /// Words or phrases that always select it. Case and width are ignored.
        #[serde(default)]
        pub keywords: Vec<Text>,
        /// Regular expressions that always select it.
        #[serde(default)]
        pub patterns: Vec<Text>,
        /// Phrases of the query that it ignores.
        #[serde(default)]
        pub unless: Vec<Text>,
        /// Queries to learn from.
        #[serde(default)]
        pub examples: Vec<Text>,
    }

    #[derive(Default)]
    pub(crate) struct Router {
        /// One file or several, of intents and queries as TSV, CSV or JSON Lines. The intent `-` means that no guide is needed.
        #[serde(default)]
        pub examples: OneOrMany<Text>,
        /// From 0 to 1: higher misses fewer guides and spends more tokens. 0.5 by default.
        pub recall: Option<At<f32>>,
        /// Whether to route by meaning, which adds 3.5 MB to a host. By default it does, unless keywords and patterns are all that the manifest routes by.
        pub vectors: Option<bool>,
    }

    #[derive(Default)]
    pub(crate) struct Index {
        /// The line above the list.
        pub title: Option<Text>,
        /// About how many tokens the list of skills may take; 2000 by default.
        pub skill_tokens: Option<usize>,
    }

    pub(crate) struct Module {
        /// Its text.
        pub file: Text,
        /// "never" (the default), or a number: higher drops first.
        pub drop: Option<DropLevel>,
        /// Sends it only with these intents.
        #[serde(default)]
        pub intents: Vec<Text>,
        /// It stands in for the index.
        #[serde(default)]
        pub overview: bool,
    }

    pub(crate) struct Slot {
        /// Written above the items, if any is kept.
        pub title: Option<Text>,
        /// "never", or a number: higher drops first. 80 by default.
        pub drop: Option<DropLevel>,
        /// The limit on the title and the items together.
        pub max_chars: Option<usize>,
        /// Keeps the start of an item that does not fit.
        pub trim: Option<Trim>,
        /// Its items are data, such as attachments. A conversation puts them outside the delimiter.
        #[serde(default)]
        pub untrusted: bool,
    }

    #[serde(rename_all = "lowercase")]
    pub(crate) enum Trim {
        /// Its leading paragraphs, else its leading sentences.
        Paragraphs,
    }

    pub(crate) struct Variable {
        /// As written in the prompt.
        pub placeholder: String,
        /// The value when the host gives none.
        pub default: Option<String>,
    }

    #[derive(Default)]
    pub(crate) struct Conversation {
        /// The line before late text.
        pub open: Option<Text>,
        /// The line after late text.
        pub close: Option<Text>,
        /// What the system prompt says of the delimiter.
        pub notice: Option<Text>,
        /// What the system prompt says of the `load_guide` tool; "" for nothing.
        pub loading: Option<Text>,
    }

    #[derive(Default)]
    pub(crate) struct AdviceLevels {
        /// Kinds that are not reported.
        #[serde(default)]
        pub allow: Vec<Advice>,
        /// Kinds that fail the build.
        #[serde(default)]
        pub deny: Vec<Advice>,
    }

    /// A request, and what is expected of it. Every expectation is optional.
    pub(crate) struct Check {
        /// Selects by this query.
        pub query: Option<Text>,
        /// Selects by this tool.
        pub tool: Option<Text>,
        /// The tool's arguments.
        pub args: Option<Text>,
        /// In a turn: the model asks for this guide.
        pub load: Option<Text>,
        /// A conversation: each turn is a query, or a check of its own on the text that it adds.
        #[serde(default)]
        pub turns: Vec<At<TextOr<Check>>>,
        /// Guides or modules to add.
        #[serde(default)]
        pub with: Vec<Text>,
        /// Values for variables. One without a value or a default stays as written.
        #[serde(default, alias = "variables")]
        pub vars: Named<String>,
        /// A template's values: a table, or the path of a JSON file.
        #[cfg_attr(feature = "schema", schemars(with = "Option<TextOr<serde_json::Map<String, serde_json::Value>>>"))]
        pub context: Option<At<TextOr<toml::Table>>>,
        /// Exactly the intents that the query selects, in any order.
        pub intents: Option<At<Vec<Text>>>,
        /// Exactly the guides in the text, in any order.
        pub guides: Option<At<Vec<Text>>>,
        /// Text that must be there.
        #[serde(default)]
        pub contains: Vec<Text>,
        /// Text that must not be there.
        #[serde(default)]
        pub lacks: Vec<Text>,
        /// The most tokens that the text may have.
        pub max_tokens: Option<At<usize>>,
    }
}

// For the schema. Parsing puts an engine's name into a table.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, inline)]
#[allow(dead_code)]
enum TemplateOrEngine {
    Engine(Engine),
    Template(Template),
}

impl Guide {
    /// The anchor that stands in the guide's own table, if any key of one does.
    pub fn own_anchor(&self, name: &Text) -> Option<At<Anchor>> {
        let has_start = self.heading.is_some() || self.tag.is_some() || self.from.is_some();
        (has_start || self.to.is_some() || self.to_end).then(|| {
            name.with(Anchor {
                heading: self.heading.clone(),
                tag: self.tag.clone(),
                from: self.from.clone(),
                to: self.to.clone(),
                to_end: self.to_end,
            })
        })
    }
}

impl Manifest {
    /// Every anchor, of guides and of the tail.
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> {
        let own = (self.guides.iter()).filter_map(|(name, guide)| guide.own_anchor(name));
        let segments = self.guides.values().flat_map(|guide| &guide.segments);
        let all = own.chain(segments.chain(&self.tail.0).cloned());
        all.map(|anchor| anchor.value)
    }
}

/// The JSON Schema of the manifest, which gives editors completion and checks.
#[cfg(feature = "schema")]
pub fn json_schema() -> String {
    // Draft 7 is the latest that TOML editors read.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!(
        "{:#}",
        generator.into_root_schema_for::<Manifest>().as_value()
    )
}
