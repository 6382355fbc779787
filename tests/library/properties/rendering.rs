//! Random prompts, budgets, values and items, against an oracle that joins and counts everything
//! again for each decision.

use promptfold::Error;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::tokenizers::{ALL, Reference};
use super::{config, text_of};
use crate::support::compile;

/// What tokenizers treat specially at a join.
const ATOMS: &[&str] = &[
    "the",
    "a",
    "Done",
    ".",
    "/",
    "//",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\t",
    "'s",
    "'",
    "12",
    "3",
    "你好",
    "。",
    "😀",
    "e\u{301}",
    "\u{958}",
    "\u{a0}",
    ":",
    "<|endoftext|>",
    "<tool_call>",
];
const GUIDES: usize = 4;

#[derive(Clone, Debug)]
struct Case {
    core: String,
    /// What stands before and after each guide's marker, and whether it requires the next.
    guides: Vec<(String, String, bool)>,
    module: (String, Option<u32>),
    slot: (String, u32, Option<usize>),
    value: Option<String>,
    items: Vec<(String, i32)>,
    named: Vec<usize>,
    /// In percent of the size without limits.
    limits: (Option<usize>, Option<usize>),
}

/// Text that may hold the placeholder.
fn template() -> impl Strategy<Value = String> {
    (
        text_of(ATOMS, 6),
        select(&["", "", "@V@"][..]),
        text_of(ATOMS, 6),
    )
        .prop_map(|(a, b, c)| a + b + &c)
}

fn case() -> impl Strategy<Value = Case> {
    let level = || select(&[10_u32, 60, 65, 70, 75, 80][..]);
    let lead = select(&["", "", "/", "// ", "  ", "@V@"][..]).prop_map(String::from);
    let statics = (
        template(),
        vec((lead, template(), prop::bool::weighted(0.3)), GUIDES),
        (template(), option::of(level())),
        (
            select(&["", "Notes:", "/"][..]).prop_map(String::from),
            level(),
            option::of(0..60_usize),
        ),
    );
    let request = (
        option::of(text_of(
            &["x", " ", "\n", "\r", "/", ".", "好", "'s", "@V@"],
            4,
        )),
        vec((text_of(ATOMS, 6), 0..3), 0..5),
        vec(0..GUIDES, 0..4),
        (option::of(20..105_usize), option::of(20..105_usize)),
    );
    (statics, request).prop_map(
        |((core, guides, module, slot), (value, items, named, limits))| Case {
            core,
            guides,
            module,
            slot,
            value,
            items,
            named,
            limits,
        },
    )
}

fn without_blank_edges(text: &str) -> String {
    let mut lines: Vec<&str> = text
        .split('\n')
        .skip_while(|line| line.trim().is_empty())
        .collect();
    while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
    lines.join("\n")
}

fn joined<'a>(parts: impl Iterator<Item = &'a String>) -> String {
    let mut text = String::new();
    for part in parts.filter(|part| !part.trim().is_empty()) {
        while !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
        text.push_str(part);
    }
    text
}

// Places in the oracle's list of parts, which is in the order of rendering.
const MODULE: usize = 1;
const INDEX: usize = 2;
const FIRST_GUIDE: usize = 3;
const TITLE: usize = FIRST_GUIDE + GUIDES;

impl Case {
    fn guide(&self, n: usize) -> String {
        format!("{}G{n}{}\n", self.guides[n].0, self.guides[n].1)
    }

    fn source(&self) -> String {
        format!(
            "{}\n{}end @V@ it",
            self.core,
            (0..GUIDES).map(|n| self.guide(n)).collect::<String>()
        )
    }

    fn module_text(&self) -> String {
        if self.module.0.trim().is_empty() {
            "/".into()
        } else {
            self.module.0.clone()
        }
    }

