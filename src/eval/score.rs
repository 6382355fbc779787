//! Scores labelled queries on what is rendered for them, after the budget.

use std::collections::{BTreeMap, HashMap};

use promptfold::{Error, Kind, Rendered};
use promptfold_build::{Compiled, Example};
use serde::Serialize;

use crate::parts::skill_list_tokens;
use crate::words::ratio;

#[derive(Default)]
pub struct Scores {
    queries: usize,
    in_scope: usize,
    top1: usize,
    /// The misses whose skill was at least mentioned.
    mentioned: usize,
    guides: usize,
    without_guide: usize,
    tokens: usize,
    whole_tokens: usize,
    confusions: BTreeMap<(String, String), usize>,
    misses: Vec<Miss>,
}

#[derive(Serialize)]
pub struct Miss {
    pub expected: String,
    pub guides: Vec<String>,
    pub query: String,
}

#[derive(Serialize)]
pub struct Confusion {
    pub expected: String,
    pub got: String,
    pub times: usize,
}

/// A share is `None` if no query bears on it.
#[derive(Serialize)]
pub struct Report {
    pub queries: usize,
    pub in_scope: usize,
    pub recall: Option<f64>,
    /// Recall, if a mention of the expected skill counts too.
    pub recall_with_mentions: Option<f64>,
    pub top1: Option<f64>,
    pub guides_per_query: Option<f64>,
    pub no_guide_rate: Option<f64>,
    pub tokens_per_query: f64,
    pub whole_tokens: usize,
    pub saving: Option<f64>,
    pub confusions: Vec<Confusion>,
    pub misses: Vec<Miss>,
}

/// The tokens of a text and of its tools on demand.
fn with_tools(rendered: &Rendered) -> usize {
    rendered.tokens() + rendered.new_tools().map(|tool| tool.tokens).sum::<usize>()
}

impl Scores {
    pub fn new(compiled: &Compiled) -> Result<Self, Error> {
        let whole = compiled.prompt().request().preview().full().render()?;
        let whole_tokens = with_tools(&whole) + skill_list_tokens(&compiled.prompt());
        Ok(Self {
            whole_tokens,
            ..Self::default()
        })
    }

    pub fn add<'a>(
        &mut self,
        compiled: &Compiled,
        examples: impl Iterator<Item = &'a Example>,
    ) -> Result<(), Error> {
        let needs = compiled
            .intents()
            .map(|intent| (intent.name, [intent.guides, intent.modules].concat()));
        let needs: HashMap<&str, Vec<&str>> = needs.collect();
        let prompt = compiled.prompt();
        let mut rendered = prompt.buffer();
        for Example { intent, query, .. } in examples {
            prompt
                .request()
                .preview()
                .query(query)
                .render_into(&mut rendered)?;
            self.queries += 1;
            self.tokens += with_tools(&rendered);
            let Some(expected) = intent else {
                self.without_guide += usize::from(rendered.guides().next().is_none());
                continue;
            };
            let ranking = prompt.route(query)?.intents;
            self.in_scope += 1;
            self.guides += rendered.guides().count();
            self.top1 += usize::from(ranking.first().is_some_and(|best| best.name == expected));
            let is_there = |name: &&str| {
                rendered
                    .parts()
                    .any(|part| part.kept() && part.kind() != Kind::Mention && part.name() == *name)
                    || rendered.new_tools().any(|tool| tool.toolset == Some(name))
            };
            // A label that is no intent names a tool, a toolset or an added skill.
            let label = [expected.as_str()];
            if !needs
                .get(label[0])
                .map_or(&label[..], Vec::as_slice)
                .iter()
                .all(is_there)
            {
                self.mentioned += usize::from(rendered.mentions().any(|name| name == expected));
                let got = ranking
                    .iter()
                    .find(|intent| intent.selected)
                    .map_or("-", |intent| intent.name);
                *self
                    .confusions
                    .entry((expected.clone(), got.to_owned()))
                    .or_default() += 1;
                let guides = rendered.guides().map(str::to_owned).collect();
                self.misses.push(Miss {
                    expected: expected.clone(),
                    guides,
                    query: query.clone(),
                });
            }
        }
        Ok(())
    }

    pub fn report(self) -> Report {
        let pairs = self.confusions.into_iter();
        let mut confusions: Vec<_> = pairs
            .map(|((expected, got), times)| Confusion {
                expected,
                got,
                times,
            })
            .collect();
        confusions.sort_by_key(|pair| std::cmp::Reverse(pair.times));
        Report {
            queries: self.queries,
            in_scope: self.in_scope,
            recall: ratio(self.in_scope - self.misses.len(), self.in_scope),
            recall_with_mentions: ratio(
                self.in_scope - self.misses.len() + self.mentioned,
                self.in_scope,
            ),
            top1: ratio(self.top1, self.in_scope),
            guides_per_query: ratio(self.guides, self.in_scope),
            no_guide_rate: ratio(self.without_guide, self.queries - self.in_scope),
            tokens_per_query: ratio(self.tokens, self.queries).unwrap_or(0.0),
            whole_tokens: self.whole_tokens,
            saving: ratio(self.tokens, self.whole_tokens * self.queries).map(|share| 1.0 - share),
            confusions,
            misses: self.misses,
        }
    }
}
