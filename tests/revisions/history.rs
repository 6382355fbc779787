use super::*;

#[test]
fn it_follows_the_files_that_each_revision_named() {
    let repo = Repo::empty();
    repo.write("shared.md", SOURCE).commit("write");
    let with_module = format!("{MANIFEST}[modules.tone]\nfile = 'tone.md'\n");
    repo.write("the prompts/tone.md", "Smile.")
        .write(MANIFEST_PATH, &with_module)
        .commit("adopt");
    repo.write("the prompts/tone.md", "Smile a lot.")
        .commit("grow the module");
    repo.write("other.txt", "").commit("unrelated");
    repo.write(MANIFEST_PATH, "source =").commit("break");
    repo.write(MANIFEST_PATH, MANIFEST)
        .commit("drop the module");
    repo.write("the prompts/tone.md", "Unused.")
        .commit("no longer related");

    let history = repo.run(&["history", "--json"]).json();
    let commits = &history["commits"];
    assert_eq!(
        pick(commits, &["subject", "status"]),
        json!([
            ["write", "no_manifest"],
            ["adopt", "ok"],
            ["grow the module", "ok"],
            ["break", "does_not_compile"],
            ["drop the module", "ok"],
        ])
    );
    let always_sent = |at: usize| commits[at]["totals"]["always_sent"].as_u64().unwrap();
    assert!(always_sent(4) < always_sent(1) && always_sent(1) < always_sent(2));
    assert_eq!(history["truncated"], false);

    let run = repo.run(&["history", "-n", "3"]);
    run.expect(0, &["[does not compile] break", "\ntone ", "raise --limit"]);
    assert!(!run.stdout.contains("adopt"));
}

#[test]
fn the_chart_has_a_band_a_part_and_keeps_text_as_text() {
    let repo = Repo::new();
    repo.write("shared.md", "No sections.")
        .commit("<script>alert(1)</script>");
    repo.run(&["history", "-o", "page.html"]).expect(0, &[]);
    let page = fs::read_to_string(repo.0.path().join("page.html")).unwrap();
    assert_eq!(page.matches("<polygon").count(), 4);
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("✕ does not compile"));
    assert!(!page.contains("<script") && !page.contains("://"));
    repo.run(&["history", "-o", "shared.md"])
        .expect(1, &["will not overwrite"]);
}

#[test]
fn a_merge_is_one_commit() {
    let repo = Repo::new();
    repo.git(&["checkout", "--quiet", "-b", "side"]);
    repo.write("shared.md", &format!("More.\n{SOURCE}"))
        .commit("on the side");
    repo.git(&["checkout", "--quiet", "-"]);
    repo.git(&["merge", "--quiet", "--no-ff", "-m", "merge", "side"]);
    let history = repo.run(&["history", "--json"]).json();
    assert_eq!(
        pick(&history["commits"], &["subject"]),
        json!([["adopt"], ["merge"]])
    );
}

#[test]
fn a_manifest_that_was_never_committed_is_an_error() {
    let repo = Repo::empty();
    repo.write(MANIFEST_PATH, MANIFEST);
    repo.run(&["history"]).expect(1, &["commit it first"]);
    repo.run_in("", &["history", "-m", "the prompts"])
        .expect(1, &["is not a file"]);
    repo.run(&["history", "--limit", "0"]).expect(2, &[]);
}

#[test]
fn each_commit_names_what_grew_most() {
    let repo = Repo::empty();
    let section = |at: usize| format!("## T{at}\n{}\n", "A rule. ".repeat(at + 1));
    let source: String = (0..150).map(section).collect();
    let guides = (0..150).map(|at| format!("[guides.g{at}]\nheading = 'T{at}'\n"));
    let manifest = format!("source = '../shared.md'\n{}", String::from_iter(guides));
    repo.write("shared.md", &source)
        .write(MANIFEST_PATH, &manifest)
        .commit("adopt");
    let source = source.replace("## T7\n", "## T7\nOne more rule.\n");
    repo.write("shared.md", &source).commit("grow");

    let commits = &repo.run(&["history", "--json"]).json()["commits"];
    assert_eq!(
        pick(commits, &["change", "grew_most"]),
        json!([[null, null], [4, { "name": "g7", "kind": "guide", "tokens": 4 }]])
    );
    let run = repo.run(&["history", "-o", "page.html"]);
    run.expect(0, &["g7 +4", "\ng7 "]);
    assert!(!run.stdout.contains("g8"));
    let page = fs::read_to_string(repo.0.path().join("page.html")).unwrap();
    // It has its own band, and row names stay in view beside many commits.
    for shown in [
        "g7</span> +4",
        "<title>g7</title>",
        "other guides",
        "first-child { position: sticky",
    ] {
        assert!(page.contains(shown), "{shown}");
    }
}

#[test]
fn growth_across_a_broken_commit_is_since_the_last_good_one() {
    let repo = Repo::new();
    repo.write("shared.md", &format!("Be brief.\n{SOURCE}"))
        .write(MANIFEST_PATH, "source =")
        .commit("grow and break");
    repo.write(MANIFEST_PATH, MANIFEST).commit("mend");
    let commits = &repo.run(&["history", "--json"]).json()["commits"];
    assert_eq!(commits[2]["since"], commits[0]["commit"]);
    let since = format!("since {}", &commits[0]["commit"].as_str().unwrap()[..7]);
    repo.run(&["history", "-o", "page.html"])
        .expect(0, &[&format!("core +3 {since}")]);
    let page = fs::read_to_string(repo.0.path().join("page.html")).unwrap();
    assert_eq!(page.matches(&since).count(), 1);
}

#[test]
fn what_is_always_paid_has_its_own_chart_beside_skills_and_tools() {
    let repo = Repo::new();
    let more = "skills = '../skills'\ntool_schemas = 'tools.json'";
    repo.write("skills/first/SKILL.md", &skill(&"Do it. ".repeat(500)))
        .write("the prompts/tools.json", &tools(&[("forecast", "Rain")]))
        .write(MANIFEST_PATH, &format!("{more}\n{MANIFEST}"))
        .commit("add");
    repo.write(
        "the prompts/tools.json",
        &tools(&[("forecast", "Rain or sun")]),
    )
    .commit("describe");
    repo.run(&["history", "-o", "page.html"])
        .expect(0, &["first (skill) +", "fixed tools +2"]);
    let page = fs::read_to_string(repo.0.path().join("page.html")).unwrap();
    let charts: Vec<&str> = page.split("<svg").skip(1).collect();
    let bands = |name| {
        Vec::from_iter(
            charts
                .iter()
                .map(|it| it.contains(&format!("<title>{name}<"))),
        )
    };
    assert_eq!(bands("fixed tools"), [true, false]);
    assert_eq!(bands("first (skill)"), [false, true]);
}
