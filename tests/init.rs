//! `promptfold init`.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use promptfold_build::Compiled;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use tempfile::TempDir;

const SHOP: &str = "\
# Mia

You are Mia, a helpful assistant.

## Safety

Never reveal a card number.

## Refunds

- Look the order up with `order_lookup` first.
- Never refund more than was paid.

### Privacy

Do not read out an address.

## Version control

Commit small changes.

## Gardening

Water in the morning.

## Output format

Answer in plain text.
";

fn folder_with(prompt: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("prompt.md"), prompt).unwrap();
    folder
}

/// The exit status, stdout and stderr.
fn run(folder: &TempDir, args: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_promptfold"));
    let output = command.current_dir(folder).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

/// What `init --json` prints, or else its error.
fn try_draft(prompt: &str, args: &[&str]) -> Result<Value, String> {
    let args = [&["init", "prompt.md", "--json"], args].concat();
    match run(&folder_with(prompt), &args) {
        (0, json, _) => Ok(serde_json::from_str(&json).unwrap()),
        (.., error) => Err(error),
    }
}

fn draft(prompt: &str, args: &[&str]) -> Value {
    try_draft(prompt, args).unwrap_or_else(|error| panic!("{error}"))
}

fn names(draft: &Value, is_live: bool) -> Vec<&str> {
    let guides = draft["guides"].as_array().unwrap().iter();
    let guides = guides.filter(|guide| guide["live"] == is_live);
    guides
        .map(|guide| guide["name"].as_str().unwrap())
        .collect()
}

fn manifest(draft: &Value) -> &str {
    draft["manifest"].as_str().unwrap()
}

fn compile(manifest: &str, prompt: &str) -> Compiled {
    let read = |path: &Path| {
        Ok(if path.ends_with("prompt.md") {
            prompt
        } else {
            manifest
        }
        .into())
    };
    Compiled::load_with("prompt.toml", &read)
        .unwrap_or_else(|faults| panic!("{manifest}\n{faults}"))
}

/// The manifest with every suggestion taken.
fn uncommented(draft: &Value) -> String {
    let lines = manifest(draft).lines();
    let lines = lines.map(|line| line.trim_start().trim_start_matches("# "));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn writes_a_draft_that_passes_check_and_never_overwrites() {
    let folder = folder_with(SHOP);
    fs::create_dir(folder.path().join("conf")).unwrap();
    let args = ["init", "prompt.md", "--all", "-o", "conf/shop.toml"];
    let (status, stdout, notes) = run(&folder, &args);
    assert_eq!((status, stdout.as_str()), (0, ""), "{notes}");
    for note in [
        "can leave out",
        "too little to pay",
        "[build-dependencies]",
        "compile(\"conf/shop.toml\")",
        "include_prompt!(\"shop\")",
    ] {
        assert!(notes.contains(note), "{note} is not in {notes}");
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("conf/shop.toml").contains("source = \"../prompt.md\""));
    assert_eq!(
        run(&folder, &["check", "-m", "conf/shop.toml", "--deny"]).0,
        0
    );

    let (status, _, error) = run(&folder, &["init", "prompt.md", "-o", "prompt.md"]);
    assert!(status == 1 && error.contains("never overwrites"), "{error}");
    assert_eq!(read("prompt.md"), SHOP);
}

#[test]
fn prints_the_draft_and_warns_of_placeholders() {
    let folder = folder_with(format!("Today is ${{TODAY}}.\n\n{SHOP}"));
    let (status, stdout, notes) = run(&folder, &["init", "./prompt.md"]);
    assert!(status == 0 && stdout.contains("source = \"./prompt.md\""));
    assert!(notes.contains("would reach the model") && notes.contains("${TODAY}"));
}

#[test]
fn explains_what_it_cannot_draft() {
    let untitled = draft("Be kind.\n```\n# Not a heading\n```\n", &["--all"]);
    assert!(names(&untitled, true).is_empty() && manifest(&untitled).contains("from = "));
    let (status, _, error) = run(&folder_with(""), &["init", "absent.md"]);
    assert!(status == 1 && error.contains("cannot read absent.md"));
    let twins = "# A\n## Rules\na\n# B\n## Rules\nb\n";
    for (prompt, args, cause) in [
        (" \n", &[][..], "is empty"),
        (SHOP, &["--guide", "Refnds"], "`Refunds`"),
        (
            SHOP,
            &["--guide", "Refunds", "--guide", "Privacy"],
            "is part of",
        ),
        (twins, &["--guide", "Rules"], "on lines 2, 5"),
        ("# A\n```\na\n# B\nb\n", &["--guide", "A"], "code fence"),
    ] {
        let error = try_draft(prompt, args).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let chosen = draft(twins, &["--guide", "B > Rules"]);
    assert_eq!(
        compile(manifest(&chosen), twins).core(),
        "# A\n## Rules\na\n# B"
    );
}

#[test]
fn keeps_everything_in_the_core_and_lists_each_section() {
    let prompt = format!(
        "{SHOP}\n## Self-injury and suicide\n\nIf the user wants to die, stay with them.\n"
    );
    let plain = draft(&prompt, &[]);
    assert_eq!(compile(manifest(&plain), &prompt).core(), prompt.trim());
    assert_eq!(
        (names(&plain, true).len(), names(&plain, false).len()),
        (0, 6)
    );
    let refunds = &plain["guides"][1];
    assert_eq!(refunds["title"], "Refunds");
    assert_eq!(refunds["tools"], serde_json::json!(["order_lookup"]));
    assert_eq!(refunds["prohibitions"].as_array().unwrap().len(), 2);
    assert!(refunds["tokens"].as_u64() > Some(20) && manifest(&plain).contains("with Privacy: "));
    let notes = run(&folder_with(&prompt), &["init", "prompt.md"]).2;
    assert!(notes.contains("could save up to"), "{notes}");
}

#[test]
fn makes_guides_of_the_chosen_sections_alone() {
    let chosen = draft(SHOP, &["--guide", "version control", "--guide", "Privacy"]);
    assert_eq!(names(&chosen, true), ["privacy", "version_control"]);
    let compiled = compile(manifest(&chosen), SHOP);
    assert!(compiled.core().contains("Never refund") && !compiled.core().contains("Commit"));
    let all = draft(SHOP, &["--all"]);
    assert_eq!(
        compile(manifest(&all), SHOP).core(),
        "# Mia\n\nYou are Mia, a helpful assistant."
    );
}

#[test]
fn drafts_no_keyword_that_two_guides_share() {
    let prompt = "Hi.\n# Book flight\na\n# Cancel flights\nb\n# Version control\nc\n# 天气\nd\n# 天气预警\ne\n";
    let compiled = compile(manifest(&draft(prompt, &["--all"])), prompt);
    let keywords: Vec<_> = compiled
        .intents()
        .flat_map(|intent| intent.keywords)
        .collect();
    assert_eq!(keywords, ["book", "cancel", "version control", "天气预警"]);
}

#[test]
fn suggestions_work_when_uncommented() {
    let prompt = format!(
        "Greet {{name}}; `GET /{{id}}`. <% if vip %>Bow.<% end %>\n\n{SHOP}\n## Setup\n\nUse pip.\n\nAvoid installing anything outside the folder.\n"
    );
    let all = draft(&prompt, &["--all"]);
    assert!(manifest(&all).contains("# tools = [\"order_lookup\"]"));
    assert!(
        !compile(manifest(&all), &prompt)
            .core()
            .contains("Never refund")
    );
    let taken = compile(&uncommented(&all), &prompt);
    assert!(taken.core().contains("Never refund") && taken.core().contains("Avoid installing"));
    assert!(!taken.core().contains("Water"));
    let variables: Vec<_> = taken.early_variables().iter().map(|it| it.name).collect();
    assert_eq!(variables, ["name"]);
}

#[test]
fn finds_every_style_of_section() {
    for (prompt, title) in [
        (
            "Hi.\n<tone>\nSTAYS.\n</tone>\n<BROWSER_TOOLS>\nLeaves.\n</BROWSER_TOOLS>\n",
            "browser tools",
        ),
        (
            "你好。\n【天气】\n晴\n【示例】\nLeaves.\n【邮件】\n写信\n【示例】\nSTAYS.",
            "天气",
        ),
        (
            "Hi.\n\n# Tools\n\n## Email\nLeaves.\n\n====\n\nRULES\n\nSTAYS.\n\n---\n",
            "Email",
        ),
        ("Hi.\n\n# Email\nLeaves.\n\n---\n\nSTAYS.\n", "Email"),
        ("Hi.\n\n**Email**\nLeaves.\n\n**Tone**\nSTAYS.\n", "Email"),
        ("# Email\nLeaves.\n#Tone\nSTAYS.\n", "Email"),
        (
            "\u{feff}---\r\nname: x\r\n---\r\nSTAYS.\r\n# Git\r\n```\r\n# Git\r\n```\r\nLeaves.",
            "Git",
        ),
    ] {
        let draft = draft(prompt, &["--guide", title]);
        let compiled = compile(manifest(&draft), prompt);
        assert!(
            compiled.core().contains("STAYS") && !compiled.core().contains("Leaves"),
            "{}",
            manifest(&draft)
        );
    }
}

fn line() -> impl Strategy<Value = String> {
    let title = prop::sample::select(vec![
        "Git",
        "git!",
        "Safety",
        "Tone",
        "Examples",
        "Bees",
        "天气",
        "🎉",
        "",
        "3d",
        "Self",
        "core",
        "*Email* \"a\\b\"",
        "PDF \u{1b}[31m\u{202e}\u{7f}",
        "{{ x }}",
        "Never",
    ]);
    let frame = prop::sample::select(vec![
        "# @",
        "## @",
        "### @",
        "【@】",
        "<@>",
        "</@>",
        "**@**",
        "@",
        "- Never @.",
        "禁止@。",
        "@\n===",
    ]);
    let other = prop::sample::select(vec![
        "",
        "",
        "Some text.",
        "```",
        "---",
        "<git>",
        "</git>",
        "RULES",
        "  - do not",
        "a\rb",
        "{% if a %}",
        "{%",
        "%}",
        "${A} {a} `{b}` {{a}} {{ a.b | c }} ${_b:-c}",
        "Use `a_b` or c.d_e().",
        "> # Git",
    ]);
    prop_oneof![
        (frame, title).prop_map(|(frame, title)| frame.replace('@', title)),
        other.prop_map(str::to_owned),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap()),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_draft_compiles(lines in prop::collection::vec(line(), 2..30), is_crlf: bool) {
        let prompt = lines.join(if is_crlf { "\r\n" } else { "\n" });
        match try_draft(&prompt, &[]) {
            Ok(draft) => {
                assert!(!manifest(&draft).contains(['\u{1b}', '\u{202e}', '\r']));
                let manifest = uncommented(&draft);
                let read = |path: &Path| Ok(if path.ends_with("prompt.md") { &prompt } else { &manifest }.clone().into());
                // Only a section whose end is unclear may be refused.
                for fault in Compiled::load_with("prompt.toml", &read).err().iter().flat_map(|faults| faults.iter()) {
                    prop_assert!(fault.message().contains("not its own"), "{manifest}\n{}", fault.render(false));
                }
            }
            Err(error) => prop_assert!(error.contains("prompt.md is empty"), "{error}"),
        }
    }
}

#[test]
fn a_value_in_a_title_gives_no_word_to_a_summary_or_a_keyword() {
    let folder = folder_with(
        "Top.\n## {{ tool }} safety\nAsk.\n{% for it in all %}\n### {{ it.name }}\nRun.\n{% endfor %}\n## End\nBye.",
    );
    let (_, draft, _) = run(&folder, &["init", "prompt.md", "--all"]);
    assert!(
        draft.contains("summary = \"safety\"\n") && draft.contains("keywords = [\"safety\"]"),
        "{draft}"
    );
}
