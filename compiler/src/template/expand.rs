//! Writes a template out in the order in which a reader meets it: each file, macro or block stands
//! after each tag that may print it. So the rules for a plain prompt also hold across files.

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Range;

use promptfold::limits::TEMPLATE_DEPTH;
use promptfold::private::Engine;

use super::bodies::{Bodies, Body, Links};
use super::expansion::{Expansion, Visit};
use super::tree::{Branch, CALLER, Kind, Node, Parsed};
use super::writer::Writer;
use crate::diagnostic::Reporter;
use crate::limits::FILE_BYTES;

/// Tags and lines in the expanded text, and names looked up for it.
const MOST_STEPS: usize = 2_000_000;

/// `None` if the text is past a limit, which is reported.
pub(super) fn expand(
    engine: Engine,
    files: Vec<Parsed>,
    links: &Links,
    report: &mut Reporter,
) -> Option<Expansion> {
    let bodies = Bodies::new(&files, links);
    let source = bodies.of_file(0);
    let mut expander = Expander {
        files: &files,
        captured_files: bodies.imported_files(),
        bodies,
        open: vec![source.branch],
        steps: 0,
        out: Writer::default(),
        visits: Vec::new(),
    };
    if let Err((file, span, problem)) = expander.branch(source, Setting::default()) {
        report.fault(problem).at(&files[file].file, span, "");
        return None;
    }
    let Expander {
        out,
        visits,
        captured_files,
        ..
    } = expander;
    let (file, scopes) = out.finish(files[0].file.path());
    Some(Expansion {
        engine,
        files,
        file,
        scopes,
        visits,
        captured_files,
    })
}

/// The body that a call hands to its macro or its partial.
struct Handed<'a, 'h> {
    body: Body<'a>,
    is_printed: Cell<bool>,
    /// That of the call around this one.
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

struct Expander<'a> {
    files: &'a [Parsed],
    bodies: Bodies<'a>,
    /// The bodies that are being written, so that one which recurses is written once.
    open: Vec<&'a Branch>,
    steps: usize,
    out: Writer,
    visits: Vec<Visit>,
    captured_files: HashSet<usize>,
}

impl<'a> Expander<'a> {
    fn branch(&mut self, body: Body<'a>, setting: Setting<'a, '_>) -> Result<(), Fault> {
        let (file, branch) = (&self.files[body.file].file, body.branch);
        let (mut copied, mut extends) = (branch.span.start, false);
        for node in &branch.nodes {
            self.out
                .copy(file, copied.min(node.span.start)..node.span.start);
            self.step(setting.depth)
                .map_err(|problem| (body.file, node.span.clone(), problem))?;
            // After `extends`, a block is printed where the parent has it.
            let kind = match node.kind {
                Kind::Overridable if extends => Kind::Definition,
                kind => kind,
            };
            extends |= kind == Kind::Extends;
            let end_if_copied = self.out.text.len() + node.span.len();
            self.node(body.file, node, kind, setting)?;
            // A body that was put after the tag has ended the tag's line, so its own break is skipped.
            let is_ended = self.out.text.len() != end_if_copied
                && self.out.text.ends_with('\n')
                && file.text()[node.span.end..branch.span.end].starts_with('\n');
            copied = node.span.end + usize::from(is_ended);
        }
        self.out.copy(file, copied..branch.span.end);
        Ok(())
    }

    fn step(&mut self, depth: usize) -> Result<(), String> {
        self.steps += 1;
        if depth > TEMPLATE_DEPTH {
            Err(format!(
                "blocks and includes are nested past the limit of {TEMPLATE_DEPTH}"
            ))
        } else if self.steps > MOST_STEPS || self.out.text.len() > FILE_BYTES {
            let limit = format!("{} MiB or {MOST_STEPS} tags and lines", FILE_BYTES >> 20);
            Err(format!(
                "with its includes, the template is over the limit of {limit}"
            ))
        } else {
            Ok(())
        }
    }

