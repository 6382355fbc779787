//! Text that is made of a file's lines, and knows which.

use std::ops::Range;
use std::sync::Arc;

use crate::file::File;

#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub file: Arc<File>,
    pub text: String,
    /// Each stretch of the file that it holds, and where that starts in `text`.
    pub copies: Vec<(Range<usize>, usize)>,
}

impl Excerpt {
    pub fn new(file: &Arc<File>, lines: impl Iterator<Item = usize>) -> Self {
        let (file, text, copies) = (Arc::clone(file), String::new(), Vec::new());
        let mut excerpt = Self { file, text, copies };
        excerpt.push(lines);
        excerpt
    }

    pub fn whole(file: &Arc<File>) -> Self {
        Self::new(file, 0..file.line_count())
    }

    /// Appends lines after a blank one, without the blank ones at their edges.
    pub fn push(&mut self, lines: impl Iterator<Item = usize>) {
        let file = &self.file;
        let mut lines: Vec<usize> = lines.skip_while(|&line| file.is_blank(line)).collect();
        while lines.pop_if(|line| file.is_blank(*line)).is_some() {}
        let mut separator = if self.text.is_empty() { "" } else { "\n\n" };
        for run in lines.chunk_by(|a, b| a + 1 == *b) {
            let span = file.span_of(run[0]..run[run.len() - 1] + 1);
            self.text.push_str(std::mem::replace(&mut separator, "\n"));
            self.copies.push((span.clone(), self.text.len()));
            self.text.push_str(&file.text()[span]);
        }
    }

    /// The stretches of the file that it holds.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.copies.iter().map(|copy| copy.0.clone())
    }

    pub fn first_line(&self) -> usize {
        (self.file).line_of(self.spans().next().unwrap_or_default().start)
    }
}
