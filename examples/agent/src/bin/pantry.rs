//! A small MCP server on stdio, to try the agent's `--mcp` on. It keeps a pantry in memory.
//!
//! Like real servers, it has instructions, lists its tools in pages, and has names that a provider
//! would refuse (`pantry.add`) or that the agent has already (`sum`).

use std::collections::BTreeMap;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;

const INSTRUCTIONS: &str = "Name each food in the singular and in lower case.";
const PAGE: usize = 2;

#[derive(Default)]
struct Pantry(Mutex<BTreeMap<String, u64>>);

fn tools() -> Vec<Tool> {
    let tool = |name, description, properties: Value| {
        let schema = json!({ "type": "object", "properties": properties });
        Tool::new(name, description, rmcp::model::object(schema))
    };
    let amount = || json!({ "food": { "type": "string" }, "count": { "type": "integer" } });
    vec![
        tool("pantry.list", "Lists the food in the pantry.", json!({})),
        tool("pantry.add", "Puts groceries into the pantry.", amount()),
        tool("pantry.take", "Takes food out of the pantry.", amount()),
        tool("sum", "Counts all that the pantry holds.", json!({})),
    ]
}

impl Pantry {
    async fn run(&self, name: &str, args: &Value) -> Option<String> {
        let mut stock = self.0.lock().await;
        let change = match name {
            "pantry.list" => return Some(json!(*stock).to_string()),
            "sum" => return Some(stock.values().map(|&n| n as u128).sum::<u128>().to_string()),
            "pantry.add" => u64::checked_add,
            "pantry.take" => u64::checked_sub,
            _ => return None,
        };
        let (food, count) = (args["food"].as_str()?, args["count"].as_u64()?);
        let left = change(stock.get(food).copied().unwrap_or(0), count)?;
        stock.insert(food.to_owned(), left);
        Some(format!("{food}: {left}"))
    }
}

impl ServerHandler for Pantry {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        ServerConfig::new(capabilities).with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let cursor = request.and_then(|request| request.cursor);
        let tools = tools().into_iter();
        let mut rest = tools.skip_while(|tool| cursor.as_ref().is_some_and(|c| *c != tool.name));
        let mut page = ListToolsResult::with_all_items(rest.by_ref().take(PAGE).collect());
        page.next_cursor = rest.next().map(|tool| tool.name.into());
        Ok(page)
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let fault = "no such tool, no `food` and `count`, or not that much in the pantry";
        let result = match self.run(&call.name, &json!(call.arguments)).await {
            Some(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            None => CallToolResult::error(vec![ContentBlock::text(fault)]),
        };
        Ok(result.into())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let server = Pantry::default().serve(rmcp::transport::stdio()).await?;
    server.waiting().await?;
    Ok(())
}
