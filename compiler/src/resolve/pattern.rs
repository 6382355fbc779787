//! Compiles a pattern into the table that the runtime's `route::automaton` walks.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::ops::Range;

use promptfold::tables::byte_bit;
use promptfold::text::normalize::normalize;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_syntax::ast::{self, AssertionKind, Ast, ClassPerlKind, ClassSetItem};

use crate::diagnostic::Reporter;
use crate::file::Text;
use crate::ir::Pattern;
use crate::limits::PATTERN_MEMORY;

const FAILED: u16 = 0;
const MATCHED: u16 = 1;
const START: u16 = 2;

pub(super) fn compile(pattern: &Text, report: &mut Reporter) -> Option<Pattern> {
    if !report.is_phrase("pattern", pattern, &pattern.span) {
        return None;
    }
    let table = for_folded_text(pattern).and_then(|pattern| build(&pattern));
    let fail = |cause| _ = report.error(&pattern.span, format!("this pattern {cause}"));
    let (text, automaton) = (pattern.value.clone(), table.map_err(fail).ok()?);
    Some(Pattern { text, automaton })
}

/// Makes `\b`, `\w` and `\d` ASCII while `.` and classes stay Unicode, and folds wide literals.
fn for_folded_text(pattern: &str) -> Result<String, String> {
    let syntax = ast::parse::Parser::new().parse(pattern);
    let syntax = syntax.map_err(|error| format!("is not valid: {}", error.kind()))?;
    let Ok(edits) = ast::visit(
        &syntax,
        Edits {
            pattern,
            list: Vec::new(),
        },
    );
    let mut edited = pattern.to_owned();
    for (span, text) in edits.into_iter().rev() {
        edited.replace_range(span, &text);
    }
    Ok(edited)
}

struct Edits<'a> {
    pattern: &'a str,
    list: Vec<(Range<usize>, String)>,
}

impl Edits<'_> {
    fn replace(&mut self, span: &ast::Span, text: String) {
        self.list.push((span.start.offset..span.end.offset, text));
    }

    fn class(&mut self, class: &ast::ClassPerl) {
        let members = match class.kind {
            ClassPerlKind::Digit => "0-9",
            ClassPerlKind::Word => "0-9A-Za-z_",
            ClassPerlKind::Space => return,
        };
        let not = if class.negated { "^" } else { "" };
        self.replace(&class.span, format!("[{not}{members}]"));
    }

    fn literal(&mut self, literal: &ast::Literal, is_in_class: bool) {
        let folded = normalize(literal.c.encode_utf8(&mut [0; 4]));
        let escaped: String = folded
            .chars()
            .map(|c| format!("\\x{{{:x}}}", u32::from(c)))
            .collect();
        match folded.chars().count() {
            _ if literal.c.is_ascii() => {}
            1 => self.replace(&literal.span, escaped),
            2.. if !is_in_class => self.replace(&literal.span, format!("(?:{escaped})")),
            _ => {}
        }
    }
}

impl ast::Visitor for Edits<'_> {
    type Output = Vec<(Range<usize>, String)>;
    type Err = Infallible;

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.list)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        use AssertionKind::{EndLine, EndText, StartLine, StartText};
        match node {
            Ast::ClassPerl(class) => self.class(class),
            Ast::Literal(literal) => self.literal(literal, false),
            Ast::Assertion(edge)
                if !matches!(edge.kind, StartLine | EndLine | StartText | EndText) =>
            {
                let written = &self.pattern[edge.span.start.offset..edge.span.end.offset];
                self.replace(&edge.span, format!("(?-u:{written})"));
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Perl(class) => self.class(class),
            ClassSetItem::Literal(literal) => self.literal(literal, true),
            _ => {}
        }
        Ok(())
    }
}

