//! Reads from a `tokenizer.json` which shortcuts hold. Whatever is not recognised allows none.

use promptfold::private::Seams;
use serde::Deserialize;
use serde_json::Value;

/// The splitting patterns of Llama 3 and GLM, and of Qwen. Both always split at a line's start.
const LINE_SPLITTERS: [&str; 2] = [
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
];

#[derive(Deserialize)]
struct Config {
    version: String,
    normalizer: Value,
    pre_tokenizer: Value,
    added_tokens: Vec<Value>,
}

/// The safe boundaries, and whether no text has more tokens than bytes.
pub(super) fn of(file: &[u8]) -> (Seams, bool) {
    let config = serde_json::from_slice::<Config>(file).ok();
    let Some(config) = config.filter(|config| config.version == "1.0") else {
        return (Seams::Unknown, false);
    };
    let normalizers = steps(&config.normalizer, "normalizers");
    let splitters = steps(&config.pre_tokenizer, "pretokenizers");
    let Some((bytes, splitters)) = splitters.split_last() else {
        return (Seams::Unknown, false);
    };
    let is_byte_level = bytes["type"] == "ByteLevel" && bytes["add_prefix_space"] == false;

    let only_splits = |step: &Value| step["type"] == "Split" || step["type"] == "Digits";
    // Even NFC can lengthen a text.
    let byte_bound = is_byte_level && normalizers.is_empty() && splitters.iter().all(only_splits);

    let splits_lines = matches!(splitters, [split] if split["behavior"] == "Isolated"
        && split["invert"] == false
        && LINE_SPLITTERS.iter().any(|known| split["pattern"]["Regex"] == *known));
    let stays_on_its_line = |token: &Value| {
        let has_space = token["content"]
            .as_str()
            .is_none_or(|text| text.contains(char::is_whitespace));
        token["special"] == true
            || !(has_space || token["lstrip"] == true || token["rstrip"] == true)
    };
    let has_seams = is_byte_level
        && bytes["use_regex"] == false
        && splits_lines
        && normalizers.iter().all(|step| step["type"] == "NFC")
        && config.added_tokens.iter().all(stays_on_its_line);
    (
        if has_seams {
            Seams::Lines
        } else {
            Seams::Unknown
        },
        byte_bound,
    )
}

/// A component as a list: nothing, itself, or the members of its sequence.
fn steps<'a>(component: &'a Value, members: &str) -> &'a [Value] {
    match component[members].as_array() {
        Some(steps) => steps,
        None if component.is_null() => &[],
        None => std::slice::from_ref(component),
    }
}
