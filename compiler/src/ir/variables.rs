//! The declared variables, and where their placeholders stand in a text.

use std::ops::{Index, Range};

use promptfold::private::{Placeholders, VariableId};

use crate::file::Text;

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: Text,
    pub placeholder: Text,
    pub default: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Variables {
    pub list: Vec<Variable>,
    placeholders: Placeholders,
}

impl Variables {
    pub fn new(list: Vec<Variable>) -> Self {
        let placeholders =
            Placeholders::new(list.iter().map(|variable| variable.placeholder.as_str()));
        Self { list, placeholders }
    }

    /// Each placeholder in `text`, with its variable.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, VariableId)> {
        self.placeholders.find(text)
    }
}

impl Index<VariableId> for Variables {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.list[id.index()]
    }
}
