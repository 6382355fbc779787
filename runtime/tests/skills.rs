//! Skills as people write them, and folders as they keep them.

use std::fs;
use std::path::Path;

use promptfold::private::skills::{DEPTH, Disk, Document, FILE_BYTES, Skill, SkillFolder};

const PLAIN: &str =
    "---\nname: pdf\ndescription: Fills in forms.\n---\n\n    code\n\n---\nRules.\n";

fn skill(front_matter: &str) -> Result<Skill, String> {
    Skill::parse(
        format!("---\n{front_matter}\n---\nRules.").as_bytes(),
        "folder",
    )
}

#[test]
fn a_skill_is_the_same_however_it_was_saved() {
    let wanted = Skill {
        name: "pdf".into(),
        description: "Fills in forms.".into(),
        is_invocable: true,
        body: "    code\n\n---\nRules.".into(),
        body_line: 5,
    };
    let with_mark = format!("\u{FEFF}{}", PLAIN.replace('\n', "\r\n"));
    for bytes in [
        PLAIN.into(),
        PLAIN.replace('\n', "\r").into_bytes(),
        PLAIN.replace("---\n\n", "... \n\n").into_bytes(),
        format!("\n{}", PLAIN.replace("---\n\n", "---\n")).into_bytes(),
        with_mark
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        with_mark
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect(),
        with_mark.into_bytes(),
    ] {
        assert_eq!(Skill::parse(&bytes, "other").as_ref(), Ok(&wanted));
    }
}

#[test]
fn a_description_is_read_whole_whether_or_not_it_is_yaml() {
    for (front_matter, wanted) in [
        ("description: >-\n  One,\n  two: three", "One, two: three"),
        (
            "description: |\n  One\n\n  ---\n  # two\nlicense: MIT",
            "One --- # two",
        ),
        ("description: 'It''s \"so\"' # note", "It's \"so\""),
        ("description: \"caf\\u00e9 #1\"", "café #1"),
        ("description:\n  One\n  two", "One two"),
        (
            "metadata:\n  description: inner\n  text: &a Outer\ndescription: *a",
            "Outer",
        ),
        (
            "description: Use when: asked,\n  or when: told\nlicense: MIT",
            "Use when: asked, or when: told",
        ),
        (
            "description: Fixes issue #12 in C#",
            "Fixes issue #12 in C#",
        ),
        ("description: Fixes it # a note", "Fixes it"),
        ("description: 'It's broken'", "It's broken"),
        (
            "description: \"Deploy\" means this",
            "\"Deploy\" means this",
        ),
        ("description: [Beta] *new*", "[Beta] *new*"),
        ("description: One\nand two\nlicense: MIT", "One and two"),
        ("description: >\n\tTabs", "Tabs"),
        ("argument-hint: [a] [b]\ndescription: 'It''s'", "It's"),
        ("name: x\nDescription：填表", "填表"),
    ] {
        assert_eq!(skill(front_matter).unwrap().description, wanted);
    }
}

#[test]
fn a_skill_without_a_name_has_its_folders() {
    for name in ["", "name:", "name: ~"] {
        assert_eq!(
            skill(&format!("description: d\n{name}")).unwrap().name,
            "folder"
        );
    }
}

#[test]
fn a_skill_can_ask_not_to_be_invoked() {
    for (line, wanted) in [
        ("disable-model-invocation: true", false),
        ("disable_model_invocation: \"Yes\"", false),
        ("disable-model-invocation: True #risky\nhint: [a] b", false),
        ("disable-model-invocation: false", true),
    ] {
        assert_eq!(
            skill(&format!("description: d\n{line}"))
                .unwrap()
                .is_invocable,
            wanted,
            "{line}"
        );
    }
}

#[test]
fn aliases_and_nesting_do_not_multiply_the_work() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let levels: String = (1..40).map(level).collect();
    for rest in [
        format!("a0: &a0 x\n{levels}"),
        format!("a: {}", "[".repeat(50_000)),
    ] {
        assert_eq!(
            skill(&format!("description: d\n{rest}"))
                .unwrap()
                .description,
            "d"
        );
    }
}

