//! The one string that holds a prompt's long texts, each of them once.

use std::collections::HashMap;
use std::ops::Range;

use proc_macro2::{Literal, TokenStream};
use promptfold::private::{Catalog, UnitId};
use quote::quote;

/// A shorter text is not worth looking for in the pool.
const SHARED_BYTES: usize = 8;

pub(super) struct Pool {
    pub text: String,
    /// Where the text of each unit is.
    places: Vec<Range<usize>>,
    /// For each unit, where the last string that was found in its text ended.
    cursors: HashMap<UnitId, usize>,
    /// The unit whose text may hold the strings that are being written.
    pub parent: Option<UnitId>,
}

impl Pool {
    pub fn new(catalog: &Catalog) -> Self {
        let mut text = String::new();
        let mut add = |unit_text: &str| {
            let start = text.len();
            text.push_str(unit_text);
            // Each text gets lines of its own, which keeps the generated code readable.
            text.extend((!unit_text.is_empty()).then_some('\n'));
            start..start + unit_text.len()
        };
        let places = catalog
            .units
            .iter()
            .map(|unit| add(&unit.text.text))
            .collect();
        Self {
            text,
            places,
            cursors: HashMap::new(),
            parent: None,
        }
    }

    /// An expression for the text of a unit.
    pub fn unit_text(&self, id: UnitId) -> TokenStream {
        slice(self.places[id.index()].clone())
    }

    /// An expression for a string: a slice of the parent's text if that has it, else a literal.
    pub fn string(&mut self, text: &str) -> TokenStream {
        let Some(parent) = self.parent.filter(|_| text.len() >= SHARED_BYTES) else {
            return quote!(#text);
        };
        let place = self.places[parent.index()].clone();
        // Runs come in the order of the text, so a search from the last one keeps this linear.
        let cursor = self.cursors.entry(parent).or_insert(place.start);
        let found = [*cursor, place.start]
            .into_iter()
            .find_map(|from| Some(from + self.text[from..place.end].find(text)?));
        let Some(start) = found else {
            return quote!(#text);
        };
        *cursor = start + text.len();
        slice(start..*cursor)
    }
}

fn slice(place: Range<usize>) -> TokenStream {
    let [start, end] = [place.start, place.end].map(Literal::usize_unsuffixed);
    quote!(TEXT.slice(#start, #end))
}
