//! Collects the faults and warnings of one compilation.

use std::ops::Range;
use std::sync::Arc;

use super::kinds::Advice;
use super::message::{Diagnostic, Faults};
use super::suggest;
use crate::file::{File, Text};
use crate::limits;

/// A hint can take a pass over the whole source or every name, so only the first faults get one.
const FAULTS_WITH_HINTS: usize = 20;

/// Each method that reports gives the new entry back, for more places and help to be added.
pub(crate) struct Reporter {
    pub manifest: Arc<File>,
    pub list: Vec<Diagnostic>,
}

impl Reporter {
    pub fn new(manifest: &Arc<File>) -> Self {
        let (manifest, list) = (Arc::clone(manifest), Vec::new());
        Self { manifest, list }
    }

    /// A fault that has no place yet.
    pub fn fault(&mut self, message: impl Into<String>) -> &mut Diagnostic {
        self.list.push_mut(Diagnostic::new(message, None))
    }

    /// A fault at a place in the manifest.
    pub fn error(&mut self, span: &Range<usize>, message: impl Into<String>) -> &mut Diagnostic {
        let fault = self.list.push_mut(Diagnostic::new(message, None));
        fault.at(&self.manifest, span.clone(), "")
    }

    pub fn warn(&mut self, kind: Advice, message: impl Into<String>) -> &mut Diagnostic {
        self.list.push_mut(Diagnostic::new(message, Some(kind)))
    }

    pub fn extend(&mut self, more: Vec<Diagnostic>) {
        self.list.extend(more);
    }

    pub fn wants_hints(&self) -> bool {
        self.list.len() < FAULTS_WITH_HINTS
    }

    /// Reports a name that is none of `known`, with the nearest that is.
    pub fn misnamed<'n>(
        &mut self,
        message: String,
        name: &Text,
        known: impl Iterator<Item = &'n str>,
    ) {
        let help = self.wants_hints().then(|| suggest::name_help(name, known));
        self.error(&name.span, message).help = help;
    }

    /// Whether a phrase is neither blank nor too long; reports it otherwise.
    pub fn is_phrase(&mut self, what: &str, text: &str, span: &Range<usize>) -> bool {
        let limit = limits::PHRASE_BYTES;
        let (problem, help) = if text.trim().is_empty() {
            ("empty".to_owned(), "write it out, or remove it")
        } else if text.len() > limit {
            (format!("over the limit of {limit} bytes"), "shorten it")
        } else {
            return true;
        };
        let message = format!("this {what} is {problem}");
        self.error(span, message).help(help);
        false
    }

    /// Whether a count is within its limit; reports it otherwise.
    pub fn is_within(&mut self, what: &str, count: usize, limit: usize) -> bool {
        if count > limit {
            self.fault(format!("{count} {what} are over the limit of {limit}"));
        }
        count <= limit
    }

    pub fn take_faults(&mut self) -> Faults {
        Faults::new(self.list.drain(..).filter(Diagnostic::is_error).collect())
    }

    /// Takes the warnings so far, if there is no fault.
    pub fn finish(&mut self) -> Result<Vec<Diagnostic>, Faults> {
        match self.list.iter().any(Diagnostic::is_error) {
            true => Err(self.take_faults()),
            false => Ok(std::mem::take(&mut self.list)),
        }
    }
}
