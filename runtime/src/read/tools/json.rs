//! The values of a [`Compact`] text.

use std::ops::Range;

use smallvec::SmallVec;

use super::compact::{Compact, Flaw, NESTING, Node};

#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    all: &'a Compact,
    node: &'a Node,
    index: u32,
}

impl<'a> Json<'a> {
    /// The values that stand in no other.
    pub fn roots(all: &'a Compact) -> impl Iterator<Item = Self> {
        Self::among(all, 0..all.nodes.len() as u32)
    }

    fn among(all: &'a Compact, mut nodes: Range<u32>) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let index = nodes.next()?;
            let node = &all.nodes[index as usize];
            nodes.start = node.after;
            Some(Self { all, node, index })
        })
    }

    /// The items of an array, or the keys and values of an object in turn.
    pub fn items(self) -> impl Iterator<Item = Self> {
        Self::among(self.all, self.index + 1..self.node.after)
    }

    pub fn text(self) -> &'a str {
        &self.all.text[self.node.text.start as usize..self.node.text.end as usize]
    }

    pub fn span(self) -> Range<usize> {
        self.node.source.start as usize..self.node.source.end as usize
    }

    pub fn string(self) -> Option<String> {
        match self.text().strip_prefix('"')?.strip_suffix('"')? {
            inner if inner.contains('\\') => serde_json::from_str(self.text()).ok(),
            inner => Some(inner.to_owned()),
        }
    }

    pub fn object(self) -> Option<Object<'a>> {
        self.text().strip_prefix('{')?;
        let (mut items, mut members) = (self.items(), SmallVec::new());
        while let Some((key, value)) = items.next().map(Self::text).zip(items.next()) {
            if value.text() != "null" {
                members.push((&key[1..key.len() - 1], value));
            }
        }
        Some(Object(members))
    }

    /// Why this could not be sent, though it is valid JSON.
    pub fn flaw(self) -> Option<String> {
        let (flaws, source) = (&self.all.flaws, &self.node.source);
        let next = flaws.get(flaws.partition_point(|flaw| flaw.0 < source.start));
        Some(match next.filter(|flaw| flaw.0 < source.end)?.1 {
            Flaw::HalfCharacter => "a `\\u` escape is half of a character".to_owned(),
            Flaw::HugeNumber => "a number is too large".to_owned(),
            Flaw::TooDeep => format!("it is nested over the limit of {NESTING} levels"),
        })
    }
}

/// The members of an object in their order, without those that are `null`. Keys keep their escapes.
pub(super) struct Object<'a>(pub SmallVec<[(&'a str, Json<'a>); 6]>);

impl<'a> Object<'a> {
    /// Of two members with one key the last counts, as in most parsers.
    #[inline]
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.0
            .iter()
            .rfind(|member| member.0 == key)
            .map(|member| member.1)
    }

    #[inline]
    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    #[inline]
    pub fn take(&mut self, key: &str) -> Option<Json<'a>> {
        let value = self.get(key)?;
        self.0.retain(|member| member.0 != key);
        Some(value)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.string()
    }
}

/// An object of these members, or nothing if there are none.
pub(super) fn object_of(members: &[(&str, Json)]) -> String {
    let length = |(key, value): &(&str, Json)| key.len() + value.text().len() + "{\"\":}".len();
    let mut out = String::with_capacity(members.iter().map(length).sum());
    for (index, (key, value)) in members.iter().enumerate() {
        let (open, is_last) = (
            if index == 0 { "{\"" } else { "\"" },
            index + 1 == members.len(),
        );
        out.extend([
            open,
            key,
            "\":",
            value.text(),
            if is_last { "}" } else { "," },
        ]);
    }
    out
}
