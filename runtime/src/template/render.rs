//! From a context to the text of each unit.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;

use super::job::{Job, over_bytes};
use super::markers::{Key, Marked};
use super::parts;
use crate::catalog::builder::Builder;
use crate::catalog::contents::Catalog;
use crate::catalog::template::{Engine, Meaning, Template};
use crate::catalog::unit::Kind;
use crate::error::{Error, Problem};
use crate::limits;
use crate::tables::Setup;

/// Renders the template with one context.
type Renderer = Box<dyn Fn(&mut Job) -> Result<String, Error> + Send + Sync>;
type Apply = fn(&Context, &mut Builder, &mut Setup, &mut Vec<Problem>, bool) -> Result<(), Error>;

/// Values in the form that the template's engine takes.
pub struct Context {
    render: Renderer,
    /// A function, so that only a host that gives a context links this module.
    apply: Apply,
}

impl Context {
    pub fn new(engine: Engine, values: impl Serialize) -> Self {
        let render = renderer(engine, values).unwrap_or_else(|message| {
            Box::new(move |job| Err(job.fault(None, None, message.clone())))
        });
        Self { render, apply }
    }

    /// Gives the builder the rendered text.
    pub fn apply(
        &self,
        builder: &mut Builder,
        setup: &mut Setup,
        problems: &mut Vec<Problem>,
        is_preview: bool,
    ) -> Result<(), Error> {
        (self.apply)(self, builder, setup, problems, is_preview)
    }
}

fn renderer(engine: Engine, values: impl Serialize) -> Result<Renderer, String> {
    const NO_MAP: &str = "a context is a map or a struct, which gives each value its name";
    match engine {
        #[cfg(feature = "jinja")]
        Engine::Jinja { .. } => {
            use minijinja::value::{Serde, Value, ValueKind};
            let values = Value::from(Serde(values));
            match values.kind() {
                ValueKind::Map | ValueKind::None => {
                    Ok(Box::new(move |job| super::jinja::render(job, &values)))
                }
                _ => Err(NO_MAP.into()),
            }
        }
        #[cfg(feature = "handlebars")]
        Engine::Handlebars => {
            let values = handlebars::Context::wraps(values).map_err(|error| error.to_string())?;
            match values.data().is_object() || values.data().is_null() {
                true => Ok(Box::new(move |job| super::handlebars::render(job, &values))),
                false => Err(NO_MAP.into()),
            }
        }
        #[allow(unreachable_patterns)]
        _ => Err("promptfold was built without the feature for this template's engine".into()),
    }
}

/// The line and the cause of a file's first syntax error.
pub fn syntax_error(engine: Engine, text: &str) -> Option<(Option<usize>, String)> {
    match engine {
        #[cfg(feature = "jinja")]
        Engine::Jinja { .. } => super::jinja::syntax_error(text),
        #[cfg(feature = "handlebars")]
        Engine::Handlebars => super::handlebars::syntax_error(text),
        #[allow(unreachable_patterns)]
        _ => None,
    }
}

/// Lets the host add to the engine that earlier extensions have set up, or else to a new one.
pub fn set_up<T: Any + Clone + Send + Sync>(
    setup: &mut Setup,
    new: impl FnOnce() -> T,
    add: impl FnOnce(&mut T),
) {
    let earlier = setup.engine.as_deref().and_then(|it| it.downcast_ref());
    let mut engine = earlier.map_or_else(new, T::clone);
    add(&mut engine);
    setup.engine = Some(Arc::new(engine));
}

fn apply(
    context: &Context,
    builder: &mut Builder,
    setup: &mut Setup,
    problems: &mut Vec<Problem>,
    is_preview: bool,
) -> Result<(), Error> {
    let Some(template) = &builder.catalog.template else {
        return Ok(());
    };
    let mut job = Job {
        template,
        engine: setup.engine.as_deref(),
        key: Key::new(),
        marks_captured: false,
        stand_ins: is_preview.then(Vec::new),
    };
    const DAMAGED: &str =
        "a filter or a helper has rendered a part of the template by itself, and changed it";
    let damaged = |job: &Job| job.fault(None, None, DAMAGED.into());
    let mut marked = render(context, &mut job)?.ok_or_else(|| damaged(&job))?;
    let stand_ins = job.stand_ins.clone().unwrap_or_default();
    let place = template.files[0].path.to_string();
    problems.retain(|problem| problem.place != place);
    if captured(template).next().is_some() {
        // The first rendering had no marker that the template could notice, so its text is right.
        // The captured markers count only if a rendering with them gives the same text.
        (job.marks_captured, job.stand_ins) = (true, is_preview.then(Vec::new));
        match render(context, &mut job) {
            Ok(Some(finer)) if finer.text == marked.text && is_sound(&builder.catalog, &finer) => {
                marked = finer
            }
            _ => {
                let message = uncut(&builder.catalog, template)
                    .map_err(|message| job.fault(None, None, message))?;
                problems.push(Problem { place, message });
            }
        }
    }
    if !is_sound(&builder.catalog, &marked) {
        return Err(damaged(&job));
    }
    setup.stand_ins = stand_ins;
    parts::replace(builder, &marked);
    Ok(())
}

fn render(context: &Context, job: &mut Job) -> Result<Option<Marked>, Error> {
    let output = (context.render)(job)?;
    if output.len() > limits::HOST_TEXT_BYTES {
        return Err(job.fault(None, None, over_bytes()));
    }
    Ok(job.key.read(&output))
}

fn captured(template: &Template) -> impl Iterator<Item = Meaning> {
    let markers = template.files.iter().flat_map(|file| file.markers.iter());
    markers
        .filter(|marker| marker.is_captured)
        .map(|marker| marker.meaning)
}

/// Whether the markers still name what they did. A filter such as `replace` can change their digits.
fn is_sound(catalog: &Catalog, marked: &Marked) -> bool {
    let mut end = 0;
    marked
        .owners
        .iter()
        .all(|&(_, id)| catalog.units.get(id.index()).is_some_and(parts::is_cut))
        && marked.variables.iter().all(|&(at, id)| {
            catalog.variables.get(id.index()).is_some_and(|variable| {
                let is_apart = std::mem::replace(&mut end, at + variable.placeholder.len()) <= at;
                is_apart && marked.text[at..].starts_with(&*variable.placeholder)
            })
        })
}

/// What to say when captured text has to stay where it is printed. That is safe for a guide, but a
/// mode would always be on, and a placeholder would not be filled.
fn uncut(catalog: &Catalog, template: &Template) -> Result<String, String> {
    const CAUSE: &str = "a macro or a block whose text the template measures, compares or rewrites";
    let mut names = Vec::new();
    for meaning in captured(template) {
        match meaning {
            Meaning::Open(id) if catalog[id].kind == Kind::ManualGuide => {
                return Err(format!(
                    "the manual guide `{}` cannot be cut from {CAUSE}",
                    catalog[id].name
                ));
            }
            Meaning::Variable(id) => {
                return Err(format!(
                    "`{}` cannot be filled in {CAUSE}",
                    catalog[id].placeholder
                ));
            }
            Meaning::Open(id) => names.push(format!("`{}`", catalog[id].name)),
            Meaning::Close => {}
        }
    }
    names.sort_unstable();
    names.dedup();
    Ok(format!(
        "the cut of {} in {CAUSE}; that text stays in the core",
        names.join(", ")
    ))
}
