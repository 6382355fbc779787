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
