//! Text that sends the model to a section which its request may not have.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::Ir;
use crate::outline::{Section, Style};
use crate::prose::{self, pattern};
use crate::slice::Owner;

/// What stands before a name, as in "see the" and "详见下方".
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:(?-u:\b)(?:see|refer to|consult|according to|(?:described|explained|listed|defined",
        r"|covered|given|outlined|detailed|specified|rules|steps|instructions) (?:in|under))",
        r":?(?:\s+also)?(?:\s+the)?(?:\s+(?:section|guide|chapter)(?: on)?)?\s+",
        r"|(?:[参详请另參詳][见見]|参[考照阅]|(?:^|\P{Han})[见見]|[见見][上下前后][方文面]?)",
        r"(?:[上下前后][方文面])?的?\s*)",
        r#"[\[<"'“‘`*_#【「《 ]*$|\]\(#$"#,
    ))
});
/// What makes a name that of a section, as in "section" and "一节".
static NOUN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i)^[\]>"'”’`*_】」》]*(?:\s+(?:tools? )?(?:(?<section>section|guide|chapter)"#,
        r"|rules|guidelines|instructions|policy)(?-u:\b)",
        r"|\s*(?:工具|相关)?(?:选择|使用)?(?:(?<chinese_section>一节|章节|小节)|指南|部分|规则|说明))",
    ))
});
/// What says where it stands, after the name or its noun...
static PLACE_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)^[\]>"'”’`*_]*,?\s+\(?(?:provided |given )?(?:below|above)(?-u:\b)"#)
});
/// ...or before it.
static PLACE_BEFORE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:[上下前后][方文面]的?|(?-u:\b)(?:above|below) )[【「《“]?$"));

/// A section that goes by some name.
struct Target {
    owner: Owner,
    line: usize,
    /// As written, if the name is the whole title and not just a word of it.
    title: Option<String>,
}

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let (names, targets): (Vec<String>, Vec<Vec<Target>>) = targets(ir).into_iter().unzip();
    let searcher = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .build(&names);
    let (source, outline) = (&ir.source.file, &ir.source.outline);
    let text = source.text();
    let title_lines: HashSet<usize> = targets
        .iter()
        .flatten()
        .filter(|t| t.title.is_some())
        .map(|t| t.line)
        .collect();
    let mut reported = HashSet::new();
    for found in searcher
        .iter()
        .flat_map(|searcher| searcher.find_iter(text))
    {
        let line = source.line_of(found.start());
        let targets = &targets[found.pattern()];
        let is_title = |written: &str| {
            targets
                .iter()
                .any(|target| target.title.as_deref() == Some(written))
        };
        if title_lines.contains(&line)
            || outline.is_verbatim(line)
            || !is_pointer(text, found.range(), is_title)
        {
            continue;
        }
        let from = ir.source.owners[line];
        let is_present = targets
            .iter()
            .any(|target| ir.comes_with(from, target.owner));
        if !is_present && reported.insert((line, ir.owner_name(targets[0].owner))) {
            warn(ir, from, found.range(), &targets[0], report);
        }
    }
}

/// A name alone is mostly prose ("you will see files"), so it takes two signs to make a pointer.
fn is_pointer(text: &str, name: Range<usize>, is_title: impl Fn(&str) -> bool) -> bool {
    let (before, written) = (prose::just_before(text, name.start), &text[name.clone()]);
    let after = prose::first_chars(&text[name.end..], 40);
    // Part of a longer word, or of a name such as `acme.toml` or `docs/billing`.
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let joints = ['.', '_', '-', '/'];
    let before_joint = before.strip_suffix(joints).unwrap_or(before);
    let after_joint = after.strip_prefix(joints).unwrap_or(after);
    if (before_joint.ends_with(is_letter) && written.starts_with(is_letter))
        || (written.ends_with(is_letter) && after_joint.starts_with(is_letter))
        || after.starts_with('/')
    {
        return false;
    }
    let noun = NOUN.captures(after);
    let says_section = noun
        .as_ref()
        .is_some_and(|noun| noun.iter().skip(1).any(|group| group.is_some()));
    let after_noun = &after[noun.as_ref().map_or(0, |noun| noun[0].len())..];
    let is_led = LEAD.is_match(before);
    let is_placed = PLACE_AFTER.is_match(after_noun) || PLACE_BEFORE.is_match(before);
    let is_marked = before.ends_with(['<', '[', '"', '“', '#', '*', '`', '【', '「', '《']);
    let is_cited = !written.starts_with(char::is_lowercase) && is_title(written);
    let is_named = noun.is_some() || is_marked || is_cited;
    let is_definite = before.to_ascii_lowercase().ends_with("the ") || is_marked || is_cited;
    (is_named && (is_led || is_placed)) || (is_led && is_placed) || (says_section && is_definite)
}

fn warn(ir: &Ir, from: Owner, name: Range<usize>, target: &Target, report: &mut Reporter) {
    let source = &ir.source.file;
    let (part, other) = (ir.describe(from), ir.describe(target.owner));
    let file = match target.owner {
        Owner::Guide(guide) => &ir[guide].body.file,
        _ => source,
    };
    let written = quoted(&source.text()[name.clone()]);
    let message = format!("{part} points to {written}, which is absent unless {other} is selected");
    let help = match from {
        Owner::Guide(_) => format!(
            "add {} to its `requires`, or reword the pointer",
            quoted(ir.owner_name(target.owner))
        ),
        _ => "reword the pointer so that it stands alone, or move it into the guide".to_owned(),
    };
    (report.warn(Advice::DanglingReference, message))
        .at(source, name, "")
        .at_line(file, target.line, format!("this is in {other}"))
        .help(help);
}

/// Every name by which a section may be called, in ASCII lower case.
fn targets(ir: &Ir) -> BTreeMap<String, Vec<Target>> {
    let (outline, owners) = (&ir.source.outline, &ir.source.owners);

    let mut targets = BTreeMap::<String, Vec<Target>>::new();
    let mut add = |name: &str, owner: Owner, line: usize, title: Option<&str>| {
        if (2..=prose::TITLE_CHARS).contains(&name.chars().count()) {
            let title = title.map(str::to_owned);
            let same_name = targets.entry(name.to_ascii_lowercase()).or_default();
            if same_name
                .last()
                .is_none_or(|last| last.owner != owner || last.title != title)
            {
                same_name.push(Target { owner, line, title });
            }
        }
    };
    // A line in bold or in capitals is seldom referred to.
    let is_named = |it: &&Section| !matches!(it.style, Style::Bold | Style::Capitals);
    for Section { title, lines, .. } in outline.sections.iter().filter(is_named) {
        let line = lines.start;
        let title = title
            .trim_start_matches(|c: char| !c.is_alphabetic())
            .trim_end_matches(|c: char| !c.is_alphanumeric());
        for form in [title, &title.replace('_', " "), &title.replace(' ', "-")] {
            add(form, owners[line], line, Some(title));
        }
        if matches!(owners[line], Owner::Guide(guide) if ir[guide].body.first_line() == line) {
            prose::subject_words(title)
                .iter()
                .for_each(|word| add(word, owners[line], line, None));
        }
    }
    for guide in ir.guides.iter().filter(|guide| !guide.is_skill()) {
        let (name, owner, line) = (&guide.name, Owner::Guide(guide.id), guide.body.first_line());
        add(name, owner, line, None);
        add(&name.replace(['_', '-'], " "), owner, line, None);
    }
    targets
}
