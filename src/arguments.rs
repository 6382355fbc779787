//! Reading the values of options, and of stdin.

use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::Context;
use clap::error::ErrorKind;
use encoding_rs_io::DecodeReaderBytesBuilder;
use promptfold::limits;
use promptfold_build::printable;

use crate::output::Out;

/// Wrong usage that the parser cannot see, as it involves a global option.
pub fn wrong_usage(message: &str) -> clap::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n"))
}

/// Parses a number that is finite and not negative.
pub fn amount(text: &str) -> Result<f64, String> {
    let number = text
        .parse()
        .ok()
        .filter(|n: &f64| n.is_finite() && *n >= 0.0);
    number.ok_or_else(|| "expected a number from 0".to_owned())
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("expected a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// Answers the query, or if there is none, each line of stdin.
pub fn answer_queries(
    query: Option<&str>,
    out: &mut Out,
    answer: impl Fn(&str, &mut Out) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    if let Some(query) = query {
        return answer(query, out);
    }
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(io::stdin());
    let (mut input, mut line) = (BufReader::new(decoded), String::new());
    for number in 1_u64.. {
        line.clear();
        let place = || format!("line {number} of stdin");
        // Enough to see that a line is too long, without holding all of it.
        let mut limited = input.by_ref().take(limits::QUERY_BYTES as u64 + 3);
        if out.is_closed || limited.read_line(&mut line).with_context(place)? == 0 {
            break;
        }
        let query = line.trim_end_matches('\n').trim_end_matches('\r');
        if !out.is_json {
            writeln!(
                out,
                "{}query: {}",
                if number > 1 { "\n" } else { "" },
                printable(query)
            )?;
        }
        answer(query, out).with_context(place)?;
        // Whoever is typing, or waiting at the other end of a pipe, gets the answer now.
        if input.buffer().is_empty() {
            out.flush()?;
        }
    }
    Ok(())
}
