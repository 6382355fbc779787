//! The warnings of `check`: each kind where it is real, and its near misses.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use promptfold_build::{Advice, Compiled};

const RULE: &str = "Confirm the full amount with the customer before you send any money.";

/// A core and the guides `mail` and `web`, each with more text or more keys.
#[derive(Clone, Copy, Default)]
struct Case<'a> {
    core: &'a str,
    mail: &'a str,
    web: &'a str,
    mail_keys: &'a str,
    web_keys: &'a str,
}

impl Case<'_> {
    fn prompt(&self) -> String {
        let Self {
            core, mail, web, ..
        } = self;
        format!(
            "Be kind.\n{core}\n# Email\nSign letters.\n{mail}\n# Browser automation\nScroll slowly.\n{web}\n\n【网页表单指南】\n填表。\n"
        )
    }

    fn manifest(&self) -> String {
        let Self {
            mail_keys,
            web_keys,
            ..
        } = self;
        format!(
            "source = 'p.md'\n[guides.mail]\nheading = 'Email'\n{mail_keys}\n[guides.web]\nheading = 'Browser automation'\n{web_keys}\n"
        )
    }

    fn advice(&self, kind: Advice) -> Vec<String> {
        advice(&self.manifest(), &self.prompt(), kind)
    }
}

fn advice(manifest: &str, prompt: &str, kind: Advice) -> Vec<String> {
    let read = |path: &Path| {
        Ok(if path.ends_with("p.md") {
            prompt
        } else {
            manifest
        }
        .into())
    };
    let compiled = Compiled::load_with("p.toml", &read).unwrap_or_else(|faults| panic!("{faults}"));
    let found = compiled
        .advice()
        .into_iter()
        .filter(|warning| warning.advice() == Some(kind));
    found.map(|warning| warning.lines().join("\n")).collect()
}

#[track_caller]
fn assert_one(warnings: &[String], texts: &[&str]) {
    assert_eq!(warnings.len(), 1, "{warnings:#?}");
    for text in texts.iter().chain(&["p.md:", "help: "]) {
        assert!(
            warnings[0].contains(text),
            "{text} is not in {}",
            warnings[0]
        );
    }
}

#[test]
fn repeated_text_is_found_however_it_is_wrapped() {
    let rewrapped = format!(
        "- Be quick. {}",
        RULE.replace("customer ", "**customer**\n  ")
    );
    let case = Case {
        core: RULE,
        mail: &rewrapped,
        web: RULE,
        ..Case::default()
    };
    assert_one(
        &case.advice(Advice::RepeatedText),
        &["the core", "`mail` and guide `web`", "wastes 2"],
    );
    let chinese = "发送之前必须向用户确认收件人和全部附件。";
    let case = Case {
        mail: chinese,
        web: chinese,
        ..Case::default()
    };
    assert_one(&case.advice(Advice::RepeatedText), &["`mail`", "`web`"]);
}

#[test]
fn short_phrases_one_part_and_alternatives_are_no_repeats() {
    let (twice, manual) = (format!("{RULE}\n{RULE}"), "manual = true");
    for case in [
        Case {
            mail: "Ask the user first.",
            web: "Ask the user first.",
            ..Case::default()
        },
        Case {
            mail: &twice,
            ..Case::default()
        },
        Case {
            mail: RULE,
            web: RULE,
            mail_keys: manual,
            web_keys: manual,
            ..Case::default()
        },
    ] {
        assert_eq!(case.advice(Advice::RepeatedText), [""; 0]);
    }
}

#[test]
fn a_guide_needs_some_way_to_be_selected() {
    let warnings = |mail_keys, web_keys: &str| {
        let web_keys = &format!("{web_keys}\n[intents.mail]\nguides = ['web']");
        Case {
            mail_keys,
            web_keys,
            ..Case::default()
        }
        .advice(Advice::UnselectableGuide)
    };
    assert_one(&warnings("", ""), &["`mail`", "no intent"]);
    for (mail_keys, web_keys) in [
        ("manual = true", ""),
        ("tools = ['send']", ""),
        ("", "requires = ['mail']"),
    ] {
        assert_eq!(warnings(mail_keys, web_keys), [""; 0]);
    }
    let web_keys = "[intents.both]\nguides = ['web', 'mail']\n[budget]\nmax_guides = 1";
    let capped = Case {
        web_keys,
        ..Case::default()
    };
    assert_one(
        &capped.advice(Advice::UnselectableGuide),
        &["`mail`", "max_guides"],
    );
}

#[test]
fn an_intent_needs_something_to_go_on() {
    let (manifest, prompt) = (
        "source = 'p.md'\n[guides.other]\nheading = 'Other'\n",
        "Hi.\n# Other\nDo it well.\n",
    );
    assert_one(
        &advice(manifest, prompt, Advice::UnselectableGuide),
        &["no keyword"],
    );
    let taught = format!("{manifest}[intents.other]\nexamples = ['surprise me']");
    assert_eq!(advice(&taught, prompt, Advice::UnselectableGuide), [""; 0]);
}

