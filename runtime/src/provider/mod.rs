//! Request bodies for the providers' APIs, as JSON values.
//!
//! A [`Provider`] writes a conversation's messages and requests. The modules give single fields, for
//! a single request or a body of your own. Tools without a schema are left out.
//!
//! A [`Value`](serde_json::Value) sorts its keys, and a model tends to write arguments in the schema's
//! order. To keep the order of your file, turn on serde_json's `preserve_order` feature.

mod addition;
mod call;
mod definition;

pub mod anthropic;
pub mod gemini;
pub mod openai;

mod messages;

pub use call::{Call, Output};
pub use messages::Provider;
