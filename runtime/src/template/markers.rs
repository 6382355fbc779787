//! Writes markers into a template, and reads them back from what the engine printed.

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};

use memchr::memmem;

use crate::catalog::id::{UnitId, VariableId};
use crate::catalog::template::Meaning;

/// What starts each marker of one rendering. It is random, so that no value can hold a marker, and has
/// no letters or blanks, so that it passes through filters such as `upper` and `trim`.
pub struct Key(String);

/// The engine's output without the markers.
#[derive(Default)]
pub struct Marked {
    pub text: String,
    /// Each offset from which the text has another owner. It starts in the core.
    pub owners: Vec<(usize, UnitId)>,
    /// The offset of each placeholder.
    pub variables: Vec<(usize, VariableId)>,
}

impl Key {
    pub fn new() -> Self {
        Self(format!("\0{}", RandomState::new().hash_one(()) >> 4))
    }

    pub fn write(&self, meaning: Meaning, out: &mut String) {
        out.push_str(&self.0);
        _ = match meaning {
            Meaning::Open(unit) => write!(out, "+{}\0", unit.0),
            Meaning::Close => out.write_str("-\0"),
            Meaning::Variable(variable) => write!(out, "${}\0", variable.0),
        };
    }

    /// `None` if the template has damaged a marker, or has left one without its partner.
    pub fn read(&self, output: &str) -> Option<Marked> {
        let mut marked = Marked {
            text: String::with_capacity(output.len()),
            ..Marked::default()
        };
        let (mut open, mut copied) = (Vec::new(), 0);
        for start in memmem::find_iter(output.as_bytes(), &self.0) {
            marked.text.push_str(output.get(copied..start)?);
            let rest = &output[start + self.0.len()..];
            let length = rest.bytes().position(|byte| byte == 0)?;
            copied = output.len() - rest.len() + length + 1;
            match rest[..length].split_at_checked(1)? {
                ("+", unit) => open.push(UnitId(unit.parse().ok()?)),
                ("-", "") => _ = open.pop()?,
                ("$", id) => {
                    (marked.variables).push((marked.text.len(), VariableId(id.parse().ok()?)))
                }
                _ => return None,
            }
            let owner = open.last().copied().unwrap_or(UnitId::CORE);
            marked.owners.push((marked.text.len(), owner));
        }
        marked.text.push_str(&output[copied..]);
        open.is_empty().then_some(marked)
    }
}
