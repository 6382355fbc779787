//! `replay`: coverage and billed tokens over recorded conversations.

mod billing;
mod dialogues;
mod policies;
mod summary;

use std::io::Write;
use std::path::PathBuf;

use billing::Provider;
use policies::{Pace, Player, Whole};
use promptfold::Prompt;
use serde_json::json;
use summary::Comparison;

use crate::arguments::amount;
use crate::output::{Out, progress};
use crate::words::counted;

const EXAMPLES: &str = r#"Each line of FILE is one conversation; all but `turns` and `query` is optional:
  {"id": "a", "turns": [{"query": "rain today?", "guide": "weather", "tool": "forecast"}]}
A turn may also give that tool's `args`, several `tools`, and the seconds `after` the turn before it.

Examples:
  promptfold replay -m prompts/assistant.toml chats.jsonl --history 2000
  promptfold replay --tools github=github.json chats.jsonl --cold --cache-read 0.025
  promptfold replay -m prompts/assistant.toml chats.jsonl --trace"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The conversations, as JSON lines
    file: PathBuf,
    /// Print, as JSON lines, what each turn and each tool call added
    #[arg(long)]
    trace: bool,
    /// Add to the trace the system prompt, the user's messages and the tokens in context
    #[arg(long, requires = "trace")]
    text: bool,
    /// The tokens that each turn adds to the history: messages and tool results
    #[arg(long, value_name = "TOKENS", default_value_t = 500, value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    history: u32,
    /// The time before each turn that gives no `after`
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0, value_parser = amount)]
    gap: f64,
    #[command(flatten)]
    provider: Provider,
}

pub fn run(prompt: &Prompt, args: &Args, out: &mut Out) -> anyhow::Result<()> {
    let dialogues = dialogues::read(&args.file, prompt)?;
    let pace = Pace {
        history: args.history as usize,
        gap: args.gap,
    };
    let everything = Whole::new(prompt)?;
    let mut players = [(); 4].map(|()| Player::new(prompt, &args.provider, pace));
    let [whole, afresh, append_only, growing_tools] = &mut players;
    growing_tools.appends_tools = false;
    for dialogue in progress("replaying", dialogues.len()).wrap_iter(dialogues.iter()) {
        let turns = append_only.append_only(dialogue)?;
        if args.trace {
            let mut trace = json!({ "id": dialogue.id, "turns": turns });
            if args.text {
                let chat = prompt.conversation().preview().start()?;
                trace["system"] = chat.system().text().into();
                trace["tokens"] = turns.iter().map(|turn| turn.tokens).collect();
                trace["messages"] = turns.into_iter().map(|turn| turn.message).collect();
            }
            out.json(&trace)?;
        } else {
            whole.whole(dialogue, &everything);
            afresh.afresh(dialogue)?;
            if prompt.tools().any(|tool| tool.toolset.is_some()) {
                growing_tools.append_only(dialogue)?;
            }
        }
    }
    if args.trace {
        return Ok(());
    }
    let comparison = Comparison::new(
        dialogues.len(),
        players.map(|player| player.tally),
        &args.provider,
    );
    if out.is_json {
        return Ok(out.json(&comparison)?);
    }
    let (conversations, turns, history) = (dialogues.len(), comparison.turns, args.history);
    writeln!(
        out,
        "{}, {}, {history} tokens of new history a turn\n",
        counted(conversations, "conversation"),
        counted(turns, "turn")
    )?;
    Ok(writeln!(
        out,
        "{}\n{}",
        comparison.table(),
        comparison.verdict
    )?)
}
