//! Text files, and places in them.

use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptfold::private::skills::decode;

use crate::limits;

/// A text file, decoded and with LF line ends.
#[derive(Debug)]
pub struct File {
    path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
    /// For a text that is put together from other files, where each stretch is from.
    pieces: Vec<Piece>,
}

/// From `start` on, a text is that of `file` from `offset` on.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub start: usize,
    pub file: Arc<File>,
    pub offset: usize,
}

impl File {
    /// Reads and decodes a file.
    ///
    /// # Errors
    ///
    /// With the cause, if the file cannot be read, is too large or is not Unicode text.
    pub fn read(path: &Path) -> Result<Arc<Self>, String> {
        let bytes = read_disk(path).map_err(|error| error.to_string())?;
        Self::decode(path, &bytes)
    }

    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    ///
    /// # Errors
    ///
    /// With the cause, if the bytes are too many or are not Unicode text.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Arc<Self>, String> {
        check_size(bytes, limits::FILE_BYTES)?;
        Ok(Self::joined(path, decode(bytes)?, Vec::new()))
    }

    pub(crate) fn joined(path: &Path, text: String, pieces: Vec<Piece>) -> Arc<Self> {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = std::iter::once(0).chain(breaks);
        Arc::new(Self {
            path: path.to_owned(),
            line_starts: starts.filter(|&start| start < text.len()).collect(),
            text,
            pieces,
        })
    }

    pub(crate) fn empty(path: &Path) -> Arc<Self> {
        Self::joined(path, String::new(), Vec::new())
    }

    /// Another text with the same offsets, and so from the same places.
    pub(crate) fn with_text(&self, text: String) -> Arc<Self> {
        Self::joined(&self.path, text, self.pieces.clone())
    }

    /// The file that an offset is from, and the offset there, if this text is put together from others.
    pub(crate) fn origin(&self, offset: usize) -> Option<(&Arc<Self>, usize)> {
        let piece = self.pieces[..self.pieces.partition_point(|it| it.start <= offset)].last()?;
        Some((&piece.file, piece.offset + offset - piece.start))
    }

    /// The path that it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many lines it has.
    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The line, from 0, that holds this byte.
    pub fn line_of(&self, offset: usize) -> usize {
        (self.line_starts.partition_point(|&start| start <= offset)).saturating_sub(1)
    }

    /// A line, from 0, without its line break.
    pub fn line(&self, line: usize) -> &str {
        &self.text[self.line_span(line)]
    }

    pub(crate) fn line_span(&self, line: usize) -> Range<usize> {
        self.span_of(line..line.saturating_add(1))
    }

    /// The bytes of these lines, without the last line break.
    pub fn span_of(&self, lines: Range<usize>) -> Range<usize> {
        let start_of = |line| self.line_starts.get(line).map_or(self.text.len(), |&at| at);
        let start = start_of(lines.start);
        let end = start_of(lines.end).max(start);
        start..end - usize::from(self.text[start..end].ends_with('\n'))
    }

    /// The lines that these bytes touch.
    pub(crate) fn lines_of(&self, span: Range<usize>) -> Range<usize> {
        let last = span.end.saturating_sub(1).max(span.start);
        self.line_of(span.start)..self.line_of(last) + 1
    }

    /// Whether a line, from 0, holds nothing but white space.
    pub fn is_blank(&self, line: usize) -> bool {
        self.line(line).trim().is_empty()
    }
}

pub(crate) fn check_size(bytes: &[u8], limit: usize) -> Result<(), String> {
    if bytes.len() > limit {
        return Err(format!("it is over the limit of {} MiB", limit >> 20));
    }
    Ok(())
}

/// Reads a file for a [`Reader`](crate::Reader). It stops one byte past the largest limit, so that an endless file
/// is refused too.
///
/// # Errors
///
/// If reading fails.
pub fn read_bounded(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (file.take(limits::TOKENIZER_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read_disk(path: &Path) -> io::Result<Vec<u8>> {
    read_bounded(std::fs::File::open(path)?)
}

/// The entry whose range holds `at`. The ranges are sorted, and do not overlap.
pub(crate) fn holding<T>(list: &[T], at: usize, range: impl Fn(&T) -> &Range<usize>) -> Option<&T> {
    let next = list.get(list.partition_point(|entry| range(entry).end <= at));
    next.filter(|entry| range(entry).contains(&at))
}

/// A value, and where it stands in the manifest.
#[derive(Clone, Debug, Default)]
pub(crate) struct At<T> {
    pub value: T,
    pub span: Range<usize>,
}

pub(crate) type Text = At<String>;

impl<T> At<T> {
    /// Another value at the same place.
    pub fn with<U>(&self, value: U) -> At<U> {
        let span = self.span.clone();
        At { value, span }
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
