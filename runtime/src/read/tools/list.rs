//! Finds the tools inside whatever holds them: an array, a request body, a response or its pages.

use std::collections::HashSet;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::compact::Compact;
use super::definition::{Definition, Dialect, Problem, quoted};
use super::entry::{built_in, definition, has_schema};
use super::json::{Json, Object, object_of};

/// Bytes in one list.
const LIST_BYTES: usize = 16 << 20;
/// Tools in one list, counting those that cannot be read.
pub const TOOLS: usize = 20_000;
/// Arrays and objects around a tool. An array of JSON-RPC responses has four.
const WRAPPERS: usize = 6;

/// The keys under which an object holds the list. A Gemini request has `tools` and a `toolConfig`.
const LIST_KEYS: [&str; 4] = ["tools", "functions", "result", "toolConfig"];
/// The keys of Gemini's `Tool`, in lower case and without underscores.
const GEMINI_FUNCTIONS: &str = "functiondeclarations";
const GEMINI_BUILT_INS: &str = "codeexecution computeruse enterprisewebsearch exaaisearch filesearch \
    googlemaps googlesearch googlesearchretrieval mcpservers parallelaisearch retrieval urlcontext";
const NO_LIST: &str =
    "this is not a list of tools: give a JSON array, an object with one under `tools`, or one tool";

/// What a tool list holds.
#[derive(Clone, Debug, Default)]
pub struct ToolList {
    /// The tools that could be read, in their order. No two have one name.
    pub definitions: Vec<Definition>,
    /// What an MCP server says about its tools, if that stands beside them.
    pub instructions: Option<String>,
    /// Why the list, or a tool, could not be read.
    pub problems: Vec<Problem>,
}

impl ToolList {
    /// Reads one JSON value, or several after each other. A bad tool is reported and left out.
    pub fn read(json: &str) -> Self {
        let mut reader = Reader::default();
        let start = json.len() - json.trim_start_matches('\u{FEFF}').len();
        if let Some(problem) = syntax_problem(json, start) {
            reader.list.problems.push(problem);
            return reader.list;
        }
        let compact = Compact::new(json, start);
        Json::roots(&compact).for_each(|value| reader.visit(value, 0, Dialect::Plain));
        if let Some(cursor) = reader.cursor.take() {
            let message = "this is only one page of the list, as it has a `nextCursor`: fetch the other pages, and join their `tools`";
            reader.report(cursor, message);
        }
        reader.list
    }
}

/// Why the text from `start` on cannot be read as arrays and objects.
fn syntax_problem(json: &str, start: usize) -> Option<Problem> {
    let text = &json[start..];
    let (span, message) = if json.len() > LIST_BYTES {
        (
            0..0,
            format!(
                "the tool list is over the limit of {} MiB",
                LIST_BYTES >> 20
            ),
        )
    } else if text.trim().is_empty() {
        (0..0, NO_LIST.to_owned())
    } else {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        let error = values.find_map(Result::err)?;
        let lines = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let line = start + lines.map(str::len).sum::<usize>();
        let at = json.floor_char_boundary(line + error.column().saturating_sub(1));
        (
            at..json.ceil_char_boundary(at + 1),
            format!("the tool list is not valid JSON: {error}"),
        )
    };
    Some(Problem { span, message })
}

#[derive(Default)]
struct Reader {
    list: ToolList,
    names: HashSet<String>,
    /// Where the cursor of the latest page is, if it has one.
    cursor: Option<Range<usize>>,
}

