//! How the files of a revision are read.

use super::*;

impl Repo {
    /// The parts whose tokens differ from a revision's.
    #[track_caller]
    fn changed(&self, args: &[&str]) -> Vec<String> {
        let diff = self.run(&[&["diff", "--json"], args].concat()).json();
        assert_eq!(diff["base"]["status"], "ok", "{diff}");
        let parts = diff["parts"].as_array().unwrap().iter();
        let changed = parts.filter(|part| part["before"] != part["after"]);
        changed
            .map(|part| part["name"].as_str().unwrap().to_owned())
            .collect()
    }

    fn subjects(&self, args: &[&str]) -> Value {
        let history = self.run(&[&["history", "--json"], args].concat()).json();
        let commits = history["commits"].as_array().unwrap().iter();
        commits.map(|commit| commit["subject"].clone()).collect()
    }
}

const NONE: [&str; 0] = [];

#[test]
fn skills_guide_files_and_toolsets_are_read_from_the_commit() {
    let repo = Repo::new();
    let more = "[guides.review]\nfile = 'review.md'\n[toolsets.shop]\nfile = 'shop.json'\n";
    repo.write("skills/first/SKILL.md", &skill("Do it."))
        .write("the prompts/review.md", "Read it.")
        .write("the prompts/shop.json", &tools(&[("buy", "Buys")]))
        .write(
            MANIFEST_PATH,
            &format!("skills = ['../skills']\n{MANIFEST}{more}"),
        )
        .commit("one");
    assert_eq!(repo.changed(&["HEAD"]), NONE);
    repo.write("skills/second/SKILL.md", &skill("Do that."))
        .commit("skill");
    repo.write("the prompts/review.md", "Read all of it.")
        .commit("guide");
    repo.write("the prompts/shop.json", &tools(&[("buy", "Buys a thing")]))
        .commit("tool");
    assert_eq!(
        repo.changed(&["HEAD~3"]),
        ["index", "review", "second", "shop"]
    );
    assert_eq!(
        repo.subjects(&[]),
        json!(["adopt", "one", "skill", "guide", "tool"])
    );
}

#[test]
fn what_the_options_name_is_read_from_the_commit_if_git_tracks_it() {
    let repo = Repo::new();
    repo.write("skills/first/SKILL.md", &skill("Do it."))
        .write("shop.json", &tools(&[("buy", "Buys")]))
        .commit("add");
    repo.write("mine/local/SKILL.md", &skill("Mine."))
        .write("skills/first/SKILL.md", &skill("Do it at once."))
        .write("shop.json", &tools(&[("buy", "Buys a thing")]));
    let options = ["--skills=skills", "--skills=mine", "--tools=shop=shop.json"];
    let since = |revision| repo.changed(&[&[revision], &options[..]].concat());
    assert_eq!(since("HEAD"), ["first", "shop"]);
    assert_eq!(since("HEAD~"), ["index", "first", "shop"]);
    assert_eq!(repo.subjects(&options), json!(["adopt", "add"]));
    repo.run(&["diff", "HEAD", "--skills=mine"])
        .expect(0, &["git does not track mine"]);

    assert_eq!(
        repo.changed(&["HEAD~", "--skills=skills", "--exclude=first"]),
        NONE
    );
    repo.run(&["history", "--exclude=frist"])
        .expect(1, &["frist"]);
    for input in ["shop.json", "mine/local/SKILL.md"] {
        for command in ["report", "history"] {
            repo.run(&[&[command, "-o", input], &options[..]].concat())
                .expect(1, &["will not overwrite"]);
        }
    }
}

#[test]
fn an_ignored_skill_is_no_change() {
    let repo = Repo::new();
    repo.write(".gitignore", "local/\n*.pyc\n")
        .write("skills/first/SKILL.md", &skill("Do it."))
        .write("skills/first/cache.pyc", "")
        .write("skills/local/SKILL.md", &skill("Mine."))
        .write(MANIFEST_PATH, &format!("skills = '../skills'\n{MANIFEST}"))
        .commit("add");
    assert_eq!(repo.changed(&["HEAD"]), NONE);
}

