//! Says why an anchor names no lines, or several, and what its author probably meant.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Reporter, suggest};
use crate::file::File;
use crate::outline::{Cause, Doubt, Outline};

/// More matches than this are not listed, so they need not be found.
pub(super) const MOST_MATCHES: usize = 100;

type Span = Range<usize>;

pub(super) struct Misses<'a> {
    pub file: &'a Arc<File>,
    pub outline: &'a Outline,
    /// The lines that anchors have found. None of these is the one that was reworded.
    pub taken: BTreeSet<usize>,
}

impl Misses<'_> {
    /// Reports a section that a reader would end earlier, at the line to mend.
    pub fn unclear_end<'r>(
        &self,
        span: &Span,
        owner: &str,
        doubt: &Doubt,
        report: &'r mut Reporter,
    ) -> &'r mut Diagnostic {
        let (at, problem, help) = match doubt.cause {
            Cause::Heading => (
                doubt.line,
                "this line reads as a heading, but Markdown takes it for text",
                "start its line with `#` signs and one plain space",
            ),
            Cause::Fence { start, .. } => (
                start,
                "this code fence does not seem to close where it should",
                "close each fence on a line of its own, and use a longer one around a sample that has fences",
            ),
            Cause::Unopened => (
                doubt.line,
                "this tag closes a block that was never opened",
                "correct its name, or open it",
            ),
            Cause::Unclosed { start } => (start, "this tag is never closed", "close it"),
        };
        let manifest = Arc::clone(&report.manifest);
        let fault = report.fault(format!(
            "{problem}, so {owner} may take rules that are not its own"
        ));
        fault.at_line(self.file, at, "");
        if at != doubt.line {
            fault.at_line(self.file, doubt.line, "a reader would end the section here");
        }
        if let Cause::Fence { flaw, .. } = doubt.cause
            && flaw != at
        {
            fault.at_line(self.file, flaw, "this marker has no partner");
        }
        (fault.at(&manifest, span.clone(), "the anchor")).help(format!(
            "{help}; if the text is as it should be, cut with `from` and `to`"
        ))
    }

    pub fn duplicate<'r>(
        &self,
        span: &Span,
        what: &str,
        places: impl ExactSizeIterator<Item = Span>,
        report: &'r mut Reporter,
    ) -> &'r mut Diagnostic {
        let message = match places.len() {
            MOST_MATCHES.. => format!("{what} is a duplicate: it occurs many times"),
            count => format!("{what} is a duplicate: it occurs {count} times"),
        };
        places.fold(report.error(span, message), |fault, place| {
            fault.at(self.file, place, "it occurs here")
        })
    }

    fn missing<'r>(&self, span: &Span, what: &str, report: &'r mut Reporter) -> &'r mut Diagnostic {
        let message = format!("{what} is missing from {}", self.file.path().display());
        (report.error(span, message))
            .help("if the prompt was reworded, copy the new text into the manifest")
    }

    /// Reports text that is not there, with the lines that look most like it.
    pub fn missing_text<'r>(
        &self,
        span: &Span,
        what: &str,
        text: &str,
        report: &'r mut Reporter,
    ) -> &'r mut Diagnostic {
        let (file, mut lines) = (self.file, Vec::new());
        if report.wants_hints() {
            lines = suggest::nearest_lines(file, text, |line| self.taken.contains(&line));
            if lines.is_empty() {
                lines = suggest::nearest_lines(file, text, |_| false);
            }
        }
        let fault = self.missing(span, what, report);
        lines.into_iter().fold(fault, |fault, line| {
            fault.at_line(file, line, suggest::nearness("text", file.line(line), text))
        })
    }

    pub fn missing_heading<'r>(
        &self,
        span: &Span,
        what: &str,
        title: &str,
        report: &'r mut Reporter,
    ) -> &'r mut Diagnostic {
        if !report.wants_hints() {
            return self.missing(span, what, report);
        }
        let reads_as_title = |line: &usize| {
            let text = self.file.line(*line).trim();
            text.starts_with('#') && text.trim_matches(['#', ' ']) == title
        };
        if !self.outline.headings_by_title().contains_key(title)
            && let Some(line) = (0..self.file.line_count()).find(reads_as_title)
        {
            return (self.missing(span, what, report))
                .at_line(self.file, line, "this is not a heading")
                .help("a heading has a space after its `#`, and stands outside code fences, comments, front matter, lists and quotes");
        }
        // A renamed heading often keeps the old title within it.
        let score = |it: &str| suggest::similarity(title, it) + f64::from(it.contains(title)) / 2.0;
        let headings = self.outline.headings.iter().rev();
        let scored = headings.map(|heading| (score(&heading.written), heading));
        let Some((_, nearest)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return self.missing_text(span, what, title, report);
        };
        let label = suggest::nearness("heading", &nearest.written, title);
        (self.missing(span, what, report)).at_line(self.file, nearest.lines.start, label)
    }
}
