//! Adds to a compiled prompt what only the user's machine knows.

use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::catalog::builder::Builder;
use crate::catalog::contents::Catalog;
use crate::catalog::id::UnitId;
use crate::catalog::unit::{Kind, Origin};
use crate::classes::{describe, toolset_classes, unit_class};
use crate::error::{Error, Problem};
use crate::item::trim_blank_lines;
use crate::limits;
use crate::names::{Addition, ByName, KeyRef, Names};
use crate::prompt::{OwnedPrompt, Prompt};
use crate::read::tools::ToolList;
use crate::route::encoder::Encoder;
use crate::route::router::Router;
use crate::tables::{Class, Handle, Setup, Tables};
use crate::template::render::Context;

/// A prompt on its way to being owned. [`Prompt::extend`] makes one.
///
/// What it adds is routed, listed, loaded, gated, budgeted and saved as the compiled guides are. But
/// the text is not the author's: it cannot close the delimiter, or take the name of a guide or a tool.
///
/// ```
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let compiled = compiled.prompt();
/// let tools = r#"{"tools": [{"name": "deploy.start", "description": "Starts a release"}]}"#;
/// let prompt = compiled.extend()
///     .guide("release", "Releasing to production", "Never release on a Friday.")
///     .tools("ops", tools)
///     .exclude("browser")
///     .build()?;
/// assert!(prompt.problems().is_empty());
/// assert_eq!(prompt.tool("deploy_start").map(|tool| tool.original_name), Some("deploy.start"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an extension does nothing until it is built"]
pub struct Extension<N = ByName> {
    builder: Builder,
    router: Router,
    /// The identity of the compiled prompt.
    base: u64,
    problems: Vec<Problem>,
    setup: Setup,
    classes: Vec<Class>,
    /// The guides' and the modules' names in lower case, as `load_guide` ignores case.
    names: HashSet<String>,
    excluded: Vec<String>,
    encoder: Option<Box<dyn Encoder>>,
    context: Option<Context>,
    is_preview: bool,
    types: PhantomData<fn() -> N>,
}

impl<N: Names, H: Handle> Prompt<'_, N, H> {
    /// Begins an owned prompt that has more guides, skills or tools than this one, or fewer.
    ///
    /// Added text is counted when it is first needed, once for all clones. Without the feature that
    /// the manifest's tokenizer needs, each of its bytes counts as a token.
    pub fn extend(&self) -> Extension<N> {
        let base: &Tables = &self.tables;
        let mut catalog = base.catalog.clone();
        if !catalog.tokenizer.is_exact() {
            catalog.tokenizer.counting = catalog.tokenizer.vocabulary.counter();
        }
        Extension {
            names: catalog
                .by_name
                .iter()
                .map(|&id| catalog[id].name.to_lowercase())
                .collect(),
            builder: Builder::from(catalog),
            classes: base.classes.to_vec(),
            router: base.router.clone(),
            base: base.base,
            problems: base.problems.clone(),
            setup: base.setup.clone(),
            excluded: Vec::new(),
            encoder: None,
            context: None,
            is_preview: false,
            types: PhantomData,
        }
    }
}

impl<N: Names> Extension<N> {
    fn report(&mut self, place: impl fmt::Display, message: impl Into<String>) {
        let (place, message) = (place.to_string(), message.into());
        self.problems.push(Problem { place, message });
    }

    /// Adds a guide, unless its name is unusable or taken.
    fn add_guide(
        &mut self,
        place: &dyn fmt::Display,
        name: &str,
        add: impl FnOnce(&mut Builder) -> UnitId,
    ) {
        if let Some(fault) = name_fault(name) {
            self.report(place, fault);
        } else if !self.names.insert(name.to_lowercase()) {
            self.report(place, format!("the name `{name}` is taken"));
        } else {
            let id = add(&mut self.builder);
            let catalog = &self.builder.catalog;
            self.classes
                .extend((catalog[id].kind == Kind::Guide).then(|| unit_class(catalog, id)));
        }
    }

    /// Adds a guide, such as a workspace's own rules. The router goes by its name, summary and text.
    pub fn guide(
        mut self,
        name: impl AsRef<str>,
        summary: impl AsRef<str>,
        text: impl AsRef<str>,
    ) -> Self {
        let (name, text) = (name.as_ref(), text.as_ref().trim_start_matches('\u{feff}'));
        if let Err(error) = limits::check("bytes of text", text.len(), limits::HOST_TEXT_BYTES) {
            self.report(name, error.to_string());
        } else if text.trim().is_empty() {
            self.report(name, "it has no text");
        } else {
            let text = trim_blank_lines(text).replace("\r\n", "\n");
            self.add_guide(&name, name, |builder| {
                builder.add_guide(name, summary.as_ref(), &text, Origin::Added, false)
            });
        }
        self
    }

