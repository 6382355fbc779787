//! The prompt that a command works on: the one that `-m` names or the embedded sample, with what
//! the other options add to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use anyhow::anyhow;
use promptfold::private::skills::FileTree;
use promptfold::{Encoder, Error, Extension, Origin, Prompt};
use promptfold_build::{Compiled, Faults, File, printable};
use serde_json::Value;

use crate::arguments::{pair, wrong_usage};
use crate::{output, sample};

#[derive(clap::Args)]
#[group(id = "subject")]
#[command(next_help_heading = "The prompt")]
pub struct Args {
    /// Its manifest [default: the embedded sample, except for diff and history]
    #[arg(short, long, global = true, value_name = "MANIFEST")]
    manifest: Option<PathBuf>,
    /// Add a folder of Agent Skills; this and the next two can be repeated
    #[arg(long, global = true, value_name = "DIR")]
    skills: Vec<PathBuf>,
    /// Add a JSON tool list, as tools on demand
    #[arg(long, global = true, value_name = "NAME=FILE", value_parser = pair)]
    tools: Vec<(String, String)>,
    /// Take out a guide, a skill, a module, a toolset or a tool
    #[arg(long, global = true, value_name = "NAME")]
    exclude: Vec<String>,
    /// Render a template with the values in this JSON object
    #[arg(long, global = true, value_name = "FILE")]
    context: Option<PathBuf>,
    /// Route with the sentence-transformers model in this folder (needs the feature `encoder`)
    #[arg(long, global = true, value_name = "DIR")]
    encoder: Option<PathBuf>,
}

impl Args {
    /// Whether `-m` seems to name the prompt itself, or a folder.
    pub fn names_no_manifest(&self) -> bool {
        let is_text = |path: &Path| path.extension().is_some_and(|it| it == "md" || it == "txt");
        (self.manifest.as_deref()).is_some_and(|path| path.is_dir() || is_text(path))
    }
}

/// What a revision has at a path that an option names.
pub enum Version<'a> {
    In(&'a dyn FileTree, PathBuf),
    Absent,
    Today,
}

pub struct Subject<'a> {
    args: &'a Args,
    /// Each toolset's name, with its JSON.
    tools: Vec<(&'a str, String)>,
    context: Option<Value>,
    encoder: Option<Arc<dyn Encoder>>,
    /// A command may extend many revisions, and each would give the same warnings.
    warned: Once,
}

