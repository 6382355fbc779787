//! A published model, which `.ci/encoder` downloads, and folders that are no model.

use std::fs;
use std::path::{Path, PathBuf};

use promptfold::{Encoder, SentenceTransformer};

fn model() -> PathBuf {
    let folder = std::env::var_os("PROMPTFOLD_ENCODER");
    folder
        .expect("the folder of paraphrase-multilingual-MiniLM-L12-v2")
        .into()
}

fn fault(folder: &Path) -> String {
    SentenceTransformer::open(folder).unwrap_err().to_string()
}

#[test]
#[ignore = "needs a downloaded model"]
fn it_embeds_as_sentence_transformers_does_and_routes_other_languages() {
    let encoder = SentenceTransformer::open(model()).unwrap();
    let embedding = encoder.encode("Regnet es morgen? 明天下雨吗").unwrap();
    // From the Python library.
    let expected = [0.340_880_5, 0.170_229_8, 0.252_098_2, 0.245_653];
    assert!(
        embedding
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-4)
    );
    for text in ["", &"word ".repeat(1000)] {
        assert_eq!(encoder.encode(text).unwrap().len(), 384);
    }

    let read = |path: &Path| {
        Ok(if path == "p.md" {
            "Hi."
        } else {
            "source = 'p.md'"
        }
        .into())
    };
    let compiled = promptfold_build::Compiled::load_with("p.toml", &read).unwrap();
    let prompt = (compiled.prompt().extend())
        .guide("billing", "Invoices, refunds and payment methods", "Rules.")
        .guide("weather", "Forecasts and storm warnings", "Rules.")
        .encoder(encoder)
        .build()
        .unwrap();
    let guides = |query| prompt.route(query).unwrap().guides;
    assert_eq!(guides("Будет ли завтра гроза?"), ["weather"]);
    assert_eq!(guides("Ich möchte mein Geld zurück"), ["billing"]);
    assert!(guides("hello").is_empty());
}

#[test]
#[ignore = "needs a downloaded model"]
fn a_missing_or_wrong_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let expect = |words: &str| {
        let fault = fault(folder.path());
        assert!(fault.contains(words), "{fault}");
    };
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let copy = |name| fs::copy(model().join(name), folder.path().join(name)).unwrap();
    assert!(fault(&folder.path().join("absent")).contains("no such folder"));
    expect("config.json");
    write("config.json", r#"{"model_type": "gpt2"}"#);
    expect(r#"`model_type` is "gpt2""#);
    copy("config.json");
    write(
        "modules.json",
        r#"[{"path": "2_Dense", "type": "models.Dense"}]"#,
    );
    expect("`models.Dense` is not supported");
    copy("modules.json");
    expect("tokenizer.json");
    copy("tokenizer.json");
    write(
        "model.safetensors",
        "version https://git-lfs.github.com/spec/v1",
    );
    expect("model.safetensors");
}
