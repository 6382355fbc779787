//! Patterns against the `regex` crate.

use proptest::prelude::*;
use proptest::sample::select;
use regex::{Regex, RegexBuilder};

use super::{config, text_of};
use crate::support::load;

const ATOMS: &[&str] = &[
    "a",
    "b",
    "B",
    "é",
    "歌",
    " ",
    "-",
    r"\n",
    ".",
    "[^a]",
    "[ab]",
    r"\w",
    r"\W",
    r"\s",
    r"\d",
    "^",
    "$",
    r"\b",
    r"\B",
    r"\<",
    r"\>",
    r"\b{start-half}",
    r"\b{end-half}",
    "(?m:^)",
    "(?m:$)",
    "(?mR:^)",
    "(?mR:$)",
    r"(?-u:\b)",
    r"(?-u:\w)",
    "(?-i:B)",
    "(?s:.)",
    "",
];
const COUNTS: &[&str] = &["*", "+", "?", "{2}", "{0,3}", "{1,2}?", "{2,}"];
/// The last two set Chinese apart, since beside other letters it has a `\b` that the crate lacks.
const TEXT: &[&str] = &[
    "a", "a", "b", "B", "É", "٣", " ", "-", "\n", "\r", "-歌-", " 歌歌 ",
];

fn pattern() -> impl Strategy<Value = String> {
    let atom = select(ATOMS).prop_map(str::to_owned);
    let nested = atom.prop_recursive(4, 16, 4, |inner| {
        let some = || prop::collection::vec(inner.clone(), 2..5);
        prop_oneof![
            2 => some().prop_map(|parts| parts.concat()),
            1 => some().prop_map(|parts| format!("({})", parts.join("|"))),
            1 => (inner.clone(), select(COUNTS)).prop_map(|(it, count)| format!("({it}){count}")),
        ]
    });
    nested.prop_map(|pattern| format!("(?:{pattern})"))
}

/// Parts whose matches are long enough to pass from one block of the text into the next.
fn long_pattern() -> impl Strategy<Value = String> {
    let run = (select(&["a", ".", "[ab]"][..]), 0..80, 0..700);
    let run = run.prop_map(|(class, least, more)| format!("{class}{{{least},{}}}", least + more));
    let others = &[
        "^",
        "$",
        "b",
        "-",
        r"\b",
        "a*",
        ".*",
        "(aa)+",
        "(a|ab)*",
        "((aa)+b)+",
        "(a{0,70}b)+",
    ];
    let part = prop_oneof![1 => run, 3 => select(&others[..]).prop_map(str::to_owned)];
    prop::collection::vec(part, 2..6).prop_map(|parts| parts.concat())
}

fn long_text() -> impl Strategy<Value = String> {
    let length = prop_oneof![0..3_usize, 60..70_usize, 505..515_usize, 0..700_usize];
    let stretch = (length, select(&["b", "-", "\n", ""][..]));
    let stretch = stretch.prop_map(|(length, end)| "a".repeat(length) + end);
    prop::collection::vec(stretch, 1..6).prop_map(|stretches| stretches.concat())
}

fn reference(pattern: &str) -> Regex {
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(true).build().unwrap()
}

/// All that tidying does to these texts.
fn with_white_space_collapsed(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text.trim());
    while let Some(start) = rest.find(char::is_whitespace) {
        let after = rest[start..].trim_start();
        let breaks_line = rest[start..rest.len() - after.len()].contains(['\n', '\r']);
        out += &rest[..start];
        out.push(if breaks_line { '\n' } else { ' ' });
        rest = after;
    }
    out + rest
}

/// A pattern fails the build only if it matches no text, and a set of the others finds what the crate does.
fn agree(patterns: &[String], texts: &[String]) -> Result<(), TestCaseError> {
    let build = |patterns: &[&str]| {
        let keys = format!("[guides.z]\nheading = 'Z'\n[intents.z]\npatterns = {patterns:?}");
        load("# Z\n", &keys, &[])
    };
    let mut usable: Vec<&str> = patterns.iter().map(String::as_str).collect();
    usable.retain(|pattern| build(&[pattern]).is_ok());
    let compiled = build(&usable).unwrap();
    let references: Vec<Regex> = patterns.iter().map(|it| reference(it)).collect();
    for text in texts {
        let tidied = with_white_space_collapsed(text);
        let matching = references
            .iter()
            .filter(|it| it.is_match(text) || it.is_match(&tidied));
        let wanted: Vec<&str> = matching.map(Regex::as_str).collect();
        let intents = compiled.prompt().route(text).unwrap().intents;
        let found: Vec<&str> = intents.into_iter().flat_map(|it| it.patterns).collect();
        prop_assert_eq!(found, wanted, "{:?}", text);
    }
    Ok(())
}

#[test]
fn a_count_is_exact_wherever_the_match_stands() {
    let counts = [1, 5, 63, 64, 65, 130];
    let patterns = counts.map(|most| format!("ba{{0,{most}}}b"));
    let mut texts = Vec::new();
    for start in (0..3)
        .chain(56..66)
        .chain(380..384)
        .chain(445..450)
        .chain(504..514)
    {
        for length in counts.into_iter().flat_map(|most| [most, most + 1]) {
            texts.push(format!("{}b{}b", "-".repeat(start), "a".repeat(length)));
        }
    }
    agree(&patterns, &texts).unwrap();
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn patterns_match_as_the_regex_crate_does(
        patterns in prop::collection::vec(pattern(), 1..10),
        texts in prop::collection::vec(text_of(TEXT, 8), 40),
    ) {
        agree(&patterns, &texts)?;
    }

    #[test]
    fn long_matches_do_too(
        patterns in prop::collection::vec(long_pattern(), 1..5),
        texts in prop::collection::vec(long_text(), 10),
    ) {
        agree(&patterns, &texts)?;
    }
}
