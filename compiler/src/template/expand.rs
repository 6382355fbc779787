//! The template as one text, in the order in which a reader meets it: each file, macro or block
//! stands after each tag that may print it. So the rules for a plain prompt also hold across files.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use promptfold::limits::TEMPLATE_DEPTH;
use promptfold::private::Engine;

use super::scopes::{Scope, Scopes};
use super::tree::{Branch, CALLER, Kind, Node, NodeId, Parsed};
use crate::diagnostic::Reporter;
use crate::file::{File, Piece};
use crate::limits;

/// The files that each tag may print or import, by the tag's own file and id.
pub(super) type Links = HashMap<(usize, NodeId), Vec<usize>>;

/// Tags and lines in the expanded text, and names looked up for it.
const MOST_STEPS: usize = 2_000_000;

#[derive(Debug)]
pub(crate) struct Expansion {
    pub engine: Engine,
    /// The source comes first.
    pub files: Vec<Parsed>,
    /// Of each of those, from the manifest's folder.
    pub paths: Vec<PathBuf>,
    /// The expanded text.
    pub file: Arc<File>,
    pub scopes: Scopes,
    /// In the order of the expanded text.
    pub visits: Vec<Visit>,
    /// The files whose text may be captured at a place that no visit shows.
    pub captured_files: HashSet<usize>,
}

/// One place of a node in the expanded text.
#[derive(Debug)]
pub(crate) struct Visit {
    pub file: usize,
    pub node: NodeId,
    pub kind: Kind,
    /// Of a block, its first tag.
    pub span: Range<usize>,
    /// The visit of the tag that prints its file or its body.
    pub caller: Option<usize>,
    pub is_captured: bool,
}

impl Expansion {
    pub(super) fn new(
        engine: Engine,
        files: Vec<Parsed>,
        paths: Vec<PathBuf>,
        links: Links,
        report: &mut Reporter,
    ) -> Option<Self> {
        let mut expander = Expander {
            files: &files,
            links,
            ..Expander::default()
        };
        for (file, parsed) in files.iter().enumerate() {
            for node in parsed.body.all() {
                for (name, others) in &node.defines {
                    let meaning = expander.meanings.entry(name).or_default();
                    meaning
                        .0
                        .extend(node.branches.first().map(|branch| Body { file, branch }));
                    meaning.1.extend(others);
                }
                let imported = expander
                    .links
                    .get(&(file, node.id))
                    .filter(|_| node.kind == Kind::Silent);
                expander
                    .captured_files
                    .extend(imported.into_iter().flatten());
            }
        }
        let source = Body {
            file: 0,
            branch: &files[0].body,
        };
        expander.open.push(source.branch);
        if let Err((file, span, problem)) = expander.branch(source, Setting::default()) {
            report.fault(problem).at(&files[file].file, span, "");
            return None;
        }
        let Expander {
            text,
            pieces,
            hidden,
            scopes,
            visits,
            captured_files,
            ..
        } = expander;
        let file = File::joined(files[0].file.path(), text, pieces);
        let scopes = Scopes::new(&file, &hidden, scopes);
        Some(Self {
            engine,
            files,
            paths,
            file,
            scopes,
            visits,
            captured_files,
        })
    }

    /// The visits that start in these bytes of the expanded text.
    pub fn visits_in(&self, span: Range<usize>) -> &[Visit] {
        let before = |at| self.visits.partition_point(|visit| visit.span.start < at);
        &self.visits[before(span.start)..before(span.end)]
    }

    /// The literal text of the first line in these stretches that has words, with `…` for each value.
    pub fn first_line(&self, spans: impl Iterator<Item = Range<usize>>) -> String {
        let text = self.file.text();
        let line = |number| {
            let (mut line, mut end) = (String::new(), 0);
            for visit in self.visits_in(self.file.line_span(number)) {
                line.extend((end < visit.span.start && !line.is_empty()).then_some(' '));
                line.push_str(match visit.kind {
                    Kind::Text => &text[visit.span.clone()],
                    Kind::Value => "…",
                    _ => "",
                });
                end = visit.span.end;
            }
            line
        };
        let mut lines = spans.flat_map(|span| self.file.lines_of(span)).map(line);
        lines
            .find(|line| line.contains(char::is_alphanumeric))
            .unwrap_or_default()
    }
}

/// A file, or a definition in one.
#[derive(Clone, Copy)]
struct Body<'a> {
    file: usize,
    branch: &'a Branch,
}

/// The body that a call has handed over.
struct Handed<'a, 'h> {
    body: Body<'a>,
    is_printed: Cell<bool>,
    outer: Option<&'h Self>,
}

