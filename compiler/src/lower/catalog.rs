//! Puts the checked form into a catalogue, through the builder that `extend` uses too.

use promptfold::private::{self as rt, Builder, Catalog, Class, Kind, Origin, ToolEntry, UnitId};

use super::template;
use crate::diagnostic::Reporter;
use crate::ir::{Guide, Ir};
use crate::slice::Owner;
use crate::{input, pattern};

/// The catalogue, with a class for each intent, then for each toolset and its tools. Nothing is counted yet.
pub(crate) fn lower(ir: &Ir, report: &mut Reporter) -> (Catalog, Vec<Class>) {
    let mut builder = builder(ir);
    let guides = add_guides(&mut builder, ir);
    let mut modules = Vec::new();
    for module in &ir.modules {
        let kind = if module.is_overview {
            Kind::Overview
        } else {
            Kind::Module
        };
        let id = builder.add_module(&module.name, &module.body.text, kind, module.is_always);
        builder.unit(id).drop = module.drop;
        modules.push(id);
    }
    for slot in &ir.slots {
        let row = builder.add_slot(&slot.name, &slot.title);
        (row.drop, row.max_chars, row.is_untrusted) =
            (slot.drop, slot.max_chars, slot.is_untrusted);
        row.trim = slot.trim.then_some(rt::paragraphs);
    }
    let unit = |owner| match owner {
        Owner::Core => UnitId::CORE,
        Owner::Tail => UnitId::TAIL,
        Owner::Guide(guide) => guides[guide.0],
    };
    builder.add_source(
        ir.source.file.text(),
        ir.source.owners.iter().copied().map(unit),
    );
    builder.catalog.template = (ir.template.as_ref()).map(|it| template::lower(ir, it, &unit));
    add_tools(&mut builder, ir, &guides);
    for toolset in &ir.toolsets {
        let (list, requires) = (
            &toolset.list,
            toolset.requires.iter().map(|guide| guides[guide.0]),
        );
        for problem in builder.add_toolset(
            &toolset.name,
            &toolset.summary,
            list.tools.clone(),
            &list.instructions,
            requires.collect(),
        ) {
            report
                .fault(problem.message)
                .at(&list.file, problem.span, "");
        }
    }
    let catalog = builder.finish();

    let classes = ir.intents.iter().map(|intent| {
        let guides = intent.guides.iter().map(|guide| guides[guide.0]);
        Class {
            name: intent.name.value.clone().into(),
            units: guides
                .chain(intent.modules.iter().map(|module| modules[module.0]))
                .collect(),
            toolset: None,
        }
    });
    let classes = classes.chain(rt::toolset_classes(&catalog, 0)).collect();
    (catalog, classes)
}

fn builder(ir: &Ir) -> Builder {
    let (limits, settings) = (&ir.budget, &ir.settings);
    let budget = rt::Budget {
        max_chars: limits.max_chars.as_deref().copied(),
        max_tokens: limits.max_tokens.as_deref().copied(),
        guide_chars: limits.guide_chars.as_deref().copied(),
        max_guides: limits.max_guides,
        warn_tokens: limits.warn_tokens,
    };
    let index = rt::IndexSettings {
        title: settings.index_title.clone().into(),
        skill_tokens: settings.skill_tokens,
    };
    let variables = ir.variables.list.iter().map(|variable| rt::Variable {
        name: variable.name.value.clone().into(),
        placeholder: variable.placeholder.value.clone().into(),
        default: variable.default.clone().map(Into::into),
        uses: 0,
    });
    let mut builder = Builder::new(
        budget,
        ir.tokenizer.tokenizer.clone(),
        index,
        variables.collect(),
    );
    for (id, text) in [
        (UnitId::CORE, &ir.source.core.text),
        (UnitId::TAIL, &ir.source.tail.text),
        (UnitId::LOADING, &settings.loading),
        (UnitId::NOTICE, &settings.notice),
        (UnitId::OPEN, &settings.open),
        (UnitId::CLOSE, &settings.close),
    ] {
        builder.set_text(id, text);
    }
    builder
}

/// The unit of each guide.
fn add_guides(builder: &mut Builder, ir: &Ir) -> Vec<UnitId> {
    let mut add = |guide: &Guide| {
        let (name, summary, text) = (&guide.name, &guide.summary, &guide.body.text);
        match &guide.origin {
            input::Origin::Source => {
                builder.add_guide(name, summary, text, Origin::Source, guide.is_manual)
            }
            input::Origin::File => {
                builder.add_guide(name, summary, text, Origin::File, guide.is_manual)
            }
            input::Origin::Skill { folder } => {
                let folder = folder.as_ref().map(|folder| from_package(ir, folder));
                builder.add_skill(name, summary, text, folder.as_deref(), guide.is_manual)
            }
        }
    };
    let ids: Vec<UnitId> = ir.guides.iter().map(&mut add).collect();
    for (guide, &id) in ir.guides.iter().zip(&ids) {
        let unit = builder.unit(id);
        unit.requires = guide.requires.iter().map(|other| ids[other.0]).collect();
        unit.tools = guide
            .tools
            .iter()
            .map(|tool| tool.name.value.clone().into())
            .collect();
    }
    ids
}

/// A path of the manifest's as the host's package has it, so that no build machine's folders get in.
fn from_package(ir: &Ir, path: &str) -> String {
    let path = ir.manifest.path().with_file_name(path);
    let package = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    path.strip_prefix(package)
        .unwrap_or(&path)
        .display()
        .to_string()
}

fn add_tools(builder: &mut Builder, ir: &Ir, guides: &[UnitId]) {
    for tool in ir.tools.iter().flat_map(|list| &list.tools) {
        builder.add_tool(&tool.name, tool.clone(), None);
    }
    let (mut entries, mut patterns) = (Vec::new(), Vec::new());
    for (guide, &id) in ir.guides.iter().zip(guides) {
        for tool in &guide.tools {
            let args = tool
                .args
                .as_ref()
                .map(|_| rt::PatternId(patterns.len() as u32));
            entries.push(ToolEntry::new(&tool.name, id, guide.is_manual, args));
            patterns.extend(&tool.args);
        }
    }
    builder.set_lookup(
        rt::ToolLookup::new(entries, pattern::compile(patterns)),
        ir.tools.is_some(),
    );
}
