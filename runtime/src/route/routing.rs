//! Routes a query: finds the rules, runs the passes, and gives access to the findings.

use std::cell::Cell;

use super::class::ClassId;
use super::parts::{ends, read_runs};
use super::pass::Pass;
use super::router::Router;
use super::rules::{Matches, RuleKind};
use super::scorer::model::Query;
use super::verdict::{Answer, Context, Stance};
use crate::text::words::Words;

/// A thread does not keep the memory that a longer query made it grow.
const KEPT_QUERY_BYTES: usize = 1 << 18;
/// How many words explain a score at most.
const EVIDENCE_WORDS: usize = 5;
/// A word with a smaller share of the best one's logit explains nothing.
const EVIDENCE_SHARE: f32 = 0.15;

/// Why a class fared as it did.
pub struct Evidence<'t> {
    pub class: ClassId,
    pub score: f32,
    pub answer: Answer,
    pub keywords: Vec<&'t str>,
    pub patterns: Vec<&'t str>,
    pub words: Vec<(String, f32)>,
}

/// Each thread's working memory, so that a warm request allocates nothing.
#[derive(Default)]
struct Scratch {
    matches: Matches,
    pass: Pass,
    /// The query as a class with an `unless` phrase in it sees it.
    hidden: (String, Words, Pass),
}

thread_local! {
    static IDLE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The findings on one query.
pub struct Routing<'a> {
    query: &'a str,
    scratch: &'a mut Scratch,
    is_unreadable: bool,
}

impl Router {
    /// Judges every class, and lets `read` see the result.
    #[inline]
    pub fn route<T>(
        &self,
        query: &str,
        context: &Context,
        read: impl FnOnce(&mut Routing) -> T,
    ) -> T {
        let mut scratch = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let is_unreadable = self.judge(query, *context, &mut scratch);
        let result = read(&mut Routing {
            query,
            scratch: &mut scratch,
            is_unreadable,
        });
        if query.len() <= KEPT_QUERY_BYTES {
            let _ = IDLE.try_with(|idle| idle.set(Some(scratch)));
        }
        result
    }

    /// Returns whether the query was unreadable.
    fn judge(&self, query: &str, context: Context, scratch: &mut Scratch) -> bool {
        let Scratch {
            matches,
            pass,
            hidden,
        } = scratch;
        self.rules.find(query, matches);
        let (words, hits) = (matches.words(), matches.hits());
        let hides = matches.hiding().next().is_some();

        // What a class is not meant to see must not let it outshine the others.
        let is_hidden = |class| hides && matches.hiding().any(|it| it == class);
        let mut outcome = pass.run(self, (query, words), hits, &is_hidden, context);
        let (text, hidden_words, hidden_pass) = hidden;
        for class in matches.hiding() {
            matches.hide(class, query, text);
            hidden_words.read(text);
            outcome =
                outcome.and(hidden_pass.run(self, (text, hidden_words), hits, &|_| false, context));
            pass.ranking.verdicts[class.index()] = hidden_pass.ranking.get(class);
        }
        let mut has_hit = false;
        for &(class, _) in hits.iter().filter(|hit| !(context.is_excluded)(hit.0)) {
            pass.ranking.answer(class, Answer::Send);
            has_hit = true;
        }
        let query = Query {
            text: query,
            words,
            features: &pass.features,
        };
        let is_request = context.stance == Stance::Request;
        is_request && !has_hit && (outcome.is_err() || !hides && self.cannot_read(query))
    }

    /// Pasted text may be in any language, as long as the request beside it can be read.
    fn cannot_read(&self, query: Query) -> bool {
        let cannot_read = |run: &_| self.scorer.cannot_read(query, run);
        cannot_read(&(0..query.words.len()))
            && ends(query.words).is_none_or(|ends| ends.iter().all(cannot_read))
    }
}

impl Routing<'_> {
    /// The classes that got this answer, with their scores, in no order.
    pub fn answered(&self, wanted: Answer) -> impl Iterator<Item = (ClassId, f32)> {
        let verdicts = self.scratch.pass.ranking.verdicts.iter();
        let verdicts = verdicts.filter(move |verdict| verdict.answer == wanted);
        verdicts.map(|verdict| (verdict.class, verdict.score()))
    }

    /// Whether it is a single request that no rule hit and the scorer could not read.
    pub fn is_unreadable(&self) -> bool {
        self.is_unreadable
    }

    /// Every class with some evidence, best first, with its score and its answer.
    pub fn ranked(&self) -> Vec<(ClassId, f32, Answer)> {
        let verdicts = self.scratch.pass.ranking.verdicts.iter();
        let mut ranked: Vec<_> = verdicts
            .map(|it| (it.class, it.score(), it.answer))
            .collect();
        ranked.retain(|&(_, score, answer)| score > 0.0 || answer != Answer::Pass);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// The same, with the reasons.
    pub fn explain<'t>(&mut self, router: &'t Router) -> Vec<Evidence<'t>> {
        let ranked = self.ranked().into_iter().enumerate();
        let Scratch {
            matches,
            hidden: (text, words, pass),
            ..
        } = &mut *self.scratch;
        let explain = |(rank, (class, score, answer))| {
            let hits = matches.hits().iter().filter(|hit| hit.0 == class);
            let rules = hits.map(|hit| router.rules.get(hit.1));
            let texts = |kind| {
                rules
                    .clone()
                    .filter(|it| it.kind == kind)
                    .map(|it| &*it.text)
                    .collect()
            };
            let mut weighed = Vec::new();
            if rank == 0 || answer != Answer::Pass {
                matches.hide(class, self.query, text);
                words.read(text);
                router
                    .scorer
                    .read(words, &read_runs(words), &mut pass.features);
                weighed = router.scorer.word_logits(words, &pass.features, class);
                weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
                let least = weighed
                    .first()
                    .map_or(0.0, |best| best.1.max(0.0) * EVIDENCE_SHARE);
                weighed.retain(|word| word.1 > least);
                weighed.truncate(EVIDENCE_WORDS);
            }
            Evidence {
                class,
                score,
                answer,
                keywords: texts(RuleKind::Keyword),
                patterns: texts(RuleKind::Pattern),
                words: weighed,
            }
        };
        ranked.map(explain).collect()
    }
}
