//! The items of one slot: its latest list, and the earlier ones that may still be in context.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::seen::{Mark, Position, Seen};

/// Past this many former items, those that are no longer in context are forgotten.
const FORMER_ITEMS: usize = 1000;

/// Enough to know a text again without holding it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Of the start of its first line.
    pub head: Mark,
    pub bytes: usize,
    pub whole: Mark,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let text = text.trim_matches('\n');
        Self::with_digest(text, Mark::of(text))
    }

    pub fn with_digest(text: &str, whole: Mark) -> Self {
        let (head, bytes) = (Self::head(text), text.len());
        Self { head, bytes, whole }
    }

    pub fn head(text: &str) -> Mark {
        let start = &text[..text.floor_char_boundary(48)];
        Mark::of(start.split('\n').next().unwrap_or(start))
    }

    /// Whether `text` starts with these very lines.
    pub fn starts(&self, text: &str) -> bool {
        text.split_at_checked(self.bytes)
            .is_some_and(|(start, rest)| {
                (rest.is_empty() || rest.starts_with('\n')) && Mark::of(start) == self.whole
            })
    }
}

/// An item of the latest list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// As it is sent: escaped, and perhaps trimmed.
    pub text: String,
    pub mark: Mark,
    /// Of the item before it was trimmed.
    pub whole: Mark,
    pub priority: i32,
    /// The number of the list from which on it has been in every list.
    pub since: u32,
    pub tokens: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Former {
    pub fingerprint: Fingerprint,
    /// The number of the last list that had it.
    pub until: u32,
    pub tokens: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Items {
    pub is_untrusted: bool,
    /// How many lists the slot has had.
    pub lists: u32,
    pub latest: Vec<Entry>,
    pub former: BTreeMap<Mark, Former>,
}

impl Items {
    /// An entry for the next list.
    pub fn entry(&self, slot: &str, text: String, priority: i32) -> Entry {
        let mark = Mark::item(slot, &text);
        Entry {
            text,
            mark,
            whole: mark,
            priority,
            since: self.lists.saturating_add(1),
            tokens: 0,
        }
    }

    /// Each entry, and whether it is the model's latest word: it is in context, and no item that it
    /// replaced stands after it.
    pub fn entries<'a>(&'a self, seen: &'a Seen) -> impl Iterator<Item = (&'a Entry, bool)> {
        let sighted = self
            .former
            .iter()
            .filter_map(|(&mark, former)| Some((former.until, seen.at(mark)?)));
        let mut last_by_list: Vec<(u32, Position)> = sighted.collect();
        last_by_list.sort_unstable();
        let mut last = 0;
        for (_, at) in &mut last_by_list {
            last = last.max(*at);
            *at = last;
        }
        self.latest.iter().map(move |entry| {
            let replaced =
                &last_by_list[..last_by_list.partition_point(|former| former.0 < entry.since)];
            let is_last = |at| replaced.last().is_none_or(|former| former.1 <= at);
            (entry, seen.surely_at(entry.mark).is_some_and(is_last))
        })
    }

    pub fn replace(&mut self, list: Vec<Entry>, seen: &Seen) {
        let staying: BTreeSet<Mark> = list.iter().map(|entry| entry.mark).collect();
        for entry in std::mem::replace(&mut self.latest, list) {
            let former = || Former {
                fingerprint: Fingerprint::of(&entry.text),
                until: self.lists,
                tokens: entry.tokens,
            };
            self.former
                .extend((!staying.contains(&entry.mark)).then(|| (entry.mark, former())));
        }
        let is_crowded = self.former.len() > FORMER_ITEMS;
        self.former
            .retain(|mark, _| !staying.contains(mark) && (!is_crowded || seen.at(*mark).is_some()));
        self.lists = self.lists.saturating_add(1);
    }

    /// Makes these texts, each with its priority, the latest list. What is new of it is then owed.
    pub fn set(&mut self, slot: &str, texts: impl IntoIterator<Item = (String, i32)>, seen: &Seen) {
        let earlier: BTreeMap<Mark, &Entry> = self
            .latest
            .iter()
            .map(|entry| (entry.whole, entry))
            .collect();
        let entries = texts
            .into_iter()
            .map(|(text, priority)| self.entry(slot, text, priority));
        let list =
            entries.map(|entry| earlier.get(&entry.mark).map_or(entry, |&same| same.clone()));
        self.replace(list.collect(), seen);
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        self.latest
            .iter()
            .map(|entry| entry.mark)
            .chain(self.former.keys().copied())
    }

    /// The tokens of the slot's late items that are in context.
    pub fn tokens(&self, seen: &Seen) -> usize {
        let latest = self.latest.iter().map(|entry| (entry.mark, entry.tokens));
        let former = self
            .former
            .iter()
            .map(|(&mark, former)| (mark, former.tokens));
        let sizes = latest
            .chain(former)
            .map(|(mark, tokens)| seen.times(mark).saturating_mul(tokens as usize));
        sizes.fold(0, usize::saturating_add)
    }
}
