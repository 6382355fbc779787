//! Finds the skills under a folder.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::document::{FILE_BYTES, Skill};
use super::tree::FileTree;

/// Folders between the one that is searched and a skill's.
pub const DEPTH: usize = 16;
/// Skills under one folder.
const SKILLS: usize = 10_000;
/// Bytes in all their `SKILL.md` files.
const TOTAL_BYTES: usize = 128 << 20;
/// Files and folders that one search looks at.
const ENTRIES: usize = 200_000;

/// Tools keep other people's files in these.
const SKIPPED: [&str; 2] = [".git", "node_modules"];

/// The skills under a folder.
#[derive(Clone, Debug, Default)]
pub struct SkillFolder {
    /// Sorted by path. No two have one name.
    pub skills: Vec<FoundSkill>,
    /// What was left out, and why.
    pub problems: Vec<Problem>,
}

/// A skill, and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundSkill {
    /// What its `SKILL.md` holds.
    pub skill: Skill,
    /// That file, by way of the folder that was searched.
    pub file: PathBuf,
    /// Whether its folder has anything else that is not hidden, such as scripts.
    pub has_other_files: bool,
}

/// A file or folder that was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Which one.
    pub path: PathBuf,
    /// The cause, on one line.
    pub message: String,
}

impl SkillFolder {
    /// Reads each folder that has a `SKILL.md`, in any letter case: this one, or those under it.
    /// Symbolic links are followed, and a skill's own folders are not searched.
    pub fn read(tree: &dyn FileTree, folder: &Path) -> Self {
        let mut search = Search::default();
        search.visit(tree, folder);
        search.found
    }
}

#[derive(Default)]
struct Search {
    found: SkillFolder,
    names: HashSet<String>,
    /// The real paths of the folders that are being searched, and of all so far.
    open: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    entries: usize,
    bytes: usize,
    is_over_limit: bool,
}

impl Search {
    fn visit(&mut self, tree: &dyn FileTree, folder: &Path) {
        if let Err(error) = self.search(tree, folder) {
            self.report(folder, &error);
        }
    }

    fn search(&mut self, tree: &dyn FileTree, folder: &Path) -> io::Result<()> {
        let mut names = match tree.list(folder, ENTRIES + 1)? {
            Some(names) => names,
            None if self.open.is_empty() => return Err(io::Error::other("it is not a folder")),
            None => return Ok(()),
        };
        self.entries += names.len();
        self.check(self.entries, ENTRIES, "files and folders")?;
        let real = tree.real_path(folder)?;
        if self.open.iter().any(|open| open.starts_with(&real)) {
            return Err(io::Error::other(
                "this link is a loop: it leads to a folder that holds it",
            ));
        } else if self.open.len() > DEPTH {
            return Err(io::Error::other(format!(
                "it is nested over the limit of {DEPTH} folders"
            )));
        } else if !self.seen.insert(real.clone()) {
            return Ok(());
        }
        names.sort();
        // Capitals sort first, so `SKILL.md` wins over `skill.md`.
        if let Some(name) = names
            .iter()
            .find(|name| name.eq_ignore_ascii_case("SKILL.md"))
        {
            let is_other =
                |other: &OsString| other != name && !other.as_encoded_bytes().starts_with(b".");
            let (file, has_other_files) = (folder.join(name), names.iter().any(is_other));
            let own_name = folder.file_name().or(real.file_name()).unwrap_or_default();
            match self.read_skill(tree, &file, &own_name.to_string_lossy()) {
                Ok(skill) => self.found.skills.push(FoundSkill {
                    skill,
                    file,
                    has_other_files,
                }),
                Err(error) => self.report(&file, &error),
            }
            return Ok(());
        }
        self.open.push(real);
        for name in names
            .iter()
            .filter(|name| !SKIPPED.iter().any(|it| name == it))
        {
            if !self.is_over_limit {
                self.visit(tree, &folder.join(name));
            }
        }
        self.open.pop();
        Ok(())
    }

    fn read_skill(&mut self, tree: &dyn FileTree, file: &Path, folder: &str) -> io::Result<Skill> {
        self.check(self.found.skills.len() + 1, SKILLS, "skills")?;
        let bytes = tree.read(file, FILE_BYTES + 1)?;
        self.bytes += bytes.len();
        self.check(self.bytes, TOTAL_BYTES, "bytes")?;
        let skill = Skill::parse(&bytes, folder).map_err(io::Error::other)?;
        if !self.names.insert(skill.name.clone()) {
            return Err(io::Error::other(format!(
                "an earlier skill has the name `{}`",
                skill.name.escape_debug()
            )));
        }
        Ok(skill)
    }

    /// Ends the search if a count is over its limit.
    fn check(&mut self, count: usize, limit: usize, what: &str) -> io::Result<()> {
        if count > limit {
            self.is_over_limit = true;
            return Err(io::Error::other(format!(
                "the search stops here, at the limit of {limit} {what}"
            )));
        }
        Ok(())
    }

    fn report(&mut self, path: &Path, error: &io::Error) {
        let (path, message) = (path.to_owned(), error.to_string());
        self.found.problems.push(Problem { path, message });
    }
}
