//! Jinja, by minijinja.

use std::borrow::Cow;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Rest;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};

use super::job::{Job, over_steps};
use crate::catalog::template::{Engine, Spot, TemplateFile};
use crate::error::Error;
use crate::limits;

/// The engine before a host has added to it.
pub fn environment(engine: Engine) -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.set_fuel(Some(limits::TEMPLATE_STEPS as u64));
    // Debug mode is slower, and is on by default in a debug build.
    environment.set_debug(false);
    if let Engine::Jinja {
        trim_blocks,
        lstrip_blocks,
        keep_trailing_newline,
    } = engine
        && (trim_blocks || lstrip_blocks || keep_trailing_newline)
    {
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(trim_blocks).lstrip_blocks(lstrip_blocks);
        syntax.keep_trailing_newline(keep_trailing_newline);
        environment.set_syntax(syntax.build().unwrap_or_default());
    }
    environment
}

/// The line and the cause of the first syntax error.
pub fn syntax_error(text: &str) -> Option<(Option<usize>, String)> {
    let error = Environment::empty().template_from_str(text).err()?;
    Some((error.line(), describe(&error)))
}

pub fn render(job: &mut Job, values: &Value) -> Result<String, Error> {
    let template = job.template;
    let hosts = job.engine.and_then(|it| it.downcast_ref::<Environment>());
    let fresh = || hosts.map_or_else(|| environment(template.engine), Environment::clone);
    let mut environment: Environment = fresh();
    if !has_usual_delimiters(environment.syntax()) {
        let message =
            "the build reads only Jinja's usual delimiters, so the host cannot change them";
        return Err(job.fault(None, None, message.into()));
    }
    for file in template.files.iter() {
        let added = environment.add_template_owned(&*file.name, marked(job, file));
        added.map_err(|error| job.fault(error.name(), error.line(), describe(&error)))?;
    }
    // Each error that can be worked around changes the engine once, and the rendering starts again.
    loop {
        let source = environment.get_template(&template.files[0].name);
        let error = match source.and_then(|source| source.render(values)) {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        let error = innermost(&error);
        let is_undefined = error.kind() == ErrorKind::UndefinedError;
        let behavior = environment.undefined_behavior();
        let has_stand_ins = job.stand_ins.as_ref().is_some_and(|it| !it.is_empty());
        if is_undefined
            && behavior == UndefinedBehavior::SemiStrict
            && is_in_test(&environment, error)
        {
            allow_tests(&mut environment, fresh());
        } else if is_undefined && behavior != UndefinedBehavior::Chainable && has_stand_ins {
            // The real filter may have given the value.
            environment.set_undefined_behavior(UndefinedBehavior::Chainable);
            environment.set_formatter(minijinja::escape_formatter);
        } else if is_undefined && !environment.debug() {
            // Only debug mode names the value.
            environment.set_debug(true);
        } else if !add_stand_in(job, &mut environment, error) {
            let message = match around(&environment, error) {
                Some((_, failed)) if is_undefined && error.detail().is_none() => {
                    format!(
                        "`{}` is undefined",
                        failed.trim_matches(['{', '}', '-', '+', ' '])
                    )
                }
                _ => describe(error),
            };
            return Err(job.fault(error.name(), error.line(), message));
        }
    }
}

fn has_usual_delimiters(syntax: &SyntaxConfig) -> bool {
    syntax.block_delimiters() == ("{%", "%}")
        && syntax.variable_delimiters() == ("{{", "}}")
        && syntax.comment_delimiters() == ("{#", "#}")
        && syntax
            .line_statement_prefix()
            .or(syntax.line_comment_prefix())
            .is_none()
}

/// Beside a tag, a marker would shield the blanks that the tag trims. So a comment, which trims as a
/// statement does, takes the tag's place on the marker's far side.
fn marked<'a>(job: &Job, file: &'a TemplateFile) -> Cow<'a, str> {
    if file.markers.is_empty() {
        return Cow::Borrowed(&file.text);
    }
    let text = &*file.text;
    let (mut out, mut copied) = (
        String::with_capacity(text.len() + 32 * file.markers.len()),
        0,
    );
    for marker in job.markers(file) {
        let (Spot::Text(at) | Spot::BeforeTag(at) | Spot::AfterTag(at)) = marker.spot;
        let (before, after) = text.as_bytes().split_at(at as usize);
        out.push_str(&text[copied..before.len()]);
        copied = before.len();
        out.push_str(match (marker.spot, after) {
            (Spot::BeforeTag(_), [_, _, b'-', ..]) => "{#- +#}",
            (Spot::BeforeTag(_), [_, b'%', control, ..]) if *control != b'+' => "{# +#}",
            _ => "",
        });
        job.key.write(marker.meaning, &mut out);
        out.push_str(match (marker.spot, before) {
            (Spot::AfterTag(_), [.., b'-', _, _]) => "{#+ -#}",
            (Spot::AfterTag(_), [.., control, b'%', _]) if *control != b'+' => "{#+ #}",
            _ => "",
        });
    }
    Cow::Owned(out + &text[copied..])
}

