//! The compiled form of a set of patterns. The compiler is trusted to keep every number in range.
//!
//! A *stream* says for each position in the text whether something holds there. The first streams
//! are the [`Neighbor`]s, the next are the assertions, and the rest are character classes or belong
//! to a [`Step::Repeat`].

use std::borrow::Cow;

/// A pattern's place in the list that its set was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PatternId(pub u32);

/// Patterns that are searched for together.
#[derive(Clone, Debug, Default)]
pub struct PatternSet {
    /// All patterns as one sequence, in which those that start alike share their first steps.
    pub steps: Cow<'static, [Step]>,
    /// How many streams there are.
    pub streams: u32,
    /// For each assertion, such as `\b`, the [`Neighbor::pair`]s between which it holds.
    pub assertions: Cow<'static, [u64]>,
    /// The first character of each range that no stream tells apart. Each ASCII character is one.
    pub range_starts: Cow<'static, [u32]>,
    /// For each range, where its list starts in `stream_lists`.
    pub range_lists: Cow<'static, [u32]>,
    /// Lists of the streams that a character is in, each after its length.
    pub stream_lists: Cow<'static, [u32]>,
}

impl PatternSet {
    /// The streams that a character is in.
    #[inline]
    pub(super) fn streams_of(&self, c: char) -> &[u32] {
        let range = match c.is_ascii() {
            true => c as usize,
            false => {
                self.range_starts
                    .partition_point(|&start| start <= c as u32)
                    - 1
            }
        };
        let list = &self.stream_lists[self.range_lists[range] as usize..];
        &list[1..=list[0] as usize]
    }
}

/// Takes the positions that partial matches have reached, and gives those that they reach next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// One character of a stream.
    One(u32),
    /// Characters of a stream, from none to this many, or to [`UNBOUNDED`].
    Run(u32, u32),
    /// Goes on only where a stream holds.
    Assert(u32),
    /// Any of the [`Step::Branch`]es in this many following steps.
    Either(u32),
    /// This many following steps are one choice.
    Branch(u32),
    /// With a stream for the positions that it has tried, repeats this many following steps any
    /// number of times.
    Repeat(u32, u32),
    /// A pattern ends here, for one form of the text or both.
    Match(PatternId, Form),
}

/// The length of a [`Step::Run`] that has no limit.
pub const UNBOUNDED: u32 = u32::MAX;

/// A form of the text. A pattern that has a full-width comma needs a plain one for the tidied text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// As it came.
    Typed,
    /// After [`tidy_into`](crate::text::normalize::tidy_into).
    Tidied,
    /// The two are the same.
    Both,
}

/// All that an assertion can tell about the character on one side of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbor {
    /// There is none: the text starts or ends.
    Edge,
    /// `\n`.
    LineFeed,
    /// `\r`.
    Return,
    /// A word character in ASCII.
    AsciiWord,
    /// Any other of a script that puts spaces between words.
    SpacedWord,
    /// One of a script that does not.
    UnspacedWord,
    /// Anything else.
    Other,
}

impl Neighbor {
    /// In the order of their streams.
    pub const ALL: [Self; 7] = [
        Self::Edge,
        Self::LineFeed,
        Self::Return,
        Self::AsciiWord,
        Self::SpacedWord,
        Self::UnspacedWord,
        Self::Other,
    ];

    /// The bit for a position with these two on its sides.
    pub const fn pair(before: Self, after: Self) -> u64 {
        1 << (before as usize * Self::ALL.len() + after as usize)
    }
}
