//! A prompt's template: its untouched files, and where the owner of their text changes.

use std::borrow::Cow;

use super::id::{UnitId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Jinja {
        trim_blocks: bool,
        lstrip_blocks: bool,
        keep_trailing_newline: bool,
    },
    Handlebars,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub engine: Engine,
    /// The source comes first.
    pub files: Cow<'static, [TemplateFile]>,
    /// Until then the units hold the template as written, which no model may get.
    pub is_rendered: bool,
}

#[derive(Clone, Debug)]
pub struct TemplateFile {
    /// What other files include it by.
    pub name: Cow<'static, str>,
    /// From the manifest's folder, for messages.
    pub path: Cow<'static, str>,
    pub text: Cow<'static, str>,
    /// In the order of the text.
    pub markers: Cow<'static, [Marker]>,
}

/// What the engine is made to print beside the author's text, so that its output can be split.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub spot: Spot,
    pub meaning: Meaning,
    /// The template may read this text back, as in a macro or a filter block, and so notice the marker.
    pub is_captured: bool,
}

/// A tag is known to Jinja by the offset of its edge, and to Handlebars by its number in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// An offset in literal text. It touches a character that is not blank, so no trimming changes.
    Text(u32),
    BeforeTag(u32),
    AfterTag(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// What follows belongs to this unit, until the matching `Close`.
    Open(UnitId),
    Close,
    /// A placeholder of the author's follows. One in a value is only text.
    Variable(VariableId),
}
