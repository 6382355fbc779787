//! The messages that the model gets, as JSON, so that none of their fields is lost.

use serde_json::Value;

pub struct History {
    /// Unless `max_bytes` is passed, only their end changes, so the provider's cache stays valid.
    pub messages: Vec<Value>,
    max_bytes: Option<usize>,
    /// Where the current turn starts.
    turn: usize,
}

impl History {
    pub fn new(max_bytes: Option<usize>) -> Self {
        Self {
            messages: Vec::new(),
            max_bytes,
            turn: 0,
        }
    }

    /// Makes room for a turn. Returns whether any message was dropped.
    pub fn begin_turn(&mut self) -> bool {
        self.turn = self.messages.len();
        self.trim()
    }

    /// Drops the oldest turns until the rest fit, but never the current one. Returns whether any was.
    pub fn trim(&mut self) -> bool {
        let Some(max_bytes) = self.max_bytes else {
            return false;
        };
        let size = |message: &Value| message.to_string().len();
        let mut bytes: usize = self.messages.iter().map(size).sum();
        let dropped = self.messages[..self.turn]
            .iter()
            .take_while(|message| {
                let can_start = bytes <= max_bytes && message["role"] == "user";
                bytes -= size(message);
                !can_start
            })
            .count();
        self.messages.drain(..dropped);
        self.turn -= dropped;
        dropped > 0
    }

    /// Takes back a message whose request failed. Unless `sync` follows, its rules come with the
    /// next turn, which suits a user who says "try again".
    pub fn withdraw_unanswered(&mut self) {
        self.messages.pop_if(|last| last["role"] == "user");
    }
}
