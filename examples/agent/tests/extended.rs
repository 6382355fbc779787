//! The agent with a folder of skills and a real MCP server, which it starts itself.

#[path = "../../support/server.rs"]
mod server;
#[path = "../../support/session.rs"]
mod session;

use server::{call, say};
use session::{SKILLS, Session};

const SERVER: &str = env!("CARGO_BIN_EXE_pantry");
const INSTRUCTIONS: &str = "Name each food in the singular";
const MEALS: &str = "Ask about allergies";
const MINUTES: &str = "List the decisions first";
const EGGS: &str = r#"{"food":"egg","count":6}"#;

fn pantry(name: &str) -> String {
    format!("{name}={}", shlex::try_quote(SERVER).unwrap())
}

#[test]
fn skills_and_tools_come_when_they_are_needed() {
    let script = [
        say("Hello."),
        call(&[("a", "pantry_add", EGGS)]),
        say("Added."),
        say("Omelettes."),
        call(&[("b", "load_guide", r#"{"name":"meeting-minutes"}"#)]),
        say("Ready."),
    ];
    let input = "hello\nput six eggs into the pantry\nmake me a meal plan for the week\nnext job\n";
    let args = ["--skills", SKILLS, "--mcp", &pantry("pantry")];
    let run = Session::run(&args, input, &script);
    run.assert_history_only_grows(&script);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);

    assert!(run.system().contains("meal-plan"));
    for text in [INSTRUCTIONS, MEALS, MINUTES] {
        assert!(!run.requests[0].body.contains(text), "{text}");
    }
    let has_tool = |number: usize| {
        run.requests[number]
            .tool_names()
            .contains(&"pantry_add".into())
    };
    assert!(!has_tool(0) && has_tool(1));
    assert!(run.users()[1].contains(INSTRUCTIONS));
    assert_eq!(run.answer("a"), "egg: 6");
    assert!(run.requests[3].body.contains(MEALS));
    assert!(run.answer("b").contains(MINUTES));
    for text in [INSTRUCTIONS, MEALS, MINUTES] {
        assert_eq!(run.times_sent(text), 1, "{text}");
    }
}

#[test]
fn a_tool_that_was_not_shown_is_held_and_then_runs() {
    let add = |id| call(&[(id, "pantry_add", EGGS)]);
    let script = [add("a"), add("b"), say("ok")];
    let run = Session::run(&["--mcp", &pantry("pantry")], "hello\n", &script);
    assert!(run.answer("a").contains("not run") && run.answer("a").contains(INSTRUCTIONS));
    assert!(run.requests[1].tool_names().contains(&"pantry_add".into()));
    assert_eq!(run.answer("b"), "egg: 6");
}

#[test]
fn each_call_reaches_its_own_server_by_its_first_name() {
    let load = |id, args| (id, "load_guide", args);
    let script = [
        call(&[
            load("a", r#"{"name":"home"}"#),
            load("b", r#"{"name":"cabin"}"#),
        ]),
        call(&[
            ("c", "cabin__pantry_add", EGGS),
            ("d", "cabin__sum", ""),
            ("e", "home__sum", "{}"),
            ("f", "sum", r#"{"numbers":[1,2]}"#),
            ("g", "pantry_take", EGGS),
            ("h", "pantry_take", "[]"),
        ]),
        say("ok"),
    ];
    let args = ["--mcp", &pantry("home"), "--mcp", &pantry("cabin")];
    let run = Session::run(&args, "git total\n", &script);
    let names = run.last().tool_names();
    assert_eq!(
        names.len(),
        5 + 2 * 4,
        "both pages of both lists: {names:?}"
    );
    let answers = ["c", "d", "e", "f"].map(|id| run.answer(id));
    assert_eq!(answers, ["egg: 6", "6", "0", "3"], "{names:?}");
    assert!(run.answer("g").starts_with("Error: ") && run.answer("g").contains("not that much"));
    assert!(run.answer("h").contains("not a JSON object"));
}

#[test]
fn a_bad_skill_is_reported_and_the_others_work() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("broken")).unwrap();
    std::fs::write(folder.path().join("broken/SKILL.md"), "---\nname: [").unwrap();
    let bad = folder.path().to_str().unwrap();
    let args = ["--skills", bad, "--skills", "nowhere", "--skills", SKILLS];
    let run = Session::run(&args, "hello\n", &[say("hi")]);
    let warnings = run.stderr.lines().filter(|l| l.starts_with("warning: "));
    let warnings: Vec<&str> = warnings.collect();
    assert!(warnings[0].contains("broken") && warnings[1].contains("nowhere"));
    assert!(run.system().contains("meal-plan"));
}

#[test]
fn a_bad_command_is_a_usage_error() {
    for launch in ["pantry", "pantry=", "pantry='open"] {
        let run = Session::run(&["--mcp", launch], "hello\n", &[]);
        assert_eq!(run.code, Some(2), "{launch}");
    }
}

/// These watch the server's process through /proc.
#[cfg(target_os = "linux")]
mod processes {
    use std::process::{Command, Stdio};
    use std::sync::Arc;
    use std::time::Duration;
    use std::{fs, thread};

    use tempfile::NamedTempFile;

    use super::server::{Step, call, say};
    use super::{EGGS, SERVER, Session};

    /// A shell script as a server. It writes a process's id to the file `$0`; `$1` is the pantry.
    struct Script(NamedTempFile, &'static str);

    impl Script {
        fn new(text: &'static str) -> Self {
            Self(NamedTempFile::new().unwrap(), text)
        }

        fn launch(&self) -> String {
            let words = ["sh", "-c", self.1, self.0.path().to_str().unwrap(), SERVER];
            format!("pantry={}", shlex::try_join(words).unwrap())
        }

        fn id(&self) -> String {
            let read = || fs::read_to_string(&self.0).unwrap();
            wait_until(|| read().ends_with('\n'));
            read().trim().to_owned()
        }

        fn assert_ended(&self) {
            let path = format!("/proc/{}/stat", self.id());
            wait_until(|| fs::read_to_string(&path).map_or(true, |stat| stat.contains(") Z ")));
        }
    }

    fn wait_until(is_done: impl Fn() -> bool) {
        let waits = (0..2000).take_while(|_| !is_done());
        let waits = waits.inspect(|_| thread::sleep(Duration::from_millis(10)));
        assert!(waits.count() < 2000, "it never happened");
    }

    fn signal(name: &str, id: &str) {
        let kill = ["-c", "kill -s $0 $1", name, id];
        assert!(Command::new("sh").args(kill).status().unwrap().success());
    }

    #[test]
    fn a_server_gets_no_key_and_leaves_no_process() {
        let text =
            r#"sleep 100 > /dev/null 2>&1 & echo $! > "$0"; [ -z "$AGENT_API_KEY" ] && "$1""#;
        let server = Script::new(text);
        let run = Session::run(&["--mcp", &server.launch()], "hello\n", &[say("hi")]);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        server.assert_ended();
    }

    #[test]
    fn a_server_that_will_not_start_is_an_error_and_stops_the_others() {
        for bad in ["bad=./no-such-program", "bad=true", "bad=echo not json"] {
            let good = Script::new(r#"echo $$ > "$0"; exec "$1""#);
            let run = Session::run(&["--mcp", &good.launch(), "--mcp", bad], "hello\n", &[]);
            assert_eq!(run.code, Some(1));
            assert!(run.stderr.contains("cannot start the MCP server `bad`"));
            good.assert_ended();
        }
    }

    #[test]
    fn a_server_that_dies_is_an_error_and_the_chat_goes_on() {
        let server = Arc::new(Script::new(r#"echo $$ > "$0"; exec "$1""#));
        let (launch, add) = (server.launch(), |id| call(&[(id, "pantry_add", EGGS)]));
        let kill = Arc::new(move || {
            signal("KILL", &server.id());
            server.assert_ended();
        });
        let script = [add("a"), Step::After(kill, add("b").into()), say("Sorry.")];
        let run = Session::run(&["--mcp", &launch], "hello\n", &script);
        let error = "the MCP server `pantry` has stopped";
        assert!(run.answer("b").contains(error) && run.stderr.contains(error));
        assert_eq!((run.code, &*run.stdout), (Some(1), "Sorry.\n"));
    }

    #[test]
    fn ctrl_c_stops_a_server_that_hangs() {
        let server = Script::new(r#"echo $$ > "$0"; exec sleep 100"#);
        let model = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", model.local_addr().unwrap());
        let mut agent = Command::new(env!("CARGO_BIN_EXE_promptfold-agent"))
            .args([
                "--base-url",
                &url,
                "--model",
                "m",
                "--mcp",
                &server.launch(),
            ])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        server.id();
        signal("INT", &agent.id().to_string());
        assert_eq!(agent.wait().unwrap().code(), Some(130));
        server.assert_ended();
    }
}
