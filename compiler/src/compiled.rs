//! A manifest, compiled in memory.

use std::path::PathBuf;
use std::sync::Arc;

use proc_macro2::TokenStream;
use promptfold::private::Tables;
use promptfold::{Error, Extension, OwnedPrompt, Prompt};

use crate::diagnostic::{Advice, Diagnostic, Faults, Reporter};
use crate::file::File;
use crate::ir::{Example, Ir};
use crate::resolve::examples::Labels;
use crate::verify::CheckOutcome;
use crate::{advice, emit, lower, verify};

/// A prompt that has passed every check. It owns the same tables that generated code holds.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) ir: Arc<Ir>,
    pub(crate) tables: Arc<Tables>,
    /// What `extended` has made of the tables.
    pub(crate) extended: Option<OwnedPrompt>,
    pub(crate) checks: Vec<CheckOutcome>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Compiled {
    /// The prompt, which takes names as text.
    pub fn prompt(&self) -> Prompt<'_> {
        (self.extended.as_ref()).map_or_else(|| Prompt::new(&*self.tables), OwnedPrompt::by_name)
    }

    /// The same, with what `add` gives its prompt at run time. The generated code stays as it is,
    /// and the checks are played again without being judged. A template stays as written unless
    /// `add` gives it a context, and a filter or a helper that it lacks is made up.
    ///
    /// # Errors
    ///
    /// As for [`Extension::build`].
    pub fn extended(&self, add: impl FnOnce(Extension) -> Extension) -> Result<Self, Error> {
        let prompt = add(self.prompt().extend().preview()).build()?;
        let unheard = &mut Reporter::new(&self.ir.manifest);
        Ok(Self {
            checks: verify::run_checks(&self.ir, &prompt.by_name(), unheard),
            extended: Some(prompt),
            ..self.clone()
        })
    }

    /// The generated code, which expects the runtime crate under the name `rt`.
    pub fn tokens(&self) -> TokenStream {
        emit::tokens(&self.ir, &self.tables)
    }

    /// The generated code as a formatted file.
    pub fn rust(&self) -> String {
        emit::file(self.tokens())
    }

    /// Every file and folder that was read, the manifest first.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.ir.inputs
    }

    /// The warnings that a build prints.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Warnings of every kind that the manifest does not allow.
    pub fn advice(&self) -> Vec<Diagnostic> {
        let of_checks = self
            .warnings
            .iter()
            .filter(|it| it.advice() == Some(Advice::UnjudgedCheck));
        let mut advice = advice::gather(&self.ir, &self.prompt(), |_| true);
        advice.extend(of_checks.cloned());
        advice
    }

    /// What each of the `[[checks]]` gave.
    pub fn checks(&self) -> &[CheckOutcome] {
        &self.checks
    }

    /// The examples that the manifest gives or names.
    pub fn examples(&self) -> &[Example] {
        &self.ir.examples
    }

    /// Reads a file of examples for this prompt. The warnings name the logged labels that were skipped.
    ///
    /// # Errors
    ///
    /// With each line that is no example, and each unknown label.
    pub fn parse_examples(
        &self,
        file: &Arc<File>,
    ) -> Result<(Vec<Example>, Vec<Diagnostic>), Faults> {
        let mut report = Reporter::new(&self.ir.manifest);
        let prompt = self.prompt();
        let classes: Vec<&str> = prompt
            .tables()
            .classes
            .iter()
            .map(|class| &*class.name)
            .collect();
        let examples =
            Labels::new(&self.ir.guides, &self.ir.intents, &classes).read(file, &mut report);
        Ok((examples, report.finish()?))
    }

    /// The same prompt with its router trained on these examples alone. It is not extended, and the
    /// checks are not run again.
    #[must_use]
    pub fn retrained<'a>(&self, examples: impl IntoIterator<Item = &'a Example>) -> Self {
        let mut retrained = Self {
            extended: None,
            ..self.clone()
        };
        let Tables {
            catalog, classes, ..
        } = &*self.tables;
        let router = lower::routing::router(&self.ir, catalog, classes, examples);
        Arc::make_mut(&mut retrained.tables).router = router;
        retrained
    }
}
