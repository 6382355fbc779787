//! Variables, and finding their placeholders.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use super::id::VariableId;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Cow<'static, str>,
    pub placeholder: Cow<'static, str>,
    pub default: Option<Cow<'static, str>>,
    /// How often it occurs in all units.
    pub uses: u32,
}

impl Variable {
    /// The name and the placeholder of the variable that stands in each likeness of the delimiter in
    /// a template's guides. It is empty in a request, and in a conversation it is a backslash.
    pub const ESCAPE: &str = "\0";

    /// What stands in the text when the host gives no value.
    pub fn fallback(&self) -> &str {
        self.default.as_deref().unwrap_or(&self.placeholder)
    }
}

/// The values that a request gives. The last value of a variable counts.
pub type Values<'a> = [(VariableId, Cow<'a, str>)];

pub fn value<'a>(values: &'a Values, id: VariableId) -> Option<&'a str> {
    values
        .iter()
        .rfind(|value| value.0 == id)
        .map(|value| &*value.1)
}

/// Where placeholders stand in a text, in its order.
pub type Places = Vec<(Range<usize>, VariableId)>;

/// The places within a part of their text, for a copy of that part which starts at `copy`.
pub fn places_in(places: &Places, part: Range<usize>, copy: usize) -> Places {
    let first = places.partition_point(|place| place.0.start < part.start);
    let within = places[first..]
        .iter()
        .take_while(|place| place.0.end <= part.end);
    let moved = |at: usize| at - part.start + copy;
    within
        .map(|(place, id)| (moved(place.start)..moved(place.end), *id))
        .collect()
}

/// Finds placeholders in the author's text.
#[derive(Debug)]
pub struct Placeholders(Option<AhoCorasick>);

impl Placeholders {
    /// Takes the placeholders in the order of their variables.
    pub fn new<'a>(placeholders: impl Iterator<Item = &'a str>) -> Self {
        let placeholders: Vec<&str> = placeholders.collect();
        let build = || {
            let mut builder = AhoCorasick::builder();
            builder
                .match_kind(MatchKind::LeftmostLongest)
                .build(&placeholders)
                .ok()
        };
        Self((!placeholders.is_empty()).then(build).flatten())
    }

    /// Each placeholder in `text`, with its variable. `$DIR` is not one within `$DIRECTORY`.
    pub fn find(&self, text: &str) -> Places {
        let is_name_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let is_inside_name =
            |at: usize| text[..at].ends_with(is_name_char) && text[at..].starts_with(is_name_char);
        (self.0.iter())
            .flat_map(|searcher| searcher.find_iter(text))
            .filter(|found| !is_inside_name(found.start()) && !is_inside_name(found.end()))
            .map(|found| (found.range(), VariableId(found.pattern().as_u32())))
            .collect()
    }
}
