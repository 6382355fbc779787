//! Reads the source, and every file that it can include.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use promptfold::private::Engine;

use super::bodies::Links;
use super::expand::expand;
use super::expansion::Expansion;
use super::includes::{Folders, tidy};
use super::parse::parse;
use super::tree::{Branch, Kind, Node, Parsed};
use super::{handlebars, jinja, settings};
use crate::diagnostic::{Faults, Reporter, quoted};
use crate::file::{At, File};
use crate::input::{Files, Input, manifest};
use crate::limits;

/// The source as a template, if the manifest says that it is one. Its files join those of the input.
pub(crate) fn read(
    input: &mut Input,
    mut files: Files,
    report: &mut Reporter,
) -> Result<Option<Expansion>, Faults> {
    let Some(keys) = &input.manifest.template else {
        return Ok(None);
    };
    let expansion = load(input, keys, &mut files, report);
    let mut seen = HashSet::new();
    input.paths = files.paths;
    input.paths.retain(|path| seen.insert(path.clone()));
    expansion.map(Some).ok_or_else(|| report.take_faults())
}

fn load(
    input: &Input,
    keys: &At<manifest::Template>,
    files: &mut Files,
    report: &mut Reporter,
) -> Option<Expansion> {
    let earlier_faults = report.list.len();
    let Some(source) = &input.manifest.source else {
        let fault = report.error(&keys.span, "`template` needs a `source`");
        fault.help("only the source and its includes are rendered");
        return None;
    };
    let (engine, path) = (
        settings::engine(keys, report)?,
        tidy(Path::new(&source.value)),
    );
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
        by_name: HashMap::new(),
        missing: Vec::new(),
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    loader.add(&name, &path, Arc::clone(&input.source));
    let links = loader.follow_includes();
    loader.report_missing();
    let parsed = loader.parsed;
    (report.list.len() == earlier_faults).then(|| expand(engine, parsed, &links, report))?
}

struct Loader<'a, 'f> {
    engine: Engine,
    folders: Folders,
    files: &'a mut Files<'f>,
    report: &'a mut Reporter,
    parsed: Vec<Parsed>,
    /// `None` for a name that no file has.
    by_name: HashMap<String, Option<usize>>,
    /// Each name that a tag needs and no file has, after the tag's file and place.
    missing: Vec<(Arc<File>, Range<usize>, String)>,
}

impl Loader<'_, '_> {
    /// A file at fault is added without its tags, so that it is not also reported as missing.
    fn add(&mut self, name: &str, path: &Path, file: Arc<File>) -> usize {
        let id = self.parsed.len();
        self.parsed.push(Parsed {
            name: name.to_owned(),
            path: path.to_string_lossy().replace('\\', "/"),
            body: parse(self.engine, &file, self.report).unwrap_or_default(),
            file,
        });
        self.by_name.insert(name.to_owned(), Some(id));
        id
    }

    /// Reads what each file includes, and what those include in turn.
    fn follow_includes(&mut self) -> Links {
        let (mut links, mut id) = (Links::new(), 0);
        while id < self.parsed.len()
            && (self.report).is_within("template files", self.parsed.len(), limits::ENTRIES)
        {
            let file = Arc::clone(&self.parsed[id].file);
            let body = std::mem::take(&mut self.parsed[id].body);
            for node in body.all().filter(|node| !node.wanted.names.is_empty()) {
                links.insert((id, node.id), self.files_of(node, &file, &body));
            }
            self.parsed[id].body = body;
            id += 1;
        }
        links
    }

    /// The files that one tag may mean.
    fn files_of(&mut self, node: &Node, file: &Arc<File>, body: &Branch) -> Vec<usize> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for name in &node.wanted.names {
            let is_computed = name.contains('*');
            let names = match is_computed {
                true => self.candidates(name, file, body),
                false => vec![name.clone()],
            };
            // A computed name is not taken to mean the source.
            let files = names.iter().filter_map(|name| self.file(name, file, node));
            let files = Vec::from_iter(files.filter(|&id| id > 0 || !is_computed));
            missing.extend(files.is_empty().then_some(name));
            found.extend(files);
        }
        let has_too_few = node.wanted.names.len() - missing.len() < node.wanted.least;
        // `ignore missing` excuses no file that may exist but cannot be compiled in.
        missing.retain(|name| has_too_few || *name == "*" || self.folders.paths(name).is_empty());
        let placed = |name: &String| (Arc::clone(file), node.span.clone(), name.clone());
        self.missing.extend(missing.into_iter().map(placed));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// This waits for all files, since any of them may define a partial inline.
    fn report_missing(&mut self) {
        let nodes = self.parsed.iter().flat_map(|file| file.body.all());
        let definitions = nodes.flat_map(|node| &node.defines);
        let defined: HashSet<&String> = definitions.map(|it| &it.0).collect();
        for (file, span, name) in self.missing.drain(..) {
            let (problem, condition) = match &*name {
                _ if defined.contains(&handlebars::inline_name(&name)) => continue,
                "*" => (
                    "only the context knows which file this includes".to_owned(),
                    "to compile in each that it may be",
                ),
                _ if self.folders.paths(&name).is_empty() => (
                    format!("the include {} leaves the prompt's folder", quoted(&name)),
                    "if that is meant",
                ),
                _ => (
                    format!("the include {} is missing", quoted(&name)),
                    "includes are found beside the source; if it is elsewhere",
                ),
            };
            let example = r#"`template = { engine = "…", folders = ["parts"] }`"#;
            let help = format!("{condition}, name its folder, as in {example}");
            self.report.fault(problem).at(&file, span, "").help(help);
        }
    }

    /// The names that the context may complete this one to. With nothing to go by, they are the files
    /// of the manifest's folders and the file's own strings, as in `{% for part in ["a.md", "b.md"] %}`.
    fn candidates(&mut self, pattern: &str, file: &File, body: &Branch) -> Vec<String> {
        if pattern != "*" {
            let names = self.folders.matching(pattern, self.files);
            return match names.is_empty() {
                true => self.folders.listed(self.files),
                false => names,
            };
        }
        let mut names = self.folders.listed(self.files);
        let tags = body.all().filter(|node| node.kind != Kind::Text);
        let tags = tags.filter(|node| node.wanted.names.iter().all(|it| it == "*"));
        let strings = tags.flat_map(|node| jinja::strings(&file.text()[node.first_tag()]));
        let exists = |name| (self.folders.paths(name).iter()).any(|path| self.files.exists(path));
        let strings = strings.filter(|&name| self.folders.is_template(name) && exists(name));
        names.extend(strings.map(str::to_owned));
        names
    }

    /// The file of this name, which is read the first time.
    fn file(&mut self, name: &str, includer: &Arc<File>, node: &Node) -> Option<usize> {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let paths = self.folders.paths(name);
        let Some(path) = paths.iter().find(|path| self.files.exists(path)) else {
            let is_optional = node.wanted.least < node.wanted.names.len();
            if let Some(path) = paths.first().filter(|_| is_optional) {
                self.files.watch_for(path);
            }
            self.by_name.insert(name.to_owned(), None);
            return None;
        };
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
        Some(self.add(name, path, file))
    }
}