fn build(pattern: &str) -> Result<Vec<u8>, String> {
    let too_large = || {
        let limit = PATTERN_MEMORY >> 20;
        format!(
            "is too large: it needs over {limit} MiB; use smaller counts and classes, or split it"
        )
    };
    let meaning = syntax::parse_with(pattern, &syntax::Config::new().case_insensitive(true));
    let meaning = meaning.map_err(|error| match error {
        regex_syntax::Error::Translate(error) => format!("is not valid: {}", error.kind()),
        _ => "is not valid".to_owned(),
    })?;
    let nfa_config = thompson::Config::new()
        .nfa_size_limit(Some(PATTERN_MEMORY))
        .which_captures(thompson::WhichCaptures::None);
    let nfa = thompson::Compiler::new()
        .configure(nfa_config)
        .build_from_hir(&meaning);
    let config = dense::Config::new()
        .start_kind(StartKind::Unanchored)
        .accelerate(false)
        .dfa_size_limit(Some(PATTERN_MEMORY))
        .determinize_size_limit(Some(PATTERN_MEMORY));
    let dfa = nfa.ok().and_then(|nfa| {
        dense::Builder::new()
            .configure(config)
            .build_from_nfa(&nfa)
            .ok()
    });
    dfa.and_then(|dfa| flatten(&dfa)).ok_or_else(too_large)
}

/// Only whether a pattern matches is asked, so all matching states become one.
fn flatten(dfa: &dense::DFA<Vec<u32>>) -> Option<Vec<u8>> {
    let class_of = |byte: u8| dfa.byte_classes().get(byte);
    let classes: Vec<u8> = (0..=u8::MAX).map(class_of).collect();
    let mut rows = Vec::new();
    let mut samples: Vec<u8> = (0..=u8::MAX).collect();
    samples.dedup_by_key(|byte| class_of(*byte));

    let mut states = vec![dfa.start_state(&start::Config::new()).ok()?];
    let mut numbers = HashMap::from([(states[0], START)]);
    let mut next = 0;
    while let Some(&state) = states.get(next) {
        let targets = samples.iter().map(|&byte| dfa.next_state(state, byte));
        for target in targets.chain([dfa.next_eoi_state(state)]) {
            let number = if dfa.is_match_state(target) {
                MATCHED
            } else if dfa.is_dead_state(target) {
                FAILED
            } else {
                let new_number = u16::try_from(states.len()).ok()?.checked_add(START)?;
                *numbers.entry(target).or_insert_with(|| {
                    states.push(target);
                    new_number
                })
            };
            rows.push(number);
        }
        next += 1;
    }
    let mut table = needed_bits(&classes, &rows).to_le_bytes().to_vec();
    table.extend(classes);
    table.extend(rows.into_iter().flat_map(u16::to_le_bytes));
    Some(table)
}

/// The `byte_bit`s on every path from the start to a match.
fn needed_bits(classes: &[u8], rows: &[u16]) -> u64 {
    // A class that folded text never has leads nowhere, as if it needed every bit.
    let mut class_bits = vec![u64::MAX; usize::from(classes[255]) + 1];
    for byte in (0..=u8::MAX).filter(|byte| !byte.is_ascii_uppercase()) {
        class_bits[usize::from(classes[usize::from(byte)])] &= byte_bit(byte);
    }
    class_bits.push(0); // the end of the text
    let rows: Vec<&[u16]> = rows.chunks(class_bits.len()).collect();
    let mut needed = vec![u64::MAX; usize::from(START) + rows.len()];
    needed[usize::from(START)] = 0;
    let mut unsettled = VecDeque::from([START]);
    while let Some(state) = unsettled.pop_front() {
        let so_far = needed[usize::from(state)];
        for (&target, bits) in rows[usize::from(state - START)].iter().zip(&class_bits) {
            let entry = &mut needed[usize::from(target)];
            if *entry & !(so_far | bits) != 0 {
                *entry &= so_far | bits;
                unsettled.extend((target >= START).then_some(target));
            }
        }
    }
    needed[usize::from(MATCHED)]
}