/// What a branch stands in.
#[derive(Clone, Copy, Default)]
struct Setting<'a, 'h> {
    caller: Option<usize>,
    scope: Option<usize>,
    handed: Option<&'h Handed<'a, 'h>>,
    is_captured: bool,
    depth: usize,
}

/// A file, a place in it, and what is wrong there.
type Fault = (usize, Range<usize>, String);

#[derive(Default)]
struct Expander<'a> {
    files: &'a [Parsed],
    links: Links,
    /// For each name, the bodies that have it, and the names that it stands for. Which one the engine
    /// takes depends on the context, so each is expanded. One too many can only end a section early.
    meanings: HashMap<&'a str, (Vec<Body<'a>>, Vec<&'a String>)>,
    /// The bodies that are being expanded.
    open: Vec<&'a Branch>,
    steps: usize,
    text: String,
    pieces: Vec<Piece>,
    /// The tags that print no text of their own.
    hidden: Vec<Range<usize>>,
    scopes: Vec<Scope>,
    visits: Vec<Visit>,
    captured_files: HashSet<usize>,
}

impl<'a> Expander<'a> {
    fn copy(&mut self, file: usize, span: Range<usize>) -> Range<usize> {
        let (file, start) = (&self.files[file].file, self.text.len());
        let continues = |last: &Piece| {
            Arc::ptr_eq(&last.file, file) && last.offset + start == span.start + last.start
        };
        if !span.is_empty() && !self.pieces.last().is_some_and(continues) {
            self.pieces.push(Piece {
                start,
                file: Arc::clone(file),
                offset: span.start,
            });
        }
        self.text.push_str(&file.text()[span]);
        start..self.text.len()
    }

    fn hide(&mut self, file: usize, span: Range<usize>) {
        let copy = self.copy(file, span);
        self.hidden.push(copy);
    }

    fn end_line(&mut self) {
        self.text
            .extend((!self.text.is_empty() && !self.text.ends_with('\n')).then_some('\n'));
    }

    fn branch(
        &mut self,
        Body { file, branch }: Body<'a>,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        let text = self.files[file].file.text();
        let (mut copied, mut extends) = (branch.span.start, false);
        for node in &branch.nodes {
            self.copy(file, copied.min(node.span.start)..node.span.start);
            self.steps += 1;
            if setting.depth > TEMPLATE_DEPTH {
                return Err((
                    file,
                    node.span.clone(),
                    format!("blocks and includes are nested past the limit of {TEMPLATE_DEPTH}"),
                ));
            } else if self.steps > MOST_STEPS || self.text.len() > limits::FILE_BYTES {
                let limit = limits::FILE_BYTES >> 20;
                return Err((
                    file,
                    node.span.clone(),
                    format!(
                        "with its includes, the template is over the limit of {limit} MiB or {MOST_STEPS} tags and lines"
                    ),
                ));
            }
            // After `extends`, a block is printed where the parent has it.
            let kind = if extends && node.kind == Kind::Overridable {
                Kind::Definition
            } else {
                node.kind
            };
            extends |= kind == Kind::Extends;
            let lines = self.text.len() + node.span.len();
            self.node(file, node, kind, setting)?;
            // What was put after a tag has ended the tag's line already.
            let is_ended = self.text.len() != lines
                && self.text.ends_with('\n')
                && text[node.span.end..branch.span.end].starts_with('\n');
            copied = node.span.end + usize::from(is_ended);
        }
        self.copy(file, copied..branch.span.end);
        Ok(())
    }

