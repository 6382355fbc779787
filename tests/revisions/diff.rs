use super::*;

#[test]
fn moved_lines_are_found_whether_the_cut_or_the_text_moved() {
    let repo = Repo::new();
    let source = SOURCE.replace("- Quote the price.\n", "- Name the currency.\n");
    repo.write(
        "shared.md",
        &source.replace("## Weather\n", "## Weather\n- Quote the price.\n"),
    );
    repo.write(
        MANIFEST_PATH,
        &format!("keep = ['Never guess']\n{MANIFEST}"),
    );
    let diff = repo
        .run_in("the prompts", &["diff", "HEAD", "-m", "p.toml", "--json"])
        .json();
    assert_eq!(
        pick(&diff["moved"], &["from", "to", "lines"]),
        json!([
            ["money", "weather", [{ "line": 4, "text": "- Quote the price." }]],
            ["weather", "core", [{ "line": 6, "text": "- Never guess a warning." }]],
        ])
    );
    let core = &diff["parts"][0];
    assert!(core["before"].as_u64().unwrap() < core["after"].as_u64().unwrap());
}

#[test]
fn a_new_title_is_named_with_the_part_that_took_it() {
    let repo = Repo::new();
    repo.write("shared.md", &format!("{SOURCE}\n**Safety**\nDo no harm.\n"));
    assert_eq!(
        repo.run(&["diff", "HEAD", "--json"]).json()["new_titles"],
        json!([{ "title": "Safety", "line": 10, "owner": "money", "owner_kind": "guide" }])
    );
    repo.run(&["diff", "HEAD"])
        .expect(0, &["10  Safety     money"]);
    repo.run(&["diff", "HEAD", "--markdown"])
        .expect(0, &["| 10 | `Safety` | `money` |"]);
    let checked = repo.run(&["check", "--json"]).json();
    assert_eq!(checked["guides"][1]["titles"], json!(["Money", "Safety"]));
    repo.run(&["check"]).expect(0, &["Money | Safety"]);
}

#[test]
fn swapping_sections_moves_no_line_between_parts() {
    let repo = Repo::new();
    let (weather, money) = (
        "## Weather\nAsk first.\nGive it.\n",
        "## Money\nAsk first.\nQuote it.\n",
    );
    repo.write("shared.md", &format!("Hi.\n{weather}{money}"))
        .commit("share a line");
    repo.write("shared.md", &format!("Hi.\n{money}{weather}"));
    repo.run(&["diff", "HEAD"])
        .expect(0, &["No line moved", "Routing did not change"]);
}

#[test]
fn the_checks_and_examples_of_both_sides_are_put_to_both() {
    let repo = Repo::new();
    let old = "examples = ['my zorb']\n[[checks]]\ntool = 'forecast'\n[[checks]]\nquery = 'rain'\n";
    repo.write(MANIFEST_PATH, &format!("{MANIFEST}{old}"))
        .commit("add checks");
    let new = MANIFEST
        .replace("[\"forecast\"]", "[]")
        .replace("\"rain\"", "'rain', 'zorb'");
    repo.write(
        MANIFEST_PATH,
        &format!("{new}[[checks]]\nturns = ['price', {{ tool = 'forecast' }}]\n"),
    );
    let diff = repo.run(&["diff", "HEAD", "--json"]).json();
    let changed = pick(&diff["routing"]["changed"], &["kind", "request", "after"]);
    assert_eq!(
        changed,
        json!([
            ["check", "price → tool forecast", []],
            ["check", "tool forecast", []],
            ["example", "my zorb", ["weather"]],
        ])
    );
}

