//! The most that a manifest may bring. Past these the build fails at once.

/// Bytes in the manifest, the prompt file, a module, the examples file or the tool list.
pub const FILE_BYTES: usize = 16 << 20;
/// Bytes in all of those together.
pub const TOTAL_BYTES: usize = 64 << 20;
/// Bytes in a `tokenizer.json`.
pub const TOKENIZER_BYTES: usize = 128 << 20;
/// Guides, and likewise intents, modules, slots, variables, checks, tools and patterns.
pub const ENTRIES: usize = 5_000;
/// Guides that one guide relies on, directly or not.
pub const REQUIRED_GUIDES: usize = 100;
/// Examples, and likewise keywords.
pub const EXAMPLES: usize = 200_000;
/// Bytes in an anchor, a name, a keyword, a placeholder or a pattern.
pub const PHRASE_BYTES: usize = 2_000;
/// Lists, quotes or tags inside each other.
pub const NESTING: usize = 500;
/// Operators and brackets in one tag of Jinja, and likewise the `elif`s above any place. The engine's
/// parser takes a stack frame for each.
pub const TEMPLATE_CHAIN: usize = 256;
/// Characters, classes and assertions in one pattern, with its counted repetitions written out.
pub const PATTERN_STEPS: usize = 5_000;
