//! The router: the intents' keywords and patterns, and what it learns from their examples.

use promptfold::private::{ClassId, Router, Rule, RuleKind, Rules};

use crate::ir::{Example, Ir};
use crate::pattern;
use crate::train::{Corpus, IntentData, train};

fn rules(ir: &Ir) -> Rules {
    let mut rules = Vec::new();
    for (class, intent) in (0..).map(ClassId).zip(&ir.intents) {
        let rule = |kind, text: &String| Rule {
            class,
            kind,
            text: text.clone().into(),
        };
        rules.extend(intent.keywords.iter().map(|it| rule(RuleKind::Keyword, it)));
        rules.extend(intent.unless.iter().map(|it| rule(RuleKind::Unless, it)));
        rules.extend(
            intent
                .patterns
                .iter()
                .map(|it| rule(RuleKind::Pattern, &it.text)),
        );
    }
    Rules::new(
        rules,
        pattern::compile(ir.intents.iter().flat_map(|it| &it.patterns)),
    )
}

pub(crate) fn router<'a>(ir: &Ir, examples: impl IntoIterator<Item = &'a Example>) -> Router {
    let intents = ir.intents.iter().map(|intent| IntentData {
        name: &intent.name,
        examples: Vec::new(),
        // One word of `tech debt` or `.NET` says nothing of the intent.
        keywords: (intent.keywords.iter().map(String::as_str))
            .filter(|keyword| keyword.chars().all(char::is_alphanumeric))
            .collect(),
        summaries: intent.guides.iter().map(|&it| &*ir[it].summary).collect(),
        guide_texts: intent.guides.iter().map(|&it| &*ir[it].body.text).collect(),
    });
    let mut corpus = Corpus {
        intents: intents.collect(),
        none_examples: Vec::new(),
        core_text: &ir.source.core.text,
        recall: ir.settings.recall,
    };
    let place = |name: &String| ir.intents.binary_search_by(|it| it.name.value.cmp(name));
    for example in examples {
        match example.intent.as_ref().map(place) {
            None => corpus.none_examples.push(&example.query),
            Some(Ok(intent)) => corpus.intents[intent].examples.push(&example.query),
            Some(Err(_)) => {}
        }
    }
    let trained = train(&corpus);
    let model = trained.model();
    Router {
        rules: rules(ir),
        intents: model.intents,
        none_examples: model.none_examples,
        recall: model.recall,
        example_weights: model.example_weights.to_vec().into(),
        guide_weights: model.guide_weights.to_vec().into(),
    }
}
