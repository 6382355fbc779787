//! The few questions that are put to the `git` program.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, anyhow};
use promptfold_build::read_bounded;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Commit {
    #[serde(rename = "commit")]
    pub id: String,
    #[serde(skip)]
    pub short_id: String,
    pub date: String,
    pub subject: String,
}

/// What a commit holds at a path.
pub enum Entry {
    File(Vec<u8>),
    /// With the id of its tree.
    Folder(String),
    LinkOutOfRepository,
    Missing,
}

/// A working tree. Paths are relative to its root, with `/` between names.
pub struct Repository {
    pub root: PathBuf,
}

fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).stdin(Stdio::null());
    // Hooks set these, and git would then take `folder` for the root.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git.env_remove("GIT_INDEX_FILE");
    git
}

/// Git's stdout, or its complaint.
fn answer(git: &mut Command) -> anyhow::Result<Result<String, String>> {
    let output = git.output().context("cannot run git; is it installed?")?;
    let text = |bytes| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches('\n')
            .to_owned()
    };
    Ok(match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(text(&output.stderr).replace('\n', " ")),
    })
}

impl Repository {
    /// The repository that holds this file, and the file's path in it.
    pub fn holding(file: &Path) -> anyhow::Result<(Self, PathBuf)> {
        let name = file.file_name().filter(|_| !file.is_dir());
        let name = name.with_context(|| format!("{} is not a file", file.display()))?;
        let folder = file.parent().filter(|path| !path.as_os_str().is_empty());
        let ask = |question| {
            let mut git = git_in(folder.unwrap_or(Path::new(".")));
            answer(git.args(["rev-parse", question]))?.map_err(|cause| {
                anyhow!(
                    "cannot find a git repository for {}: {cause}",
                    file.display()
                )
            })
        };
        let root = ask("--show-toplevel")?.into();
        Ok((Self { root }, Path::new(&ask("--show-prefix")?).join(name)))
    }

    /// The id of the commit that a revision names, if it names one.
    pub fn resolve(&self, revision: &str) -> anyhow::Result<Option<String>> {
        let verify = |name: &str| -> anyhow::Result<Option<String>> {
            let id = answer(git_in(&self.root).args(["rev-parse", "--verify", "--quiet", name]))?;
            Ok(id
                .ok()
                .filter(|id| id.bytes().all(|b| b.is_ascii_hexdigit())))
        };
        // Git would take it for an option.
        if revision.starts_with('-') {
            return Ok(None);
        }
        // Two steps, since `:/text` would take the suffix for more text to search for.
        verify(revision)?.map_or(Ok(None), |id| verify(&format!("{id}^{{commit}}")))
    }

    /// The latest commits up to `id` that changed one of `paths`, or any commits if there are none.
    /// Only first parents are followed, so each commit is the state that came after the next.
    pub fn log(
        &self,
        id: &str,
        paths: &BTreeSet<String>,
        limit: u32,
    ) -> anyhow::Result<Vec<Commit>> {
        let mut git = git_in(&self.root);
        git.args(["--literal-pathspecs", "rev-list", "--first-parent"])
            .args(["--encoding=UTF-8", "--format=%H%x00%h%x00%cs%x00%s"])
            .args([&format!("--max-count={limit}"), id, "--"])
            .args(paths);
        let log = answer(&mut git)?.map_err(|cause| anyhow!("cannot read the git log: {cause}"))?;
        let commits = log.lines().filter_map(|line| {
            let mut fields = line.splitn(4, '\0').map(str::to_owned);
            Some(Commit {
                id: fields.next()?,
                short_id: fields.next()?,
                date: fields.next()?,
                subject: fields.next()?,
            })
        });
        Ok(commits.collect())
    }

    /// Follows symbolic links as they were in that commit.
    pub fn entry(&self, id: &str, path: &str) -> anyhow::Result<Entry> {
        // It would end the question early.
        if path.contains(['\n', '\0']) {
            return Ok(Entry::Missing);
        }
        let mut git = git_in(&self.root)
            .args([
                "cat-file",
                "--batch=%(objecttype) %(objectsize) %(objectname)",
                "--follow-symlinks",
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let asked = git
            .stdin
            .take()
            .map(|mut stdin| writeln!(stdin, "{id}:{path}"));
        let entry = git
            .stdout
            .take()
            .map(|stdout| read_entry(BufReader::new(stdout)));
        git.wait()?;
        let entry = entry
            .and_then(Result::ok)
            .filter(|_| matches!(asked, Some(Ok(()))));
        entry.with_context(|| format!("git cannot read {path} at {id}"))
    }

    /// The names in a tree.
    pub fn names(&self, tree: &str) -> anyhow::Result<Vec<String>> {
        let names = answer(git_in(&self.root).args(["ls-tree", "--name-only", "-z", tree]))?;
        let names = names.map_err(|cause| anyhow!("git cannot list a folder: {cause}"))?;
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn ignores(&self, path: &str) -> anyhow::Result<bool> {
        let mut git = git_in(&self.root);
        Ok(answer(git.args(["check-ignore", "--quiet", "--", &format!("./{path}")]))?.is_ok())
    }
}

fn read_entry(mut reply: impl BufRead) -> io::Result<Entry> {
    let mut header = String::new();
    if reply.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let (kind, rest) = header.trim_end().split_once(' ').unwrap_or_default();
    let (size, id) = rest.split_once(' ').unwrap_or_default();
    Ok(match (kind, size.parse()) {
        ("blob", Ok(size)) => Entry::File(read_bounded(reply.take(size))?),
        ("tree", Ok(_)) => Entry::Folder(id.to_owned()),
        ("symlink", _) => Entry::LinkOutOfRepository,
        _ => Entry::Missing,
    })
}
