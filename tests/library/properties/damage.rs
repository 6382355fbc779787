//! Damaged input gives a fault or a sound result, never a panic.

use promptfold::State;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{config, text_of};
use crate::support::{load, o200k};
use crate::{saved_state, support};

const MARKUP: &[&str] = &[
    "\n", "\n", "\n\n", "\r", "# A\n", "## B\n", "A\n", "===\n", "---\n", "```\n", "~~~", "<t>\n",
    "</t>\n", "<u>\n", "</u>\n", "- ", "1. ", "> ", "    ", "\t", "keep", "from", "好。", "`",
    "$V", "{%", "%}", "<!--", "[x]: y", "\\", "\u{feff}", "\u{b}", "#",
];
const ANCHORS: &[&str] = &[
    "heading = 'A'",
    "heading = ['A', 'B']",
    "heading = 'B'",
    "tag = 't'",
    "from = 'from'\nto_end = true",
    "from = { regex = '^好|\\z' }\nto = 'keep'",
];
const TOML: &[&str] = &[
    "\n",
    "[",
    "]",
    "\"",
    "'",
    "=",
    ".",
    ",",
    "{",
    "}",
    "好",
    "*",
    "-",
    "\\",
    "0",
    "99999999999999999999",
    "tail = ",
    "[[checks]]\n",
    "requires = ['music']\n",
    "segments = [{}]\n",
    "turns = [{}]\n",
];
const JSON: &[&str] = &[
    "0",
    "18446744073709551615",
    "true",
    "false",
    "null",
    "\"\"",
    "\"plan\"",
    "\"finance\"",
    "\" \\n/\"",
    "[]",
    "{}",
];

/// Replaces short stretches of the text.
fn damaged(text: &str, edits: &[(Index, usize, &str)]) -> String {
    let mut text = text.to_owned();
    for (at, length, with) in edits {
        let start = text.floor_char_boundary(at.index(text.len() + 1));
        text.replace_range(start..text.floor_char_boundary(start + length), with);
    }
    text
}

fn leaves<'a>(value: &'a mut serde_json::Value, found: &mut Vec<&'a mut serde_json::Value>) {
    match value {
        serde_json::Value::Object(fields) => {
            fields.values_mut().for_each(|value| leaves(value, found))
        }
        serde_json::Value::Array(items) => items.iter_mut().for_each(|value| leaves(value, found)),
        leaf => found.push(leaf),
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn any_markup_is_cut_without_loss_or_refused(source in text_of(MARKUP, 16), anchor in select(ANCHORS), keeps in any::<bool>()) {
        let keep = if keeps && source.contains("keep") { "keep = ['keep']" } else { "" };
        let source = format!("\u{feff}{source}");
        match load(&source, &format!("{keep}\n[guides.g]\n{anchor}"), &[]) {
            Err(faults) => prop_assert!(!faults.to_string().contains("a bug in promptfold")),
            Ok(compiled) => {
                let prompt = compiled.prompt();
                prop_assert_eq!(prompt.source(), source[3..].replace("\r\n", "\n"));
                let rendered = prompt.request().guide("g").render().unwrap();
                prop_assert_eq!(rendered.tokens(), o200k(rendered.text()));
            }
        }
    }

    #[test]
    fn a_damaged_manifest_compiles_or_says_where(edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(TOML)), 1..3)) {
        match load(support::SOURCE, &damaged(support::MANIFEST, &edits), &[]) {
            Ok(compiled) => prop_assert!(compiled.rust().contains("pub static PROMPT")),
            Err(faults) => prop_assert!(faults.iter().all(|fault| fault.render(false).contains("--> p.toml:"))),
        }
    }

    #[test]
    fn any_item_is_trimmed_within_the_budget(item in text_of(&["Go.", " ", "\n", "\n\n", "好。", "\"", "e.g.", "```", "1.", "/", "\r", "!"], 40), room in 0..60_usize) {
        static COMPILED: std::sync::LazyLock<promptfold_build::Compiled> = std::sync::LazyLock::new(|| support::standard("[slots.s]\ntrim = 'paragraphs'", &[]));
        let prompt = COMPILED.prompt();
        let base = prompt.request().render().unwrap();
        let rendered = prompt.request().slot("s", [&item]).max_tokens(base.tokens() + room).render().unwrap();
        prop_assert_eq!(rendered.tokens(), o200k(rendered.text()));
        prop_assert!(rendered.tokens() <= base.tokens() + room);
        let kept = rendered.text()[base.text().len()..].trim().trim_end_matches("\n\n[… truncated]");
        prop_assert!(item.trim_start().starts_with(kept));
    }

    #[test]
    fn damaged_state_is_refused_or_still_guards_tools(json in select(&saved_state::FORMATS[..]), edits in prop::collection::vec((any::<Index>(), select(JSON)), 1..4)) {
        static COMPILED: std::sync::LazyLock<promptfold_build::Compiled> = std::sync::LazyLock::new(|| saved_state::build(|text| text));
        let mut json = serde_json::from_str(json).unwrap();
        let mut found = Vec::new();
        leaves(&mut json, &mut found);
        for (at, with) in edits {
            **at.get_mut(&mut found) = serde_json::from_str(with).unwrap();
        }
        let prompt = COMPILED.prompt();
        let state = serde_json::from_value::<State>(json).ok();
        if let Some(mut chat) = state.and_then(|state| prompt.conversation().resume(&state).ok()) {
            let late = chat.turn("rain").unwrap();
            prop_assert_eq!(late.tokens(), o200k(late.text()));
            chat.commit();
            let has_rules = [chat.system(), &late].iter().any(|text| text.text().contains("closing price"));
            prop_assert_eq!(crate::conversation::held(&mut chat, &["stock_query"]).contains(&"finance"), !has_rules);
            prop_assert!(chat.tokens() >= chat.system().tokens());
        }
    }
}
