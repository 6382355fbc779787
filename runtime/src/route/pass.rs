//! One pass over a query: scores it and its parts, ranks the classes, and applies the policy.

use super::class::ClassId;
use super::encoder::EncoderError;
use super::parts::{ends, halves, read_runs};
use super::policy::Judge;
use super::ranking::Ranking;
use super::router::Router;
use super::rules::RuleId;
use super::scorer::features::Features;
use super::scorer::model::{Logits, Query};
use super::verdict::Context;
use crate::text::words::Words;

/// The findings of a pass. The next one reuses the memory.
#[derive(Default)]
pub(super) struct Pass {
    pub features: Features,
    pub ranking: Ranking,
    /// Those of the whole query, and of two parts of it.
    logits: [Logits; 3],
}

impl Pass {
    /// A hidden class takes no part. After an error of the encoder, the verdicts rest on matching
    /// words alone.
    pub fn run(
        &mut self,
        router: &Router,
        (text, words): (&str, &Words),
        hits: &[(ClassId, RuleId)],
        is_hidden: &dyn Fn(ClassId) -> bool,
        context: Context,
    ) -> Result<(), EncoderError> {
        let Self {
            features,
            ranking,
            logits,
        } = self;
        let Router { scorer, roles, .. } = router;
        scorer.read(words, &read_runs(words), features);
        let query = Query {
            text,
            words,
            features,
        };
        let mut outcome = scorer.score(query, &(0..words.len()), None, &mut logits[0]);
        let ends = ends(words);
        for (run, logits) in ends.iter().flatten().zip(&mut logits[1..]) {
            outcome = outcome.and(scorer.score(query, run, None, logits));
        }
        ranking.score(roles, &logits[..if ends.is_some() { 3 } else { 1 }], hits);

        let mut judge = Judge {
            policy: &router.policy,
            roles,
            groups: &router.groups,
            context,
            has_encoder: scorer.encoder.is_some(),
            is_small_talk: features.is_small_talk(),
            unknown_share: match scorer.vectors.is_some() && scorer.encoder.is_none() {
                true => features.unknown_share(),
                false => 0.0,
            },
            ranking,
        };
        judge
            .ranking
            .choose(roles, judge.floors(), is_hidden, context);

        let (whole, parts) = logits.split_at_mut(1);
        if ends.is_some() {
            judge.judge(parts, whole);
        } else if judge.may_have_second()
            && let Some(halves) = halves(words)
        {
            for (run, logits) in halves.iter().zip(&mut *parts) {
                outcome =
                    outcome.and(scorer.score(query, run, Some(&judge.ranking.guides), logits));
            }
            judge.judge(whole, parts);
        } else {
            judge.judge(whole, &[]);
        }
        outcome
    }
}
