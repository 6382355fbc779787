//! What the router learns from examples.

use std::cell::Cell;

use promptfold_build::{Advice, Compiled};

use super::support::routed;
use crate::support::{MANIFEST, SOURCE, assert_has, compile, lines_of, load, standard};

const ROUTER: &str = "[router]\nexamples = 'e.tsv'";
const EXAMPLES: &str = "\
weather\tdo I need an umbrella tomorrow
weather\tshould I bring an umbrella
weather\thow cold is it outside
weather\t明天需要带伞吗
weather\t外面冷不冷
music\tput on some jazz
music\tplay my jazz playlist
music\tskip this track
music\t放一首周杰伦
music\tвключи джаз погромче
markets\thow is my stock portfolio doing
markets\tstock price of the bank
markets\tsell the stock
";

fn trained() -> Compiled {
    standard(ROUTER, &[("e.tsv", EXAMPLES)])
}

#[test]
fn examples_route_queries_that_no_keyword_covers() {
    let compiled = trained();
    for (query, expected) in [
        ("will I need my umbrella", "weather"),
        ("今天要带伞吗", "weather"),
        ("some jazz please", "music"),
        ("включи джаз", "music"),
    ] {
        assert_eq!(routed(&compiled, query), expected, "{query}");
    }
}

/// A guide for each name, whose text gives the router nothing to go on.
fn from_examples(names: &[&str], examples: &str) -> Compiled {
    let (mut source, mut manifest) = ("Top.\n".to_owned(), String::new());
    for name in names {
        source += &format!("# {name}\nRules.\n");
        manifest += &format!("[guides.{name}]\nheading = '{name}'\n");
    }
    compile(&source, &(manifest + ROUTER), &[("e.tsv", examples)])
}

/// The sample's examples without some lines, so that a test can ask what they would have taught.
fn sample_without(is_left_out: impl Fn(&str) -> bool) -> Compiled {
    let lines = include_str!("../../../prompts/examples.tsv").lines();
    let lines: Vec<_> = lines
        .filter(|line| !line.starts_with('#') && !is_left_out(line))
        .collect();
    let mut names: Vec<_> = lines
        .iter()
        .filter_map(|line| line.split('\t').next())
        .collect();
    names.retain(|name| !matches!(*name, "" | "-"));
    names.sort_unstable();
    names.dedup();
    from_examples(&names, &lines.join("\n"))
}

#[test]
fn a_synonym_that_no_example_has_routes_like_its_neighbours() {
    let cases = [
        ("hurricanes", "weather"),
        ("airline", "travel"),
        ("investors", "markets"),
        ("证券", "markets"),
    ];
    for (word, expected) in cases {
        let compiled =
            sample_without(|line| line.to_lowercase().contains(word.trim_end_matches('s')));
        let route = compiled.prompt().route(word).unwrap();
        assert_eq!(route.guides.first(), Some(&expected), "{word}");
        assert!(
            route.intents[0]
                .features
                .iter()
                .any(|feature| feature.0 == word)
        );
    }
}

#[test]
fn an_intent_with_three_examples_is_not_drowned() {
    let seen = Cell::new(0);
    let compiled =
        sample_without(|line| line.starts_with("weather\t") && seen.replace(seen.get() + 1) >= 3);
    for query in [
        "will it snow this weekend",
        "what is the forecast for Paris",
    ] {
        let guides = compiled.prompt().route(query).unwrap().guides;
        assert_eq!(guides.first(), Some(&"weather"), "{query}");
    }
}

#[test]
fn greetings_get_the_index_beside_many_examples_and_none_of_greetings() {
    let compiled = sample_without(|line| line.starts_with("-\t") || line.starts_with("what_can"));
    for query in [
        "good evening",
        "hi, how are you?",
        "ok, see you tomorrow",
        "早上好",
        "谢谢",
    ] {
        assert_eq!(routed(&compiled, query), "", "{query}");
    }
}

#[test]
fn the_samples_tables_stay_small() {
    let compiled = Compiled::load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/prompts/assistant.toml"
    ))
    .unwrap();
    let model = compiled.prompt().tables().router.clone();
    assert!(model.scorer.postings.entries.len() + model.scorer.directions.len() <= 200_000);
}

#[test]
fn greetings_and_unrelated_queries_get_the_index_without_examples_of_them() {
    for compiled in [trained(), standard("", &[])] {
        for query in ["hello", "thanks!", "你好呀", "who wrote Hamlet", "", "🙂"] {
            assert_eq!(routed(&compiled, query), "", "{query}");
        }
    }
}

#[test]
fn two_requests_get_both_guides() {
    assert_eq!(
        routed(
            &trained(),
            "put on a jazz playlist and do I need an umbrella"
        ),
        "music weather"
    );
}

#[test]
fn two_chinese_requests_part_at_a_conjunction() {
    assert_eq!(
        routed(&trained(), "放一首周杰伦还有明天需要带伞吗"),
        "music weather"
    );
}

