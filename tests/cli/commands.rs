//! `check`, `render`, `route` and `eval`.

use serde_json::{Value, json};

use crate::project::{MANIFEST, Project, SOURCE};

#[test]
fn the_embedded_sample_does_the_main_job_and_passes_its_checks() {
    let project = Project::new(&[]);
    let rendered = project.run("render 明天天气怎么样 --json").json();
    assert_eq!(rendered["guides"], json!(["weather"]));
    let checked = project.run("check --json --deny warnings").json();
    assert_eq!(checked["checks"], 10);
    let guides = checked["guides"].as_array().unwrap();
    let weather = guides
        .iter()
        .find(|guide| guide["name"] == "weather")
        .unwrap();
    assert!(
        rendered["text"]
            .as_str()
            .unwrap()
            .contains(weather["text"].as_str().unwrap())
    );
}

#[test]
fn render_prints_the_text_alone_and_its_account_on_stderr() {
    let project = Project::new(&[("a.txt", "\u{feff}one\r\ntwo\r\n"), ("b.txt", "three")]);
    let args = "render -m p.toml --intent music=0.2 --var user=a=b --slot notes=a.txt --slot notes=b.txt --max-chars 70";
    let outcome = project.run(args);
    assert_eq!(
        outcome.stdout,
        "You help a=b.\n\n## End\nBe brief.\n\n## Music\nPlay local files.\n\none\ntwo"
    );
    assert!(
        outcome.stderr.contains("1 of 2 items"),
        "{}",
        outcome.stderr
    );
    let json = project.run(&format!("{args} --json")).json();
    assert_eq!(
        (&json["text"], &json["chars"]),
        (&json!(outcome.stdout), &json!(68))
    );
    assert_eq!(
        (&json["parts"][1]["name"], &json["parts"][1]["kept"]),
        (&json!("music"), &json!(true))
    );
    assert_eq!(
        project
            .run("render -m p.toml --full --var user=${USER}")
            .stdout,
        SOURCE
    );
}

#[test]
fn check_says_what_an_early_variable_costs() {
    let outcome = Project::new(&[]).run("check -m p.toml");
    let rest = tiktoken_rs::o200k_base_singleton().count_ordinary("${USER}.\n\n## End\nBe brief.");
    let wanted = format!("`user` in core costs {rest} tokens of stable prefix");
    assert!(outcome.stdout.contains(&wanted), "{}", outcome.stdout);
}

#[test]
fn route_answers_each_line_of_stdin_and_explains() {
    let project = Project::new(&[]);
    let lines = project
        .run_with("route -m p.toml --json", "\u{feff}song\r\n\r\numbrella")
        .json_lines();
    let guides: Value = lines.iter().map(|line| line["guides"].clone()).collect();
    assert_eq!(guides, json!([["music"], [], ["weather"]]));
    assert_eq!(lines[0]["intents"][0]["because"][0], "keyword `song`");
    assert!(
        lines[2]["intents"][0]["because"][0]
            .as_str()
            .unwrap()
            .starts_with("umbrella +")
    );
}

#[test]
fn eval_scores_a_file_or_cross_validates_and_can_fail() {
    let project = Project::new(&[(
        "q.tsv",
        "weather\train\nmusic\tsong\nmusic\train\nmusic\tzzz\n-\thello\n",
    )]);
    let report = project
        .run("eval -m p.toml q.tsv --json --min-recall 50%")
        .json();
    assert_eq!(
        [
            &report["recall"],
            &report["guides_per_query"],
            &report["no_guide_rate"]
        ],
        [0.5, 0.75, 1.0]
    );
    assert_eq!(
        report["confusions"][1],
        json!({ "expected": "music", "got": "weather", "times": 1 })
    );
    let failed = project.run("eval -m p.toml q.tsv --min-recall 0.6");
    assert_eq!(failed.code, Some(1));
    assert!(failed.stdout.contains("zzz") && failed.stderr.contains("50.0%, below 60.0%"));
    assert_eq!(project.run("eval -m p.toml --json").json()["queries"], 5);
}

#[test]
fn render_names_the_places_of_dropped_items() {
    let long = "word ".repeat(50);
    let project = Project::new(&[("short.txt", "one"), ("long.txt", &long)]);
    let args = "render -m p.toml --guide music --var user=me --max-chars 100 \
        --slot notes=short.txt --slot notes=long.txt --slot notes=long.txt";
    let account = project.run(args).stderr;
    assert!(account.contains("1 of 3 items; dropped #2 #3"), "{account}");
    let json = project.run(&format!("{args} --json")).json();
    assert_eq!(json["parts"][2]["dropped_items"], json!([2, 3]));
}

#[test]
fn a_file_name_in_the_core_is_no_reference_to_a_guide() {
    let is_reported = |sentence: &str| {
        let project = Project::new(&[("p.md", &format!("{sentence}\n{SOURCE}"))]);
        let warnings = project.run("check -m p.toml").stderr;
        warnings.contains("dangling-reference")
    };
    assert!(is_reported("For settings, see the weather section below."));
    assert!(!is_reported(
        "For settings, see the `weather.toml` section below."
    ));
}

