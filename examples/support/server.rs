//! A scripted chat server on the loopback interface, for the tests of both examples.

#![allow(dead_code, reason = "each test uses a part")]

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Output;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use assert_cmd::Command;
use serde_json::value::RawValue;
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(60);

/// What the server does with one request.
#[derive(Clone)]
pub enum Step {
    Respond(u16, String),
    HangUp,
    /// Does something while the agent waits, and then takes the step.
    After(Arc<dyn Fn()>, Box<Step>),
}

pub fn reply(message: Value) -> Step {
    let has_calls = message["tool_calls"].get(0).is_some();
    let reason = if has_calls { "tool_calls" } else { "stop" };
    let choices = json!([{ "index": 0, "message": message, "finish_reason": reason }]);
    let body = json!({
        "id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": choices,
    });
    Step::Respond(200, body.to_string())
}

pub fn say(text: &str) -> Step {
    reply(json!({ "role": "assistant", "content": text }))
}

/// A batch of calls, each as its id, name and arguments.
pub fn call(calls: &[(&str, &str, &str)]) -> Step {
    let call = |(id, name, args): &(&str, &str, &str)| {
        let function = json!({ "name": name, "arguments": args });
        json!({ "id": id, "type": "function", "function": function })
    };
    let calls: Value = calls.iter().map(call).collect();
    reply(json!({ "role": "assistant", "content": null, "tool_calls": calls }))
}

pub fn fail(status: u16) -> Step {
    let body = json!({ "error": { "message": "scripted failure" } });
    Step::Respond(status, body.to_string())
}

/// A request as it arrived.
pub struct Request {
    pub head: String,
    pub body: String,
}

impl Request {
    /// The bytes of a field of the body.
    pub fn field(&self, name: &str) -> &str {
        let fields: std::collections::BTreeMap<&str, &RawValue> =
            serde_json::from_str(&self.body).unwrap();
        fields[name].get()
    }

    pub fn messages(&self) -> Vec<Value> {
        serde_json::from_str(self.field("messages")).unwrap()
    }

    pub fn tool_names(&self) -> Vec<String> {
        let tools: Vec<Value> = serde_json::from_str(self.field("tools")).unwrap();
        let names = tools.iter().map(|tool| tool["function"]["name"].as_str());
        names.map(|name| name.unwrap().to_owned()).collect()
    }

    /// The texts of the messages that have this value in this field.
    pub fn contents(&self, field: &str, value: &str) -> Vec<String> {
        let text = |content: &Value| match content.as_array() {
            Some(parts) => parts.iter().filter_map(|p| p["text"].as_str()).collect(),
            None => content.as_str().unwrap().to_owned(),
        };
        let messages = self.messages();
        let chosen = messages.iter().filter(|message| message[field] == value);
        chosen.map(|message| text(&message["content"])).collect()
    }
}

/// Runs the agent against a server that follows `script`, which must be used up exactly.
pub fn run(script: &[Step], configure: impl FnOnce(&mut Command)) -> (Output, Vec<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/v1/", listener.local_addr().unwrap());
    let mut command = agent();
    command.args(["--base-url", &url, "--model", "scripted"]);
    configure(&mut command);

    // The command's timeout bounds this loop too.
    let child = thread::spawn(move || command.output().unwrap());
    let mut requests = Vec::new();
    while !child.is_finished() {
        match listener.accept() {
            Ok((stream, _)) => {
                let step = script.get(requests.len()).cloned();
                requests.push(serve(&stream, step.unwrap_or_else(|| fail(400))));
            }
            Err(e) if e.kind() == ErrorKind::WouldBlock => thread::sleep(Duration::from_millis(2)),
            Err(e) => panic!("cannot accept: {e}"),
        }
    }
    let output = child.join().unwrap();
    assert_eq!(requests.len(), script.len(), "{output:?}");
    (output, requests)
}

pub fn agent() -> Command {
    let mut command = Command::new(env!(concat!("CARGO_BIN_EXE_", env!("CARGO_PKG_NAME"))));
    command.timeout(TIMEOUT).env("AGENT_API_KEY", "test-key");
    // A proxy in the environment would take the requests off this machine.
    command.env("NO_PROXY", "127.0.0.1");
    command
}

fn serve(mut stream: &TcpStream, mut step: Step) -> Request {
    stream.set_nonblocking(false).unwrap();
    stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    stream.set_write_timeout(Some(TIMEOUT)).unwrap();
    let mut reader = BufReader::new(stream.take(1 << 20));
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut head).unwrap(), 0, "cut off: {head}");
    }
    let mut lines = head.lines();
    let length = lines.find_map(|line| line.strip_prefix("content-length: "));
    let mut body = String::new();
    let mut rest = reader.take(length.unwrap().parse().unwrap());
    rest.read_to_string(&mut body).unwrap();

    while let Step::After(action, next) = step {
        action();
        step = *next;
    }
    if let Step::Respond(status, body) = step {
        let length = body.len();
        let response = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-type: application/json\r\n\
             content-length: {length}\r\nconnection: close\r\n\r\n{body}"
        );
        stream.write_all(response.as_bytes()).unwrap();
    }
    Request { head, body }
}
