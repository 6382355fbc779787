//! Reads one Markdown file, from its bytes.

use super::front_matter::front_matter_lines;
use super::yaml::Fields;

/// Bytes in one `SKILL.md`.
pub const FILE_BYTES: usize = 1 << 20;
/// Bytes of front matter. The specification's fields take under 2 KB.
const FRONT_MATTER_BYTES: usize = 64 << 10;
/// Characters in a skill's name. The specification allows 64.
const NAME_CHARS: usize = 200;

/// A Markdown file, with what its front matter says, if it has any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// On one line, as is `description`.
    pub name: Option<String>,
    /// What the file is for.
    pub description: Option<String>,
    /// False if it sets `disable-model-invocation`.
    pub is_invocable: bool,
    /// All after the front matter, with LF line ends and no blank lines around it. May be empty.
    pub body: String,
    /// The lines of the file above the body.
    pub body_line: usize,
}

impl Document {
    /// Takes UTF-8, or UTF-16 with a byte-order mark. An error is a cause, without the file's name.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = decode(bytes)?;
        let text = text.trim_start_matches('\u{FEFF}');
        let head_lines = front_matter_lines(text);
        let head: Vec<&str> = text.split_inclusive('\n').take(head_lines).collect();
        let head_bytes = head.iter().map(|line| line.len()).sum();
        if head_bytes > FRONT_MATTER_BYTES {
            return Err(format!(
                "its front matter is over the limit of {} KiB",
                FRONT_MATTER_BYTES >> 10
            ));
        }
        let mut head = head.into_iter().skip_while(|line| line.trim().is_empty());
        let is_yaml = head.next().is_some_and(|line| line.starts_with("---"));
        let yaml: Vec<&str> = head.filter(|_| is_yaml).collect();
        let yaml = yaml
            .split_last()
            .map_or(String::new(), |(_, lines)| lines.concat());
        let fields = Fields::new(&yaml);
        if fields.has_prose() {
            return Err(format!(
                "its front matter has prose in it, and ends only at line {head_lines}; close it with a `---` line"
            ));
        }

        let rest = text[head_bytes..].trim_end();
        let blank = rest
            .split_inclusive('\n')
            .take_while(|line| line.trim().is_empty());
        let (blank_lines, blank_bytes) = (blank.clone().count(), blank.map(str::len).sum());
        Ok(Self {
            name: fields.get("name"),
            description: fields.get("description"),
            is_invocable: !is_set(&fields, "disable-model-invocation")?,
            body: rest[blank_bytes..].to_owned(),
            body_line: head_lines + blank_lines,
        })
    }
}

/// UTF-8, or UTF-16 with a byte-order mark, as text with LF line ends. An error is a cause.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if let Some(at) = text.find(|c| c == '\0' || (is_malformed && c == '\u{FFFD}')) {
        let line = text[..at].matches('\n').count() + 1;
        return Err(format!(
            "line {line} is not UTF-8 text; save the file with the UTF-8 encoding"
        ));
    }
    // A CR alone ends a line only in a file that has no LF.
    let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
    Ok(text.replace(line_end, "\n"))
}

fn is_set(fields: &Fields, key: &str) -> Result<bool, String> {
    let value = fields.get(key).unwrap_or_default().to_ascii_lowercase();
    match value.split('#').next().unwrap_or_default().trim_end() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" | "" => Ok(false),
        _ => Err(format!("its `{key}` is neither `true` nor `false`")),
    }
}

/// What a `SKILL.md` holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skill {
    /// The one in its front matter, or else its folder's.
    pub name: String,
    /// What it does and when to use it, on one line.
    pub description: String,
    /// Whether the model may choose it. If not, only the host may add it.
    pub is_invocable: bool,
    /// As in a [`Document`].
    pub body: String,
    /// The lines of the file above the body.
    pub body_line: usize,
}

impl Skill {
    /// Takes a `SKILL.md` and the name of its folder. An error is a cause, without the file's name.
    pub fn parse(bytes: &[u8], folder: &str) -> Result<Self, String> {
        if bytes.len() > FILE_BYTES {
            return Err(format!("it is over the limit of {} MiB", FILE_BYTES >> 20));
        }
        let document = Document::parse(bytes)?;
        let name = document.name.unwrap_or_else(|| folder.trim().to_owned());
        if name.is_empty() || name.chars().count() > NAME_CHARS || name.contains(char::is_control) {
            return Err(format!(
                "its `name` must have 1 to {NAME_CHARS} characters, and no control character"
            ));
        }
        let no_description =
            "it has no `description`, in front matter between two `---` lines at its top";
        Ok(Self {
            name,
            description: document.description.ok_or(no_description)?,
            is_invocable: document.is_invocable,
            body: document.body,
            body_line: document.body_line,
        })
    }
}
