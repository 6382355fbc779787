//! The router's choice, with its reasons.

use super::Router;
use super::class::ClassId;
use super::rules::RuleKind;
use crate::Error;
use crate::learned::Stance;
use crate::select::Picks;
use crate::tables::Tables;
use crate::text::normalize::normalize;

/// What a query selects, before any size limit applies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route<'t> {
    /// The guides within `max_guides`, best first, each followed by those that it requires.
    pub guides: Vec<&'t str>,
    /// Every intent with some evidence, best first, including those that fell short.
    pub intents: Vec<IntentScore<'t>>,
}

/// How one intent fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IntentScore<'t> {
    /// Its name in the manifest.
    pub name: &'t str,
    /// One for each keyword or pattern that matched, plus a learned score below one.
    pub score: f32,
    /// Whether the evidence was enough.
    pub selected: bool,
    /// The keywords that matched, as written.
    pub keywords: Vec<&'t str>,
    /// The patterns that matched.
    pub patterns: Vec<&'t str>,
    /// For the best intent and the selected ones, the words of the query that carried the learned
    /// score, with their weights.
    pub features: Vec<(String, f32)>,
}

impl Router {
    pub fn explain<'t>(
        &mut self,
        tables: &Tables<'t>,
        query: &str,
        picks: &mut Picks,
    ) -> Result<Route<'t>, Error> {
        self.route(tables, query, Stance::Request, &[])?;
        picks.clear();
        picks.add_intents(tables, self.selected(), &[]);
        let guides = picks
            .uncapped()
            .filter(|&id| tables.part(id).kind.is_guide());

        let mut ranked: Vec<_> = (0..).zip(self.verdicts.iter().copied()).collect();
        ranked.retain(|(_, verdict)| verdict.selected || verdict.score > 0.0);
        ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let mut intents = Vec::with_capacity(ranked.len());
        for (intent, verdict) in ranked {
            let mut entry = IntentScore {
                name: tables.str(tables.intents[intent as usize].name),
                score: verdict.score,
                selected: verdict.selected,
                keywords: Vec::new(),
                patterns: Vec::new(),
                features: Vec::new(),
            };
            for &(_, id) in self.matches.hits().iter().filter(|hit| hit.0.0 == intent) {
                let rule = tables.rules.get(id);
                match rule.kind {
                    RuleKind::Pattern => entry.patterns.push(&rule.text),
                    _ => entry.keywords.push(&rule.text),
                }
            }
            if (verdict.selected || intents.is_empty()) && verdict.score.fract() > 0.0 {
                self.matches.hide(ClassId(intent), query, &mut self.hidden);
                entry.features = tables
                    .model
                    .evidence(&normalize(&self.hidden), intent as usize);
            }
            intents.push(entry);
        }
        Ok(Route {
            guides: guides.map(|id| tables.part_name(id)).collect(),
            intents,
        })
    }
}
