//! A template file as a tree of text, tags and blocks, whatever its engine.

use std::ops::Range;
use std::sync::Arc;

use promptfold::limits::TEMPLATE_DEPTH;

use super::scan::Excess;
use crate::file::File;
use crate::limits::TEMPLATE_CHAIN;

/// The name by which a macro or a partial prints the body that its call has handed to it.
pub(super) const CALLER: &str = "caller()";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A line's literal text, without the blanks at its ends.
    Text,
    Value,
    /// Prints a file or an inline partial.
    Include,
    /// Prints a file, but only once its own has ended.
    Extends,
    /// `break` or `continue`.
    Jump,
    /// A statement that prints nothing.
    Silent,
    #[default]
    Comment,
    /// A block that prints its branches where it stands.
    Block,
    /// A body that is printed where its name is used, such as a macro.
    Definition,
    /// Jinja's `block`, which prints its body or another of its name.
    Overridable,
    /// Prints a macro or a partial, and hands it a body.
    Call,
    // These two only divide and end a block, so they are never in a tree.
    Else,
    End,
}

/// The files that a tag may mean.
#[derive(Clone, Debug, Default)]
pub(super) struct Wanted {
    /// In which `*` stands for what only the context knows.
    pub names: Vec<String>,
    /// How many of them must exist.
    pub least: usize,
}

/// A node's place in the order of its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub usize);

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub id: NodeId,
    pub kind: Kind,
    /// Of a block, with its tags.
    pub span: Range<usize>,
    /// How many tags come before it, without comments, `else` and ends.
    pub number: usize,
    pub branches: Vec<Branch>,
    /// Whether the text of its body is handed to a filter or a helper.
    pub captures: bool,
    /// The names that it may print by. Each kind has its own form, such as `name()` for a macro.
    pub(super) uses: Vec<String>,
    /// Each name that it defines: as its body if it has one, or else as an alias of the names beside it.
    pub(super) defines: Vec<(String, Vec<String>)>,
    pub(super) wanted: Wanted,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Branch {
    /// Between its tags.
    pub span: Range<usize>,
    pub nodes: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Parsed {
    /// What other files include it by.
    pub name: String,
    /// From the manifest's folder, with `/` between names.
    pub path: String,
    pub file: Arc<File>,
    pub body: Branch,
}

impl Node {
    pub(super) fn new(kind: Kind, span: Range<usize>) -> Self {
        Self {
            kind,
            span,
            ..Self::default()
        }
    }

    /// All of it, or of a block the tag that opens it.
    pub(super) fn first_tag(&self) -> Range<usize> {
        let body = self.branches.first();
        self.span.start..body.map_or(self.span.end, |it| it.span.start)
    }
}

impl Branch {
    /// Every node in it, at any depth, in the order of the file.
    pub fn all(&self) -> impl Iterator<Item = &Node> {
        let mut pending: Vec<&Node> = self.nodes.iter().rev().collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.branches.iter().flat_map(|it| &it.nodes).rev());
            Some(node)
        })
    }
}

/// Nests the tags, and adds the text between them. Each `else` counts as a level if `chains_nest`.
/// Tags that do not pair up are the engine's to report, so this only gives the last that is never closed.
pub(super) fn nest(
    text: &str,
    tags: Vec<Node>,
    chains_nest: bool,
) -> Result<(Branch, Option<Range<usize>>), Excess> {
    let (mut current, mut open) = (Branch::default(), Vec::<(Branch, Node)>::new());
    let (mut ids, mut number, mut end) = ((0..).map(NodeId), 0, 0);
    // An empty tag at the end brings in the text after the last real one.
    let last = Node::new(Kind::Comment, text.len()..text.len());
    for mut tag in tags.into_iter().chain([last]) {
        for line in text[end..tag.span.start].split_inclusive('\n') {
            let span = end + line.len() - line.trim_start().len()..end + line.trim_end().len();
            if !span.is_empty() {
                let id = ids.next().unwrap_or_default();
                current.nodes.push(Node {
                    id,
                    ..Node::new(Kind::Text, span)
                });
            }
            end += line.len();
        }
        (current.span.end, end) = (end, tag.span.end);
        (tag.id, tag.number) = (ids.next().unwrap_or_default(), number);
        number += usize::from(!matches!(tag.kind, Kind::Comment | Kind::Else | Kind::End));
        let (span, next) = (
            tag.span.clone(),
            Branch {
                span: end..end,
                nodes: Vec::new(),
            },
        );
        match tag.kind {
            Kind::Block | Kind::Definition | Kind::Overridable | Kind::Call => {
                open.push((std::mem::replace(&mut current, next), tag));
            }
            Kind::Else | Kind::End => {
                let Some((outer, mut block)) = open.pop() else {
                    continue;
                };
                block.branches.push(std::mem::replace(&mut current, next));
                (block.span.end, block.captures) = (end, block.captures || tag.captures);
                if tag.kind == Kind::Else {
                    open.push((outer, block));
                } else {
                    current = outer;
                    current.nodes.push(block);
                }
            }
            _ => current.nodes.push(tag),
        }
        let chained: usize = open.iter().map(|(_, block)| block.branches.len()).sum();
        if open.len() + usize::from(chains_nest) * chained > TEMPLATE_DEPTH {
            return Err(Excess::new(span, "blocks are nested", TEMPLATE_DEPTH));
        } else if chained > TEMPLATE_CHAIN {
            return Err(Excess::new(span, "branches are chained", TEMPLATE_CHAIN));
        }
    }
    Ok((current, open.pop().map(|(_, block)| block.first_tag())))
}
