//! A host's own encoder in place of the vectors.

use promptfold::{Encoder, EncoderError, Error, OwnedPrompt};

use super::support::{GUIDES, described};

/// Has a dimension for each list of words that mean the same.
struct Phrasebook;

impl Encoder for Phrasebook {
    fn encode(&self, text: &str) -> Result<Vec<f32>, EncoderError> {
        let meanings = ["Forecasts погода", "zorblat счёт", "bread Brot 面包"];
        let has = |words: &str| f32::from(words.split(' ').any(|word| text.contains(word)));
        match text {
            "fail" => Err("out of memory".into()),
            "ragged" => Ok(vec![1.0]),
            _ => Ok(meanings.map(has).into()),
        }
    }
}

fn encoded(manifest: &str) -> Result<OwnedPrompt, Error> {
    described(&GUIDES, manifest)
        .prompt()
        .extend()
        .encoder(Phrasebook)
        .build()
}

#[test]
fn an_encoder_reads_descriptions_examples_and_queries() {
    let prompt = encoded("[intents.billing]\nexamples = ['zorblat']").unwrap();
    assert_eq!(prompt.route("какая погода").unwrap().guides, ["weather"]);
    assert_eq!(prompt.route("где мой счёт").unwrap().guides, ["billing"]);
    let extended = prompt
        .extend()
        .guide("baking", "Making bread", "Rules.")
        .build()
        .unwrap();
    assert_eq!(extended.route("frisches Brot").unwrap().guides, ["baking"]);
}

#[test]
fn a_failing_encoder_fails_the_build_or_makes_the_query_unreadable() {
    for (example, cause) in [("fail", "out of memory"), ("ragged", "this has 1")] {
        let error = encoded(&format!("[intents.billing]\nexamples = ['{example}']")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(
        encoded("").unwrap().route("fail").unwrap().guides.len(),
        GUIDES.len()
    );
}
