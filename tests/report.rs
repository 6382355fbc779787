//! `report`, through the binary.

use std::fs;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

const SOURCE: &str = "\
Be kind.

## Weather
Give the <script>alert(1)</script> forecast.
- Never guess \u{202e}a warning.
- 使用摄氏度。
";
const MANIFEST: &str = r#"
source = "prompt.md"
keep = ["Never guess"]
[budget]
max_tokens = 120
max_chars = 400
[guides.'w"><script>x']
heading = "Weather"
tools = ["forecast", { name = "shell", args = "<script>" }]
[intents.rain]
guides = ['w"><script>x']
keywords = ["rain", "<script>"]
[[checks]]
query = "rain </div><script>alert(2)</script>"
[[checks]]
turns = ["hello", "rain"]
"#;

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("prompt.md"), SOURCE).unwrap();
    fs::write(folder.path().join("prompt.toml"), MANIFEST).unwrap();
    folder
}

fn report(folder: &TempDir, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_promptfold"));
    command.current_dir(folder).arg("report").args(args);
    command
}

fn stdout(mut command: Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn the_page_stands_alone_and_the_users_text_stays_text() {
    let page = stdout(report(&folder(), &["-m", "prompt.toml"]));
    assert!(page.starts_with("<!DOCTYPE html>"));
    for banned in ["<script", "<link", "<img", "url(", "://", "\u{202e}"] {
        assert!(!page.contains(banned), "{banned}");
    }
    for shown in [
        "<li>Give the &lt;script&gt;alert(1)&lt;/script&gt; forecast.</li>",
        "<li>- 使用摄氏度。</li>",
        "rain &lt;/div&gt;&lt;script&gt;alert(2)",
        "w&quot;&gt;&lt;script&gt;x",
        "title=\"max_tokens 120\"",
        "title=\"max_chars 400\"",
        "warn_tokens 15,000 (off the scale)",
        "Key: <span class=\"chip",
    ] {
        assert!(page.contains(shown), "{shown}");
    }
    // Each run of lines names its owner, so colour is not the only cue.
    assert_eq!(page.matches("<header><span class=\"chip").count(), 4);
}

#[test]
fn json_gives_the_cut_the_requests_and_the_tables() {
    let folder = folder();
    let data = stdout(report(
        &folder,
        &["-m", "prompt.toml", "--json", "-o", "page.html"],
    ));
    let data: Value = serde_json::from_str(&data).unwrap();
    let runs = data["runs"].as_array().unwrap().iter();
    let runs = runs.map(|run| json!([run["owner"]["kind"], run["first_line"]]));
    assert_eq!(
        runs.collect::<Value>(),
        json!([["core", 1], ["guide", 3], ["core", 5], ["guide", 6]])
    );
    assert_eq!(data["checks"][0]["parts"][1]["kind"], "guide");
    assert_eq!(data["checks"][1]["conversation"], true);
    assert_eq!(data["whole"]["chars"], SOURCE.chars().count());
    assert_eq!(data["intents"][0]["name"], "rain");
    assert_eq!(data["tools"][1]["args"], "<script>");
    assert!(folder.path().join("page.html").is_file());
}

#[test]
fn the_sample_needs_no_manifest() {
    let folder = TempDir::new().unwrap();
    assert_eq!(stdout(report(&folder, &["-o", "page.html"])), "");
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("Prompt report: assistant.md"));
}

#[test]
fn an_input_is_not_overwritten_under_any_name() {
    let folder = folder();
    let path = |name| folder.path().join(name);
    fs::hard_link(path("prompt.md"), path("link.html")).unwrap();
    for output in ["./prompt.toml", "link.html"] {
        let refusal = report(&folder, &["-m", "prompt.toml", "-o", output])
            .assert()
            .code(1);
        assert!(
            String::from_utf8_lossy(&refusal.get_output().stderr).contains("will not overwrite")
        );
    }
    assert_eq!(fs::read_to_string(path("prompt.md")).unwrap(), SOURCE);
    assert_eq!(fs::read_to_string(path("prompt.toml")).unwrap(), MANIFEST);
}

