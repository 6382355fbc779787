//! The stacked area chart: a column for each commit, and a band for each part.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use maud::{Markup, html};

use super::series::Series;
use super::walk::Point;
use crate::html::{Palette, chip, share, text};
use crate::parts::{PartId, PartKind};
use crate::words::{counted, number, shortlist};

/// More cannot be told apart, so the others of each kind share a band.
const MOST_BANDS: usize = 24;
/// Then this many of the largest keep their own, and as many of those that changed most.
const LEADERS: usize = 7;
/// How many labels fit above one another.
const LABELS_HIGH: usize = 30;
const MOST_TICKS: usize = 7;
/// A column's width in the plot's units. A band slopes to the next column over the outer `SLOPE`.
const COLUMN: usize = 10;
const SLOPE: usize = 3;

struct Band {
    name: String,
    style: String,
    /// By commit, the tokens from its lower edge to its upper.
    spans: Vec<Range<usize>>,
}

fn bands(points: &[Point], mut own: Vec<&Series>, palette: &Palette) -> Vec<Band> {
    let mut shared = BTreeMap::<&str, Vec<&Series>>::new();
    if own.len() > MOST_BANDS {
        let (largest, _) = shortlist(own.clone(), LEADERS, |part| part.largest());
        let (changed, _) = shortlist(own.clone(), LEADERS, |part| part.movement());
        let leads = |id| largest.iter().chain(&changed).any(|part| part.id == id);
        for part in std::mem::take(&mut own) {
            match noun(part.id.kind).filter(|_| !leads(part.id)) {
                Some(noun) => shared.entry(noun).or_default().push(part),
                None => own.push(part),
            }
        }
    }
    let alone = |part: &Series| (text(&part.id.to_string()), palette.style(part.id));
    let own = own.into_iter().map(|part| (alone(part), vec![part]));
    let shared = shared.into_iter().map(|(noun, parts)| {
        let style = palette.style(&PartId::new(parts[0].id.kind, ""));
        ((counted(parts.len(), noun), style), parts)
    });

    let mut floor = vec![0; points.len()];
    let stack = |((name, style), parts): (_, Vec<&Series>)| {
        let mut sums = (0..).map(|at| parts.iter().filter_map(|it| it.tokens[at]).sum::<usize>());
        let spans = floor.iter_mut().zip(points).map(|(floor, point)| {
            let bottom = *floor;
            *floor += point.sizes().and_then(|_| sums.next()).unwrap_or(0);
            bottom..*floor
        });
        let spans = spans.collect();
        Band { name, style, spans }
    };
    own.chain(shared).map(stack).collect()
}

/// For the kinds of which there can be many.
fn noun(kind: PartKind) -> Option<&'static str> {
    match kind {
        PartKind::Guide => Some("other guide"),
        PartKind::Skill => Some("other skill"),
        PartKind::Module => Some("other module"),
        PartKind::Toolset => Some("other toolset"),
        _ => None,
    }
}

pub fn chart(points: &[Point], series: Vec<&Series>, palette: &Palette) -> Markup {
    let latest = points.iter().rposition(|point| point.sizes().is_some());
    let bands = bands(points, series, palette);
    let tops = bands.last().into_iter().flat_map(|band| &band.spans);
    let highest = tops.map(|span| span.end).fold(1, usize::max);
    let step = round_step(highest);
    let top = highest.next_multiple_of(step);
    let levels = || (0..=top).step_by(step);
    let width = points.len() * COLUMN;
    let (marked, sized): (Vec<_>, Vec<_>) = stretches(points)
        .into_iter()
        .partition(|stretch| points[stretch.start].mark().is_some());
    html! {
        div.chart {
            div.axis.left { @for level in levels() { span style={ "bottom:" (share(level, top)) } { (level_label(level, step)) } } }
            div.plot {
                svg viewBox={ "0 0 " (width) " " (top) } preserveAspectRatio="none" role="img"
                    aria-label="A stacked area chart of the table of parts below" {
                    @for band in &bands { @for stretch in &sized {
                        polygon.paint style=(band.style) points=(outline(band, stretch, top)) { title { (band.name) } }
                    } }
                    @for level in levels() { line x1="0" x2=(width) y1=(level) y2=(level) {} }
                }
                @for stretch in &marked {
                    div.gap style={ "left:" (share(stretch.start, points.len())) ";width:" (share(stretch.len(), points.len())) } { "✕" }
                }
            }
            div.axis.right { (labels(&bands, latest.unwrap_or(0), top)) }
            div.ticks { (ticks(points)) }
        }
        p {
            "From the bottom up: "
            @for band in &bands { (chip(&band.name, &band.style)) " " }
        }
    }
}

