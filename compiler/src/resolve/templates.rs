//! Recognises the statements of common template engines, which must not reach the model unasked.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::file::File;
use crate::outline::Markdown;
use crate::prose::pattern;

/// Values such as `{{ name }}` are left out: prompts show them to the model as often as they fill them.
const STATEMENTS: [&str; 11] = [
    // Jinja, Tera, Liquid, Twig and Django: statements and comments
    r"\{%(?:[^%\n]|%[^}\n]|\n[^%\n])*\n?%\}",
    r"\{#[-\s](?:[^#\n]|#[^}\n]|\n[^#\n])*\n?#\}",
    // Handlebars and Mustache: blocks, partials and comments
    r"\{\{~? *(?:[#/^>][>*]? *[A-Za-z_@(\x22'][^{}]*|![^{}]*|\^~?)\}\}",
    // Go and TinyTemplate, and the `else` of Handlebars
    r"\{\{[-~]? *(?:(?:if|else|range|with|for|template|define|block)\s[^{}]*|/\*[^{}]*|(?:else|end|endif|endfor|endwith) *[-~]?)\}\}",
    // ERB, EJS, Mako and JSP
    r"<%[-=#_!@]?\s[^\n]*?%>|<%=[^\n]*?%>",
    r"(?m)^[ \t]*% *(?:(?:if|elif|for) .*:|else:|endif|endfor)[ \t]*$",
    // FreeMarker
    r"</?#(?:if|elseif|else|list|include|import|assign|macro)(?:\s[^>\n]*)?>",
    // Velocity and Blade
    r"(?m)^[ \t]*(?:#(?:if|elseif|foreach|set|parse) ?\( *[$!].*|#end|@(?:if|elseif|foreach|unless|include) ?\(.*|@end(?:if|foreach|unless))[ \t]*$",
    // Smarty and Svelte
    r"\{(?:(?:if|elseif|foreach) \$[^{}\n]*|#(?:if|each) [^{}\n]*|/(?:if|foreach|each))\}",
    // PHP
    r"<\?(?:php\s|=)[^\n]*?\?>",
    // Template Toolkit
    r"\[%-? [^\n]*?%\]",
];

/// The bytes of each statement outside code.
pub fn statements(file: &File) -> Vec<Range<usize>> {
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| pattern(&STATEMENTS.map(|it| format!("(?:{it})")).join("|")));
    let mut spans: Vec<_> = ANY.find_iter(file.text()).map(|it| it.range()).collect();
    if !spans.is_empty()
        && let Ok(markdown) = Markdown::new(file)
    {
        spans.retain(|span| !markdown.is_code(file, span.start));
    }
    spans
}
