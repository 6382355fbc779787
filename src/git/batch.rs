//! A git process that answers many questions. Starting one for each file would take most of the time.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Batch {
    child: Child,
    pub answers: BufReader<ChildStdout>,
}

impl Batch {
    pub fn start(git: &mut Command) -> io::Result<Self> {
        let git = git.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = git.env("GIT_FLUSH", "1").spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { child, answers })
    }

    /// Gives the first line of the answer.
    pub fn ask(&mut self, question: &str) -> io::Result<String> {
        let stdin = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(format!("{question}\n").as_bytes())?;
        let mut line = Vec::new();
        self.read_line(&mut line, u64::MAX)?;
        Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
    }

    /// Appends a line, or its first `most` bytes.
    pub fn read_line(&mut self, bytes: &mut Vec<u8>, most: u64) -> io::Result<()> {
        match self.answers.by_ref().take(most).read_until(b'\n', bytes)? {
            0 => Err(io::Error::other("git stopped")),
            _ => Ok(()),
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // Git ends at the end of its input, unless it is waiting to write the rest of an answer.
        drop(self.child.stdin.take());
        let _ = io::copy(&mut self.answers, &mut io::sink());
        let _ = self.child.wait();
    }
}
