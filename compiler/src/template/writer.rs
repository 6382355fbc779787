//! Joins stretches of a template's files into one text, and remembers where each is from.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::scopes::{Scope, Scopes};
use crate::file::{File, Piece};

#[derive(Default)]
pub(super) struct Writer {
    pub text: String,
    pieces: Vec<Piece>,
    /// The tags that print no text of their own.
    pub hidden: Vec<Range<usize>>,
    scopes: Vec<Scope>,
}

impl Writer {
    /// Appends these bytes of a file, and gives their place in the text.
    pub fn copy(&mut self, file: &Arc<File>, span: Range<usize>) -> Range<usize> {
        let start = self.text.len();
        let continues = |last: &Piece| {
            Arc::ptr_eq(&last.file, file) && last.offset + start == span.start + last.start
        };
        if !span.is_empty() && !self.pieces.last().is_some_and(continues) {
            let (file, offset) = (Arc::clone(file), span.start);
            self.pieces.push(Piece {
                start,
                file,
                offset,
            });
        }
        self.text.push_str(&file.text()[span]);
        start..self.text.len()
    }

    pub fn copy_hidden(&mut self, file: &Arc<File>, span: Range<usize>) {
        let copy = self.copy(file, span);
        self.hidden.push(copy);
    }

    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Begins a scope of the tag at this offset, and gives its number.
    pub fn begin_scope(&mut self, tag: usize, parent: Option<usize>) -> usize {
        let span = self.text.len()..self.text.len();
        self.scopes.push(Scope { span, tag, parent });
        self.scopes.len() - 1
    }

    pub fn end_scope(&mut self, scope: usize) {
        self.scopes[scope].span.end = self.text.len();
    }

    pub fn finish(self, path: &Path) -> (Arc<File>, Scopes) {
        let file = File::joined(path, self.text, self.pieces);
        let scopes = Scopes::new(&file, &self.hidden, self.scopes);
        (file, scopes)
    }
}
