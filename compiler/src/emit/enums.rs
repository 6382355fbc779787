//! The typed layer: an enum for each kind of name.

use proc_macro2::TokenStream;
use promptfold::tables::{Part, Span, Tables};
use quote::{format_ident, quote};

use super::literal::Emit;
use crate::diagnostic::printable;
use crate::ir::Ir;
use crate::resolve::names::variant;

struct Variant<'a> {
    name: &'a str,
    /// Its id in the tables.
    row: u32,
    doc: String,
}

/// The author's text in a doc comment, where it must not become Markdown, HTML or a test.
fn plain(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        out.extend("\\`*_[]<>#|~&!/-+".contains(c).then_some('\\'));
        out.push(c);
    }
    out
}

fn size(part: &Part) -> String {
    format!("{} tokens, {} characters", part.cost.alone, part.chars)
}

pub(super) fn all(
    ir: &Ir,
    tables: &Tables,
    guide_parts: &[u32],
    module_parts: &[u32],
) -> TokenStream {
    let guides = ir.guides.iter().map(|guide| {
        let (name, row) = (guide.name.as_str(), guide_parts[guide.id.0]);
        let doc = format!(
            "Guide {}: {} ({}).",
            plain(name),
            plain(&guide.summary),
            size(tables.part(row))
        );
        Variant { name, row, doc }
    });
    let module = |&row: &u32| {
        let name = tables.part_name(row);
        let doc = format!("Module {} ({}).", plain(name), size(tables.part(row)));
        Variant { name, row, doc }
    };
    let numbered = |what: &str, (row, (name, detail)): (u32, (Span, String))| {
        let name = tables.str(name);
        Variant {
            name,
            row,
            doc: format!("{what} {}{detail}.", plain(name)),
        }
    };
    let intents = tables.intents.iter().map(|intent| {
        let parts = tables
            .list(intent.guides)
            .iter()
            .chain(tables.list(intent.modules));
        let names: Vec<String> = parts.map(|&part| plain(tables.part_name(part))).collect();
        let brings = if names.is_empty() {
            "nothing".to_owned()
        } else {
            names.join(", ")
        };
        (intent.name, format!(", which brings {brings}"))
    });
    let slots = tables.slots.iter().map(|slot| (slot.name, String::new()));
    let variables = tables.variables.iter().map(|variable| {
        let need = if variable.default.is_some() {
            "has a default"
        } else {
            "must be set"
        };
        (
            variable.name,
            format!(
                ", which fills {} and {need}",
                plain(tables.str(variable.placeholder))
            ),
        )
    });

    let guides: Vec<_> = guides.collect();
    let modules: Vec<_> = module_parts.iter().map(module).collect();
    let intents: Vec<_> = (0..)
        .zip(intents)
        .map(|row| numbered("Intent", row))
        .collect();
    let slots: Vec<_> = (0..).zip(slots).map(|row| numbered("Slot", row)).collect();
    let variables: Vec<_> = (0..)
        .zip(variables)
        .map(|row| numbered("Variable", row))
        .collect();
    let enums = [
        named(
            "Guide",
            " The sections that only some requests need, in source order.",
            &guides,
            Some(tables),
        ),
        named(
            "Module",
            " The static texts from other files.",
            &modules,
            Some(tables),
        ),
        named("Intent", " The kinds of request.", &intents, None),
        named("Slot", " The places for the host's items.", &slots, None),
        named("Var", " The variables.", &variables, None),
    ];
    quote! {
        #(#enums)*

        /// Ties [`PROMPT`] to the enums beside it.
        #[derive(Clone, Copy, Debug)]
        pub enum Names {}

        impl rt::Names for Names {
            type Guide<'a> = Guide;
            type Intent<'a> = Intent;
            type Slot<'a> = Slot;
            type Var<'a> = Var;
        }
    }
}

/// `parts` is given when the variants stand for parts, which have a text and can be added.
fn named(kind: &str, doc: &str, variants: &[Variant], parts: Option<&Tables>) -> TokenStream {
    let kind = format_ident!("{kind}");
    let idents: Vec<_> = variants
        .iter()
        .map(|v| format_ident!("{}", variant(v.name)))
        .collect();
    let docs = variants.iter().map(|variant| format!(" {}", variant.doc));
    let names = variants.iter().map(|variant| variant.name);
    let rows = variants.iter().map(|variant| variant.row.emit());
    let count = variants.len().emit();
    let text = parts.map(|tables| {
        let spans = variants.iter().map(|variant| tables.part(variant.row).text);
        let (starts, ends): (Vec<_>, Vec<_>) =
            spans.map(|span| (span.0.emit(), span.1.emit())).unzip();
        quote! {
            /// Its text as written: variables are not filled.
            pub const fn text(self) -> &'static str {
                match self { #(Self::#idents => TEXT.slice(#starts, #ends),)* }
            }
        }
    });
    let addition = parts.map(|_| quote!(impl rt::Addition<Names> for #kind {}));
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(dead_code, non_camel_case_types, clippy::all, clippy::pedantic, clippy::nursery, rustdoc::bare_urls)]
        pub enum #kind { #(#[doc = #docs] #idents,)* }

        #[allow(dead_code, clippy::all, clippy::pedantic, clippy::nursery)]
        impl #kind {
            /// Every variant, in order.
            pub const ALL: [Self; #count] = [#(Self::#idents),*];

            /// Its name in the manifest.
            pub const fn name(self) -> &'static str {
                match self { #(Self::#idents => #names,)* }
            }

            /// The variant that has this name in the manifest.
            pub fn from_name(name: &str) -> ::core::option::Option<Self> {
                Self::ALL.into_iter().find(|variant| variant.name() == name)
            }

            #text
        }

        #[allow(clippy::pedantic, clippy::nursery)]
        impl rt::Key for #kind {
            #[inline]
            fn key(&self) -> rt::KeyRef<'_> {
                match *self { #(Self::#idents => rt::KeyRef::Row(#rows),)* }
            }
        }

        #addition
    }
}
