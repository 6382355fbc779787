//! How the classes stand on one query, and which of them are worth the policy's look.

use super::class::{ClassId, Role};
use super::groups::Group;
use super::rules::RuleId;
use super::scorer::model::Logits;
use super::verdict::{Answer, Context, Verdict};

/// The policy looks at this many guides, and as many tools.
const CANDIDATES: usize = 12;

/// The next query reuses the memory.
#[derive(Default)]
pub(super) struct Ranking {
    /// By class. At first each has its hits, its logit, and `Pass`.
    pub verdicts: Vec<Verdict>,
    /// The best intents and skills that can be sent, best first, and the same for tools.
    pub guides: Vec<ClassId>,
    pub tools: Vec<ClassId>,
    /// The highest logit of an intent...
    pub intent: f32,
    /// ...and of an excluded intent or skill.
    pub excluded: f32,
}

impl Ranking {
    /// Gives each class its hits, and its highest logit on any of the parts of a query.
    pub fn score(&mut self, roles: &[Role], parts: &[Logits], hits: &[(ClassId, RuleId)]) {
        let verdict = |(index, logit)| Verdict {
            class: ClassId::new(index),
            hits: 0,
            logit,
            answer: Answer::Pass,
        };
        self.verdicts.clear();
        (self.verdicts).extend(parts[0].in_roles(roles).enumerate().map(verdict));
        for logits in &parts[1..] {
            for (verdict, logit) in self.verdicts.iter_mut().zip(logits.in_roles(roles)) {
                verdict.logit = verdict.logit.max(logit);
            }
        }
        for (class, _) in hits {
            self.verdicts[class.index()].hits += 1;
        }
    }

    /// Finds the candidates among the classes that have a hit, or the least logit for their kind.
    pub fn choose(
        &mut self,
        roles: &[Role],
        [least_guide, least_tool]: [f32; 2],
        is_hidden: impl Fn(ClassId) -> bool,
        context: Context,
    ) {
        self.guides.clear();
        self.tools.clear();
        (self.intent, self.excluded) = (0.0, 0.0);
        for (new, role) in self.verdicts.iter().zip(roles) {
            let is_guide = matches!(role, Role::Intent | Role::Skill { .. });
            let least = if is_guide { least_guide } else { least_tool };
            if new.logit < least && new.hits == 0 || *role == Role::Toolset {
                continue;
            }
            let candidates = if is_guide {
                &mut self.guides
            } else {
                &mut self.tools
            };
            let is_ahead = |class: &ClassId| {
                let Verdict { hits, logit, .. } = self.verdicts[class.index()];
                hits > new.hits || hits == new.hits && logit >= new.logit
            };
            if candidates.get(CANDIDATES - 1).is_some_and(is_ahead) || is_hidden(new.class) {
                continue;
            }
            if !(context.is_excluded)(new.class) {
                candidates.truncate(CANDIDATES - 1);
                candidates.insert(candidates.partition_point(is_ahead), new.class);
                if *role == Role::Intent {
                    self.intent = self.intent.max(new.logit);
                }
            } else if is_guide {
                self.excluded = self.excluded.max(new.logit);
            }
        }
    }

    #[inline]
    pub fn get(&self, class: ClassId) -> Verdict {
        self.verdicts[class.index()]
    }

    /// Whether a class has no answer yet, and at least this logit.
    #[inline]
    pub fn is_open(&self, class: ClassId, least: f32) -> bool {
        let Verdict { logit, answer, .. } = self.get(class);
        logit >= least && answer == Answer::Pass
    }

    #[inline]
    pub fn answer(&mut self, class: ClassId, answer: Answer) {
        self.verdicts[class.index()].answer = answer;
    }

    /// Sends a class, and ranks it by at least this logit.
    pub fn send(&mut self, class: ClassId, logit: f32) {
        let verdict = &mut self.verdicts[class.index()];
        (verdict.logit, verdict.answer) = (verdict.logit.max(logit), Answer::Send);
    }

    /// Returns its size.
    pub fn send_group(&mut self, group: &Group) -> u64 {
        (group.tools.iter()).for_each(|&tool| self.answer(tool, Answer::Send));
        group.bytes
    }

    /// The two best groups, in order. One's logit is the mean of its two best tools, since a task
    /// that fits a group fits several of them. A toolset's own logit counts for its best group.
    pub fn leading_groups<'g>(&self, groups: &'g [Group], context: Context) -> Two<&'g Group> {
        let mut leaders = [None; 2];
        for groups in groups.chunk_by(|a, b| a.toolset == b.toolset) {
            let mut own = [None; 2];
            for group in groups {
                let (mut first, mut second) = (f32::MIN, f32::MIN);
                for logit in group.tools.iter().map(|&tool| self.get(tool).logit) {
                    if logit > second {
                        (first, second) = (first.max(logit), first.min(logit));
                    }
                }
                if !group.tools.iter().all(|&it| (context.is_excluded)(it)) {
                    let second = if group.tools.len() > 1 { second } else { first };
                    keep_two(&mut own, (group, (first + second) / 2.0));
                }
            }
            if let Some((group, logit)) = &mut own[0] {
                *logit = logit.max(self.get(group.toolset).logit);
            }
            (own.into_iter().flatten()).for_each(|group| keep_two(&mut leaders, group));
        }
        leaders
    }
}

/// The best and the second best, with their logits.
type Two<T> = [Option<(T, f32)>; 2];

#[inline]
fn keep_two<T: Copy>(two: &mut Two<T>, next: (T, f32)) {
    let beats = |kept: Option<(T, f32)>| kept.is_none_or(|kept| next.1 > kept.1);
    if beats(two[0]) {
        *two = [Some(next), two[0]];
    } else if beats(two[1]) {
        two[1] = Some(next);
    }
}

/// The first of the classes with the highest logit.
#[inline]
pub(super) fn best(
    classes: impl Iterator<Item = ClassId>,
    logit: impl Fn(ClassId) -> f32,
) -> Option<(ClassId, f32)> {
    let scored = classes.map(|class| (class, logit(class)));
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best })
}
