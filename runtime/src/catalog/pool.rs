//! Where generated code keeps its texts.

/// The texts as an array in a `static`. A string literal would do, but each `const` that points into
/// a literal can bring its own copy of the whole literal into the binary.
pub struct Pool<const N: usize>([u8; N]);

impl<const N: usize> Pool<N> {
    /// Runs at compile time, where a wrong length is a compile error.
    pub const fn new(text: &str) -> Self {
        match text.as_bytes().split_first_chunk() {
            Some((bytes, [])) => Self(*bytes),
            _ => panic!("the pool's length is wrong"),
        }
    }

    #[allow(unsafe_code)]
    pub const fn slice(&self, start: usize, end: usize) -> &str {
        // SAFETY: `new` copied a whole `str`, and nothing else can write the bytes.
        // The checked conversion is too slow at compile time: see docs/architecture.md.
        let text = unsafe { std::str::from_utf8_unchecked(&self.0) };
        text.split_at(end).0.split_at(start).1
    }
}
