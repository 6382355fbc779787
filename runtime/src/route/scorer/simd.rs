//! Sums and dot products, by the wide vector instructions that most x86-64 processors have.

/// Dot products of whole numbers work on this many at once, so a vector is padded to a multiple of it.
pub(super) const BLOCK: usize = 128;

/// Runs code that is inlined into `work` with those instructions. A sum of vectors then takes half
/// as many, which saves up to a tenth of a query's time.
#[inline]
pub(super) fn widely<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, which is all that the function asks.
        #[allow(unsafe_code)]
        return unsafe { avx2::run(work) };
    }
    work()
}

/// Gives `take` the dot product of `values` with each of these rows of a matrix of signed bytes.
///
/// The result is the same on every processor. By itself the compiler finds only 128-bit instructions,
/// which take 1.8 times as long, and with many tools this is the largest part of a query's time.
#[inline]
pub(super) fn dot_rows(
    values: &[i16],
    matrix: &[u8],
    rows: impl Iterator<Item = usize>,
    mut take: impl FnMut(usize, i32),
) {
    let rows = rows.map(|row| (row, &matrix[row * values.len()..][..values.len()]));
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, which is all that the function asks.
        #[allow(unsafe_code)]
        return unsafe { avx2::dot_rows(values, rows, take) };
    }
    for (row, bytes) in rows {
        let products = values
            .iter()
            .zip(bytes)
            .map(|(&a, &b)| i32::from(a) * i32::from(b as i8));
        take(row, products.fold(0, i32::wrapping_add));
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{
        __m256i, _mm256_add_epi32, _mm256_cvtepi8_epi16, _mm256_madd_epi16, _mm256_setzero_si256,
    };

    use bytemuck::cast;

    use super::BLOCK;

    #[target_feature(enable = "avx2")]
    pub fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[target_feature(enable = "avx2")]
    pub fn dot_rows<'a>(
        values: &[i16],
        rows: impl Iterator<Item = (usize, &'a [u8])>,
        mut take: impl FnMut(usize, i32),
    ) {
        for (row, bytes) in rows {
            let mut sums = _mm256_setzero_si256();
            let blocks = values.as_chunks::<BLOCK>().0.iter();
            for (values, bytes) in blocks.zip(bytes.as_chunks::<BLOCK>().0) {
                for (&a, &b) in (values.as_chunks::<16>().0.iter()).zip(bytes.as_chunks::<16>().0) {
                    let products = _mm256_madd_epi16(cast(a), _mm256_cvtepi8_epi16(cast(b)));
                    sums = _mm256_add_epi32(sums, products);
                }
            }
            take(
                row,
                cast::<__m256i, [i32; 8]>(sums)
                    .into_iter()
                    .fold(0, i32::wrapping_add),
            );
        }
    }
}
