//! A `tokenizer.json`, through the `tokenizers` crate.

use std::sync::OnceLock;

use tokenizers::{EncodeOptions, Tokenizer};

use super::counter::Counter;

pub struct Json {
    file: &'static [u8],
    loaded: OnceLock<Option<Tokenizer>>,
}

impl Json {
    /// For generated code, which embeds the very file that the build loaded and tried.
    pub const fn lazy(file: &'static [u8]) -> Self {
        Self {
            file,
            loaded: OnceLock::new(),
        }
    }

    /// Loads the file now, and refuses a tokenizer that fails on characters that it has not seen.
    pub fn load(file: &[u8]) -> Result<Self, String> {
        let tokenizer = parse(file).map_err(|error| error.to_string())?;
        count(&tokenizer, "\u{10fffd} \u{1}ꙮ").map_err(|error| error.to_string())?;
        Ok(Self {
            file: &[],
            loaded: OnceLock::from(Some(tokenizer)),
        })
    }
}

fn parse(file: &[u8]) -> tokenizers::Result<Tokenizer> {
    tokenizers::from_bytes(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file))
}

fn count(tokenizer: &Tokenizer, text: &str) -> tokenizers::Result<usize> {
    let options = EncodeOptions::no_specials()
        .with_encode_special_tokens(true)
        .without_padding()
        .without_truncation();
    let mut tokens = Vec::new();
    tokenizer.encode_into(text, &options, &mut tokens)?;
    Ok(tokens.len())
}

impl Counter for Json {
    fn count(&self, text: &str) -> usize {
        let load = || parse(self.file).ok();
        let tokenizer = self.loaded.get_or_init(load).as_ref();
        // If the tokenizer gives up on a text, its length errs on the side of the budget.
        let counted = tokenizer.and_then(|tokenizer| count(tokenizer, text).ok());
        counted.unwrap_or(text.len())
    }
}

impl std::fmt::Debug for Json {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Json")
    }
}
