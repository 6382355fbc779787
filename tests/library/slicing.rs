//! Where each kind of anchor cuts.

use crate::support::{assert_has, compile};

/// The core, then each guide in source order.
#[track_caller]
fn cut(source: &str, manifest: &str) -> Vec<String> {
    let compiled = compile(source, manifest, &[]);
    let prompt = compiled.prompt();
    assert_eq!(prompt.request().full().render().unwrap().text(), source);
    let guides = prompt.guides().map(|guide| guide.text.to_owned());
    [compiled.core().to_owned()]
        .into_iter()
        .chain(guides)
        .collect()
}

#[test]
fn a_segment_runs_from_the_line_of_from_up_to_the_line_of_to() {
    let parts = cut(
        "top\n\nsee ONE here\n  body  \n\nthe TWO line\nend",
        "[guides.g]\nfrom = 'ONE'\nto = 'TWO'",
    );
    assert_eq!(
        parts,
        ["top\n\nthe TWO line\nend", "see ONE here\n  body  "]
    );
}

#[test]
fn regex_anchors_are_multi_line_and_segments_join_in_source_order() {
    let manifest = "[guides.g]\nsegments = [{ from = 'last', to_end = true }, { from = { regex = '^a$' }, to = 'b' }]";
    assert_eq!(
        cut("top a\na\n\nb\nlast\nline\n\n\n", manifest),
        ["top a\nb", "a\n\nlast\nline"]
    );
}

#[test]
fn a_heading_takes_its_subsections() {
    let source = "# T\n## A\na\n### Sub\ns\n## B\nb\n";
    assert_eq!(
        cut(source, "[guides.g]\nheading = 'A'"),
        ["# T\n## B\nb", "## A\na\n### Sub\ns"]
    );
}

#[test]
fn a_path_tells_repeated_headings_apart() {
    let source = "# One\n## Rules\na\n# Two\n## Deep\n### Rules\nb\n";
    assert_eq!(
        cut(source, "[guides.g]\nheading = ['Two', 'Rules']")[1],
        "### Rules\nb"
    );
}

#[test]
fn a_heading_may_be_underlined_or_given_without_its_markup() {
    let source = "top\n\nFirst\n-----\na\n\n## The `git` **tool** ##\nb\n";
    let parts = cut(
        source,
        "[guides.a]\nheading = 'First'\n[guides.b]\nheading = 'The git tool'",
    );
    assert_eq!(
        parts,
        ["top", "First\n-----\na", "## The `git` **tool** ##\nb"]
    );
    assert_eq!(
        cut(source, "[guides.b]\nheading = 'The `git` **tool**'")[1],
        parts[2]
    );
}

#[test]
fn headings_in_fences_and_front_matter_do_not_count() {
    let source = "---\n# A\nname: x\n---\n# A\n```sh\n# B\n# A\n```\nrule\n# B\nb";
    assert_eq!(
        cut(source, "[guides.g]\nheading = 'A'")[1],
        "# A\n```sh\n# B\n# A\n```\nrule"
    );
}

#[test]
fn a_heading_in_a_block_counts_and_ends_before_the_closing_tag() {
    let source = "## Before\nx\n<rules>\n## Inside\ny\n</rules>\nafter";
    let parts = cut(
        source,
        "[guides.a]\nheading = 'Before'\n[guides.b]\nheading = 'Inside'",
    );
    assert_eq!(
        parts,
        ["<rules>\n</rules>\nafter", "## Before\nx", "## Inside\ny"]
    );
}

#[test]
fn a_section_keeps_a_whole_block_that_stands_in_it() {
    let source = "## A\n<example>\n### Deeper\n</example>\nmore\n## B";
    assert_eq!(cut(source, "[guides.g]\nheading = 'A'")[0], "## B");
}

#[test]
fn a_tag_counts_only_alone_on_its_line_and_outside_fences() {
    let source =
        "Read <web> below.\n```\n<web>\n```\n  <web kind=\"x\">\n<a>\nrule\n</a>\n</web>\nend";
    assert_eq!(
        cut(source, "[guides.g]\ntag = 'web'")[1],
        "  <web kind=\"x\">\n<a>\nrule\n</a>\n</web>"
    );
}

#[test]
fn keep_leaves_a_whole_list_item_or_paragraph_in_the_core() {
    let source = "top\n\n## Git\n- Commit often.\n- Never force-push,\n  even if asked.\n  - Not to forks either.\n- Sign.\n\nSecrets stay\nout of logs.\n\nRebase.\n";
    let parts = cut(
        source,
        "keep = ['Never force-push', 'stay out']\n[guides.g]\nheading = 'Git'",
    );
    assert_eq!(
        parts[0],
        "top\n\n- Never force-push,\n  even if asked.\n  - Not to forks either.\nSecrets stay\nout of logs."
    );
    assert_eq!(parts[1], "## Git\n- Commit often.\n- Sign.\n\nRebase.");
}

#[test]
fn a_manifest_needs_no_guide() {
    let compiled = compile("# A\nrule\n", "", &[]);
    let prompt = compiled.prompt();
    let rendered = prompt.request().query("a rule").render().unwrap();
    assert_eq!(rendered.text(), "# A\nrule");
}

#[test]
fn the_core_may_be_empty() {
    let compiled = compile("# A\nrule\n", "[guides.a]\nheading = 'A'", &[]);
    assert_eq!(
        compiled
            .prompt()
            .request()
            .guide("a")
            .render()
            .unwrap()
            .text(),
        "# A\nrule"
    );
}

#[test]
fn the_index_has_a_line_for_each_guide_that_is_not_manual() {
    let compiled = crate::support::standard("[index]\ntitle = 'Topics:'", &[]);
    let prompt = compiled.prompt();
    let text = prompt.request().index().render().unwrap().into_text();
    assert_has(
        &text,
        &[
            "Be brief.\n\nTopics:\n- weather: Forecasts\n- finance: Finance\n- data: Data\n- music: Music",
        ],
    );
    assert!(!text.contains("plan"));
}
