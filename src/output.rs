//! Results on stdout; diagnostics and progress on stderr.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use promptfold_build::{Diagnostic, printable};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// Buffered stdout, and whether `--json` was given.
pub struct Out {
    stdout: BufWriter<StdoutLock<'static>>,
    pub is_json: bool,
    /// The reader has gone, as `head` does.
    pub is_closed: bool,
}

impl Out {
    pub fn new(is_json: bool) -> Self {
        let stdout = BufWriter::new(io::stdout().lock());
        Self {
            stdout,
            is_json,
            is_closed: false,
        }
    }

    /// A closed pipe ends the output but not the command, whose verdict is the exit status.
    fn unless_closed<T>(&mut self, result: io::Result<T>, pretended: T) -> io::Result<T> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(pretended)
            }
            result => result,
        }
    }

    /// Writes one line of JSON.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut *self, value)?;
        writeln!(self)
    }

    /// Writes the text byte for byte, except to a terminal, which would obey control characters.
    pub fn document(&mut self, text: &str) -> io::Result<()> {
        if !io::stdout().is_terminal() {
            return self.write_all(text.as_bytes());
        }
        text.lines()
            .try_for_each(|line| writeln!(self, "{}", visible(line)))
    }
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.stdout.write(bytes);
        self.unless_closed(result, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.stdout.flush();
        self.unless_closed(result, ())
    }
}

/// A line of the user's text with its tabs, and with the characters shown that would hide or reorder it.
pub fn visible(line: &str) -> String {
    let cells: Vec<String> = line.split('\t').map(printable).collect();
    cells.join("\t")
}

/// Writes to stderr, where a failure can be told to no one.
pub fn note(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn error(message: &str) {
    note(&format!("\x1b[1;91merror\x1b[0m: {}\n", printable(message)));
}

pub fn diagnostics<'a>(list: impl IntoIterator<Item = &'a Diagnostic>) {
    let color = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    for diagnostic in list {
        note(&format!("{}\n\n", diagnostic.render(color)));
    }
}

/// A bar on stderr if that is a terminal. It clears itself when dropped.
pub fn progress(what: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}");
    let bar = ProgressBar::new(steps as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Aligned columns. A heading that starts with `>` aligns its column to the right.
pub struct Table {
    is_right: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<S: AsRef<str>>(headings: impl IntoIterator<Item = S>) -> Self {
        let parse = |heading: S| match heading.as_ref().strip_prefix('>') {
            Some(rest) => (true, printable(rest)),
            None => (false, printable(heading.as_ref())),
        };
        let (is_right, headings) = headings.into_iter().map(parse).unzip();
        Self {
            is_right,
            rows: vec![headings],
        }
    }

    pub fn row<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = S>) {
        self.rows.push(
            cells
                .into_iter()
                .map(|cell| printable(cell.as_ref()))
                .collect(),
        );
    }

    /// With a blank line after it.
    pub fn write_unless_empty(&self, out: &mut Out) -> io::Result<()> {
        match self.rows.len() {
            1 => Ok(()),
            _ => writeln!(out, "{self}"),
        }
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cells_of = |column: usize| self.rows.iter().filter_map(move |row| row.get(column));
        let width_of = |column| cells_of(column).map(|cell| cell.width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.is_right.len()).map(width_of).collect();
        for row in &self.rows {
            let mut line = String::new();
            for ((cell, width), &is_right) in row.iter().zip(&widths).zip(&self.is_right) {
                let padding = " ".repeat(width - cell.width());
                line.extend(if is_right {
                    [&padding, cell, "  "]
                } else {
                    [cell, &padding, "  "]
                });
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
