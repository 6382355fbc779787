//! Saved conversations, across replicas, builds and releases.

use promptfold::{Conversation, Error, State};
use promptfold_build::Compiled;
use serde_json::Value;

use crate::conversation::held;
use crate::support::{MANIFEST, SOURCE, assert_has, compile, guides};

/// Each format as it was released. Every later release must open these files as they stand.
pub const FORMATS: [&str; 2] = [
    include_str!("../golden/state-v1.json"),
    include_str!("../golden/state-v2.json"),
];

pub fn build(edit: impl Fn(String) -> String) -> Compiled {
    let source = SOURCE.replace("helper", "helper of ${USER}");
    let manifest = format!("[variables]\nuser = '${{USER}}'\n[slots.notes]\n{MANIFEST}");
    compile(&edit(source), &edit(manifest), &[])
}

fn saved() -> [State; 2] {
    FORMATS.map(|json| serde_json::from_str(json).unwrap())
}

fn resume<'t>(compiled: &'t Compiled, state: &State) -> Result<Conversation<'t>, Error> {
    compiled.prompt().conversation().resume(state)
}

#[test]
fn the_state_is_written_in_the_latest_format() {
    let compiled = build(|text| text);
    let prompt = compiled.prompt();
    let start = prompt.conversation().var("user", "the team").with("plan");
    let mut chat = start.slot("notes", ["frozen"]).start().unwrap();
    let _ = chat
        .turn_with(prompt.turn().query("rain song").slot("notes", ["seen"]))
        .unwrap();
    chat.commit();
    let _ = chat
        .turn_with(prompt.turn().guide("data").slot("notes", ["unanswered"]))
        .unwrap();
    let written = serde_json::to_value(chat.state()).unwrap();
    assert_eq!(written, FORMATS[1].parse::<Value>().unwrap(), "{written}");
    assert_eq!(
        resume(&compiled, &chat.state()).unwrap().state(),
        chat.state()
    );
}

#[test]
fn every_format_opens_whole_from_text_and_from_a_format_without_field_names() {
    let compiled = build(|text| text);
    for (json, state) in FORMATS.into_iter().zip(saved()) {
        assert_eq!(
            serde_json::to_value(&state).unwrap(),
            json.parse::<Value>().unwrap()
        );
        assert_eq!(
            postcard::from_bytes::<State>(&postcard::to_stdvec(&state).unwrap()).unwrap(),
            state
        );
        let mut chat = resume(&compiled, &state).unwrap();
        assert!(!chat.system_changed());
        assert_has(
            chat.system().text(),
            &["helper of the team", "Change nothing yet.", "frozen"],
        );
        assert!(chat.guides().eq(["weather", "music", "plan"]));
        let late = chat.turn("rain").unwrap();
        assert_eq!(
            late.text(),
            "<system-rules>\n\n## Data\nKeep the original file.\n\nunanswered\n\n</system-rules>"
        );
    }
}

#[test]
fn in_format_1_a_seen_manual_guide_is_a_mode_and_a_pending_guide_is_not_yet_offered() {
    let compiled = build(|text| {
        text.replace("tools = [\"table\"]", "manual = true")
            .replace("[intents.music]", "[intents.song]\nguides = []")
    });
    let mut chat = resume(&compiled, &saved()[0]).unwrap();
    chat.commit();
    assert_eq!(held(&mut chat, &["table"]), ["data"]);
    chat.compacted();
    assert!(guides(&chat.owed()).contains(&"music"));
}

#[test]
fn what_a_later_build_has_changed_is_held_and_sent_again() {
    let reworded = build(|text| {
        text.replace("Celsius", "Kelvin")
            .replace("s.music", "s.audio")
            .replace("slots.notes", "slots.other")
    });
    let relying = build(|text| {
        text.replace(
            "heading = \"Weather\"",
            "heading = \"Weather\"\nrequires = ['finance']",
        )
    });
    for state in saved() {
        let mut chat = resume(&reworded, &state).unwrap();
        assert!(chat.system_changed());
        assert_has(
            chat.clone().turn("ok").unwrap().text(),
            &["Kelvin", "original file", "unanswered"],
        );
        chat.commit();
        assert!(held(&mut chat, &["forecast"]).contains(&"weather"));

        let mut chat = resume(&relying, &state).unwrap();
        chat.commit();
        assert!(held(&mut chat, &["forecast"]).contains(&"finance"));
    }
}

#[test]
fn what_resuming_adds_or_changes_comes_as_late_text() {
    let compiled = build(|text| {
        text.replace("Be brief", "Be ${TONE}")
            .replace("[variables]", "[variables]\ntone = '${TONE}'")
    });
    for state in saved() {
        let request = compiled
            .prompt()
            .conversation()
            .var("tone", "kind")
            .var("user", "a guest");
        let mut chat = request
            .with("finance")
            .slot("notes", ["new"])
            .resume(&state)
            .unwrap();
        assert_has(chat.system().text(), &["Be kind", "helper of the team"]);
        let late = chat.turn("ok").unwrap();
        assert_has(
            late.text(),
            &[
                "closing price",
                "\nnew\n",
                "\"the team\" in the system prompt, is now: a guest",
            ],
        );
        assert!(!late.text().contains("kind"));
    }
}

#[test]
fn an_unknown_mode_or_another_prompts_state_is_refused() {
    let renamed = build(|text| text.replace("guides.plan", "guides.draft"));
    let other = compile(
        "# Plan\nOne.",
        "[guides.plan]\nheading = 'Plan'\nmanual = true",
        &[],
    );
    for state in saved() {
        assert!(
            matches!(resume(&renamed, &state), Err(Error::UnknownName { name, .. }) if name == "plan")
        );
        assert_eq!(resume(&other, &state).map(drop), Err(Error::OtherPrompt));
    }
}

#[test]
fn the_rollback_switch_applies_on_resuming_and_then_stays() {
    let compiled = build(|text| text);
    let prompt = compiled.prompt();
    let rolled_back = prompt
        .conversation()
        .full()
        .resume(&saved()[0])
        .unwrap()
        .state();
    assert_eq!(resume(&compiled, &rolled_back).unwrap().guides().count(), 5);
    let mut restored = prompt
        .conversation()
        .full_if(false)
        .resume(&rolled_back)
        .unwrap();
    assert_eq!(held(&mut restored, &["stock_query"]), ["finance", "data"]);
}

#[test]
fn a_newer_format_is_refused_by_its_version() {
    let newer = serde_json::from_str(r#"{"version": 3, "unheard_of": 1}"#).unwrap();
    let error = Error::StateVersion {
        found: 3,
        supported: 2,
    };
    assert_eq!(resume(&build(|text| text), &newer).map(drop), Err(error));
}
