//! What the scanners of both engines share.

use std::ops::Range;

use promptfold::limits::TEMPLATE_DEPTH;

/// A place at which a file is past a limit.
pub(super) struct Excess {
    pub span: Range<usize>,
    pub message: String,
}

impl Excess {
    pub fn new(span: Range<usize>, problem: &str, limit: usize) -> Self {
        let message = format!("{problem} past the limit of {limit}");
        Self { span, message }
    }
}

/// The offset after the `closer` of the tag that `start` is in, or else the text's end. One in a string
/// or in braces closes nothing, nor does one in `[a key]` if the engine `has_keys`.
pub(super) fn tag_end(
    text: &str,
    start: usize,
    closer: &str,
    has_keys: bool,
) -> Result<usize, Excess> {
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut quote) = (start, 0_usize, None);
    while let Some(&byte) = bytes.get(at) {
        match (quote, byte) {
            (Some(b'"' | b'\''), b'\\') => at += 1,
            (Some(end), _) => quote = quote.filter(|_| byte != end),
            _ if depth == 0 && bytes[at..].starts_with(closer.as_bytes()) => {
                return Ok(at + closer.len());
            }
            (_, b'"' | b'\'') => quote = Some(byte),
            (_, b'[')
                if has_keys
                    && !text[at + 1..]
                        .trim_start()
                        .starts_with(['"', '\'', '[', '{']) =>
            {
                quote = Some(b']')
            }
            (_, b'(' | b'[' | b'{') if depth == TEMPLATE_DEPTH => {
                return Err(Excess::new(
                    at..at + 1,
                    "brackets are nested",
                    TEMPLATE_DEPTH,
                ));
            }
            (_, b'(' | b'[' | b'{') => depth += 1,
            (_, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    Ok(text.len())
}

/// The offset after the first `closer` from `start` on, or else the text's end.
pub(super) fn after(text: &str, start: usize, closer: &str) -> usize {
    text[start..]
        .find(closer)
        .map_or(text.len(), |at| start + at + closer.len())
}