    /// Adds each Agent Skill under a folder. Of two with one name, the first stays.
    /// One that sets `disable-model-invocation` comes only by `with`.
    #[cfg(feature = "skills")]
    pub fn skills(self, folder: impl AsRef<std::path::Path>) -> Self {
        self.skills_in(&crate::read::skills::Disk, folder.as_ref())
    }

    /// For the command line, which also reads folders from git.
    #[cfg(feature = "skills")]
    #[doc(hidden)]
    pub fn skills_in(
        mut self,
        tree: &dyn crate::read::skills::FileTree,
        folder: &std::path::Path,
    ) -> Self {
        use crate::read::skills::SkillFolder;
        let SkillFolder { skills, problems } = SkillFolder::read(tree, folder);
        problems
            .into_iter()
            .for_each(|problem| self.report(problem.path.display(), problem.message));
        for found in skills {
            // The model's tools may work in another folder than this process.
            let folder = found.file.parent().filter(|_| found.has_other_files);
            let folder = folder.map(|folder| {
                std::path::absolute(folder)
                    .unwrap_or(folder.to_owned())
                    .display()
                    .to_string()
            });
            let skill = &found.skill;
            self.add_guide(&found.file.display(), &skill.name, |builder| {
                builder.add_skill(
                    &skill.name,
                    &skill.description,
                    &skill.body,
                    folder.as_deref(),
                    !skill.is_invocable,
                )
            });
        }
        self
    }

    /// Adds tools on demand, from JSON as text or as a value: an MCP server's whole list, or one in
    /// any provider's shape. If `instructions` stands beside `tools`, it comes with the first of them.
    ///
    /// A tool keeps its name unless that is taken or a provider would refuse it.
    /// [`Prompt::tool`] gives the first name back.
    pub fn tools(mut self, name: impl AsRef<str>, json: impl fmt::Display) -> Self {
        let name = name.as_ref();
        let is_taken = self
            .builder
            .catalog
            .toolsets
            .iter()
            .any(|toolset| toolset.name.eq_ignore_ascii_case(name));
        if let Some(fault) =
            name_fault(name).or(is_taken.then(|| "a toolset has this name already".into()))
        {
            self.report(name, fault);
            return self;
        }
        let (list, skipped) = (
            ToolList::read(&json.to_string()),
            self.builder.catalog.toolsets.len(),
        );
        let instructions = list.instructions.unwrap_or_default();
        let refused =
            self.builder
                .add_toolset(name, "", list.definitions, &instructions, Vec::new());
        list.problems
            .into_iter()
            .chain(refused)
            .for_each(|problem| self.report(name, problem.message));
        self.classes
            .extend(toolset_classes(&self.builder.catalog, skipped));
        self
    }

    /// Takes out a guide, a skill or a module, or by its name a toolset or a tool. It is not routed,
    /// listed, loaded or rolled back to, and calls of its tools are refused.
    pub fn exclude(mut self, part: impl Addition<N>) -> Self {
        self.excluded.push(match part.key() {
            KeyRef::Row(id) => self.builder.catalog[UnitId(id)].name.to_string(),
            KeyRef::Name(name) => name.to_owned(),
        });
        self
    }

    /// Scores queries with a sentence encoder in place of the built-in vectors. A multilingual one
    /// routes queries in any of its languages. Each query then takes as long as the encoder does.
    pub fn encoder(mut self, encoder: impl Encoder + 'static) -> Self {
        self.encoder = Some(Box::new(encoder));
        self
    }

    /// Gives a template its values: a map or a struct. They replace those of an earlier extension, and
    /// are not kept once [`build`](Self::build) has rendered it.
    pub fn context(mut self, values: impl serde::Serialize) -> Self {
        match &self.builder.catalog.template {
            Some(template) => self.context = Some(Context::new(template.engine, values)),
            None => self.report("the context", "the manifest has no `template`"),
        }
        self
    }

