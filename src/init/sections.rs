//! Which sections a draft is about: those that the author chose, and the others beside them.

use std::ops::Range;

use anyhow::{bail, ensure};
use promptfold_build::drafting::{Outline, Section, Style, is_rule, plain};
use promptfold_build::printable;

const NAMED_TITLES: usize = 20;

/// The sections of a prompt as a tree. A section is known by its place in the outline.
pub struct Tree<'a> {
    pub outline: &'a Outline,
    roots: Vec<usize>,
    children: Vec<Vec<usize>>,
}

impl<'a> Tree<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); outline.sections.len()]);
        for (id, section) in outline.sections.iter().enumerate() {
            section
                .parent
                .map_or(&mut roots, |it| &mut children[it])
                .push(id);
        }
        Self {
            outline,
            roots,
            children,
        }
    }

    pub fn section(&self, id: usize) -> &'a Section {
        &self.outline.sections[id]
    }

    pub fn children(&self, id: usize) -> &[usize] {
        &self.children[id]
    }

    /// All the sections within one, in source order.
    pub fn descendants(&self, id: usize) -> impl Iterator<Item = usize> {
        let (all, end) = (&self.outline.sections, self.section(id).lines.end);
        (id + 1..all.len()).take_while(move |&other| all[other].lines.start < end)
    }

    fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.section(id).parent, |&it| self.section(it).parent)
    }

    /// A section's lines. Text after a closing horizontal rule is often meant for the whole
    /// prompt, so it is left out.
    pub fn lines(&self, id: usize) -> Range<usize> {
        let (file, section) = (self.outline.file(), self.section(id));
        let last_child = self.children[id].last().map(|&it| self.lines(it).end);
        let is_break = |&line: &usize| {
            is_rule(file.line(line)) && file.is_blank(line - 1) && !self.outline.is_verbatim(line)
        };
        let rule = (last_child.unwrap_or(section.body_start + 2)..section.lines.end).find(is_break);
        let has_text_after =
            |&rule: &usize| (rule + 1..section.lines.end).any(|it| !file.is_blank(it));
        let rule = rule.filter(|_| !section.is_tag()).filter(has_text_after);
        section.lines.start..rule.unwrap_or(section.lines.end)
    }

    /// The section with this title, or with `Parent > Title`. Case and ornaments may differ.
    pub fn find(&self, wanted: &str) -> anyhow::Result<usize> {
        let path: Vec<&str> = wanted.split(" > ").collect();
        let exactly =
            |it: &Section, title: &str| it.written == title.trim() || it.title == title.trim();
        let loosely = |it: &Section, title: &str| plain(&it.title) == plain(title);
        let paths = [vec![wanted], path];
        let found = paths
            .iter()
            .flat_map(|path| [self.with_path(path, exactly), self.with_path(path, loosely)]);
        let title = printable(wanted);
        match found.into_iter().find(|found| !found.is_empty()).as_deref() {
            Some(&[id]) => Ok(id),
            Some(several) => {
                let lines: Vec<_> = several
                    .iter()
                    .map(|&it| (self.section(it).lines.start + 1).to_string())
                    .collect();
                bail!(
                    "several sections have the title `{title}`, on lines {}; name a parent too, as in `--guide \"Parent > {title}\"`",
                    lines.join(", ")
                )
            }
            None => {
                let offered = self.offers(&[])?.into_iter().take(NAMED_TITLES);
                let titles: Vec<_> = offered
                    .map(|id| format!("`{}`", self.section(id).title))
                    .collect();
                ensure!(
                    !titles.is_empty(),
                    "no section has the title `{title}`: the prompt has no titles"
                );
                bail!(
                    "no section has the title `{title}`; there are {}",
                    titles.join(", ")
                )
            }
        }
    }

    fn with_path(&self, path: &[&str], has_title: impl Fn(&Section, &str) -> bool) -> Vec<usize> {
        let has_path = |&id: &usize| {
            let (mut titles, mut above) = (path.iter().rev(), self.ancestors(id));
            titles
                .next()
                .is_some_and(|title| has_title(self.section(id), title))
                && titles.all(|title| above.any(|it| has_title(self.section(it), title)))
        };
        (0..self.children.len()).filter(has_path).collect()
    }

    /// Sections that do not overlap, in source order: the chosen ones, and the outermost others.
    /// A section that wraps the whole prompt gives way to its subsections.
    pub fn offers(&self, chosen: &[usize]) -> anyhow::Result<Vec<usize>> {
        let mut holds_chosen = vec![false; self.children.len()];
        for &id in chosen {
            for outer in self.ancestors(id) {
                let (inner_title, outer_title) =
                    (&self.section(id).title, &self.section(outer).title);
                ensure!(
                    !chosen.contains(&outer),
                    "`{inner_title}` is part of `{outer_title}`; choose one of them"
                );
                holds_chosen[outer] = true;
            }
        }
        // Beside titles of any other kind, a bold line is mere emphasis.
        let is_bold = |section: &Section| section.style == Style::Bold;
        let has_titles = self
            .outline
            .sections
            .iter()
            .filter(|it| !is_bold(it))
            .nth(1)
            .is_some();
        let mut offers = Vec::new();
        let mut pending: Vec<usize> = self.roots.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            let is_emphasis = has_titles && is_bold(self.section(id));
            if chosen.contains(&id) || !(holds_chosen[id] || is_emphasis || self.wraps_prompt(id)) {
                offers.push(id);
            } else {
                pending.extend(self.children[id].iter().rev());
            }
        }
        Ok(offers)
    }

    fn wraps_prompt(&self, id: usize) -> bool {
        let (file, section) = (self.outline.file(), self.section(id));
        let is_text = |line| !file.is_blank(line) && !self.outline.is_verbatim(line);
        let is_first = !(0..section.lines.start).any(is_text);
        let is_only = section
            .parent
            .map_or(&self.roots, |it| &self.children[it])
            .len()
            == 1;
        let is_most = 2 * file.span_of(section.lines.clone()).len() > file.text().len();
        let children = self.children[id].len();
        is_most && children > 0 && (is_first || (is_only && children > 1))
    }
}
