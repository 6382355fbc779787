//! Every stage, in order.

use std::path::Path;
use std::sync::Arc;

use promptfold::private::Tables;
use promptfold::private::skills::{Disk, FileTree};

use crate::compiled::Compiled;
use crate::diagnostic::{Advice, Faults, Reporter};
use crate::file::read_disk;
use crate::input::{Files, Reader};
use crate::{advice, input, limits, lower, resolve, slice, template, verify};

impl Compiled {
    /// Compiles the manifest at `path`.
    ///
    /// # Errors
    ///
    /// With every fault that was found.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Faults> {
        compile(Files::open(path.as_ref(), &read_disk, Some(&Disk))?)
    }

    /// Like [`load`](Self::load), for files that are kept elsewhere, such as in memory or in git.
    ///
    /// # Errors
    ///
    /// With every fault that was found.
    pub fn load_with(path: impl AsRef<Path>, read: Reader) -> Result<Self, Faults> {
        compile(Files::open(path.as_ref(), read, None)?)
    }

    /// Like [`load_with`](Self::load_with), for a manifest that also names folders.
    ///
    /// # Errors
    ///
    /// With every fault that was found.
    pub fn load_from(path: impl AsRef<Path>, tree: &dyn FileTree) -> Result<Self, Faults> {
        let read = |path: &Path| tree.read(path, limits::TOKENIZER_BYTES + 1);
        compile(Files::open(path.as_ref(), &read, Some(tree))?)
    }
}

/// A stage goes on past a fault as far as it can, so that all are reported at once.
/// The last stage, `emit`, runs when a front end asks for the code.
fn compile(mut files: Files) -> Result<Compiled, Faults> {
    let report = &mut Reporter::new(&files.manifest);

    let mut input = input::read(&mut files, report).ok_or_else(|| report.take_faults())?;
    let template = template::read(&mut input, files, report)?;
    let slices =
        slice::cut(&input, template.as_ref(), report).ok_or_else(|| report.take_faults())?;
    let ir = resolve::check(input, template, slices, report)?;

    let (catalog, classes) = lower::catalog::lower(&ir, report);
    // Training needs no tokenizer, so it runs while that loads and counts.
    let (router, catalog) = in_parallel(
        || lower::routing::router(&ir, &catalog, &classes, &ir.examples),
        || lower::counts::count(catalog.clone()),
    );
    let mut compiled = Compiled {
        ir: Arc::new(ir),
        tables: Arc::new(Tables::new(catalog, classes, router)),
        extended: None,
        checks: Vec::new(),
        warnings: Vec::new(),
    };

    compiled.checks = verify::run(&compiled.ir, &compiled.prompt(), report);
    report.extend(advice::gather(
        &compiled.ir,
        &compiled.prompt(),
        Advice::is_shown_by_builds,
    ));
    compiled.warnings = report.finish()?;
    Ok(compiled)
}

fn in_parallel<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        // Without a thread, `first` runs here afterwards.
        let thread = std::thread::Builder::new().spawn_scoped(scope, &first);
        let second = second();
        let joined = thread.ok().and_then(|thread| thread.join().ok());
        (joined.unwrap_or_else(&first), second)
    })
}
