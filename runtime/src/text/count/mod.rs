//! Exact token counts, with as little use of the tokenizer as possible.

pub mod counter;
pub mod seams;
#[cfg(feature = "tiktoken")]
pub mod tiktoken;
pub mod tokenizer;
#[cfg(feature = "tokenizer-json")]
pub mod tokenizer_json;
