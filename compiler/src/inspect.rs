//! Views of a compiled prompt, for tools that report on it.

use std::collections::{BTreeMap, BTreeSet};

use promptfold::Kind;
use promptfold::private::{Unit, UnitId};
use serde::Serialize;

use crate::compiled::Compiled;
use crate::file::File;
use crate::input::Origin;
use crate::slice::Owner;
use crate::template;
use crate::verify::{CheckRequest, PartSize};

/// An intent as the manifest defines it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IntentInfo<'a> {
    /// Its name.
    pub name: &'a str,
    /// The guides that it maps to, without those that they require.
    pub guides: Vec<&'a str>,
    /// The modules that go with it.
    pub modules: Vec<&'a str>,
    /// Its keywords.
    pub keywords: &'a [String],
    /// Its patterns.
    pub patterns: Vec<&'a str>,
    /// The phrases that it ignores.
    pub unless: &'a [String],
}

/// An entry of `tools`, with every guide that has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolInfo<'a> {
    /// The tool's name, in which `*` stands for anything.
    pub name: &'a str,
    /// The pattern that a call's arguments must match.
    pub args: Option<&'a str>,
    /// The guides that list it.
    pub guides: Vec<&'a str>,
}

/// A variable in the text that every request starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EarlyVariable<'a> {
    /// Its name.
    pub name: &'a str,
    /// The part that first has it.
    pub part: &'a str,
    /// The tokens before it, which stay cached when its value changes.
    pub tokens_before: usize,
    /// The tokens of the core and the always-on modules from there on, which do not.
    pub tokens_after: usize,
}

/// What a guide holds of a template, beside its own text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage<'a> {
    /// Its name.
    pub guide: &'a str,
    /// The included files that it has lines of, from the manifest's folder.
    pub includes: Vec<String>,
    /// The expressions that it prints, as written.
    pub values: Vec<&'a str>,
}

impl Compiled {
    /// The prompt file. In a template, each included file stands after its tag: see [`place`](Self::place).
    pub fn source(&self) -> &File {
        &self.ir.source.file
    }

    /// Where a line of [`source`](Self::source), from 0, was written: in which included file, if in one,
    /// and on which line, from 1.
    pub fn place(&self, line: usize) -> (Option<&str>, usize) {
        let source = self.source();
        let Some((file, offset)) = source.origin(source.line_span(line).start) else {
            return (None, line + 1);
        };
        let path = file
            .path()
            .strip_prefix(self.ir.manifest.path().with_file_name(""));
        let path = path
            .unwrap_or(file.path())
            .to_str()
            .filter(|_| file.path() != source.path());
        (path, file.line_of(offset) + 1)
    }

    /// For each line of the prompt file, the kind and the name of the part that has it.
    pub fn line_owners(&self) -> impl Iterator<Item = (Kind, &str)> {
        self.ir.source.owners.iter().map(|&owner| {
            let kind = match owner {
                Owner::Core => Kind::Core,
                Owner::Tail => Kind::Tail,
                Owner::Guide(guide) if self.ir[guide].is_manual => Kind::ManualGuide,
                Owner::Guide(_) => Kind::Guide,
            };
            (kind, self.ir.owner_name(owner))
        })
    }

    /// Each title in the prompt file, however it is marked, with its line from 0.
    pub fn titles(&self) -> impl Iterator<Item = (usize, &str)> {
        let sections = self.ir.source.outline.sections.iter();
        sections.map(|section| (section.lines.start, section.title.as_str()))
    }

    /// The text of the core as written: variables are not filled.
    pub fn core(&self) -> &str {
        self.text_of(UnitId::CORE)
    }

    /// The text of the tail as written, which may be empty.
    pub fn tail(&self) -> &str {
        self.text_of(UnitId::TAIL)
    }

    fn text_of(&self, id: UnitId) -> &str {
        let tables = self
            .extended
            .as_ref()
            .map_or(&*self.tables, |prompt| prompt.tables());
        &tables.catalog[id].text.text
    }

