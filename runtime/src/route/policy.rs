//! Turns logits into answers.

use super::class::{ClassId, Role};
use super::groups::Group;
use super::ranking::{Ranking, best};
use super::scorer::model::Logits;
use super::verdict::{Answer, Context, Stance};

/// The parameters that are fitted. All are in logits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    /// What the best guide, the best group of tools or a mention needs.
    pub threshold: f32,
    /// What a rival of the best guide needs.
    pub floor: f32,
    /// How far behind the best a rival may be in a request...
    pub reach: f32,
    /// ...and in a conversation, where what is sent stays, and `load_guide` makes up for a miss.
    pub turn_reach: f32,
    /// What a second request in the same query needs, or a tool without its group.
    pub second: f32,
    /// What a guide needs on small talk, beside a keyword hit, and after a conversation's first
    /// task, which most turns go on with...
    pub sure: f32,
    /// ...and how far it must then be ahead of those that are chosen.
    pub lead: f32,
}

// These are set by hand.

/// The share of the reach that is left with an encoder, whose cosines lie closer together.
const ENCODER_REACH: f32 = 0.4;
/// The share of a threshold that is waived when no word has a vector, as logits are then lower.
const UNKNOWN_RELIEF: f32 = 0.6;
/// A skill of up to this size, about 450 tokens, is sent as readily as an intent.
const SMALL_BYTES: f32 = 2_000.0;
/// How much more than the threshold a very large skill needs.
const SIZE_PENALTY: f32 = 13.0;
/// How many skills are mentioned at most, and how many tools come without their group.
const SHORTLIST: usize = 5;
/// What one query's tools may add up to, if they are more than one group: about 4,400 tokens.
const TOOL_BYTES: u64 = 19_000;

impl Policy {
    /// What `benches/routing` fits.
    pub const FITTED: Self = Self {
        threshold: 2.7,
        floor: 1.0,
        reach: 3.2,
        turn_reach: 1.1,
        second: 4.2,
        sure: 4.7,
        lead: 4.0,
    };

    /// From 0 to 1, with 0.5 for no change: the higher, the less evidence is needed.
    pub fn with_recall(self, recall: f32) -> Self {
        let (needed, reached) = (1.5 - recall, 2.0 * recall);
        Self {
            threshold: self.threshold * needed,
            floor: self.floor * needed,
            reach: self.reach * reached,
            turn_reach: self.turn_reach * reached,
            second: self.second * needed,
            sure: self.sure * needed,
            lead: self.lead,
        }
    }

    /// What a class needs beside one of this logit, which the query is more likely about.
    fn beside(&self, logit: f32) -> f32 {
        (logit - self.reach).min(self.sure)
    }
}

/// Applies the policy to one query.
pub(super) struct Judge<'a> {
    pub policy: &'a Policy,
    pub roles: &'a [Role],
    pub groups: &'a [Group],
    pub context: Context<'a>,
    pub has_encoder: bool,
    pub is_small_talk: bool,
    /// The share of the query's words that the vectors lack.
    pub unknown_share: f32,
    pub ranking: &'a mut Ranking,
}

