//! Reads the source's tags, and every file that they can include.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptfold::limits::TEMPLATE_DEPTH;
use promptfold::private::{Engine, has_engine, syntax_error};

use super::expand::{Expansion, Links};
use super::includes::{Folders, tidy};
use super::tree::{self, Node, Parsed};
use super::{handlebars, jinja};
use crate::diagnostic::{Faults, Reporter, quoted};
use crate::file::{At, File};
use crate::input::manifest::{self, Manifest};
use crate::input::{Files, Input};
use crate::limits;

/// Its name in the manifest, and that of its feature.
pub(crate) fn engine_name(engine: Engine) -> &'static str {
    match engine {
        Engine::Jinja { .. } => "jinja",
        Engine::Handlebars => "handlebars",
    }
}

/// The source as a template, if the manifest says that it is one. Its files join those of the input.
pub(crate) fn read(
    input: &mut Input,
    mut files: Files,
    report: &mut Reporter,
) -> Result<Option<Expansion>, Faults> {
    let Some(keys) = &input.manifest.template else {
        return Ok(None);
    };
    let expansion = expand(&input.manifest, keys, &input.source, &mut files, report);
    let mut seen = HashSet::new();
    input.paths = files
        .paths
        .into_iter()
        .filter(|path| seen.insert(path.clone()))
        .collect();
    expansion.map(Some).ok_or_else(|| report.take_faults())
}

fn expand(
    manifest: &Manifest,
    keys: &At<manifest::Template>,
    source: &Arc<File>,
    files: &mut Files,
    report: &mut Reporter,
) -> Option<Expansion> {
    let faults = report.list.len();
    let Some(path) = manifest
        .source
        .as_ref()
        .map(|it| tidy(Path::new(&it.value)))
    else {
        report
            .error(&keys.span, "`template` needs a `source`")
            .help("only the source and its includes are rendered");
        return None;
    };
    let engine = engine(keys, report)?;
    let own = path.parent().unwrap_or(Path::new("")).to_owned();
    let others = keys.folders.iter().map(|folder| tidy(Path::new(folder)));
    let mut loader = Loader {
        engine,
        folders: Folders {
            all: std::iter::once(own).chain(others).collect(),
            source: path.clone(),
            has_partials: engine == Engine::Handlebars,
        },
        files,
        report,
        parsed: Vec::new(),
        paths: Vec::new(),
        by_name: HashMap::new(),
    };
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let first = loader.add(&name, path.clone(), Arc::clone(source));
    loader.by_name.insert(name, first);
    let links = loader.follow();
    let Loader { parsed, paths, .. } = loader;
    (report.list.len() == faults).then(|| Expansion::new(engine, parsed, paths, links, report))?
}

fn engine(keys: &At<manifest::Template>, report: &mut Reporter) -> Option<Engine> {
    let manifest::Template {
        trim_blocks,
        lstrip_blocks,
        keep_trailing_newline,
        ..
    } = keys.value;
    let engine = match keys.engine {
        manifest::Engine::Jinja => Engine::Jinja {
            trim_blocks,
            lstrip_blocks,
            keep_trailing_newline,
        },
        manifest::Engine::Handlebars => Engine::Handlebars,
    };
    if engine == Engine::Handlebars && (trim_blocks || lstrip_blocks || keep_trailing_newline) {
        report
            .error(&keys.span, "Handlebars has no options for white space")
            .help("remove them, as they are Jinja's");
    }
    if !has_engine(engine) {
        let name = engine_name(engine);
        (report.error(&keys.span, format!("this template needs the feature `{name}`")))
            .help("enable it on promptfold-build, or on promptfold-macros if you use the macro, and also on promptfold");
        return None;
    }
    Some(engine)
}

struct Loader<'a, 'f> {
    engine: Engine,
    folders: Folders,
    files: &'a mut Files<'f>,
    report: &'a mut Reporter,
    parsed: Vec<Parsed>,
    /// Of each of those, from the manifest's folder.
    paths: Vec<PathBuf>,
    /// `None` for a name that no file has.
    by_name: HashMap<String, Option<usize>>,
}

impl Loader<'_, '_> {
    /// A file at fault is added without its tags, so that it is not also reported as missing.
    fn add(&mut self, name: &str, path: PathBuf, file: Arc<File>) -> Option<usize> {
        let text = file.text();
        let tags = if self.folders.has_partials {
            handlebars::tags(text)
        } else {
            jinja::tags(text)
        };
        // The depth comes first, as an engine may run out of stack.
        let body = match tags.and_then(|tags| tree::nest(text, tags, self.folders.has_partials)) {
            Err(span) => {
                let message =
                    format!("blocks or brackets are nested past the limit of {TEMPLATE_DEPTH}");
                self.report.fault(message).at(&file, span, "");
                None
            }
            Ok(body) => match syntax_error(self.engine, text) {
                Some((line, cause)) => {
                    let line = line.unwrap_or(1).clamp(1, file.line_count().max(1)) - 1;
                    let message = format!(
                        "this is not a valid {} template: {cause}",
                        engine_name(self.engine)
                    );
                    self.report.fault(message).at_line(&file, line, "");
                    None
                }
                None => Some(body),
            },
        };
        self.parsed.push(Parsed {
            name: name.to_owned(),
            file,
            body: body.unwrap_or_default(),
        });
        self.paths.push(path);
        Some(self.parsed.len() - 1)
    }