impl<'a> Subject<'a> {
    pub fn new(args: &'a Args) -> anyhow::Result<Self> {
        let read = |(name, path): &'a (String, String)| {
            let file = File::read(Path::new(path))
                .map_err(|cause| anyhow!("cannot read {path}: {cause}"))?;
            anyhow::Ok((name.as_str(), file.text().to_owned()))
        };
        for folder in &args.skills {
            folder
                .metadata()
                .map_err(|cause| anyhow!("cannot read {}: {cause}", folder.display()))?;
        }
        Ok(Self {
            args,
            tools: args.tools.iter().map(read).collect::<Result<_, _>>()?,
            context: args
                .context
                .as_deref()
                .map(|path| read_context(path, File::read(path)))
                .transpose()?,
            encoder: args.encoder.as_deref().map(open_encoder).transpose()?,
            warned: Once::new(),
        })
    }

    pub fn is_extended(&self) -> bool {
        !(self.args.skills.is_empty() && self.tools.is_empty() && self.args.exclude.is_empty())
            || self.context.is_some()
            || self.encoder.is_some()
    }

    /// The files and folders that the options name.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let tools = self.args.tools.iter().map(|(_, path)| path.into());
        self.args
            .skills
            .iter()
            .cloned()
            .chain(tools)
            .chain(self.args.context.clone())
    }

    fn add<'t>(
        &self,
        mut extension: Extension,
        version: &dyn Fn(&Path) -> Version<'t>,
        excluded: &[String],
    ) -> Extension {
        if let Some(encoder) = &self.encoder {
            extension = extension.encoder(Arc::clone(encoder));
        }
        for (path, today) in self.args.context.iter().zip(&self.context) {
            let earlier = match version(path) {
                Version::In(tree, path) => read_context(&path, read_in(tree, &path)).ok(),
                _ => None,
            };
            extension = extension.context(earlier.as_ref().unwrap_or(today));
        }
        for folder in &self.args.skills {
            extension = match version(folder) {
                Version::In(tree, folder) => extension.skills_in(tree, &folder),
                Version::Absent => extension,
                Version::Today => extension.skills(folder),
            };
        }
        for ((name, today), (_, path)) in self.tools.iter().zip(&self.args.tools) {
            extension = match version(Path::new(path)) {
                Version::In(tree, path) => {
                    let file = read_in(tree, &path);
                    extension.tools(name, file.as_ref().map_or("", |file| file.text()))
                }
                Version::Absent => extension,
                Version::Today => extension.tools(name, today),
            };
        }
        excluded
            .iter()
            .fold(extension, |it, name| it.exclude(name.as_str()))
    }

    fn add_todays(&self, extension: Extension) -> Extension {
        self.add(extension, &|_| Version::Today, &self.args.exclude)
    }

    fn warn(&self, base: &Prompt, prompt: &Prompt) {
        self.warned.call_once(|| {
            for problem in prompt.problems() {
                let problem = printable(&problem.to_string());
                output::note(&format!("warning: left out {problem}\n"));
            }
            let skills = |prompt: &Prompt| {
                let units = prompt.tables().catalog.units.iter();
                units.filter(|unit| unit.origin == Origin::Skill).count()
            };
            let found_none = skills(prompt) == skills(base) && prompt.problems().is_empty();
            if found_none && !self.args.skills.is_empty() {
                output::note("warning: --skills found no folder with a SKILL.md\n");
            }
            let names = printable(&prompt.tables().setup.stand_ins.join("`, `"));
            if !names.is_empty() {
                output::note(&format!("warning: rendered without `{names}`, which only the host can have, so its text will differ\n"));
            }
        });
    }

    /// A compiled manifest with what the options add.
    pub fn extend(&self, compiled: Compiled) -> anyhow::Result<Compiled> {
        if !self.is_extended() {
            return Ok(compiled);
        }
        let extended = compiled.extended(|extension| self.add_todays(extension))?;
        self.warn(&compiled.prompt(), &extended.prompt());
        Ok(extended)
    }

    /// The same for a revision, which may not have all that `--exclude` names.
    pub fn extend_revision<'t>(
        &self,
        compiled: Compiled,
        version: &dyn Fn(&Path) -> Version<'t>,
    ) -> Result<Compiled, Error> {
        if !self.is_extended() {
            return Ok(compiled);
        }
        let mut excluded = self.args.exclude.clone();
        loop {
            match compiled.extended(|extension| self.add(extension, version, &excluded)) {
                Err(Error::UnknownName { name, .. }) if excluded.contains(&name) => {
                    excluded.retain(|other| *other != name);
                }
                extended => {
                    return extended.inspect(|it| self.warn(&compiled.prompt(), &it.prompt()));
                }
            }
        }
    }

    /// Fails if `--exclude` names what the working tree's prompt lacks.
    pub fn check_exclusions(&self) -> anyhow::Result<()> {
        match (self.args.manifest.as_deref()).filter(|_| !self.args.exclude.is_empty()) {
            Some(path) => Compiled::load(path).map_or(Ok(()), |it| self.extend(it).map(drop)),
            None => Ok(()),
        }
    }

    fn load(&self) -> Result<Compiled, Faults> {
        match &self.args.manifest {
            Some(path) => Compiled::load(path),
            None => Compiled::load_from("assistant.toml", &sample::Files),
        }
    }

    pub fn compile(&self) -> anyhow::Result<Compiled> {
        let compiled = self.extend(self.load()?)?;
        if compiled.needs_context() {
            output::note(
                "note: without --context, the template is taken as written, with all its branches and tags\n",
            );
        }
        Ok(compiled)
    }

    /// For a command that gives the text that a model would get, so that a template needs a context.
    pub fn with_rendered(
        &self,
        work: impl FnOnce(&Prompt) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if self.args.manifest.is_none() || self.context.is_some() {
            return self.with_prompt(work);
        }
        let base = self.load()?;
        if !base.needs_context() {
            return work(&self.extend(base)?.prompt());
        }
        let context = base.first_context();
        let rendered = base.extended(|extension| self.add_todays(extension).context(context));
        let rendered = rendered.map_err(|error| match error {
            Error::Template { .. } => {
                anyhow!("{error}; give the template its values with --context FILE.json")
            }
            other => other.into(),
        })?;
        let which = context.map_or("no values", |_| "the first check's context");
        output::note(&format!(
            "note: without --context, the template is rendered with {which}\n"
        ));
        self.warn(&base.prompt(), &rendered.prompt());
        work(&rendered.prompt())
    }

    /// The sample's tables were generated at build time, so it needs no compiling here.
    pub fn with_prompt(
        &self,
        work: impl FnOnce(&Prompt) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if self.args.manifest.is_some() {
            return work(&self.compile()?.prompt());
        } else if !self.is_extended() {
            return work(&sample::PROMPT.by_name());
        }
        let owned = self.add_todays(sample::PROMPT.by_name().extend()).build()?;
        self.warn(&sample::PROMPT.by_name(), &owned.by_name());
        work(&owned.by_name())
    }

    /// For a command that reads git.
    pub fn manifest_for(&self, command: &str) -> Result<&Path, clap::Error> {
        self.args.manifest.as_deref().ok_or_else(|| {
            wrong_usage(&format!(
                "`{command}` needs -m MANIFEST, a manifest in a git repository: the embedded sample has no history"
            ))
        })
    }
}

fn read_in(tree: &dyn FileTree, path: &Path) -> Result<Arc<File>, String> {
    File::decode(path, &tree.read(path, usize::MAX).unwrap_or_default())
}

fn read_context(path: &Path, file: Result<Arc<File>, String>) -> anyhow::Result<Value> {
    let values = file.and_then(|file| {
        serde_json::from_str(file.text()).map_err(|error| format!("it is not valid JSON: {error}"))
    });
    let values = values.and_then(|values: Value| {
        values
            .is_object()
            .then_some(values)
            .ok_or("it is not a JSON object".into())
    });
    values.map_err(|cause| anyhow!("cannot read {}: {cause}", path.display()))
}

#[cfg(feature = "encoder")]
fn open_encoder(folder: &Path) -> anyhow::Result<Arc<dyn Encoder>> {
    Ok(Arc::new(promptfold::SentenceTransformer::open(folder)?))
}

#[cfg(not(feature = "encoder"))]
fn open_encoder(_: &Path) -> anyhow::Result<Arc<dyn Encoder>> {
    Err(anyhow!(
        "`--encoder` needs a promptfold that was built with `--features encoder`"
    ))
}