#[test]
fn a_file_that_is_no_skill_gives_the_cause() {
    let long = format!("{PLAIN}{}", "x".repeat(FILE_BYTES));
    for (bytes, cause) in [
        (&b"# Title\nRules."[..], "no `description`"),
        (
            b"---\nname: a\ndescription:\n---\nRules.",
            "no `description`",
        ),
        (b"---\ndescription: d\nRules.", "between two `---` lines"),
        (
            b"---\ndescription: d\n\n# Title\nNever do it.\n\n---\nMore.",
            "close it with a `---` line",
        ),
        (b"---\ndescription: caf\xE9\n---", "line 2 is not UTF-8"),
        (
            b"---\ndescription: d\nname: \"a\\e\"\n---",
            "no control character",
        ),
        (
            b"---\ndescription: d\ndisable-model-invocation: maybe\n---",
            "neither `true` nor `false`",
        ),
        (long.as_bytes(), "over the limit of 1 MiB"),
    ] {
        let error = Skill::parse(bytes, "a").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_document_needs_no_front_matter_and_loses_no_prose() {
    for text in [
        "# Title\nRules.",
        "---\nNever do it.\n---\nMore.",
        "---\n# Title\n---\nMore.",
        "---\nkey: value",
    ] {
        let document = Document::parse(text.as_bytes()).unwrap();
        assert_eq!((&*document.body, document.description), (text, None));
    }
    assert_eq!(
        Document::parse(b"+++\ntitle = 'a'\n+++\nRules.")
            .unwrap()
            .body,
        "Rules."
    );
    assert_eq!(
        Document::parse(PLAIN.as_bytes())
            .unwrap()
            .description
            .unwrap(),
        "Fills in forms."
    );
}

fn folder_with(files: &[&str]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for file in files.iter().map(|file| root.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "---\ndescription: d\n---\nRules.").unwrap();
    }
    root
}

/// The skills' names, with a `+` for other files, and each problem.
fn read(folder: &Path) -> (String, Vec<String>) {
    let found = SkillFolder::read(&Disk, folder);
    let names = found
        .skills
        .iter()
        .map(|it| it.skill.name.clone() + if it.has_other_files { "+" } else { "" });
    let problems = found.problems.iter().map(|it| {
        format!(
            "{}: {}",
            it.path.strip_prefix(folder).unwrap().display(),
            it.message
        )
    });
    (names.collect::<Vec<_>>().join(" "), problems.collect())
}

#[test]
fn skills_are_found_in_order_but_not_inside_each_other() {
    let root = folder_with(&[
        "z/SKILL.md",
        "z/.DS_Store",
        "b/group/c/skill.md",
        "a/SKILL.md",
        "a/examples/x/SKILL.md",
        ".system/d/SKILL.md",
        "node_modules/y/SKILL.md",
        "README.md",
    ]);
    assert_eq!(read(root.path()), ("d a+ c z".into(), vec![]));
    assert_eq!(
        read(&root.path().join("a/examples/..")),
        ("a+".into(), vec![])
    );
    assert_eq!(read(&root.path().join("missing")).1.len(), 1);
    assert_eq!(
        read(&root.path().join("README.md")).1,
        [": it is not a folder"]
    );
}

#[test]
fn a_bad_skill_is_reported_and_the_others_are_read() {
    let deep = format!("{}SKILL.md", "d/".repeat(DEPTH + 1));
    let root = folder_with(&[
        "a/SKILL.md",
        "b/a/SKILL.md",
        "c/SKILL.md/x",
        &deep,
        "z/SKILL.md",
    ]);
    let (names, problems) = read(root.path());
    assert_eq!((&*names, problems.len()), ("a z", 3));
    for (problem, cause) in problems.iter().zip([
        "has the name `a`",
        "not a regular file",
        "nested over the limit",
    ]) {
        assert!(problem.contains(cause), "{problem}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_loops_and_pipes_are_not() {
    let root = folder_with(&[
        "elsewhere/real/SKILL.md",
        "skills/pipe/x",
        "skills/z/SKILL.md",
    ]);
    let skills = root.path().join("skills");
    for (link, target) in [
        ("a", "../elsewhere/real"),
        ("again", "z/../a"),
        ("gone", "nowhere"),
        ("up", ".."),
    ] {
        std::os::unix::fs::symlink(target, skills.join(link)).unwrap();
    }
    let made = std::process::Command::new("mkfifo")
        .arg(skills.join("pipe/SKILL.md"))
        .status();
    assert!(made.unwrap().success());
    let (names, problems) = read(&skills);
    assert_eq!((&*names, problems.len()), ("a z", 3));
    for (problem, start) in problems.iter().zip([
        "gone: ",
        "pipe/SKILL.md: it is not a regular file",
        "up: this link is a loop",
    ]) {
        assert!(problem.starts_with(start), "{problem}");
    }
}
