//! Safe boundaries: places that no token crosses, whatever text stands further away.
//!
//! These tokenizers first split text by a regular expression, and merge only within the splits.
//! Each rule here names a pair of neighbours at which that expression always splits.

/// The most text that is counted again on each side of a join.
const EDGE_BYTES: usize = 256;

/// Which boundaries are safe for a tokenizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seams {
    /// Line starts and the ends of words.
    Words,
    /// Line starts only, as an added token such as `<tool_call>` can hold the end of a word.
    Lines,
    /// None that is known.
    Unknown,
}

/// What leaves exactly one blank line after `text`.
#[inline]
pub fn gap(text: &str) -> &'static str {
    match text.as_bytes() {
        [.., b'\n', b'\n'] => "",
        [.., b'\n'] => "\n",
        _ => "\n\n",
    }
}

/// Whether `text` starts a new token after a line break. Line breaks merge with each other across
/// blank lines, and in o200k with a `/` that follows them.
#[inline]
pub fn opens(text: &str) -> bool {
    let is_break = |c| c == '\n' || c == '\r';
    let first_mark = text.chars().find(|&c| is_break(c) || !c.is_whitespace());
    !text.starts_with('/') && first_mark.is_some_and(|c| !is_break(c))
}

/// Letters and digits whose class is the same in every version of Unicode.
fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || ('\u{4e00}'..='\u{9fa5}').contains(&c)
}

impl Seams {
    /// Whether `at` is a safe boundary strictly inside `text`.
    fn splits(self, text: &str, at: usize) -> bool {
        let Some((left, right)) = text.split_at_checked(at) else {
            return false;
        };
        match (self, left.chars().next_back(), right.chars().next()) {
            (Self::Words | Self::Lines, Some('\n'), _) => opens(right),
            (Self::Words, Some(before), Some(' ')) => !before.is_whitespace(),
            // An apostrophe can start a contraction, which belongs to the word.
            (Self::Words, Some(before), Some(after)) if after != '\'' => {
                is_word_char(before)
                    && (after.is_ascii_punctuation()
                        || ['\n', '。', '，', '、', '：', '；', '！', '？', '）'].contains(&after))
            }
            _ => false,
        }
    }

    /// The first safe boundary inside `text`.
    pub fn first(self, text: &str) -> Option<usize> {
        (1..text.len()).find(|&at| self.splits(text, at))
    }

    /// The last safe boundary inside `text`.
    pub fn last(self, text: &str) -> Option<usize> {
        (1..text.len()).rfind(|&at| self.splits(text, at))
    }

    /// A number of tokens that `text` has at least, found without the tokenizer. The search stops
    /// once that number is past `enough`.
    pub fn least_tokens(self, text: &str, enough: usize) -> usize {
        let (mut least, mut digits) = (1, 0);
        if self != Self::Words {
            return least;
        }
        for pair in text.as_bytes().windows(2) {
            let (before, after) = (pair[0], pair[1]);
            digits = if before.is_ascii_digit() {
                digits + 1
            } else {
                0
            };
            // A number takes no space into its token, and at most three digits.
            least += usize::from(match after {
                b' ' => before.is_ascii_graphic(),
                b'0'..=b'9' => before.is_ascii() && digits % 3 == 0,
                b'\'' => false,
                _ => {
                    before.is_ascii_alphanumeric()
                        && (after.is_ascii_punctuation() || after == b'\n')
                }
            });
            if least > enough {
                break;
            }
        }
        least
    }

    /// A passage's end is safe if it closes a word, since only a line break or nothing follows.
    fn closes(self, passage: &str) -> bool {
        self == Self::Words && passage.ends_with(is_word_char)
    }

    /// Where the text starts that can merge with the gap after a passage.
    pub(super) fn ending_start(self, passage: &str) -> usize {
        if self.closes(passage) {
            return passage.len();
        }
        self.last(passage).unwrap_or(0)
    }

    /// The end of a passage, from a safe boundary on, if that is short.
    pub fn ending(self, passage: &str) -> Option<&str> {
        let edge = &passage[passage.ceil_char_boundary(passage.len().saturating_sub(EDGE_BYTES))..];
        let start = self.ending_start(edge);
        let is_safe = start > 0 || (edge.len() == passage.len() && opens(passage));
        (is_safe && self != Self::Unknown).then(|| &edge[start..])
    }

    /// The start of a passage, up to a safe boundary, if that is short.
    pub fn beginning(self, passage: &str) -> Option<&str> {
        let edge = &passage[..passage.floor_char_boundary(EDGE_BYTES)];
        match self.first(edge) {
            Some(end) => Some(&edge[..end]),
            None => (edge.len() == passage.len() && self.closes(passage)).then_some(passage),
        }
    }
}
