//! Damage a prompt as people do, and a rule that was in the core is still there, or the build fails.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::config;
use crate::support::load;

const BODIES: &[&str] = &[
    "",
    "- one\n- two",
    "```\ncode\n```",
    "```sh\n# comment\nls\n```",
    "~~~\n## sample\n~~~",
    "```markdown\n# Sample\n```sh\nls\n```\n```",
    "1. Run:\n   ```\n   ls\n   ```",
    "<!-- note -->",
    "<!--\nlong note\n-->",
    "<example>\n# Sample\n</example>",
    "### Details\nmore",
];

/// Each replaces the first text by the second, at one of the places that have it.
const SLIPS: &[(&str, &str)] = &[
    ("\n## ", "\n##"),
    ("\n## ", "\n##\u{a0}"),
    ("\n## ", "\n##\u{3000}"),
    ("\n## ", "\n\u{feff}## "),
    ("\n## ", "\n  ## "),
    ("\n## ", "\n    ## "),
    ("\n## ", "\n<h2>"),
    (".\n\n## ", ". ## "),
    ("\n```\n", "\n"),
    ("\n```\n", "```\n"),
    ("\n```\n", "\n``\n"),
    ("\n```\n", "\n~~~\n"),
    ("\n```\n", "\n     ```\n"),
    ("\n   ```\n", "\n```\n"),
    ("\n```", " ```"),
    ("\n~~~\n", "\n"),
    ("\n```sh\n", "\n"),
    ("-->", ""),
    ("-->", "->"),
    ("<!--", "<!--\n```\n"),
    ("\n</example>", ""),
    ("<example>\n", ""),
    ("\n\n", "\n<!--\n"),
    ("\n\n", "\n```\n"),
];

/// A section: whether it is a guide, whether it is commented out, and what it holds.
type Section = (bool, bool, Vec<&'static str>);

fn section() -> impl Strategy<Value = Section> {
    let bodies = prop::collection::vec(select(BODIES), 0..3);
    (any::<bool>(), prop::bool::weighted(0.1), bodies)
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn a_slip_moves_no_rule_out_of_the_core(sections in prop::collection::vec(section(), 2..6), slip in select(SLIPS), place: Index) {
        let (mut source, mut manifest, mut rules) = ("Be kind.\n\n".to_owned(), String::new(), Vec::new());
        for (number, (is_guide, is_commented, bodies)) in sections.iter().enumerate() {
            let text = format!("## Topic {number}\nRule {number}.\n\n{}\n", bodies.join("\n\n"));
            if *is_commented && !text.contains("<!--") {
                source += &format!("<!--\n{text}-->\n\n");
                continue;
            } else if *is_guide {
                manifest += &format!("[guides.g{number}]\nheading = 'Topic {number}'\n");
            } else {
                rules.push(format!("Rule {number}."));
            }
            source += &format!("{text}\n");
        }
        let whole = load(&source, &manifest, &[]).map_err(|faults| TestCaseError::fail(format!("{source}\n{faults}")))?;
        prop_assert!(rules.iter().all(|rule| whole.core().contains(rule)), "{source}");

        let places: Vec<usize> = source.match_indices(slip.0).map(|found| found.0).collect();
        if !places.is_empty() {
            let at = *place.get(&places);
            source.replace_range(at..at + slip.0.len(), slip.1);
        }
        match load(&source, &manifest, &[]) {
            Ok(damaged) => prop_assert!(rules.iter().all(|rule| damaged.core().contains(rule)), "{manifest}\n{source}"),
            Err(faults) => prop_assert!(!faults.to_string().contains("a bug in promptfold")),
        }
    }
}
