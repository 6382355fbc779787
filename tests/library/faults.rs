//! What fails the build, and where the message points.

use crate::support::{MANIFEST, SOURCE, assert_has, lines_of, load};

#[track_caller]
fn fails(source: &str, manifest: &str, wanted: &[&str]) {
    assert_has(&lines_of(load(source, manifest, &[])), wanted);
}

/// `before` starts on line 2 of the standard manifest.
#[track_caller]
fn standard_fails(before: &str, wanted: &[&str]) {
    fails(SOURCE, &format!("{before}\n{MANIFEST}"), wanted);
}

#[test]
fn a_missing_anchor_leads_to_the_reworded_line_and_not_to_a_mention() {
    let source =
        "See the browser tool guide below.\n[Browser tool manual]\nrule\n[Mail tool guide]\n";
    let manifest = "[guides.g]\nfrom = '[Browser tool guide]'\nto = '[Mail tool guide]'";
    let faults = lines_of(load(source, manifest, &[]));
    assert_has(
        &faults,
        &["p.toml:3:8: the anchor `[Browser tool guide]` of guide `g` is missing"],
    );
    assert_has(
        faults.lines().nth(1).unwrap(),
        &["p.md:2:1: the nearest text"],
    );
}

#[test]
fn a_duplicate_anchor_gives_each_place_in_characters() {
    fails(
        "一 ANCHOR\nx\nANCHOR\n",
        "[guides.g]\nfrom = 'ANCHOR'\nto_end = true",
        &["occurs 2 times", "p.md:1:3", "p.md:3:1"],
    );
    fails(
        "aaa\n",
        "[guides.g]\nfrom = 'aa'\nto_end = true",
        &["p.md:1:1", "p.md:1:2"],
    );
    fails(
        "# A\n# A\n",
        "[guides.g]\nheading = 'A'",
        &["duplicate", "p.md:1:1", "p.md:2:1"],
    );
    fails(
        "<a>\n</a>\n<a>\n</a>\n",
        "[guides.g]\ntag = 'a'",
        &["duplicate", "p.md:1:1", "p.md:3:1"],
    );
}

#[test]
fn headings_and_tags_say_why_they_do_not_count() {
    fails(
        "# Top\n## Finances\n",
        "[guides.g]\nheading = 'Finance'",
        &["p.md:2:1: the nearest heading"],
    );
    fails(
        "```\n# A\n```\n",
        "[guides.g]\nheading = 'A'",
        &["p.md:2:1: this is not a heading"],
    );
    fails(
        "use <a> here\n",
        "[guides.g]\ntag = 'a'",
        &["is missing", "alone on its line"],
    );
    fails(
        "<a>\nrule\n",
        "[guides.g]\ntag = 'a'",
        &["never closed", "p.md:1:1"],
    );
}

#[test]
fn segments_are_in_order_apart_whole_and_not_empty() {
    fails(
        "one\ntwo\n",
        "[guides.g]\nfrom = 'two'\nto = 'one'",
        &["reversed", "p.md:2:1", "p.md:1:1"],
    );
    fails(
        "# A\n## B\n",
        "[guides.a]\nheading = 'A'\n[guides.b]\nheading = 'B'",
        &["guide `b` overlaps guide `a`", "p.md:2:1"],
    );
    fails(
        "one\n```\ntwo\n```\n",
        "[guides.g]\nfrom = 'one'\nto = 'two'",
        &["inside a code fence", "p.md:3:1", "p.md:2:1"],
    );
    fails(
        "top\n\nrule\n",
        "keep = ['rule']\n[guides.g]\nfrom = 'rule'\nto_end = true",
        &["guide `g` is empty"],
    );
    fails("x\n", "[guides.g]\nfrom = 'x'", &["no complete anchor"]);
    fails(
        "x\n",
        "[guides.g]\nsummary = 's'",
        &["p.toml:2:9: guide `g` has no anchor"],
    );
}

#[test]
fn every_fault_is_reported_at_once() {
    let manifest = "keep = ['absent']\n[budget]\nmax_char = 9\n[guides.a]\nheading = 'Gone'\nrequire = ['b']\n[intents.a]\npatterns = ['(']";
    let wanted = [
        "p.toml:2:9",
        "p.toml:4:1",
        "did you mean `max_chars`",
        "p.toml:6:11",
        "did you mean `requires`",
        "p.toml:7:12: no guide is named `b`",
        "p.toml:9:13",
    ];
    fails("# A\n", manifest, &wanted);
}

#[test]
fn wrong_values_are_all_reported_too() {
    standard_fails(
        "[budget]\nmax_chars = -1\nmax_tokens = 'many'\n[slots.s]\ndrop = 'soon'",
        &["p.toml:3:13", "p.toml:4:14", "p.toml:6:8"],
    );
    standard_fails(
        "safety_factor = 0.5\ntokenizer = 'o200k'\n[router]\nrecall = nan",
        &["`safety_factor`", "`o200k_base`", "`recall`"],
    );
    standard_fails("[budget", &["p.toml:2:", "not valid TOML"]);
    standard_fails("[conversation]\nopen = '<<'", &["give both"]);
}

