//! Lets the compiler use the wider vector instructions that most x86-64 processors have.

/// Runs `work`, which must be inlined to gain. The result is the same either way.
///
/// With AVX2, scoring a class takes half the time, and it is most of a query's.
#[inline]
pub(crate) fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has AVX2, which is all that the function asks.
        #[allow(unsafe_code)]
        return unsafe { with_avx2(work) };
    }
    work()
}
