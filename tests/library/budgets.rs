//! What is kept when not everything fits.

use promptfold::{Error, Item, Limit, Reason};
use promptfold_build::Compiled;

use crate::support::{compile, kept, o200k, reason, standard};

/// A core of 10 characters, guides of 10, 10 and 200, and an index of 20.
fn sized(before: &str, others: &[(&str, &str)]) -> Compiled {
    let source = format!(
        "0123456789\n# a\naaaaaa\n# b\nbbbbbb\n# big\n{}\n",
        "x".repeat(194)
    );
    let guides = ["a", "b", "big"].map(|name| format!("[guides.{name}]\nheading = '{name}'\n"));
    compile(
        &source,
        &format!("{before}\n[index]\ntitle = 'Index:'\n{}", guides.concat()),
        others,
    )
}

#[test]
fn the_separator_counts() {
    let compiled = sized("", &[]);
    let prompt = compiled.prompt();
    let at = |limit| {
        prompt
            .request()
            .guide("a")
            .max_chars(limit)
            .render()
            .unwrap()
    };
    assert_eq!(kept(&at(21)), ["core"]);
    assert_eq!(at(22).chars(), 22);
}

#[test]
fn a_small_part_outlasts_a_large_one_and_the_index_returns_if_it_fits() {
    let compiled = sized("", &[]);
    let prompt = compiled.prompt();
    let at = |limit| {
        prompt
            .request()
            .guide("big")
            .guide("a")
            .max_chars(limit)
            .render()
            .unwrap()
    };
    assert_eq!(kept(&at(43)), ["core", "a"]);
    assert_eq!(kept(&at(44)), ["core", "index", "a"]);
    assert_eq!(reason(&at(44), "index"), Some(Reason::Fallback));
    assert_eq!(
        reason(&at(44), "big"),
        Some(Reason::Dropped(Limit::MaxChars))
    );
}

#[test]
fn never_dropped_text_is_an_error_over_max_chars_and_alone_over_max_tokens() {
    let compiled = sized("", &[]);
    let prompt = compiled.prompt();
    let error = prompt.request().max_chars(1).render().unwrap_err();
    assert_eq!(
        error,
        Error::OverMaxChars {
            chars: 10,
            max_chars: 1
        }
    );
    let rendered = prompt
        .request()
        .guide("a")
        .with("b")
        .max_tokens(1)
        .render()
        .unwrap();
    assert_eq!(kept(&rendered), ["core", "b"]);
    assert!(rendered.is_over_budget());
}

#[test]
fn guide_chars_covers_all_guides() {
    let compiled = sized("[budget]\nguide_chars = 210", &[]);
    let prompt = compiled.prompt();
    let rendered = prompt
        .request()
        .guide("big")
        .guide("b")
        .guide("a")
        .render()
        .unwrap();
    assert_eq!(kept(&rendered), ["core", "index", "b", "big"]);
    assert_eq!(
        reason(&rendered, "a"),
        Some(Reason::Dropped(Limit::GuideChars))
    );
}

#[test]
fn a_guide_is_dropped_with_what_it_requires_but_a_selected_one_stands_alone() {
    let compiled = standard("", &[]);
    let prompt = compiled.prompt();
    let request = prompt.request().guide("finance").max_chars(90);
    assert_eq!(kept(&request.render().unwrap()), ["core"]);
    assert_eq!(
        kept(&request.guide("data").render().unwrap()),
        ["core", "data"]
    );
}

#[test]
fn an_always_on_overview_replaces_the_index() {
    let compiled = sized("[modules.o]\nfile = 'o'\noverview = true", &[("o", "o")]);
    let prompt = compiled.prompt();
    assert_eq!(kept(&prompt.request().render().unwrap()), ["core", "o"]);
}

#[test]
fn an_overview_stands_in_for_the_index_until_it_is_dropped() {
    let before = "[modules.o]\nfile = 'o'\noverview = true\ndrop = 80\nintents = ['about']\n[intents.about]\n[slots.s]\ndrop = 78";
    let compiled = sized(before, &[("o", &"o".repeat(30))]);
    let prompt = compiled.prompt();
    let request = prompt
        .request()
        .intents([("about", 1.0), ("big", 0.5)])
        .max_chars(42);
    assert_eq!(kept(&request.render().unwrap()), ["core", "o"]);
    // The index comes back at its own level, ahead of the item that crowded the overview out.
    assert_eq!(
        kept(&request.slot("s", ["fifteen letters"]).render().unwrap()),
        ["core", "index"]
    );
}