#[test]
fn unknown_names_suggest_the_near_one() {
    standard_fails(
        "[intents.x]\nguides = ['wether']",
        &[
            "p.toml:3:11: no guide is named `wether`",
            "did you mean `weather`",
        ],
    );
    standard_fails(
        "[intents.financ]",
        &["maps to nothing", "did you mean `finance`"],
    );
    standard_fails("[intents.plan]", &["manual guide"]);
    standard_fails(
        "[modules.m]\nfile = 'p.md'\nintents = ['market']",
        &["did you mean `markets`"],
    );
    standard_fails(
        "[modules.m]\nfile = 'gone.md'",
        &["p.toml:3:8: cannot read gone.md"],
    );
}

#[test]
fn names_must_differ_in_rust() {
    standard_fails(
        "[slots.open-files]\n[slots.open_files]",
        &[
            "collide in Rust",
            "Slot::OpenFiles",
            "p.toml:2:8",
            "p.toml:3:8",
        ],
    );
    standard_fails("[modules.data]\nfile = 'p.md'", &["both named `data`"]);
}

#[test]
fn a_cycle_is_reported_once_with_its_path() {
    let manifest =
        "[guides.a]\nheading = 'A'\nrequires = ['b']\n[guides.b]\nheading = 'B'\nrequires = ['a']";
    let faults = lines_of(load("# A\n# B\n", manifest, &[]));
    assert_eq!(faults.matches("has a cycle: ").count(), 1);
    assert_has(&faults, &["a -> b -> a"]);
}

#[test]
fn a_budget_that_cannot_be_met_fails() {
    standard_fails(
        "[budget]\nmax_chars = 10",
        &[
            "p.toml:3:13",
            "never dropped has 39 characters, but max_chars is 10",
        ],
    );
    standard_fails(
        "[budget]\nguide_chars = 40",
        &["guide `finance` could never fit: with data"],
    );
    standard_fails(
        "[budget]\nmax_chars = 90",
        &["guide `finance` could never fit"],
    );
    standard_fails(
        "[budget]\nmax_tokens = 24",
        &["guide `finance` could never fit"],
    );
}

#[test]
fn each_expectation_of_a_check_can_fail() {
    let check = "[[checks]]\nquery = 'rain'\nintents = ['music']\nguides = []\ncontains = ['closing price']\nlacks = ['Celsius']\nmax_tokens = 3";
    let wanted = [
        "p.toml:4:11",
        "expected the guides [], but got [weather]",
        "p.md:7:11: this line is in finance",
        "should lack",
        "over its max_tokens of 3",
    ];
    standard_fails(check, &wanted);
    standard_fails(
        "[[checks]]\nturns = ['rain', { query = 'rain', guides = ['weather'] }]",
        &["expected the guides [weather], but got []"],
    );
    standard_fails(
        "[[checks]]\nquery = 'a'\ntool = 'b'",
        &["do not go together"],
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    standard_fails(
        "[intents.x]\nguides = []\npatterns = ['[ab]*a[ab]{6000}']",
        &["too large"],
    );
    let slots: String = (0..5001).map(|n| format!("[slots.s{n}]\n")).collect();
    standard_fails(&slots, &["5001 slots are over the limit of 5000"]);
    fails(
        &"x".repeat((16 << 20) + 1),
        MANIFEST,
        &["over the limit of 16 MiB"],
    );
    standard_fails(
        &format!("keep = {}{}", "[".repeat(9999), "]".repeat(9999)),
        &["not valid TOML"],
    );
}

#[test]
fn text_in_a_message_cannot_steer_the_terminal_or_cargo() {
    let result = load(
        "a\x1b[2Jb\n",
        "[guides.g]\nfrom = \"a\\u001b[2J\\ncargo::rustc-cfg=x\"\nto_end = true",
        &[],
    );
    let faults = result.as_ref().unwrap_err().to_string();
    let lines = lines_of(result);
    assert!(!faults.contains('\x1b') && !lines.contains('\x1b'));
    assert!(lines.lines().all(|line| !line.starts_with("cargo::")));
}

#[test]
fn the_nearest_text_is_not_a_line_that_another_anchor_repeats() {
    let source = "Rules for mail\nRules for rain\nRules for mail\nRules: trips";
    let manifest = "[guides.a]\nfrom = 'Rules for rail'\nto = 'Rules for mail'\n[guides.b]\nfrom = 'Rules for rain'\nto_end = true";
    assert_has(
        &lines_of(load(source, manifest, &[])),
        &["p.md:4:1: the nearest text"],
    );
}
