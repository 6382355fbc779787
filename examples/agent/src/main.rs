//! An agent on promptfold and async-openai, for any OpenAI-compatible server.
//!
//! ```sh
//! export AGENT_API_KEY=...    # if the server needs a key
//! cargo run -p promptfold-agent -- --base-url URL --model MODEL
//! ```
//!
//! Each line of stdin is a user message. Answers go to stdout; guides and tool calls are reported
//! on stderr. The loop is in `agent.rs`. The prompt is in `prompts/`, and `build.rs` compiles it.

mod agent;
mod history;
mod mcp;
mod model;
mod prompt;
mod tools;

use std::path::PathBuf;
use std::process::{self, ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use promptfold::provider::Provider;
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

use agent::Agent;
use history::History;
use mcp::{Launch, Servers};
use model::Model;
use prompt::{PROMPT, Var};
use tools::Tools;

/// Chats with a model, a line of stdin at a time. The key is read from AGENT_API_KEY.
#[derive(Parser)]
struct Args {
    /// The server's address, up to but not including /chat/completions
    #[arg(long, value_name = "URL")]
    base_url: reqwest::Url,
    /// The model's name on that server
    #[arg(long)]
    model: String,
    /// What the prompt calls you
    #[arg(long, default_value = "the user")]
    user: String,
    /// Roll back: send the whole prompt, uncut
    #[arg(long)]
    full: bool,
    /// Add a folder of Agent Skills; may be repeated
    #[arg(long, value_name = "DIR")]
    skills: Vec<PathBuf>,
    /// Start an MCP server on stdio, and let the model run its tools without asking; may be repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    mcp: Vec<Launch>,
    /// Forget the oldest turns while the history is larger than this
    #[arg(long, value_name = "BYTES")]
    max_history: Option<usize>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let mut servers = Servers::default();
    let status = tokio::select! {
        // Ctrl-C is caught before the first server starts.
        biased;
        Ok(()) = tokio::signal::ctrl_c() => None,
        status = run(Args::parse(), &mut servers) => Some(status),
    };
    let stopped = servers.stop().await;
    // After Ctrl-C, returning would wait for the next line of stdin.
    let status = status.unwrap_or_else(|| process::exit(130))?;
    stopped.map(|()| status)
}

async fn run(args: Args, servers: &mut Servers) -> Result<ExitCode> {
    let model = Model::new(&args.base_url, args.model)?;

    let mut prompt = PROMPT.extend();
    for folder in args.skills {
        prompt = prompt.skills(folder);
    }
    for launch in args.mcp {
        prompt = prompt.tools(&launch.name, servers.start(&launch).await?);
    }
    let prompt = prompt.build()?;
    for problem in prompt.problems() {
        eprintln!("warning: {problem}");
    }

    let chat = prompt.conversation().var(Var::User, args.user);
    let mut agent = Agent {
        model,
        provider: Provider::chat_completions(),
        chat: chat.full_if(args.full).start()?,
        history: History::new(args.max_history),
        tools: Tools::new(prompt.by_name(), servers),
    };
    let mut status = ExitCode::SUCCESS;
    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await.context("cannot read stdin")? {
        if !line.trim().is_empty()
            && let Err(error) = agent.turn(&line).await
        {
            eprintln!("error: {error:#}");
            agent.history.withdraw_unanswered();
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