    fn node(
        &mut self,
        file: usize,
        node: &'a Node,
        kind: Kind,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        let first_tag = node.span.start
            ..node
                .branches
                .first()
                .map_or(node.span.end, |it| it.span.start);
        let (span, visit) = (self.copy(file, first_tag), self.visits.len());
        let Setting {
            caller,
            is_captured,
            ..
        } = setting;
        self.visits.push(Visit {
            file,
            node: node.id,
            kind,
            span: span.clone(),
            caller,
            is_captured,
        });
        let bodies = match kind {
            Kind::Value | Kind::Include | Kind::Extends | Kind::Overridable | Kind::Call => {
                self.printed_by(file, node)
            }
            _ => Vec::new(),
        };
        let handed = setting
            .handed
            .filter(|_| kind != Kind::Silent && node.uses.iter().any(|name| name == CALLER));
        if kind != Kind::Text && (kind != Kind::Value || !bodies.is_empty() || handed.is_some()) {
            self.hidden.push(span);
        }
        if kind == Kind::Block {
            return self.block(file, node, visit, setting);
        }
        let own = node.branches.first().map(|branch| Body { file, branch });
        let own = own.map(|body| Handed {
            body,
            is_printed: Cell::new(false),
            outer: setting.handed,
        });
        let handing = own.as_ref().filter(|_| kind == Kind::Call);
        let is_captured = is_captured || matches!(kind, Kind::Value | Kind::Call);
        let inner = Setting {
            caller: Some(visit),
            is_captured,
            handed: handing.or(setting.handed),
            ..setting
        };
        for body in bodies {
            self.insert(body, visit, inner)?;
        }
        for handed in handed
            .into_iter()
            .chain(handing.filter(|it| !it.is_printed.get()))
        {
            handed.is_printed.set(true);
            self.insert(
                handed.body,
                visit,
                Setting {
                    is_captured: true,
                    handed: handed.outer,
                    ..inner
                },
            )?;
        }
        if let Some(last) = node.branches.last() {
            self.hide(file, last.span.end..node.span.end);
        }
        Ok(())
    }

    fn block(
        &mut self,
        file: usize,
        node: &'a Node,
        visit: usize,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        let text = self.files[file].file.text();
        let ends = node
            .branches
            .iter()
            .skip(1)
            .map(|it| it.span.start)
            .chain([node.span.end]);
        for (branch, end) in node.branches.iter().zip(ends) {
            let scope = self.begin(visit, setting);
            let is_captured = setting.is_captured || node.captures;
            self.branch(
                Body { file, branch },
                Setting {
                    is_captured,
                    ..scope
                },
            )?;
            // In `last rule{% else %}## Title`, the title starts a line of the output.
            let ends_text = text[branch.span.clone()]
                .rsplit_once('\n')
                .is_some_and(|it| !it.1.trim().is_empty());
            if ends_text
                && !text[end..]
                    .trim_start_matches([' ', '\t'])
                    .starts_with('\n')
                && end < text.len()
            {
                self.end_line();
            }
            self.hide(file, branch.span.end..end);
            self.end(scope);
        }
        Ok(())
    }

    fn insert(
        &mut self,
        body: Body<'a>,
        visit: usize,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        if self
            .open
            .iter()
            .any(|&open| std::ptr::eq(open, body.branch))
        {
            self.captured_files.insert(body.file);
            return Ok(());
        }
        self.end_line();
        self.open.push(body.branch);
        let scope = self.begin(visit, setting);
        self.branch(body, scope)?;
        self.end_line();
        self.end(scope);
        self.open.pop();
        Ok(())
    }

    fn begin<'h>(&mut self, visit: usize, setting: Setting<'a, 'h>) -> Setting<'a, 'h> {
        let (start, tag) = (self.text.len(), self.visits[visit].span.start);
        self.scopes.push(Scope {
            span: start..start,
            tag,
            parent: setting.scope,
        });
        Setting {
            scope: Some(self.scopes.len() - 1),
            depth: setting.depth + 1,
            ..setting
        }
    }

    fn end(&mut self, setting: Setting) {
        setting
            .scope
            .into_iter()
            .for_each(|id| self.scopes[id].span.end = self.text.len());
    }

    /// The files and the definitions that a tag may print.
    fn printed_by(&mut self, file: usize, node: &'a Node) -> Vec<Body<'a>> {
        let files = self.links.get(&(file, node.id)).into_iter().flatten();
        let mut bodies: Vec<Body> = files
            .map(|&file| Body {
                file,
                branch: &self.files[file].body,
            })
            .collect();
        let (mut pending, mut seen) = (Vec::from_iter(&node.uses), HashSet::new());
        while let Some(name) = pending.pop() {
            if let Some((own, others)) = self.meanings.get(&**name).filter(|_| seen.insert(name)) {
                self.steps += own.len() + others.len();
                bodies.extend(
                    own.iter()
                        .filter(|body| node.kind != Kind::Value || !self.is_phrase(body)),
                );
                pending.extend(others);
            }
        }
        bodies
    }

    /// Whether a body is only a part of a line. It is then a value like any other.
    fn is_phrase(&self, body: &Body) -> bool {
        let text = &self.files[body.file].file.text()[body.branch.span.clone()];
        let prints_more = |node: &Node| {
            node.kind == Kind::Include
                || node
                    .uses
                    .iter()
                    .any(|name| self.meanings.contains_key(&**name))
        };
        !text.contains('\n') && !text.contains("# ") && !body.branch.all().any(prints_more)
    }
}
