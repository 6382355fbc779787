//! Finds a conversation's late text in the messages that the model gets.
//!
//! Only the delimiter is searched for. Within it, each paragraph is looked up by its start, so the
//! time is linear in the history, however many units there are.

use memchr::memmem::Finder;
use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::history::{Content, Header};
use super::items::Fingerprint;
use super::memory::Memory;
use super::seen::{Mark, Position, Seen};
use crate::catalog::contents::Catalog;
use crate::catalog::id::UnitId;
use crate::catalog::unit::{Kind, Section};

/// What a known text means where it stands.
#[derive(Clone, Copy)]
enum Meaning {
    /// It counts at the start of a message too: a guide, or an untrusted item.
    Anywhere(Mark),
    /// It counts only inside the delimiter, where no one else can write.
    Framed(Mark),
    Title(Section, Mark),
    Label(UnitId),
}

pub struct Scanner<'a> {
    catalog: &'a Catalog,
    /// Sorted.
    known: Vec<(Fingerprint, Meaning)>,
    /// The untrusted items that have not been found. No delimiter says where they are.
    missing: Vec<(Mark, &'a str)>,
    delimiters: [Finder<'a>; 2],
    /// The bytes with which a text that counts anywhere can start.
    starts: [bool; 256],
    position: Position,
    found: Seen,
    answered: Position,
    /// The system messages that the provider shows only until the next user's message.
    passing: Vec<Value>,
}

impl<'a> Scanner<'a> {
    pub fn new(catalog: &'a Catalog, memory: &'a Memory) -> Self {
        let (mut known, mut missing, mut starts) = (Vec::new(), Vec::new(), [false; 256]);
        for (id, unit) in catalog.all().filter(|(_, unit)| !unit.text.is_empty()) {
            let mark = || Mark::text(catalog, &memory.values, id);
            let meaning = match unit.kind {
                _ if unit.section.title() == Some(id) => Meaning::Title(unit.section, mark()),
                _ if memory.modes.contains_key(&id) => Meaning::Framed(mark()),
                Kind::Guide | Kind::Module | Kind::Overview | Kind::Slot => {
                    Meaning::Anywhere(mark())
                }
                Kind::ManualGuide => Meaning::Framed(mark()),
                Kind::Tool if unit.is_on_demand() => Meaning::Framed(mark()),
                _ => continue,
            };
            let text = unit.text.filled(&catalog.variables, &memory.values);
            known.push(match unit.text.runs.is_empty() {
                true => (Fingerprint::with_digest(&text, Mark(unit.digest)), meaning),
                false => (Fingerprint::of(&text), meaning),
            });
            known.push((Fingerprint::of(&unit.label.text), Meaning::Label(id)));
            if let (Meaning::Anywhere(_), Some(&byte)) = (meaning, text.as_bytes().first()) {
                starts[usize::from(byte)] = true;
            }
        }
        for items in memory.items.values() {
            let meaning = if items.is_untrusted {
                Meaning::Anywhere
            } else {
                Meaning::Framed
            };
            let latest = items
                .latest
                .iter()
                .map(|entry| (entry.mark, Fingerprint::of(&entry.text)));
            let former = items
                .former
                .iter()
                .map(|(&mark, former)| (mark, former.fingerprint));
            known.extend(
                latest
                    .chain(former)
                    .map(|(mark, fingerprint)| (fingerprint, meaning(mark))),
            );
            if items.is_untrusted {
                let late = items
                    .latest
                    .iter()
                    .filter(|entry| memory.frozen.at(entry.mark).is_none());
                missing.extend(late.map(|entry| (entry.mark, entry.text.as_str())));
                starts = [true; 256];
            }
        }
        known.retain(|entry| entry.0.bytes > 0);
        known.sort_unstable_by_key(|entry| entry.0);
        Self {
            catalog,
            known,
            missing,
            delimiters: catalog.delimiters().map(Finder::new),
            starts,
            position: 0,
            found: Seen::default(),
            answered: 0,
            passing: Vec::new(),
        }
    }

    /// Reads the next message. Plain text does not say who wrote it, so it may be an answer.
    pub fn read(&mut self, message: Content) {
        let is_answer = match message {
            Content::Text(text) => {
                self.read_text(text);
                true
            }
            Content::Json(value) => {
                let header = Header::of(value);
                if header.is_passing {
                    return self.passing.push(value.clone());
                }
                if header.is_users() {
                    self.passing.clear();
                }
                self.read_json(value);
                header.is_models()
            }
        };
        if is_answer {
            self.answered = self.position;
        }
    }

    /// What was found, and the position up to which the model has answered.
    pub fn finish(mut self) -> (Seen, Position) {
        for message in std::mem::take(&mut self.passing) {
            self.read_json(&message);
        }
        (self.found, self.answered)
    }

    fn read_json(&mut self, value: &Value) {
        // A stack and not recursion, as a value that the host built can be of any depth.
        let mut stack = SmallVec::<[&Value; 16]>::from_elem(value, 1);
        while let Some(value) = stack.pop() {
            match value {
                Value::String(text) => self.read_text(text),
                Value::Array(values) => stack.extend(values.iter().rev()),
                Value::Object(fields) => {
                    let (start, mut may_be_tool) = (stack.len(), false);
                    for (key, value) in fields.iter().rev() {
                        match key.as_str() {
                            // The model writes a call's arguments, and may never be shown its thoughts again.
                            "input" | "args" | "arguments" | "thinking" | "role" | "type" => {
                                continue;
                            }
                            "name" | "tool_name" | "tool" => may_be_tool = true,
                            _ => {}
                        }
                        stack.push(value);
                    }
                    if may_be_tool && self.read_tool(fields) {
                        stack.truncate(start);
                    }
                }
                _ => {}
            }
        }
    }

    /// Notes a provider's reference to a tool, or its definition. Returns whether this was either.
    fn read_tool(&mut self, fields: &Map<String, Value>) -> bool {
        let catalog = self.catalog;
        if catalog.toolsets.is_empty() {
            return false;
        }
        let kind = fields
            .get("type")
            .and_then(Value::as_str)
            .unwrap_or_default();
        let removed = fields
            .get("tool")
            .and_then(Value::as_object)
            .filter(|_| kind == "tool_removal");
        let block = removed.unwrap_or(fields);
        let name = block
            .get("tool_name")
            .or_else(|| block.get("name"))
            .and_then(Value::as_str);
        let Some(id) = name
            .and_then(|name| catalog.tool_named(name))
            .filter(|&id| catalog[id].is_on_demand())
        else {
            return false;
        };
        let mark = Mark::label(catalog, Section::NewTools, id);
        let keys = [
            "parameters",
            "input_schema",
            "inputSchema",
            "parametersJsonSchema",
        ];
        let schema = keys.iter().find_map(|key| fields.get(*key));
        let is_ours = |schema: &Value| {
            let ours = catalog[id]
                .schema
                .as_ref()
                .and_then(|ours| ours.parameters.parse::<Value>().ok());
            ours.is_some_and(|ours| ours["properties"] == schema["properties"])
        };
        if removed.is_some() {
            self.found
                .0
                .retain(|&other, _| other != mark && other != Mark(catalog[id].digest));
        } else if kind == "tool_reference"
            || (schema.is_some_and(is_ours) && !fields.contains_key("defer_loading"))
        {
            self.position += 1;
            self.found.add(mark, self.position, 1);
        }
        removed.is_some() || schema.is_some()
    }

    fn read_text(&mut self, text: &str) {
        let [open, close] = self
            .delimiters
            .each_ref()
            .map(|finder| finder.find(text.as_bytes()));
        let open_length = self.delimiters[0].needle().len();
        // Some hosts put a tool's result into JSON, and that into the message.
        if open.is_some_and(|at| text[at + open_length..].starts_with("\\n"))
            && let Ok(value) = text.parse::<Value>()
        {
            return self.read_json(&value);
        }
        // A host may have cut a result's start off, and the opening delimiter with it.
        let starts_inside = close.is_some_and(|close| {
            close < open.unwrap_or(usize::MAX) && text[..close].ends_with("\n\n")
        });
        let mut rest = if starts_inside {
            self.read_frame(text)
        } else {
            text
        };
        rest = self.read_unframed(rest);
        while open.is_some()
            && let Some(at) = self.delimiters[0].find(rest.as_bytes())
        {
            rest = &rest[at + open_length..];
            if rest.starts_with("\n\n") {
                rest = self.read_frame(rest);
                rest = self.read_unframed(rest);
            }
        }
        let (found, position) = (&mut self.found, self.position);
        self.missing.retain(|&(mark, item)| {
            if found.at(mark).is_none() && text.contains(item) {
                found.add(mark, position.max(1), 1);
            }
            found.at(mark).is_none()
        });
    }

    /// Reads up to the closing delimiter, and returns what follows it.
    fn read_frame<'t>(&mut self, mut text: &'t str) -> &'t str {
        let [open, close] = self.catalog.delimiters();
        self.position += 1;
        self.found
            .add(Mark(self.catalog[UnitId::OPEN].digest), self.position, 1);
        let mut list = None;
        loop {
            text = text.trim_start_matches('\n');
            text = match self.read_known(text, Some(&mut list)) {
                Some(rest) => rest,
                None if text.starts_with(close) => return &text[close.len()..],
                None if text.is_empty() || text.starts_with(open) => return text,
                None => text.split_once("\n\n").map_or("", |split| split.1),
            };
        }
    }

    /// Reads the known texts that stand at the very start, and returns what follows them.
    fn read_unframed<'t>(&mut self, mut text: &'t str) -> &'t str {
        let start = text.trim_start_matches('\n').bytes().next();
        if start.is_some_and(|byte| self.starts[usize::from(byte)]) {
            self.position += 1;
            while let Some(rest) = self.read_known(text.trim_start_matches('\n'), None) {
                text = rest;
            }
        }
        text
    }

    /// Notes each known text that `text` starts with, and returns what follows the shortest.
    /// Inside the delimiter, `list` is the list whose title came last.
    fn read_known<'t>(
        &mut self,
        text: &'t str,
        mut list: Option<&mut Option<Section>>,
    ) -> Option<&'t str> {
        let head = Fingerprint::head(text);
        let first = self.known.partition_point(|entry| entry.0.head < head);
        let candidates = self.known[first..]
            .iter()
            .take_while(|entry| entry.0.head == head);
        let mut rest = None;
        for (fingerprint, meaning) in candidates.filter(|entry| entry.0.starts(text)) {
            let mark = match (*meaning, &mut list) {
                (Meaning::Anywhere(mark), _) | (Meaning::Framed(mark), Some(_)) => mark,
                (Meaning::Title(section, mark), Some(list)) => {
                    **list = Some(section);
                    mark
                }
                (Meaning::Label(id), Some(Some(section))) => {
                    Mark::label(self.catalog, *section, id)
                }
                _ => continue,
            };
            self.found.add(mark, self.position, 1);
            rest = rest.or(Some(&text[fingerprint.bytes..]));
        }
        rest
    }
}
