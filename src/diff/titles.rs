//! Titles that are new, with the part that has each. A new section can land in a guide unnoticed.

use std::collections::HashMap;

use promptfold_build::Compiled;
use serde::Serialize;

#[derive(Serialize)]
pub struct NewTitle<'a> {
    pub title: &'a str,
    /// In the working tree, from 1.
    pub line: usize,
    pub owner: &'a str,
}

fn titles(compiled: &Compiled) -> Vec<NewTitle<'_>> {
    let owners: Vec<_> = compiled.line_owners().collect();
    let titles = compiled.titles().map(|(line, title)| NewTitle {
        title,
        line: line + 1,
        owner: owners[line].1,
    });
    titles.collect()
}

pub fn between<'a>(old: &Compiled, new: &'a Compiled) -> Vec<NewTitle<'a>> {
    let mut former = HashMap::<_, Vec<_>>::new();
    for NewTitle { title, owner, .. } in titles(old) {
        former.entry(title).or_default().push(owner);
    }
    // First the titles that stayed with their part are paired off, then those that only moved.
    let mut found = titles(new);
    for any_owner in [false, true] {
        found.retain(|it| {
            let owners = former.get_mut(it.title);
            let paired = owners.and_then(|owners| {
                let place = owners
                    .iter()
                    .rposition(|owner| any_owner || *owner == it.owner)?;
                Some(owners.swap_remove(place))
            });
            paired.is_none()
        });
    }
    found
}
