//! Reads Agent Skills, and other Markdown files that may have front matter.

mod document;
mod folder;
mod front_matter;
mod tree;
mod yaml;

pub use document::{Document, FILE_BYTES, Skill};
pub use folder::{DEPTH, ENTRIES, FoundSkill, Problem, SKILLS, SkillFolder, TOTAL_BYTES};
pub use front_matter::front_matter_lines;
pub use tree::{Disk, FileTree};
