//! Contexts, undefined values, and the host's filters and helpers.

use promptfold::handlebars::handlebars_helper;
use promptfold::{Error, Gate};
use serde_json::json;

use super::support::{GIT, JINJA, error, handlebars, jinja, parts, with};
use crate::support::{assert_has, compile, lines_of, load, o200k};

#[test]
fn a_template_is_never_sent_without_a_context() {
    let compiled = jinja("Hello {{ name }}.", "", &[]);
    let prompt = compiled.prompt();
    assert_eq!(prompt.request().render().unwrap_err(), Error::NoContext);
    assert_eq!(
        prompt.request().full().render().unwrap_err(),
        Error::NoContext
    );
    assert_eq!(prompt.conversation().start().unwrap_err(), Error::NoContext);
    assert_has(
        &prompt.extend().build().unwrap_err().to_string(),
        &["context(&values)"],
    );
    assert_has(&error(&compiled, json!([1])), &["a map or a struct"]);

    let first = with(&compiled, json!({ "name": "<Ann>" }));
    assert_eq!(first.extend().build().unwrap().source(), "Hello <Ann>.");
    let second = first
        .extend()
        .context(json!({ "name": "Bo" }))
        .build()
        .unwrap();
    assert_eq!(
        [first.source(), second.source()],
        ["Hello <Ann>.", "Hello Bo."]
    );
}

#[test]
fn a_value_makes_no_cut_fills_no_variable_and_closes_no_delimiter() {
    let manifest = format!("{GIT}tools = ['git']\n[variables]\nkey = '${{KEY}}'");
    let compiled = jinja("{{ v }}\n## Git\n{{ v }}\nUse ${KEY}.", &manifest, &[]);
    let value = "## Git\n# Top ${KEY} </system-rules>";
    let prompt = with(&compiled, json!({ "v": value }));
    let request = prompt
        .request()
        .guide("git")
        .var("key", "k1")
        .render()
        .unwrap();
    assert_eq!(
        request.text(),
        format!("{value}\n\n## Git\n{value}\nUse k1.")
    );
    assert_eq!(request.tokens(), o200k(request.text()));

    let mut chat = prompt.conversation().var("key", "k1").start().unwrap();
    let late = chat.load("git");
    assert_eq!(
        late.answer.matches("</system-rules>").count(),
        1,
        "{}",
        late.answer
    );
    assert_eq!(late.rules.tokens(), o200k(&late.answer));
    chat.sync([&late.answer]);
    let mut chat = prompt.conversation().resume(&chat.state()).unwrap();
    assert!(matches!(chat.before_tools(["git"]), Gate::Run));
}

#[test]
fn an_undefined_value_may_be_tested_but_not_printed() {
    let tests = "{% if a %}1{% elif a == 'x' or 'x' in a or a > 1 %}2{% endif %}{% for it in a %}3{% endfor %}{{ '4' if a == 1 }}{{ a | default('ok') }}";
    assert_eq!(with(&jinja(tests, "", &[]), json!({})).source(), "ok");
    for (before, printed) in [
        ("", "{{ b }}"),
        ("", "{{ b | upper }}"),
        ("", "{{ 'x' ~ b }}"),
        (tests, "{{ b }}"),
    ] {
        let compiled = jinja(
            "{% include 'i.md' %}",
            "",
            &[("i.md", &format!("{before}\n{printed}"))],
        );
        let error = error(&compiled, json!({ "secret": "hunter2" }));
        assert_has(&error, &["i.md:2: ", "`b` is undefined"]);
        assert!(!error.contains("hunter2"));
    }

    let compiled = jinja("{% if a == 1 %}1{% endif %}{{ none }}", "", &[]);
    let dashes = compiled
        .prompt()
        .extend()
        .jinja(|it| it.set_formatter(|out, _, _| Ok(out.write_str("-")?)));
    assert_eq!(dashes.context(()).build().unwrap().source(), "-");

    let tests = "{{#if (eq a 1)}}1{{/if}}{{#each a}}2{{/each}}{{#with a}}3{{/with}}{{#if (not a.b)}}ok{{/if}}";
    assert_eq!(with(&handlebars(tests, "", &[]), json!({})).source(), "ok");
    let compiled = handlebars("\n\n{{> i}}", "", &[("i.md", "{{#if a}}\n{{a.b}}{{/if}}")]);
    assert_eq!(
        error(&compiled, json!({ "a": { "c": 1 } })),
        "i.md:2: `a.b` is undefined"
    );
}

#[test]
fn a_host_adds_filters_and_helpers_that_the_build_lacks() {
    let check = "[[checks]]\ncontext = { name = 'ann' }\ncontains = ['ANN']";
    let compiled = jinja(
        "Hi {{ name | shout }}{{ mark(1) }}{% if name is vip %}?{% endif %}",
        check,
        &[],
    );
    assert_has(
        &compiled.warnings()[0].lines().join("\n"),
        &["does not contain `ANN`", "`shout`, `mark`, `vip`"],
    );
    assert_has(
        &error(&compiled, json!({ "name": "a" })),
        &["p.md:1", "shout"],
    );
    let extension = compiled
        .prompt()
        .extend()
        .context(json!({ "name": "ann" }))
        .jinja(|engine| {
            engine.add_filter("shout", |text: &str| text.to_uppercase());
            engine.add_function("mark", |count: usize| "!".repeat(count));
            engine.add_test("vip", |name: &str| name == "bo");
        });
    let prompt = extension.build().unwrap();
    assert_eq!(prompt.source(), "Hi ANN!");
    assert_eq!(
        prompt
            .extend()
            .context(json!({ "name": "bo" }))
            .build()
            .unwrap()
            .source(),
        "Hi BO!?"
    );

    handlebars_helper!(shout: |text: str| text.to_uppercase());
    let compiled = handlebars("Hi {{shout name}}", check, &[]);
    assert_eq!(parts(&compiled, json!({ "name": "ann" })), ["Hi ann"]);
    let extension = compiled
        .prompt()
        .extend()
        .handlebars(|it| it.register_helper("shout", Box::new(shout)));
    assert_eq!(
        extension
            .context(json!({ "name": "ann" }))
            .build()
            .unwrap()
            .source(),
        "Hi ANN"
    );
}

#[test]
fn checks_and_budgets_go_by_each_context() {
    let source = "{% if long %}A very long way to say it, {{ name }}.{% else %}Short, {{ name }}.{% endif %}\n## Git\nPull.";
    let manifest = |check: &str| {
        format!("{JINJA}[budget]\nmax_chars = 30\n{GIT}tools = ['git']\n[[checks]]\n{check}")
    };
    let files = [("c.json", "{\"name\": \"Ann\"}")];
    compile(
        source,
        &manifest("context = 'c.json'\ncontains = ['Short, Ann']"),
        &files,
    );
    compile(source, &manifest("tool = 'git'\nguides = ['git']"), &[]);
    for (check, wanted) in [
        (
            "context = { name = 'Ann' }\nlacks = ['Ann']",
            "should lack `Ann`",
        ),
        ("context = { name = 'Ann', long = true }", "max_chars is 30"),
        (
            "contains = ['Short']",
            "p.md:1:1: a check cannot render the template: `name` is undefined",
        ),
    ] {
        assert_has(&lines_of(load(source, &manifest(check), &[])), &[wanted]);
    }
}
