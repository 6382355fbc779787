//! Where the files of a template are found.

use std::fs;

use promptfold_build::Compiled;
use serde_json::json;

use super::support::{GIT, error, parts, with};
use crate::support::{assert_has, lines_of};

#[test]
fn includes_are_found_by_their_shape_in_the_allowed_folders() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    for (name, text) in [
        ("a/modes/x.md", "## Git\nX."),
        ("a/modes/y.md", "## Git\nY."),
        ("a/one.md", "One."),
        ("shared/two.md", "Two."),
    ] {
        write(name, text);
    }
    let load = |keys: &str, source: &str, guides: &str| {
        write("a/p.md", source);
        write(
            "a/p.toml",
            &format!("source = 'p.md'\ntemplate = {{ {keys} }}\n{guides}"),
        );
        Compiled::load(folder.path().join("a/p.toml"))
    };
    let (alone, shared) = (
        "engine = 'jinja'",
        "engine = 'jinja', folders = ['../shared']",
    );
    let modes = load(
        alone,
        "{% include 'modes/' ~ mode | lower ~ '.md' %}\nEnd.",
        GIT,
    )
    .unwrap();
    assert_eq!(
        parts(&modes, json!({ "mode": "Y" })),
        ["End.", "## Git\nY."]
    );
    assert_has(
        &error(&modes, json!({ "mode": "../one" })),
        &["p.md:1", "modes/../one.md"],
    );
    for (keys, source, wanted) in [
        (
            alone,
            "{% include 'modes/%s.md' | format('x') %}",
            "## Git\nX.",
        ),
        (
            alone,
            "{% include ['no.md', 'one.md'] %}{% include 'no.md' ignore missing %}",
            "One.",
        ),
        (
            alone,
            "{% include 'modes/x.md' if f == 'no' else 'one.md' %}",
            "One.",
        ),
        (
            alone,
            "{% for it in ['one.md'] %}{% include it %}{% endfor %}",
            "One.",
        ),
        (
            shared,
            "{% include '../shared/two.md' %}{% include f %}",
            "Two.Two.",
        ),
        (
            "engine = 'handlebars', folders = ['../shared']",
            "{{> two}}{{> (lookup this 'f')}}",
            "Two.Two.",
        ),
    ] {
        let compiled = load(keys, source, "").unwrap_or_else(|faults| panic!("{faults}"));
        assert_eq!(with(&compiled, json!({ "f": "two.md" })).source(), wanted);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../shared/two.md", folder.path().join("a/link.md")).unwrap();
        assert_has(
            &lines_of(load(alone, "{% include 'link.md' %}", "")),
            &["a link that leaves"],
        );
        load(shared, "{% include 'link.md' %}", "").unwrap();
    }
}
