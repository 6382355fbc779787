//! The hash by which saved conversations know a text.

/// XXH64. Saved conversations hold these values, so the function must never change.
pub fn digest(text: impl AsRef<[u8]>) -> u64 {
    twox_hash::XxHash64::oneshot(0, text.as_ref())
}
