//! Titles that are new, with the part that has each. A new section can land in a guide unnoticed.

use std::collections::HashMap;

use promptfold_build::Compiled;
use serde::Serialize;

use crate::parts::{Ids, PartId, PartKind};

#[derive(Serialize)]
pub struct NewTitle<'a> {
    pub title: &'a str,
    /// In the working tree, from 1.
    pub line: usize,
    /// For a template, the included file that the line is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<&'a str>,
    owner: String,
    owner_kind: PartKind,
}

impl NewTitle<'_> {
    pub fn owner(&self) -> PartId {
        PartId::new(self.owner_kind, &self.owner)
    }
}

fn titles(compiled: &Compiled) -> Vec<NewTitle<'_>> {
    let owners = Ids::of(compiled).line_owners(compiled);
    let titles = compiled.titles().map(|(number, title)| {
        let ((file, line), owner) = (compiled.place(number), &owners[number]);
        NewTitle {
            title,
            line,
            file,
            owner: owner.name.clone(),
            owner_kind: owner.kind,
        }
    });
    titles.collect()
}

pub fn between<'a>(old: &Compiled, new: &'a Compiled) -> Vec<NewTitle<'a>> {
    let (mut former, mut found) = (titles(old), titles(new));
    // First the titles that stayed with their part are paired off, then those that only moved.
    for by_owner in [true, false] {
        let key = |it: &NewTitle| (it.title.to_owned(), by_owner.then(|| it.owner()));
        let mut unpaired = HashMap::<_, Vec<_>>::new();
        for title in former {
            unpaired.entry(key(&title)).or_default().push(title);
        }
        found.retain(|it| unpaired.get_mut(&key(it)).and_then(Vec::pop).is_none());
        former = unpaired.into_values().flatten().collect();
    }
    found
}
