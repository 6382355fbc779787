//! Refuses a budget that the never-dropped text, or some guide, could never meet.

use promptfold::{Prompt, Rendered};

use crate::diagnostic::{Reporter, quoted};
use crate::file::At;
use crate::ir::Ir;

/// Returns whether anything can be rendered at all.
pub(super) fn check(ir: &Ir, prompt: &Prompt, report: &mut Reporter) -> bool {
    let budget = &ir.budget;
    if budget.max_chars.is_none() && budget.max_tokens.is_none() && budget.guide_chars.is_none() {
        return true;
    }
    // With no tokens to spend, only what is never dropped is rendered.
    let least = prompt
        .request()
        .preview()
        .max_chars(usize::MAX)
        .max_tokens(0);
    let Ok(standing) = least.render() else {
        return true;
    };
    if let Some((key, size, limit)) = excess(ir, &standing) {
        let message = format!(
            "the text that is never dropped has {size}, but {key} is {}",
            limit.value
        );
        let parts = standing.parts().filter(|part| part.kept());
        let sizes: Vec<String> = parts
            .map(|part| format!("{} {}", part.name(), part.chars()))
            .collect();
        let help = format!(
            "raise it, move text into guides, or give a module a `drop` level; in characters: {}",
            sizes.join(", ")
        );
        report.error(&limit.span, message).help(help);
        return key != "max_chars";
    }
    // A skill that does not fit is mentioned, and can be loaded.
    for name in ir
        .guides
        .iter()
        .filter(|guide| !guide.is_skill())
        .map(|guide| &guide.name)
    {
        let Ok(with_guide) = least.clone().with(name.as_str()).render() else {
            continue;
        };
        let Some((key, size, limit)) = excess(ir, &with_guide) else {
            continue;
        };
        let others: Vec<&str> = with_guide
            .guides()
            .filter(|other| *other != name.as_str())
            .collect();
        let company = match (key, others.join(", ")) {
            ("guide_chars", others) if others.is_empty() => String::new(),
            ("guide_chars", others) => format!("with {others} "),
            (_, others) if others.is_empty() => "with the never-dropped text ".to_owned(),
            (_, others) => format!("with {others} and the never-dropped text "),
        };
        let message = format!(
            "guide {} could never fit: {company}it has {size}, but {key} is {}",
            quoted(name),
            limit.value
        );
        (report.error(&name.span, message))
            .also(&limit.span, "the limit")
            .help("raise the limit, or split the guide");
    }
    true
}

/// The first limit that this text is over: its key, the size in words, and its value.
fn excess<'p>(ir: &'p Ir, text: &Rendered) -> Option<(&'static str, String, &'p At<usize>)> {
    let budget = &ir.budget;
    let guides = text.parts().filter(|part| part.kind().is_guide());
    let sizes = [
        (
            "guide_chars",
            &budget.guide_chars,
            guides.map(|part| part.chars()).sum(),
            "characters",
        ),
        ("max_chars", &budget.max_chars, text.chars(), "characters"),
        (
            "max_tokens",
            &budget.max_tokens,
            text.estimated_tokens(),
            "tokens",
        ),
    ];
    sizes.into_iter().find_map(|(key, limit, size, unit)| {
        let limit = limit.as_ref().filter(|limit| size > limit.value)?;
        Some((key, format!("{size} {unit}"), limit))
    })
}