    fn manifest(&self, tokenizer: &str) -> String {
        let mut manifest = format!(
            "tokenizer = '{tokenizer}'\n[variables]\nv = {{ placeholder = '@V@', default = '/d.' }}\n[index]\ntitle = '/I'\n"
        );
        for (n, guide) in self.guides.iter().enumerate() {
            let is_last = n + 1 == GUIDES;
            let to = if is_last {
                "end @".into()
            } else {
                format!("G{}", n + 1)
            };
            let requires = if guide.2 && !is_last {
                format!("'g{}'", n + 1)
            } else {
                String::new()
            };
            manifest += &format!(
                "[guides.g{n}]\nfrom = 'G{n}'\nto = '{to}'\nsummary = ''\nrequires = [{requires}]\n"
            );
        }
        let drop = self
            .module
            .1
            .map_or("'never'".into(), |level| level.to_string());
        let (title, level, cap) = &self.slot;
        let cap = cap
            .map(|cap| format!("max_chars = {cap}"))
            .unwrap_or_default();
        manifest
            + &format!(
                "[modules.m]\nfile = 'm'\ndrop = {drop}\n[slots.s]\ntitle = '{title}'\ndrop = {level}\n{cap}"
            )
    }

    fn filled(&self, text: &str) -> String {
        text.replace("@V@", self.value.as_deref().unwrap_or("/d."))
    }

    fn parts(&self) -> Vec<String> {
        let index = "/I\n- g0\n- g1\n- g2\n- g3".to_owned();
        let statics = [
            format!("{}\nend @V@ it", self.core),
            self.module_text(),
            index,
        ]
        .into_iter();
        let statics = statics
            .chain((0..GUIDES).map(|n| self.guide(n)))
            .chain([self.slot.0.clone()]);
        let items = self.items.iter().map(|item| without_blank_edges(&item.0));
        statics
            .map(|text| self.filled(&without_blank_edges(&text)))
            .chain(items)
            .collect()
    }

    /// The text that the design's rules give, or the size of never-dropped text over `max_chars`.
    fn oracle(
        &self,
        count: &dyn Fn(&str) -> usize,
        max_chars: usize,
        max_tokens: usize,
    ) -> Result<String, usize> {
        let parts = self.parts();
        let text = |kept: &[bool], from: usize| {
            joined((from..parts.len()).filter(|&n| kept[n]).map(|n| &parts[n]))
        };
        let mut kept = vec![false; parts.len()];
        (kept[0], kept[MODULE]) = (true, self.module.1.is_none());
        let fixed = text(&kept, 0).chars().count();
        if fixed > max_chars {
            return Err(fixed);
        }
        // Level, rank, priority, and the parts that go in together.
        let mut units = vec![(75, 0, 0, vec![INDEX])];
        units.extend(self.module.1.map(|level| (level, 0, 0, vec![MODULE])));
        let mut wanted = Vec::new();
        for (rank, &first) in self.named.iter().enumerate() {
            let last = (first..GUIDES)
                .find(|&n| !self.guides[n].2)
                .unwrap_or(GUIDES - 1);
            let unit: Vec<usize> = (first..=last).map(|n| FIRST_GUIDE + n).collect();
            wanted.extend(unit.clone());
            units.push(([60, 65, 70][rank], rank, 0, unit));
        }
        let items = (TITLE + 1..)
            .zip(&self.items)
            .filter(|(n, _)| !parts[*n].is_empty());
        units.extend(items.map(|(n, item)| (self.slot.1, usize::MAX, -item.1, vec![n, TITLE])));
        units.sort();
        for (.., unit) in units {
            if unit == [INDEX] && !wanted.is_empty() && wanted.iter().all(|&n| kept[n]) {
                continue;
            }
            let mut trial = kept.clone();
            unit.iter().for_each(|&n| trial[n] = true);
            let (all, slot) = (text(&trial, 0), text(&trial, TITLE));
            if all.chars().count() <= max_chars
                && count(&all) <= max_tokens
                && slot.chars().count() <= self.slot.2.unwrap_or(usize::MAX)
            {
                kept = trial;
            }
        }
        Ok(text(&kept, 0))
    }
}