    /// Adds the host's filters, tests and functions to a Jinja template's engine.
    /// They stay for later extensions.
    #[cfg(feature = "jinja")]
    pub fn jinja(mut self, add: impl FnOnce(&mut minijinja::Environment<'static>)) -> Self {
        use crate::template::{jinja, render};
        if let Some(template) = &self.builder.catalog.template {
            render::set_up(&mut self.setup, || jinja::environment(template.engine), add);
        }
        self
    }

    /// Adds the host's helpers to a Handlebars template's engine. They stay for later extensions.
    #[cfg(feature = "handlebars")]
    pub fn handlebars(mut self, add: impl FnOnce(&mut handlebars::Handlebars<'static>)) -> Self {
        use crate::template::{handlebars, render};
        render::set_up(&mut self.setup, handlebars::registry, add);
        self
    }

    /// Leaves a template without a context as written, and makes up the filters and helpers that only
    /// its host has. For checks and reports, whose text no model gets.
    #[doc(hidden)]
    pub fn preview(mut self) -> Self {
        self.is_preview = true;
        self
    }

    /// The owned prompt. What could not be added is left out, and is among its
    /// [`problems`](Prompt::problems).
    ///
    /// # Errors
    ///
    /// If an excluded name is unknown, an excluded guide is required by one that stays, the encoder
    /// fails, a template has no context or cannot be rendered with it, or the prompt is past the [`limits`].
    pub fn build(mut self) -> Result<OwnedPrompt<N>, Error> {
        limits::check("guides and tools", self.classes.len(), limits::UNITS)?;
        if let Some(context) = &self.context {
            context.apply(
                &mut self.builder,
                &mut self.setup,
                &mut self.problems,
                self.is_preview,
            )?;
        } else if self.builder.catalog.needs_context() && !self.is_preview {
            return Err(Error::NoContext);
        }
        for name in &self.excluded {
            for id in units_named(&self.builder.catalog, name)? {
                let unit = self.builder.unit(id);
                (unit.is_excluded, unit.is_absent) = (true, false);
            }
        }
        let catalog = self.builder.finish();
        for (_, guide) in catalog.guides() {
            if let Some(&required) = guide.requires.iter().find(|&&id| catalog[id].is_refused()) {
                let (name, required_by) = (
                    catalog[required].name.to_string(),
                    Some(guide.name.to_string()),
                );
                return Err(Error::Excluded { name, required_by });
            }
        }
        let router = self
            .router
            .extended(&describe(&catalog, &self.classes), self.encoder)
            .map_err(|cause| Error::Encoder {
                message: cause.to_string(),
            })?;
        Ok(Prompt::new(Arc::new(Tables {
            base: self.base,
            problems: self.problems,
            setup: self.setup,
            ..Tables::new(catalog, self.classes, router)
        })))
    }
}

impl<N> fmt::Debug for Extension<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extension")
            .field("problems", &self.problems)
            .finish_non_exhaustive()
    }
}

fn name_fault(name: &str) -> Option<String> {
    let is_usable = (1..=limits::NAME_CHARS).contains(&name.chars().count())
        && name.trim() == name
        && !name.contains(char::is_control);
    let limit = limits::NAME_CHARS;
    (!is_usable).then(|| {
        format!("a name has 1 to {limit} characters on one line, and no blanks at its ends")
    })
}

/// The guide or the module of this name; else the toolset, with its instructions; else the tool.
fn units_named(catalog: &Catalog, name: &str) -> Result<Vec<UnitId>, Error> {
    let units = catalog.all().filter(|(_, unit)| unit.name == name);
    let named = |is_wanted: fn(Kind) -> bool| {
        Some(vec![
            units.clone().find(|(_, unit)| is_wanted(unit.kind))?.0,
        ])
    };
    let toolset = || {
        let tools = &catalog
            .toolsets
            .iter()
            .find(|toolset| toolset.name == name)?
            .tools;
        let required = tools
            .iter()
            .take(1)
            .flat_map(|&tool| catalog[tool].requires.iter());
        Some(
            tools
                .iter()
                .chain(required.filter(|&&id| catalog[id].origin == Origin::Server))
                .copied()
                .collect(),
        )
    };
    let found = named(|kind| kind.is_guide() || kind.is_module())
        .or_else(toolset)
        .or_else(|| named(|kind| kind == Kind::Tool));
    found.ok_or_else(|| {
        let guides = catalog.guides().map(|(_, guide)| &guide.name);
        Error::UnknownName {
            kind: "guide, module, toolset or tool",
            name: name.to_owned(),
            known: guides
                .chain(catalog.toolsets.iter().map(|toolset| &toolset.name))
                .map(ToString::to_string)
                .collect(),
        }
    })
}
