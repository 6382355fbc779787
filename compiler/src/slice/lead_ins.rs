//! Text that means something only together, such as "You must never:" and its list.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::file::holding;
use crate::outline::{Block, BlockKind, Outline, Section};
use crate::prose::{PROHIBITION, pattern};

/// List markers that Markdown does not know.
static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:[•·▪◦●○■–—①-⑳❌✅🚫✗✓]|[(（]?(?:\d+|[a-zA-Z]|[ivx]+|[一二三四五六七八九十]+)(?:[)）、．]|\. ))",
    )
});
/// What makes a whole sentence the lead-in of the list after it.
static POINTS_AHEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)following|follows|these|below|folgend|suivant|siguiente|segu[ie]nt|следующ|以下|下列|如下|下面|次の|다음",
    )
});
/// Titles that forbid what they list, beside those with a prohibition.
static FORBIDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)don['’]?ts|not to|(?:^|[^a-z])(?:bad|wrong)(?:$|[^a-z])|banned|disallowed|anti-?pattern|red lines|off.limits|禁忌|红线|反例",
    )
});

pub(super) fn is_negative(section: &Section) -> bool {
    PROHIBITION.is_match(&section.title.replace('_', " ")) || FORBIDS.is_match(&section.title)
}

/// Whether a title ends in a colon, or sets a condition.
pub(super) fn is_lead_in(section: &Section) -> bool {
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^\W*(?:(?:if|when|whenever|unless|only|while|after|before|for)[ _]|如果|若|当|仅|只有|除非)| only$|时$",
        )
    });
    section.title.ends_with([':', '：']) || CONDITION.is_match(&section.title)
}

/// Each lead-in with all that it introduces, in source order.
pub(super) struct LeadIns(Vec<Range<usize>>);

impl LeadIns {
    pub fn new(outline: &Outline) -> Self {
        let blocks = &outline.markdown.blocks;
        let mut groups = Vec::<Range<usize>>::new();
        // Where the list, and the run of plain paragraphs, that start at the next block end.
        let (mut list_end, mut prose_end) = (None, None);
        for (place, block) in blocks.iter().enumerate().rev() {
            let next_text =
                (block.lines.end..outline.file.line_count()).find(|&it| !outline.file.is_blank(it));
            let next = blocks
                .get(place + 1)
                .filter(|it| Some(it.lines.start) == next_text);
            (list_end, prose_end) = next.map_or((None, None), |_| (list_end, prose_end));
            let is_before_list = next.is_some_and(|next| is_item(outline, next));

            let end = match next {
                _ if !leads(outline, block, is_before_list) => None,
                Some(next) if next.kind == BlockKind::Divider => Some(block.lines.end),
                Some(next) => list_end.or(prose_end).or(Some(next.lines.end)),
                None => Some(
                    next_text
                        .and_then(|line| tag_end(outline, line))
                        .unwrap_or(block.lines.end),
                ),
            };
            if let Some(mut end) = end {
                while let Some(later) = groups.pop_if(|later| later.start < end) {
                    end = end.max(later.end);
                }
                groups.push(block.lines.start..end);
            }
            let own_end = Some(block.lines.end);
            (list_end, prose_end) = match block.kind {
                _ if is_item(outline, block) => (list_end.or(own_end), None),
                BlockKind::Aside => (list_end, prose_end),
                BlockKind::Paragraph if end.is_none() && !is_title(outline, block) => {
                    (None, prose_end.or(own_end))
                }
                _ => (None, None),
            };
        }
        groups.reverse();
        Self(groups)
    }

    pub fn group(&self, line: usize) -> Option<&Range<usize>> {
        holding(&self.0, line, |lines| lines)
    }
}

pub(super) fn is_item(outline: &Outline, block: &Block) -> bool {
    block.kind == BlockKind::Item
        || (block.kind == BlockKind::Paragraph
            && BULLET.is_match(outline.file.line(block.lines.start)))
}

fn is_title(outline: &Outline, block: &Block) -> bool {
    let section = outline.sections_around(block.lines.start).next();
    section.is_some_and(|it| !it.is_tag() && block.lines == (it.lines.start..it.body_start))
}

/// Text that ends in a colon leads on. So does a paragraph before a list, unless it is a title or
/// a sentence that stands by itself.
fn leads(outline: &Outline, block: &Block, is_before_list: bool) -> bool {
    let text = &outline.file.text()[outline.file.span_of(block.lines.clone())];
    let text = text.trim_end_matches([' ', '\t', '*', '_']);
    let is_sentence = || text.ends_with(['.', '!', '。', '！']) && !text.ends_with("...");
    let stands_alone =
        || is_sentence() && !POINTS_AHEAD.is_match(text) && !PROHIBITION.is_match(text);
    match block.kind {
        BlockKind::Aside | BlockKind::Divider => false,
        _ if text.ends_with([':', '：']) => true,
        _ => {
            is_before_list
                && !is_item(outline, block)
                && !is_title(outline, block)
                && !stands_alone()
        }
    }
}

/// The end of the tag's block that starts on this line.
fn tag_end(outline: &Outline, line: usize) -> Option<usize> {
    let section = outline.sections_around(line).next()?;
    (section.is_tag() && section.lines.start == line).then_some(section.lines.end)
}
