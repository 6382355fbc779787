//! Keeps other people's text from passing for the rules that a delimiter marks.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Each character that looks like `<`, and the one that starts an escape.
const TAG_STARTS: [char; 12] = [
    '<', '\\', '˂', '‹', '≮', '\u{2329}', '❮', '⟨', '\u{3008}', '︿', '﹤', '＜',
];
const BLOCK_BYTES: usize = 64;

/// Puts a backslash after the first character of each likeness of these delimiters.
/// In JSON the backslash is doubled, so that the text stays valid.
pub fn escape<'a>(text: &'a str, delimiters: [&str; 2]) -> Cow<'a, str> {
    let mut places: Vec<usize> = delimiters
        .iter()
        .flat_map(|delimiter| likenesses(text, delimiter))
        .collect();
    if places.is_empty() {
        return Cow::Borrowed(text);
    }
    places.sort_unstable();
    places.dedup();
    let is_json = serde_json::Deserializer::from_str(text)
        .into_iter::<IgnoredAny>()
        .all(|value| value.is_ok());
    let (mut escaped, mut copied) = (String::new(), 0);
    for at in places {
        escaped.push_str(&text[copied..at]);
        copied = at;
        // Only JSON reads `\/` as a slash. In other text it is already escaped.
        match (is_json, text[at..].starts_with("\\/")) {
            (true, _) => escaped.push_str("\\\\"),
            (false, false) => escaped.push('\\'),
            (false, true) => {}
        }
    }
    Cow::Owned(escaped + &text[copied..])
}

/// The end of the first character of each place that a reader could take for the delimiter.
fn likenesses<'a>(text: &'a str, delimiter: &str) -> impl Iterator<Item = usize> + use<'a> {
    // A tag is still that tag with attributes before its `>`.
    let name = delimiter
        .strip_suffix('>')
        .filter(|name| name.ends_with(char::is_alphanumeric));
    let wanted: Vec<char> = name.unwrap_or(delimiter).chars().filter_map(look).collect();
    let first = wanted.first().copied().unwrap_or_default();
    let is_han = |c| ('\u{4e00}'..='\u{9fff}').contains(&c);
    let may_start = move |c: char| match first {
        '<' => TAG_STARTS.contains(&c),
        _ => c.to_ascii_lowercase() == first || c == '\\' || !(c.is_ascii() || is_han(c)),
    };
    let starts = (0..text.len()).step_by(BLOCK_BYTES).flat_map(move |start| {
        let block = &text.as_bytes()[start..text.len().min(start + BLOCK_BYTES)];
        // These bytes begin the characters of `TAG_STARTS`. Without a branch, the search is vectorised.
        let leads = |byte: &u8| matches!(byte, b'<' | b'\\' | 0xcb | 0xe2 | 0xe3 | 0xef);
        let is_searched =
            first != '<' || block.iter().fold(false, |found, byte| found | leads(byte));
        let bytes = (start..).zip(&block[..if is_searched { block.len() } else { 0 }]);
        bytes
            .filter(move |it| first != '<' || leads(it.1))
            .map(|it| it.0)
    });
    let starts = starts.filter(move |&at| {
        text.get(at..)
            .is_some_and(|rest| rest.starts_with(may_start))
    });
    starts.filter_map(move |at| {
        let (c, rest) = decode(&text[at..])?;
        let mut remaining = rest;
        let following = std::iter::from_fn(|| {
            let (c, rest) = decode(remaining)?;
            remaining = rest;
            Some(c)
        });
        let (head, tail) = wanted.split_first()?;
        let following = following.filter_map(look).take(tail.len());
        (look(c) == Some(*head) && following.eq(tail.iter().copied()))
            .then_some(text.len() - rest.len())
    })
}

/// The first character of `text`, which may be written as a JSON escape, and what follows it.
fn decode(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    let plain = (chars.next()?, chars.as_str());
    let Some(escape) = text.strip_prefix('\\') else {
        return Some(plain);
    };
    let code = |hex: &str| char::from_u32(u32::from_str_radix(hex, 16).ok()?);
    Some(match escape.as_bytes().first() {
        Some(b'/') => ('/', &escape[1..]),
        Some(b'n' | b'r' | b't') => (' ', &escape[1..]),
        Some(b'u') => match escape.get(1..5).and_then(code) {
            Some(c) => (c, &escape[5..]),
            None => plain,
        },
        _ => plain,
    })
}

/// What a character looks like, or `None` for one that a reader passes over.
fn look(c: char) -> Option<char> {
    let mut base = None;
    decompose_compatible(c, |part| _ = base.get_or_insert(part));
    match base? {
        '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => None,
        '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{e0000}'..='\u{e0fff}' => None,
        c if c.is_whitespace() || c.is_control() || is_combining_mark(c) => None,
        '\u{2010}'..='\u{2015}' | '\u{2043}' | '\u{2212}' => Some('-'),
        '‹' | '〈' | '⟨' | '˂' | '❮' => Some('<'),
        '›' | '〉' | '⟩' | '˃' | '❯' => Some('>'),
        '⁄' | '∕' => Some('/'),
        c => c.to_lowercase().next(),
    }
}

#[test]
fn every_character_that_looks_like_a_tag_can_start_one() {
    let alike = (char::MIN..=char::MAX).filter(|&c| look(c) == Some('<'));
    for c in alike {
        assert_eq!(
            escape(&format!("{c}a>"), ["<a>", "</a>"]),
            format!("{c}\\a>")
        );
    }
}