    /// Reads what each file includes, and reports what is missing.
    fn follow(&mut self) -> Links {
        let (mut links, mut short) = (Links::new(), Vec::new());
        for id in 0.. {
            if id == self.parsed.len()
                || !self
                    .report
                    .is_within("template files", self.parsed.len(), limits::ENTRIES)
            {
                break;
            }
            let (file, body) = (
                Arc::clone(&self.parsed[id].file),
                std::mem::take(&mut self.parsed[id].body),
            );
            for node in body.all().filter(|node| !node.wanted.names.is_empty()) {
                let (mut found, mut missing) = (Vec::new(), Vec::new());
                for name in &node.wanted.names {
                    let names = if name.contains('*') {
                        self.candidates(name, &file, &body)
                    } else {
                        vec![name.clone()]
                    };
                    let files = names.iter().filter_map(|name| self.file(name, &file, node));
                    let files: Vec<usize> =
                        files.filter(|&it| it > 0 || !name.contains('*')).collect();
                    missing.extend(files.is_empty().then(|| name.clone()));
                    found.extend(files);
                }
                let is_short = node.wanted.names.len() - missing.len() < node.wanted.least;
                // Whatever `ignore missing` says, a file that was not compiled in would be passed over in silence.
                for name in missing
                    .into_iter()
                    .filter(|name| is_short || name == "*" || self.folders.paths(name).is_empty())
                {
                    short.push((Arc::clone(&file), node.span.clone(), name));
                }
                found.sort_unstable();
                found.dedup();
                links.insert((id, node.id), found);
            }
            self.parsed[id].body = body;
        }
        let nodes = self.parsed.iter().flat_map(|file| file.body.all());
        let defined: HashSet<&String> = nodes
            .flat_map(|node| &node.defines)
            .map(|it| &it.0)
            .collect();
        for (file, span, name) in short {
            let folders =
                "name its folder, as in `template = { engine = \"…\", folders = [\"parts\"] }`";
            let (problem, help) = match &*name {
                _ if defined.contains(&handlebars::inline_name(&name)) => continue,
                "*" => (
                    "only the context knows which file this includes".to_owned(),
                    "to compile in each that it may be,",
                ),
                _ if self.folders.paths(&name).is_empty() => (
                    format!("the include {} leaves the prompt's folder", quoted(&name)),
                    "if that is meant,",
                ),
                _ => (
                    format!("the include {} is missing", quoted(&name)),
                    "includes are found beside the source; if it is elsewhere,",
                ),
            };
            self.report
                .fault(problem)
                .at(&file, span, "")
                .help(format!("{help} {folders}"));
        }
        links
    }

    /// The names that the context may complete this one to. With nothing to go by, they are the file's
    /// own strings, as in `{% for part in ["a.md", "b.md"] %}`, and the files of the manifest's folders.
    fn candidates(&mut self, pattern: &str, file: &File, body: &tree::Branch) -> Vec<String> {
        let mut names = if pattern == "*" {
            Vec::new()
        } else {
            self.folders.matching(pattern, self.files)
        };
        if names.is_empty() {
            names = self.folders.listed(self.files);
        }
        if pattern == "*" {
            let tags = body.all().filter(|node| {
                node.kind != tree::Kind::Text && node.wanted.names.iter().all(|it| it == "*")
            });
            let tags = tags.map(|node| {
                node.span.start
                    ..node
                        .branches
                        .first()
                        .map_or(node.span.end, |it| it.span.start)
            });
            let strings = tags
                .flat_map(|tag| jinja::strings(&file.text()[tag]))
                .map(str::to_owned);
            names.extend(strings.filter(|name| {
                self.folders.is_template(name)
                    && self
                        .folders
                        .paths(name)
                        .iter()
                        .any(|path| self.files.exists(path))
            }));
        }
        names
    }

    fn file(&mut self, name: &str, includer: &Arc<File>, node: &Node) -> Option<usize> {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let paths = self.folders.paths(name);
        let id = match paths.iter().find(|path| self.files.exists(path)) {
            Some(path) => {
                let read = match self.folders.is_linked_out(path, self.files) {
                    true => Err(format!(
                        "the include {} is a link that leaves the prompt's folder, and no `folders` has its target",
                        quoted(name)
                    )),
                    false => self.files.included(path),
                };
                let file = read.unwrap_or_else(|cause| {
                    self.report.fault(cause).at(includer, node.span.clone(), "");
                    File::empty(path)
                });
                self.add(name, path.clone(), file)
            }
            None => {
                // An optional file may appear later.
                paths
                    .first()
                    .into_iter()
                    .filter(|_| node.wanted.least < node.wanted.names.len())
                    .for_each(|path| self.files.watch_for(path));
                None
            }
        };
        self.by_name.insert(name.to_owned(), id);
        id
    }
}