/// The runs of commits that all compile, or all do not.
fn stretches(points: &[Point]) -> Vec<Range<usize>> {
    let mut end = 0;
    let runs = points.chunk_by(|a, b| a.mark().is_some() == b.mark().is_some());
    let ranges = runs.map(|run| {
        end += run.len();
        end - run.len()..end
    });
    ranges.collect()
}

/// The smallest of 1, 2, 5, 10, 20 and so on that gives at most eight grid lines.
fn round_step(highest: usize) -> usize {
    let steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    steps
        .into_iter()
        .find(|&step| highest.div_ceil(step) <= 8)
        .unwrap_or(highest)
}

/// Short enough for the axis.
fn level_label(level: usize, step: usize) -> String {
    match level > 0 && step >= 10_000 {
        true => format!("{}k", number(level / 1000)),
        false => number(level),
    }
}

/// Along the band's upper edge, and back along its lower.
fn outline(band: &Band, stretch: &Range<usize>, top: usize) -> String {
    let corners = stretch.clone().flat_map(|column| {
        let left = if column == stretch.start { 0 } else { SLOPE };
        let right = if column + 1 == stretch.end {
            COLUMN
        } else {
            COLUMN - SLOPE
        };
        [left, right].map(|x| (column * COLUMN + x, &band.spans[column]))
    });
    let upper = corners.clone().map(|(x, span)| (x, span.end));
    let lower = corners.rev().map(|(x, span)| (x, span.start));
    let points = upper
        .chain(lower)
        .map(|(x, tokens)| format!("{x},{}", top - tokens));
    points.collect::<Vec<_>>().join(" ")
}

/// Names beside the bands, thickest first, as long as they do not collide.
/// A band under a third of a label's height gets none, as the name would seem to be its neighbour's.
fn labels(bands: &[Band], column: usize, top: usize) -> Markup {
    let mut by_size: Vec<&Band> = bands
        .iter()
        .filter(|band| band.spans[column].len() * LABELS_HIGH * 3 >= top)
        .collect();
    by_size.sort_by_key(|band| Reverse(band.spans[column].len()));
    let mut placed = Vec::<(usize, &Band)>::new();
    for band in by_size {
        let middle = band.spans[column].start.midpoint(band.spans[column].end);
        if placed
            .iter()
            .all(|(other, _)| other.abs_diff(middle) * LABELS_HIGH >= top)
        {
            placed.push((middle, band));
        }
    }
    html! { @for (middle, band) in placed { span style={ "bottom:" (share(middle, top)) } { (band.name) } } }
}

/// Counted from the latest commit. A narrow page keeps only the outer two.
fn ticks(points: &[Point]) -> Markup {
    let step = points.len().div_ceil(MOST_TICKS).max(1);
    html! {
        @for (column, point) in points.iter().enumerate().rev().step_by(step) {
            span.minor[column >= step && column + 1 < points.len()]
                style={ "left:" (share(2 * column + 1, 2 * points.len())) } {
                code { (point.commit.short_id) } br; (point.commit.date)
            }
        }
    }
}
