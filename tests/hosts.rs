//! Real host crates, built by Cargo through the build script and through the macro.

use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SOURCE: &str = "Core rule.\n\n## Type\nType rule.\n\n## Print\nPrint \"rule\" \\ \u{202e}.\n\n## 金融\n独一无二的规则。\n";
const MANIFEST: &str = r#"source = "p.md"
[guides.type]
heading = "Type"
summary = "<b> [link] `tick` https://example.com \u202e"
[guides.3d-print]
heading = "Print"
[guides."金融"]
heading = "金融"
tools = ["quote"]
"#;
const MAIN: &str = r#"
use first::{Guide, Intent, PROMPT};

const RULES: &str = Guide::金融.text();

fn main() {
    let rendered = PROMPT.request().tool("quote").with(Guide::_3dPrint).render().unwrap();
    assert!(rendered.text().ends_with(RULES));
    let other = second::PROMPT.request().guide(second::Guide::_Self).render().unwrap();
    let typed = PROMPT.request().intents([(Intent::Type, 1.0)]).render().unwrap();
    print!("{rendered}|{}|{other}|{typed}", rendered.tokens());
}
"#;

#[derive(Clone, Copy)]
enum FrontEnd {
    Script,
    Macro,
}

struct Host {
    name: &'static str,
    folder: PathBuf,
}

impl Host {
    /// The runtime is renamed and has no tokenizer, and the crate holds two prompts.
    fn new(name: &'static str, front_end: FrontEnd) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("hosts")
            .join(name);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(folder.join("src")).unwrap();
        std::fs::copy(
            Path::new(ROOT).join("Cargo.lock"),
            folder.join("Cargo.lock"),
        )
        .unwrap();
        let host = Self { name, folder };
        let (dependency, first, second) = match front_end {
            FrontEnd::Script => {
                let calls = r#"promptfold_build::compile("p.toml"); promptfold_build::compile_as("other.toml", "two");"#;
                host.write("build.rs", &format!("fn main() {{ {calls} }}"));
                let dependency =
                    format!("[build-dependencies]\npromptfold-build.path = '{ROOT}/compiler'");
                (
                    dependency,
                    r#"fold::include_prompt!("p")"#,
                    r#"fold::include_prompt!("two")"#,
                )
            }
            FrontEnd::Macro => (
                format!("promptfold-macros.path = '{ROOT}/macros'"),
                r#"promptfold_macros::prompt!("p.toml")"#,
                r#"promptfold_macros::prompt!("other.toml")"#,
            ),
        };
        let runtime = format!(
            "fold = {{ package = 'promptfold', path = '{ROOT}/runtime', default-features = false }}"
        );
        let package = format!(
            "[package]\nname = '{name}'\nedition = '2021'\n[workspace]\n[profile.dev]\ndebug = false"
        );
        host.write(
            "Cargo.toml",
            &format!("{package}\n[dependencies]\n{runtime}\n{dependency}"),
        );
        let lints = "#![forbid(unsafe_code)]\n#![deny(warnings, missing_docs, clippy::pedantic)]\n//! A host.";
        let modules = format!(
            "mod first {{ {first}; }}\n/// Another prompt.\npub mod second {{ {second}; }}"
        );
        host.write("src/main.rs", &format!("{lints}\n{modules}\n{MAIN}"));
        host.write("p.toml", MANIFEST);
        host.write("p.md", SOURCE);
        host.write(
            "other.toml",
            "source = 'other.md'\n[guides.self]\nheading = 'S'",
        );
        host.write("other.md", "# S");
        host
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.join(name), text).unwrap();
    }

    fn target(&self) -> PathBuf {
        self.folder.with_file_name("target")
    }

    /// Whether it succeeded, its stdout and its stderr.
    fn cargo(&self, command: &str) -> (bool, String, String) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(command.split(' '))
            .arg("--color=never")
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", self.target());
        let output = cargo.env_remove("CARGO_TERM_QUIET").output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.success(), stdout, stderr)
    }

    #[track_caller]
    fn succeeds(&self, command: &str) -> (String, String) {
        let (is_success, stdout, stderr) = self.cargo(command);
        assert!(is_success, "{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn fails(&self, wanted: &[&str]) -> String {
        let (is_success, _, stderr) = self.cargo("build");
        assert!(
            !is_success && wanted.iter().all(|text| stderr.contains(text)),
            "{wanted:?} in:\n{stderr}"
        );
        stderr
    }
}

