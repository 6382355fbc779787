//! Exact counts on awkward text, and when the tokenizer is called at all.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use promptfold::Prompt;
use promptfold::private::{Counter, Counting, O200K_BASE};

use crate::support::{compile, o200k, standard};

/// Adds up the bytes that reach the tokenizer.
#[derive(Debug, Default)]
struct Meter(AtomicUsize);

impl Counter for Meter {
    fn count(&self, text: &str) -> usize {
        self.0.fetch_add(text.len(), Relaxed);
        O200K_BASE.count(text)
    }
}

impl Meter {
    fn attach(prompt: Prompt) -> (&'static Self, Prompt<'static>) {
        let (meter, mut tables) = (&*Box::leak(Box::<Self>::default()), prompt.tables().clone());
        tables.catalog.tokenizer.counting = Counting::Static(meter);
        (meter, Prompt::new(Box::leak(Box::new(tables))))
    }

    fn take(&self) -> usize {
        self.0.swap(0, Relaxed)
    }
}

#[test]
fn static_text_needs_no_tokenizer_even_where_a_join_merges() {
    let compiled = compile(
        "Done.\n// note\nend\n",
        "[guides.g]\nfrom = '// note'\nto_end = true",
        &[],
    );
    let (meter, prompt) = Meter::attach(compiled.prompt());
    let rendered = prompt.request().guide("g").max_tokens(50).render().unwrap();
    assert_eq!(rendered.tokens(), o200k("Done.\n\n// note\nend"));
    assert_eq!(meter.take(), 0);
}

#[test]
fn the_hosts_text_is_counted_only_on_doubt_or_demand_and_once() {
    let compiled = standard("[slots.s]\ntitle = 'Files:'", &[]);
    let (meter, prompt) = Meter::attach(compiled.prompt());
    let item = "/srv/a.txt has some words. ".repeat(40);
    let rendered = prompt
        .request()
        .slot("s", [&item])
        .max_tokens(2000)
        .render()
        .unwrap();
    assert_eq!(meter.take(), 0);
    assert_eq!(rendered.tokens(), o200k(rendered.text()));
    assert!((item.len()..item.len() + 50).contains(&meter.take()));

    let counted = prompt.counted("A skill that is reused. ".repeat(40));
    meter.take();
    let rendered = prompt
        .request()
        .slot("s", [&counted])
        .max_tokens(400)
        .render()
        .unwrap();
    assert_eq!(rendered.tokens(), o200k(rendered.text()));
    assert_eq!(meter.take(), 0);
}

#[test]
fn many_items_under_a_tight_budget_are_counted_about_once_each() {
    let compiled = standard("[slots.s]", &[]);
    let (meter, prompt) = Meter::attach(compiled.prompt());
    let items: Vec<_> = (0..1000)
        .map(|n| (format!("/item {n} {}.", "word ".repeat(20)), n % 7))
        .collect();
    let bytes: usize = items.iter().map(|item| item.0.len()).sum();
    let rendered = prompt
        .request()
        .slot("s", items)
        .max_tokens(3000)
        .render()
        .unwrap();
    assert!((2970..=3000).contains(&o200k(rendered.text())));
    assert!(meter.take() < 2 * bytes);
}

#[test]
fn a_count_from_another_tokenizer_is_not_trusted() {
    let (other, compiled) = (
        standard("tokenizer = 'cl100k_base'\n[slots.s]", &[]),
        standard("[slots.s]", &[]),
    );
    let item = other.prompt().counted("今天北京的天气怎么样<|endoftext|>");
    let prompt = compiled.prompt();
    let rendered = prompt.request().slot("s", [item]).render().unwrap();
    assert_eq!(rendered.tokens(), o200k(rendered.text()));
}

#[test]
fn long_runs_of_blanks_agree_with_the_reference() {
    let references = [
        ("o200k_base", tiktoken_rs::o200k_base_singleton()),
        ("cl100k_base", tiktoken_rs::cl100k_base_singleton()),
    ];
    for (name, reference) in references {
        let compiled = standard(&format!("tokenizer = '{name}'\n[slots.s]"), &[]);
        let prompt = compiled.prompt();
        let blanks = " \t\u{3000} ".repeat(11_000);
        for item in [
            format!("a{blanks}x"),
            format!(".\n{blanks}1{blanks}"),
            format!("a{blanks}\n{blanks}/"),
        ] {
            let rendered = prompt.request().slot("s", [item]).render().unwrap();
            assert_eq!(
                rendered.tokens(),
                reference.encode_ordinary(rendered.text()).len(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_megabyte_of_one_character_neither_panics_nor_loses_text() {
    for name in ["o200k_base", "cl100k_base"] {
        let compiled = standard(&format!("tokenizer = '{name}'\n[slots.s]"), &[]);
        let prompt = compiled.prompt();
        for (unit, end) in [
            (" ", "x"),
            (" ", ""),
            (" ", "\nx"),
            ("\n", "x"),
            ("a", ""),
            ("/", ""),
        ] {
            let item = format!("x{}{end}", unit.repeat(1_050_000));
            let rendered = prompt.request().slot("s", [&item]).render().unwrap();
            assert!(rendered.text().ends_with(&item));
            assert!(
                (1_050_000 / 130..1_050_000).contains(&rendered.tokens()),
                "{name} {unit:?}"
            );
        }
    }
}