#[test]
fn a_skill_that_is_only_mentioned_is_said_to_be() {
    let about = "Prepares the yearly tax return \u{202e}and its deductions";
    let skill = format!(
        "---\ndescription: {about}\n---\n{}",
        "Fill in the form. ".repeat(40)
    );
    let manifest = format!("{MANIFEST}[budget]\nguide_chars = 100\n");
    let project = Project::new(&[
        ("skills/tax-return/SKILL.md", &skill),
        ("p.toml", &manifest),
        ("q.tsv", "tax-return\tprepare my yearly tax return\n"),
    ]);
    let run = |command: &str| {
        project.run_with(
            &format!("{command} -m p.toml --skills skills"),
            "prepare my yearly tax return",
        )
    };
    assert!(run("route").stdout.contains("  mentioned"));
    assert!(
        run("render tax-return --var user=me")
            .stderr
            .contains("  mentioned")
    );
    let found = run("search").stdout;
    assert!(
        found.contains("tax-return  skill") && found.contains("return \\u{202e}and"),
        "{found}"
    );
    let scores = run("eval q.tsv --json").json();
    assert_eq!(
        [&scores["recall"], &scores["recall_with_mentions"]],
        [0.0, 1.0]
    );
    assert_eq!(
        scores["whole_tokens"],
        run("report --json").json()["whole"]
            .as_object()
            .map(|whole| whole["tokens"].as_u64().unwrap()
                + whole["skill_list_tokens"].as_u64().unwrap())
            .unwrap()
    );
}

#[test]
fn mistakes_with_skills_get_short_answers() {
    let paths = Vec::from_iter((0..40).map(|number| format!("skills/topic{number}/SKILL.md")));
    let skill = "---\ndescription: A skill\n---\nDo it.";
    let mut files = Vec::from_iter(paths.iter().map(|path| (path.as_str(), skill)));
    files.push(("empty/notes.md", ""));
    let project = Project::new(&files);
    let error = project
        .run("render -m p.toml --skills skills --guide wether")
        .stderr;
    assert!(
        error.ends_with("of 42 names, the nearest are: weather\n"),
        "{error}"
    );
    let warns = |folder| {
        project
            .run(&format!("check -m p.toml --skills {folder}"))
            .stderr
            .contains("found no folder with a SKILL.md")
    };
    assert_eq!([warns("empty"), warns("skills")], [true, false]);
}

#[test]
fn a_template_takes_a_context_or_says_what_it_did_without_one() {
    let manifest = "source = 't.md'\ntemplate = 'jinja'\n[guides.git]\nheading = 'Git'\n";
    let checked = format!("{manifest}[[checks]]\ncontext = {{ user = 'Bo' }}");
    let project = Project::new(&[
        ("t.toml", manifest),
        ("checked.toml", &checked),
        (
            "t.md",
            "Help {{ user }}.\n{% if git %}\n## Git\n{% include 'i.md' %}\n{% endif %}",
        ),
        ("i.md", "Pull {{ git }}."),
        ("c.json", "\u{feff}{\"user\": \"Ann\", \"git\": \"main\"}"),
        ("list.json", "[]"),
        ("no_git.json", "{\"user\": \"Ann\"}"),
    ]);
    let rendered = project.run("render -m t.toml --context c.json --guide git");
    assert_eq!(rendered.stdout, "Help Ann.\n\n## Git\nPull main.");
    let by_check = project.run("render -m checked.toml");
    assert!(by_check.stdout == "Help Bo." && by_check.stderr.contains("the first check's context"));
    for (args, wanted) in [
        (
            "",
            "t.md:1: `user` is undefined; give the template its values with --context",
        ),
        (" --context list.json", "not a JSON object"),
    ] {
        let refused = project.run(&format!("render -m t.toml{args}"));
        assert!(
            refused.code == Some(1) && refused.stderr.contains(wanted),
            "{}",
            refused.stderr
        );
    }

    let written = project.run("check -m t.toml --json");
    let git = &written.json()["guides"][0];
    assert_eq!(
        [&git["includes"], &git["values"]],
        [&json!(["i.md"]), &json!(["git"])]
    );
    assert!(written.stderr.contains("as written"));
    let covers = |context| {
        project
            .run(&format!("check -m t.toml --context {context}"))
            .stdout
    };
    assert!(
        covers("c.json").contains("includes: i.md") && !covers("no_git.json").contains("covers")
    );
    assert_eq!(
        project
            .run("check -m t.toml --json --context c.json")
            .json()["core"]["text"],
        "Help Ann."
    );
    let runs = &project.run("report -m t.toml --json").json()["runs"];
    assert_eq!(
        [&runs[2]["file"], &runs[2]["first_line"]],
        [&json!("i.md"), &json!(1)]
    );

    let draft = project.run("init t.md --all -o draft.toml --json").json();
    assert!(
        draft["manifest"]
            .as_str()
            .unwrap()
            .contains("\ntemplate = \"jinja\"\n")
    );
    assert_eq!(
        project
            .run("render -m draft.toml --context c.json --guide git")
            .stdout,
        rendered.stdout
    );
}
