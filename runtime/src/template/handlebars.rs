//! Handlebars, by the crate of that name.
//!
//! A tag that is alone on its line prints no line, so no marker can be written beside one. Those
//! markers are helpers, put into the parsed template, as are the guards that stop a runaway.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use handlebars::template::{
    ExpressionSpecBuilder, HelperTemplate, Parameter, TemplateElement as Element,
};
use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext, RenderError,
    RenderErrorReason as Reason, Renderable, ScopedJson, Template, TemplateError,
};

use super::job::{Job, over_bytes, over_steps};
use crate::catalog::template::{Marker, Spot, TemplateFile};
use crate::error::Error;
use crate::limits;

// No template can call a helper whose name has a space.
const MARKER: &str = "promptfold marker";
const GUARD: &str = "promptfold guard";

/// The engine before a host has added to it. Its strict mode would also refuse `(not missing)`.
pub fn registry() -> Handlebars<'static> {
    let mut registry = Handlebars::new();
    registry.register_escape_fn(handlebars::no_escape);
    registry.register_helper("helperMissing", Box::new(missing));
    registry
}

fn missing(
    helper: &Helper,
    _: &Handlebars,
    _: &Context,
    _: &mut RenderContext,
    _: &mut dyn Output,
) -> HelperResult {
    let name = helper.name().to_owned();
    Err(
        match helper.params().is_empty() && helper.hash().is_empty() {
            true => Reason::MissingVariable(Some(name)).into(),
            false => Reason::HelperNotFound(name).into(),
        },
    )
}

/// The line and the cause of the first syntax error.
pub fn syntax_error(text: &str) -> Option<(Option<usize>, String)> {
    Template::compile(text).err().map(place_and_cause)
}

fn place_and_cause(error: TemplateError) -> (Option<usize>, String) {
    (error.pos().map(|place| place.0), error.reason().to_string())
}

pub fn render(job: &mut Job, values: &Context) -> Result<String, Error> {
    let template = job.template;
    let hosts = job.engine.and_then(|it| it.downcast_ref::<Handlebars>());
    let mut registry = hosts.map_or_else(registry, Handlebars::clone);
    registry.register_helper(MARKER, Box::new(write_marker));
    for file in template.files.iter() {
        let parsed = parse(job, file, registry.prevent_indent()).map_err(place_and_cause);
        let parsed = parsed.map_err(|(line, cause)| job.fault(Some(&file.name), line, cause))?;
        registry.register_template(&file.name, parsed);
    }
    loop {
        registry.register_helper(GUARD, Box::new(Guard::default()));
        let error = match registry.render_with_context(&template.files[0].name, values) {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        let message = match error.reason() {
            Reason::HelperNotFound(name) if job.wants_stand_in(name) => {
                registry.register_helper(name, Box::new(StandIn));
                continue;
            }
            Reason::HelperNotFound(name) => format!("the helper `{name}` is unknown"),
            Reason::MissingVariable(Some(name)) => format!("`{name}` is undefined"),
            Reason::IOError(cause) => cause.to_string(),
            reason => reason.to_string(),
        };
        return Err(job.fault(error.template_name.as_deref(), error.line_no, message));
    }
}

fn parse(job: &Job, file: &TemplateFile, prevents_indent: bool) -> Result<Template, TemplateError> {
    let (mut text, mut copied, mut at_tags) = (String::new(), 0, Vec::new());
    for marker in job.markers(file) {
        let Spot::Text(at) = marker.spot else {
            at_tags.push(marker);
            continue;
        };
        text.push_str(&file.text[copied..at as usize]);
        job.key.write(marker.meaning, &mut text);
        copied = at as usize;
    }
    text.push_str(&file.text[copied..]);
    let mut parsed = if prevents_indent {
        // Only a registry can parse with this option.
        let mut parser = Handlebars::new();
        parser.set_prevent_indent(true);
        parser.register_template_string(&file.name, text)?;
        parser.get_template(&file.name).cloned().unwrap_or_default()
    } else {
        Template::compile_with_name(text, file.name.to_string())?
    };
    at_tags.reverse();
    Editor {
        job,
        at_tags,
        tags: 0,
    }
    .edit(&mut parsed);
    Ok(parsed)
}

/// Puts the markers and the guards into one parsed file.
struct Editor<'a> {
    job: &'a Job<'a>,
    /// The next comes last.
    at_tags: Vec<&'a Marker>,
    /// How many tags it has passed.
    tags: u32,
}

