//! The intents, their keywords and patterns, and what the router is trained on.

use promptfold::tables::{ClassId, Intent, Rule, RuleKind, Rules};

use super::{Storage, append};
use crate::ir::{Example, Ir};
use crate::pattern;
use crate::train::{Corpus, IntentData, Trained, train};

impl Storage {
    pub(super) fn add_routing(&mut self, ir: &Ir) {
        let mut rules = Vec::new();
        for (id, intent) in (0..).zip(&ir.intents) {
            let guides = intent.guides.iter().map(|&guide| self.guide_parts[guide.0]);
            let guides = append(&mut self.ids, guides);
            let modules = intent.modules.iter().map(|it| self.module_parts[it.0]);
            let modules = append(&mut self.ids, modules);
            let name = self.add_text(&intent.name);
            self.intents.push(Intent {
                name,
                guides,
                modules,
            });
            let rule = |kind, text: &String| Rule {
                class: ClassId(id),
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
        let patterns = pattern::compile(ir.intents.iter().flat_map(|it| &it.patterns));
        self.rules = Rules::new(rules, patterns);
    }
}

pub(crate) fn train_router<'a>(
    ir: &Ir,
    examples: impl IntoIterator<Item = &'a Example>,
) -> Trained {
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
    train(&corpus)
}
