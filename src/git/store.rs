//! The folders and files of a repository's commits. Each is read once, however many commits share it.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::process::Stdio;
use std::rc::Rc;

use promptfold_build::{limits, read_bounded};

use super::batch::Batch;
use super::repository::Repository;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    File,
    Folder,
    Link,
    Submodule,
}

/// By name, what each entry is and the id of its object.
pub type Tree = BTreeMap<String, (Mode, String)>;

pub struct Store {
    repository: Repository,
    objects: Batch,
    /// Tells which object a file of the working tree would become.
    hasher: Batch,
    /// Runs the checkout filters that this commit asks for.
    filters: Option<(String, Batch)>,
    trees: HashMap<String, Rc<Tree>>,
    /// By object and path.
    files: HashMap<(String, String), Vec<u8>>,
}

impl Store {
    pub fn open(repository: Repository) -> io::Result<Self> {
        let start = |args| Batch::start(repository.git().args(args).stderr(Stdio::null()));
        Ok(Self {
            objects: start(["cat-file", "--batch"])?,
            hasher: start(["hash-object", "--stdin-paths"])?,
            repository,
            filters: None,
            trees: HashMap::new(),
            files: HashMap::new(),
        })
    }

    /// An object's bytes, as git keeps them.
    pub fn object(&mut self, name: &str) -> io::Result<Vec<u8>> {
        let header = self.objects.ask(name)?;
        let Some(Ok(size)) = header.split(' ').nth(2).map(str::parse::<u64>) else {
            return Err(io::Error::other(format!("git has no object {name}")));
        };
        let mut with_newline = self.objects.answers.by_ref().take(size + 1);
        let bytes = read_bounded(with_newline.by_ref().take(size))?;
        io::copy(&mut with_newline, &mut io::sink())?;
        Ok(bytes)
    }

    /// The tree with this id, or the root of this commit.
    pub fn tree(&mut self, id: &str) -> io::Result<Rc<Tree>> {
        if let Some(tree) = self.trees.get(id) {
            return Ok(tree.clone());
        }
        let bytes = self.object(&format!("{id}^{{tree}}"))?;
        let tree = parse_tree(&bytes, id.len() / 2);
        let tree = Rc::new(tree.ok_or_else(|| io::Error::other("a tree is damaged"))?);
        self.trees.insert(id.to_owned(), tree.clone());
        Ok(tree)
    }

    /// A file as a checkout of the commit would write it, after filters such as Git LFS.
    pub fn file(&mut self, commit: &str, path: &str, id: &str) -> io::Result<Vec<u8>> {
        let key = (id.to_owned(), path.to_owned());
        if let Some(bytes) = self.files.get(&key) {
            return Ok(bytes.clone());
        }
        // Git would misread such a path in a question.
        let bytes = if path.contains(char::is_control) || path.starts_with(['"', ' ']) {
            self.object(id)?
        } else if let Some(bytes) = self.unchanged(path, id)? {
            bytes
        } else {
            self.filtered(commit, path, id)?
        };
        Ok(self.files.entry(key).or_insert(bytes).clone())
    }

    /// The working tree's file, if it is that object. Filters need not give back what they were
    /// given, so only this makes sure that a clean tree shows no change.
    fn unchanged(&mut self, path: &str, id: &str) -> io::Result<Option<Vec<u8>>> {
        let on_disk = Some(self.repository.root.join(path)).filter(|path| path.is_file());
        match on_disk.and_then(|path| File::open(path).ok()) {
            Some(file) if self.hasher.ask(path)? == id => read_bounded(file).map(Some),
            _ => Ok(None),
        }
    }

    fn filtered(&mut self, commit: &str, path: &str, id: &str) -> io::Result<Vec<u8>> {
        let mut batch = match self.filters.take() {
            Some((source, batch)) if source == commit => batch,
            _ => {
                let mut git = self.repository.git();
                git.args(["cat-file", "--batch", "--filters"]);
                // Before 2.40, git ignores this and goes by today's attributes.
                Batch::start(git.env("GIT_ATTR_SOURCE", commit))?
            }
        };
        // The header gives the size before the filters. So a second question, for a name that no
        // object has, marks the end.
        let marker = format!("end-{:x}", RandomState::new().hash_one(id));
        let end = format!("\n{marker} missing\n");
        if batch.ask(&format!("{id} {path}\n{marker}"))? == format!("{id} missing") {
            return Err(io::Error::other(format!("git has no object {id}")));
        }
        let mut bytes = Vec::new();
        while !bytes.ends_with(end.as_bytes()) {
            if bytes.len() > limits::TOKENIZER_BYTES + end.len() {
                return Ok(bytes);
            }
            batch.read_line(&mut bytes, 1 << 20)?;
        }
        bytes.truncate(bytes.len() - end.len());
        self.filters = Some((commit.to_owned(), batch));
        Ok(bytes)
    }
}

/// An entry is its mode, a space, its name, a NUL and its id in binary.
fn parse_tree(mut bytes: &[u8], id_bytes: usize) -> Option<Tree> {
    let mut tree = Tree::new();
    while let Some(nul) = bytes.iter().position(|&byte| byte == 0) {
        let entry = String::from_utf8_lossy(&bytes[..nul]);
        let (mode, name) = entry.split_once(' ')?;
        let mode = match mode.trim_start_matches('0') {
            "40000" => Mode::Folder,
            "120000" => Mode::Link,
            "160000" => Mode::Submodule,
            _ => Mode::File,
        };
        let (id, rest) = bytes[nul + 1..].split_at_checked(id_bytes)?;
        let id = id.iter().map(|byte| format!("{byte:02x}")).collect();
        tree.insert(name.to_owned(), (mode, id));
        bytes = rest;
    }
    Some(tree)
}
