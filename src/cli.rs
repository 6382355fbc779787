//! The commands. Each keeps its own arguments in its module.

use clap::{Parser, Subcommand};

use crate::{check, diff, eval, history, init, render, replay, report, route, search, subject};

const EXAMPLES: &str = "\
Examples:
  promptfold render \"will it rain in Beijing?\"    try the embedded sample
  promptfold init prompt.md -o prompt.toml        adopt your own prompt
  promptfold check -m prompt.toml                 see its faults and sizes
  promptfold check -m prompt.toml --skills DIR    see what a folder of skills adds

Exit status: 0 for success, 1 for a fault in the prompt or the request, 2 for wrong usage.";

/// Cuts a system prompt into a core and guides, and gives each request only what it needs.
#[derive(Parser)]
#[command(name = "promptfold", version, after_help = EXAMPLES)]
pub struct Cli {
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    #[command(flatten)]
    pub subject: subject::Args,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run all that the build checks, give advice, and print each part's size
    Check(check::Args),
    /// Print the prompt for one request; its account goes to stderr
    Render(render::Args),
    /// Show which guides, skills and tools a query selects, and why
    Route(route::Args),
    /// List the guides, skills and tools that fit some words best
    Search(search::Args),
    /// Measure the router on labelled queries
    Eval(eval::Args),
    /// Compare coverage and billed tokens over recorded conversations
    Replay(replay::Args),
    /// Draft a manifest for an existing prompt
    Init(init::Args),
    /// Write one HTML page that shows the cut and what each request costs
    Report(report::Args),
    /// Compare the working tree with a git revision: sizes, moved lines and routing
    Diff(diff::Args),
    /// Show each part's size over the git log
    History(history::Args),
    /// Print the manifest's JSON Schema, for editors
    #[command(after_help = "Example:\n  promptfold schema > promptfold.schema.json")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(promptfold completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}
