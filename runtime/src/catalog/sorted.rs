//! Searches of tables that are sorted by name.
//!
//! The standard library's has no branches and calls `memcmp` at each step. On short names, that
//! took a quarter of a whole request.

/// How many rows `is_before` holds for, if those come first.
#[inline]
pub fn count_leading<T>(rows: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let (mut low, mut high) = (0, rows.len());
    while low < high {
        let middle = low.midpoint(high);
        match is_before(&rows[middle]) {
            true => low = middle + 1,
            false => high = middle,
        }
    }
    low
}

/// The first id that has this name.
#[inline]
pub fn find_name<'a, Id: Copy>(
    sorted: &[Id],
    name_of: impl Fn(Id) -> &'a str,
    name: &str,
) -> Option<Id> {
    let place = count_leading(sorted, |&id| name_of(id).bytes().lt(name.bytes()));
    sorted.get(place).copied().filter(|&id| name_of(id) == name)
}
