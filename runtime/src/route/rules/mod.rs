//! The evidence that an author writes out: keywords, patterns and `unless` phrases.

mod matches;
mod phrases;

use std::borrow::Cow;
use std::mem::{replace, take};

pub use matches::Matches;
pub use phrases::{Edge, Phrases, RuleId};

use super::class::ClassId;
use crate::text::pattern::{PatternId, PatternSet};

/// [`Matches`] keep no memory that was grown for more words than this.
const KEPT_WORDS: usize = 1 << 16;

/// What a rule does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleKind {
    /// Selects its class where a regular expression matches.
    Pattern,
    /// Selects its class where the query has its words.
    Keyword,
    /// Hides its words from its class.
    Unless,
}

/// One keyword, pattern or `unless` phrase.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Whose it is.
    pub class: ClassId,
    /// What it does.
    pub kind: RuleKind,
    /// As the author wrote it.
    pub text: Cow<'static, str>,
}

/// The rules of all classes.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The patterns come first, so that each has the same number here as in its set.
    pub rules: Cow<'static, [Rule]>,
    /// The keywords and `unless` phrases.
    pub phrases: Phrases,
    /// The patterns.
    pub patterns: PatternSet,
}

impl Rules {
    /// Takes rules in any order, and the set that was compiled from their patterns in that order.
    pub fn new(rules: impl IntoIterator<Item = Rule>, patterns: PatternSet) -> Self {
        let is_pattern = |rule: &Rule| rule.kind == RuleKind::Pattern;
        let (mut rules, phrases): (Vec<_>, Vec<_>) = rules.into_iter().partition(is_pattern);
        let mut edges = Vec::new();
        for rule in phrases {
            let id = RuleId(rules.len() as u32);
            phrases::add_edges(&mut edges, id, &rule.text, rule.kind == RuleKind::Unless);
            rules.push(rule);
        }
        // `stock` and `stocks` are one keyword, and must not count as two hits.
        let meaning = |edge: &Edge| {
            let rule = edge.rule.map(|id| &rules[id.0 as usize]);
            (
                edge.key,
                edge.inflections,
                rule.map(|it| (it.class, it.kind)),
            )
        };
        edges.sort_unstable_by_key(|edge| (meaning(edge), edge.rule));
        edges.dedup_by_key(|edge| meaning(edge));
        Self {
            rules: rules.into(),
            phrases: Phrases::new(edges),
            patterns,
        }
    }

    /// The rule that a hit names.
    pub fn get(&self, id: RuleId) -> &Rule {
        &self.rules[id.0 as usize]
    }

    /// Replaces the contents of `matches` with what a query, as typed, has of the rules.
    pub fn find(&self, query: &str, matches: &mut Matches) {
        if matches.words.len() > KEPT_WORDS {
            *matches = Matches::default();
        }
        matches.words.read(query);
        matches.spans.0.clear();
        self.find_phrases(matches);
        if !matches.spans.0.is_empty() {
            // Only now is it known which words are hidden.
            matches.spans.merge();
            self.find_phrases(matches);
        }
        self.find_patterns(query, matches);
    }

    /// Finds the keywords outside the spans of `unless` phrases, and the spans if there are none yet.
    fn find_phrases(&self, matches: &mut Matches) {
        let Matches {
            words,
            hits,
            is_hit,
            spans,
            ..
        } = matches;
        hits.clear();
        is_hit.resize(self.rules.len(), false);
        let knows_spans = !spans.0.is_empty();
        self.phrases.scan(words, &mut |id, place| {
            let &Rule { class, kind, .. } = self.get(id);
            if kind == RuleKind::Unless {
                spans.0.extend((!knows_spans).then_some((class, place)));
            } else if !(knows_spans && spans.hides(class, place)
                || replace(&mut is_hit[id.0 as usize], true))
            {
                hits.push((class, id));
            }
        });
        hits.iter().for_each(|hit| is_hit[hit.1.0 as usize] = false);
    }

    fn find_patterns(&self, query: &str, matches: &mut Matches) {
        let keywords = matches.hits.len();
        let hit = |PatternId(id)| (self.get(RuleId(id)).class, RuleId(id));
        (self.patterns).for_each_match(query, &mut |id| matches.hits.push(hit(id)));

        // A pattern of a class with hidden words must match without them too.
        let (mut hits, mut hidden) = (take(&mut matches.hits), take(&mut matches.hidden));
        for class in matches.hiding() {
            if hits[keywords..].iter().any(|hit| hit.0 == class) {
                hits.retain(|&(of, id)| of != class || self.get(id).kind != RuleKind::Pattern);
                matches.hide(class, query, &mut hidden);
                self.patterns.for_each_match(&hidden, &mut |id| {
                    hits.extend(Some(hit(id)).filter(|hit| hit.0 == class));
                });
            }
        }
        (matches.hits, matches.hidden) = (hits, hidden);
    }
}