#[test]
fn rules_outlast_the_hosts_text_unless_the_author_says_otherwise() {
    let compiled = sized("[slots.usual]\n[slots.prized]\ndrop = 45", &[]);
    let prompt = compiled.prompt();
    let with = |slot| {
        prompt
            .request()
            .guide("a")
            .slot(slot, ["0123456789"])
            .max_chars(22)
            .render()
            .unwrap()
    };
    assert_eq!(kept(&with("usual")), ["core", "a"]);
    assert_eq!(kept(&with("prized")), ["core", "prized"]);
}

#[test]
fn a_slot_keeps_whole_items_by_priority_in_the_hosts_order() {
    let compiled = sized("[slots.s]\ntitle = 'T'\nmax_chars = 13", &[]);
    let prompt = compiled.prompt();
    let render = |items: &[Item]| {
        prompt
            .request()
            .guide("a")
            .slot("s", items)
            .render()
            .unwrap()
    };
    let rendered = render(&[
        "1111".into(),
        "2222".into(),
        ("3333", 5).into(),
        ("much too long", 9).into(),
    ]);
    assert!(rendered.text().ends_with("aaaaaa\n\nT\n\n1111\n\n3333"));
    let over = Reason::Dropped(Limit::SlotChars);
    assert_eq!(
        rendered.parts().last().unwrap().items().collect::<Vec<_>>(),
        [Reason::Host, over, Reason::Host, over]
    );
    assert!(render(&["much too long".into()]).text().ends_with("aaaaaa"));
}

#[test]
fn trimming_keeps_leading_paragraphs_else_sentences() {
    let compiled = sized("[slots.s]\ntrim = 'paragraphs'", &[]);
    let prompt = compiled.prompt();
    let left = |item: &str, room: usize| {
        let request = prompt.request().guide("a").slot("s", [item]);
        let text = request
            .max_chars(24 + room + "\n\n[… truncated]".chars().count())
            .render()
            .unwrap()
            .into_text();
        text.get(24..)
            .and_then(|rest| rest.strip_suffix("\n\n[… truncated]"))
            .map(str::to_owned)
    };
    let item = format!(
        "Use e.g. v1.5 here. Two!\n\n第三句。第四句。\n\n```\na.\n\nb. {}\n```",
        "c".repeat(40)
    );
    assert_eq!(
        left(&item, 50).as_deref(),
        Some("Use e.g. v1.5 here. Two!\n\n第三句。第四句。")
    );
    assert_eq!(left(&item, 33).as_deref(), Some("Use e.g. v1.5 here. Two!"));
    assert_eq!(left(&item, 23).as_deref(), Some("Use e.g. v1.5 here."));
    assert_eq!(left(&item, 18), None);
    assert_eq!(
        left(&"句子。".repeat(20), 7).as_deref(),
        Some("句子。句子。")
    );
    let nested = format!("One.\n\n````\n```\na\n```\n\n{}\n````", "b".repeat(60));
    assert_eq!(left(&nested, 40).as_deref(), Some("One."));
    let deep = format!("One.\n\n{}x", "> - ".repeat(50_000));
    assert_eq!(left(&deep, 40).as_deref(), Some("One."));
}

#[test]
fn cjk_and_emoji_are_safe_at_every_limit() {
    let compiled = sized("[slots.s]\ntrim = 'paragraphs'", &[]);
    let prompt = compiled.prompt();
    let request = prompt
        .request()
        .guide("a")
        .slot("s", ["你好。👨‍👩‍👧 是的！\n\n😀😀。再见".repeat(3)]);
    for limit in 10..100 {
        assert!(
            request
                .clone()
                .max_chars(limit)
                .render()
                .unwrap()
                .text()
                .chars()
                .count()
                <= limit
        );
        assert!(o200k(request.clone().max_tokens(limit).render().unwrap().text()) <= limit);
    }
}

#[test]
fn the_safety_factor_tightens_max_tokens_and_leaves_the_count_exact() {
    let compiled = sized("safety_factor = 1.5", &[]);
    let prompt = compiled.prompt();
    let whole = prompt.request().guide("a").render().unwrap();
    assert_eq!(whole.tokens(), o200k(whole.text()));
    assert_eq!(whole.estimated_tokens(), (whole.tokens() * 3).div_ceil(2));
    let at = |limit| {
        prompt
            .request()
            .guide("a")
            .max_tokens(limit)
            .render()
            .unwrap()
            .guides()
            .count()
    };
    assert_eq!(
        (
            at(whole.estimated_tokens()),
            at(whole.estimated_tokens() - 1)
        ),
        (1, 0)
    );
}

#[test]
fn too_many_items_are_refused() {
    let compiled = sized("[slots.s]", &[]);
    let items = std::iter::repeat_n("x", promptfold::limits::ITEMS + 1);
    assert!(matches!(
        compiled.prompt().request().slot("s", items).render(),
        Err(Error::TooMuchInput { .. })
    ));
}
