//! What a model knows, read from the text that it gets and from nothing else.

use promptfold::Tool;

use super::builds::item;

const ENDED: &str = "These modes are now off, and their rules above no longer apply:";

/// The system prompt, then each message.
pub struct Transcript<'a>(pub Vec<&'a str>);

/// A message, and an offset in it.
type Place = (usize, usize);

impl Transcript<'_> {
    fn last(&self, text: &str) -> Option<Place> {
        let mut messages = self.0.iter().enumerate().rev();
        messages.find_map(|(number, message)| Some((number, message.rfind(text)?)))
    }

    /// The last notice that a mode has ended.
    fn ended(&self, mode: &str) -> Option<Place> {
        self.0
            .iter()
            .enumerate()
            .rev()
            .find_map(|(number, message)| {
                let title = message.rfind(ENDED)?;
                message[title..]
                    .lines()
                    .any(|line| line.strip_prefix("- ") == Some(mode))
                    .then_some((number, title))
            })
    }

    /// Whether a guide stands whole, after any notice that ended it.
    pub fn has(&self, name: &str, text: &str) -> bool {
        self.last(text) > self.ended(name)
    }

    /// Whether a tool was announced or its schema given, in a message that no user wrote.
    pub fn has_tool(&self, tool: &Tool) -> bool {
        self.0.iter().any(|message| shows(message, tool))
    }

    /// The same, in a message that is whole.
    pub fn has_framed_tool(&self, tool: &Tool) -> bool {
        self.0
            .iter()
            .any(|message| !message.contains("[cut]") && shows(message, tool))
    }

    /// Whether an item stands whole, and no item that it replaced stands after it.
    pub fn has_item(&self, slot: usize, number: usize, replaced: &[usize]) -> bool {
        let message_of = |number| self.last(&item(slot, number)).map(|place| place.0);
        let own = message_of(number);
        own.is_some() && replaced.iter().all(|&other| message_of(other) <= own)
    }

    /// The value that the variable was last said to have.
    pub fn value(&self) -> Option<usize> {
        let said = |value: &usize| {
            self.last(&format!("is now: value{value}\n"))
                .max(self.last(&format!("work in value{value}")))
        };
        (0..3).max_by_key(said)
    }
}

fn shows(message: &str, tool: &Tool) -> bool {
    let schema = format!(
        r#"{{"name":"{}","description":"","parameters":{}}}"#,
        tool.name, tool.parameters
    );
    let is_announced = message.contains("You can now call these tools:")
        && message
            .lines()
            .any(|line| line.strip_prefix("- ") == Some(tool.name));
    (is_announced || message.contains(&schema)) && !message.contains(r"<\system-rules>")
}