/// An error in an included file comes wrapped in one for each include.
fn innermost(error: &minijinja::Error) -> &minijinja::Error {
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref());
    let cause = cause.filter(|cause: &&minijinja::Error| cause.line().is_some());
    cause.map_or(error, innermost)
}

fn describe(error: &minijinja::Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => over_steps(),
        (ErrorKind::UndefinedError, Some(detail)) => detail.to_owned(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    }
}

/// The start of the tag that failed, and the expression after it that did.
fn around(environment: &Environment, error: &minijinja::Error) -> Option<(String, String)> {
    let (file, place) = (
        environment.get_template(error.name()?).ok()?,
        error.range()?,
    );
    let (before, failed) = (file.source().get(..place.start)?, file.source().get(place)?);
    let tag = before
        .rfind("{{")
        .max(before.rfind("{%"))
        .unwrap_or_default();
    Some((before[tag..].to_owned(), failed.to_owned()))
}

/// Whether an undefined value was only compared or looped over, as in `{% if style == "news" %}`.
fn is_in_test(environment: &Environment, error: &minijinja::Error) -> bool {
    let in_test = || {
        let (tag, failed) = around(environment, error)?;
        let mut words = tag.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        let keyword = words.find(|word| ["if", "elif", "for", "else"].contains(word));
        let compares = ["==", "!=", " in "].iter().any(|it| failed.contains(it));
        Some(compares || keyword.is_some_and(|keyword| keyword != "else"))
    };
    in_test().unwrap_or(false)
}

/// The engine has no mode that allows such tests and refuses to print. So values are still printed by
/// the `strict` one, which also has the host's formatter.
fn allow_tests(environment: &mut Environment, strict: Environment<'static>) {
    environment.set_undefined_behavior(UndefinedBehavior::Lenient);
    environment.set_formatter(move |out, state, value| {
        match value.is_undefined() || *state.auto_escape() == AutoEscape::None {
            true => Ok(out.write_str(&strict.empty_state().format(value.clone())?)?),
            false => minijinja::escape_formatter(out, state, value),
        }
    });
}

/// A made-up filter changes nothing, a test is false, and a function gives no text.
fn add_stand_in(job: &mut Job, environment: &mut Environment, error: &minijinja::Error) -> bool {
    let named = error
        .detail()
        .and_then(|detail| detail.strip_suffix(" is unknown"));
    let Some(name) = named
        .and_then(|named| named.rsplit(' ').next())
        .map(str::to_owned)
    else {
        return false;
    };
    match error.kind() {
        ErrorKind::UnknownFilter if job.wants_stand_in(&name) => {
            environment.add_filter(name, |value: Value, _: Rest<Value>| value);
        }
        ErrorKind::UnknownTest if job.wants_stand_in(&name) => {
            environment.add_test(name, |_: Rest<Value>| false);
        }
        ErrorKind::UnknownFunction if job.wants_stand_in(&name) => {
            environment.add_function(name, |_: Rest<Value>| "");
        }
        _ => return false,
    }
    true
}
