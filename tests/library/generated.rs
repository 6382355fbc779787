//! The generated code: its text, and that it behaves as the same manifest does in memory.

use promptfold_build::Compiled;

use crate::sample::{Guide, Intent, Module, PROMPT, Slot, Var};
use crate::support::{assert_golden, compile, o200k};

#[test]
fn the_output_is_readable_and_stable() {
    let manifest = "[guides.3d-print]\nheading = 'Print'\nsummary = 'Uses <b> and `x`'\ntools = ['slice_*']\n[intents.type]\nguides = ['3d-print']\nkeywords = ['STL']\nexamples = ['mesh']\n[slots.notes]\n[variables]\ndir = '$DIR'";
    assert_golden(
        "small.rs.txt",
        &compile(
            "Work in $DIR today.\n\n# Print\nSay \"hi\" \u{202e}.\n",
            manifest,
            &[],
        )
        .rust(),
    );
}

#[test]
fn generated_tables_and_the_manifest_give_the_same_bytes() {
    let compiled = Compiled::load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/prompts/assistant.toml"
    ))
    .unwrap();
    let prompts = [PROMPT.by_name(), compiled.prompt()];
    for (number, example) in compiled.examples().iter().enumerate() {
        let [generated, loaded] = prompts.each_ref().map(|prompt| {
            let request = prompt
                .request()
                .query(&example.query)
                .max_chars(8000 + number * 40);
            let request = request
                .max_tokens(6000 - number * 10)
                .slot("skills", [&example.query]);
            let request = if number % 2 == 0 {
                request.var("cwd", &example.query)
            } else {
                request
            };
            request.full_if(number % 50 == 0).render().unwrap()
        });
        assert_eq!(
            (generated.text(), generated.tokens()),
            (loaded.text(), loaded.tokens())
        );
        assert!(generated.tools().eq(loaded.tools()));
        assert_eq!(
            prompts[0].route(&example.query),
            prompts[1].route(&example.query)
        );
    }
}

#[test]
fn the_enums_name_what_the_manifest_names() {
    const RULES: &str = Guide::Finance.text();
    let request = PROMPT
        .request()
        .intents([(Intent::Markets, 0.9)])
        .with(Module::Capabilities)
        .with(Guide::PlanMode);
    let rendered = request
        .slot(Slot::Skills, ["a skill"])
        .var(Var::Cwd, "/srv")
        .render()
        .unwrap();
    assert_eq!(
        rendered.guides().collect::<Vec<_>>(),
        ["finance", "data", "plan_mode"]
    );
    assert!(
        [RULES, Module::Capabilities.text(), "a skill", "/srv"]
            .iter()
            .all(|text| rendered.text().contains(text))
    );
    assert_eq!(rendered.tokens(), o200k(rendered.text()));
    assert!(
        Guide::ALL
            .iter()
            .map(|guide| guide.name())
            .eq(PROMPT.guides().map(|guide| guide.name))
    );
    assert_eq!(Intent::from_name("markets"), Some(Intent::Markets));
    assert_eq!(
        PROMPT.source(),
        include_str!("../../prompts/assistant.md").replace("\r\n", "\n")
    );
}
