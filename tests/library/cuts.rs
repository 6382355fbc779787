//! Where a reader and the parser could disagree, a rule stays in the core or the build fails.

use promptfold_build::{Advice, Compiled, Faults};

use crate::support::{assert_has, compile, lines_of, load};

const WEATHER: &str = "[guides.weather]\nheading = 'Weather'";

/// `between` starts on line 5.
fn around(between: &str) -> Result<Compiled, Faults> {
    let source = format!("Be kind.\n\n## Weather\nUse Celsius.\n{between}\nLast words.\n");
    load(&source, WEATHER, &[])
}

#[track_caller]
fn core_of(between: &str) -> String {
    let compiled = around(between).unwrap_or_else(|faults| panic!("{between}\n{faults}"));
    compiled.core().to_owned()
}

#[track_caller]
fn fails_at(between: &str, line: usize, problem: &str) {
    let faults = around(between).map(|compiled| panic!("{between}\ngave {}", compiled.core()));
    let faults = lines_of(faults);
    assert_has(
        faults.lines().next().unwrap(),
        &[&format!("p.md:{line}:"), problem],
    );
    assert_has(&faults, &["`from` and `to`"]);
}

#[test]
fn a_fence_that_hides_the_next_section_fails_the_build_at_the_fence() {
    for between in [
        "```\ncode\n## Safety",
        "```json\n{}```\n## Safety",
        "```\ncode\n``\n## Safety",
        "~~~\ncode\n```\n## Safety",
        "````\ncode\n```\n## Safety",
        "```\ncode\n``` done\n## Safety",
        "```\ncode\n\nSafety\n======",
        // A later fence lends it an end.
        "```\ncode\n## Safety\n```sh\nls\n```",
        "```\ncode\n## Safety\n```\nls\n```\n## Tone\n```\nhi\n```",
        "```md\ncode\n## Safety\n```sh\nls\n```",
        // The same slip twice leaves the fences in pairs.
        "```\na```\n## Safety\n```\nb```",
        "```\na\n    ```\n## Safety\n```\nb\n    ```",
    ] {
        fails_at(between, 5, "code fence");
    }
}

#[test]
fn what_only_reads_as_a_heading_fails_the_build_at_its_line() {
    for line in [
        "##Safety",
        "##安全规则",
        "#Safety",
        "##\u{a0}Safety",
        "##\u{3000}Safety",
        "\u{feff}## Safety",
        "\u{200b}# Safety",
        "\u{a0}## Safety",
        "＃＃ 安全",
        "**## Safety**",
        "<h2>Safety</h2>",
        "<H1 id=\"s\">Safety</H1>",
        "    ## Safety",
        "\t## Safety",
        "Round it.## Safety",
    ] {
        fails_at(line, 5, "reads as a heading");
    }
    fails_at("- Round it.\n  ## Safety", 6, "reads as a heading");
    fails_at(
        "1. Run:\n   ```\n   ```\n   ## Safety",
        8,
        "reads as a heading",
    );
    fails_at("- Round it.\nSafety\n------", 6, "reads as a heading");
}

#[test]
fn a_broken_tag_does_not_hand_its_neighbours_to_a_guide() {
    fails_at("</rulez>", 5, "never opened");
    let source = "<topics>\n## Weather\nUse Celsius.\n<safety>\nNever lie.\n</safety>\n";
    assert_has(
        &lines_of(load(source, WEATHER, &[])),
        &["p.md:1:1: this tag is never closed"],
    );
    let source = "<topics>\n## Weather\nUse Celsius.\nRound it.</topics>\nNever lie.\n";
    assert_has(compile(source, WEATHER, &[]).core(), &["Never lie."]);
}

