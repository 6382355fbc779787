//! Keywords and tool names against a plain search.

use proptest::prelude::*;

use super::{config, text_of};
use crate::support::compile;

const WORDS: &[&str] = &["a", "b", "ab", " ", "+", "歌", "谷"];
const NAMES: &[&str] = &["a", "ab", "z", "Y", ".", "歌"];

/// The scores of keywords and patterns are whole numbers; what is learned stays below one.
fn hits(compiled: &promptfold_build::Compiled, query: &str) -> usize {
    compiled
        .prompt()
        .route(query)
        .unwrap()
        .intents
        .first()
        .map_or(0, |intent| intent.score as usize)
}

/// With single blanks, and none between a letter and a Chinese character.
fn spaced_once(text: &str) -> String {
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for pair in [
        "a 歌", "a 谷", "b 歌", "b 谷", "歌 a", "歌 b", "谷 a", "谷 b",
    ] {
        text = text.replace(pair, &pair.replace(' ', ""));
    }
    text
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn keywords_match_as_a_plain_search_does(keywords in prop::collection::btree_set(text_of(WORDS, 4).prop_map(|k| spaced_once(&k)), 1..80), queries in prop::collection::vec(text_of(WORDS, 8), 10)) {
        let keywords: Vec<String> = keywords.into_iter().filter(|keyword| !keyword.is_empty()).collect();
        let compiled = compile("# Z\n", &format!("[guides.z]\nheading = 'Z'\n[intents.z]\nkeywords = {keywords:?}"), &[]);
        for query in queries {
            let text = spaced_once(&query);
            let splits_word = |at: usize| text[..at].ends_with(['a', 'b']) && text[at..].starts_with(['a', 'b']);
            let occurs = |keyword: &&String| text.char_indices().any(|(at, _)| text[at..].starts_with(*keyword) && !splits_word(at) && !splits_word(at + keyword.len()));
            prop_assert_eq!(hits(&compiled, &query), keywords.iter().filter(occurs).count(), "{}", query);
        }
    }

    #[test]
    fn a_tool_gets_the_guides_of_its_longest_entries(entries in prop::collection::btree_set((text_of(NAMES, 4), any::<bool>()), 1..40), names in prop::collection::vec(text_of(NAMES, 5), 10)) {
        let entries: Vec<_> = entries.into_iter().filter(|(stem, is_wild)| *is_wild || !stem.is_empty()).collect();
        let (mut source, mut manifest) = ("# Z\n".to_owned(), "[guides.z]\nheading = 'Z'\n".to_owned());
        for (id, (stem, is_wild)) in entries.iter().enumerate() {
            source += &format!("# G{id}\n");
            manifest += &format!("[guides.g{id}]\nheading = 'G{id}'\ntools = ['{stem}{}']\n", if *is_wild { "*" } else { "" });
        }
        let compiled = compile(&source, &manifest, &[]);
        for name in names {
            // The name from its start, and from after each dot.
            let ends = std::iter::once(name.as_str()).chain(name.match_indices('.').map(|dot| &name[dot.0 + 1..]));
            let wins = |entry: &(String, bool), end: &str| {
                let answers = |(stem, is_wild): &&(String, bool)| end.strip_prefix(stem).is_some_and(|rest| *is_wild || rest.is_empty() || rest.starts_with('.'));
                answers(&entry) && entries.iter().filter(answers).all(|other| other.0.len() <= entry.0.len())
            };
            let wanted = entries.iter().enumerate().filter(|(_, entry)| ends.clone().any(|end| wins(entry, end)));
            let wanted: Vec<String> = wanted.map(|(id, _)| format!("g{id}")).collect();
            let prompt = compiled.prompt();
            prop_assert_eq!(prompt.request().tool(&name).render().unwrap().guides().collect::<Vec<_>>(), wanted, "{}", name);
        }
    }
}
