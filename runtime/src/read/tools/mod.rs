//! Reads tool lists as OpenAI, Anthropic, Gemini, Bedrock and MCP write them.

mod compact;
mod definition;
mod entry;
mod json;
mod list;
mod portable;

pub use compact::NESTING;
pub use definition::{Definition, Dialect, Problem};
pub use list::{TOOLS, ToolList};
pub use portable::{portable_names, refusal, refusals};
