//! Send, mention or pass, and which tools come together.

use promptfold::{Kind, OwnedPrompt};
use serde_json::{Value, json};

use super::support::{GUIDES, described};
use crate::support::compile;

const SUBJECTS: [&str; 6] = [
    "invoice",
    "photo",
    "calendar event",
    "database table",
    "playlist",
    "email",
];
const ACTIONS: [&str; 6] = ["create", "delete", "list", "rename", "archive", "share"];

/// A tool for each action on each subject, of about this many bytes.
fn tools(subjects: &[&str], bytes: usize) -> Value {
    let tool = |subject: &str, action| {
        json!({
            "name": format!("{action}_{}", subject.replace(' ', "_")),
            "description": format!("{action} the {subject}"),
            "inputSchema": { "type": "object", "properties": { "id": { "const": "0".repeat(bytes - 130) } } },
        })
    };
    let all = subjects
        .iter()
        .flat_map(|subject| ACTIONS.map(|action| tool(subject, action)));
    json!({ "tools": all.collect::<Value>() })
}

fn with_toolsets() -> OwnedPrompt {
    let extension = described(&GUIDES[4..], "").prompt().extend();
    let add = |extension: promptfold::Extension, subject: &str| {
        extension.tools(subject, tools(&[subject], 200))
    };
    SUBJECTS.into_iter().fold(extension, add).build().unwrap()
}

#[test]
fn an_added_guide_scores_just_as_a_compiled_one() {
    let extension = described(&GUIDES[..2], "").prompt().extend();
    let added = GUIDES[2..].iter().fold(extension, |it, (name, summary)| {
        it.guide(name, summary, format!("# {name}\n{summary}"))
    });
    let (added, compiled) = (added.build().unwrap(), described(&GUIDES, ""));
    for query in [
        "a hotel with a gym",
        "will it snow",
        "refund my dinner",
        "hello",
    ] {
        assert_eq!(
            added.route(query).unwrap(),
            compiled.prompt().route(query).unwrap()
        );
    }
}

#[test]
fn the_larger_a_skill_is_the_surer_the_router_must_be_to_send_it() {
    let answer = |lines, query| {
        let summary = "Convert Markdown files to Word documents";
        let extension = described(&GUIDES, "").prompt().extend();
        let prompt = extension
            .guide("docx", summary, "Keep each heading.\n".repeat(lines))
            .build()
            .unwrap();
        let route = prompt.route(query).unwrap();
        (
            route.guides.contains(&"docx"),
            route.mentions.contains(&"docx"),
        )
    };
    let (vague, plain) = (
        "tidy up this document",
        "convert my Markdown files to Word documents",
    );
    assert_eq!(
        [answer(10, vague), answer(300, vague)],
        [(true, false), (false, true)]
    );
    assert_eq!(
        [answer(300, plain), answer(300, "will it rain")],
        [(true, false), (false, false)]
    );
}

#[test]
fn the_five_best_of_two_thousand_skills_are_mentioned() {
    let (mut extension, text) = (described(&GUIDES, "").prompt().extend(), "0".repeat(9000));
    for number in 0..2000 {
        let summary = format!(
            "{} the {} of team {number}",
            ACTIONS[number % 6],
            SUBJECTS[number / 6 % 6]
        );
        extension = extension.guide(format!("skill{number}"), summary, &text);
    }
    let prompt = extension
        .guide("bees", "Keeping bees and harvesting honey", &text)
        .build()
        .unwrap();
    assert_eq!(
        prompt
            .route("my hive has swarmed, and the honey is gone")
            .unwrap()
            .mentions[0],
        "bees"
    );
    assert_eq!(
        prompt
            .route("something about pictures")
            .unwrap()
            .mentions
            .len(),
        5
    );
    assert_eq!(prompt.route("will it rain").unwrap().guides, ["weather"]);
}

#[test]
fn a_small_toolset_comes_whole_and_once() {
    let prompt = with_toolsets();
    let mut chat = prompt.conversation().start().unwrap();
    let mut turn = |query| {
        let tools: Vec<_> = chat
            .turn(query)
            .unwrap()
            .new_tools()
            .map(|tool| tool.name.to_owned())
            .collect();
        chat.commit();
        tools
    };
    assert!(turn("hello").is_empty() && turn("will it rain").is_empty());
    assert_eq!(
        turn("get rid of that blurry picture"),
        ACTIONS.map(|action| format!("{action}_photo"))
    );
    assert!(turn("and share the other photos").is_empty());
    assert!(turn("now make me a playlist of songs").contains(&"create_playlist".into()));
}

#[test]
fn a_large_server_is_split_by_subject() {
    let extension = described(&GUIDES[4..], "").prompt().extend();
    let prompt = extension
        .tools("suite", tools(&SUBJECTS, 1800))
        .build()
        .unwrap();
    for subject in SUBJECTS {
        let tools = prompt
            .route(&format!("I need a new {subject}"))
            .unwrap()
            .tools;
        let own = tools
            .iter()
            .filter(|tool| tool.ends_with(&subject.replace(' ', "_")));
        assert!(
            own.count() == 6 && tools.len() <= 10,
            "{subject}: {tools:?}"
        );
    }
}

#[test]
fn a_toolsets_keywords_and_examples_bring_its_tools() {
    let manifest = "[toolsets.photos]\nfile = 't.json'\nkeywords = ['Lumo']\nexamples = ['what did the wedding look like']";
    let compiled = compile(
        "Top.",
        manifest,
        &[("t.json", &tools(&["photo"], 200).to_string())],
    );
    let count = |query| compiled.prompt().route(query).unwrap().tools.len();
    assert_eq!(
        ["ask Lumo", "our wedding day", "solve this equation"].map(count),
        [6, 6, 0]
    );
}

#[test]
fn a_search_ranks_guides_and_tools_and_load_guide_answers_with_the_best() {
    let prompt = with_toolsets();
    let best = |query| {
        prompt
            .search(query)
            .unwrap()
            .first()
            .map(|it| (it.kind, it.name))
    };
    assert_eq!(
        best("remove a meeting from my calendar"),
        Some((Kind::Tool, "delete_calendar_event"))
    );
    assert_eq!(
        best("is a hurricane coming"),
        Some((Kind::Guide, "weather"))
    );

    let mut chat = prompt.conversation().start().unwrap();
    let mut load = |need| chat.load(need).rules.new_tools().count();
    assert_eq!(
        [
            load("qwzx vbnk"),
            load("billing a customer with an invoice")
        ],
        [0, 6]
    );
}
