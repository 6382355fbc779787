//! `replay`.

use serde_json::{Value, json};

use crate::project::{Project, SOURCE};

#[test]
fn replay_traces_and_bills_each_policy() {
    let turns = json!([{ "query": "rain", "guide": "weather" }, { "query": "yes", "guide": "music", "tool": "play.next" }, { "query": "song" }]);
    let project = Project::new(&[(
        "c.jsonl",
        &format!("\n{}\r\n", json!({ "id": "a", "turns": turns })),
    )]);
    let step = |sent: &[&str], before_tool: &[&str]| json!({ "sent": sent, "mentions": [], "tools": [], "before_tool": before_tool });
    let trace = json!({ "id": "a", "turns": [step(&["weather"], &[]), step(&[], &["music"]), step(&[], &[])] });
    assert_eq!(
        project.run("replay -m p.toml c.jsonl --trace").json_lines(),
        [trace]
    );
    let text = project
        .run("replay -m p.toml c.jsonl --trace --text")
        .json();
    let first = text["messages"][0].as_str().unwrap();
    assert!(first.starts_with("<system-rules>") && first.ends_with("</system-rules>\n\nrain"));
    assert_eq!(text["messages"][1], "yes");
    let tokens = |turn: usize| text["tokens"][turn].as_u64().unwrap();
    assert!(tokens(0) == tokens(1) && tokens(1) < tokens(2));
    assert!(text["system"].as_str().unwrap().contains("load_guide"));

    let report = project.run("replay -m p.toml c.jsonl --json --history 100 --cache-min 0 --cache-read 0.5 --cache-write 2").json();
    let system = tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(SOURCE)
        .len() as f64;
    // Each turn writes 100 new tokens, and reads the system prompt and 0, 100 or 200 of history.
    assert_eq!(
        report["whole_cached"]["billed_per_turn"],
        200.0 + (system + 100.0) / 2.0
    );
    assert_eq!(
        (
            &report["append_only"]["coverage"],
            &report["afresh"]["calls_without_guide"]
        ),
        (&json!(0.5), &json!(1))
    );
    assert!(
        project
            .run("replay -m p.toml c.jsonl")
            .stdout
            .contains("Slicing does not pay")
    );
}

#[test]
fn replay_bills_the_cache_miss_of_a_growing_list_of_tools() {
    let tool = |name, about| json!([{ "name": name, "description": about }]).to_string();
    let turns = json!([
        { "query": "merge the pull request", "tools": ["merge"] },
        { "query": "zzz", "tools": ["dim"] },
    ]);
    let project = Project::new(&[
        ("git.json", &tool("merge", "Merge a pull request")),
        ("home.json", &tool("dim", "Dim the lamps")),
        ("c.jsonl", &json!({ "turns": turns }).to_string()),
    ]);
    let command = "replay -m p.toml c.jsonl --json --cold --cache-min 0";
    assert_eq!(project.run(command).json()["growing_tools"], Value::Null);
    let report = project
        .run(&format!(
            "{command} --tools git=git.json --tools home=home.json"
        ))
        .json();
    let [appended, growing] = ["append_only", "growing_tools"].map(|it| &report[it]);
    assert_eq!(
        (&appended["tool_coverage"], &appended["held_calls"]),
        (&json!(0.5), &json!(1))
    );
    let written = |policy: &Value| policy["usage"]["written"].as_u64().unwrap();
    // After the hold, both turns of history are written again.
    assert!(written(growing) > written(appended) + 1000);
    assert!(
        report["verdict"]
            .as_str()
            .unwrap()
            .contains("cannot be appended")
    );
}
