//! NFC from the library's tables. Its own iterator would link 67 KB more of them, and can allocate.

use unicode_normalization::char::{canonical_combining_class, compose, decompose_canonical};

/// Above Unicode's stream-safe limit on the marks of one letter. It keeps the time linear.
const MOST_PARTS: usize = 32;

/// Gives `emit` a few characters with their marks in order, and joined where Unicode has the whole.
pub(super) fn nfc(chars: &mut dyn Iterator<Item = char>, emit: &mut dyn FnMut(char)) {
    let (mut parts, mut length) = ([(0, '\0'); MOST_PARTS], 0);
    for c in chars {
        decompose_canonical(c, |part| {
            if length == MOST_PARTS {
                join(&mut parts[..std::mem::take(&mut length)], emit);
            }
            let (class, mut at) = (canonical_combining_class(part), length);
            while class != 0 && at > 0 && parts[at - 1].0 > class {
                parts[at] = parts[at - 1];
                at -= 1;
            }
            parts[at] = (class, part);
            length += 1;
        });
    }
    join(&mut parts[..length], emit);
}

/// Takes characters with their combining classes, of which a letter's is 0.
fn join(parts: &mut [(u8, char)], emit: &mut dyn FnMut(char)) {
    let (mut kept, mut letter) = (0, None);
    for next in 0..parts.len() {
        let (class, c) = parts[next];
        // A mark that did not join blocks the later ones of its class.
        let open = letter.filter(|&at| at + 1 == kept || parts[kept - 1].0 < class);
        match open.and_then(|at: usize| Some((at, compose(parts[at].1, c)?))) {
            Some((at, whole)) => parts[at].1 = whole,
            None => {
                letter = (class == 0).then_some(kept).or(letter);
                parts[kept] = (class, c);
                kept += 1;
            }
        }
    }
    parts[..kept].iter().for_each(|part| emit(part.1));
}
