//! Turns logits into answers. `scripts/fit_policy.py` fits the threshold and the reach of a
//! request, and checks them on a corpus that they were not fitted on.

use std::slice;

use super::class::{ClassId, Role};
use super::groups::Group;
use super::parts::Parts;
use super::scorer::model::Logits;
use super::verdict::{Answer, Context, Stance, Verdict};

/// The logit that the best guide, group of tools or mention needs.
const THRESHOLD: f32 = 3.1;
/// How far behind the best a rival may be, in a request...
const REACH: f32 = 3.35;
/// ...and in a conversation, where what is sent stays, and `load_guide` makes up for a miss.
const TURN_REACH: f32 = 1.0;
/// The logit that a second request in the same query needs...
const SECOND_THRESHOLD: f32 = 4.2;
/// ...and how far it must be ahead of the first.
const LEAD: f32 = 1.3;
/// The logit that a guide needs beside a keyword hit, or after a conversation's first task, which
/// most turns go on with. It must also be out of the reach of those that are chosen.
const SURE_THRESHOLD: f32 = 7.2;
/// The logit that a guide needs on a query of common words only, such as a greeting.
const SMALL_TALK_THRESHOLD: f32 = 6.0;
/// The share of the threshold that is waived when no word has a vector, as logits are then lower.
const UNKNOWN_RELIEF: f32 = 0.6;

/// A skill of up to this size is sent as readily as an intent.
const SMALL_BYTES: f32 = 2_000.0;
/// How much more than the threshold a very large skill needs.
const SIZE_PENALTY: f32 = 13.0;
/// How many skills are mentioned at most, and how many tools come without their group.
const SHORTLIST: usize = 5;
/// What one query's tools may add up to, if they are more than one group: about 4,400 tokens.
const TOOL_BYTES: u64 = 19_000;

/// Judges one query.
pub(super) struct Policy<'a> {
    pub roles: &'a [Role],
    pub groups: &'a [Group],
    /// From -1 to 1: the higher, the less evidence sends a guide.
    pub leniency: f32,
    pub context: Context<'a>,
    pub is_small_talk: bool,
    /// The share of the query's words that the vectors lack.
    pub unknown_share: f32,
    /// By class. At first each has its hits, its logit on the whole query, and `Pass`.
    pub verdicts: &'a mut [Verdict],
    /// The intents and skills that are worth a look, and not excluded.
    pub guides: &'a [ClassId],
}

