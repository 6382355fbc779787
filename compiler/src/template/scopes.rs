//! The branches and files of the expanded text. A section ends with the one that it starts in, at the latest.

use std::ops::Range;
use std::sync::Arc;

use crate::file::File;

/// A branch with the tag that ends it, or a file or a definition at one place.
#[derive(Debug)]
pub(super) struct Scope {
    pub span: Range<usize>,
    /// Where the tag starts that opens its block or prints it. Of the scopes of one tag, one is printed.
    pub tag: usize,
    pub parent: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Scopes {
    /// The expanded text as Markdown: its lines are as long, but have no statements or comments.
    pub view: Arc<File>,
    /// By their starts.
    list: Vec<Scope>,
    /// For each line, the offset of the first character that it prints.
    first_printed: Vec<Option<usize>>,
}

impl Scopes {
    /// `hidden` is the tags that print no text of their own, in order.
    pub(super) fn new(file: &File, hidden: &[Range<usize>], list: Vec<Scope>) -> Self {
        let (mut view, mut first_printed) = (String::with_capacity(file.text().len()), Vec::new());
        let mut hidden = hidden.iter().peekable();
        for line in file.text().split_inclusive('\n') {
            let (start, text, mut first) = (view.len(), line.trim_end_matches('\n'), None);
            for (at, c) in text.char_indices().map(|(at, c)| (start + at, c)) {
                while hidden.next_if(|tag| tag.end <= at).is_some() {}
                if hidden.peek().is_none_or(|tag| at < tag.start) {
                    view.push(c);
                    first = first.or((!c.is_whitespace()).then_some(at));
                }
            }
            view.push_str(&" ".repeat(start + text.len() - view.len()));
            view.push_str(&line[text.len()..]);
            first_printed.push(first);
        }
        Self {
            view: file.with_text(view),
            list,
            first_printed,
        }
    }

    /// The scopes that hold an offset, innermost first.
    fn around(&self, offset: usize) -> impl Iterator<Item = &Scope> {
        let started = self
            .list
            .partition_point(|scope| scope.span.start <= offset);
        let parent = |scope: &&Scope| scope.parent.map(|id| &self.list[id]);
        std::iter::successors(self.list[..started].last(), parent)
            .filter(move |scope| offset < scope.span.end)
    }

    /// From the start of a line to the first character that it prints. A cut may be anywhere in this.
    fn edge(&self, line: usize) -> [usize; 2] {
        let start = self.view.line_span(line).start;
        [
            start,
            self.first_printed
                .get(line)
                .copied()
                .flatten()
                .unwrap_or(start),
        ]
    }

    /// The line before which the branch or the file ends that this line's text is in.
    pub fn end(&self, line: usize) -> usize {
        let Some(end) = self
            .around(self.edge(line)[1])
            .next()
            .map(|scope| scope.span.end)
        else {
            return self.view.line_count();
        };
        let last = self.view.line_of(end - 1);
        let is_inside = self.first_printed[last]
            .map_or(self.view.text().as_bytes()[end - 1] == b'\n', |at| at < end);
        (last + usize::from(is_inside)).max(line + 1)
    }

    /// Where a section with these lines ends: with its scope at the latest, and before the tags that
    /// only lead into the next section.
    pub fn section_end(&self, lines: &Range<usize>) -> usize {
        let end = lines.end.min(self.end(lines.start));
        let last_text = (lines.start..end).rfind(|&line| self.first_printed[line].is_some());
        let tags = self
            .around(self.edge(end)[0])
            .map(|scope| self.view.line_of(scope.tag));
        tags.filter(|&line| line > last_text.unwrap_or(lines.start))
            .fold(end, usize::min)
    }

    /// If these lines take half of a block or a file, the line of the tag that begins it.
    pub fn halved(&self, lines: &Range<usize>) -> Option<usize> {
        let scope = |at| self.around(at).next().map(std::ptr::from_ref);
        let ([from, first], [to, next]) = (self.edge(lines.start), self.edge(lines.end));
        // The last line may end a block after its text, or begin one.
        let last = self.first_printed.get(lines.end - 1).copied().flatten();
        let ends = [scope(to), scope(next), scope(last.unwrap_or(to))];
        let ends_with_scope = last.is_some() && self.end(lines.end - 1) == lines.end;
        let ends = &ends[..2 + usize::from(ends_with_scope)];
        if ends.contains(&scope(from)) || ends.contains(&scope(first)) {
            return None;
        }
        let halved = self.around(first).chain(self.around(to));
        let mut halved = halved.filter(|it| it.span.contains(&first) != it.span.contains(&to));
        halved.next().map(|scope| self.view.line_of(scope.tag))
    }

    /// Whether two places stand for one: they are the same text of a file that is included twice, or
    /// they are in different branches of a block.
    pub fn are_alternatives(&self, a: usize, b: usize) -> bool {
        let real = |at: usize| {
            self.view
                .origin(at)
                .map(|(file, offset)| (file.path(), offset))
        };
        let other_branch = |own: &Scope| {
            self.around(b)
                .any(|other| other.tag == own.tag && other.span != own.span)
        };
        (a != b && real(a) == real(b)) || self.around(a).any(other_branch)
    }

    /// The offset of the first character that a line prints.
    pub fn text_start(&self, line: usize) -> usize {
        self.edge(line)[1]
    }
}
