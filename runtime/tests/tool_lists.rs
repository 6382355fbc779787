//! Tool lists in every dialect, and what providers would refuse.

use promptfold::private::tools::{
    Definition, Dialect, NESTING, TOOLS, ToolList, portable_names, refusals,
};
use serde_json::{Value, json};

const SCHEMA: &str =
    r#"{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"integer"}}}"#;

#[track_caller]
fn read(json: &str) -> Vec<Definition> {
    let list = ToolList::read(json);
    assert_eq!(list.problems, [], "{json}");
    list.definitions
}

/// Each problem's text in the list, and its message.
fn problems(json: &str) -> Vec<String> {
    let problems = ToolList::read(json).problems.into_iter();
    problems
        .map(|it| format!("{} => {}", &json[it.span], it.message))
        .collect()
}

fn named(names: &[&str]) -> Vec<Definition> {
    read(&Value::from_iter(names.iter().map(|name| json!({ "name": name }))).to_string())
}

#[test]
fn every_dialect_gives_the_same_tool_in_every_wrapper() {
    let upper = SCHEMA
        .replace("object", "OBJECT")
        .replace("string", "STRING");
    let entries = [
        (r#"{HEAD,"parameters":SCHEMA}"#, Dialect::Plain),
        (
            r#"{"type":"function","function":{HEAD,"parameters":SCHEMA}}"#,
            Dialect::OpenAiChat,
        ),
        (
            r#"{"type":"function",HEAD,"parameters":SCHEMA,"strict":null}"#,
            Dialect::OpenAiResponses,
        ),
        (r#"{HEAD,"input_schema":SCHEMA}"#, Dialect::Anthropic),
        (
            r#"{"type":"custom",HEAD,"input_schema":SCHEMA}"#,
            Dialect::Anthropic,
        ),
        (
            r#"{"functionDeclarations":[{HEAD,"parameters":UPPER}]}"#,
            Dialect::Gemini,
        ),
        (
            r#"{"function_declarations":[{HEAD,"parameters_json_schema":SCHEMA}]}"#,
            Dialect::Gemini,
        ),
        (r#"{HEAD,"parametersJsonSchema":SCHEMA}"#, Dialect::Gemini),
        (
            r#"{"toolSpec":{HEAD,"inputSchema":{ "json":SCHEMA}}}"#,
            Dialect::Bedrock,
        ),
        (
            r#"{HEAD,"inputSchema":SCHEMA,"annotations":null}"#,
            Dialect::Mcp,
        ),
    ];
    let wrappers = [
        "TOOL",
        "\u{FEFF}[\r\n TOOL\r\n]\r\n",
        r#"{"model":"m","tools":[TOOL],"toolConfig":{}}"#,
        r#"{"toolConfig":{"tools":[TOOL,{"cachePoint":{"type":"default"}}]}}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[TOOL],"nextCursor":null}}"#,
        r#"{"type":"mcp_list_tools","name":"docs","tools":[TOOL]}"#,
        r#"{"tools":[],"nextCursor":"2"} {"tools":[TOOL]}"#,
    ];
    for (entry, dialect) in entries {
        let entry = entry.replace("HEAD", r#""name":"t","description":"Does it""#);
        let entry = entry.replace("SCHEMA", SCHEMA).replace("UPPER", &upper);
        for json in wrappers.map(|wrapper| wrapper.replace("TOOL", &entry)) {
            let [tool] = &read(&json)[..] else {
                panic!("{json}")
            };
            let wanted = Definition {
                name: "t".into(),
                description: "Does it".into(),
                parameters: SCHEMA.into(),
                dialect,
                span: tool.span.clone(),
                ..Definition::default()
            };
            assert_eq!(*tool, wanted, "{json}");
            assert!(entry.contains(&json[tool.span.clone()]));
        }
    }
}

#[test]
fn other_keys_are_kept_with_their_dialect() {
    let tools = read(
        r#"[
        {"name": "a", "input_schema": {}, "strict": true, "input_examples": [ {"type": "STRING"} ], "defer_loading": true},
        {"name": "b", "input_schema": {}, "annotations": {"title": "\u5929"}}]"#,
    );
    let found: Vec<_> = tools
        .iter()
        .map(|it| (&*it.other_keys, it.dialect, it.strict))
        .collect();
    assert_eq!(
        found,
        [
            (
                r#"{"input_examples":[{"type":"STRING"}],"defer_loading":true}"#,
                Dialect::Anthropic,
                Some(true)
            ),
            (r#"{"annotations":{"title":"天"}}"#, Dialect::Mcp, None),
        ]
    );
}

#[test]
fn a_schema_loses_only_its_white_space_and_needless_escapes() {
    let written = r#"{ "properties": { "type": {"type": "STRING", "enum": ["OBJECT"], "title": "a \\u \" \u00e9\ud83d\ude00\/\u000a"},
        "default": {"anyOf": [{"type": "NULL"}], "default": {"type": "OBJECT"}, "maximum": -1.50e+2} } }"#;
    let wanted = r#"{"properties":{"type":{"type":"string","enum":["OBJECT"],"title":"a \\u \" é😀/\n"},"default":{"anyOf":[{"type":"null"}],"default":{"type":"OBJECT"},"maximum":-1.50e+2}}}"#;
    assert_eq!(
        read(&format!(r#"{{"name":"t","parameters":{written}}}"#))[0].parameters,
        wanted
    );
}

#[test]
fn built_in_tools_are_kept_whole() {
    for (json, name, dialect) in [
        (
            r#"{"type":"bash_20250124","name":"bash"}"#,
            "bash",
            Dialect::Anthropic,
        ),
        (
            r#"{"type":"web_search","filters":null}"#,
            "web_search",
            Dialect::OpenAiResponses,
        ),
        (
            r#"{"type":"mcp","server_label":"docs"}"#,
            "docs",
            Dialect::OpenAiResponses,
        ),
        (
            r#"{"type":"namespace","name":"crm","tools":[]}"#,
            "crm",
            Dialect::OpenAiResponses,
        ),
        (
            r#"{"type":"custom","custom":{"name":"sql"}}"#,
            "sql",
            Dialect::OpenAiChat,
        ),
        (r#"{"googleSearch":{}}"#, "googleSearch", Dialect::Gemini),
        (
            r#"{"systemTool":{"name":"grounding"}}"#,
            "grounding",
            Dialect::Bedrock,
        ),
    ] {
        let tools = read(&format!("[{}]", json.replace(':', " : ")));
        assert_eq!(
            (
                &*tools[0].name,
                tools[0].built_in.as_deref(),
                tools[0].dialect
            ),
            (name, Some(json), dialect)
        );
        assert_eq!(refusals(&tools), []);
    }
}

#[test]
fn a_servers_instructions_are_read_but_not_a_requests() {
    let instructions = |json| ToolList::read(json).instructions;
    assert_eq!(
        instructions(r#"{"instructions":"Ask first.","result":{"tools":[]}}"#).unwrap(),
        "Ask first."
    );
    assert_eq!(
        instructions(r#"{"model":"m","instructions":"Be brief.","tools":[]}"#),
        None
    );
}

#[test]
fn a_bad_tool_is_reported_and_the_others_are_read() {
    let deep = format!(
        r#"{{"name":"x","parameters":{{"a":{}{}}}}}"#,
        "[".repeat(NESTING),
        "]".repeat(NESTING)
    );
    for (bad, cause) in [
        ("7", "not a tool's definition"),
        (r#"{"description":"d"}"#, "no `name`"),
        (r#"{"name":" "}"#, "no `name`"),
        (r#"{"name":7}"#, "`name` is not a string"),
        (r#"{"name":"a"}"#, "`a` is listed twice"),
        (
            r#"{"name":"x\u001b","strict":"yes"}"#,
            "`x\\u{1b}` cannot be used: `strict` is not",
        ),
        (r#"{"name":"x","parameters":[]}"#, "not a JSON object"),
        (
            r#"{"name":"x","parameters":{},"input_schema":{}}"#,
            "two keys",
        ),
        (
            r#"{"name":"x","parameters":{"a":"\ud83d"}}"#,
            "half of a character",
        ),
        (r#"{"name":"x","parameters":{"a":1e999}}"#, "too large"),
        (
            r#"{"type":"object","properties":{}}"#,
            "a schema, without the tool",
        ),
        (&deep, "nested over the limit"),
    ] {
        let json = format!(r#"[{{"name":"a"}}, {bad}, {{"name":"b"}}]"#);
        let [problem] = &problems(&json)[..] else {
            panic!("{bad}")
        };
        assert!(
            problem.starts_with(&format!("{bad} => ")) && problem.contains(cause),
            "{problem}"
        );
        assert_eq!(ToolList::read(&json).definitions.len(), 2);
    }
}

#[test]
fn what_is_no_whole_list_is_reported() {
    let (deep, many) = (
        "[".repeat(100_000) + &"]".repeat(100_000),
        json!(vec![0; TOOLS + 9]).to_string(),
    );
    for (json, wanted) in [
        (
            r#"{"result":{"tools":[{"name":"a"}],"nextCursor":"c"}}"#,
            "\"c\" => this is only one page",
        ),
        (
            r#"{"jsonrpc":"2.0","error":{"message":"No"}}"#,
            "an error from the server, not a list of tools: `No`",
        ),
        ("[\n{\"天\":1,天}]", "天 => the tool list is not valid JSON"),
        (
            r#"{"googleSearch":{},"x\ud83d":{}}"#,
            "none of Gemini's tools",
        ),
        ("[{", "not valid JSON"),
        (" ", "not a list of tools"),
        ("{}", "not a list of tools"),
        (&deep, "not a list of tools"),
        (&many, "over the limit of 20000 tools"),
    ] {
        let problem = problems(json).pop().unwrap();
        assert!(problem.contains(wanted), "{problem}");
    }
}

#[test]
fn what_a_provider_would_refuse_is_listed() {
    let refused = |tools: &[Definition]| {
        refusals(tools)
            .into_iter()
            .map(|it| it.message)
            .collect::<Vec<_>>()
            .join("\n")
    };
    for (name, cause) in [
        ("a.b", "has '.'"),
        ("a b", "has ' '"),
        ("3d", "Gemini"),
        (&"a".repeat(65), "65 characters"),
    ] {
        assert!(refused(&named(&[name])).contains(cause), "{name}");
    }
    for (schema, cause) in [
        (json!({ "type": "array" }), "the type `array`"),
        (json!({ "oneOf": [] }), "`oneOf` at the root"),
    ] {
        assert!(
            refused(&read(
                &json!({ "name": "t", "parameters": schema }).to_string()
            ))
            .contains(cause)
        );
    }
    let tools =
        read(&Value::from_iter((0..129).map(|n| json!({ "name": format!("_t-{n}") }))).to_string());
    assert_eq!(refused(&tools[..128]), "");
    assert!(refused(&tools).contains("these 129 tools"));
}

#[test]
fn portable_names_are_accepted_unique_and_stable() {
    let long = "x".repeat(140);
    let mut tools = named(&[
        "a.b",
        "a_b",
        "a b",
        "a/b",
        "search",
        "3d",
        "查询",
        "删除",
        &long,
        &format!("{long}y"),
    ]);
    let rename = |tools: &[Definition]| portable_names("my srv", tools, |name| name == "search");
    let names = rename(&tools);
    assert_eq!(names[..2], ["my_srv__a_b", "a_b"]);
    assert_eq!(names[4..6], ["my_srv__search", "_3d"]);
    // Reading them back reports any that is listed twice.
    assert_eq!(
        refusals(&named(
            &names.iter().map(String::as_str).collect::<Vec<_>>()
        )),
        []
    );
    tools.reverse();
    assert!(rename(&tools)[..6].iter().eq(names[4..].iter().rev()));
}
