//! `diff` and `history`, through the binary, on temporary git repositories.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const SOURCE: &str = "\
Be kind.

## Weather
- Give the forecast first, then the chance of rain, then the wind, then what to wear.
- Never guess a warning.

## Money
- Quote the price.
";
const MANIFEST: &str = r#"source = "../shared.md"
[guides.weather]
heading = "Weather"
tools = ["forecast"]
[guides.money]
heading = "Money"
[intents.weather]
keywords = ["rain"]
[intents.money]
keywords = ["price"]
"#;
const MANIFEST_PATH: &str = "the prompts/p.toml";

struct Repo(TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Repo {
    fn empty() -> Self {
        let repo = Self(TempDir::new().unwrap());
        fs::create_dir(repo.0.path().join("the prompts")).unwrap();
        repo.git(&["init", "--quiet"]);
        repo
    }

    fn new() -> Self {
        let repo = Self::empty();
        repo.write("shared.md", SOURCE)
            .write(MANIFEST_PATH, MANIFEST)
            .commit("adopt");
        repo
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        // A hook that runs these tests must not lend them its repository.
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.0).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CONFIG_GLOBAL", self.0.path().join("no-config"));
        command
    }

    fn git(&self, args: &[&str]) {
        let mut git = self.command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        let output = git.args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn commit(&self, subject: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "-m", subject]);
    }

    fn run_in(&self, folder: &str, args: &[&str]) -> Run {
        let mut command = self.command(env!("CARGO_BIN_EXE_promptfold"));
        let output = command
            .current_dir(self.0.path().join(folder))
            .args(args)
            .output()
            .unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn run(&self, args: &[&str]) -> Run {
        self.run_in("", &[&["-m", MANIFEST_PATH], args].concat())
    }
}

impl Run {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn expect(&self, code: i32, texts: &[&str]) {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, Some(code), "{all}");
        for text in texts {
            assert!(all.contains(text), "no {text:?} in:\n{all}");
        }
    }
}

fn skill(body: &str) -> String {
    format!("---\ndescription: A skill\n---\n{body}\n")
}

/// A tool list, from names and descriptions.
fn tools(tools: &[(&str, &str)]) -> String {
    let tool = |&(name, about)| json!({ "name": name, "description": about, "inputSchema": { "type": "object" } });
    Value::from_iter(tools.iter().map(tool)).to_string()
}

/// These fields of each item.
fn pick(list: &Value, fields: &[&str]) -> Value {
    let row = |item: &Value| -> Value { fields.iter().map(|&field| item[field].clone()).collect() };
    list.as_array().unwrap().iter().map(row).collect()
}

#[path = "revisions/diff.rs"]
mod diff;
#[path = "revisions/files.rs"]
mod files;
#[path = "revisions/history.rs"]
mod history;

#[test]
fn both_need_a_manifest() {
    for args in [&["diff", "HEAD"][..], &["history"]] {
        Repo::empty()
            .run_in("", args)
            .expect(2, &["needs -m MANIFEST"]);
    }
}
