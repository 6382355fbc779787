//! A stacked bar for each check, against the budget and the whole prompt.

use std::collections::HashSet;

use maud::{Markup, html};

use super::data::Report;
use crate::html::{Palette, chip, folded, share, text};
use crate::parts::{PartId, PartKind, Request, Size};
use crate::words::number;

/// In a bar with more guides, they share one segment.
const MOST_GUIDES: usize = 24;
/// The key ends here, and has no skills. Each row names its own.
const MOST_KEYS: usize = 40;
/// A limit this many times the longest bar would squeeze the bars, so it is only named.
const FARTHEST_LIMIT: usize = 4;

/// Each limit has its own unit, and so its own chart.
#[derive(Clone, Copy)]
enum Unit {
    Tokens,
    Chars,
    GuideChars,
}

impl Unit {
    fn of_part(self, part: &Size) -> usize {
        match self {
            Self::Tokens => part.tokens,
            _ if matches!(part.id.kind, PartKind::Guide | PartKind::Skill) => part.chars,
            Self::Chars if part.id.kind != PartKind::Toolset => part.chars,
            Self::Chars | Self::GuideChars => 0,
        }
    }

    fn of_request(self, request: &Request) -> usize {
        match self {
            Self::Tokens => request.total(),
            Self::Chars => request.chars,
            Self::GuideChars => request.parts.iter().map(|part| self.of_part(part)).sum(),
        }
    }
}

struct Line {
    label: String,
    at: usize,
    class: &'static str,
}

impl Line {
    fn new(name: &str, at: usize, class: &'static str) -> Self {
        let label = format!("{name} {}", number(at));
        Self { label, at, class }
    }

    fn max_tokens(name: &str, limit: usize, report: &Report) -> Self {
        let (mut line, factor) = (Self::new(name, limit, "limit"), report.budget.safety_factor);
        if factor != 1.0 {
            line.at = (limit as f64 / factor) as usize;
            line.label += &format!(", or {} before the safety factor", number(line.at));
        }
        line
    }
}

pub fn section(report: &Report, palette: &Palette) -> Markup {
    let budget = &report.budget;
    let max_tokens = (budget.max_tokens).map(|limit| Line::max_tokens("max_tokens", limit, report));
    let warn_tokens = Line::new("warn_tokens", budget.warn_tokens, "limit soft");
    let token_lines = match max_tokens {
        // One line would hide the other.
        Some(mut line) if line.at == warn_tokens.at => {
            line.label += ", also warn_tokens";
            vec![line]
        }
        line => line.into_iter().chain([warn_tokens]).collect(),
    };
    let char_limits = [
        ("In characters", "max_chars", budget.max_chars, Unit::Chars),
        (
            "The guides alone, in characters",
            "guide_chars",
            budget.guide_chars,
            Unit::GuideChars,
        ),
    ];
    html! {
        @if report.checks.is_empty() {
            p { "The manifest has no " code { "[[checks]]" } ". Each one gets a bar here, with the tokens that its request costs." }
        } @else {
            p {
                "The tokens that each check's request costs, and their share of the whole prompt."
                @if report.sizes.has_tools() { " Tools on demand are in the bars. The fixed tools that go with a request come on top, and no limit counts them." }
            }
        }
        (chart(report, palette, Unit::Tokens, token_lines))
        @for (title, name, limit, unit) in char_limits {
            @if let Some(limit) = limit {
                details {
                    summary { (title) ", against " code { (name) } }
                    (chart(report, palette, unit, vec![Line::new(name, limit, "limit")]))
                }
            }
        }
    }
}

