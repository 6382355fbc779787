//! Ordinary rig tools, which know nothing of promptfold. Each only says what it would do.

use anyhow::Result;
use rig_core::tool::{DynamicTool, ToolOutput};
use serde_json::json;

/// The tools that every request has.
pub fn house() -> Result<Vec<DynamicTool>> {
    Ok(vec![
        tool("set_heating", "Sets the temperature, in °C.", "degrees")?,
        tool("unlock_door", "Unlocks a door.", "door")?,
    ])
}

/// The tools that are sent on demand.
pub fn music() -> Result<Vec<DynamicTool>> {
    Ok(vec![
        tool("play_song", "Plays a song on the speakers.", "title")?,
        tool("set_volume", "Makes the music louder or softer.", "level")?,
    ])
}

fn tool(name: &'static str, description: &str, key: &'static str) -> Result<DynamicTool> {
    let properties = json!({ key: { "type": "string" } });
    let schema = json!({ "type": "object", "properties": properties, "required": [key] });
    let tool = DynamicTool::new(name.try_into()?, description, schema, move |args| {
        eprintln!("[ran {name}]");
        let text = format!("Would run {name} with {}", args[key]);
        Box::pin(async { Ok(ToolOutput::text(text)) })
    });
    Ok(tool)
}
