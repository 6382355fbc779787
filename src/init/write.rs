//! The draft as TOML. Explanations start with `##`, and settings that are switched off with `#`.

use promptfold_build::printable;

use super::anchors::{Anchor, Line};
use super::offer::Offer;
use super::placeholders::Placeholders;

const HEADER: &str = "\
## Drafted by `promptfold init`. Whatever no guide covers is the core, which every request gets.
## Lines with one `#` are suggestions: remove the `#` to take them, then run `promptfold check`.
";
const TEMPLATE: &str = "\
## The host renders it with `PROMPT.extend().context(&values).build()`, and a command with `--context`.";
const KEEP: &str = "\
## Prohibitions that leave the core with their guide. Uncomment each that must hold on every
## request: its paragraph or list item then stays in the core, with its lead-in.";
const STATEMENTS: &str =
    "    ## Listed here, these template statements and all their branches reach the model.
    ## Use the rendered prompt as the source, or make each branch a guide with `manual = true`.";
const LOOKALIKES: &str =
    "    ## These look like the variables below, but seem to be meant for the model.";
const VARIABLES: &str = "\
## These placeholders reach the model as written until they are declared. Uncomment them together,
## and move to `literal` any that the model should read. The host must then give each a value,
## unless it has a default: name = { placeholder = \"...\", default = \"...\" }";
const GUIDES: &str = "\
## Guides. A query selects one by its keywords, or by the words of its summary and text; a few
## `examples` in its intent make that much surer. `tools` are names found in its text: list those
## that are real, and a call of one brings the guide.";
const OFFERS: &str = "\
## These sections stay in the core. Uncomment a block only if most requests can do without it:
## a rule on safety, privacy or tone must be there before anyone asks for it. `tools` are names
## found in its text. `init --guide TITLE` also takes a subsection.";
const NO_SECTIONS: &str = "\
## The prompt has no heading, tag or other title to cut at. Add some, or cut by text that occurs once:
##   [guides.NAME]
##   from = \"text of its first line\"
##   to = \"text of the line after it\"";

/// The keys that say what the source is.
pub fn top(source: &str, engine: Option<&str>) -> String {
    let template = engine.map(|engine| format!("\n{TEMPLATE}\ntemplate = {}", string(engine)));
    format!(
        "source = {}{}",
        string(source),
        template.unwrap_or_default()
    )
}

pub fn manifest(
    source: &str,
    engine: Option<&str>,
    offers: &[Offer],
    placeholders: &Placeholders,
) -> String {
    let mut blocks = vec![format!("{HEADER}\n{}", top(source, engine))];
    blocks.extend(keep(offers));
    blocks.extend(literal(placeholders));
    blocks.extend(variables(placeholders));
    for (is_live, explanation) in [(true, GUIDES), (false, OFFERS)] {
        let mut guides = offers.iter().filter(|it| it.is_live == is_live).peekable();
        blocks.extend(guides.peek().map(|_| explanation.to_owned()));
        blocks.extend(guides.map(guide));
    }
    if offers.is_empty() {
        blocks.push(NO_SECTIONS.to_owned());
    }
    blocks.join("\n\n") + "\n"
}

pub fn skills(folder: &str) -> String {
    format!(
        "## Drafted by `promptfold init`. Each SKILL.md under these folders is a guide.
skills = [{}]

## The core, which every request gets, is empty until `source` names a prompt file.
",
        string(folder)
    )
}

fn keep(offers: &[Offer]) -> Option<String> {
    let mut with_bans: Vec<_> = offers
        .iter()
        .filter(|it| !it.prohibitions.is_empty())
        .collect();
    with_bans.sort_by_key(|offer| !offer.is_live);
    let mut lines = Vec::new();
    for offer in with_bans {
        let condition = if offer.is_live {
            ""
        } else {
            ", if you make it a guide"
        };
        lines.push(format!("    ## In {}{condition}:", printable(&offer.name)));
        lines.extend(offer.prohibitions.iter().map(|ban| match ban.can_be_kept {
            true => format!("    # {},", string(&ban.text)),
            false => format!("    ## {} would keep its whole section.", string(&ban.text)),
        }));
    }
    (!lines.is_empty()).then(|| format!("{KEEP}\nkeep = [\n{}\n]", lines.join("\n")))
}

fn literal(placeholders: &Placeholders) -> Option<String> {
    let mut lines = Vec::new();
    for (explanation, texts) in [
        (STATEMENTS, &placeholders.statements),
        (LOOKALIKES, &placeholders.lookalikes),
    ] {
        lines.extend(texts.first().map(|_| explanation.to_owned()));
        lines.extend(texts.iter().map(|text| format!("    {},", string(text))));
    }
    (!lines.is_empty()).then(|| format!("literal = [\n{}\n]", lines.join("\n")))
}

fn variables(placeholders: &Placeholders) -> Option<String> {
    let variables = placeholders.variables.iter();
    let lines: Vec<String> = variables
        .map(|variable| {
            format!(
                "# {} = {}",
                key(&variable.name),
                string(&variable.placeholder)
            )
        })
        .collect();
    (!lines.is_empty()).then(|| format!("{VARIABLES}\n# [variables]\n{}", lines.join("\n")))
}

fn guide(offer: &Offer) -> String {
    let (title, tokens, bans) = (
        printable(&offer.title),
        offer.tokens,
        offer.prohibitions.len(),
    );
    let mut about = format!("## {title}: {tokens} tokens, prohibitions: {bans}");
    for inner in &offer.subsections {
        about += &format!(
            "\n##   with {}: {} tokens",
            printable(&inner.title),
            inner.tokens
        );
    }
    let name = key(&offer.name);
    let mut lines = vec![about, format!("[guides.{name}]")];
    lines.push(format!("summary = {}", string(&offer.summary)));
    lines.extend(anchor_keys(&offer.anchor));
    if !offer.tools.is_empty() {
        lines.push(format!("# tools = {}", array(&offer.tools)));
    }
    if !offer.keywords.is_empty() {
        lines.push(format!("[intents.{name}]"));
        lines.push(format!("keywords = {}", array(&offer.keywords)));
    }
    lines.join(if offer.is_live { "\n" } else { "\n# " })
}

fn anchor_keys(anchor: &Anchor) -> Vec<String> {
    let line = |line: &Line| match line {
        Line::Text(text) => string(text),
        Line::Regex(regex) => format!("{{ regex = '{regex}' }}"),
    };
    match anchor {
        Anchor::Heading(path) => vec![match path.as_slice() {
            [title] => format!("heading = {}", string(title)),
            path => format!("heading = {}", array(path)),
        }],
        Anchor::Tag(name) => vec![format!("tag = {}", string(name))],
        Anchor::Between(from, to) => vec![
            format!("from = {}", line(from)),
            to.as_ref().map_or("to_end = true".to_owned(), |to| {
                format!("to = {}", line(to))
            }),
        ],
    }
}

fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare {
        name.to_owned()
    } else {
        string(name)
    }
}

fn array(texts: &[String]) -> String {
    let items: Vec<String> = texts.iter().map(|text| string(text)).collect();
    format!("[{}]", items.join(", "))
}

/// A TOML string on one line, which is also safe in a comment and on a terminal.
fn string(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            c if printable(c.encode_utf8(&mut [0; 4])).starts_with('\\') => {
                out.push_str(&format!("\\u{:04X}", u32::from(c)))
            }
            c => out.push(c),
        }
    }
    out + "\""
}