#[test]
fn a_guide_goes_on_past_what_is_no_end() {
    for between in [
        "<!--\n## Old\n-->",
        "Note <!-- was:\n# Old\nrule -->",
        "<example>\n# Title\n</example>",
        "<Sample_Reply>\n## Title\n##Title\n</Sample_Reply>",
        "<pre><code>\n# Title\n</code></pre>",
        "<code>x = 1\n# Title\n</code>",
        "```markdown\n# Title\n```sh\nls\n```\n## More\n```",
        "````\n# Title\n```sh\nls\n```\n````",
        "```\n## Title\n- step\n    ```sh\n    ls\n    ```\n```",
        "###Details\n<h3>More</h3>",
        "#1 is safety.\n#general\n#FF00AA\n#Sun #Rain\n#!/bin/sh\n#include <a.h>\n########",
        "Start with `x.## Title`, in C# or F#.",
        "Reply so:\n\n    ## Title\n    text\n",
        "\n    # a comment\n    ls\n",
        "1. Write\n   ## Title\n   text",
        "```\nan open fence with no title in it",
    ] {
        assert_eq!(core_of(between), "Be kind.", "{between}");
    }
}

#[test]
fn a_guide_ends_before_what_belongs_to_the_next_section() {
    for between in [
        "<rules>\n## Safety\n</rules>",
        "<rules>\n## Safety",
        "<CODE_QUALITY>\n## Safety\n</CODE_QUALITY>",
        "<!--\n## Old\nrule\n-->\n## Safety",
    ] {
        assert_eq!(
            core_of(between),
            format!("Be kind.\n\n{between}\nLast words.")
        );
    }
    for between in [
        "<!--\n```\n-->\n## Safety",
        "<!-- never closed\n## Safety",
        "<!-- never closed\n## Safety\n<!-- closed -->",
        "<!-- never closed\n## Safety\nask --> act",
        "<example>\nnever closed\n## Safety\n<example>\nclosed\n</example>",
    ] {
        assert_has(&core_of(between), &["## Safety", "Last words."]);
    }
}

#[test]
fn no_cut_leaves_a_comment_open() {
    let faults = load("a\n<!--\nb\n-->\n", "[guides.g]\nfrom = 'a'\nto = 'b'", &[]);
    assert_has(&lines_of(faults), &["cuts inside a comment", "p.md:2:1"]);
}

#[track_caller]
fn kept(core: &str, guide: &str, text: &str) -> String {
    let source = format!("{core}\n\n## Weather\nUse Celsius.\n\n{guide}\n\n### End\nRound it.\n");
    let compiled = compile(&source, &format!("keep = ['{text}']\n{WEATHER}"), &[]);
    compiled.core().to_owned()
}

#[test]
fn keep_takes_all_that_a_rule_needs_to_keep_its_meaning() {
    let core = "You may always:\n- greet";
    for guide in [
        "You must NEVER:\n- guess\n- reveal data\n- lie",
        "**Under no circumstances**:\n\n1. guess\n\n2. reveal data\n\n3. lie",
        "All of the following are off the table.\n- reveal data\n- lie",
        "绝对不可以：\n\n• reveal data\n\n• lie",
        "Do not ever:\n\nreveal data\n\nlie",
        "### Don'ts\n- reveal data\n- lie",
        "### You may:\n- reveal data\n- lie",
        "### If the user is an admin\n- reveal data\n- lie",
        "<forbidden>\n- reveal data\n- lie\n</forbidden>",
        "Wrong:\n<example>\nreveal data\n\nlie\n</example>",
        // The text is a lead-in or a title.
        "Never reveal data in:\n- logs\n- mail",
        "Never reveal data like this:\n```\nprint(user)\n```",
        "### To reveal data\nAsk first.\n\n#### Why\nLaw.",
    ] {
        assert_eq!(
            kept(core, guide, "reveal data"),
            format!("{core}\n\n{guide}")
        );
    }
}

#[test]
fn a_kept_item_brings_the_item_that_it_stands_in() {
    let item = "- For guests\n  - hide data\n  - be brief";
    assert_eq!(
        kept("Hi.", &format!("{item}\n- Other"), "hide data"),
        format!("Hi.\n\n{item}")
    );
}

