//! A sentence-transformers model, run by `candle`.

use std::fmt;
use std::path::Path;

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use serde::Deserialize;
use serde_json::Value;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use super::encoder::{Encoder, EncoderError};
use crate::error::Error;

/// What a text is cut to, in tokens. Its start says what it is about, and time grows with the rest.
const MOST_TOKENS: usize = 128;

/// An [`Encoder`] that runs a BERT model of sentence-transformers on the CPU.
///
/// ```no_run
/// # let compiled = promptfold_build::Compiled::load("../prompts/assistant.toml")?;
/// # let prompt = compiled.prompt();
/// let encoder = promptfold::SentenceTransformer::open("models/all-MiniLM-L6-v2")?;
/// let prompt = prompt.extend().encoder(encoder).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SentenceTransformer {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    model: BertModel,
    pools_first_token: bool,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    kind: String,
}

impl SentenceTransformer {
    /// Loads a folder as the Hugging Face hub serves it: `config.json`, `tokenizer.json`,
    /// `model.safetensors` and, if it has them, `modules.json` and the pooling's configuration.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the model is of another kind.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        Self::load(folder).map_err(|cause| Error::Encoder {
            message: format!("`{}`: {cause}", folder.display()),
        })
    }

    fn load(folder: &Path) -> Result<Self, EncoderError> {
        if !folder.is_dir() {
            return Err("there is no such folder".into());
        }
        let config: Config = read(folder, "config.json", |bytes| {
            let config: Value = serde_json::from_slice(&bytes)?;
            match config["model_type"].as_str() {
                Some("bert") => Ok(serde_json::from_value(config)?),
                _ => Err(format!("`model_type` is {}, not \"bert\"", config["model_type"]).into()),
            }
        })?;
        if config.num_attention_heads == 0 {
            return Err("config.json: the model has no attention heads".into());
        }
        let mut truncation = TruncationParams::default();
        truncation.max_length = MOST_TOKENS.min(config.max_position_embeddings);
        Ok(Self {
            pools_first_token: pools_first_token(folder)?,
            tokenizer: read(folder, "tokenizer.json", |bytes| {
                tokenizers::from_bytes(&bytes)
            })?,
            options: EncodeOptions::default()
                .without_padding()
                .with_truncation(truncation),
            model: read(folder, "model.safetensors", |bytes| {
                let weights =
                    VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)?;
                Ok(BertModel::load(weights, &config)?)
            })?,
        })
    }
}

impl Encoder for SentenceTransformer {
    fn encode(&self, text: &str) -> Result<Vec<f32>, EncoderError> {
        let mut tokens = Vec::new();
        self.tokenizer
            .encode_into(text, &self.options, &mut tokens)?;
        let ids =
            Tensor::from_iter(tokens.iter().map(|token| token.id()), &Device::Cpu)?.unsqueeze(0)?;
        let states = self.model.forward(&ids, &ids.zeros_like()?, None)?.i(0)?;
        let pooled = if self.pools_first_token {
            states.i(0)
        } else {
            states.mean(0)
        };
        Ok(pooled?.to_vec1()?)
    }
}

impl fmt::Debug for SentenceTransformer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SentenceTransformer")
    }
}

/// Parses a file, and names it in any error.
fn read<T>(
    folder: &Path,
    name: &str,
    parse: impl FnOnce(Vec<u8>) -> Result<T, EncoderError>,
) -> Result<T, EncoderError> {
    let parsed = std::fs::read(folder.join(name))
        .map_err(Into::into)
        .and_then(parse);
    parsed.map_err(|cause| format!("{name}: {cause}").into())
}

/// Whether the embedding is the state of the first token. Otherwise it is the mean of all.
fn pools_first_token(folder: &Path) -> Result<bool, EncoderError> {
    let mut modules: Vec<Module> = Vec::new();
    if folder.join("modules.json").exists() {
        modules = read(folder, "modules.json", |bytes| {
            Ok(serde_json::from_slice(&bytes)?)
        })?;
    }
    let mut pooling = Value::Null;
    for Module { path, kind } in modules {
        let config = format!("{path}/config.json");
        match kind.rsplit('.').next() {
            Some("Pooling") if folder.join(&config).exists() => {
                pooling = read(folder, &config, |bytes| Ok(serde_json::from_slice(&bytes)?))?;
            }
            Some("Transformer" | "Pooling" | "Normalize") => {}
            _ => return Err(format!("modules.json: `{kind}` is not supported").into()),
        }
    }
    let is = |mode: &str, key: &str| pooling["pooling_mode"] == mode || pooling[key] == true;
    let is_first = is("cls", "pooling_mode_cls_token");
    if is_first || pooling.is_null() || is("mean", "pooling_mode_mean_tokens") {
        return Ok(is_first);
    }
    Err("only pooling by the mean or by the first token is supported".into())
}
