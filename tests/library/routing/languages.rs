//! Queries that the router cannot read.

use promptfold::Reason;

use super::support::{GUIDES, described, routed};
use crate::support::{guides, reason, standard};

#[test]
fn a_request_in_another_language_gets_every_guide_and_says_why() {
    let compiled = described(&GUIDES, "");
    for query in [
        "Wird es morgen regnen?",
        "quiero un reembolso",
        "какая завтра погода",
        "明天会下雨吗",
        "明日の天気はどうですか",
    ] {
        let rendered = compiled.prompt().request().query(query).render().unwrap();
        assert_eq!(guides(&rendered), GUIDES.map(|guide| guide.0), "{query}");
        assert_eq!(reason(&rendered, "cooking"), Some(Reason::Unreadable));
    }
}

#[test]
fn names_code_and_pasted_text_are_no_other_language() {
    let compiled = described(&GUIDES, "");
    let pasted = format!(
        "find me a hotel\n{}",
        "Sehr geehrte Damen, wir kommen etwas später. ".repeat(30)
    );
    for query in [
        "flights to Ouagadougou via Nouakchott",
        "open src/xyzzy_frob.rs",
        "idk",
        "12345",
        "🙂",
        &pasted,
    ] {
        assert!(
            !compiled.prompt().route(query).unwrap().is_unreadable,
            "{query}"
        );
    }
}

#[test]
fn a_keyword_makes_a_query_readable_and_a_conversation_is_never_flooded() {
    let compiled = described(&GUIDES, "[intents.weather]\nkeywords = ['regnen']");
    assert_eq!(routed(&compiled, "Wird es morgen regnen?"), "weather");
    let mut chat = compiled.prompt().conversation().start().unwrap();
    assert!(chat.turn("какая завтра погода").unwrap().is_empty());
}

#[test]
fn a_manifest_reads_its_own_language_and_no_other() {
    let german = [
        ("rechnung", "Rechnungen und Erstattungen"),
        ("reise", "Flüge und Unterkünfte buchen"),
    ];
    let russian = [
        ("pay", "Счета и возврат денег"),
        ("trip", "Билеты и гостиницы"),
    ];
    let (german, russian) = (described(&german, ""), described(&russian, ""));
    assert_eq!(routed(&german, "ich brauche eine Erstattung"), "rechnung");
    assert_eq!(routed(&russian, "найди гостиницу"), "trip");
    assert_eq!(routed(&russian, "find me somewhere to sleep"), "pay trip");
}

#[test]
fn without_the_vectors_another_language_is_still_noticed() {
    let compiled = standard("", &[]);
    let is_unreadable = |query| compiled.prompt().route(query).unwrap().is_unreadable;
    assert!(is_unreadable("какая завтра погода") && is_unreadable("wie wird das wetter morgen"));
    assert!(!is_unreadable("who painted the night watch"));
}
