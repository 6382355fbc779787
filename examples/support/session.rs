//! A whole run of an example, and what must hold in every one.

#![allow(dead_code, reason = "each test uses a part")]

use serde_json::Value;

use crate::server::{self, Request, Step};

pub const SKILLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../skills");

pub struct Session {
    pub requests: Vec<Request>,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Session {
    pub fn run(args: &[&str], input: &str, script: &[Step]) -> Self {
        let (output, requests) = server::run(script, |command| {
            command.args(args).write_stdin(input);
        });
        for request in &requests {
            assert_eq!(request.messages()[0], requests[0].messages()[0]);
            assert_every_call_is_answered(&request.messages());
        }
        Self {
            requests,
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Each request starts as the last did, byte for byte, so that a provider's cache stays valid.
    pub fn assert_history_only_grows(&self, script: &[Step]) {
        for (pair, step) in self.requests.windows(2).zip(script) {
            // Only a message that the model never answered may be withdrawn.
            if matches!(step, Step::Respond(200, body) if body.contains("assistant")) {
                let before = pair[0].field("messages").strip_suffix(']').unwrap();
                assert!(pair[1].field("messages").starts_with(&format!("{before},")));
                assert!(pair[1].tool_names().starts_with(&pair[0].tool_names()));
            }
        }
    }

    pub fn last(&self) -> &Request {
        self.requests.last().unwrap()
    }

    pub fn system(&self) -> String {
        self.last().contents("role", "system").concat()
    }

    pub fn users(&self) -> Vec<String> {
        self.last().contents("role", "user")
    }

    pub fn answer(&self, id: &str) -> String {
        self.last().contents("tool_call_id", id).concat()
    }

    pub fn times_sent(&self, text: &str) -> usize {
        self.last().body.matches(text).count()
    }
}

fn assert_every_call_is_answered(messages: &[Value]) {
    for (place, message) in messages.iter().enumerate() {
        if message["role"] == "assistant" {
            let calls = message["tool_calls"].as_array().into_iter().flatten();
            let answers = messages[place + 1..].iter();
            let answers = answers.take_while(|next| next["role"] == "tool");
            let answered = answers.map(|answer| &answer["tool_call_id"]);
            assert!(calls.map(|call| &call["id"]).eq(answered), "{messages:?}");
        }
    }
}
