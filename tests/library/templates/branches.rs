//! Guides that exist only under some contexts.

use promptfold::{Error, Gate};
use promptfold_build::Compiled;
use serde_json::json;

use super::support::{GIT, JINJA, jinja, with};
use crate::support::{assert_has, lines_of, load};

const CONDITIONAL: &str = "Top.\n## Shell\nQuote.\n{% if git %}\n## Git\nPull {{ git }}.\n{% endif %}\n## Release\nTag.\n{% if plan %}\n## Plan\nWait.\n{% endif %}";
const CONDITIONAL_GUIDES: &str = "tool_schemas = 't.json'
[guides.shell]\nheading = 'Shell'\ntools = ['sh_*']
[guides.git]\nheading = 'Git'\ntools = ['sh_git', 'pull']
[guides.release]\nheading = 'Release'\nrequires = ['git']\ntools = ['tag']
[guides.plan]\nheading = 'Plan'\nmanual = true
[intents.git]\nkeywords = ['rebase']";

fn conditional() -> Compiled {
    let tools = ["sh_git", "pull", "tag"].map(
        |name| json!({ "name": name, "description": "d", "input_schema": { "type": "object" } }),
    );
    jinja(
        CONDITIONAL,
        CONDITIONAL_GUIDES,
        &[("t.json", &json!(tools).to_string())],
    )
}

#[test]
fn a_guide_in_a_branch_that_is_not_taken_does_not_exist() {
    let prompt = with(&conditional(), json!({}));
    assert!(
        prompt
            .guides()
            .map(|it| (it.name, it.requires.len()))
            .eq([("shell", 0), ("release", 0)])
    );
    let routed = prompt.request().query("rebase").render().unwrap();
    assert!(!routed.text().to_lowercase().contains("git"), "{routed}");
    assert!(routed.tools().any(|tool| tool.name == "pull"));
    let name = "plan".to_owned();
    assert_eq!(
        prompt.request().with("plan").render().unwrap_err(),
        Error::NotRendered { name }
    );

    let mut chat = prompt.conversation().start().unwrap();
    assert_has(&chat.load("git").answer, &["No guide has that name"]);
    assert!(matches!(chat.before_tools(["pull"]), Gate::Run));
    for (tool, guide) in [("sh_git", "shell"), ("tag", "release")] {
        let Gate::Hold(held) = chat.before_tools([tool]) else {
            panic!("{tool} ran")
        };
        assert!(held.rules.guides().eq([guide]));
        chat.commit();
        assert!(matches!(chat.before_tools([tool]), Gate::Run));
    }

    let again = prompt
        .extend()
        .context(json!({ "git": "main" }))
        .build()
        .unwrap();
    assert!(
        again
            .request()
            .tool("tag")
            .render()
            .unwrap()
            .guides()
            .eq(["git", "release"])
    );
    assert!(
        again
            .request()
            .tool("sh_git")
            .render()
            .unwrap()
            .guides()
            .eq(["git"])
    );
    let excluded = prompt
        .extend()
        .exclude("release")
        .exclude("git")
        .build()
        .unwrap();
    let excluded = excluded
        .extend()
        .context(json!({ "git": "main" }))
        .build()
        .unwrap();
    assert!(excluded.guides().map(|it| it.name).eq(["shell"]));
}

#[test]
fn a_conversation_resumes_under_another_context() {
    let compiled = conditional();
    let prompt = with(&compiled, json!({ "git": "main", "plan": true }));
    let mut chat = prompt.conversation().start().unwrap();
    _ = chat.turn("rebase").unwrap();
    chat.commit();
    let resume = |values, state: &_| with(&compiled, values).conversation().resume(state);
    let state = chat.state();
    assert!(matches!(
        resume(json!({ "git": "main" }), &state)
            .unwrap()
            .before_tools(["pull"]),
        Gate::Run
    ));
    assert!(matches!(
        resume(json!({}), &state).unwrap().before_tools(["pull"]),
        Gate::Run
    ));
    let Gate::Hold(held) = resume(json!({ "git": "dev" }), &state)
        .unwrap()
        .before_tools(["pull"])
    else {
        panic!("it ran on rules that have changed")
    };
    assert_has(held.rules.text(), &["Pull dev."]);

    _ = chat.turn_with(prompt.turn().with("plan")).unwrap();
    chat.commit();
    assert!(matches!(
        resume(json!({}), &chat.state()),
        Err(Error::NotRendered { .. })
    ));
}

#[test]
fn a_check_that_lacks_its_context_is_told_so() {
    let manifest =
        format!("{JINJA}{GIT}tools = ['git']\n[[checks]]\ntool = 'git'\nguides = ['git']");
    let source = "Top.\n{% if a %}\n## Git\nPull.\n{% endif %}";
    assert_has(
        &lines_of(load(source, &manifest, &[])),
        &["but got []", "has no `context`"],
    );
}
