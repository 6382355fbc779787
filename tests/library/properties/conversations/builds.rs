//! Three builds of one prompt, and what the oracle knows of each.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use promptfold::{OwnedPrompt, Prompt};
use serde_json::json;

use crate::support::compile;

pub const COUNT: usize = 3;
pub const MODES: [&str; 3] = ["plan", "strict", "beta"];
pub const WORDS: [&str; 8] = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "omega",
    "hello",
    "restart the server",
    "bake bread",
];
pub const LOADS: [&str; 8] = [
    "alpha",
    "gamma",
    "omega",
    "plan",
    "zzz",
    "ops",
    "restart_server",
    "bread",
];
/// Tools on demand. The last is only in the first two builds.
pub const ON_DEMAND: [&str; 2] = ["restart_server", "rotate_logs"];
pub const INSTRUCTIONS: &str = "ops (instructions)";
pub const TOOLS: [&str; 9] = [
    ON_DEMAND[0],
    ON_DEMAND[1],
    "use_alpha",
    "mcp__x__use_beta",
    "use_gamma",
    "use_delta",
    "use_omega",
    "shared",
    "clock",
];
pub const SLOTS: [&str; 2] = ["status", "files"];

pub struct Build {
    prompt: OwnedPrompt,
    /// Each guide's text, in which `@V@` is the variable.
    pub texts: BTreeMap<&'static str, String>,
    requires: Vec<(&'static str, &'static str)>,
}

pub static BUILDS: LazyLock<[Build; COUNT]> = LazyLock::new(|| std::array::from_fn(Build::new));

impl Build {
    /// The second build rewords a guide, adds a requirement and changes a tool's schema. The third
    /// rewords a mode, an added guide and a server's instructions, and lacks a guide and a tool.
    fn new(number: usize) -> Self {
        let mut requires = vec![("alpha", "beta"), ("strict", "gamma")];
        requires.extend((number == 1).then_some(("beta", "delta")));
        let names = WORDS[..5]
            .iter()
            .chain(&MODES[..2])
            .filter(|&&name| (number, name) != (2, "omega"));
        let text = |name: &str| {
            let edit = if [(1, "gamma"), (2, "plan"), (2, "bread"), (2, INSTRUCTIONS)]
                .contains(&(number, name))
            {
                "now "
            } else {
                ""
            };
            let value = if name == "delta" { " in @V@" } else { "" };
            format!("## {name}\n\nThe rules of {name}{value} begin.\n\nThey {edit}end for {name}.")
        };
        let mut texts: BTreeMap<&str, String> = names.map(|&name| (name, text(name))).collect();
        let mut manifest = "[budget]\nmax_guides = 2\nguide_chars = 260\n[variables]\nv = { placeholder = '@V@', default = 'value0' }\n\
            [slots.status]\n[slots.files]\ntitle = 'Files'\nuntrusted = true\n".to_owned();
        for &name in texts.keys() {
            let required: Vec<&str> = requires
                .iter()
                .filter(|link| link.0 == name)
                .map(|link| link.1)
                .collect();
            let shared = if ["gamma", "delta"].contains(&name) {
                "'shared'"
            } else {
                ""
            };
            manifest += &format!("[guides.{name}]\nheading = '{name}'\nrequires = {required:?}\n");
            manifest += &match MODES[..2].contains(&name) {
                true => "manual = true\n".to_owned(),
                false => format!(
                    "tools = ['use_{name}', {shared}]\n[intents.{name}]\nkeywords = ['{name}']\n"
                ),
            };
        }
        let source = format!(
            "You work in @V@.\n\n{}\n",
            Vec::from_iter(texts.values().cloned()).join("\n\n")
        );
        texts.extend(["bread", INSTRUCTIONS].map(|name| (name, text(name))));
        let schema = json!({ "type": "object", "properties": { if number == 1 { "unit" } else { "name" }: {} } });
        let tools = ON_DEMAND[..if number == 2 { 1 } else { 2 }].iter();
        let tools: Vec<_> = tools
            .map(|name| json!({ "name": name, "inputSchema": schema }))
            .collect();
        let prompt = compile(&source, &manifest, &[])
            .prompt()
            .extend()
            .guide("bread", "Baking bread", &texts["bread"])
            .tools(
                "ops",
                json!({ "tools": tools, "instructions": texts[INSTRUCTIONS] }),
            );
        let introduction = "The tools of ops come with these instructions:";
        texts.insert(
            INSTRUCTIONS,
            format!("{introduction}\n\n{}", texts[INSTRUCTIONS]),
        );
        Self {
            prompt: prompt.build().unwrap(),
            texts,
            requires,
        }
    }

    pub fn prompt(&self) -> Prompt<'_> {
        self.prompt.by_name()
    }

    /// A guide and all that it requires.
    pub fn closure(&self, name: &'static str) -> Vec<&'static str> {
        let required = self.requires.iter().filter(|link| link.0 == name);
        std::iter::once(name)
            .chain(required.flat_map(|link| self.closure(link.1)))
            .collect()
    }

    /// The guides that a call of this tool needs.
    pub fn needs(&self, tool: &str) -> Vec<&'static str> {
        let lists = |name: &&str| {
            tool.ends_with(&format!("use_{name}"))
                || (*name == INSTRUCTIONS
                    && self
                        .prompt
                        .tool(tool)
                        .is_some_and(|tool| tool.toolset.is_some()))
                || (tool == "shared" && ["gamma", "delta"].contains(name))
        };
        self.texts
            .keys()
            .copied()
            .filter(lists)
            .flat_map(|name| self.closure(name))
            .collect()
    }
}

/// The text of an item.
pub fn item(slot: usize, number: usize) -> String {
    format!(
        "Item {number} of {} begins.\n\nItem {number} of {0} ends.",
        SLOTS[slot]
    )
}