fn builds_and_runs(host: &Host) {
    let text = "Core rule.\n\n## Print\nPrint \"rule\" \\ \u{202e}.\n\n## 金融\n独一无二的规则。";
    let tokens = tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len();
    assert_eq!(
        host.succeeds("run").0,
        format!("{text}|{tokens}|# S|Core rule.\n\n## Type\nType rule.")
    );

    let binary = host
        .target()
        .join("debug")
        .join(host.name)
        .with_extension(std::env::consts::EXE_EXTENSION);
    let binary = String::from_utf8_lossy(&std::fs::read(binary).unwrap()).into_owned();
    assert_eq!(binary.matches("独一无二的规则").count(), 1);
    host.succeeds("clippy");
    host.succeeds("doc --no-deps");
}

fn rebuilds_exactly_when_an_input_changes(host: &Host) {
    host.succeeds("build");
    host.write("unrelated.md", "not an input");
    assert!(
        !host
            .succeeds("build")
            .1
            .contains(&format!("Compiling {}", host.name))
    );
    host.write("p.md", &SOURCE.replace("Core rule", "Edited rule"));
    assert!(host.succeeds("run").0.starts_with("Edited rule"));
}

fn fails_at_each_fault(host: &Host) {
    host.write(
        "p.md",
        &SOURCE
            .replace("## Type", "## Typing")
            .replace("Core rule.", "# Print"),
    );
    let stderr = host.fails(&[
        "p.toml:3:11",
        "is missing",
        "p.md:3:1",
        "is a duplicate",
        "p.md:1:1",
        "p.md:6:1",
    ]);
    // Two faults, and Cargo's own last line.
    let errors = stderr.lines().filter(|line| line.starts_with("error"));
    let others = errors.filter(|line| !line.contains(&format!("{}@", host.name)));
    assert!(
        others.count() <= 3,
        "one mistake should give one error:\n{stderr}"
    );
    host.write("p.md", SOURCE);
    for (addition, wanted) in [
        (
            "[guides.x]\nfrom = 'Type rule'\nto = '## Print'",
            "overlaps",
        ),
        ("[guides.x]\nfrom = 'Type rule'\nto = 'Core'", "is reversed"),
        ("requires = ['金融']", "has a cycle"),
        ("[slots.a_b]\n[slots.a-b]", "collide in Rust"),
        ("[budget]\nmax_char = 3", "did you mean `max_chars`"),
        ("[budget]\nguide_chars = 20", "could never fit"),
        (
            "[[checks]]\ntool = 'quote'\nguides = []",
            "expected the guides []",
        ),
        ("[slots.s]", "enable promptfold's `tiktoken` feature"),
    ] {
        host.write("p.toml", &format!("{MANIFEST}{addition}"));
        host.fails(&[wanted]);
    }
    host.write(
        "p.toml",
        &MANIFEST.replace("guides.3d-print", "guides.printing"),
    );
    host.fails(&["error[E0599]", "_3dPrint"]);
    host.write("p.toml", MANIFEST);
    host.succeeds("build");
}

/// The host denies warnings, and still builds.
fn shows_warnings(host: &Host) {
    let twice = "[intents.type]\nexamples = ['hi']\n[intents.3d-print]\nexamples = ['hi']";
    host.write("p.toml", &format!("{MANIFEST}{twice}"));
    let stderr = host.succeeds("build").1;
    assert!(
        stderr.contains("warning") && stderr.contains("contradict"),
        "{stderr}"
    );
}

