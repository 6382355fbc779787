//! The questions about commits that are put to git.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, anyhow};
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

/// A working tree. Paths are relative to its root.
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
    Ok(text_of(&output))
}

fn text_of(output: &Output) -> Result<String, String> {
    let text = |bytes| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches('\n')
            .to_owned()
    };
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(text(&output.stderr).replace('\n', " ")),
    }
}

impl Repository {
    pub(super) fn git(&self) -> Command {
        git_in(&self.root)
    }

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
            let id = answer(self.git().args(["rev-parse", "--verify", "--quiet", name]))?;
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
        paths: &BTreeSet<PathBuf>,
        limit: u32,
    ) -> anyhow::Result<Vec<Commit>> {
        let mut git = self.git();
        git.args(["--literal-pathspecs", "rev-list", "--first-parent"])
            .args(["--encoding=UTF-8", "--format=%H%x00%h%x00%cs%x00%s"])
            .args([&format!("--max-count={limit}"), "--stdin"]);
        // A folder stands for all that is in it. Thousands of paths would not fit a command line.
        let mut paths = Vec::from_iter(paths);
        paths.dedup_by(|path, folder| path.starts_with(folder));
        let lines = paths.iter().map(|path| Path::new(".").join(path));
        let lines = lines.map(|path| format!("{}\n", path.display()));
        let git = git.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = git.stderr(Stdio::piped()).spawn()?;
        if let Some(stdin) = &mut git.stdin {
            // If git has stopped, its complaint says more than the broken pipe.
            let _ = write!(stdin, "{id}\n--\n{}", lines.collect::<String>());
        }
        let log = text_of(&git.wait_with_output()?)
            .map_err(|cause| anyhow!("cannot read the git log: {cause}"))?;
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

    /// Whether the commit names a parent, even one that a shallow clone lacks.
    pub fn has_parent(&self, id: &str) -> anyhow::Result<bool> {
        let commit = answer(self.git().args(["cat-file", "commit", id]))?.unwrap_or_default();
        let mut header = commit.lines().take_while(|line| !line.is_empty());
        Ok(header.any(|line| line.starts_with("parent ")))
    }

    /// The files and the whole folders that are there today, and that git ignores.
    pub fn ignored(&self) -> BTreeSet<PathBuf> {
        let mut git = self.git();
        git.args(["ls-files", "-z", "--others", "--ignored"]);
        let paths = answer(git.args(["--exclude-standard", "--directory"]));
        let paths = paths.ok().and_then(Result::ok).unwrap_or_default();
        paths.split_terminator('\0').map(PathBuf::from).collect()
    }
}
