//! Routes a query: finds the rules, scores the classes, and lets the policy answer.

use std::borrow::Cow;
use std::cell::Cell;

use super::class::{ClassId, Example, Role};
use super::encoder::EncoderError;
use super::groups::Group;
use super::parts::{Parts, read_runs};
use super::policy::Policy;
use super::rules::{Matches, RuleId, RuleKind, Rules};
use super::scorer::features::Features;
use super::scorer::model::{Logits, Query, Scorer};
use super::verdict::{Answer, Context, Verdict};
use crate::text::words::Words;

/// A thread does not keep the memory that a longer query made it grow.
const KEPT_QUERY_BYTES: usize = 1 << 18;
/// A guide with a lower logit on a whole short query is not scored on its halves.
const LEAST_LOGIT: f32 = 1.0;
/// How many words explain a score at most.
const EVIDENCE_WORDS: usize = 5;
/// A word with a smaller share of the best one's logit explains nothing.
const EVIDENCE_SHARE: f32 = 0.15;

/// Gives each class an answer for a query. It is plain data, so that it can be a `static`.
#[derive(Clone, Debug)]
pub struct Router {
    /// The keywords, patterns and `unless` phrases.
    pub rules: Rules,
    /// The linear model.
    pub scorer: Scorer,
    /// By class.
    pub roles: Cow<'static, [Role]>,
    /// Sorted by toolset.
    pub groups: Cow<'static, [Group]>,
    /// Sorted. They are kept so that the model can be made again with an encoder.
    pub examples: Cow<'static, [Example]>,
    /// From 0 to 1: the higher, the less evidence sends a guide.
    pub recall: f32,
}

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

/// The findings of one pass over a query.
#[derive(Default)]
struct Pass {
    features: Features,
    whole: Logits,
    parts: [Logits; 2],
    guides: Vec<ClassId>,
    verdicts: Vec<Verdict>,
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
        let is_excluded = &|class| {
            (context.is_excluded)(class) || hides && matches.hiding().any(|it| it == class)
        };
        let mut outcome = self.pass(
            query,
            words,
            hits,
            Context {
                is_excluded,
                ..context
            },
            pass,
        );
        let (text, hidden_words, hidden_pass) = hidden;
        for class in matches.hiding() {
            matches.hide(class, query, text);
            hidden_words.read(text);
            outcome = outcome.and(self.pass(text, hidden_words, hits, context, hidden_pass));
            pass.verdicts[class.index()] = hidden_pass.verdicts[class.index()];
        }
        let mut has_hit = false;
        for &(class, _) in hits.iter().filter(|hit| !(context.is_excluded)(hit.0)) {
            pass.verdicts[class.index()].answer = Answer::Send;
            has_hit = true;
        }
        let query = Query {
            text: query,
            words,
            features: &pass.features,
        };
        !has_hit && (outcome.is_err() || !hides && self.cannot_read(query))
    }

    /// Pasted text may be in any language, as long as the request beside it can be read.
    fn cannot_read(&self, query: Query) -> bool {
        let cannot_read = |run: &_| self.scorer.cannot_read(query, run);
        cannot_read(&(0..query.words.len()))
            && match Parts::of(query.words) {
                Parts::Ends(ends) => ends.iter().all(cannot_read),
                _ => true,
            }
    }

    fn pass(
        &self,
        text: &str,
        words: &Words,
        hits: &[(ClassId, RuleId)],
        context: Context,
        pass: &mut Pass,
    ) -> Result<(), EncoderError> {
        let Pass {
            features,
            whole,
            parts: of_parts,
            guides,
            verdicts,
        } = pass;
        self.scorer.read(words, &read_runs(words), features);
        let (query, parts) = (
            Query {
                text,
                words,
                features,
            },
            Parts::of(words),
        );
        let mut outcome = self.scorer.score(query, &(0..words.len()), |_| true, whole);

        let is_guide =
            |class: ClassId| matches!(self.roles[class.index()], Role::Intent | Role::Skill { .. });
        verdicts.clear();
        verdicts.extend(
            (0..self.roles.len())
                .map(ClassId::new)
                .map(|class| Verdict {
                    class,
                    hits: 0,
                    logit: if is_guide(class) {
                        whole.of_guide(class)
                    } else {
                        whole.of(class)
                    },
                    answer: Answer::Pass,
                }),
        );
        hits.iter()
            .for_each(|hit| verdicts[hit.0.index()].hits += 1);

        let is_long = matches!(parts, Parts::Ends(_));
        let is_likely =
            |verdict: &Verdict| is_long || verdict.hits > 0 || verdict.logit >= LEAST_LOGIT;
        guides.clear();
        let likely = verdicts
            .iter()
            .filter(|it| is_likely(it))
            .map(|it| it.class);
        guides.extend(likely.filter(|&class| is_guide(class) && !(context.is_excluded)(class)));
        let parts = if guides.is_empty() { Parts::One } else { parts };
        for (run, logits) in parts.runs().iter().zip(&mut *of_parts) {
            let is_wanted = |class: ClassId| is_likely(&verdicts[class.index()]) && is_guide(class);
            outcome = outcome.and(self.scorer.score(query, run, is_wanted, logits));
        }
        let mut policy = Policy {
            roles: &self.roles,
            groups: &self.groups,
            leniency: 2.0 * self.recall - 1.0,
            context,
            is_small_talk: features.is_small_talk(),
            unknown_share: self
                .scorer
                .vectors
                .map_or(0.0, |_| features.unknown_share()),
            verdicts,
            guides,
        };
        policy.judge(whole, &parts, of_parts);
        outcome
    }
}

impl Routing<'_> {
    /// The classes that got this answer, with their scores, in no order.
    pub fn answered(&self, wanted: Answer) -> impl Iterator<Item = (ClassId, f32)> {
        let verdicts = self.scratch.pass.verdicts.iter();
        let verdicts = verdicts.filter(move |verdict| verdict.answer == wanted);
        verdicts.map(|verdict| (verdict.class, verdict.score()))
    }

    /// Whether no rule hit and the scorer could not read the query.
    pub fn is_unreadable(&self) -> bool {
        self.is_unreadable
    }

    /// Every class with some evidence, best first, with its score and its answer.
    pub fn ranked(&self) -> Vec<(ClassId, f32, Answer)> {
        let verdicts = self.scratch.pass.verdicts.iter();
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
