//! Reads Agent Skills, and other Markdown files that may have front matter.

mod document;
mod folder;
mod front_matter;
mod tree;
mod yaml;

pub use document::{Document, FILE_BYTES, Skill, decode};
pub use folder::{DEPTH, FoundSkill, Problem, SkillFolder};
pub use front_matter::front_matter_lines;
pub use tree::{Disk, FileTree};
