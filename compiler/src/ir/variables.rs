//! The declared variables, and where their placeholders stand in a text.

use std::ops::{Index, Range};

use aho_corasick::{AhoCorasick, MatchKind};

use crate::file::Text;
use crate::ids::VariableId;

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: Text,
    pub placeholder: Text,
    pub default: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Variables {
    pub list: Vec<Variable>,
    searcher: Option<AhoCorasick>,
}

impl Variables {
    pub fn new(list: Vec<Variable>) -> Self {
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(list.iter().map(|variable| &variable.placeholder.value));
        let searcher = searcher.ok().filter(|_| !list.is_empty());
        Self { list, searcher }
    }

    /// Each placeholder in `text`, with its variable. `$DIR` is not one within `$DIRECTORY`.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, VariableId)> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let splits_name = |at| text[..at].ends_with(is_name) && text[at..].starts_with(is_name);
        (self.searcher.iter())
            .flat_map(|searcher| searcher.find_iter(text))
            .filter(|found| !splits_name(found.start()) && !splits_name(found.end()))
            .map(|found| (found.range(), VariableId(found.pattern().as_usize())))
            .collect()
    }
}

impl Index<VariableId> for Variables {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.list[id.0]
    }
}
