//! MCP servers that run as child processes, on stdio.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, JsonObject};
use rmcp::service::{RoleClient, RunningService, ServiceError};
use rmcp::{ServiceExt, transport::TokioChildProcess};
use serde_json::{Value, json};
use tokio::{process::Command, time::timeout};

/// For a server's start, which may download it first, and for each call.
const TIMEOUT: Duration = Duration::from_secs(120);

/// `NAME=COMMAND`. The command is split into words as a shell would, but no shell runs it.
#[derive(Clone)]
pub struct Launch {
    pub name: String,
    program: String,
    args: Vec<String>,
}

impl FromStr for Launch {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, command) = text.split_once('=').context("it has no `=`")?;
        let words = shlex::split(command).context("a quote is not closed")?;
        let (program, args) = words.split_first().context("the command is empty")?;
        Ok(Self {
            name: name.to_owned(),
            program: program.clone(),
            args: args.to_vec(),
        })
    }
}

#[derive(Default)]
pub struct Servers(Vec<(String, RunningService<RoleClient, ()>)>);

impl Servers {
    /// Starts a server. Returns all pages of its tools, and its instructions, for `extend().tools`.
    pub async fn start(&mut self, launch: &Launch) -> Result<Value> {
        let start = async {
            let mut command = Command::new(&launch.program);
            command.args(&launch.args).env_remove("AGENT_API_KEY");
            let server = ().serve(TokioChildProcess::new(command)?).await?;
            let peer = server.peer().clone();
            self.0.push((launch.name.clone(), server));
            let instructions = peer.peer_info().and_then(|info| info.instructions.clone());
            Ok(json!({ "tools": peer.list_all_tools().await?, "instructions": instructions }))
        };
        let Launch { name, program, .. } = launch;
        let list = in_time(start).await;
        list.with_context(|| format!("cannot start the MCP server `{name}` ({program})"))
    }

    /// Calls a tool by the name that its server gave it.
    pub async fn call(&self, name: &str, tool: &str, args: JsonObject) -> Result<String> {
        let found = self.0.iter().find(|server| server.0 == name);
        let (_, server) = found.with_context(|| format!("no MCP server is named `{name}`"))?;
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(args);
        let call = async {
            match server.call_tool(params).await {
                Ok(result) if result.is_error == Some(true) => Err(anyhow!(text(&result))),
                Ok(result) => Ok(text(&result)),
                Err(ServiceError::TransportClosed | ServiceError::TransportSend(_)) => {
                    eprintln!("error: the MCP server `{name}` has stopped");
                    bail!("the MCP server `{name}` has stopped, so its tools no longer work")
                }
                Err(error) => Err(error.into()),
            }
        };
        in_time(call).await
    }

    /// Ends every server, and all that it has started. It is an error if one has ended by itself.
    pub async fn stop(self) -> Result<()> {
        let mut dead = Vec::new();
        for (name, server) in self.0 {
            let was_dead = server.is_transport_closed();
            if server.cancel().await.is_err() || was_dead {
                dead.push(name);
            }
        }
        // rmcp kills a server that never finished starting in a task, which must get to run.
        tokio::task::yield_now().await;
        let dead = dead.join("`, `");
        ensure!(dead.is_empty(), "the MCP server `{dead}` stopped early");
        Ok(())
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let result = timeout(TIMEOUT, work).await;
    result.map_err(|_| anyhow!("no answer in {} s", TIMEOUT.as_secs()))?
}

/// Chat Completions takes only text as a tool's result.
fn text(result: &CallToolResult) -> String {
    if let (Some(value), []) = (&result.structured_content, &*result.content) {
        return value.to_string();
    }
    let blocks = result.content.iter().map(|block| match block {
        ContentBlock::Text(block) => block.text.clone(),
        ContentBlock::Image(_) | ContentBlock::Audio(_) => "[an image or a sound]".to_owned(),
        resource => json!(resource).to_string(),
    });
    blocks.collect::<Vec<_>>().join("\n")
}
