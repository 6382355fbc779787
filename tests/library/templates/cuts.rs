//! Which lines of a template each part gets.

use serde_json::json;

use super::support::{GIT, error, handlebars, jinja, parts, with};
use crate::support::assert_has;

#[test]
fn a_section_ends_with_its_branch_or_file_or_at_a_heading_in_another() {
    let source = "Top.\n{% if a %}## Git\nOne.{% else %}## Git\nTwo.{% endif %}\nAfter.";
    let compiled = jinja(source, GIT, &[]);
    assert_eq!(
        parts(&compiled, json!({ "a": true })),
        ["Top.\nAfter.", "## Git\nOne."]
    );
    assert_eq!(
        parts(&compiled, json!({})),
        ["Top.\nAfter.", "## Git\nTwo."]
    );

    let files = [
        ("git.md", "## Git\nPull.\n"),
        ("more.md", "Push.\n## Safety\nBe safe.\n"),
    ];
    let compiled = jinja("{% include 'git.md' %}\nAfter.", GIT, &files);
    assert_eq!(parts(&compiled, json!({})), ["After.", "## Git\nPull."]);
    let compiled = jinja("## Git\n{% include 'more.md' %}\nAfter.", GIT, &files);
    assert_eq!(
        parts(&compiled, json!({})),
        ["## Safety\nBe safe.\nAfter.", "## Git\nPush."]
    );

    let source = "{% macro safety() %}## Safety\nBe safe.{% endmacro %}{% set s = safety() %}\n## Git\nPull.\n{{ s | trim }}";
    assert_eq!(
        parts(&jinja(source, GIT, &[]), json!({})),
        ["## Safety\nBe safe.", "## Git\nPull."]
    );
}

#[test]
fn a_loop_gives_one_guide_many_stretches() {
    let source = "{{#each repos}}\nRepo {{this}}.\n### Git\nPull {{this}}.\n{{/each}}\nEnd.\n";
    let compiled = handlebars(source, GIT, &[]);
    let guide = "### Git\nPull a.\n\n### Git\nPull b.";
    assert_eq!(
        parts(&compiled, json!({ "repos": ["a", "b"] })),
        ["Repo a.\nRepo b.\nEnd.", guide]
    );
    assert_eq!(parts(&compiled, json!({})), ["End."]);
}

#[test]
fn a_shared_file_goes_with_each_part_that_includes_it() {
    let source =
        "{{> ask who=\"all\"}}\n## Git\n  {{> ask who=\"git\"}}\n## Mail\n{{> ask who=\"mail\"}}\n";
    let manifest = format!("{GIT}[guides.mail]\nheading = 'Mail'");
    let compiled = handlebars(
        source,
        &manifest,
        &[("ask.hbs", "\u{feff}Ask {{who}}.\r\nWait.\r\n")],
    );
    let wanted = [
        "Ask all.\nWait.",
        "## Git\n  Ask git.\n  Wait.",
        "## Mail\nAsk mail.\nWait.",
    ];
    assert_eq!(parts(&compiled, json!({})), wanted);
    let git = &compiled.coverage()[0];
    assert_eq!(
        (&git.includes[..], &git.values[..]),
        (&["ask.hbs".to_owned()][..], &["who"][..])
    );
    assert!(
        compiled
            .advice()
            .iter()
            .all(|it| !it.message().contains("repeat"))
    );
}

#[test]
fn anchors_reach_parents_macros_and_partial_blocks() {
    let files = [
        (
            "base.md",
            "# Agent\n## Git\n{% block git %}Pull.{% endblock %}\n## End\n{% block end %}{% endblock %}",
        ),
        (
            "lib.md",
            "{% macro mail(to) %}\n### Mail\nWrite to {{ to.upper() }}.\n{% endmacro %}",
        ),
    ];
    let source = "{% extends 'base.md' %}{% from 'lib.md' import mail as m %}\n{% block git %}{{ super() }} Push.{% endblock %}\n{% block end %}Bye.\n{{ m(user) | trim }}{% endblock %}";
    let compiled = jinja(
        source,
        &format!("{GIT}[guides.mail]\nheading = ['End', 'Mail']"),
        &files,
    );
    let wanted = [
        "# Agent\n## End\nBye.",
        "## Git\nPull. Push.",
        "### Mail\nWrite to ANN.",
    ];
    assert_eq!(parts(&compiled, json!({ "user": "ann" })), wanted);

    let source = "{{#> frame}}\n## Git\nPull.\n{{/frame}}\n{{#> absent}}\nDefault.\n{{/absent}}\n";
    let compiled = handlebars(
        source,
        GIT,
        &[("frame.md", "Top.\n{{> @partial-block}}\nEnd.\n")],
    );
    assert_eq!(
        parts(&compiled, json!({})),
        ["Top.\nEnd.\nDefault.", "## Git\nPull."]
    );
}

#[test]
fn text_that_the_template_reads_back_stays_in_the_core() {
    let source = "{% set s %}\n## Git\nPull.\n{% endset %}{{ s }}Length {{ s | length }}.";
    let prompt = with(&jinja(source, GIT, &[]), json!({}));
    assert_eq!(
        prompt.request().render().unwrap().text(),
        "## Git\nPull.\nLength 14."
    );
    assert_has(
        &prompt.problems()[0].to_string(),
        &["`git`", "stays in the core"],
    );
    let manual = jinja(source, &format!("{GIT}manual = true"), &[]);
    assert_has(&error(&manual, json!({})), &["manual guide `git`"]);

    let compiled = jinja(
        "Top.\n{% filter upper %}\n## Git\nPull.\n## End\n{% endfilter %}",
        GIT,
        &[],
    );
    assert_eq!(
        parts(&compiled, json!({})),
        ["Top.\n\n## END", "## GIT\nPULL."]
    );
}

#[test]
fn keep_tail_and_the_index_work_on_the_literal_text() {
    let source = "Top.\n## Date\nIt is {{ day }}.\n{% if a %}## Use {{ tool }} well\n{% include 'i.md' %}\n{% endif %}";
    let manifest = "keep = ['Never force']\ntail = { heading = 'Date' }\n[guides.use]\nheading = 'Use {{ tool }} well'";
    let compiled = jinja(
        source,
        manifest,
        &[("i.md", "Pull first.\n\nNever force a push.\n")],
    );
    let prompt = with(
        &compiled,
        json!({ "a": true, "day": "Monday", "tool": "git" }),
    );
    assert_eq!(
        prompt.guides().next().unwrap().text,
        "## Use git well\nPull first."
    );
    let text = prompt.request().render().unwrap().to_string();
    assert!(
        text.starts_with("Top.\n\nNever force a push.")
            && text.ends_with("- use: Use … well\n\n## Date\nIt is Monday."),
        "{text}"
    );
}

#[test]
fn a_guide_covers_each_include_that_it_has_lines_of() {
    let files = [
        ("git.md", "## Git\nNever force.\n{% include 'more.md' %}"),
        ("more.md", "Pull."),
    ];
    let compiled = jinja(
        "Top.\n{% include 'git.md' %}",
        &format!("keep = ['Never']\n{GIT}"),
        &files,
    );
    assert_eq!(compiled.coverage()[0].includes, ["git.md", "more.md"]);
}