#[test]
fn a_request_after_a_long_paste_is_found() {
    let paste = "Lorem ipsum dolor sit amet, consectetur adipiscing elit. ".repeat(2000);
    assert_eq!(
        routed(
            &trained(),
            &format!("{paste}\ndo I need an umbrella tomorrow")
        ),
        "weather"
    );
}

#[test]
fn a_keyword_ranks_first_and_unless_also_hides_learned_words() {
    let compiled = trained();
    let route = compiled
        .prompt()
        .route("put on my jazz playlist, and rain")
        .unwrap();
    assert_eq!(
        (route.intents[0].name, &route.intents[0].keywords[..]),
        ("weather", &["rain"][..])
    );
    assert_eq!(route.intents[1].name, "music");
    assert!(
        route.intents[1]
            .features
            .iter()
            .any(|feature| feature.0 == "jazz")
    );
    assert_eq!(routed(&compiled, "chicken stock"), "");
}

#[test]
fn a_guides_own_text_routes_when_no_keyword_hits() {
    let source = "Top.\n# Refunds\nA refund needs the receipt. Refund to the same card.\n# Shipping\nEach parcel has a courier. Ask the courier about a late parcel.\n";
    let guides = "[guides.refunds]\nheading = 'Refunds'\n[guides.shipping]\nheading = 'Shipping'";
    assert_eq!(
        routed(&compile(source, guides, &[]), "where is my parcel"),
        "shipping"
    );
    let with_keyword = compile(
        source,
        &format!("{guides}\n[intents.refunds]\nkeywords = ['money']"),
        &[],
    );
    assert_eq!(routed(&with_keyword, "money for my parcel"), "refunds");
}

#[test]
fn the_recall_setting_trades_guides_for_tokens() {
    let selected = |recall: &str| {
        let compiled = standard(
            &format!("{ROUTER}\nrecall = {recall}"),
            &[("e.tsv", EXAMPLES)],
        );
        let queries = [
            "how is it",
            "is it cold",
            "play it outside",
            "bank track",
            "my price",
            "tomorrow",
        ];
        queries
            .map(|query| compiled.prompt().route(query).unwrap().guides.len())
            .iter()
            .sum::<usize>()
    };
    assert!(
        selected("0") <= selected("0.5")
            && selected("0.5") <= selected("1")
            && selected("0") < selected("1")
    );
}

#[test]
fn contradicting_examples_are_reported_and_can_be_denied() {
    let examples = format!("{EXAMPLES}-\tSkip this track!\n");
    let compiled = standard(ROUTER, &[("e.tsv", &examples)]);
    assert_eq!(
        compiled.warnings()[0].advice(),
        Some(Advice::ContradictingExamples)
    );
    let denied = format!("[advice]\ndeny = ['contradicting-examples']\n{ROUTER}\n{MANIFEST}");
    assert_has(
        &lines_of(load(SOURCE, &denied, &[("e.tsv", &examples)])),
        &["e.tsv:8:1", "e.tsv:14:1"],
    );
}

#[test]
fn a_mistyped_word_routes_as_the_right_one_does() {
    let examples = "billing\tsend the invoice\nbilling\tan overdue invoice\naudio\tpon música\naudio\tplay some music\n";
    let compiled = from_examples(&["audio", "billing"], examples);
    for query in ["my invocie", "my invoce", "my invoicee", "my invoise"] {
        assert_eq!(routed(&compiled, query), "billing", "{query}");
    }
    let route = compiled.prompt().route("musica por favor").unwrap();
    assert_eq!(
        (route.intents[0].name, route.intents[0].selected),
        ("audio", true)
    );
}

#[test]
fn an_example_outweighs_a_rivals_description() {
    let query = "how much did the storm cost the insurers";
    assert_eq!(
        standard("[router]\nvectors = true", &[])
            .prompt()
            .route(query)
            .unwrap()
            .guides[0],
        "weather"
    );
    let taught = standard(ROUTER, &[("e.tsv", &format!("markets\t{query}\n"))]);
    assert_eq!(taught.prompt().route(query).unwrap().guides[0], "finance");
}

#[test]
fn the_order_of_the_examples_does_not_change_the_tables() {
    let reversed: Vec<_> = EXAMPLES.lines().rev().collect();
    assert_eq!(
        standard(ROUTER, &[("e.tsv", &reversed.join("\n"))]).rust(),
        trained().rust()
    );
}

#[test]
fn two_hundred_intents_are_told_apart() {
    let word = |n: usize| format!("{}{}ox", ["ka", "mi", "zu", "ro", "fe"][n % 5], n / 5);
    let names: Vec<_> = (0..200).map(|n| format!("g{n}")).collect();
    let examples =
        (0..200).map(|n| format!("g{n}\tplease restart {0}\ng{n}\tis {0} up\n", word(n)));
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let compiled = from_examples(&names, &examples.collect::<String>());
    for (n, name) in names.iter().enumerate() {
        let route = compiled
            .prompt()
            .route(&format!("look at {}", word(n)))
            .unwrap();
        assert_eq!(route.guides.first(), Some(name));
    }
}
