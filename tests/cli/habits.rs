//! Exit codes, closed pipes, the schema and completions.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::project::{MANIFEST, Project};

#[test]
fn faults_exit_with_1_and_wrong_usage_with_2() {
    let project = Project::new(&[("broken.toml", &MANIFEST.replace("\"Music\"", "\"Musik\""))]);
    for (args, code, message) in [
        ("check -m broken.toml", 1, "p.md:6:1"),
        ("check -m absent.toml", 1, "cannot read absent.toml"),
        ("render -m p.toml", 1, "--var user=VALUE"),
        ("render --guide wether", 1, "no guide is named `wether`"),
        ("render --max-chars 1", 1, "max_chars is 1"),
        ("check -m p.md", 1, "`promptfold init PATH` drafts one"),
        ("init p.md --skills .", 2, "add `skills`"),
        ("render hello --tool x", 2, "cannot be used with"),
        ("render --intent weather=high", 2, "must be a number"),
    ] {
        let outcome = project.run(args);
        assert_eq!(
            (outcome.code, outcome.stdout.as_str()),
            (Some(code), ""),
            "{args}"
        );
        assert!(
            outcome.stderr.contains(message) && !outcome.stderr.contains('\x1b'),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn the_schema_and_completions_come_from_the_real_definitions() {
    let project = Project::new(&[]);
    let schema: Value = project.run("schema").stdout.parse().unwrap();
    assert_eq!(schema["additionalProperties"], json!(false));
    assert!(schema["properties"]["source"]["description"].is_string());
    assert!(schema["definitions"]["Guide"]["properties"]["heading"]["description"].is_string());
    assert!(
        project
            .run("completions bash")
            .stdout
            .contains("--max-tokens")
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for args in [
        &["render", "--full"][..],
        &["render", "--json"],
        &["completions", "zsh"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(env!("CARGO_BIN_EXE_promptfold"))
            .args(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.as_slice()),
            (Some(0), &b""[..]),
            "{args:?}"
        );
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let project = Project::new(&[("wrong.tsv", &"music\train\n".repeat(1000))]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(env!("CARGO_BIN_EXE_promptfold"))
        .args("eval -m p.toml --json --min-recall 0.9 wrong.tsv".split(' '))
        .current_dir(&project.0)
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
}
