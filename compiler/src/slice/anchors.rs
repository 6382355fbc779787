//! Finds the lines that an anchor names in a file.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::misses::{MOST_MATCHES, Misses};
use crate::diagnostic::{Reporter, quoted};
use crate::file::{At, File, Text};
use crate::input::manifest::{Anchor, Regex, TextOr};
use crate::limits;
use crate::outline::{Outline, Section};
use crate::template::Scopes;

type Span = Range<usize>;
type Lines = Range<usize>;

pub(super) struct Anchors<'a> {
    pub file: &'a Arc<File>,
    pub outline: &'a Outline,
    /// Those of a template.
    pub scopes: Option<&'a Scopes>,
    pub misses: Misses<'a>,
    /// Where each `from` and `to` substring occurs.
    substrings: HashMap<String, Vec<Span>>,
    headings: HashMap<&'a str, Vec<&'a Section>>,
    tags: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Anchors<'a> {
    /// Looks for all substrings in one pass, however many anchors there are.
    pub fn new(
        file: &'a Arc<File>,
        outline: &'a Outline,
        scopes: Option<&'a Scopes>,
        all: impl Iterator<Item = Anchor>,
    ) -> Self {
        let ends = all.flat_map(|anchor| anchor.from.into_iter().chain(anchor.to));
        let texts = ends.filter_map(|end| match end.value {
            TextOr::Text(text) if (1..=limits::PHRASE_BYTES).contains(&text.len()) => Some(text),
            _ => None,
        });
        let texts: BTreeSet<String> = texts.collect();
        let mut places = vec![Vec::new(); texts.len()];
        if let Some(searcher) = AhoCorasick::new(&texts).ok().filter(|_| !texts.is_empty()) {
            for found in searcher.find_overlapping_iter(file.text()) {
                let places = &mut places[found.pattern()];
                places.extend((places.len() < MOST_MATCHES).then(|| found.range()));
            }
        }
        let mut tags = HashMap::<_, Vec<_>>::new();
        for (id, tag) in outline.tags.iter().enumerate().filter(|it| it.1.is_alone) {
            tags.entry(&*tag.name).or_default().push(id);
        }
        let taken = places
            .iter()
            .flatten()
            .map(|it| file.line_of(it.start))
            .collect();
        Self {
            misses: Misses {
                file,
                outline,
                taken,
            },
            file,
            outline,
            scopes,
            substrings: texts.into_iter().zip(places).collect(),
            headings: outline.headings_by_title(),
            tags,
        }
    }

    /// The anchor's lines, at the place of the key that starts them. `owner` names it in faults.
    /// In a template it may have several stretches, such as one in each branch.
    pub fn resolve(
        &self,
        owner: &str,
        anchor: &At<Anchor>,
        report: &mut Reporter,
    ) -> Vec<At<Lines>> {
        let (from, to) = (&anchor.from, &anchor.to);
        let (key, stretches) = match (&anchor.heading, &anchor.tag, from, to, anchor.to_end) {
            (Some(path), None, None, None, false) => {
                (&path.span, self.section(owner, path, report))
            }
            (None, Some(name), None, None, false) => (&name.span, self.block(owner, name, report)),
            (None, None, Some(from), None, true) => {
                let end = |line| {
                    self.scopes
                        .map_or(self.file.line_count(), |it| it.end(line))
                };
                let to_end =
                    |starts: Vec<usize>| starts.into_iter().map(|line| line..end(line)).collect();
                (&from.span, self.lines(owner, from, report).map(to_end))
            }
            (None, None, Some(from), Some(to), false) => {
                (&from.span, self.between(owner, from, to, report))
            }
            _ => {
                let message = format!("{owner} has no complete anchor, or more than one");
                let help = "give exactly one of `heading`, `tag`, `from` with `to`, or `from` with `to_end = true`";
                report.error(&anchor.span, message).help(help);
                return Vec::new();
            }
        };
        let mut stretches = stretches.unwrap_or_default();
        if let Some(scopes) = self.scopes.filter(|_| anchor.tag.is_some() || to.is_some()) {
            stretches.retain(|lines| {
                let report_halved = |tag| {
                    (report.error(key, format!("{owner} cuts through half of a block or an included file")))
                        .at_line(self.file, lines.start, "it starts here")
                        .at_line(self.file, lines.end.min(self.file.line_count() - 1), "it ends here")
                        .at_line(self.file, tag, "this tag begins the block or the file")
                        .help("put both ends in one branch of one file; `to` may name the tag's line, and `to_end = true` ends with the branch");
                };
                scopes.halved(lines).map(report_halved).is_none()
            });
        }
        let at_key = |value| At {
            value,
            span: key.clone(),
        };
        stretches.into_iter().map(at_key).collect()
    }

    /// Whether these offsets are one match: a single one, or a template's alternatives.
    fn is_one(&self, places: impl Iterator<Item = usize>) -> bool {
        let places: Vec<usize> = places.take(MOST_MATCHES).collect();
        let are_alternatives = |a, b| self.scopes.is_some_and(|it| it.are_alternatives(a, b));
        (1..MOST_MATCHES).contains(&places.len())
            && (0..places.len()).all(|at| {
                places[..at]
                    .iter()
                    .all(|&other| are_alternatives(other, places[at]))
            })
    }

    fn is_one_line(&self, lines: impl Iterator<Item = usize>) -> bool {
        self.is_one(lines.map(|line| self.scopes.map_or(line, |it| it.text_start(line))))
    }

    fn between(
        &self,
        owner: &str,
        from: &At<TextOr<Regex>>,
        to: &At<TextOr<Regex>>,
        report: &mut Reporter,
    ) -> Option<Vec<Lines>> {
        let (starts, ends) = self
            .lines(owner, from, report)
            .zip(self.lines(owner, to, report))?;
        let stretch = |start| {
            let end = ends.iter().find(|&&end| end > start);
            if end.is_none() {
                let message = format!("{owner} is reversed: `to` does not come after `from`");
                (report.error(&to.span, message))
                    .at_line(self.file, start, "`from` is here")
                    .at_line(self.file, ends[0], "`to` is here")
                    .help("a segment runs from the line of `from` up to, not including, the line of `to`");
            }
            Some(start..*end?)
        };
        starts.into_iter().map(stretch).collect()
    }

    fn lines(
        &self,
        owner: &str,
        end: &At<TextOr<Regex>>,
        report: &mut Reporter,
    ) -> Option<Vec<usize>> {
        let (TextOr::Text(text) | TextOr::Other(Regex { regex: text })) = &end.value;
        if !report.is_phrase("anchor", text, &end.span) {
            return None;
        }
        let places = match &end.value {
            TextOr::Text(_) => Ok(self.substrings.get(text).cloned().unwrap_or_default()),
            TextOr::Other(_) => self.regex_places(text),
        };
        let what = format!("the anchor {} of {owner}", quoted(text));
        match places.as_deref() {
            Ok(places) if self.is_one(places.iter().map(|place| place.start)) => {
                let line = |place: &Span| {
                    let found = &self.file.text()[place.clone()];
                    self.file
                        .line_of(place.end - found.trim_start_matches('\n').len())
                };
                let mut lines: Vec<usize> = places.iter().map(line).collect();
                lines.dedup();
                return Some(lines);
            }
            Ok([]) => self.misses.missing_text(&end.span, &what, text, report),
            Ok(places) => (self
                .misses
                .duplicate(&end.span, &what, places.iter().cloned(), report))
            .help("lengthen the anchor until it occurs once, or reword the other place"),
            Err(cause) => report.error(&end.span, format!("this regex is not valid: {cause}")),
        };
        None
    }

    fn regex_places(&self, regex: &str) -> Result<Vec<Span>, String> {
        let regex = regex::RegexBuilder::new(regex).multi_line(true).build();
        let regex = regex.map_err(|error| {
            let last_line = error.to_string().lines().last().map(str::to_owned);
            last_line.unwrap_or_default().replacen("error: ", "", 1)
        })?;
        let matches = regex.find_iter(self.file.text()).take(MOST_MATCHES);
        Ok(matches.map(|found| found.range()).collect())
    }

    fn section(
        &self,
        owner: &str,
        path: &At<TextOr<Vec<String>>>,
        report: &mut Reporter,
    ) -> Option<Vec<Lines>> {
        let titles = match &path.value {
            TextOr::Text(title) => std::slice::from_ref(title),
            TextOr::Other(titles) => titles.as_slice(),
        };
        let title = titles.last().map_or("", |title| title.trim());
        if !report.is_phrase("heading", title, &path.span) {
            return None;
        }
        let under = |skips| -> Vec<&Section> {
            (self.headings.get(title).into_iter().flatten())
                .filter(|it| {
                    self.outline
                        .is_under(it, &titles[..titles.len() - 1], skips)
                })
                .copied()
                .collect()
        };
        let is_one = |found: &[&Section]| self.is_one_line(found.iter().map(|it| it.lines.start));
        let direct = Some(under(false)).filter(|found| is_one(found));
        let what = format!("the heading {} of {owner}", quoted(&titles.join(" > ")));
        match direct.unwrap_or_else(|| under(true)).as_slice() {
            found if is_one(found) => match found.iter().find_map(|it| self.outline.doubt(it)) {
                Some(doubt) => self.misses.unclear_end(&path.span, owner, doubt, report),
                None => return Some(found.iter().map(|it| it.lines.clone()).collect()),
            },
            [] => self
                .misses
                .missing_heading(&path.span, &what, title, report),
            found => {
                let places = found.iter().map(|it| self.file.line_span(it.lines.start));
                (self.misses.duplicate(&path.span, &what, places, report))
                    .help("name its parent too, as in `heading = [\"Parent\", \"Title\"]`, or use `from` and `to`")
            }
        };
        None
    }

    fn block(&self, owner: &str, name: &Text, report: &mut Reporter) -> Option<Vec<Lines>> {
        let same_name = self.tags.get(name.as_str()).into_iter().flatten();
        let tags = same_name.map(|&id| &self.outline.tags[id]);
        let (closing, opening): (Vec<_>, Vec<_>) = tags.partition(|tag| tag.closes);
        let tag = format!("<{}>", name.value);
        let what = format!("the tag {} of {owner}", quoted(&tag));
        let alone = "each tag must stand alone on its line, outside code fences";
        let blocks = opening
            .iter()
            .zip(&closing)
            .map(|(open, close)| open.line..close.line + 1);
        match (opening.as_slice(), closing.as_slice()) {
            _ if opening.len() == closing.len()
                && blocks.clone().all(|it| it.len() > 1)
                && self.is_one_line(opening.iter().map(|it| it.line)) =>
            {
                return Some(blocks.collect());
            }
            ([], _) => (self.misses.missing_text(&name.span, &what, &tag, report)).help(alone),
            ([open], [] | [_]) => (report.error(&name.span, format!("{what} is never closed")))
                .at_line(self.file, open.line, "it opens here")
                .help(alone),
            (opening, closing) => {
                let repeated = if opening.len() > 1 { opening } else { closing };
                let places = repeated.iter().map(|tag| self.file.line_span(tag.line));
                (self.misses.duplicate(&name.span, &what, places, report))
                    .help("rename one of them, or use `from` and `to`")
            }
        };
        None
    }
}
