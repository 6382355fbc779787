//! A sort that takes little code, for the path of a request.
//!
//! The standard library's adds 6 to 22 KB to a host for each type that it sorts, which was a seventh
//! of the smallest host's growth. Most lists here are short, or in order already.

/// Up to this length, insertion is the fastest.
const SHORT: usize = 24;

/// Sorts in place, and not stably.
#[inline]
pub fn sort_by_key<T, K: Ord>(list: &mut [T], key: impl Fn(&T) -> K) {
    if list.len() > SHORT {
        return heapsort(list, key);
    }
    for mut at in 1..list.len() {
        while at > 0 && key(&list[at]) < key(&list[at - 1]) {
            list.swap(at - 1, at);
            at -= 1;
        }
    }
}

#[inline(never)]
fn heapsort<T, K: Ord>(list: &mut [T], key: impl Fn(&T) -> K) {
    if list.is_sorted_by_key(&key) {
        return;
    }
    // The first steps build the heap, and each later one takes its root to the end.
    for step in (0..list.len() + list.len() / 2).rev() {
        let (mut parent, end) = (step.saturating_sub(list.len()), step.min(list.len()));
        if step < list.len() {
            list.swap(0, step);
        }
        while 2 * parent + 1 < end {
            let mut child = 2 * parent + 1;
            child += usize::from(child + 1 < end && key(&list[child]) < key(&list[child + 1]));
            if key(&list[parent]) >= key(&list[child]) {
                break;
            }
            list.swap(parent, child);
            parent = child;
        }
    }
}
