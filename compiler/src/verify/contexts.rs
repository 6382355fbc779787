//! Runs a template's checks, each on the prompt that its context gives.

use std::collections::{HashMap, HashSet};

use promptfold::{Error, OwnedPrompt, Prompt};
use serde_json::Value;

use super::checks::{self, CheckOutcome};
use super::fit;
use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::{Check, Ir};

/// A check without a context takes the prompt's own, or else an empty one.
pub(super) fn run(
    ir: &Ir,
    prompt: &Prompt,
    checks_fit: bool,
    report: &mut Reporter,
) -> Vec<CheckOutcome> {
    let needs_context = prompt.tables().catalog.needs_context();
    let (mut rendered, mut misfits) = (
        HashMap::<_, Result<OwnedPrompt, Error>>::new(),
        HashSet::new(),
    );
    let mut outcomes = Vec::new();
    for check in &ir.checks {
        let owned = rendered.entry(&check.context).or_insert_with(|| {
            let context = check
                .context
                .as_ref()
                .or(needs_context.then_some(&Value::Null));
            let extension = context
                .into_iter()
                .fold(prompt.extend().preview(), |it, values| it.context(values));
            let owned = extension.build()?;
            if checks_fit {
                let mut own = Reporter::new(&ir.manifest);
                fit::check(ir, &owned.by_name(), &mut own);
                own.list
                    .retain(|fault| misfits.insert(fault.message().to_owned()));
                report.extend(own.list);
            }
            Ok(owned)
        });
        outcomes.extend(match owned {
            Ok(owned) => run_one(ir, &owned.by_name(), check, report),
            // Routing needs no values, so it is tried with every guide there.
            Err(_) if check.context.is_none() && !check.reads_text() => {
                checks::run(ir, prompt, check, report)
            }
            Err(error) => {
                cannot_render(ir, check, error, report);
                None
            }
        });
    }
    outcomes
}

/// With a made-up filter the text is not the host's, so a failure proves nothing.
fn run_one(ir: &Ir, prompt: &Prompt, check: &Check, report: &mut Reporter) -> Option<CheckOutcome> {
    let stand_ins = &prompt.tables().setup.stand_ins;
    let mut own = Reporter::new(&ir.manifest);
    let outcome = checks::run(ir, prompt, check, &mut own);
    if stand_ins.is_empty() {
        for fault in own.list.iter_mut().filter(|_| check.context.is_none()) {
            let help = fault
                .help
                .take()
                .map(|help| format!("; {help}"))
                .unwrap_or_default();
            fault.help(format!(
                "the check has no `context`, so the template got no values{help}"
            ));
        }
        report.extend(own.list);
        return outcome;
    }
    let names: Vec<String> = stand_ins.iter().map(|name| quoted(name)).collect();
    for fault in own
        .list
        .iter()
        .filter(|_| !ir.settings.allow.contains(&Advice::UnjudgedCheck))
    {
        let warning = report.warn(Advice::UnjudgedCheck, fault.message());
        warning.at(&ir.manifest, check.span.clone(), "");
        warning.help(format!(
            "it was rendered without the host's {}, so it may hold there",
            names.join(", ")
        ));
        if ir.settings.deny.contains(&Advice::UnjudgedCheck) {
            *warning = warning.clone().denied();
        }
    }
    outcome
}

fn cannot_render(ir: &Ir, check: &Check, error: &Error, report: &mut Reporter) {
    let mut files = ir.template.iter().flat_map(|template| &template.files);
    let fault = if let Error::Template {
        file,
        line,
        message,
    } = error
        && let Some(parsed) = files.find(|parsed| parsed.path == *file)
    {
        (report.fault(format!("a check cannot render the template: {message}")))
            .at_line(&parsed.file, line.unwrap_or(1).saturating_sub(1), "")
            .at(&ir.manifest, check.span.clone(), "the check")
    } else {
        report.error(&check.span, format!("this check cannot run: {error}"))
    };
    fault.help("a check gives the template its values with `context`");
}
