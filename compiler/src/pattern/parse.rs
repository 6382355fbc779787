//! Reads one pattern in the regex crate's syntax, and checks that it can be used.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

use promptfold::private::UNBOUNDED;
use promptfold::private::tidy_into;
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::{self, Hir, HirKind};

use super::alphabet::{Class, class_of};
use super::assertions::{after_one, positions};
use crate::limits::PATTERN_STEPS;

/// A valid pattern that some text matches.
#[derive(Debug)]
pub(crate) struct Pattern {
    /// As written.
    pub text: String,
    pub(super) typed: Vec<Node>,
    /// What to look for in tidied text, if that differs.
    pub(super) tidied: Option<Vec<Node>>,
}

/// One item of a sequence, with counted repetitions written out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node {
    One(Arc<Class>),
    /// From none to this many characters of a class.
    Run(Arc<Class>, u32),
    /// The positions at which it holds.
    Assert(u64),
    Either(Vec<Vec<Node>>),
    /// Any number of times.
    Repeat(Vec<Node>),
}

impl Pattern {
    /// On failure, gives the rest of a sentence that starts with "this pattern".
    pub fn parse(text: &str) -> Result<Self, String> {
        let (syntax, typed) = read(text)?;
        if reach(&typed, u64::MAX) == 0 {
            let causes = "a class is empty, or a `^`, `$` or `\\b` stands where it cannot hold";
            return Err(format!("can never match: {causes}"));
        }
        let tidied = Some(with_tidy_literals(text, &syntax)).filter(|tidied| tidied != text);
        Ok(Self {
            text: text.to_owned(),
            typed,
            tidied: tidied.and_then(|it| read(&it).ok()).map(|it| it.1),
        })
    }
}

fn read(text: &str) -> Result<(Ast, Vec<Node>), String> {
    let syntax = ast::parse::Parser::new().parse(text);
    let syntax = syntax.map_err(|error| format!("is not valid: {}", error.kind()))?;
    let mut translator = hir::translate::TranslatorBuilder::new();
    let meaning = (translator.case_insensitive(true).build()).translate(text, &syntax);
    let meaning = meaning.map_err(|error| format!("is not valid: {}", error.kind()))?;
    if size(&meaning) > PATTERN_STEPS {
        return Err(format!(
            "is too large: with its repetitions written out it has over {PATTERN_STEPS} steps; use smaller counts"
        ));
    }
    Ok((syntax, sequence(&meaning)))
}

/// About how many nodes [`sequence`] makes, and [`reach`] visits.
fn size(meaning: &Hir) -> usize {
    let parts = meaning.kind().subs().iter().map(size);
    let parts = parts.fold(0, usize::saturating_add).max(1);
    match meaning.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(it) => {
            let copies = match is_one_char(&it.sub) {
                true => it.min.saturating_add(1),
                false => it.max.unwrap_or(it.min.saturating_add(2)),
            };
            parts.saturating_mul(copies.max(1) as usize)
        }
        _ => parts,
    }
}

fn is_one_char(meaning: &Hir) -> bool {
    match meaning.kind() {
        HirKind::Class(_) => true,
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().count() == 1,
        HirKind::Capture(group) => is_one_char(&group.sub),
        _ => false,
    }
}

fn sequence(meaning: &Hir) -> Vec<Node> {
    let one = |class: Class| Node::One(class.into());
    match meaning.kind() {
        HirKind::Empty => Vec::new(),
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0);
            text.chars()
                .map(|c| one(vec![(c.into(), c.into())]))
                .collect()
        }
        HirKind::Class(hir::Class::Unicode(class)) => vec![one(class_of(class))],
        // The translator has refused any that could match a byte outside ASCII.
        HirKind::Class(hir::Class::Bytes(class)) => {
            vec![one(class
                .iter()
                .map(|it| (it.start().into(), it.end().into()))
                .collect())]
        }
        HirKind::Look(look) => vec![Node::Assert(positions(*look))],
        HirKind::Capture(group) => sequence(&group.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(sequence).collect(),
        HirKind::Alternation(choices) => vec![Node::Either(choices.iter().map(sequence).collect())],
        HirKind::Repetition(it) => {
            let body = sequence(&it.sub);
            let mut nodes: Vec<Node> = (0..it.min).flat_map(|_| body.clone()).collect();
            match (&body[..], it.max.map(|max| max - it.min)) {
                (_, Some(0)) => {}
                ([Node::One(class)], more) => {
                    nodes.push(Node::Run(class.clone(), more.unwrap_or(UNBOUNDED)))
                }
                (_, Some(more)) => {
                    nodes.extend(vec![Node::Either(vec![body, Vec::new()]); more as usize])
                }
                (_, None) => nodes.push(Node::Repeat(body)),
            }
            nodes
        }
    }
}

/// The positions, as pairs of neighbours, that a sequence can lead to from some others.
fn reach(nodes: &[Node], from: u64) -> u64 {
    // After two rounds a repetition can end on any character that it ever can.
    let rounds = |count: u32, from, round: &dyn Fn(u64) -> u64| {
        (0..count.min(2)).fold(from, |at, _| at | round(at))
    };
    nodes.iter().fold(from, |at, node| match node {
        Node::One(class) => after_one(class, at),
        Node::Run(class, most) => rounds(*most, at, &|at| after_one(class, at)),
        Node::Assert(positions) => at & positions,
        Node::Either(choices) => choices.iter().fold(0, |all, it| all | reach(it, at)),
        Node::Repeat(body) => rounds(UNBOUNDED, at, &|at| reach(body, at)),
    })
}

/// The pattern with each literal character as tidied text would have it.
fn with_tidy_literals(text: &str, syntax: &Ast) -> String {
    let Ok(literals) = ast::visit(syntax, Literals(Vec::new()));
    let (mut edited, mut tidied) = (text.to_owned(), String::new());
    for (span, c, is_in_class) in literals.into_iter().rev() {
        tidy_into(c.encode_utf8(&mut [0; 4]), &mut tidied);
        let escaped = regex_syntax::escape(&tidied);
        match tidied.chars().count() {
            1 if !tidied.starts_with(c) => edited.replace_range(span, &escaped),
            2.. if !is_in_class => edited.replace_range(span, &format!("(?:{escaped})")),
            _ => {}
        }
    }
    edited
}

/// Each literal character, with its place and whether that is in a class.
struct Literals(Vec<(Range<usize>, char, bool)>);

impl Literals {
    fn push(&mut self, literal: &ast::Literal, is_in_class: bool) {
        let span = literal.span.start.offset..literal.span.end.offset;
        self.0.push((span, literal.c, is_in_class));
    }
}

impl ast::Visitor for Literals {
    type Output = Vec<(Range<usize>, char, bool)>;
    type Err = Infallible;

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(literal) = node {
            self.push(literal, false);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        if let ClassSetItem::Literal(literal) = item {
            self.push(literal, true);
        }
        Ok(())
    }
}
