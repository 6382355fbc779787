//! The `promptfold` command line.

mod arguments;
mod check;
mod cli;
mod diff;
mod eval;
mod git;
mod history;
mod html;
mod init;
mod output;
mod parts;
mod render;
mod replay;
mod report;
mod revision;
mod route;
mod sample;
mod search;
mod subject;
mod words;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use output::Out;
use promptfold::Error;
use promptfold_build::Faults;
use subject::Subject;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut out = Out::new(cli.json);
    let result = run(&cli, &mut out);
    let flushed = out.flush();
    let Err(error) = result.and(flushed.map_err(Into::into)) else {
        return ExitCode::SUCCESS;
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    if let Some(faults) = error.downcast_ref::<Faults>() {
        output::diagnostics(faults.iter());
        if cli.subject.names_no_manifest() {
            output::note(
                "help: -m takes a TOML manifest; `promptfold init PATH` drafts one for a prompt or a folder of skills\n",
            );
        }
    } else if let Some(Error::UnknownName { kind, name, known }) = error.downcast_ref() {
        let known = Vec::from_iter(known.iter().map(String::as_str));
        output::error(&words::unknown_name(kind, name, &known));
    } else {
        output::error(&format!("{error:#}"));
    }
    ExitCode::FAILURE
}

fn run(cli: &Cli, out: &mut Out) -> anyhow::Result<()> {
    let subject = Subject::new(&cli.subject)?;
    match &cli.command {
        Command::Check(args) => check::run(&subject, args, out),
        Command::Render(args) => subject.with_rendered(|prompt| render::run(prompt, args, out)),
        Command::Route(args) => subject.with_prompt(|prompt| route::run(prompt, args, out)),
        Command::Search(args) => subject.with_prompt(|prompt| search::run(prompt, args, out)),
        Command::Eval(args) => eval::run(&subject, args, out),
        Command::Replay(args) => subject.with_rendered(|prompt| replay::run(prompt, args, out)),
        Command::Init(_) if subject.inputs().next().is_some() => Err(arguments::wrong_usage(
            "`init` does not use --skills, --tools or --context; add `skills` or `[toolsets]` to its draft",
        )
        .into()),
        Command::Init(args) => init::run(args, out),
        Command::Report(args) => report::run(&subject, args, out),
        Command::Diff(args) => diff::run(&subject, args, out),
        Command::History(args) => history::run(&subject, args, out),
        Command::Schema => Ok(writeln!(out, "{}", promptfold_build::json_schema())?),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "promptfold", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}
