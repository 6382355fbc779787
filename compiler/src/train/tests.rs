use promptfold::private::learned::features::tokens;
use promptfold::private::learned::{Context, Model, Scratch, Stance};
use promptfold::private::normalize;

use super::*;

const NOTHING: [usize; 0] = [];

fn corpus(with_examples: bool) -> Corpus<'static> {
    let intent = |name, guide, examples: [&'static str; 3]| IntentData {
        name,
        examples: examples.into_iter().filter(|_| with_examples).collect(),
        guide_texts: vec![guide],
        ..IntentData::default()
    };
    let markets = [
        "what is the stock price",
        "how did NVDA close",
        "查一下股票行情",
    ];
    let weather = ["will it rain today", "what is the forecast", "明天会下雨吗"];
    Corpus {
        intents: vec![
            intent(
                "markets",
                "Rules for stock. Quote a stock in dollars. Be brief.",
                markets,
            ),
            intent(
                "weather",
                "Rules for forecasts. Date each forecast. Be brief.",
                weather,
            ),
        ],
        none_examples: Vec::new(),
        core_text: "You are a helpful assistant.",
        recall: 0.5,
    }
}

fn selected(model: &Model, query: &str, hit: &[bool]) -> Vec<usize> {
    let context = Context {
        stance: Stance::Request,
        hit,
        present: &[],
    };
    let mut verdicts = Vec::new();
    model.judge(
        &normalize(query),
        &context,
        &mut Scratch::default(),
        &mut verdicts,
    );
    assert!(verdicts.iter().all(|v| (0.0..1.0).contains(&v.score)));
    (0..verdicts.len())
        .filter(|&id| verdicts[id].selected)
        .collect()
}

#[test]
fn an_example_selects_its_intent() {
    let corpus = corpus(true);
    let trained = train(&corpus);
    for (id, intent) in corpus.intents.iter().enumerate() {
        for example in &intent.examples {
            assert_eq!(selected(&trained.model(), example, &[]), [id], "{example}");
        }
    }
}

#[test]
fn unrelated_queries_select_nothing() {
    for trained in [train(&corpus(false)), train(&corpus(true))] {
        for query in [
            "",
            "hello",
            "你好呀",
            "who wrote Hamlet",
            "stockholm",
            "the rules",
            "be brief",
        ] {
            assert_eq!(selected(&trained.model(), query, &[]), NOTHING, "{query}");
        }
    }
}

#[test]
fn guide_text_selects_only_without_a_keyword_hit() {
    let trained = train(&corpus(false));
    let model = trained.model();
    assert_eq!(selected(&model, "any forecast?", &[]), [1]);
    assert_eq!(selected(&model, "any forecast?", &[true, false]), NOTHING);
    assert_eq!(model.evidence("any forecast?", 1)[0].0, "forecast");
}

#[test]
fn finds_two_requests_and_one_after_pasted_text() {
    let trained = train(&corpus(true));
    let model = trained.model();
    assert_eq!(
        selected(&model, "stock price and will it rain", &[]),
        [0, 1]
    );
    let pasted = "lorem ipsum dolor ".repeat(6000) + "\nwill it rain";
    assert_eq!(selected(&model, &pasted, &[]), [1]);
}

#[test]
fn the_order_of_examples_does_not_matter() {
    let mut reversed = corpus(true);
    for intent in &mut reversed.intents {
        intent.examples.reverse();
    }
    assert_eq!(train(&reversed), train(&corpus(true)));
}

#[test]
fn an_empty_or_truncated_model_does_not_panic() {
    assert_eq!(selected(&Model::default(), "stock", &[true]), NOTHING);
    let trained = train(&corpus(true));
    let mut model = trained.model();
    while let [rest @ .., _] = model.example_weights {
        model.example_weights = rest;
        selected(&model, "what is the stock price", &[]);
    }
}

#[test]
fn the_lexicon_reads_to_its_end_and_keeps_like_words_close() {
    let words = lexicon::words();
    assert_eq!(words.len(), 19_533 + 13_000);
    let vector = |text| {
        let key = tokens(text).last().unwrap().word().0;
        words.iter().find(|word| word.key == key).unwrap().vector()
    };
    for (word, like, unlike) in [("rain", "storm", "loan"), ("rain", "下雨", "贷款")] {
        let likeness = |other| math::dot(&vector(word), &vector(other));
        assert!(likeness(like) > 2.0 * likeness(unlike).abs(), "{like}");
    }
}

#[test]
fn intents_past_the_width_of_a_dense_row_are_told_apart() {
    let queries: Vec<String> = (0..300)
        .map(|id| format!("order part x{id}y please"))
        .collect();
    let intent = |query| IntentData {
        name: "part",
        examples: vec![query],
        ..IntentData::default()
    };
    let corpus = Corpus {
        intents: queries.iter().map(String::as_str).map(intent).collect(),
        ..corpus(false)
    };
    let trained = train(&corpus);
    for id in [0, 126, 127, 128, 299] {
        assert!(
            selected(&trained.model(), &queries[id], &[]).contains(&id),
            "{id}"
        );
    }
}
