//! Which files, macros and blocks a tag may print.
//!
//! Which one the engine takes can depend on the context, so a tag gets each that it may mean.
//! One too many can only end a section early, which keeps more in the core.

use std::collections::{HashMap, HashSet};

use super::tree::{Branch, Kind, Node, NodeId, Parsed};

/// The files that each tag may print or import, by the tag's own file and id.
pub(super) type Links = HashMap<(usize, NodeId), Vec<usize>>;

/// A file, or a definition in one.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub file: usize,
    pub branch: &'a Branch,
}

/// All that one name is defined as, in any file.
#[derive(Default)]
struct Definitions<'a> {
    bodies: Vec<Body<'a>>,
    /// The names that it stands for, as after `{% set a = b %}`.
    aliases: Vec<&'a String>,
}

pub(super) struct Bodies<'a> {
    files: &'a [Parsed],
    links: &'a Links,
    by_name: HashMap<&'a str, Definitions<'a>>,
}

impl<'a> Bodies<'a> {
    pub fn new(files: &'a [Parsed], links: &'a Links) -> Self {
        let mut by_name = HashMap::<_, Definitions>::new();
        for (file, parsed) in files.iter().enumerate() {
            for node in parsed.body.all() {
                for (name, aliases) in &node.defines {
                    let known = by_name.entry(&**name).or_default();
                    let body = node.branches.first().map(|branch| Body { file, branch });
                    known.bodies.extend(body);
                    known.aliases.extend(aliases);
                }
            }
        }
        Self {
            files,
            links,
            by_name,
        }
    }

    pub fn of_file(&self, file: usize) -> Body<'a> {
        let branch = &self.files[file].body;
        Body { file, branch }
    }

    fn linked(&self, file: usize, node: &Node) -> impl Iterator<Item = usize> + use<'a> {
        self.links
            .get(&(file, node.id))
            .into_iter()
            .flatten()
            .copied()
    }

    pub fn imported_files(&self) -> HashSet<usize> {
        let mut imported = HashSet::new();
        for (file, parsed) in self.files.iter().enumerate() {
            let silent = parsed.body.all().filter(|node| node.kind == Kind::Silent);
            imported.extend(silent.flat_map(|node| self.linked(file, node)));
        }
        imported
    }

    /// Adds one to `steps` for each definition that it looks at.
    pub fn printed_by(&self, file: usize, node: &Node, steps: &mut usize) -> Vec<Body<'a>> {
        let mut bodies = Vec::from_iter(self.linked(file, node).map(|it| self.of_file(it)));
        let (mut pending, mut seen) = (Vec::from_iter(&node.uses), HashSet::new());
        while let Some(name) = pending.pop() {
            if let Some(known) = self.by_name.get(&**name).filter(|_| seen.insert(name)) {
                *steps += known.bodies.len() + known.aliases.len();
                let has_lines = |body: &&Body| node.kind != Kind::Value || !self.is_phrase(body);
                bodies.extend(known.bodies.iter().filter(has_lines));
                pending.extend(&known.aliases);
            }
        }
        bodies
    }

    /// Whether a body is only a part of a line. It is then a value like any other.
    fn is_phrase(&self, body: &Body) -> bool {
        let text = &self.files[body.file].file.text()[body.branch.span.clone()];
        let is_defined = |name: &String| self.by_name.contains_key(&**name);
        let prints_more =
            |node: &Node| node.kind == Kind::Include || node.uses.iter().any(is_defined);
        !text.contains('\n') && !text.contains("# ") && !body.branch.all().any(prints_more)
    }
}
