//! What the router is told beside a query, and what it answers.

use super::class::ClassId;

/// The logit that makes a score of one half.
const HALF_SCORE_LOGIT: f32 = 4.0;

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
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Where it stands.
    pub stance: Stance,
    /// Whether the conversation has all that a class brings.
    pub is_present: &'a dyn Fn(ClassId) -> bool,
    /// Whether a class is switched off.
    pub is_excluded: &'a dyn Fn(ClassId) -> bool,
}

/// What to do with the units of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Send them.
    Send,
    /// Send only the name and the summary.
    Mention,
    /// Leave them out.
    Pass,
}

/// How a class fared.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub class: ClassId,
    /// How many of its keywords and patterns matched.
    pub hits: u32,
    pub logit: f32,
    pub answer: Answer,
}

impl Verdict {
    /// One for each hit, plus a share of one for the logit.
    pub fn score(&self) -> f32 {
        let logit = self.logit.max(0.0);
        self.hits as f32 + logit / (logit + HALF_SCORE_LOGIT)
    }
}