impl Reader {
    fn visit(&mut self, value: Json, depth: usize, dialect: Dialect) {
        let span = value.span();
        if self.is_full() {
            return;
        } else if depth > WRAPPERS {
            return self.report(span, NO_LIST);
        } else if value.text().starts_with('[') {
            return value
                .items()
                .for_each(|item| self.visit(item, depth + 1, dialect));
        }
        let Some(object) = value.object() else {
            let no_tool = "this is not a tool's definition, which is an object";
            return self.report(span, if depth == 0 { NO_LIST } else { no_tool });
        };
        // OpenAI's `namespace` has `tools`, but is one entry of a list.
        let is_entry = || depth > 0 && object.get("type").is_some() || has_schema(&object);
        let inner = LIST_KEYS.iter().find_map(|key| object.get(key));
        if let Some(inner) = inner.filter(|_| !is_entry()) {
            self.visit_page(&object);
            self.visit(inner, depth + 1, dialect);
        } else if object.has_any(&["name", "type", "function", "toolSpec", "systemTool"]) {
            self.add(value, definition(value, object, dialect));
        } else if object.0.iter().any(|member| is_gemini_key(member.0)) {
            self.visit_gemini(object, depth);
        } else if let Some(error) = object.get("error").and_then(Json::object) {
            let cause = quoted(&error.string("message").unwrap_or_default());
            self.report(
                span,
                format!("this is an error from the server, not a list of tools: {cause}"),
            );
        } else if object.get("cachePoint").is_none() {
            self.report(
                span,
                if depth == 0 {
                    NO_LIST
                } else {
                    "this tool has no `name`"
                },
            );
        }
    }

    fn visit_page(&mut self, page: &Object) {
        let cursor = page.get("nextCursor").or(page.get("next_cursor"));
        self.cursor = cursor
            .filter(|cursor| cursor.text() != "\"\"")
            .map(Json::span);
        // In a request to OpenAI, `instructions` is the system prompt.
        let instructions = page
            .string("instructions")
            .filter(|_| page.get("model").is_none());
        self.list.instructions = self
            .list
            .instructions
            .take()
            .or(instructions.filter(|it| !it.trim().is_empty()));
    }

    /// One entry of Gemini's holds any number of functions, and a key for each built-in tool.
    fn visit_gemini(&mut self, entry: Object, depth: usize) {
        for (key, value) in entry.0 {
            if plain_key(key) == GEMINI_FUNCTIONS {
                self.visit(value, depth + 1, Dialect::Gemini);
            } else if !self.is_full() {
                let tool = built_in(key.to_owned(), object_of(&[(key, value)]), Dialect::Gemini);
                let is_tool = value.text().starts_with(['{', '[']);
                let is_tool = is_tool && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let unknown = || format!("{} is none of Gemini's tools", quoted(key));
                self.add(value, is_tool.then_some(tool).ok_or_else(unknown));
            }
        }
    }

    fn add(&mut self, value: Json, tool: Result<Definition, String>) {
        let span = value.span();
        let flaw = value
            .flaw()
            .map(|flaw| format!("this tool cannot be used: {flaw}"));
        match flaw.map_or(tool, Err) {
            Ok(tool) if self.names.insert(tool.name.clone()) => {
                self.list.definitions.push(Definition { span, ..tool });
            }
            Ok(tool) => self.report(
                span,
                format!("the tool {} is listed twice", quoted(&tool.name)),
            ),
            Err(cause) => self.report(span, cause),
        }
    }

    /// Whether there is no room for another tool, which is reported once.
    fn is_full(&mut self) -> bool {
        let count = self.list.definitions.len() + self.list.problems.len();
        if count == TOOLS {
            self.report(
                0..0,
                format!("the tool list is over the limit of {TOOLS} tools"),
            );
        }
        count >= TOOLS
    }

    fn report(&mut self, span: Range<usize>, message: impl Into<String>) {
        let message = message.into();
        self.list.problems.push(Problem { span, message });
    }
}

/// Gemini takes its keys in camel case or with underscores.
fn plain_key(key: &str) -> String {
    key.replace('_', "").to_ascii_lowercase()
}

fn is_gemini_key(key: &str) -> bool {
    let key = plain_key(key);
    key == GEMINI_FUNCTIONS || GEMINI_BUILT_INS.split(' ').any(|known| key == known)
}