    /// What each guide covers of a template. Guides that cover no include and no value are left out.
    pub fn coverage(&self) -> Vec<Coverage<'_>> {
        let (ir, mut all) = (&*self.ir, Vec::new());
        let Some(template) = &ir.template else {
            return all;
        };
        for guide in ir
            .guides
            .iter()
            .filter(|it| matches!(it.origin, Origin::Source))
        {
            let (mut includes, mut values) = (BTreeSet::new(), BTreeSet::new());
            for visit in guide.body.spans().flat_map(|span| template.visits_in(span)) {
                if visit.file > 0 {
                    includes.insert(template.files[visit.file].path.clone());
                }
                if visit.kind == template::Kind::Value {
                    let tag = &template.file.text()[visit.span.clone()];
                    values.insert(tag.trim_matches(['{', '}', '~', '-', '+', '&']).trim());
                }
            }
            if !includes.is_empty() || !values.is_empty() {
                let (includes, values) = (Vec::from_iter(includes), Vec::from_iter(values));
                all.push(Coverage {
                    guide: &guide.name,
                    includes,
                    values,
                });
            }
        }
        all
    }

    /// Whether the prompt is a template that is still as written, with every branch and tag.
    pub fn needs_context(&self) -> bool {
        self.prompt().tables().catalog.needs_context()
    }

    /// The `context` of the first check that has one.
    pub fn first_context(&self) -> Option<&serde_json::Value> {
        self.ir
            .checks
            .iter()
            .find_map(|check| check.context.as_ref())
    }

    /// The source, then the core, modules, index, guides and tail in the order of rendering,
    /// then each toolset as one part.
    /// Variables are at their defaults, or as written.
    pub fn sizes(&self) -> Vec<PartSize> {
        let prompt = self.prompt();
        let catalog = &prompt.tables().catalog;
        let is_shown = |kind| !matches!(kind, Kind::Frame | Kind::Slot | Kind::Tool);
        let mut units: Vec<_> = catalog
            .units
            .iter()
            .filter(|unit| is_shown(unit.kind) && !unit.is_excluded)
            .collect();
        units.sort_by_key(|unit| (unit.kind != Kind::Source, unit.section));
        let parts = units.chunk_by(|a, b| (a.kind, &a.name) == (b.kind, &b.name));
        let size = |name: &str, kind, units: &[&Unit]| PartSize {
            name: name.to_owned(),
            kind,
            tokens: units
                .iter()
                .map(|it| catalog.cost(&it.text).alone as usize)
                .sum(),
            chars: units.iter().map(|it| it.text.shape.chars as usize).sum(),
        };
        let sizes = parts.map(|units| size(&units[0].name, units[0].kind, units));
        let toolsets = catalog.toolsets.iter().map(|toolset| {
            let tools = toolset.tools.iter().map(|&id| &catalog[id]);
            let tools = Vec::from_iter(tools.filter(|tool| !tool.is_excluded));
            size(&toolset.name, Kind::Tool, &tools)
        });
        sizes
            .chain(toolsets)
            .filter(|part| part.chars > 0 || part.kind == Kind::Core)
            .collect()
    }

    /// The intents by name, with those that guides got because none mapped to them.
    pub fn intents(&self) -> impl Iterator<Item = IntentInfo<'_>> {
        let ir = &*self.ir;
        ir.intents.iter().map(|intent| IntentInfo {
            name: &intent.name,
            guides: intent.guides.iter().map(|&id| &**ir[id].name).collect(),
            modules: intent.modules.iter().map(|&id| &**ir[id].name).collect(),
            keywords: &intent.keywords,
            patterns: intent.patterns.iter().map(|it| &*it.text).collect(),
            unless: &intent.unless,
        })
    }

    /// The entries of every guide's `tools`, by name.
    pub fn tools(&self) -> impl Iterator<Item = ToolInfo<'_>> {
        let mut entries = BTreeMap::<_, Vec<&str>>::new();
        for guide in &self.ir.guides {
            for tool in &guide.tools {
                let key = (tool.name.as_str(), tool.args.as_ref().map(|it| &*it.text));
                entries.entry(key).or_default().push(&guide.name);
            }
        }
        let entries = entries.into_iter();
        entries.map(|((name, args), guides)| ToolInfo { name, args, guides })
    }

    /// What each check asks, in the order of [`checks`](Self::checks).
    pub fn check_requests(&self) -> impl Iterator<Item = CheckRequest> {
        self.ir.checks.iter().map(CheckRequest::of)
    }

    /// The variables that cut the cached prefix short when they change, earliest first.
    pub fn early_variables(&self) -> Vec<EarlyVariable<'_>> {
        let (ir, tokenizer) = (&*self.ir, &self.ir.tokenizer.tokenizer);
        let modules = ir.modules.iter().filter(|module| module.is_always);
        let modules = modules.map(|module| (module.name.as_str(), &*module.body.text));
        let (mut early, mut tokens) = (Vec::<EarlyVariable>::new(), 0);
        for (part, text) in std::iter::once(("core", self.core())).chain(modules) {
            let mut counted = 0;
            for (span, variable) in ir.variables.find(text) {
                let name = ir.variables[variable].name.as_str();
                if early.iter().all(|other| other.name != name) {
                    tokens += tokenizer.count(&text[counted..span.start]) as usize;
                    counted = span.start;
                    early.push(EarlyVariable {
                        name,
                        part,
                        tokens_before: tokens,
                        tokens_after: 0,
                    });
                }
            }
            tokens += tokenizer.count(&text[counted..]) as usize;
        }
        early
            .iter_mut()
            .for_each(|variable| variable.tokens_after = tokens - variable.tokens_before);
        early
    }
}
