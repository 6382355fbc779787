//! The compiler and the runtime through their public interfaces. These tests share one binary, so
//! that each tokenizer is loaded once.

mod allocation;
mod budgets;
mod compaction;
mod conversation;
mod counting;
mod cuts;
mod extending;
mod faults;
mod files;
mod gate;
mod generated;
mod matching;
mod monitor;
mod oracles;
mod properties;
mod providers;
mod routing;
mod saved_state;
mod selecting;
mod slicing;
mod support;
mod template_cases;
mod templates;
mod tools;
mod toolsets;
mod variables;

mod sample {
    promptfold::include_prompt!("assistant");
}