#[test]
fn a_submodule_is_read_at_the_commit_that_each_revision_named() {
    let (repo, library) = (Repo::empty(), Repo::empty());
    library
        .write("shared.md", SOURCE)
        .write("skills/first/SKILL.md", &skill("Do it."))
        .commit("write");
    let url = library.0.path().to_str().unwrap();
    let allow = ["-c", "protocol.file.allow=always", "submodule"];
    repo.git(&[&allow[..], &["add", url, "lib"]].concat());
    let manifest = MANIFEST.replace("../", "../lib/");
    repo.write(
        MANIFEST_PATH,
        &format!("skills = '../lib/skills'\n{manifest}"),
    )
    .commit("adopt");
    assert_eq!(repo.changed(&["HEAD"]), NONE);

    repo.write("lib/shared.md", &format!("More.\n{SOURCE}"));
    repo.git(&["-C", "lib", "commit", "--all", "-m", "grow"]);
    repo.commit("update");
    assert_eq!(repo.changed(&["HEAD"]), NONE);
    assert_eq!(repo.changed(&["HEAD~"]), ["core"]);
    assert_eq!(repo.subjects(&[]), json!(["adopt", "update"]));

    let absent = format!("160000,{},lib", "1".repeat(40));
    repo.git(&["update-index", "--cacheinfo", &absent]);
    repo.git(&["commit", "-m", "name a commit that was never fetched"]);
    repo.run(&["diff", "HEAD", "--max-growth", "0"])
        .expect(1, &["the submodule lib may need"]);
    let history = repo.run(&["history", "--json"]).json();
    assert_eq!(
        pick(&history["commits"], &["status"]),
        json!([["ok"], ["ok"], ["unreadable"]])
    );
}

#[cfg(unix)]
#[test]
fn checkout_filters_are_applied() {
    let repo = Repo::empty();
    repo.git(&["config", "filter.pack.clean", "gzip -n"]);
    repo.git(&["config", "filter.pack.smudge", "gzip -d"]);
    repo.git(&["config", "filter.pack.required", "true"]);
    repo.write(".gitattributes", "*.md filter=pack\n")
        .write("shared.md", SOURCE.trim_end())
        .write(MANIFEST_PATH, MANIFEST)
        .commit("adopt");
    assert_eq!(repo.changed(&["HEAD"]), NONE);
    repo.write("shared.md", &format!("More.\n{SOURCE}"))
        .commit("grow");
    assert_eq!(repo.changed(&["HEAD~"]), ["core"]);

    repo.git(&["config", "filter.pack.smudge", "false"]);
    assert_eq!(repo.changed(&["HEAD"]), NONE);
    repo.run(&["diff", "HEAD~"]).expect(1, &["checkout filter"]);
}

#[cfg(unix)]
#[test]
fn a_filter_that_loses_text_is_no_change_on_a_clean_tree() {
    let repo = Repo::empty();
    repo.git(&["config", "filter.secrets.clean", "grep -v secret"]);
    repo.write(".gitattributes", "*.md filter=secrets\n")
        .write("shared.md", &format!("The secret is 42.\n{SOURCE}"))
        .write(MANIFEST_PATH, MANIFEST)
        .commit("adopt");
    assert_eq!(repo.changed(&["HEAD"]), NONE);
}

#[test]
fn line_ends_and_encodings_are_no_change() {
    let repo = Repo::empty();
    repo.git(&["config", "core.autocrlf", "true"]);
    let write = |text: &str| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        fs::write(repo.0.path().join("shared.md"), bytes).unwrap();
    };
    write(SOURCE);
    repo.write(".gitattributes", "*.md text working-tree-encoding=UTF-16\n")
        .write(MANIFEST_PATH, &MANIFEST.replace('\n', "\r\n"))
        .commit("adopt");
    assert_eq!(repo.changed(&["HEAD"]), NONE);
    write(&format!("More.\n{SOURCE}"));
    assert_eq!(repo.changed(&["HEAD"]), ["core"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_where_it_led_at_the_time() {
    let repo = Repo::empty();
    let link = |target| {
        let path = repo.0.path().join("shared.md");
        let _ = fs::remove_file(&path);
        std::os::unix::fs::symlink(target, path).unwrap();
    };
    link("old.md");
    repo.write("old.md", SOURCE)
        .write(MANIFEST_PATH, MANIFEST)
        .commit("adopt");
    repo.write("old.md", &format!("More.\n{SOURCE}"))
        .commit("grow");
    link("shared.md");
    repo.commit("loop");
    link("the prompts/../new.md");
    repo.write("new.md", SOURCE).commit("move");
    assert_eq!(repo.subjects(&[]), json!(["adopt", "grow", "loop", "move"]));
    assert_eq!(repo.changed(&["HEAD~2"]), ["core"]);
}

#[test]
fn a_shallow_clone_is_said_to_be_one() {
    let (repo, clone) = (Repo::new(), Repo(TempDir::new().unwrap()));
    repo.write("other.txt", "").commit("unrelated");
    let url = repo.0.path().to_str().unwrap();
    clone.git(&["clone", "--no-local", "--depth=1", url, "."]);
    assert_eq!(repo.run(&["history", "--json"]).json()["shallow"], false);
    assert_eq!(clone.run(&["history", "--json"]).json()["shallow"], true);
    clone
        .run(&["history", "-o", "page.html"])
        .expect(0, &["This clone is shallow"]);
    let page = fs::read_to_string(clone.0.path().join("page.html")).unwrap();
    assert!(page.contains("This clone is shallow"));
}