fn chart(report: &Report, palette: &Palette, unit: Unit, mut lines: Vec<Line>) -> Markup {
    let whole = unit.of_request(&report.whole);
    let checks = report.checks.iter().map(|check| unit.of_request(check));
    // Hundreds of tools can make the whole prompt so long that no other bar could be read.
    let longest = match checks.max() {
        Some(longest) if whole > 2 * longest * FARTHEST_LIMIT => 2 * longest,
        longest => longest.unwrap_or(0).max(whole),
    };
    lines.insert(0, Line::new("whole prompt", whole, "limit mark"));
    let (drawn, far): (Vec<_>, Vec<_>) = lines
        .into_iter()
        .partition(|line| line.at <= longest * FARTHEST_LIMIT);
    let scale = drawn.iter().map(|line| line.at).fold(longest, usize::max);
    let row = |request: &Request, label: Markup| {
        let total = unit.of_request(request);
        let own = request.limits.iter().filter(|limit| limit.turn.is_none());
        let own = own.map(|limit| Line::max_tokens("its max_tokens", limit.max_tokens, report));
        let own = own.filter(|line| matches!(unit, Unit::Tokens) && line.at <= scale);
        let own = Vec::from_iter(own.map(|line| Line {
            class: "limit own",
            ..line
        }));
        html! {
            div.ask { (label) @if total > scale { small { "not to scale" } } }
            div.track {
                div.bar.overlong[total > scale] style={ "width:" (share(total.min(scale), scale)) } {
                    @for Segment { name, style, size, .. } in segments(request, unit, palette) {
                        span.paint style={ (style) "flex:" (size) } title={ (name) ": " (number(size)) } { i { (name) } }
                    }
                }
                @for line in drawn.iter().chain(&own).filter(|_| total <= scale) {
                    span class=(line.class) style={ "left:" (share(line.at, scale)) } title=(line.label) {}
                }
            }
            div.n {
                (number(total)) " "
                small.share { @if let Some(percent) = (total * 100 + whole / 2).checked_div(whole) { (percent) "%" } }
                @if matches!(unit, Unit::Tokens) && report.sizes.has_tools() && request.fixed_tool_tokens > 0 {
                    small.fixed { "+" (number(request.fixed_tool_tokens)) " in fixed tools" }
                }
            }
        }
    };
    let checks = report.checks.iter();
    let rows = checks.map(|check| row(check, label(check, report, palette)));
    let rows = [row(&report.whole, whole_label(&report.whole))]
        .into_iter()
        .chain(rows);
    let mut seen = HashSet::new();
    let requests = [&report.whole].into_iter().chain(&report.checks);
    let keys = requests.flat_map(|request| segments(request, unit, palette));
    let keys =
        keys.filter(|segment| segment.kind != PartKind::Skill && seen.insert(segment.name.clone()));
    html! {
        p.key {
            @for line in &drawn { span class=(line.class) { (line.label) } }
            @for line in &far { span { (line.label) " (off the scale)" } }
        }
        p { "Key: " @for key in keys.take(MOST_KEYS) { (chip(&key.name, &key.style)) " " } }
        (folded(rows.collect(), |rows| html! { div.bars { @for row in rows { (row) } } }))
    }
}

struct Segment {
    kind: PartKind,
    name: String,
    style: String,
    size: usize,
}

/// Small parts of one kind share a segment. Tools come last, after the text.
fn segments(request: &Request, unit: Unit, palette: &Palette) -> Vec<Segment> {
    let is_guide = |part: &&Size| part.id.kind == PartKind::Guide;
    let has_many_guides = request.parts.iter().filter(is_guide).count() > MOST_GUIDES;
    let sizes = request.parts.iter().map(|part| {
        let shared = |name| PartId::new(part.id.kind, name);
        let id = match part.id.kind {
            PartKind::Guide if has_many_guides => shared("all guides"),
            PartKind::Mention => shared("mentions"),
            PartKind::Tool => shared("new tools"),
            PartKind::Frame => shared("notices"),
            _ => part.id.clone(),
        };
        (id, unit.of_part(part))
    });
    let list = request
        .skill_list_tokens
        .filter(|_| matches!(unit, Unit::Tokens));
    let list = list.map(|tokens| (PartId::new(PartKind::Mention, "list of skills"), tokens));
    let mut merged = Vec::<(PartId, usize)>::new();
    for (id, size) in sizes.chain(list).filter(|&(_, size)| size > 0) {
        match merged.iter_mut().find(|(other, _)| *other == id) {
            Some((_, sum)) => *sum += size,
            None => merged.push((id, size)),
        }
    }
    merged.sort_by_key(|(id, _)| matches!(id.kind, PartKind::Tool | PartKind::Toolset));
    let segments = merged.into_iter().map(|(id, size)| Segment {
        kind: id.kind,
        name: text(&id.to_string()),
        style: palette.style(&id),
        size,
    });
    segments.collect()
}

fn whole_label(whole: &Request) -> Markup {
    html! {
        b { (whole.request) }
        @if whole.skill_list_tokens > Some(0) { small { "with a line for each skill" } }
        @if whole.new_tool_tokens > 0 { small { "with every toolset" } }
    }
}

/// Names what was selected, since a thin segment has no room for its name.
fn label(check: &Request, report: &Report, palette: &Palette) -> Markup {
    let selected = check.selected(&report.sizes);
    html! {
        bdi { (text(check.request)) }
        small {
            @if check.conversation { "all turns together: " }
            @if selected.is_empty() { "no guide" }
            @for id in selected.iter().take(MOST_GUIDES) { (palette.chip(id)) " " }
            @if selected.len() > MOST_GUIDES { "and " (selected.len() - MOST_GUIDES) " more" }
        }
        @for extra in check.extras() { small { (text(&extra)) } }
        @for margin in check.margins() { small.own { (margin) } }
    }
}