#[test]
fn a_checks_own_limit_is_on_its_row() {
    let folder = folder();
    let data = stdout(report(&folder, &["-m", "prompt.toml", "--json"]));
    let data: Value = data.parse().unwrap();
    let limit = data["checks"][0]["tokens"].as_u64().unwrap() + 3;
    let turns = "turns = ['hello', { query = 'rain', max_tokens = 99 }]";
    let manifest = MANIFEST
        .replace(
            "(2)</script>\"",
            &format!("(2)</script>\"\nmax_tokens = {limit}"),
        )
        .replace(r#"turns = ["hello", "rain"]"#, turns);
    fs::write(folder.path().join("prompt.toml"), manifest).unwrap();
    let page = stdout(report(&folder, &["-m", "prompt.toml"]));
    let rows: Vec<&str> = page.split("<div class=\"ask\">").collect();
    assert!(rows[2].contains(&format!(">3 under its max_tokens of {limit}<")));
    assert!(rows[2].contains(&format!("title=\"its max_tokens {limit}\"")));
    assert!(rows[3].contains("under turn 2's max_tokens of 99"));
    assert!(!rows[1].contains("max_tokens of"));
}

/// A prompt with a fixed tool, 60 skills and a toolset, whose names and descriptions have markup.
fn crowded() -> TempDir {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let about = "<script>alert(3)</script> \u{202e}";
    for number in 0..60 {
        let (about, body) = (about.repeat(5), "Do it. ".repeat(number + 1));
        let skill = format!("---\nname: <img {number}>\ndescription: {about}\n---\n{body}");
        write(&format!("skills/s{number}/SKILL.md"), &skill);
    }
    let tool = |name| json!({ "name": name, "description": format!("{about}\u{1b}[2J"), "inputSchema": { "type": "object" } });
    write("fixed.json", &json!([tool("clock")]).to_string());
    write("shop.json", &json!([tool("buy"), tool("sell")]).to_string());
    write("prompt.md", "Be kind.\n");
    let manifest = "source = 'prompt.md'\nskills = 'skills'\ntool_schemas = 'fixed.json'
[toolsets.shop]\nfile = 'shop.json'\n[[checks]]\nturns = [{ tool = 'buy' }]\n";
    write("prompt.toml", manifest);
    folder
}

#[test]
fn skills_and_tools_are_counted() {
    let data = stdout(report(&crowded(), &["-m", "prompt.toml", "--json"]));
    let data: Value = data.parse().unwrap();
    let sum = |list: &str, field: &str, value: Value| -> u64 {
        let items = data[list].as_array().unwrap().iter();
        let items = items.filter(|item| item[field] == value);
        items.map(|item| item["tokens"].as_u64().unwrap()).sum()
    };
    let total = |name: &str| data["totals"][name].as_u64().unwrap();
    let (fixed, shop) = (
        sum("schemas", "toolset", json!(null)),
        sum("schemas", "toolset", json!("shop")),
    );
    let skills = sum("parts", "kind", json!("skill"));
    assert!(fixed > 0 && shop > 0 && skills > 0);
    assert_eq!(total("with_tools"), total("with_index") + fixed);
    assert_eq!(total("all_parts"), total("with_index") + skills + shop);
    assert_eq!(data["whole"]["new_tool_tokens"], shop);
    assert_eq!(data["checks"][0]["fixed_tool_tokens"], fixed);
    let new_tools = data["checks"][0]["new_tool_tokens"].as_u64().unwrap();
    assert!((sum("schemas", "name", json!("buy"))..=shop).contains(&new_tools));
    let listed = sum("parts", "listed", json!(true));
    assert!(0 < listed && listed < skills);
}

#[test]
fn skills_and_tools_are_shown_as_text() {
    let folder = crowded();
    let page = stdout(report(&folder, &["-m", "prompt.toml"]));
    let mut check = Command::new(env!("CARGO_BIN_EXE_promptfold"));
    check
        .current_dir(&folder)
        .args(["check", "-m", "prompt.toml"]);
    let table = stdout(check);
    for shown in ["60 skills", "2 fixed tools", "2 tools", "new tool", "buy"] {
        assert!(page.contains(shown) && table.contains(shown), "{shown}");
    }
    for shown in [
        "&lt;img 0&gt;",
        "&lt;script&gt;alert(3)",
        "not listed",
        "<summary>40 more",
    ] {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert!(!(page + &table).contains(['\u{202e}', '\u{1b}']));
    assert!(table.contains("<img 59>") && table.contains("50 smaller skills"));
}
