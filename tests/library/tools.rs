//! Tool schemas, and the providers' shapes.

use promptfold::provider::{anthropic, openai};
use serde_json::{Value, json};

use crate::support::{MANIFEST, SOURCE, assert_has, lines_of, load, standard};

const KEY: &str = "tool_schemas = 't.json'";
pub const LIST: &str = r#"[
  {"name": "terminal", "description": "Runs \"a b\"", "input_schema": {"type": "object", "title": "x \\\" y"}},
  {"name": "forecast"}, {"name": "stock_query.quote"}, {"name": "stock_query.export"},
  {"name": "mcp_broker_buy"}, {"name": "table"}, {"name": "clock"}
]"#;

#[test]
fn a_result_offers_its_guides_tools_and_the_unclaimed_ones_in_the_lists_order() {
    let compiled = standard(KEY, &[("t.json", LIST)]);
    let prompt = compiled.prompt();
    let names = |request: promptfold::Request<_>| {
        request
            .render()
            .unwrap()
            .tools()
            .map(|tool| tool.name.to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(prompt.request()), ["terminal", "clock"]);
    assert_eq!(
        names(prompt.request().guide("music").guide("weather")),
        ["terminal", "forecast", "table", "clock"]
    );
    assert_eq!(
        names(prompt.request().guide("data")),
        ["terminal", "stock_query.export", "table", "clock"]
    );
    assert_eq!(
        names(prompt.request().guide("weather").max_tokens(1)),
        ["terminal", "clock"]
    );
    assert_eq!(names(prompt.request().full()).len(), 7);

    let terminal = prompt.request().render().unwrap().tools().next().unwrap();
    assert_eq!(
        terminal.parameters,
        r#"{"type":"object","title":"x \\\" y"}"#
    );
    assert!((20..50).contains(&terminal.tokens));
}

#[test]
fn every_shape_of_list_gives_the_same_tools() {
    let names = [
        "terminal",
        "forecast",
        "stock_query.export",
        "mcp_broker_buy",
        "table",
    ];
    let list = |entry: fn(&str, Value) -> Value| {
        Value::from_iter(names.map(|name| entry(name, json!({ "type": "object" }))))
    };
    let mcp = list(|name, schema| json!({ "name": name, "inputSchema": schema }));
    let shapes = [
        list(|name, schema| json!({ "name": name, "input_schema": schema })),
        list(|name, schema| json!({ "type": "function", "name": name, "parameters": schema })),
        json!({ "tools": list(|name, schema| json!({ "type": "function", "function": { "name": name, "parameters": schema } })) }),
        json!({ "jsonrpc": "2.0", "result": { "tools": mcp } }),
    ];
    let sent = shapes.map(|shape| {
        let compiled = standard(KEY, &[("t.json", &format!("{shape:#}"))]);
        anthropic::tools(compiled.prompt().request().full().render().unwrap().tools())
    });
    assert!(
        sent.iter()
            .all(|tools| *tools == sent[0] && tools[4]["name"] == "table")
    );
}

#[test]
fn faults_in_the_list_have_their_places() {
    let faults = |list: &str| {
        lines_of(load(
            SOURCE,
            &format!("{KEY}\n{MANIFEST}"),
            &[("t.json", list)],
        ))
    };
    assert_has(
        &faults(&LIST.replace("forecast", "forecasts")),
        &[
            "the tool `forecast` is not in t.json",
            "did you mean `forecasts`",
        ],
    );
    assert_has(
        &faults(&LIST.replace("clock", "table")),
        &["t.json:4:50: the tool `table` is listed twice"],
    );
    assert_has(&faults("[\n{,]"), &["t.json:2:2", "not valid JSON"]);
    assert_has(&faults("{}"), &["not a list of tools"]);
}

#[test]
fn without_a_list_a_result_names_its_guides_tools() {
    let compiled = standard("", &[]);
    let prompt = compiled.prompt();
    let rendered = prompt
        .request()
        .guide("weather")
        .guide("music")
        .render()
        .unwrap();
    assert_eq!(
        rendered.tools().map(|tool| tool.name).collect::<Vec<_>>(),
        ["forecast", "table"]
    );
    assert_eq!(anthropic::tools(rendered.tools()), json!([]));
}

#[test]
fn the_helpers_give_each_providers_shape() {
    let compiled = standard(KEY, &[("t.json", LIST)]);
    let prompt = compiled.prompt();
    let rendered = prompt.request().render().unwrap();
    let (clock, schema) = (
        rendered.tools().last(),
        json!({ "type": "object", "properties": {} }),
    );
    assert_eq!(
        anthropic::tools(clock),
        json!([{ "name": "clock", "input_schema": schema }])
    );
    assert_eq!(
        openai::chat_tools(clock),
        json!([{ "type": "function", "function": { "name": "clock", "parameters": schema } }])
    );
    assert_eq!(
        openai::responses_tools(clock),
        json!([{ "type": "function", "name": "clock", "parameters": schema, "strict": false }])
    );
    assert_eq!(
        openai::system(&rendered),
        json!({ "role": "system", "content": rendered.text() })
    );

    let marked =
        |text| json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } });
    let blocks = rendered.blocks();
    assert_eq!(
        anthropic::system(&rendered),
        json!([marked(blocks.stable), { "type": "text", "text": blocks.changing }])
    );
    let chat = prompt.conversation().start().unwrap();
    assert_eq!(
        anthropic::system(chat.system()),
        json!([marked(chat.system().text())])
    );
    let history = [
        json!({ "role": "user", "content": "a" }),
        json!({ "role": "user", "content": "b" }),
    ];
    assert_eq!(
        anthropic::messages(&history),
        json!([history[0], { "role": "user", "content": [marked("b")] }])
    );
}

#[test]
fn check_says_what_a_provider_would_refuse() {
    let list = LIST.replace(
        r#"{"name": "table"}"#,
        r#"{"type": "table_20250124", "name": "table"}"#,
    );
    let advice = standard(KEY, &[("t.json", &list)]).advice();
    let refused = advice
        .iter()
        .filter(|it| it.advice() == Some(promptfold_build::Advice::RefusedTool));
    let refused: Vec<String> = refused.map(|it| it.lines().concat()).collect();
    assert_eq!(refused.len(), 2);
    assert_has(
        &refused[0],
        &["t.json:3:25", "`stock_query.quote`: its name has '.'"],
    );
}