fn agrees_with_the_oracle(case: &Case, reference: &Reference) {
    let (source, count) = (case.source(), &*reference.count);
    let compiled = compile(
        &source,
        &case.manifest(reference.setting),
        &[("m", &case.module_text()), ("t.json", &reference.file)],
    );
    let prompt = compiled.prompt();

    let sliced = prompt
        .guides()
        .map(|guide| guide.text)
        .chain([compiled.core()]);
    let sorted_lines = |text: String| {
        let mut lines: Vec<String> = text
            .split('\n')
            .filter(|line| !line.trim().is_empty())
            .map(String::from)
            .collect();
        lines.sort();
        lines
    };
    assert_eq!(
        sorted_lines(sliced.collect::<Vec<_>>().join("\n")),
        sorted_lines(source.clone())
    );

    let names = ["g0", "g1", "g2", "g3"];
    let request = case
        .named
        .iter()
        .fold(prompt.request(), |request, &n| request.guide(names[n]));
    let request = case
        .value
        .iter()
        .fold(request, |request, value| request.var("v", value));
    let items = case
        .items
        .iter()
        .enumerate()
        .map(|(n, (text, priority))| match n % 2 {
            0 => promptfold::Item::new(text).priority(*priority),
            _ => prompt.counted((text, *priority)),
        });
    let request = request.slot("s", items);

    let full = request.clone().full().render().unwrap();
    assert!(full.text().starts_with(&case.filled(&source)));
    assert_eq!(full.tokens(), count(full.text()), "{:?}", full.text());

    let whole = case.oracle(count, usize::MAX, usize::MAX).unwrap();
    let limit = |percent: Option<usize>, size: usize| {
        percent.map_or(usize::MAX, |percent| size * percent / 100)
    };
    let (max_chars, max_tokens) = (
        limit(case.limits.0, whole.chars().count()),
        limit(case.limits.1, count(&whole)),
    );
    let actual = request.max_chars(max_chars).max_tokens(max_tokens).render();
    match case.oracle(count, max_chars, max_tokens) {
        Err(chars) => assert_eq!(
            actual.unwrap_err(),
            Error::OverMaxChars { chars, max_chars }
        ),
        Ok(expected) => {
            let actual = actual.unwrap();
            assert_eq!(actual.text(), expected);
            assert_eq!(
                (actual.tokens(), actual.chars()),
                (count(&expected), expected.chars().count()),
                "{expected:?}"
            );
            assert_eq!(actual.is_over_budget(), count(&expected) > max_tokens);
        }
    }
}

proptest! {
    #![proptest_config(config(900))]

    #[test]
    fn text_and_counts_are_the_oracles(case in case(), family in 0..ALL.len()) {
        agrees_with_the_oracle(&case, &ALL[family]);
    }
}

#[test]
fn hundreds_of_items_stay_within_the_budget_for_every_tokenizer() {
    for reference in ALL.iter() {
        let before = format!("tokenizer = '{}'\n[slots.s]", reference.setting);
        let compiled = crate::support::standard(&before, &[("t.json", &reference.file)]);
        let prompt = compiled.prompt();
        let items = (0..600).map(|n| (["//", "a the.", "/ 12"][n % 3], (n % 5) as i32));
        let rendered = prompt
            .request()
            .slot("s", items)
            .max_tokens(700)
            .render()
            .unwrap();
        assert_eq!(rendered.tokens(), (reference.count)(rendered.text()));
        assert!(
            (450..=700).contains(&rendered.tokens()),
            "{}",
            rendered.tokens()
        );
    }
}

#[cfg(feature = "tokenizer-json")]
#[test]
#[ignore = "needs PROMPTFOLD_TOKENIZERS, a folder of published tokenizer.json files"]
fn published_tokenizers_agree_too() {
    let folder = std::fs::read_dir(std::env::var("PROMPTFOLD_TOKENIZERS").unwrap()).unwrap();
    let files: Vec<String> = folder
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    assert!(!files.is_empty());
    for reference in files.into_iter().map(super::tokenizers::json::reference) {
        proptest!(config(4), |(case in case())| agrees_with_the_oracle(&case, &reference));
    }
}