impl Policy<'_> {
    pub fn judge(&mut self, whole: &Logits, parts: &Parts, of_parts: &[Logits; 2]) {
        if self.context.stance == Stance::Search {
            return self.answer_search(whole);
        }
        let has_hit = self
            .guides
            .iter()
            .any(|&class| self.verdict(class).hits > 0);
        let is_settled = has_hit || self.context.stance == Stance::FollowUp;
        let (requests, others) = match parts {
            Parts::One => (slice::from_ref(whole), &[][..]),
            Parts::Halves(_) => (slice::from_ref(whole), &of_parts[..]),
            Parts::Ends(_) => (&of_parts[..], slice::from_ref(whole)),
        };
        let mut leader = None;
        for logits in requests {
            let winner = match is_settled || self.is_small_talk {
                true => self.judge_addition(logits, is_settled, None),
                false => self.judge_request(logits),
            };
            let winners = leader.into_iter().chain(winner);
            leader = best(winners, |class| self.verdict(class).logit).map(|it| it.0);
        }
        for logits in others {
            let must_be_sure = is_settled || self.context.stance == Stance::Opening;
            self.judge_addition(logits, must_be_sure, leader);
        }
        if !self.is_small_talk {
            self.mention_skills();
        }
        if !self.groups.is_empty() {
            // A query that is plainly about a guide is hardly about a tool that is far behind it.
            let rival = leader.map_or(0.0, |class| whole.of_guide(class)) - REACH;
            let least = if has_hit || self.is_small_talk {
                SURE_THRESHOLD
            } else {
                THRESHOLD
            };
            self.choose_tools(whole, least.max(rival));
        }
    }

    /// Sends the best guide and its close rivals, and returns the best.
    fn judge_request(&mut self, logits: &Logits) -> Option<ClassId> {
        let threshold = THRESHOLD * (1.0 - UNKNOWN_RELIEF * self.unknown_share);
        let (winner, logit) = self.best_sendable(logits, threshold)?;
        let is_request = self.context.stance == Stance::Request;
        let reach = if is_request { REACH } else { TURN_REACH } * (1.0 + self.leniency);
        let least = (logit - reach).max(logit / 4.0);
        for &class in self.guides {
            if class == winner || self.excess(class) == 0.0 && logits.of_guide(class) >= least {
                self.send(class, logits.of_guide(class));
            }
        }
        Some(winner)
    }

    /// Sends the best guide only if it is clearly another matter than those that are chosen.
    fn judge_addition(
        &mut self,
        logits: &Logits,
        must_be_sure: bool,
        leader: Option<ClassId>,
    ) -> Option<ClassId> {
        let (threshold, lead) = match must_be_sure {
            true => (SURE_THRESHOLD, REACH),
            false if self.is_small_talk => (SMALL_TALK_THRESHOLD, LEAD),
            false => (SECOND_THRESHOLD, LEAD),
        };
        let (winner, logit) = self.best_sendable(logits, threshold)?;
        let is_close = |class| class != winner && logits.of_guide(class) > logit - lead;
        let is_chosen = |class| {
            Some(class) == leader
                || self.verdict(class).hits > 0
                || (self.context.is_present)(class)
        };
        if Some(winner) == leader || self.guides.iter().any(|&it| is_close(it) && is_chosen(it)) {
            return None;
        }
        // A second request ranks right behind the first, ahead of the first's rivals.
        self.send(
            winner,
            leader.map_or(logit, |it| self.verdict(it).logit * 0.99),
        );
        Some(winner)
    }

    /// The best guide that clears the threshold for its size. A large skill must be the best of all.
    fn best_sendable(&self, logits: &Logits, threshold: f32) -> Option<(ClassId, f32)> {
        let threshold = threshold * (1.0 - self.leniency / 2.0);
        let (guides, logit) = (self.guides.iter().copied(), |class| logits.of_guide(class));
        let clears = |&(class, logit): &_| logit >= threshold + self.excess(class) * SIZE_PENALTY;
        let small = guides.clone().filter(|&class| self.excess(class) == 0.0);
        (best(guides, logit).filter(clears)).or_else(|| best(small, logit).filter(clears))
    }

    /// The share of a skill that is past the size of a small one.
    #[inline]
    fn excess(&self, class: ClassId) -> f32 {
        match self.roles[class.index()] {
            Role::Skill { bytes } => (1.0 - SMALL_BYTES / bytes as f32).max(0.0),
            _ => 0.0,
        }
    }

    fn mention_skills(&mut self) {
        for _ in 0..SHORTLIST {
            let skills = self.guides.iter().copied().filter(|&class| {
                matches!(self.roles[class.index()], Role::Skill { .. })
                    && self.is_candidate(class, THRESHOLD)
                    && !(self.context.is_present)(class)
            });
            match best(skills, |class| self.verdict(class).logit) {
                Some((class, _)) => self.verdicts[class.index()].answer = Answer::Mention,
                None => return,
            }
        }
    }

    /// Sends the best group, the few best tools wherever they are, and a close second group.
    fn choose_tools(&mut self, logits: &Logits, least: f32) {
        let mut leaders = [None; 2];
        for groups in self.groups.chunk_by(|a, b| a.toolset == b.toolset) {
            let (toolset, mut own) = (self.verdict(groups[0].toolset), [None; 2]);
            let is_on =
                |group: &&Group| !group.tools.iter().all(|&it| (self.context.is_excluded)(it));
            for group in groups.iter().filter(is_on) {
                keep_two(&mut own, (group, group_logit(group, logits)));
            }
            if let Some((group, logit)) = own[0] {
                keep_two(&mut leaders, (group, logit.max(toolset.logit)));
                own[1]
                    .into_iter()
                    .for_each(|next| keep_two(&mut leaders, next));
                if toolset.hits > 0 {
                    self.send_group(group);
                }
            }
        }
        let [first, second] = leaders;
        let first = first.filter(|first| first.1 >= least);
        let mut bytes = first.map_or(0, |(group, _)| self.send_group(group));

        let tools = self.groups.iter().flat_map(|group| &*group.tools).copied();
        let top = best(tools.clone(), |tool| logits.of(tool)).map_or(0.0, |it| it.1);
        let least_alone = least.max(SECOND_THRESHOLD).max(top - REACH);
        for _ in 0..SHORTLIST {
            let others = tools
                .clone()
                .filter(|&tool| self.is_candidate(tool, least_alone));
            let Some((tool, logit)) = best(others, |tool| logits.of(tool)) else {
                break;
            };
            if bytes > 0 && bytes + self.roles[tool.index()].bytes() > TOOL_BYTES {
                break;
            }
            bytes += self.roles[tool.index()].bytes();
            self.send(tool, logit);
        }
        if let (Some((group, logit)), Some((next, next_logit))) = (first, second)
            && next_logit >= logit - LEAD
            && bytes + next.bytes <= TOOL_BYTES
            && !group
                .tools
                .iter()
                .all(|&tool| (self.context.is_present)(tool))
        {
            self.send_group(next);
        }
    }

    /// Sends the best class, with its group if it is a tool or a toolset, and mentions the next ones.
    fn answer_search(&mut self, logits: &Logits) {
        for place in 0..=SHORTLIST {
            let classes = (0..self.verdicts.len()).map(ClassId::new);
            let classes = classes.filter(|&class| self.is_candidate(class, THRESHOLD));
            let Some((class, _)) = best(classes, |class| self.verdict(class).score()) else {
                return;
            };
            self.verdicts[class.index()].answer = Answer::Mention;
            if place == 0 {
                self.verdicts[class.index()].answer = Answer::Send;
                let own = |it: &&Group| it.toolset == class || it.tools.contains(&class);
                let group = best(self.groups.iter().filter(own), |it| group_logit(it, logits));
                group.map(|(group, _)| self.send_group(group));
            }
        }
    }

    #[inline]
    fn verdict(&self, class: ClassId) -> Verdict {
        self.verdicts[class.index()]
    }

    #[inline]
    fn is_candidate(&self, class: ClassId, least: f32) -> bool {
        let Verdict { logit, answer, .. } = self.verdict(class);
        logit >= least && answer == Answer::Pass && !(self.context.is_excluded)(class)
    }

    fn send(&mut self, class: ClassId, logit: f32) {
        let verdict = &mut self.verdicts[class.index()];
        (verdict.logit, verdict.answer) = (verdict.logit.max(logit), Answer::Send);
    }

    /// Returns its size.
    fn send_group(&mut self, group: &Group) -> u64 {
        for &tool in group
            .tools
            .iter()
            .filter(|&&it| !(self.context.is_excluded)(it))
        {
            self.verdicts[tool.index()].answer = Answer::Send;
        }
        group.bytes
    }
}

/// The mean of the two best tools, since a task that fits a group fits several of them.
fn group_logit(group: &Group, logits: &Logits) -> f32 {
    let mut two = [None; 2];
    (group.tools.iter()).for_each(|&tool| keep_two(&mut two, ((), logits.of(tool))));
    let [first, second] = two.map(|it| it.or(two[0]).map_or(0.0, |it| it.1));
    (first + second) / 2.0
}

/// The first of the items with the highest logit.
#[inline]
fn best<T: Copy>(items: impl Iterator<Item = T>, logit: impl Fn(T) -> f32) -> Option<(T, f32)> {
    let scored = items.map(|item| (item, logit(item)));
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best })
}

/// Keeps the two items with the highest logits, in order.
#[inline]
fn keep_two<T: Copy>(two: &mut [Option<(T, f32)>; 2], next: (T, f32)) {
    let beats = |kept: Option<(T, f32)>| kept.is_none_or(|kept| next.1 > kept.1);
    if beats(two[0]) {
        *two = [Some(next), two[0]];
    } else if beats(two[1]) {
        two[1] = Some(next);
    }
}