    fn node(
        &mut self,
        file: usize,
        node: &'a Node,
        kind: Kind,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        let span = self.out.copy(&self.files[file].file, node.first_tag());
        let visit = self.visits.len();
        self.visits.push(Visit {
            file,
            node: node.id,
            kind,
            span: span.clone(),
            caller: setting.caller,
            is_captured: setting.is_captured,
        });
        let bodies = match kind {
            Kind::Value | Kind::Include | Kind::Extends | Kind::Overridable | Kind::Call => {
                self.bodies.printed_by(file, node, &mut self.steps)
            }
            _ => Vec::new(),
        };
        let prints_handed = kind != Kind::Silent && node.uses.iter().any(|name| name == CALLER);
        let handed = setting.handed.filter(|_| prints_handed);
        let is_plain_value = kind == Kind::Value && bodies.is_empty() && handed.is_none();
        if kind != Kind::Text && !is_plain_value {
            self.out.hidden.push(span);
        }
        if kind == Kind::Block {
            return self.block(file, node, visit, setting);
        }
        let own = node.branches.first().filter(|_| kind == Kind::Call);
        let own = own.map(|branch| Handed {
            body: Body { file, branch },
            is_printed: Cell::new(false),
            outer: setting.handed,
        });
        let inner = Setting {
            caller: Some(visit),
            is_captured: setting.is_captured || matches!(kind, Kind::Value | Kind::Call),
            handed: own.as_ref().or(setting.handed),
            ..setting
        };
        for body in bodies {
            self.insert(body, visit, inner)?;
        }
        // A call's body that nothing has printed stands after the call, so that it has an owner.
        for handed in handed
            .into_iter()
            .chain(own.iter().filter(|it| !it.is_printed.get()))
        {
            handed.is_printed.set(true);
            let inner = Setting {
                is_captured: true,
                handed: handed.outer,
                ..inner
            };
            self.insert(handed.body, visit, inner)?;
        }
        if let Some(last) = node.branches.last() {
            self.out
                .copy_hidden(&self.files[file].file, last.span.end..node.span.end);
        }
        Ok(())
    }

    /// Writes each branch, with the tag that ends it.
    fn block(
        &mut self,
        file: usize,
        node: &'a Node,
        visit: usize,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        let written = &self.files[file].file;
        let is_captured = setting.is_captured || node.captures;
        let starts = node.branches.iter().skip(1).map(|it| it.span.start);
        for (branch, end) in node.branches.iter().zip(starts.chain([node.span.end])) {
            let scope = self.scope(
                Body { file, branch },
                visit,
                Setting {
                    is_captured,
                    ..setting
                },
            )?;
            // In `last rule{% else %}## Title`, the title starts a line of the output.
            let last_line = written.text()[branch.span.clone()].rsplit_once('\n');
            let after = &written.text()[end..];
            if last_line.is_some_and(|it| !it.1.trim().is_empty())
                && !after.is_empty()
                && !after.trim_start_matches([' ', '\t']).starts_with('\n')
            {
                self.out.end_line();
            }
            self.out.copy_hidden(written, branch.span.end..end);
            self.out.end_scope(scope);
        }
        Ok(())
    }

    /// Writes a file or a definition on lines of its own.
    fn insert(
        &mut self,
        body: Body<'a>,
        visit: usize,
        setting: Setting<'a, '_>,
    ) -> Result<(), Fault> {
        if self.open.iter().any(|&it| std::ptr::eq(it, body.branch)) {
            self.captured_files.insert(body.file);
            return Ok(());
        }
        self.out.end_line();
        self.open.push(body.branch);
        let scope = self.scope(body, visit, setting)?;
        self.out.end_line();
        self.out.end_scope(scope);
        self.open.pop();
        Ok(())
    }

    /// Writes a body in a new scope, which the caller must end.
    fn scope(
        &mut self,
        body: Body<'a>,
        visit: usize,
        setting: Setting<'a, '_>,
    ) -> Result<usize, Fault> {
        let tag = self.visits[visit].span.start;
        let scope = self.out.begin_scope(tag, setting.scope);
        let inner = Setting {
            scope: Some(scope),
            depth: setting.depth + 1,
            ..setting
        };
        self.branch(body, inner).map(|()| scope)
    }
}