impl Judge<'_> {
    /// What a guide needs to be a candidate at all, and what a tool needs on its own.
    pub fn floors(&self) -> [f32; 2] {
        let policy = self.policy;
        [self.relieved(policy.floor), policy.second.min(policy.sure)]
    }

    /// Whether a part of the query may hold a further request. Such a class has about half its
    /// logit on the whole query, or more.
    pub fn may_have_second(&self) -> bool {
        // In a later turn, the first request is that of an earlier one.
        let first = usize::from(self.context.stance != Stance::FollowUp);
        let mut others = self
            .ranking
            .guides
            .iter()
            .skip(first)
            .map(|&it| self.ranking.get(it));
        others.any(|it| it.hits == 0 && it.logit >= self.policy.second / 2.0)
    }

    fn relieved(&self, threshold: f32) -> f32 {
        threshold * (1.0 - UNKNOWN_RELIEF * self.unknown_share)
    }

    /// Each of `requests` may be the request, and each of `others` may add a second one.
    pub fn judge(&mut self, requests: &[Logits], others: &[Logits]) {
        if self.context.stance == Stance::Search {
            return self.answer_search();
        }
        // The subject may be known already, from a keyword or from earlier turns, or there is none.
        let has_hit =
            (self.ranking.guides.first()).is_some_and(|&it| self.ranking.get(it).hits > 0);
        let is_settled = has_hit || self.context.stance == Stance::FollowUp || self.is_small_talk;
        let mut leader = None;
        for logits in requests {
            let winner = match is_settled {
                true => self.judge_addition(logits, true, None),
                false => self.judge_request(logits),
            };
            let winners = leader.into_iter().chain(winner);
            leader = best(winners, |class| self.ranking.get(class).logit).map(|it| it.0);
        }
        let must_be_sure = is_settled || self.context.stance == Stance::Opening;
        for logits in others {
            self.judge_addition(logits, must_be_sure, leader);
        }
        if !self.is_small_talk {
            self.mention_skills();
        }
        if !self.groups.is_empty() {
            self.choose_tools(has_hit || self.is_small_talk);
        }
    }

    /// Sends the best guide and its close rivals, and returns the best.
    fn judge_request(&mut self, logits: &Logits) -> Option<ClassId> {
        let (policy, least) = (self.policy, self.policy.beside(self.ranking.excluded));
        let (winner, logit) =
            self.best_sendable(logits, least.max(self.relieved(policy.threshold)))?;
        let reach = match self.context.stance {
            Stance::Request if self.has_encoder => policy.reach * ENCODER_REACH,
            Stance::Request => policy.reach,
            _ => policy.turn_reach,
        };
        let least = least.max(self.relieved(policy.floor)).max(logit - reach);
        for at in 0..self.ranking.guides.len() {
            let class = self.ranking.guides[at];
            let logit = self.logit(class, logits);
            if class == winner || logit >= least && self.excess(class) == 0.0 {
                self.ranking.send(class, logit);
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
            true => (self.policy.sure, self.policy.lead),
            false => (self.policy.second, 0.0),
        };
        let (winner, logit) = self.best_sendable(logits, threshold)?;
        let is_close = |class| class != winner && self.logit(class, logits) > logit - lead;
        let is_chosen = |class| {
            Some(class) == leader
                || self.ranking.get(class).hits > 0
                || (self.context.is_present)(class)
        };
        let mut guides = self.ranking.guides.iter();
        if Some(winner) == leader || guides.any(|&it| is_close(it) && is_chosen(it)) {
            return None;
        }
        // A second request ranks right behind the first, ahead of the first's rivals.
        let rank = leader.map_or(logit, |it| self.ranking.get(it).logit * 0.99);
        self.ranking.send(winner, rank);
        Some(winner)
    }

    /// The best guide that clears the threshold for its size. A large skill must be the best of all.
    fn best_sendable(&self, logits: &Logits, threshold: f32) -> Option<(ClassId, f32)> {
        let guides = self.ranking.guides.iter().copied();
        let logit = |class| self.logit(class, logits);
        let clears = |&(class, logit): &_| logit >= threshold + self.excess(class) * SIZE_PENALTY;
        let small = guides.clone().filter(|&class| self.excess(class) == 0.0);
        (best(guides, logit).filter(clears)).or_else(|| best(small, logit).filter(clears))
    }

    #[inline]
    fn logit(&self, class: ClassId, logits: &Logits) -> f32 {
        logits.in_role(class, self.roles[class.index()])
    }

    /// The share of a skill that is past the size of a small one.
    #[inline]
    fn excess(&self, class: ClassId) -> f32 {
        (1.0 - SMALL_BYTES / self.roles[class.index()].bytes() as f32).max(0.0)
    }

    fn mention_skills(&mut self) {
        let (policy, ranking) = (self.policy, &mut *self.ranking);
        let least = policy
            .threshold
            .max(policy.beside(ranking.intent.max(ranking.excluded)));
        let mut left = SHORTLIST;
        for at in 0..ranking.guides.len() {
            let class = ranking.guides[at];
            let is_skill = self.roles[class.index()] != Role::Intent;
            if left > 0
                && is_skill
                && ranking.is_open(class, least)
                && !(self.context.is_present)(class)
            {
                ranking.answer(class, Answer::Mention);
                left -= 1;
            }
        }
    }

    /// Sends the best group, the few best tools wherever they are, and a close second group.
    fn choose_tools(&mut self, must_be_sure: bool) {
        let (policy, context, ranking) = (self.policy, self.context, &mut *self.ranking);
        for groups in self.groups.chunk_by(|a, b| a.toolset == b.toolset) {
            if ranking.get(groups[0].toolset).hits > 0 {
                ranking.leading_groups(groups, context)[0].map(|it| ranking.send_group(it.0));
            }
        }
        let top = |classes: &[ClassId]| classes.first().map_or(0.0, |&it| ranking.get(it).logit);
        let guide = top(&ranking.guides).max(ranking.excluded);
        let least = match context.stance {
            _ if must_be_sure => policy.sure,
            Stance::FollowUp => policy.second.max(policy.beside(guide)),
            _ => policy.threshold.max(policy.beside(guide)),
        };
        let (best, is_new) = (top(&ranking.tools), |&tool: &_| !(context.is_present)(tool));
        let [leader, next] = ranking.leading_groups(self.groups, context);
        let leader =
            leader.filter(|(group, logit)| *logit >= least && group.tools.iter().any(is_new));

        // A list of tools that grows empties a cache, so later tools come by the group, not one by one.
        if leader.is_none() && context.stance == Stance::FollowUp {
            let least = least.max(best - policy.turn_reach);
            let tool = ranking.tools.iter().copied().find(is_new);
            let tool = tool.filter(|&tool| ranking.is_open(tool, least));
            let group =
                tool.and_then(|tool| self.groups.iter().find(|it| it.tools.contains(&tool)));
            group.map(|group| ranking.send_group(group));
            return;
        }
        let mut bytes = leader.map_or(0, |(group, _)| ranking.send_group(group));
        let (least, mut left) = (least.max(policy.second).max(best - policy.reach), SHORTLIST);
        for at in 0..ranking.tools.len() {
            let tool = ranking.tools[at];
            let size = self.roles[tool.index()].bytes();
            if left > 0
                && ranking.is_open(tool, least)
                && (bytes == 0 || bytes + size <= TOOL_BYTES)
            {
                ranking.answer(tool, Answer::Send);
                (bytes, left) = (bytes + size, left - 1);
            }
        }
        if let (Some((_, logit)), Some((next, next_logit))) = (leader, next)
            && next_logit >= logit - policy.turn_reach
            && bytes + next.bytes <= TOOL_BYTES
        {
            ranking.send_group(next);
        }
    }

    /// Sends the best class, with its group if it is a tool or a toolset, and mentions the next ones.
    fn answer_search(&mut self) {
        let (context, ranking) = (self.context, &mut *self.ranking);
        for place in 0..=SHORTLIST {
            let classes = (0..self.roles.len()).map(ClassId::new);
            let is_open =
                |&it: &_| ranking.is_open(it, self.policy.threshold) && !(context.is_excluded)(it);
            let Some((class, _)) = best(classes.filter(is_open), |it| ranking.get(it).score())
            else {
                return;
            };
            ranking.answer(
                class,
                if place == 0 {
                    Answer::Send
                } else {
                    Answer::Mention
                },
            );
            let is_own = |it: &Group| it.toolset == class || it.tools.contains(&class);
            if place == 0
                && let Some(own) = self
                    .groups
                    .chunk_by(|a, b| is_own(a) == is_own(b))
                    .find(|it| is_own(&it[0]))
            {
                ranking.leading_groups(own, context)[0].map(|it| ranking.send_group(it.0));
            }
        }
    }
}
