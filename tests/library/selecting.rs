//! The six ways to select, and `with`.

use promptfold::{Error, Limit, Reason};

use crate::support::{SOURCE, guides, kept, reason, standard};

#[test]
fn parts_are_joined_in_the_stated_order() {
    let before = "tail = { heading = 'Manners' }\n[modules.late]\nfile = 'l'\nintents = ['music']\n[modules.always]\nfile = 'a'\n[slots.s]\ntitle = 'Title'";
    let compiled = standard(before, &[("a", "\nALWAYS\n\n"), ("l", "LATE")]);
    let prompt = compiled.prompt();
    let rendered = prompt
        .request()
        .slot("s", ["\none\n", " ", "two"])
        .query("song rain")
        .render()
        .unwrap();
    let guides =
        "## Weather\nGive the temperature in Celsius.\n\n## Music\nPlay from the local library.";
    assert_eq!(
        rendered.text(),
        format!(
            "You are a helper.\n\nALWAYS\n\n{guides}\n\nLATE\n\n## Manners\nBe brief.\n\nTitle\n\none\n\ntwo"
        )
    );
    assert_eq!(rendered.blocks().stable, "You are a helper.\n\nALWAYS");
    assert_eq!(
        [rendered.blocks().stable, rendered.blocks().changing].concat(),
        rendered.text()
    );
}

#[test]
fn intents_rank_by_score_then_name_in_any_order() {
    let compiled = standard("[budget]\nmax_guides = 1", &[]);
    let prompt = compiled.prompt();
    let render = |intents: &[(&str, f32)]| {
        prompt
            .request()
            .intents(intents.iter().copied())
            .render()
            .unwrap()
    };
    assert_eq!(
        guides(&render(&[("music", 0.2), ("weather", 0.3)])),
        ["weather"]
    );
    assert_eq!(
        guides(&render(&[("music", f32::NAN), ("weather", -5.0)])),
        ["weather"]
    );
    let tied = render(&[("weather", 0.0), ("music", -0.0)]);
    assert_eq!(
        tied.text(),
        render(&[("music", 0.0), ("weather", 0.0)]).text()
    );
    assert_eq!(kept(&tied), ["core", "index", "music"]);
    assert_eq!(
        reason(&tied, "weather"),
        Some(Reason::Dropped(Limit::MaxGuides))
    );
}

#[test]
fn required_and_named_guides_are_outside_the_cap() {
    let compiled = standard("[budget]\nmax_guides = 2", &[]);
    let prompt = compiled.prompt();
    let rendered = prompt
        .request()
        .intents([("markets", 3.0), ("data", 2.0), ("music", 1.0)])
        .render()
        .unwrap();
    assert_eq!(kept(&rendered), ["core", "finance", "data", "music"]);
    let named = prompt
        .request()
        .guide("music")
        .guide("weather")
        .guide("finance")
        .render()
        .unwrap();
    assert_eq!(guides(&named), ["weather", "finance", "data", "music"]);
    assert_eq!(reason(&named, "data"), Some(Reason::RequiredBy("finance")));
}

#[test]
fn the_longest_tool_entry_wins() {
    let compiled = standard("", &[]);
    let prompt = compiled.prompt();
    for (tool, expected) in [
        ("stock_query", &["core", "finance", "data"][..]),
        ("stock_query.quote", &["core", "finance", "data"]),
        ("stock_query.export", &["core", "data"]),
        ("mcp_broker_buy", &["core", "finance", "data"]),
        ("table", &["core", "data", "music"]),
        ("stock_query_v2", &["core", "index"]),
        ("terminal", &["core", "index"]),
        ("", &["core", "index"]),
    ] {
        assert_eq!(
            kept(&prompt.request().tool(tool).render().unwrap()),
            expected,
            "{tool}"
        );
    }
}

#[test]
fn a_tool_entry_can_match_arguments_however_json_spells_them() {
    let compiled = standard("", &[]);
    let prompt = compiled.prompt();
    let needs = |args| {
        guides(
            &prompt
                .request()
                .tool_call("terminal", args)
                .render()
                .unwrap(),
        )
        .len()
    };
    assert_eq!(needs("csvkit a"), 1);
    assert_eq!(needs(r#"{"run": ["cd x\ncsvkit a"]}"#), 1);
    assert_eq!(needs(r#"{"run": "nocsvkit"}"#), 0);
}

#[test]
fn a_manual_guide_comes_only_from_the_host() {
    let compiled = standard("", &[]);
    let prompt = compiled.prompt();
    assert_eq!(
        kept(
            &prompt
                .request()
                .query("plan: change nothing yet")
                .render()
                .unwrap()
        ),
        ["core", "index"]
    );
    assert_eq!(
        kept(
            &prompt
                .request()
                .query("hello")
                .with("plan")
                .render()
                .unwrap()
        ),
        ["core", "index", "plan"]
    );
}

#[test]
fn full_mode_is_the_source_and_costs_no_module_or_slot() {
    let compiled = standard(
        "[modules.m]\nfile = 'm'\ndrop = 80\nintents = ['music']\n[slots.s]",
        &[("m", "MODULE")],
    );
    let prompt = compiled.prompt();
    assert_eq!(
        prompt
            .request()
            .with("plan")
            .full()
            .max_chars(1)
            .render()
            .unwrap()
            .text(),
        SOURCE
    );
    let request = prompt
        .request()
        .query("song")
        .with("plan")
        .slot("s", ["item"])
        .max_chars(12);
    let rendered = request.full().render().unwrap();
    assert_eq!(rendered.text(), format!("{SOURCE}\nMODULE\n\nitem"));
    assert_eq!(rendered.guides().count(), 5);

    let rendered = prompt.request().full().render().unwrap();
    assert_eq!(
        rendered.text(),
        SOURCE.replace("## Plan\nChange nothing yet.\n\n", "")
    );
    assert_eq!(guides(&rendered), ["weather", "finance", "data", "music"]);
    assert_eq!(rendered.tokens(), crate::support::o200k(rendered.text()));
}

#[test]
fn a_guide_with_the_name_of_a_built_in_part_is_told_apart() {
    let manifest = "[guides.core]\nheading = 'A'\n[guides.index]\nheading = 'B'";
    let compiled = crate::support::compile("Top.\n# A\nOne.\n# B\nTwo.", manifest, &[]);
    let rendered = compiled
        .prompt()
        .request()
        .with("core")
        .with("index")
        .render()
        .unwrap();
    assert_eq!(kept(&rendered), ["(core)", "(index)", "core", "index"]);
}

#[test]
fn a_wrong_name_or_an_endless_query_is_a_typed_error_that_empties_the_buffer() {
    let compiled = standard("", &[]);
    let prompt = compiled.prompt();
    let mut buffer = prompt.request().render().unwrap();
    let error = prompt
        .request()
        .guide("wether")
        .render_into(&mut buffer)
        .unwrap_err();
    assert!(matches!(&error, Error::UnknownName { kind: "guide", known, .. } if known.len() == 5));
    assert!(buffer.is_empty() && buffer.parts().count() == 0);
    let endless = "x".repeat(promptfold::limits::QUERY_BYTES + 1);
    assert!(matches!(
        prompt.route(&endless),
        Err(Error::TooMuchInput { .. })
    ));
}