#[test]
fn a_keyword_may_not_select_more_guides_than_a_request_can_have() {
    let warnings = |cap: usize| {
        let web_keys = &format!(
            "[intents.mail]\nkeywords = ['send']\n[intents.web]\nkeywords = ['Sending']\n[budget]\nmax_guides = {cap}"
        );
        Case {
            web_keys,
            ..Case::default()
        }
        .advice(Advice::SharedKeyword)
    };
    assert!(warnings(1).concat().contains("`send` selects 2 guides"));
    assert_eq!(warnings(2), [""; 0]);
}

#[test]
fn pointers_to_a_guide_are_found() {
    for core in [
        "For forms, see the browser guide below.",
        "See Browser automation for details.",
        "Follow the web rules below.",
        "The \"Browser automation\" section has more.",
        "Read [this](#browser-automation).",
        "As described in the\nbrowser automation section.",
        "填表时（见下方网页表单指南）要小心。",
        "详见【网页表单指南】。",
    ] {
        let warnings = Case {
            core,
            ..Case::default()
        }
        .advice(Advice::DanglingReference);
        assert_one(&warnings, &["the core points", "guide `web`"]);
    }
}

#[test]
fn prose_and_sections_that_are_present_are_no_pointers() {
    let pointer = "See the browser guide below.";
    for case in [
        Case {
            core: "You can see the browser and see email. Keep email below 2 MB.",
            ..Case::default()
        },
        Case {
            core: "```\nSee the browser guide below.\n```",
            ..Case::default()
        },
        Case {
            core: "Ports are defined in `web.toml`; see \"docs/email\" and `web/`.",
            ..Case::default()
        },
        Case {
            web: pointer,
            ..Case::default()
        },
        Case {
            mail: pointer,
            mail_keys: "requires = ['web']",
            ..Case::default()
        },
    ] {
        assert_eq!(case.advice(Advice::DanglingReference), [""; 0]);
    }
    let case = Case {
        mail: pointer,
        ..Case::default()
    };
    assert_one(&case.advice(Advice::DanglingReference), &["`requires`"]);
}

#[test]
fn a_tool_of_another_guide_is_found_only_where_it_is_meant() {
    let web_keys = "tools = ['browser', 'page_*', { name = 'run_shell', args = 'curl' }]";
    let warnings = |mail, mail_keys| {
        Case {
            mail,
            mail_keys,
            web_keys,
            ..Case::default()
        }
        .advice(Advice::UnlistedTool)
    };
    for mail in [
        "Open it with `browser`.",
        "Call browser.open.",
        "用page_open打开，再用 page_read。",
    ] {
        assert_one(&warnings(mail, ""), &["guide `mail` names", "guide `web`"]);
    }
    for (mail, mail_keys) in [
        ("Links open in a browser.", ""),
        ("Never call page_open.", ""),
        ("Call run_shell.", ""),
        ("Call page_open.", "requires = ['web']"),
        ("Call page_open.", "tools = ['page_open']"),
    ] {
        assert_eq!(warnings(mail, mail_keys), [""; 0], "{mail}");
    }
}

#[test]
fn check_warns_and_denies_and_the_manifest_allows() {
    let folder = tempfile::tempdir().unwrap();
    let check = |web_keys, args: &[&str]| {
        let case = Case {
            core: RULE,
            mail: RULE,
            web_keys,
            ..Case::default()
        };
        fs::write(folder.path().join("p.md"), case.prompt()).unwrap();
        fs::write(folder.path().join("p.toml"), case.manifest()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_promptfold"));
        let output = command
            .current_dir(&folder)
            .args(["check", "-m", "p.toml"])
            .args(args)
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&output.stderr).contains("[repeated-text]"),
        )
    };
    assert_eq!(check("", &[]), (true, true));
    assert_eq!(check("", &["--deny", "repeated-text"]), (false, true));
    assert_eq!(
        check("[advice]\nallow = ['repeated-text']", &["--deny"]),
        (true, false)
    );
    assert_eq!(
        check("[advice]\ndeny = ['repeated-text']", &[]),
        (false, true)
    );
}

#[test]
fn the_sample_draws_no_advice() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("prompts/assistant.toml");
    let advice = Compiled::load(sample).unwrap().advice();
    assert!(advice.is_empty(), "{advice:#?}");
}

#[test]
fn a_budget_that_no_conversation_fits_is_named() {
    let case = Case::default();
    let with = |budget: &str| {
        let manifest = format!("{}[budget]\n{budget}", case.manifest());
        advice(&manifest, &case.prompt(), Advice::ConversationOverBudget)
    };
    assert!(with("max_chars = 200")[0].contains("none can start"));
    assert!(with("max_tokens = 50")[0].contains("no query will bring a guide"));
    assert!(with("max_chars = 2000\nmax_tokens = 500").is_empty());
}
