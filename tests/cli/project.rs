//! A small project in a temporary folder, and the binary run on it.

use serde_json::Value;
use tempfile::TempDir;

pub const SOURCE: &str = "You help ${USER}.\n\n## Weather\nUse Celsius.\n\n## Music\nPlay local files.\n\n## End\nBe brief.\n";
pub const MANIFEST: &str = r#"source = "p.md"
[variables]
user = "${USER}"
[guides.weather]
heading = "Weather"
tools = ["forecast"]
[guides.music]
heading = "Music"
tools = ["play"]
[intents.weather]
keywords = ["rain"]
examples = ["umbrella today", "umbrella now", "an umbrella", "my umbrella", "umbrella please"]
[intents.music]
keywords = ["song"]
[slots.notes]
"#;

pub struct Project(pub TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in [("p.md", SOURCE), ("p.toml", MANIFEST)].iter().chain(files) {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub fn run_with(&self, args: &str, stdin: &str) -> Outcome {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_promptfold"));
        let output = command
            .current_dir(&self.0)
            .args(args.split(' '))
            .env_remove("CLICOLOR_FORCE")
            .write_stdin(stdin)
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    pub fn run(&self, args: &str) -> Outcome {
        self.run_with(args, "")
    }
}

impl Outcome {
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
            .lines()
            .map(|line| line.parse().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.json_lines().remove(0)
    }
}
