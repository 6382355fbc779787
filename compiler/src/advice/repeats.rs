//! Passages that stand in more than one part.
//!
//! Words are compared, not lines, so a copy is found however it is wrapped or marked up.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::Ir;
use crate::prose;
use crate::slice::{Excerpt, Owner};

/// How much a word says, against one Chinese character.
const WORD_WEIGHT: usize = 3;
const CHARACTER_WEIGHT: usize = 2;
/// The least repeat that is reported, if it is whole sentences...
const SENTENCE_WEIGHT: usize = 8 * WORD_WEIGHT;
/// ...and if it is not: sentences of one author often share a shorter phrase.
const PHRASE_WEIGHT: usize = 18 * WORD_WEIGHT;
const NAMED_PARTS: usize = 4;

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    prose::pattern(
        r"[\u3040-\u30ff\u3400-\u9fff]|[\w&&[^\u3040-\u30ff\u3400-\u9fff]]+(?:[.'’/-][A-Za-z0-9_]+)*",
    )
});

struct Part<'a> {
    name: String,
    body: &'a Excerpt,
    is_manual: bool,
}

type Place<'a> = (&'a Part<'a>, Range<usize>);

struct Word {
    part: usize,
    span: Range<usize>,
    weight: usize,
    opens_sentence: bool,
}

/// The words of all parts in a row.
#[derive(Default)]
struct Words {
    list: Vec<Word>,
    /// The same for the same word. Each stretch ends in an empty word with an id of its own.
    ids: Vec<usize>,
}

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let parts = parts(ir);
    let words = Words::new(&parts);
    let place = |run: &Range<usize>| {
        let (first, last) = (&words.list[run.start], &words.list[run.end - 1]);
        (&parts[first.part], first.span.start..last.span.end)
    };
    // Copies of what starts on one line make one warning.
    let mut passages = BTreeMap::<_, Vec<_>>::new();
    for (original, copy) in words.repeats() {
        let (part, span) = place(&original);
        let (other, other_span) = place(&copy);
        // Alternatives are never sent together: manual guides, such as one for each system, and a
        // template's branches. A file that is included twice was written only once.
        let is_in_source = |part: &Part| Arc::ptr_eq(&part.body.file, &ir.source.file);
        let template = (ir.template.as_ref()).filter(|_| is_in_source(part) && is_in_source(other));
        let is_one =
            template.is_some_and(|it| it.scopes.are_alternatives(span.start, other_span.start));
        if !(is_one || part.is_manual && other.is_manual) {
            let key = (
                words.list[original.start].part,
                part.body.file.line_of(span.start),
            );
            let places = passages.entry(key).or_insert_with(|| vec![(part, span)]);
            places.push(place(&copy));
        }
    }
    let tokenizer = &ir.tokenizer.tokenizer;
    let tokens = |(part, span): &Place| tokenizer.count(&part.body.file.text()[span.clone()]);
    let mut passages: Vec<(u32, _)> = (passages.values())
        .map(|places| (places[1..].iter().map(tokens).sum(), places))
        .collect();
    passages.sort_by_key(|(wasted, _)| std::cmp::Reverse(*wasted));
    for (wasted, places) in passages {
        warn(places, wasted, report);
    }
}

/// The first place is the original.
fn warn(places: &[Place], wasted: u32, report: &mut Reporter) {
    let ((original, original_span), copies) = (&places[0], &places[1..]);
    let mut names: Vec<&str> = copies.iter().map(|place| place.0.name.as_str()).collect();
    names.dedup();
    let others = match names.len() {
        count @ NAMED_PARTS.. => format!("{count} other parts"),
        _ => names.join(" and "),
    };
    let message = format!(
        "text of {} is repeated in {others}, which wastes {wasted} tokens when they are sent together",
        original.name
    );
    let warning = report.warn(Advice::RepeatedText, message);
    let note = format!("in {}", original.name);
    warning.at(&original.body.file, original_span.clone(), note);
    for (Part { name, body, .. }, span) in copies {
        warning.at(&body.file, span.clone(), format!("again in {name}"));
    }
    warning.help("keep one copy: in the core, or in a guide that the others name in `requires`");
}

