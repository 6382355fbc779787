//! A sort that takes little code, for the path of a request.
//!
//! The standard library's adds 6 to 22 KB to a host for each type that it sorts, which was a seventh
//! of the smallest host's growth. Most lists here are short, or in order already.

/// Sorts in place and not stably, by Shell's method with Knuth's gaps.
#[inline]
pub fn sort_by_key<T, K: Ord>(list: &mut [T], key: impl Fn(&T) -> K) {
    let mut gap = 1;
    while gap < list.len() / 9 {
        gap = 3 * gap + 1;
    }
    while gap > 0 {
        for mut at in gap..list.len() {
            while at >= gap && key(&list[at]) < key(&list[at - gap]) {
                list.swap(at - gap, at);
                at -= gap;
            }
        }
        gap /= 3;
    }
}
