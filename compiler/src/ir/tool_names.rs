//! Matches tool names to the entries of guides' `tools`, as the runtime does.

use promptfold::private::{PatternSet, ToolEntry, ToolLookup, UnitId};

pub(crate) struct ToolNames(ToolLookup);

impl ToolNames {
    pub fn new<'a>(entries: impl Iterator<Item = &'a str>) -> Self {
        // Each entry stands in for its guide, and hides no other.
        let entries = (0..)
            .zip(entries)
            .map(|(place, name)| ToolEntry::new(name, UnitId(place), true, None));
        Self(ToolLookup::new(entries.collect(), PatternSet::default()))
    }

    /// The places of the entries that answer for a name, longest first.
    pub fn answering(&self, name: &str) -> Vec<usize> {
        let mut places = Vec::new();
        self.0
            .for_each_entry(name, |entry| places.push(entry.guide.index()));
        places
    }
}
