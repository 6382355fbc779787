//! Templates that are wrong, or that run away.

use promptfold_build::limits::TEMPLATE_CHAIN;
use serde_json::json;

use super::support::{GIT, HANDLEBARS, JINJA, error, handlebars, jinja, with};
use crate::support::{assert_has, lines_of, load};

#[test]
fn faults_point_to_the_file_and_the_line() {
    let files = [
        ("bad.md", "Fine.\n{% if %}"),
        ("git.md", "Top.\n## Git\nPull."),
    ];
    let cut = "[guides.x]\nfrom = 'Start'\nto = 'Stop'";
    let deep = "{{#if a}}".repeat(10_000);
    for (engine, source, manifest, wanted) in [
        (
            JINJA,
            "{% include 'bad.md' %}",
            "",
            "bad.md:2:1: this is not a valid jinja template",
        ),
        (
            HANDLEBARS,
            "\n{{#if a}}{{/each}}",
            "",
            "p.md:2:1: this is not a valid handlebars template",
        ),
        (
            JINJA,
            "\n {% if a %}{% include 'no.md' %}{% endif %}",
            "",
            "p.md:2:12: the include `no.md` is missing",
        ),
        (
            HANDLEBARS,
            "{{> no}}",
            "",
            "p.md:1:1: the include `no` is missing",
        ),
        (
            JINJA,
            "{% include '../x.md' ignore missing %}",
            "",
            "leaves the prompt's folder",
        ),
        (
            JINJA,
            "{% include '/x.md' %}",
            "",
            "leaves the prompt's folder",
        ),
        (JINJA, "{% include name %}", "", "only the context knows"),
        (
            JINJA,
            "Start\n{% if a %}\nStop\n{% endif %}",
            cut,
            "p.md:2:1: this tag begins the block",
        ),
        (
            JINJA,
            "{% if a %}\nStart\n{% else %}\nStop\n{% endif %}",
            cut,
            "half of a block",
        ),
        (
            HANDLEBARS,
            "{{#if a}}\nStart\n{{/if}}\nStop",
            cut,
            "half of a block",
        ),
        (
            HANDLEBARS,
            "{{#if a}}\nStart\nrule{{/if}}\nmore\nStop",
            cut,
            "half of a block",
        ),
        (
            JINJA,
            "## Git\n{% include 'git.md' %}",
            GIT,
            "git.md:2:1: it occurs here",
        ),
        (JINJA, "{# ## Git #}{{ '## Git' }}", GIT, "is missing"),
        (
            HANDLEBARS,
            "{% if a %}A{% endif %}",
            "",
            "would reach the model",
        ),
        (HANDLEBARS, &deep, "", "nested past the limit of 64"),
    ] {
        assert_has(
            &lines_of(load(source, &format!("{engine}{manifest}"), &files)),
            &[wanted],
        );
    }
}

#[test]
fn a_runaway_is_stopped() {
    let many = json!({ "x": vec![0; 2000], "big": "x".repeat(1 << 20) });
    for (compiled, wanted) in [
        (
            jinja(
                "{% for a in x %}{% for b in x %}{{ b }}{% endfor %}{% endfor %}",
                "",
                &[],
            ),
            "1000000 steps",
        ),
        (
            jinja("{% for a in range(20) %}{{ big }}{% endfor %}", "", &[]),
            "16 MiB",
        ),
        (jinja("{% include 'p.md' %}", "", &[]), "recursion limit"),
        (
            jinja("{% macro m() %}\n{{ m() }}{% endmacro %}{{ m() }}", "", &[]),
            "recursion limit",
        ),
        (
            handlebars("{{#each x}}{{#each ../x}}{{/each}}{{/each}}", "", &[]),
            "1000000 steps",
        ),
        (
            handlebars(
                "{{#> a}}{{#each x}}{{../big}}{{/each}}{{/a}}",
                "",
                &[("a", "")],
            ),
            "16 MiB",
        ),
        (
            handlebars("{{> a}}", "", &[("a", "{{> b}}"), ("b", "{{> a}}")]),
            "limit of 64",
        ),
    ] {
        assert_has(&error(&compiled, many.clone()), &[wanted]);
    }
}

#[test]
fn a_block_that_is_never_closed_is_named() {
    let faults = lines_of(load("Top.\n{{#if a}}\nOne.\nTwo.\n", HANDLEBARS, &[]));
    assert_has(&faults, &["p.md:2:1: this block is never closed"]);
}

#[test]
fn a_chain_is_refused_before_the_engine_runs_out_of_stack() {
    let chains = |length: usize| {
        let value = |link: &str| format!("{{{{ a{} }}}}", link.repeat(length));
        let negated = format!("{{{{ {}a }}}}", "not ".repeat(length));
        let branches = "{% elif b %}".repeat(length - 1);
        let inner = value(" ~ a");
        let both = format!("{{% if b %}}{branches}{{% else %}}{inner}{{% endif %}}");
        [inner, value("|trim"), value(" or a"), negated, both]
    };
    for source in chains(TEMPLATE_CHAIN) {
        with(&jinja(&source, "", &[]), json!({ "a": "a" }));
    }
    for source in chains(20_000) {
        assert_has(
            &lines_of(load(&source, JINJA, &[])),
            &["p.md:1:", "the limit of 256"],
        );
    }
}
