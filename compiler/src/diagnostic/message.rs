//! One fault or warning, with its places, and how it is printed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::kinds::Advice;
use crate::file::File;

/// Past these, more of the same would only bury the first ones.
const SHOWN_FAULTS: usize = 200;
const SHOWN_PLACES: usize = 30;
const QUOTED_CHARS: usize = 100;

#[derive(Clone, Debug)]
struct Place {
    file: Arc<File>,
    span: Range<usize>,
    note: String,
}

impl Place {
    fn line(&self) -> usize {
        self.file.line_of(self.span.start)
    }

    /// The span's start and end within its first line.
    fn columns(&self) -> Range<usize> {
        let line = self.file.line_span(self.line());
        let text = self.file.line(self.line());
        let within = |at: usize| text.floor_char_boundary(at.saturating_sub(line.start));
        within(self.span.start)..within(self.span.end)
    }

    fn location(&self) -> String {
        let before = &self.file.line(self.line())[..self.columns().start];
        let (path, line) = (self.file.path().display(), self.line() + 1);
        format!("{path}:{line}:{}", before.chars().count() + 1)
    }
}

/// One fault or warning.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    places: Vec<Place>,
    unshown_places: usize,
    pub(crate) help: Option<String>,
    advice: Option<Advice>,
    is_error: bool,
}

impl Diagnostic {
    /// A warning of this kind, or else a fault.
    pub(super) fn new(message: impl Into<String>, advice: Option<Advice>) -> Self {
        Self {
            message: message.into(),
            places: Vec::new(),
            unshown_places: 0,
            help: None,
            advice,
            is_error: advice.is_none(),
        }
    }

    /// Adds a place. The first is the one to mend.
    pub(crate) fn at(
        &mut self,
        file: &Arc<File>,
        span: Range<usize>,
        note: impl Into<String>,
    ) -> &mut Self {
        let (file, start) = file.origin(span.start).unwrap_or((file, span.start));
        let (file, span, note) = (Arc::clone(file), start..start + span.len(), note.into());
        match self.places.len() {
            SHOWN_PLACES => self.unshown_places += 1,
            _ => self.places.push(Place { file, span, note }),
        }
        self
    }

    pub(crate) fn at_line(
        &mut self,
        file: &Arc<File>,
        line: usize,
        note: impl Into<String>,
    ) -> &mut Self {
        self.at(file, file.line_span(line), note)
    }

    /// Adds a place in the same file as the first.
    pub(crate) fn also(&mut self, span: &Range<usize>, note: &str) -> &mut Self {
        match self.places.first() {
            Some(first) => self.at(&Arc::clone(&first.file), span.clone(), note),
            None => self,
        }
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// For a warning, denied or not, its kind.
    pub fn advice(&self) -> Option<Advice> {
        self.advice
    }

    /// Whether it fails the build.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The same, as an error.
    #[must_use]
    pub fn denied(self) -> Self {
        Self {
            is_error: true,
            ..self
        }
    }

    fn footers(&self) -> impl Iterator<Item = String> {
        let more = self.unshown_places;
        let more = (more > 0).then(|| format!("there are {more} more places"));
        more.into_iter().chain(self.help.as_deref().map(printable))
    }

    /// As rustc would print it, with excerpts.
    pub fn render(&self, color: bool) -> String {
        let level = if self.is_error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let mut title = level.primary_title(printable(&self.message));
        if let Some(advice) = self.advice {
            title = title.id(advice.name());
        }
        let mut group = Group::with_title(title);
        for (number, place) in self.places.iter().enumerate() {
            let kind = match number {
                0 => AnnotationKind::Primary,
                _ => AnnotationKind::Context,
            };
            let note = Some(printable(&place.note)).filter(|note| !note.is_empty());
            let excerpt = Snippet::source(place.file.line(place.line()))
                .line_start(place.line() + 1)
                .path(printable(&place.file.path().to_string_lossy()))
                .annotation(kind.span(place.columns()).label(note));
            group = group.element(excerpt);
        }
        group = group.elements(self.footers().map(|text| Level::HELP.message(text)));
        let renderer = if color {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group])
    }

    /// As `file:line:column: message` lines, for Cargo, which takes one line at a time.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut places = self.places.iter();
        lines.push(match places.next() {
            Some(place) => format!("{}: {}", place.location(), self.message),
            None => self.message.clone(),
        });
        for place in places {
            let line = quoted(place.file.line(place.line()).trim());
            lines.push(format!("  {}: {}: {line}", place.location(), place.note));
        }
        lines.extend(self.footers().map(|text| format!("  help: {text}")));
        lines.iter().map(|line| printable(line)).collect()
    }
}

/// Escapes the characters that a terminal would obey or that reorder a line.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// The user's text in backticks, shortened if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// Everything that is wrong with a manifest and its files.
#[derive(Clone, Debug)]
pub struct Faults {
    list: Vec<Diagnostic>,
}

impl Faults {
    pub(crate) fn new(mut list: Vec<Diagnostic>) -> Self {
        list.sort_by_cached_key(|fault| {
            let first = fault.places.first();
            first.map(|place| (place.file.path().to_owned(), place.span.start))
        });
        if list.len() > SHOWN_FAULTS {
            let more = list.split_off(SHOWN_FAULTS).len();
            list.push(Diagnostic::new(
                format!("there are {more} more faults"),
                None,
            ));
        }
        Self { list }
    }

    pub(crate) fn one(message: impl Into<String>) -> Self {
        Self::new(vec![Diagnostic::new(message, None)])
    }

    /// Each fault, by file and place.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.iter().map(|fault| fault.render(false)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Faults {}