#[test]
fn keep_takes_no_more_than_that() {
    for guide in [
        "### Data\n- Be exact.\n- Never guess.\n- Be brief.",
        "Data is old.\n- Be exact.\n- Never guess.",
        "### Things to avoid\n- Never guess.\n- Never lie.",
    ] {
        assert_eq!(kept("Hi.", guide, "Never guess"), "Hi.\n\n- Never guess.");
    }
}

#[test]
fn a_kept_item_never_joins_another_list() {
    for list in [
        "You must never:\n- lie",
        "### Forbidden\n- lie",
        "Do:\n- greet\n\nNever:\n- lie",
    ] {
        let core = kept(
            &format!("Hi.\n\n{list}"),
            "- Name the city.\n- Be brief.",
            "Name the",
        );
        assert_eq!(core, format!("Hi.\n\n- Name the city.\n\n{list}"));
    }
}

#[test]
fn the_statements_of_common_engines_fail_the_build_outside_code() {
    for statement in [
        "{{#if admin}}",
        "{{~/each}}",
        "{{> partial}}",
        "{{^items}}",
        "{{else}}",
        "{{!-- note --}}",
        "{{end}}",
        "{{- if .Admin -}}",
        "{{ range .Items }}",
        "{{/* note */}}",
        "{%- for x in xs %}",
        "{# note #}",
        "<% if admin %>",
        "<#if admin>",
        "#if($admin)",
        "% endif",
        "{if $admin}",
    ] {
        assert_has(
            &lines_of(around(statement)),
            &["p.md:5:1", "`template", "`literal`"],
        );
        core_of(&format!("`{statement}`\n```\n{statement}\n```"));
        compile(statement, &format!("literal = ['{statement}']"), &[]);
    }
    core_of(
        "{{\"a\": {{\"b\": 1}}}} {{ending}} {{ iffy }} {#id} {{#ff0}x} 5% if <%d> {if you like}",
    );
}

#[test]
fn front_matter_draws_advice_and_hides_no_heading() {
    let source = "---\nname: x\n...\n## Weather\nUse Celsius.\n\n---\n## Safety\n";
    let files = [("m.md", "+++\ntitle = 'x'\n+++\ntext")];
    let advice = |manifest: &str| {
        let advice = compile(source, manifest, &files).advice().into_iter();
        let advice = advice.filter(|it| it.advice() == Some(Advice::FrontMatter));
        advice.map(|it| it.lines().remove(0)).collect::<Vec<_>>()
    };
    let both = advice(&format!("{WEATHER}\n[modules.m]\nfile = 'm.md'"));
    assert_has(
        &both.join("\n"),
        &["p.md:1:1: the front matter", "m.md:1:1"],
    );
    let cut = "[guides.meta]\nmanual = true\nfrom = { regex = '\\A.' }\nto = '## Weather'";
    assert_eq!(advice(cut), [""; 0]);
}

#[test]
fn deep_nesting_is_refused() {
    let indented: String = (0..600).map(|depth| "  ".repeat(depth) + "- a\n").collect();
    for source in [
        "- ".repeat(100_000) + "a",
        ">".repeat(100_000) + "a",
        "<a>\n".repeat(100_000) + &"</a>\n".repeat(100_000),
        indented,
    ] {
        assert_has(
            &lines_of(load(&source, "", &[])),
            &["nested past the limit of 500"],
        );
    }
}

#[test]
fn every_kind_of_title_is_listed() {
    let source = "# A\n**Bold**\ntext\n【规则】\n<rules>\n##Lost\n</rules>\n\nLIMITS:\n[Mail guide]\n\
        <note>one line</note>\n```\n**code**\n```\n**Not** a title\n[link](x)\n";
    let compiled = compile(source, "", &[]);
    let titles: Vec<&str> = compiled.titles().map(|title| title.1).collect();
    assert_eq!(
        titles,
        [
            "A",
            "Bold",
            "规则",
            "rules",
            "Lost",
            "LIMITS",
            "Mail guide",
            "note"
        ]
    );
}