/// The core comes first, so that its text counts as the original.
fn parts(ir: &Ir) -> Vec<Part<'_>> {
    let part = |name, body, is_manual| Part {
        name,
        body,
        is_manual,
    };
    let mut parts = vec![
        part(ir.describe(Owner::Core), &ir.source.core, false),
        part(ir.describe(Owner::Tail), &ir.source.tail, false),
    ];
    let (guides, modules) = (
        ir.guides.iter().filter(|it| !it.is_skill()),
        ir.modules.iter(),
    );
    parts.extend(guides.map(|it| part(ir.describe(Owner::Guide(it.id)), &it.body, it.is_manual)));
    parts.extend(modules.map(|it| part(format!("module {}", quoted(&it.name)), &it.body, false)));
    parts
}

impl Words {
    fn new(parts: &[Part]) -> Self {
        let (mut words, mut known) = (Self::default(), HashMap::new());
        for (part, Part { body, .. }) in parts.iter().enumerate() {
            for stretch in body.spans() {
                let (text, mut last_end) = (&body.file.text()[stretch.clone()], 0);
                for found in WORD.find_iter(text) {
                    let gap = &text[last_end..found.start()];
                    let is_character = found.as_str().starts_with(prose::is_unspaced);
                    let id = known.entry(found.as_str().to_lowercase());
                    words.ids.push(*id.or_insert(words.list.len()));
                    words.list.push(Word {
                        part,
                        span: stretch.start + found.start()..stretch.start + found.end(),
                        weight: if is_character {
                            CHARACTER_WEIGHT
                        } else {
                            WORD_WEIGHT
                        },
                        opens_sentence: last_end == 0
                            || gap.contains(['\n', '.', '!', '?', '。', '！', '？']),
                    });
                    last_end = found.end();
                }
                words.ids.push(words.list.len());
                words.list.push(Word {
                    part,
                    span: stretch.end..stretch.end,
                    weight: 0,
                    opens_sentence: true,
                });
            }
        }
        words
    }

    /// Each original with a copy of it in a later part.
    fn repeats(&self) -> Vec<(Range<usize>, Range<usize>)> {
        let (mut first_seen, mut repeats, mut at) = (HashMap::new(), Vec::new(), 0);
        while at < self.list.len() {
            let first = self
                .window(at)
                .map_or(at, |window| *first_seen.entry(window).or_insert(at));
            if self.list[first].part == self.list[at].part {
                at += 1;
                continue;
            }
            let pairs = self.ids[first..].iter().zip(&self.ids[at..]);
            let length = pairs.take_while(|(a, b)| a == b).count();
            if let Some(copy) = self.worth_reporting(at..at + length) {
                let shift = at - first;
                repeats.push((copy.start - shift..copy.end - shift, copy));
            }
            at += length;
        }
        repeats
    }

    /// The fewest words from here that could be reported.
    fn window(&self, start: usize) -> Option<&[usize]> {
        let mut weight = 0;
        let mut words = self.list[start..].iter().take_while(|word| word.weight > 0);
        let last = words.position(|word| {
            weight += word.weight;
            weight >= SENTENCE_WEIGHT
        })?;
        Some(&self.ids[start..=start + last])
    }

    /// The whole sentences of a run if they are long enough, else the run if that is.
    fn worth_reporting(&self, run: Range<usize>) -> Option<Range<usize>> {
        let weight = |run: &Range<usize>| -> usize {
            self.list[run.clone()].iter().map(|word| word.weight).sum()
        };
        let mut bounds = (run.start..=run.end).filter(|&at| self.list[at].opens_sentence);
        let sentences = bounds
            .next()
            .zip(bounds.next_back())
            .map(|(start, end)| start..end);
        (sentences.filter(|sentences| weight(sentences) >= SENTENCE_WEIGHT))
            .or_else(|| (weight(&run) >= PHRASE_WEIGHT).then_some(run))
    }
}
