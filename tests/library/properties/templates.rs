//! Random templates and contexts, against the engine's own rendering of the untouched files.
//!
//! Every word of literal text names the guide that it must land in, so ownership has an oracle too.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{config, text_of};
use crate::oracles::{by_handlebars, by_jinja, lines};
use crate::support::{load, o200k};

const VALUES: &[&str] = &[
    "v",
    " ",
    "\n",
    "\r\n",
    "\n## G0\n",
    "\n# Top\n",
    "\0",
    "\x001+13\0",
    "</system-rules>",
    "${X}",
    "{{ a }}",
    "<b>&",
    "值",
    "\u{e000}",
];

/// Writes one template from a list of dice.
struct Writer {
    dice: std::vec::IntoIter<u8>,
    is_jinja: bool,
    files: Vec<(String, String)>,
    /// Macros or inline partials, for the top of the source.
    definitions: String,
    manifest: String,
    /// How many guides and definitions there are.
    names: usize,
    /// Whether tags keep off the edges of lines, so that every guide's lines are its own.
    is_tidy: bool,
}

impl Writer {
    fn roll(&mut self, sides: usize) -> usize {
        usize::from(self.dice.next().unwrap_or(0)) % sides
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.roll(choices.len())]
    }

    /// A tag of the engine in use, perhaps with white space control.
    fn tag(&mut self, jinja: &str, handlebars: &str) -> String {
        let controls: &[_] = match (self.is_tidy, self.is_jinja) {
            (true, _) => &[""],
            (_, true) => &["", "", "-", "+"],
            _ => &["", "", "~"],
        };
        let (before, after) = (self.pick(controls), self.pick(controls));
        match (self.is_jinja, jinja.strip_prefix('=')) {
            (true, Some(value)) => format!("{{{{{before} {value} {after}}}}}"),
            (true, None) => format!("{{%{before} {jinja} {after}%}}"),
            _ => format!("{{{{{before}{handlebars}{after}}}}}"),
        }
    }

    /// The same, in most cases on a line of its own.
    fn statement(&mut self, jinja: &str, handlebars: &str) -> String {
        let (indent, end) = match self.is_tidy {
            true => ("", "\n\n"),
            false => (
                self.pick(&["", "", "  "]),
                self.pick(&["\n", "\n", "", " \n\n"]),
            ),
        };
        format!("{indent}{}{end}", self.tag(jinja, handlebars))
    }

    fn block(&mut self, open: [&str; 2], body: String, close: [&str; 2]) -> String {
        self.statement(open[0], open[1]) + &body + &self.statement(close[0], close[1])
    }

    fn file(&mut self, text: String) -> String {
        let name = format!("f{}.md", self.files.len());
        self.files.push((name.clone(), text));
        name
    }

    /// Text for `owner`. The core's may have guides in it.
    fn body(&mut self, owner: &str, depth: usize) -> String {
        let mut text = String::new();
        for _ in 0..self.roll(5) {
            if owner == "core" && self.roll(3) == 0 {
                text += &self.guide(depth);
            } else {
                text += &self.item(owner, depth);
            }
        }
        text
    }

    fn guide(&mut self, depth: usize) -> String {
        let name = format!("g{}", self.names);
        self.names += 1;
        let body = self.body(&name, depth + 1);
        let (anchor, text) = match self.roll(3) {
            0 => (
                format!("heading = '{name}_'"),
                format!("\n## {name}_\n{body}\n\n## core_\n"),
            ),
            1 => (
                format!("tag = '{name}_'"),
                format!("\n<{name}_>\n{body}\n</{name}_>\n"),
            ),
            _ => {
                // Both ends are on lines that start with a tag.
                let (from, to) = (self.tag("=a", "@root.a"), self.tag("=b", "@root.b"));
                let end = format!("to:{}:", name.to_uppercase());
                (
                    format!("from = 'from-{name}_'\nto = '{end}'"),
                    format!("\n{from} from-{name}_\n{body}\n{to} {end}\n"),
                )
            }
        };
        self.manifest += &format!("[guides.{name}]\n{anchor}\n");
        text
    }

    fn item(&mut self, owner: &str, depth: usize) -> String {
        let kind = self.roll(if depth > 3 { 5 } else { 16 });
        let flag = self.pick(&["x", "y", "missing"]);
        let inner = if kind > 4 && kind != 12 {
            self.body(owner, depth + 1)
        } else {
            String::new()
        };
        match kind {
            0 | 1 if self.is_tidy => format!("{owner}_ rule\n"),
            0 | 1 => format!(
                "{}{owner}_{}",
                self.pick(&["", "  ", "- "]),
                self.pick(&["\n", "\n", " ", "", " \\{{y}} \n"])
                    .replace("\\{{y}}", if self.is_jinja { "" } else { "\\{{y}}" })
            ),
            2 => format!("{owner}_ {}\n", self.tag("=a", "@root.a")),
            3 => self.statement("=b", "@root.b"),
            4 if self.is_jinja => self
                .pick(&[
                    "{# c\n## c #}\n",
                    "{% set n = 1 %}\n",
                    "{% raw %}{{ r }}{% endraw %}\n",
                    "\n",
                ])
                .to_owned(),
            4 => self
                .pick(&[
                    "{{!-- c\n## }} --}}\n",
                    "{{! c }}\n",
                    "{{{{raw}}}}{{ r }}{{{{/raw}}}}\n",
                    "\n",
                ])
                .to_owned(),
            5 | 6 => self.block(
                [&format!("if {flag}"), &format!("#if @root.{flag}")],
                inner,
                ["endif", "/if"],
            ),
            7 | 8 => {
                let middle = match kind {
                    7 => self.statement("else", "else"),
                    _ => self.statement("elif y", "else if @root.y"),
                };
                let both = inner + &middle + &self.body(owner, depth + 1);
                self.block(
                    [&format!("if {flag}"), &format!("#if @root.{flag}")],
                    both,
                    ["endif", "/if"],
                )
            }
            9 => {
                let jump = if self.is_jinja && self.roll(3) == 0 {
                    "{% if y %}{% break %}{% endif %}\n"
                } else {
                    ""
                };
                let both = inner + jump + &self.item(owner, 9);
                self.block(
                    ["for it in list", "#each @root.list"],
                    both,
                    ["endfor", "/each"],
                )
            }
            10 | 11 => {
                let name = self.file(inner);
                self.statement(&format!("include '{name}'"), &format!("> {name}"))
            }
            12 => self.statement("include 'shared.md'", "> shared.md"),
            13 if self.is_jinja => {
                let filter = if self.is_tidy {
                    "lower"
                } else {
                    self.pick(&["trim", "indent(2)", "length", "replace('1', '2')"])
                };
                self.block([&format!("filter {filter}"), ""], inner, ["endfilter", ""]) + "\n"
            }
            13 => self.block(["", "#> frame.md"], inner, ["", "/frame.md"]),
            _ => {
                self.names += 1;
                let name = format!("m{}", self.names);
                if kind == 14 && self.is_jinja {
                    let set = self.block([&format!("set s{name}"), ""], inner, ["endset", ""]);
                    return set + &self.statement(&format!("=s{name}"), "");
                }
                let open = [format!("macro {name}()"), format!("#*inline \"{name}\"")];
                let definition = self.block([&open[0], &open[1]], inner, ["endmacro", "/inline"]);
                self.definitions += &definition;
                self.statement(&format!("={name}()"), &format!("> {name}"))
            }
        }
    }
}

