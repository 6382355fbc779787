//! The intents, their keywords and patterns, and what the router is trained on.

use promptfold::tables::{Intent, Keyword, Pattern, lead};

use super::{Storage, append, bucket_starts};
use crate::input::examples::Example;
use crate::ir::Ir;
use crate::train::{Corpus, IntentData, Trained, train};

/// Most words of a query should meet an empty bucket.
const BUCKETS_PER_PHRASE: usize = 3;

impl Storage {
    pub(super) fn add_routing(&mut self, ir: &Ir) {
        let mut phrases = Vec::new();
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
            phrases.extend(intent.keywords.iter().map(|text| (text, id, false)));
            phrases.extend(intent.unless.iter().map(|text| (text, id, true)));
            for pattern in &intent.patterns {
                let text = self.add_text(&pattern.text);
                let automaton = append(&mut self.automata, pattern.automaton.iter().copied());
                self.patterns.push(Pattern {
                    text,
                    intent: id,
                    automaton,
                });
            }
        }
        self.add_phrases(phrases);
    }

    fn add_phrases(&mut self, mut phrases: Vec<(&String, u32, bool)>) {
        let buckets = phrases.len() * BUCKETS_PER_PHRASE;
        let bucket = |phrase: &(&String, _, _)| lead(phrase.0, buckets).1;
        phrases.sort_by_cached_key(|phrase| (bucket(phrase), *phrase));
        self.keyword_buckets = bucket_starts(phrases.iter().map(bucket), buckets);
        for (text, intent, ignores) in phrases {
            let text = self.add_text(text);
            self.keywords.push(Keyword {
                text,
                intent,
                ignores,
            });
        }
    }
}

pub(crate) fn train_router<'a>(
    ir: &Ir,
    examples: impl IntoIterator<Item = &'a Example>,
) -> Trained {
    let intents = ir.intents.iter().map(|intent| IntentData {
        name: &intent.name,
        examples: Vec::new(),
        keywords: intent.keywords.iter().map(String::as_str).collect(),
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
