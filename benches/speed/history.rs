//! `sync` on a long history, beside a plain search of it for the delimiter.

use std::hint::black_box;

use promptfold::{Error, Prompt};
use serde_json::{Value, json};

use crate::timing::{duration, medians};

pub fn print(prompt: &Prompt) -> Result<(), Error> {
    println!(
        "\n| History | `sync` on text | Against a search | `sync` on JSON | Against a search |\n|---|--:|--:|--:|--:|"
    );
    let source = prompt.source();
    for (megabytes, message_bytes) in [(1, 200), (1, 2000), (10, 2000)] {
        let mut chat = prompt.conversation().preview().start()?;
        let loads = prompt.guides().map(|guide| chat.load(guide.name).answer);
        let mut history: Vec<String> = loads.take(20).collect();
        let mut filler = source.chars().filter(char::is_ascii).cycle();
        let count = megabytes * 1_000_000 / message_bytes;
        history.extend((0..count).map(|_| filler.by_ref().take(message_bytes).collect::<String>()));
        let as_json =
            |text| json!({ "role": "user", "content": [{ "type": "text", "text": text }] });
        let (messages, whole): (Vec<Value>, _) =
            (history.iter().map(as_json).collect(), history.concat());
        let mut other = chat.clone();
        let [text, json, search] = medians([
            &mut || chat.sync(black_box(&history)),
            &mut || other.sync(black_box(&messages)),
            &mut || _ = black_box(black_box(&whole).contains("<absent-rules>")),
        ]);
        println!(
            "| {megabytes} MB in messages of {message_bytes} bytes | {} | {:.1}x | {} | {:.1}x |",
            duration(text),
            text / search,
            duration(json),
            json / search
        );
    }
    Ok(())
}