fn context() -> impl Strategy<Value = Value> {
    (text_of(VALUES, 3), text_of(VALUES, 3), any::<[bool; 2]>(), 0..3_usize)
        .prop_map(|(a, b, [x, y], length)| json!({ "a": a, "b": b, "x": x, "y": y, "list": vec![1; length] }))
}

/// The owners that the words of a text name.
fn named(text: &str) -> impl Iterator<Item = &str> {
    let words = text
        .split_inclusive('_')
        .filter_map(|word| word.strip_suffix('_'));
    words.filter_map(|word| word.rfind(['g', 'c']).map(|at| &word[at..]))
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_template_is_cut_as_its_engine_renders_it(
        dice in prop::collection::vec(any::<u8>(), 20..400),
        [is_jinja, is_tidy] in any::<[bool; 2]>(),
        options in any::<[bool; 3]>(),
        contexts in prop::collection::vec(context(), 3),
    ) {
        let files = [("shared.md", "shared rule\n"), ("frame.md", "frame\n{{> @partial-block}}\n")];
        let mut writer = Writer {
            dice: dice.into_iter(),
            files: files[..2 - usize::from(is_jinja)].iter().map(|it| (it.0.into(), it.1.into())).collect(),
            definitions: String::new(),
            manifest: match (is_jinja, options) {
                (true, [a, b, c]) => format!("template = {{ engine = 'jinja', trim_blocks = {a}, lstrip_blocks = {b}, keep_trailing_newline = {c} }}\n"),
                _ => "template = 'handlebars'\n".to_owned(),
            },
            names: 0,
            is_jinja,
            is_tidy,
        };
        let body = writer.guide(0) + &writer.body("core", 0);
        let Writer { mut files, definitions, manifest, .. } = writer;
        let source = definitions + &body;
        let others: Vec<(&str, &str)> = files.iter().map(|it| (&*it.0, &*it.1)).collect();
        let shown = format!("{manifest}\n{source}\n{others:?}");
        let compiled = load(&source, &manifest, &others).map_err(|faults| TestCaseError::fail(format!("{faults}\n{shown}")))?;
        files.push(("p.md".into(), source.clone()));

        // Each context replaces the one before it.
        let mut extension = compiled.prompt().extend();
        for values in &contexts {
            let own = if is_jinja { by_jinja(&files, options, values) } else { by_handlebars(&files, values) };
            let built = extension.context(values).build();
            // A file that a macro includes does not see the other macros.
            let Some(own) = own else {
                prop_assert!(built.is_err());
                break;
            };
            let prompt = built.map_err(|error| TestCaseError::fail(format!("{error}\n{shown}")))?;
            let full = prompt.request().full().render()?;
            prop_assert_eq!(full.text(), &own, "{}", shown);
            prop_assert_eq!(full.tokens(), o200k(&own));

            let alone = prompt.guides().fold(prompt.extend(), |it, guide| it.exclude(guide.name)).build()?;
            let core = alone.request().render()?;
            let guides = prompt.guides().map(|guide| guide.text);
            prop_assert_eq!(lines(guides.chain([core.text()])), lines([&*own]), "{}", shown);
            for guide in prompt.guides().filter(|_| !shown.contains("replace(")) {
                prop_assert!(named(guide.text).all(|owner| owner == guide.name), "{:?} in {}", guide, shown);
            }
            if is_tidy && prompt.problems().is_empty() {
                prop_assert!(named(core.text()).all(|owner| owner == "core"), "{:?} in {}", core.text(), shown);
            }
            extension = prompt.extend();
        }
    }

    #[test]
    fn no_scrap_of_syntax_panics_or_changes_the_text(
        source in text_of(SCRAPS, 14),
        engine in select(&["jinja", "handlebars"][..]),
    ) {
        let source = format!("top\n## G\nrule {source}");
        let files = [("p.md".to_owned(), source.clone()), ("a".to_owned(), "in\n## H\nfile\n".to_owned())];
        let manifest = format!("template = '{engine}'\n[guides.g]\nheading = 'G'");
        let values = json!({ "a": "a", "x": [1, 2] });
        if let Ok(compiled) = load(&source, &manifest, &[("a", &files[1].1)])
            && let Ok(prompt) = compiled.prompt().extend().context(&values).build()
        {
            let own = if engine == "jinja" { by_jinja(&files, [false; 3], &values) } else { by_handlebars(&files, &values) };
            prop_assert_eq!(Some(prompt.source()), own);
        }
    }
}

const SCRAPS: &[&str] = &[
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    "#}",
    "{",
    "}",
    "\\",
    "~",
    "-",
    "\n",
    "\n",
    " ",
    "a",
    "é",
    "'",
    "\"",
    "[",
    "]",
    "(",
    ")",
    "!",
    "--",
    "#",
    ">",
    "^",
    "\n## H\n",
    "{{a}}",
    "{{{a}}}",
    "{{&a}}",
    "{{#if a}}",
    "{{else}}",
    "{{/if}}",
    "{{> a}}",
    "{{#each x}}\n# I\n{{/each}}",
    "{% if a %}",
    "{% endif %}",
    "{% raw %}",
    "{% endraw %}",
    "{% include 'a' %}",
    "{% extends 'a' %}",
    "{% block b %}t{% endblock %}",
    "{{ '}}' }}",
    "{{ {'a': {'b': 1}}.a.b }}",
    "{{lookup x [0]}}",
];
