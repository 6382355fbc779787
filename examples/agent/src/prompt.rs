//! The prompt that `build.rs` has compiled.

promptfold::include_prompt!("agent");