#[test]
fn the_users_text_stays_text() {
    let repo = Repo::new();
    repo.write("shared.md", &SOURCE.replace("a warning", "``` \u{1b}[2J"))
        .commit("odd line");
    let checks =
        "[[checks]]\nquery = \"snow | `x` <b>\\n@me\"\n[[checks]]\nquery = 'snow \\| *y*'\n";
    let manifest = MANIFEST.replace("rain", "snow");
    repo.write(
        MANIFEST_PATH,
        &format!("keep = ['Never guess']\n{manifest}{checks}"),
    );
    let markdown = [
        "| check | `` snow \\| `x` <b>\\n@me `` | none | `weather` |",
        "| <code>snow &#92;&#124; &#42;y&#42;</code> |",
        "````text\n- Never guess ``` \\u{1b}[2J.\n````",
    ];
    repo.run(&["diff", "HEAD", "--markdown"])
        .expect(0, &markdown);
    repo.run(&["diff", "HEAD"])
        .expect(0, &["from weather to core, now line 5", "\\u{1b}[2J"]);
}

#[test]
fn a_shrinking_guide_does_not_hide_a_growing_core() {
    let repo = Repo::new();
    let source = SOURCE.replace(
        ", then the chance of rain, then the wind, then what to wear",
        "",
    );
    repo.write(
        "shared.md",
        &source.replace("Be kind.", "Be kind and very brief."),
    );
    let limited = |limit| repo.run(&["diff", "HEAD", "--max-growth", limit]);
    limited("3").expect(0, &[]);
    limited("2").expect(
        1,
        &["`always sent` went from 3 to 6 tokens", "over the limit"],
    );
    limited("100%").expect(0, &[]);
    limited("99.5%").expect(1, &["+100.0%"]);
    limited("NaN%").expect(2, &["expected tokens"]);
}

#[test]
fn a_revision_without_sizes_is_marked() {
    let repo = Repo::empty();
    repo.write("shared.md", SOURCE).commit("write");
    repo.write(MANIFEST_PATH, &MANIFEST.replace("\"Money\"", "'Mony'"))
        .commit("break");
    repo.run(&["diff", "HEAD"]).expect(1, &["Mony"]);
    repo.write(MANIFEST_PATH, MANIFEST);
    let run = repo.run(&["diff", "HEAD", "--max-growth", "0"]);
    run.expect(0, &["does not compile", "p.toml:6:", "was not applied"]);
    let diff = repo.run(&["diff", ":/write", "--json"]).json();
    assert_eq!(diff["base"]["status"], "no_manifest");
    assert_eq!(diff["parts"][0]["before"], Value::Null);
}

#[test]
fn only_a_commit_is_a_revision() {
    let repo = Repo::new();
    for revision in [
        "nope",
        "",
        "--output=made",
        "--all",
        "^HEAD",
        "HEAD..HEAD",
        "HEAD:shared.md",
    ] {
        repo.run(&["diff", "--", revision])
            .expect(1, &["git knows no commit"]);
    }
    assert!(!repo.0.path().join("made").exists());
    repo.run(&["--json", "diff", "HEAD", "--markdown"])
        .expect(2, &[]);
}

#[test]
fn an_ignored_file_is_read_as_it_is_today() {
    let repo = Repo::empty();
    repo.write(".gitignore", "shared.md")
        .write("shared.md", SOURCE);
    repo.write(MANIFEST_PATH, MANIFEST).commit("adopt");
    repo.run(&["diff", "HEAD"])
        .expect(0, &["today's copy", "No line moved"]);
}

#[test]
fn a_guide_named_core_is_not_the_core() {
    let repo = Repo::new();
    let manifest = MANIFEST.replace(".weather]", ".core]");
    repo.write(MANIFEST_PATH, &manifest).commit("rename");
    let parts = &repo.run(&["diff", "HEAD~", "--json"]).json()["parts"];
    assert_eq!(
        pick(parts, &["name", "kind", "before", "after"])[0],
        json!(["core", "core", 3, 3])
    );
    repo.write(
        MANIFEST_PATH,
        &format!("keep = ['Never guess']\n{manifest}"),
    )
    .write(
        "shared.md",
        &SOURCE.replace("## Money", "### Snow\nSay so.\n## Money"),
    );
    let diff = repo.run(&["diff", "HEAD", "--json"]).json();
    assert_eq!(
        pick(&diff["moved"], &["from_kind", "to_kind"]),
        json!([["guide", "core"]])
    );
    repo.run(&["diff", "HEAD"]).expect(
        0,
        &[
            "from core (guide) to core, now line 5",
            "Snow       core (guide)",
        ],
    );
}

