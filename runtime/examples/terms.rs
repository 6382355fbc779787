//! Prints the keys of the terms in each line of stdin, so that the script that makes the vectors
//! cuts text exactly as the router does. Each word gives two: its own, then its pair's or 0.

use std::io::{self, BufWriter, Write};

use promptfold::private::{Words, for_each_term};

fn main() -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let (words, mut keys) = (Words::new(&line?), Vec::new());
        for_each_term(&words, 0..words.len(), |terms| {
            keys.extend([terms.word, terms.pair.unwrap_or_default()].map(|key| key.0.to_string()));
        });
        writeln!(out, "{}", keys.join(" "))?;
    }
    out.flush()
}
