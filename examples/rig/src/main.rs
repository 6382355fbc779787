//! A rig agent whose rules, skills and tools come from promptfold, for any OpenAI-compatible server.
//!
//! ```sh
//! cargo run -p promptfold-rig -- --base-url URL --model MODEL --skills examples/skills
//! ```
//!
//! Each line of stdin is a user message. rig runs the loop, and `hook.rs` steers it.

mod convert;
mod hook;
mod prompt;
mod tools;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Parser;
use rig_agent::AgentBuilder;
use rig_core::providers::openai::OpenAIConfig;
use serde_json::json;
use tokio::sync::Mutex;

use hook::Promptfold;

/// The model's replies to one user message, at most.
const MAX_ROUNDS: usize = 8;

/// Chats with a model, a line of stdin at a time. The key is read from AGENT_API_KEY.
#[derive(Parser)]
struct Args {
    /// The server's address, up to but not including /chat/completions
    #[arg(long, value_name = "URL")]
    base_url: String,
    /// The model's name on that server
    #[arg(long)]
    model: String,
    /// Add a folder of Agent Skills; may be repeated
    #[arg(long, value_name = "DIR")]
    skills: Vec<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let config = OpenAIConfig::new(std::env::var("AGENT_API_KEY").unwrap_or_default());
    let model = config
        .with_base_url(args.base_url)
        .client()
        .chat(args.model);

    let music = tools::music()?;
    let definitions: Vec<_> = music.iter().map(|tool| tool.definition()).collect();
    let mut prompt = prompt::PROMPT.extend().tools("music", json!(definitions));
    for folder in args.skills {
        prompt = prompt.skills(folder);
    }
    let prompt = prompt.build()?;
    for problem in prompt.problems() {
        eprintln!("warning: {problem}");
    }

    let chat = prompt.conversation().start()?;
    let system = chat.system().to_string();
    let chat = Arc::new(Mutex::new(chat));
    let on_demand = music.iter().map(|tool| tool.name().to_string()).collect();
    let agent = AgentBuilder::new(model)
        .preamble(system)
        .default_max_turns(MAX_ROUNDS)
        .dynamic_tools([tools::house()?, music].concat())
        .dynamic_tools(Vec::from_iter(convert::load_guide(&chat).await?))
        .add_hook(Promptfold { chat, on_demand })
        .build();

    let (mut history, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for line in io::stdin().lines() {
        let line = line.context("cannot read stdin")?;
        if line.trim().is_empty() {
            continue;
        }
        match agent.chat(line, &mut history).await {
            Ok(response) => writeln!(io::stdout(), "{response}")?,
            Err(error) => {
                eprintln!("error: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
