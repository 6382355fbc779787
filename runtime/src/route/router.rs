//! Routes a query: rules first, then the learned model.

use std::borrow::Cow;
use std::cell::Cell;

use super::class::ClassId;
use super::rules::{Matches, RuleKind, Rules};
use crate::learned::{self, Model, Verdict};
use crate::text::normalize::{normalize, normalize_into};

/// A thread keeps no more than this of a buffer that one long query made it grow.
const KEPT_BYTES: usize = 1 << 18;

/// Where a query stands, which decides what a missed or a needless unit costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// A request on its own.
    Request,
    /// A turn of a conversation that has no task yet.
    Opening,
    /// A later turn, which most often goes on with the same subject.
    FollowUp,
    /// The model has asked `load_guide` for this.
    Search,
}

/// What is known about a query besides its text.
pub struct Context<'a> {
    pub stance: Stance,
    /// Whether the conversation has all that a class brings.
    pub is_present: &'a dyn Fn(ClassId) -> bool,
    pub is_excluded: &'a dyn Fn(ClassId) -> bool,
}

/// What to do with the units of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Send,
    Mention,
    Pass,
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

#[derive(Clone, Debug)]
pub struct Router {
    pub rules: Rules,
    pub intents: u32,
    pub none_examples: u32,
    pub recall: f32,
    pub example_weights: Cow<'static, [u8]>,
    pub guide_weights: Cow<'static, [u8]>,
}

/// Each thread's working memory, so that a warm request allocates nothing.
#[derive(Default)]
struct Scratch {
    normal: String,
    hidden: String,
    matches: Matches,
    has_hit: Vec<bool>,
    is_present: Vec<bool>,
    model: learned::Scratch,
    verdicts: Vec<Verdict>,
    hidden_verdicts: Vec<Verdict>,
}

thread_local! {
    static IDLE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The findings on one query.
pub struct Routing<'a> {
    query: &'a str,
    scratch: &'a mut Scratch,
}

impl Router {
    fn model(&self) -> Model<'_> {
        Model {
            intents: self.intents,
            none_examples: self.none_examples,
            recall: self.recall,
            example_weights: &self.example_weights,
            guide_weights: &self.guide_weights,
        }
    }

    /// Judges every class, and lets `read` see the result.
    #[inline]
    pub fn route<T>(
        &self,
        query: &str,
        context: &Context,
        read: impl FnOnce(&mut Routing) -> T,
    ) -> T {
        let mut scratch = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        self.judge(query, context, &mut scratch);
        let result = read(&mut Routing {
            query,
            scratch: &mut scratch,
        });
        if scratch.normal.capacity() <= KEPT_BYTES {
            let _ = IDLE.try_with(|idle| idle.set(Some(scratch)));
        }
        result
    }

    fn judge(&self, query: &str, context: &Context, scratch: &mut Scratch) {
        let Scratch {
            normal,
            hidden,
            matches,
            has_hit,
            is_present,
            model,
            verdicts,
            hidden_verdicts,
        } = scratch;
        normalize_into(query, normal);
        self.rules.find(query, matches);
        has_hit.clear();
        has_hit.resize(self.intents as usize, false);
        matches
            .hits()
            .iter()
            .for_each(|hit| has_hit[hit.0.index()] = true);
        is_present.clear();
        is_present.extend((0..self.intents).map(ClassId).map(context.is_present));
        let stance = match context.stance {
            Stance::Request | Stance::Search => learned::Stance::Request,
            Stance::Opening => learned::Stance::Opening,
            Stance::FollowUp => learned::Stance::FollowUp,
        };
        let known = learned::Context {
            stance,
            hit: has_hit,
            present: is_present,
        };
        self.model().judge(normal, &known, model, verdicts);
        for class in matches.hiding() {
            matches.hide(class, query, hidden);
            normalize_into(hidden, normal);
            self.model().judge(normal, &known, model, hidden_verdicts);
            verdicts[class.index()] = hidden_verdicts[class.index()];
        }
        // A learned score is below 1, so any hit ranks ahead of it.
        for (class, _) in matches.hits() {
            verdicts[class.index()].score += 1.0;
            verdicts[class.index()].selected = true;
        }
        for (class, verdict) in (0..).map(ClassId).zip(verdicts) {
            verdict.selected = verdict.selected && !(context.is_excluded)(class);
        }
    }
}

fn answer(verdict: &Verdict) -> Answer {
    if verdict.selected {
        Answer::Send
    } else {
        Answer::Pass
    }
}

impl Routing<'_> {
    /// The classes that got this answer, with their scores, in no order.
    pub fn answered(&self, wanted: Answer) -> impl Iterator<Item = (ClassId, f32)> {
        let verdicts = (0..).map(ClassId).zip(&self.scratch.verdicts);
        verdicts.filter_map(move |(class, verdict)| {
            (answer(verdict) == wanted).then_some((class, verdict.score))
        })
    }

    /// The learned model takes every query for readable.
    pub fn is_unreadable(&self) -> bool {
        false
    }

    /// Every class with some evidence, best first, with its score and its answer.
    pub fn ranked(&self) -> Vec<(ClassId, f32, Answer)> {
        let verdicts = (0..).map(ClassId).zip(&self.scratch.verdicts);
        let mut ranked: Vec<_> = verdicts
            .map(|(class, it)| (class, it.score, answer(it)))
            .collect();
        ranked.retain(|class| class.1 > 0.0);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// Every class with some evidence, best first.
    pub fn explain<'t>(&mut self, router: &'t Router) -> Vec<Evidence<'t>> {
        let Scratch {
            verdicts,
            matches,
            hidden,
            ..
        } = &mut *self.scratch;
        let mut ranked: Vec<_> = (0..).map(ClassId).zip(verdicts.iter()).collect();
        ranked.retain(|(_, verdict)| verdict.selected || verdict.score > 0.0);
        ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let explain = |(rank, (class, verdict)): (usize, (ClassId, &Verdict))| {
            let rules = matches
                .hits()
                .iter()
                .filter(|hit| hit.0 == class)
                .map(|hit| router.rules.get(hit.1));
            let texts = |is_pattern| {
                rules
                    .clone()
                    .filter(|rule| (rule.kind == RuleKind::Pattern) == is_pattern)
                    .map(|rule| &*rule.text)
                    .collect()
            };
            let mut words = Vec::new();
            if (verdict.selected || rank == 0) && verdict.score.fract() > 0.0 {
                matches.hide(class, self.query, hidden);
                words = router.model().evidence(&normalize(hidden), class.index());
            }
            Evidence {
                class,
                score: verdict.score,
                answer: answer(verdict),
                keywords: texts(false),
                patterns: texts(true),
                words,
            }
        };
        ranked.into_iter().enumerate().map(explain).collect()
    }
}
