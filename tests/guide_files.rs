//! Guides from their own files, and folders of Agent Skills.

use std::fs;

use assert_cmd::Command;
use promptfold_build::{Compiled, Faults};
use tempfile::TempDir;

const DEPLOY: &str = "---\nname: deploy\ndescription: >\n  Releasing to\n  production\n---\n\n# Deploy\nTag {% it %} first.\n";
const SKILLS: [(&str, &str); 2] = [
    ("skills/ops/ship/SKILL.md", DEPLOY),
    (
        "skills/wipe/SKILL.md",
        "---\ndescription: Erases\ndisable-model-invocation: true\n---\nAsk twice.",
    ),
];

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in SKILLS.iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn load(files: &[(&str, &str)]) -> Result<Compiled, Faults> {
    Compiled::load(folder(files).path().join("p.toml"))
}

#[test]
fn files_and_skills_are_guides_like_any_other() {
    let manifest = "source = 'p.md'\nskills = ['skills']\n[variables]\nwho = { placeholder = '$WHO', default = 'Ann' }\n\
        [guides.review]\nfile = 'review.md'\nrequires = ['deploy', 'git']\ntools = ['approve']\n\
        [guides.git]\nheading = 'Git'\n[intents.ship]\nguides = ['deploy']\nkeywords = ['rollout']";
    let compiled = load(&[
        ("p.toml", manifest),
        ("p.md", "See the review guide below.\n# Git\nCommit."),
        (
            "review.md",
            "---\ndescription: Reading diffs {% x %}\n---\nAsk $WHO.",
        ),
    ])
    .unwrap();
    let prompt = compiled.prompt();
    let guides: Vec<_> = prompt
        .guides()
        .map(|it| (it.name, it.text, it.manual))
        .collect();
    let deploy = "# Deploy\nTag {% it %} first.";
    let wanted = [
        ("git", "# Git\nCommit.", false),
        ("review", "Ask $WHO.", false),
        ("deploy", deploy, false),
        ("wipe", "Ask twice.", true),
    ];
    assert_eq!(guides, wanted);

    let index = prompt.request().index().render().unwrap().into_text();
    assert!(
        index.contains("review: Reading diffs")
            && index.contains("deploy: Releasing to production")
    );
    assert!(!index.contains("wipe"));
    let by_tool = prompt
        .request()
        .tool("approve")
        .render()
        .unwrap()
        .into_text();
    assert!(
        by_tool.contains("Ask Ann.") && by_tool.contains(deploy) && by_tool.contains("Commit.")
    );
    assert!(
        prompt
            .request()
            .query("a rollout")
            .render()
            .unwrap()
            .guides()
            .eq(["deploy"])
    );
    assert!(compiled.advice()[0].lines()[1].contains("review.md:4:1"));
    for input in ["review.md", "skills", "ship/SKILL.md"] {
        assert!(
            compiled.inputs().iter().any(|path| path.ends_with(input)),
            "{input}"
        );
    }
}

#[test]
fn they_need_no_source() {
    for manifest in [
        "skills = 'skills'",
        "[guides.deploy]\nfile = 'skills/wipe/SKILL.md'",
    ] {
        let compiled = load(&[("p.toml", manifest)]).unwrap();
        assert_eq!(compiled.core(), "");
        assert!(
            compiled
                .prompt()
                .guides()
                .any(|guide| guide.name == "deploy")
        );
    }
}

#[test]
fn each_fault_names_its_cause() {
    let files = [
        ("bad/a/SKILL.md", "No front matter."),
        ("twin/SKILL.md", DEPLOY),
        ("empty.md", "---\nname: x\n---\n"),
        ("jinja.md", "{% if x %}"),
    ];
    for (manifest, cause) in [
        ("", "the key `source` is missing"),
        (
            "skills = 'skills'\n[guides.a]\nheading = 'A'",
            "the key `source` is missing",
        ),
        ("skills = 'gone'", "cannot read"),
        ("skills = 'bad'", "SKILL.md: it has no `description`"),
        (
            "skills = ['skills', 'twin']",
            "two guides or skills are named `deploy`",
        ),
        ("[guides.a]\nfile = 'gone.md'\n[intents.a]", "cannot read"),
        ("[guides.a]\nfile = 'empty.md'", "guide `a` is empty"),
        ("[guides.a]\nfile = 'jinja.md'", "template statement"),
        (
            "source = 'empty.md'\n[guides.a]\nfile = 'skills/wipe/SKILL.md'\ntag = 'a'",
            "both `file` and an anchor",
        ),
    ] {
        let faults = load(&[&files[..], &[("p.toml", manifest)]].concat()).unwrap_err();
        assert!(
            faults.iter().count() == 1 && faults.to_string().contains(cause),
            "{manifest}\n{faults}"
        );
    }
}

#[test]
fn init_drafts_a_manifest_for_a_folder() {
    let folder = folder(&[("conf/empty/.keep", "")]);
    let run = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_promptfold"));
        command.current_dir(&folder).args(args).assert()
    };
    let drafted = run(&["init", "skills/", "-o", "conf/p.toml", "--json"]).success();
    let json: serde_json::Value = serde_json::from_slice(&drafted.get_output().stdout).unwrap();
    assert!(
        json["manifest"]
            .as_str()
            .unwrap()
            .contains("\nskills = [\"../skills\"]")
    );
    assert_eq!(json["guides"][0]["name"], "deploy");
    run(&["check", "-m", "conf/p.toml", "--deny"]).success();
    run(&["init", ".", "-o", "p.toml"]).success();
    run(&["init", "conf/empty"]).code(1);
    run(&["init", "skills", "--guide", "Deploy"]).code(2);
}
