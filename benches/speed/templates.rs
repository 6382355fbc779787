//! A template against its engine alone, and against a static prompt with the same text.

use std::hint::black_box;
use std::path::Path;

use promptfold::handlebars::{Handlebars, no_escape};
use promptfold::minijinja::Environment;
use promptfold::minijinja::value::Serde;
use promptfold_build::Compiled;
use serde_json::{Value, json};

use crate::timing::{duration, medians};

const RULE: &str =
    "Check what the user asked for before you act, and say which of it you could not do.\n";

/// A source and its include. Each section has a value and a branch, and the include has a loop.
fn files(engine: &str, sections: usize) -> [(&'static str, String); 2] {
    let tag = |jinja: &'static str, handlebars| if engine == "jinja" { jinja } else { handlebars };
    let mut source = format!(
        "You help {{{{user}}}}.\n{}\n{}\n\n",
        RULE.repeat(4),
        tag("{% include 'tools.md' %}", "{{> tools.md}}")
    );
    for number in 0..sections {
        let (open, close) = (
            tag("{% if admin %}", "{{#if admin}}"),
            tag("{% endif %}", "{{/if}}"),
        );
        source += &format!(
            "## Topic {number}\n\n{}Ask {{{{user}}}} first.\n{open}\n{RULE}{close}\n\n",
            RULE.repeat(6)
        );
    }
    let list = tag(
        "{% for it in tools %}- {{it.name}}: {{it.about}}\n{% endfor %}",
        "{{#each tools}}- {{name}}: {{about}}\n{{/each}}",
    );
    [
        ("p.md", source),
        ("tools.md", format!("Your tools:\n{list}")),
    ]
}

fn compile(files: &[(&str, String)], keys: &str, sections: usize) -> anyhow::Result<Compiled> {
    let guides = (0..sections).map(|it| {
        format!(
            "[guides.g{it}]\nheading = 'Topic {it}'\n[intents.g{it}]\nkeywords = ['word{it}']\n"
        )
    });
    let manifest = format!("source = 'p.md'\n{keys}\n{}", String::from_iter(guides));
    let read = |path: &Path| {
        let file = files.iter().find(|file| path == Path::new(file.0));
        Ok(file.map_or(&manifest, |file| &file.1).clone().into_bytes())
    };
    Ok(Compiled::load_with("p.toml", &read)?)
}

fn by_engine(engine: &str, files: &[(&str, String)], values: &Value) -> anyhow::Result<String> {
    if engine == "jinja" {
        let mut engine = Environment::new();
        files
            .iter()
            .try_for_each(|(name, text)| engine.add_template(name, text))?;
        return Ok(engine.get_template("p.md")?.render(Serde(values))?);
    }
    let mut engine = Handlebars::new();
    engine.register_escape_fn(no_escape);
    files
        .iter()
        .try_for_each(|(name, text)| engine.register_template_string(name, text))?;
    Ok(engine.render("p.md", values)?)
}

pub fn print() -> anyhow::Result<()> {
    let tools = (0..5).map(|it| json!({ "name": format!("tool_{it}"), "about": RULE.trim() }));
    let values = json!({ "user": "Ann", "admin": true, "tools": Value::from_iter(tools) });
    println!(
        "\n## templates\n\n| Template | Engine alone | `build` | Ratio | Static request | Request | Ratio |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (engine, sections) in ["jinja", "handlebars"]
        .into_iter()
        .flat_map(|it| [(it, 3), (it, 30), (it, 300)])
    {
        let files = files(engine, sections);
        let template = compile(&files, &format!("template = '{engine}'"), sections)?;
        let build = || {
            template
                .prompt()
                .extend()
                .context(black_box(&values))
                .build()
        };
        let (rendered, text) = (build()?, by_engine(engine, &files, &values)?);
        anyhow::ensure!(rendered.source() == text, "the two texts differ");
        let size = text.len() / 1000;
        let plain = compile(&[("p.md", text)], "", sections)?;
        let [alone, built, on_static, on_template] = medians([
            &mut || drop(by_engine(engine, black_box(&files), &values)),
            &mut || drop(build()),
            &mut || {
                _ = black_box(
                    plain
                        .prompt()
                        .request()
                        .guide("g1")
                        .render()
                        .map(|it| it.tokens()),
                )
            },
            &mut || {
                _ = black_box(
                    rendered
                        .request()
                        .guide("g1")
                        .render()
                        .map(|it| it.tokens()),
                )
            },
        ]);
        let pair = |base: f64, own: f64| {
            format!("{} | {} | {:.2}", duration(base), duration(own), own / base)
        };
        println!(
            "| {engine}, {sections} guides, {size} KB | {} | {} |",
            pair(alone, built),
            pair(on_static, on_template)
        );
    }
    Ok(())
}