/// Only a build script can watch a folder for new files.
fn rebuilds_when_a_skill_changes(host: &Host, sees_additions: bool) {
    let skill = |name: &str, text: &str| {
        std::fs::create_dir_all(host.folder.join("skills").join(name)).unwrap();
        host.write(
            &format!("skills/{name}/SKILL.md"),
            &format!("---\ndescription: d\n---\n{text}"),
        );
    };
    skill("a", "A.");
    skill("b", "B.");
    host.write("p.toml", "skills = ['skills']");
    let main = std::fs::read_to_string(host.folder.join("src/main.rs")).unwrap();
    let list = "fn main() { for guide in first::Guide::ALL { print!(\"{}\", guide.text()); } }";
    host.write("src/main.rs", &main.replace(MAIN, list));
    assert_eq!(host.succeeds("run").0, "A.B.");
    skill("a", "Edited.");
    assert_eq!(host.succeeds("run").0, "Edited.B.");
    std::fs::remove_dir_all(host.folder.join("skills/b")).unwrap();
    assert_eq!(host.succeeds("run").0, "Edited.");
    if sees_additions {
        skill("c", "C.");
        assert_eq!(host.succeeds("run").0, "Edited.C.");
    }
}

/// Each crate that lacks the engine says so, and an include is an input like any other.
fn renders_a_template(host: &Host, engine: &str, source: &str) {
    host.write(
        "p.toml",
        &format!("source = 'p.md'\ntemplate = '{engine}'\n[guides.git]\nheading = 'Git'"),
    );
    host.write("p.md", source);
    host.write("git.md", "## Git\nPull {{branch}}.");
    let main = std::fs::read_to_string(host.folder.join("src/main.rs")).unwrap();
    let run = r#"fn main() {
        let values = std::collections::BTreeMap::from([("branch", "main")]);
        assert!(first::PROMPT.request().render().is_err());
        let prompt = first::PROMPT.extend().context(&values).build().unwrap();
        print!("{}", prompt.request().guide(first::Guide::Git).render().unwrap());
    }"#;
    host.write(
        "src/main.rs",
        &format!("{}{run}", &main[..main.find("fn main").unwrap()]),
    );
    host.fails(&[&format!("needs the feature `{engine}`"), "promptfold-build"]);

    let cargo = std::fs::read_to_string(host.folder.join("Cargo.toml")).unwrap();
    let (cargo, front_end) = cargo.rsplit_once('\n').unwrap();
    let front_end = front_end.replace(
        ".path = ",
        &format!(" = {{ features = ['{engine}'], path = "),
    ) + " }";
    host.write("Cargo.toml", &format!("{cargo}\n{front_end}"));
    host.fails(&["enable promptfold's `tiktoken` feature"]);
    let with = |features: &str| {
        let cargo = cargo.replace(
            "default-features = false",
            &format!("features = [{features}]"),
        );
        host.write("Cargo.toml", &format!("{cargo}\n{front_end}"));
    };
    with("");
    host.fails(&[&format!("enable promptfold's `{engine}` feature")]);
    with(&format!("'{engine}'"));
    assert_eq!(host.succeeds("run").0, "Core.\n\n## Git\nPull main.");
    assert!(
        !host
            .succeeds("build")
            .1
            .contains(&format!("Compiling {}", host.name))
    );
    host.write("git.md", "## Git\nPush {{branch}}.");
    assert_eq!(host.succeeds("run").0, "Core.\n\n## Git\nPush main.");
}

fn exercise(host: &Host) {
    builds_and_runs(host);
    rebuilds_exactly_when_an_input_changes(host);
    fails_at_each_fault(host);
    shows_warnings(host);
}

#[test]
fn through_a_build_script() {
    let host = Host::new("by_script", FrontEnd::Script);
    exercise(&host);
    rebuilds_when_a_skill_changes(&host, true);
    renders_a_template(&host, "jinja", "Core.\n{% include 'git.md' %}");
    host.write("build.rs", r#"fn main() { promptfold_build::compile("p.toml"); promptfold_build::compile("sub/p.toml"); }"#);
    host.fails(&["both named `p`", "compile_as"]);
}

#[test]
fn through_the_macro() {
    let host = Host::new("by_macro", FrontEnd::Macro);
    exercise(&host);
    rebuilds_when_a_skill_changes(&host, false);
    renders_a_template(&host, "handlebars", "Core.\n{{> git}}");
}
