//! Manifest names as Rust identifiers.

use std::collections::{BTreeMap, HashMap};

use heck::ToUpperCamelCase;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Reporter, printable, quoted};
use crate::file::Text;
use crate::input::manifest::Manifest;
use crate::ir::Guide;

/// The enum variant for a name: `3d-print` gives `_3dPrint`, and `金融` stays as it is.
pub fn variant(name: &str) -> String {
    // rustc compares identifiers in NFC.
    let camel = name.nfc().collect::<String>().to_upper_camel_case();
    let mut variant: String = camel
        .nfc()
        .filter(|&c| unicode_ident::is_xid_continue(c))
        .collect();
    if variant.is_empty() {
        variant = name
            .chars()
            .map(|c| format!("U{:X}", u32::from(c)))
            .collect();
    }
    if !variant.starts_with(unicode_ident::is_xid_start) || variant == "Self" {
        variant.insert(0, '_');
    }
    variant
}

pub(super) fn check(manifest: &Manifest, guides: &[Guide], report: &mut Reporter) {
    let guides = guides.iter().map(|guide| &guide.name);
    check_enum("Guide", guides.clone(), report);
    check_enum("Module", manifest.modules.names(), report);
    check_enum("Intent", manifest.intents.names(), report);
    check_enum("Slot", manifest.slots.names(), report);
    check_enum("Var", manifest.variables.names(), report);
    let guides: HashMap<_, _> = guides.map(|it| (&it.value, it)).collect();
    for module in manifest.modules.names() {
        if let Some(guide) = guides.get(&module.value) {
            let message = format!("a module and a guide are both named {}", quoted(module));
            (report.error(&module.span, message))
                .also(&guide.span, "the guide")
                .help("rename one of them");
        }
    }
}

fn check_enum<'a>(kind: &str, names: impl Iterator<Item = &'a Text>, report: &mut Reporter) {
    let mut seen: HashMap<String, &Text> = HashMap::new();
    for name in names {
        if !report.is_phrase("name", name, &name.span) {
            continue;
        }
        if name.value == "-" || name.trim() != name.value || printable(name) != name.value {
            (report.error(&name.span, format!("{} cannot be a name", quoted(name)))).help(
                "`-` is reserved, and a name has no control characters and no spaces at its ends",
            );
        } else if let Some(other) = seen.insert(variant(name), name) {
            let (this, that, rust) = (quoted(name), quoted(other), variant(name));
            let message = match this == that {
                true => format!("two guides or skills are named {this}"),
                false => format!("{this} and {that} collide in Rust: both become `{kind}::{rust}`"),
            };
            (report.error(&name.span, message))
                .also(&other.span, "the other name")
                .help("rename one of them");
        }
    }
}

/// Finds names by their place in a list.
pub(super) struct Lookup<'a> {
    kind: &'static str,
    places: BTreeMap<&'a str, usize>,
}

impl<'a> Lookup<'a> {
    pub fn new(kind: &'static str, names: impl Iterator<Item = &'a Text>) -> Self {
        let places = names.map(|name| name.as_str()).zip(0..).collect();
        Self { kind, places }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.places.keys().copied()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    /// Reports a name that is not there.
    pub fn find(&self, name: &Text, report: &mut Reporter) -> Option<usize> {
        if !self.contains(name) {
            let message = format!("no {} is named {}", self.kind, quoted(name));
            report.misnamed(message, name, self.names());
        }
        self.places.get(name.as_str()).copied()
    }
}
