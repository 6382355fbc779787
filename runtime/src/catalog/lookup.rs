//! The reverse lookup: which guides answer for a tool's name.
//!
//! Clients rename tools on the way, so a name is compared without its case, with all separators
//! alike, and from each place at which a server's prefix could end.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::id::UnitId;
use super::sorted::count_leading;
use crate::text::pattern::{PatternId, PatternSet};

/// No provider takes a name of half this length. It bounds the work on one that a model made up.
const NAME_BYTES: usize = 256;

/// One entry of a guide's `tools`.
#[derive(Clone, Debug)]
pub struct ToolEntry {
    /// In canonical form, and without a final `*`.
    pub stem: Cow<'static, str>,
    pub is_prefix: bool,
    pub guide: UnitId,
    /// Whether a shorter entry gives way to it. One that is not sure to bring its guide hides none.
    pub hides: bool,
    /// What a call's arguments must match.
    pub args: Option<PatternId>,
    /// The nearest earlier entry whose stem is a prefix of this one's.
    pub parent: Option<u32>,
}

impl ToolEntry {
    pub fn new(name: &str, guide: UnitId, is_manual: bool, args: Option<PatternId>) -> Self {
        let stem = name.strip_suffix('*').unwrap_or(name);
        Self {
            stem: stem.chars().map(canonical_char).collect(),
            is_prefix: stem.len() < name.len(),
            guide,
            hides: !is_manual && args.is_none(),
            args,
            parent: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ToolLookup {
    /// Sorted by stem.
    pub entries: Cow<'static, [ToolEntry]>,
    /// The entries that have a `*` before their end.
    pub globs: Cow<'static, [ToolEntry]>,
    /// The patterns of the entries.
    pub args: PatternSet,
}

impl ToolLookup {
    pub fn new(entries: Vec<ToolEntry>, args: PatternSet) -> Self {
        let (globs, mut entries): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|entry| entry.stem.contains('*'));
        // Guides that share a tool rank in source order, and the search walks backwards.
        entries.sort_by(|a, b| (&a.stem, b.guide).cmp(&(&b.stem, a.guide)));
        for id in 1..entries.len() {
            let is_prefix =
                |&other: &u32| entries[id].stem.starts_with(&*entries[other as usize].stem);
            let parent = ancestors(&entries, Some(id as u32 - 1)).find(is_prefix);
            entries[id].parent = parent;
        }
        Self {
            entries: entries.into(),
            globs: globs.into(),
            args,
        }
    }

    /// Calls `found` with each entry that answers for this name. Of the entries that match from the
    /// same place, the longest wins.
    #[inline]
    pub fn for_each_entry<'a>(&'a self, name: &str, mut found: impl FnMut(&'a ToolEntry)) {
        for start in name_starts(name) {
            let name = &name.as_bytes()[start..];
            let canonical = || name.iter().copied().map(canonical_byte);
            let ends_name = |at: usize| at == name.len() || separator(&name[at..]) > 0;
            let after = count_leading(&self.entries, |entry| entry.stem.bytes().le(canonical()));
            let mut longest = 0;
            for id in ancestors(&self.entries, (after as u32).checked_sub(1)) {
                let entry = &self.entries[id as usize];
                let length = entry.stem.len();
                if canonical().take(length).eq(entry.stem.bytes())
                    && (entry.is_prefix || ends_name(length))
                    && (length >= longest || entry.args.is_some())
                {
                    longest = longest.max(if entry.hides { length } else { 0 });
                    found(entry);
                }
            }
            if !self.globs.is_empty() {
                let canonical: SmallVec<[u8; 64]> = canonical().collect();
                let matches = |entry: &&ToolEntry| matches_glob(entry, &canonical, ends_name);
                self.globs.iter().filter(matches).for_each(&mut found);
            }
        }
    }
}

/// An entry, then each earlier one whose stem is a prefix of its own.
fn ancestors(entries: &[ToolEntry], first: Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(first, |&id| entries[id as usize].parent)
}

fn matches_glob(entry: &ToolEntry, name: &[u8], ends_name: impl Fn(usize) -> bool) -> bool {
    let mut literals = entry.stem.as_bytes().split(|&byte| byte == b'*');
    let (first, last) = (
        literals.next().unwrap_or_default(),
        literals.next_back().unwrap_or_default(),
    );
    let middle = literals.try_fold(first.len(), |at, literal| {
        Some(at + memchr::memmem::find(name.get(at..)?, literal)? + literal.len())
    });
    let ends_at = |end: usize| name[..end].ends_with(last) && (entry.is_prefix || ends_name(end));
    name.starts_with(first) && middle.is_some_and(|at| (at + last.len()..=name.len()).any(ends_at))
}

#[inline]
fn canonical_byte(byte: u8) -> u8 {
    // A table saves a quarter of a look-up's instructions.
    static TABLE: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = match byte as u8 {
                b'-' | b'.' | b'/' | b':' => b'_',
                other => other.to_ascii_lowercase(),
            };
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn canonical_char(c: char) -> char {
    u8::try_from(c).map_or(c, |byte| canonical_byte(byte).into())
}

/// The length of the separator between a server and its tool, if `text` starts with one.
#[inline]
fn separator(text: &[u8]) -> usize {
    match text {
        [b'_', b'_', ..] => 2,
        [b'.' | b'/' | b':', ..] => 1,
        _ => 0,
    }
}

/// Where the tool's own name can start: at 0, and after each prefix such as `mcp__pay__`.
#[inline]
pub fn name_starts(name: &str) -> impl Iterator<Item = usize> {
    let bytes = name.as_bytes();
    // Some clients write `mcp_server_tool`, in which any `_` may end the server's name.
    let is_flat = bytes.starts_with(b"mcp_") && !bytes.starts_with(b"mcp__");
    let after_separator = move |(at, &byte): (usize, &u8)| {
        if canonical_byte(byte) != b'_' {
            return None;
        }
        match separator(&bytes[at..]) {
            0 => (is_flat && byte == b'_').then_some(at + 1),
            length => Some(at + length),
        }
    };
    let read = bytes[..bytes.len().min(NAME_BYTES)].iter().enumerate();
    std::iter::once(0).chain(read.filter_map(after_separator))
}