impl Editor<'_> {
    fn edit(&mut self, template: &mut Template) {
        let mut body = Template::new();
        body.name.clone_from(&template.name);
        let mut places = std::mem::take(&mut template.mapping).into_iter();
        for mut element in std::mem::take(&mut template.elements) {
            // An `else if` has no place, and is part of the tag that began its block.
            let (place, number) = (places.next(), self.tags);
            let is_tag =
                place.is_some() && !matches!(element, Element::RawString(_) | Element::Comment(_));
            self.tags += u32::from(is_tag);
            self.add_markers(is_tag.then_some(Spot::BeforeTag(number)), &mut body);
            let inner = match &mut element {
                Element::HelperBlock(block) => [block.template.as_mut(), block.inverse.as_mut()],
                Element::PartialBlock(block) | Element::DecoratorBlock(block) => {
                    [block.template.as_mut(), None]
                }
                _ => [None, None],
            };
            inner
                .into_iter()
                .flatten()
                .for_each(|inner| self.edit(inner));
            body.elements.push(element);
            self.add_markers(is_tag.then_some(Spot::AfterTag(number)), &mut body);
            body.mapping.extend(
                place
                    .into_iter()
                    .cycle()
                    .take(body.elements.len() - body.mapping.len()),
            );
        }
        template.mapping.extend(body.mapping.first().cloned());
        template
            .elements
            .extend(call(GUARD, Vec::new(), Some(body)));
    }

    fn add_markers(&mut self, spot: Option<Spot>, body: &mut Template) {
        while let Some(marker) = self.at_tags.pop_if(|marker| Some(marker.spot) == spot) {
            let mut text = String::new();
            self.job.key.write(marker.meaning, &mut text);
            body.elements
                .extend(call(MARKER, vec![Parameter::Literal(text.into())], None));
        }
    }
}

fn call(name: &str, params: Vec<Parameter>, body: Option<Template>) -> Option<Element> {
    let mut tag = ExpressionSpecBuilder::default();
    tag.name(Parameter::Name(name.to_owned()))
        .params(params)
        .hash(Default::default());
    let tag = tag.omit_pre_ws(false).omit_pro_ws(false).build().ok()?;
    let mut helper = HelperTemplate::new(tag, true, false);
    helper.template = body;
    Some(Element::HelperBlock(Box::new(helper)))
}

/// Writes past the engine, so that a partial's indentation takes no notice.
fn write_marker(
    helper: &Helper,
    _: &Handlebars,
    _: &Context,
    _: &mut RenderContext,
    out: &mut dyn Output,
) -> HelperResult {
    let text = helper.param(0).and_then(|text| text.value().as_str());
    Ok(out.write(text.unwrap_or_default())?)
}

/// Renders each file and each block within the limits, of which the engine has none.
#[derive(Default)]
struct Guard {
    depth: AtomicUsize,
    steps: AtomicUsize,
}

impl HelperDef for Guard {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        values: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let Some(body) = helper.template() else {
            return Ok(());
        };
        if self.steps.fetch_add(1 + body.elements.len(), Relaxed) > limits::TEMPLATE_STEPS {
            return Err(Reason::Other(over_steps()).into());
        }
        let limit = limits::TEMPLATE_DEPTH;
        if self.depth.fetch_add(1, Relaxed) > limit {
            let message = format!("blocks and partials are nested past the limit of {limit}");
            return Err(Reason::Other(message).into());
        }
        let rendered = body.render(registry, values, state, &mut Bounded { out, bytes: 0 });
        self.depth.fetch_sub(1, Relaxed);
        rendered
    }
}

struct Bounded<'a> {
    out: &'a mut dyn Output,
    bytes: usize,
}

impl Output for Bounded<'_> {
    fn write(&mut self, text: &str) -> std::io::Result<()> {
        self.bytes += text.len();
        if self.bytes > limits::HOST_TEXT_BYTES {
            return Err(std::io::Error::other(over_bytes()));
        }
        self.out.write(text)
    }
}

/// Stands for a helper of the host's. It gives its block, or else its first argument.
struct StandIn;

impl HelperDef for StandIn {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        values: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        Ok(ScopedJson::Derived(match helper.template() {
            Some(block) => block.renders(registry, values, state)?.into(),
            None => helper
                .param(0)
                .map(|it| it.value().clone())
                .unwrap_or_default(),
        }))
    }
}