#[test]
fn a_rule_that_leaves_the_core_for_a_skill_has_moved() {
    let repo = Repo::new();
    repo.write("shared.md", &SOURCE.replace("Be kind.", "Be brief."))
        .write("skills/manners/SKILL.md", &skill("Be kind."))
        .write(MANIFEST_PATH, &format!("skills = '../skills'\n{MANIFEST}"));
    repo.run(&["diff", "HEAD"])
        .expect(0, &["from core to manners (skill), now in its own file"]);
}

#[test]
fn tools_are_named_and_fixed_ones_count_as_growth() {
    let repo = Repo::new();
    let more = "[toolsets.shop]\nfile = 'shop.json'\n[[checks]]\ntool = 'sell'\n";
    repo.write("the prompts/fixed.json", &tools(&[("forecast", "Rain")]))
        .write(
            "the prompts/shop.json",
            &tools(&[("buy", "Buys"), ("sell", "Sells")]),
        )
        .write(
            MANIFEST_PATH,
            &format!("tool_schemas = 'fixed.json'\n{MANIFEST}{more}"),
        )
        .commit("add tools");
    let routing = &repo.run(&["diff", "HEAD~", "--json"]).json()["routing"]["changed"][0];
    assert_eq!(
        (&routing["after"], &routing["tools"]["before"]),
        (&json!([]), &json!([]))
    );
    assert!(
        routing["tools"]["after"]
            .as_array()
            .unwrap()
            .contains(&json!("sell"))
    );

    repo.write(
        "the prompts/fixed.json",
        &tools(&[("forecast", "Rain or sun")]),
    )
    .write(
        "the prompts/shop.json",
        &tools(&[("buy", "Buys it"), ("sell", "Sells")]),
    );
    let run = repo.run(&["diff", "HEAD", "--max-growth", "1"]);
    run.expect(
        1,
        &[
            "shop (toolset)",
            "buy (shop)",
            "forecast (fixed)",
            "fixed tools` went from",
        ],
    );
    assert!(!run.stdout.contains("sell"));
    repo.run(&["diff", "HEAD", "--markdown"])
        .expect(0, &["| `buy (shop)` |"]);
}

#[test]
fn a_folder_of_new_skills_does_not_bury_a_guide() {
    let repo = Repo::new();
    for number in 0..100 {
        repo.write(
            &format!("skills/s{number}/SKILL.md"),
            &skill(&"Do it. ".repeat(20)),
        );
    }
    repo.write("shared.md", &SOURCE.replace("the price", "the last price"))
        .write(MANIFEST_PATH, &format!("skills = '../skills'\n{MANIFEST}"));
    repo.run(&["diff", "HEAD"])
        .expect(0, &["\nmoney ", "\n72 other parts"]);
}

#[test]
fn a_change_in_a_templates_include_is_shown_with_its_file() {
    let repo = Repo::new();
    repo.write(MANIFEST_PATH, &format!("template = 'jinja'\n{MANIFEST}"))
        .write(
            "shared.md",
            &format!("{SOURCE}{{% include 'parts/' ~ desk ~ '.md' %}}"),
        )
        .write("parts/tax.md", "- Add the tax.\n")
        .write("c.json", r#"{"desk": "tax"}"#)
        .commit("a template");
    repo.write(
        "parts/tax.md",
        "- Add the tax.\n\n### Rates\nUse {{ desk }} tables.\n",
    );
    for options in [&[][..], &["--context", "c.json"]] {
        repo.run(&[&["diff", "HEAD"], options].concat())
            .expect(0, &["parts/tax.md:3  Rates", "money"]);
    }
    repo.run(&["history", "--json"]).json();
}
