//! Three builds of one prompt, and what the oracle knows of each.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use promptfold_build::Compiled;

use crate::support::compile;

pub const COUNT: usize = 3;
pub const MODES: [&str; 3] = ["plan", "strict", "beta"];
pub const WORDS: [&str; 6] = ["alpha", "beta", "gamma", "delta", "omega", "hello"];
pub const LOADS: [&str; 5] = ["alpha", "gamma", "omega", "plan", "zzz"];
pub const TOOLS: [&str; 7] = [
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
    pub compiled: Compiled,
    /// Each guide's text, in which `@V@` is the variable.
    pub texts: BTreeMap<&'static str, String>,
    requires: Vec<(&'static str, &'static str)>,
}

pub static BUILDS: LazyLock<[Build; COUNT]> = LazyLock::new(|| std::array::from_fn(Build::new));

impl Build {
    /// The second build rewords a guide and adds a requirement. The third rewords a mode and lacks a guide.
    fn new(number: usize) -> Self {
        let mut requires = vec![("alpha", "beta"), ("strict", "gamma")];
        requires.extend((number == 1).then_some(("beta", "delta")));
        let names = WORDS[..5]
            .iter()
            .chain(&MODES[..2])
            .filter(|&&name| (number, name) != (2, "omega"));
        let text = |name: &str| {
            let edit = if [(1, "gamma"), (2, "plan")].contains(&(number, name)) {
                "now "
            } else {
                ""
            };
            let value = if name == "delta" { " in @V@" } else { "" };
            format!("## {name}\n\nThe rules of {name}{value} begin.\n\nThey {edit}end for {name}.")
        };
        let texts: BTreeMap<&str, String> = names.map(|&name| (name, text(name))).collect();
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
        Self {
            compiled: compile(&source, &manifest, &[]),
            texts,
            requires,
        }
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
