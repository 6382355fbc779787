//! Other agents' templates, which are kept outside the project. `.ci/cases` runs these.

use std::path::Path;

use promptfold_build::Compiled;
use serde_json::{Value, json};

use crate::oracles::{by_handlebars, by_jinja, lines};

/// Each context's text is the engine's own, and together they print every line and every guide.
fn check(source: &str, engine: &str, guides: &str, contexts: &[Value]) {
    let source = Path::new(&std::env::var_os("PROMPTFOLD_CASES").unwrap()).join(source);
    let manifest = format!("source = {source:?}\ntemplate = '{engine}'\n{guides}");
    let read = |path: &Path| {
        if path == "p.toml" {
            Ok(manifest.clone().into())
        } else {
            std::fs::read(path)
        }
    };
    let compiled = Compiled::load_with("p.toml", &read).unwrap_or_else(|faults| panic!("{faults}"));
    let file = |path: &std::path::PathBuf| {
        let name = if *path == source {
            "p.md".into()
        } else {
            path.file_name().unwrap().to_string_lossy()
        };
        (name.into_owned(), std::fs::read_to_string(path).unwrap())
    };
    let files: Vec<_> = compiled.inputs()[1..].iter().map(file).collect();

    let (mut printed, mut unseen) = (
        String::new(),
        Vec::from_iter(compiled.prompt().guides().map(|it| it.name)),
    );
    for values in contexts {
        let own = if engine == "jinja" {
            by_jinja(&files, [false; 3], values)
        } else {
            by_handlebars(&files, values)
        };
        let (own, rendered) = (
            own.unwrap(),
            compiled.extended(|it| it.context(values)).unwrap(),
        );
        let prompt = rendered.prompt();
        assert_eq!(prompt.request().full().render().unwrap().text(), own);
        assert_eq!(
            lines(prompt.guides().map(|it| it.text).chain([rendered.core()])),
            lines([&*own])
        );
        unseen.retain(|name| prompt.guides().all(|guide| guide.name != *name));
        printed += &own;
    }
    assert_eq!(unseen, [""; 0]);
    for line in lines(files.iter().map(|file| &*file.1)) {
        assert!(
            line.contains("{{") || line.contains("{%") || printed.contains(line),
            "no context prints {line:?}"
        );
    }
}

#[test]
#[ignore = "needs the cases"]
fn goose() {
    let guides = "[guides.extension]\nheading = '{{extension.name}}'\n[guides.suggestion]\nheading = 'Suggestion'\n[guides.subagents]\nheading = 'sub agents'";
    let extensions = json!([{ "name": "dev", "has_resources": true, "instructions": "# Use\nthe shell" }, { "name": "memory" }]);
    let contexts = [
        json!({ "tool_selection_strategy": "" }),
        json!({ "tool_selection_strategy": "Search.", "extensions": extensions, "suggest_disable": "Fewer.", "enable_subagents": true }),
    ];
    check("templates/goose/system.md", "jinja", guides, &contexts);
}

#[test]
#[ignore = "needs the cases"]
fn forge() {
    let guides = "[guides.example]\ntag = 'tool_usage_example'\n[guides.project]\ntag = 'project_guidelines'\n[guides.workspace]\ntag = 'workspace_extensions'";
    let env = json!({ "os": "linux", "cwd": "/a&b", "shell": "sh", "home": "/h" });
    let extensions = json!({ "git_tracked_files": 9, "total_extensions": 3, "max_extensions": 1, "remaining_percentage": 20,
        "extension_stats": [{ "extension": "rs", "count": 7, "percentage": 80 }] });
    let contexts = [
        json!({ "env": env, "tool_supported": true }),
        json!({ "env": env, "tool_information": "<tool/>", "custom_rules": "Tabs.", "extensions": extensions,
            "files": [{ "path": "src", "is_dir": true }, { "path": "a.rs" }] }),
    ];
    check(
        "templates/forge/forge-custom-agent-template.md",
        "handlebars",
        guides,
        &contexts,
    );
}

#[test]
#[ignore = "needs the cases"]
fn deerflow() {
    let guides = "[guides.structure]\nheading = '报告结构'\n[guides.writing]\nheading = '写作指南'\n[guides.tables]\nheading = '表格指南'";
    let mut contexts = vec![json!({ "CURRENT_TIME": "now", "locale": "zh-CN" })];
    for style in [
        "academic",
        "popular_science",
        "news",
        "social_media",
        "strategic_investment",
    ] {
        contexts.extend(["zh-CN", "en-US"].map(
            |locale| json!({ "CURRENT_TIME": "now", "locale": locale, "report_style": style }),
        ));
    }
    check(
        "prompts/deerflow-reporter-zh.md",
        "jinja",
        guides,
        &contexts,
    );
}
