//! Rewrites valid JSON in one pass, and notes where each value is.
//!
//! A `serde_json::Value` would sort the keys and lose their places, and takes longer to build.

use std::ops::Range;

/// Objects and arrays inside each other, in one list. A request with its tools must still be parsed.
pub const NESTING: usize = 100;

/// JSON without white space or needless escapes, and with Gemini's `"OBJECT"` and its like in JSON
/// Schema's lower case.
#[derive(Default)]
pub(super) struct Compact {
    pub text: String,
    /// Every key and value, each before those inside it.
    pub nodes: Vec<Node>,
    /// What could not be parsed into a `Value`, by its place in the source.
    pub flaws: Vec<(u32, Flaw)>,
}

/// The limit on a list's size keeps each number within 32 bits.
pub(super) struct Node {
    pub source: Range<u32>,
    pub text: Range<u32>,
    /// The first node that is not inside it.
    pub after: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Flaw {
    HalfCharacter,
    HugeNumber,
    TooDeep,
}

/// What the keys of an object mean.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    List,
    Schema,
    /// Each is the name of a schema.
    Names,
    /// Nothing.
    Data,
}

impl Scope {
    /// The scope of the value under a key.
    fn under(self, key: &str) -> Self {
        match (self, key) {
            (Self::List, "parameters" | "parametersJsonSchema" | "parameters_json_schema") => {
                Self::Schema
            }
            (Self::List, "inputSchema" | "input_schema") | (Self::Names, _) => Self::Schema,
            (Self::List, "input_examples") => Self::Data,
            (
                Self::Schema,
                "properties" | "patternProperties" | "$defs" | "defs" | "definitions",
            ) => Self::Names,
            (Self::Schema, "default" | "const" | "enum" | "example" | "examples") => Self::Data,
            _ => self,
        }
    }
}

impl Compact {
    /// Takes JSON that is known to be valid from the offset `at` on.
    pub fn new(json: &str, mut at: usize) -> Self {
        let (mut out, bytes) = (Self::default(), json.as_bytes());
        out.text.reserve(json.len());
        // The source before `copied` is in `text`. The rest follows in one piece when something changes.
        let mut copied = at;
        let (mut open, mut scope) = (Vec::new(), Scope::List);
        let (mut last_string, mut key) = ("", "");
        while let Some(&byte) = bytes.get(at) {
            let (start, text_start) = (at, (out.text.len() + at - copied) as u32);
            let mut replacement = None;
            at += 1;
            match byte {
                b':' | b',' => {
                    key = if byte == b':' { last_string } else { "" };
                    continue;
                }
                ..=b' ' => {
                    at += bytes[at..].iter().take_while(|&&byte| byte <= b' ').count();
                    out.text += &json[copied..start];
                    copied = at;
                    continue;
                }
                b'}' | b']' => {
                    let Some((index, outer)) = open.pop() else {
                        break;
                    };
                    let after = out.nodes.len() as u32;
                    let node: &mut Node = &mut out.nodes[index];
                    (node.source.end, node.text.end, node.after) =
                        (at as u32, text_start + 1, after);
                    (scope, key) = (outer, "");
                    continue;
                }
                b'{' | b'[' => {
                    out.flaws
                        .extend((open.len() == NESTING).then_some((start as u32, Flaw::TooDeep)));
                    open.push((out.nodes.len(), scope));
                    scope = scope.under(std::mem::take(&mut key));
                }
                b'"' => {
                    let has_needless_escape = skip_string(bytes, &mut at);
                    last_string = &json[start + 1..at - 1];
                    if has_needless_escape {
                        let decoded = serde_json::from_str::<serde_json::Value>(&json[start..at]);
                        replacement = decoded.ok().map(|string| string.to_string());
                        out.flaws.extend(
                            replacement
                                .is_none()
                                .then_some((start as u32, Flaw::HalfCharacter)),
                        );
                    } else if key == "type" && scope == Scope::Schema && is_gemini_type(last_string)
                    {
                        replacement = Some(json[start..at].to_ascii_lowercase());
                    }
                }
                _ => {
                    let goes_on =
                        |byte: &&u8| byte.is_ascii_alphanumeric() || b".+-".contains(byte);
                    at += bytes[at..].iter().take_while(goes_on).count();
                    if byte <= b'9' && json[start..at].parse::<serde_json::Number>().is_err() {
                        out.flaws.push((start as u32, Flaw::HugeNumber));
                    }
                }
            }
            if let Some(replacement) = replacement {
                out.text.extend([&json[copied..start], &replacement]);
                copied = at;
            }
            out.nodes.push(Node {
                source: start as u32..at as u32,
                text: text_start..(out.text.len() + at - copied) as u32,
                after: out.nodes.len() as u32 + 1,
            });
        }
        out.text += &json[copied..];
        out
    }
}

/// Moves past the closing quote, and says whether there was a `\u` or a `\/` on the way.
#[inline]
fn skip_string(json: &[u8], at: &mut usize) -> bool {
    let mut has_needless_escape = false;
    while let Some(distance) = memchr::memchr2(b'"', b'\\', &json[*at..]) {
        *at += distance + 1;
        if json[*at - 1] == b'"' {
            break;
        }
        has_needless_escape |= matches!(json[*at], b'u' | b'/');
        *at += 1;
    }
    has_needless_escape
}

fn is_gemini_type(name: &str) -> bool {
    matches!(
        name,
        "OBJECT" | "ARRAY" | "STRING" | "NUMBER" | "INTEGER" | "BOOLEAN" | "NULL"
    )
}
