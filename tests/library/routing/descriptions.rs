//! Routing with no examples.

use proptest::prelude::*;

use super::support::{GUIDES, described, routed};
use crate::support::{compile, standard};

#[test]
fn a_summary_routes_queries_that_share_no_word_with_it() {
    let chinese = [
        ("money", "账单、退款和付款方式"),
        ("food", "菜谱和食材"),
        ("trips", "航班和酒店"),
    ];
    let (english, chinese) = (described(&GUIDES, ""), described(&chinese, ""));
    for (compiled, query, expected) in [
        (&english, "I was charged twice on my credit card", "billing"),
        (&english, "how long should I bake salmon", "cooking"),
        (&english, "suggest a workout for the gym", "fitness"),
        (&english, "do I need a passport for the airport", "travel"),
        (&english, "will it rain or snow", "weather"),
        (&chinese, "红烧肉怎么做才好吃", "food"),
        (&chinese, "订一张去东京的飞机票", "trips"),
    ] {
        assert_eq!(
            compiled.prompt().route(query).unwrap().guides.first(),
            Some(&expected),
            "{query}"
        );
    }
    for query in [
        "hello",
        "good morning, how are you?",
        "who wrote Hamlet",
        "thanks",
    ] {
        assert_eq!(routed(&english, query), "", "{query}");
    }
}

#[test]
fn the_vectors_are_linked_only_where_more_than_rules_route() {
    let links = |before| standard(before, &[]).rust().contains("VECTORS");
    assert!(!links("") && links("[router]\nvectors = true"));
    assert!(
        links("[intents.jazz]\nguides = ['music']")
            && links(
                "[intents.jazz]\nguides = ['music']\nkeywords = ['sax']\nexamples = ['bebop']"
            )
    );
    let plain = described(&GUIDES, "[router]\nvectors = false");
    assert!(!plain.rust().contains("VECTORS"));
    assert_eq!(
        [
            routed(&plain, "my refund"),
            routed(&plain, "bake some salmon")
        ],
        ["billing", ""]
    );
}

#[test]
fn a_name_counts_though_it_is_a_function_word_elsewhere() {
    for vectors in [false, true] {
        let guides = [("MIT", "Rules."), ("OS", "Rules."), ("GPL", "Rules.")];
        let compiled = described(&guides, &format!("[router]\nvectors = {vectors}"));
        for (query, expected) in [("is MIT fine here", "MIT"), ("which OS do you use", "OS")] {
            assert_eq!(
                compiled.prompt().route(query).unwrap().guides.first(),
                Some(&expected),
                "{query}"
            );
        }
    }
}

#[test]
fn one_word_of_a_keyword_does_not_select() {
    let source = "Top.\n# Tech debt\nList the tech debt.\n# .NET\nTarget .NET 8.\n";
    let manifest = "[guides.tech_debt]\nheading = 'Tech debt'\n[guides.dotnet]\nheading = '.NET'\n\
        [intents.tech_debt]\nkeywords = ['tech debt']\n[intents.dotnet]\nkeywords = ['.NET']";
    let compiled = compile(source, manifest, &[]);
    let got = ["my card debt", "a net gain", "our tech debt"].map(|query| routed(&compiled, query));
    assert_eq!(got, ["", "", "tech_debt"]);
}

#[test]
fn of_too_many_keyword_hits_the_least_likely_is_dropped() {
    for vectors in [false, true] {
        let keywords =
            GUIDES.map(|(name, _)| format!("[intents.{name}]\nkeywords = ['{}']\n", &name[..4]));
        let compiled = described(
            &GUIDES,
            &format!("[router]\nvectors = {vectors}\n{}", keywords.concat()),
        );
        let query = "bill cook trav weat: refunds for flights in a storm";
        assert_eq!(routed(&compiled, query), "billing travel weather");
    }
}

#[test]
fn what_unless_hides_does_not_outshine_another_guide() {
    let guides = [
        ("markets", "Stock prices, stock trading and stock exchanges"),
        GUIDES[1],
    ];
    let rules = "[intents.markets]\nkeywords = ['shares']\n";
    let sent = |more| {
        let compiled = described(&guides, &format!("{rules}{more}"));
        let mut chat = compiled.prompt().conversation().start().unwrap();
        let late = chat.turn("how to boil fish stock").unwrap();
        late.guides().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        [sent(""), sent("unless = ['fish stock']")],
        ["markets", "cooking"]
    );
}

#[test]
fn any_text_can_be_a_description_or_a_query() {
    let text = "(\\PC|[a-z]{2,12}|[ .,\n\0_-]| and |然后|İ|ﷺ){0,120}";
    let base = described(&GUIDES, "");
    let config = ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(64)
    };
    proptest!(config, |(summary in text, query in text)| {
        let prompt = base.prompt().extend().guide("added", &summary, "Rules.").build().unwrap();
        for query in [&query, &summary] {
            let route = prompt.route(query).unwrap();
            prop_assert!(route.intents.iter().all(|intent| (0.0..1.0).contains(&intent.score)));
            prop_assert!(route.intents.is_sorted_by(|a, b| a.score >= b.score));
        }
    });
}
