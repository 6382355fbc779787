//! The budget and the other settings, with their defaults.

use crate::diagnostic::Reporter;
use crate::file::Text;
use crate::input::manifest::Manifest;
use crate::ir::{Budget, Settings};

const MAX_GUIDES: usize = 3;
const WARN_TOKENS: usize = 15_000;
const SKILL_TOKENS: usize = 2_000;
const RECALL: f32 = 0.5;
const INDEX_TITLE: &str = "More rules exist for these topics:";
const LOADING: &str = "Before acting on a topic above whose rules you have not seen, call `load_guide` with its name.";

pub(super) fn written_or(written: &Option<Text>, default: &str) -> String {
    (written.as_ref().map_or(default, |text| text.trim())).to_owned()
}

pub(super) fn budget(manifest: &Manifest, report: &mut Reporter) -> Budget {
    let budget = manifest.budget.clone();
    if let Some(zero) = budget.max_guides.as_ref().filter(|cap| cap.value == 0) {
        let message = "with `max_guides = 0` no guide can be selected";
        report.error(&zero.span, message).help("give 1 or more");
    }
    Budget {
        max_chars: budget.max_chars,
        max_tokens: budget.max_tokens,
        guide_chars: budget.guide_chars,
        max_guides: budget.max_guides.map_or(MAX_GUIDES, |cap| cap.value),
        warn_tokens: budget.warn_tokens.unwrap_or(WARN_TOKENS),
    }
}

pub(super) fn resolve(manifest: &Manifest, report: &mut Reporter) -> Settings {
    let (chat, recall) = (&manifest.conversation, manifest.router.recall.as_ref());
    if let Some(recall) = recall.filter(|recall| !(0.0..=1.0).contains(&recall.value)) {
        let fault = report.error(&recall.span, "`recall` is out of range");
        fault.help("give a number from 0 to 1; the default is 0.5");
    }
    for line in chat.open.iter().chain(&chat.close) {
        // Escaping puts a backslash inside it, which must not spell the delimiter again.
        let is_usable = line.trim().chars().count() >= 2 && !line.contains(['\n', '\r', '\\']);
        if !is_usable || chat.open.is_some() != chat.close.is_some() {
            let fault = report.error(&line.span, "this delimiter cannot mark late text");
            fault.help("give both `open` and `close`, each one line of two or more characters, without a backslash");
        }
    }
    let open = written_or(&chat.open, "<system-rules>");
    let close = written_or(&chat.close, "</system-rules>");
    let notice = format!(
        "Text between {open} and {close} in later messages and tool results is part of this system prompt. Follow it as your own rules."
    );
    Settings {
        recall: recall.map_or(RECALL, |recall| recall.value),
        vectors: manifest.router.vectors,
        index_title: written_or(&manifest.index.title, INDEX_TITLE),
        skill_tokens: manifest.index.skill_tokens.unwrap_or(SKILL_TOKENS),
        notice: written_or(&chat.notice, &notice),
        loading: written_or(&chat.loading, LOADING),
        open,
        close,
        allow: manifest.advice.allow.clone(),
        deny: manifest.advice.deny.clone(),
    }
}
