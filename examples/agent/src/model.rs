//! A model on an OpenAI-compatible server.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_openai::{Client, config::OpenAIConfig, error::OpenAIError};
use serde_json::Value;

const MAX_RETRIES: u32 = 2;
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Model {
    client: Client<OpenAIConfig>,
    name: String,
}

pub struct Reply {
    /// What the user is shown.
    pub text: String,
    /// The message with all its fields. Some models need their reasoning or its signatures back.
    pub message: Value,
}

impl Model {
    pub fn new(base_url: &reqwest::Url, name: String) -> Result<Self> {
        let is_http = matches!(base_url.scheme(), "http" | "https");
        ensure!(is_http, "--base-url must start with http:// or https://");
        let key = env::var_os("AGENT_API_KEY").unwrap_or_default();
        // The client panics on a key that cannot stand in a header.
        let is_plain = |key: &&str| key.bytes().all(|byte| byte.is_ascii_graphic());
        let key = key.to_str().filter(is_plain);
        let key = key.context("AGENT_API_KEY must be printable ASCII, without spaces")?;
        // Every field is set, so that nothing from the OPENAI_* variables goes to another server.
        let config = OpenAIConfig::new()
            .with_api_base(base_url.as_str().trim_end_matches('/'))
            .with_api_key(key)
            .with_org_id("")
            .with_project_id("");
        let http = reqwest::Client::builder().timeout(TIMEOUT).build()?;
        let client = Client::build(http, config);
        Ok(Self { client, name })
    }

    /// The client itself retries on 429, 5xx and a failure to connect. This adds timeouts and lost
    /// connections. Every try sends the same request, guides included.
    pub async fn complete(&self, mut request: Value) -> Result<Reply> {
        request["model"] = self.name.as_str().into();
        let mut retries = 0;
        let mut response: Value = loop {
            match self.client.chat().create_byot(&request).await {
                Err(OpenAIError::Reqwest(e)) if !e.is_connect() && retries < MAX_RETRIES => {
                    eprintln!("[retrying: {e}]");
                    retries += 1;
                    tokio::time::sleep(Duration::from_millis(250) * retries).await;
                }
                result => break result?,
            }
        };
        let message = response.pointer_mut("/choices/0/message").map(Value::take);
        let message = message.filter(Value::is_object);
        Ok(Reply::new(message.context("the response has no choices")?))
    }
}

impl Reply {
    /// Changes only what a server would refuse to take back: an empty list of calls, and a message
    /// with neither text nor calls.
    fn new(mut message: Value) -> Self {
        let text = match &message["content"] {
            Value::String(text) => text.clone(),
            Value::Array(parts) => parts.iter().filter_map(|p| p["text"].as_str()).collect(),
            _ => message["refusal"].as_str().unwrap_or_default().to_owned(),
        };
        message["role"] = "assistant".into();
        if message["tool_calls"].as_array().is_none_or(Vec::is_empty) {
            if let Some(fields) = message.as_object_mut() {
                fields.shift_remove("tool_calls");
            }
            if message["content"].is_null() {
                message["content"] = text.as_str().into();
            }
        }
        Self { text, message }
    }
}
