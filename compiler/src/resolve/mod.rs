//! From what the author wrote to the checked form.

mod checks;
pub(crate) mod examples;
mod guides;
mod intents;
pub(crate) mod names;
mod pattern;
mod settings;
pub(crate) mod templates;
mod toolsets;
pub(crate) mod variables;

use crate::diagnostic::{Faults, Reporter, quoted};
use crate::input::Input;
use crate::ir::{Ir, Module, Slot};
use crate::slice::{Excerpt, Slices};
use crate::template::Expansion;

/// Rules outlast the host's text unless the manifest says otherwise.
const DEFAULT_SLOT_DROP: u32 = 80;

/// Fails if this stage or an earlier one reported a fault.
pub(crate) fn check(
    mut input: Input,
    template: Option<Expansion>,
    slices: Slices,
    report: &mut Reporter,
) -> Result<Ir, Faults> {
    let (lists, manifest) = (std::mem::take(&mut input.toolsets), &input.manifest);
    let guides = guides::resolve(slices.guides, template.as_ref(), report);
    names::check(manifest, &guides, report);
    let toolsets = toolsets::resolve(manifest, lists, &guides, report);
    guides::check_tools(&guides, input.tools.as_ref(), &toolsets, report);
    let intents = intents::resolve(manifest, &guides, report);
    let ir = Ir {
        modules: modules(&input, report),
        slots: slots(&input),
        variables: variables::resolve(manifest, report),
        examples: examples::resolve(
            &input,
            &examples::Labels::new(&guides, &intents, &[]),
            report,
        ),
        checks: checks::resolve(&input, &guides, &intents, report),
        budget: settings::budget(manifest, report),
        settings: settings::resolve(manifest, report),
        manifest: input.manifest_file,
        inputs: input.paths,
        tools: input.tools,
        tokenizer: input.tokenizer,
        source: slices.source,
        template,
        toolsets,
        guides,
        intents,
        warnings: Vec::new(),
    };
    variables::check_texts(&ir, &manifest.literal, report);
    report.finish().map(|warnings| Ir { warnings, ..ir })
}

fn modules(input: &Input, report: &mut Reporter) -> Vec<Module> {
    let mut modules = Vec::new();
    for (name, module) in input.manifest.modules.iter() {
        let Some(body) = input.texts.get(&module.file.value).map(Excerpt::whole) else {
            continue;
        };
        if body.text.is_empty() {
            let message = format!("module {} is empty", quoted(name));
            let help = "write its text, or remove the module";
            report.error(&module.file.span, message).help(help);
        }
        modules.push(Module {
            name: name.clone(),
            body,
            drop: module.drop.and_then(|level| level.0),
            is_always: module.intents.is_empty(),
            is_overview: module.overview,
        });
    }
    modules
}

fn slots(input: &Input) -> Vec<Slot> {
    let slots = input.manifest.slots.iter().map(|(name, slot)| Slot {
        name: name.clone(),
        title: settings::written_or(&slot.title, ""),
        drop: slot.drop.map_or(Some(DEFAULT_SLOT_DROP), |level| level.0),
        max_chars: slot.max_chars,
        trim: slot.trim.is_some(),
        is_untrusted: slot.untrusted,
    });
    slots.collect()
}
