//! The typed layer: an enum for each kind of name.

use proc_macro2::{Literal, TokenStream};
use promptfold::private::{Catalog, Origin, Tables, Unit, UnitId};
use quote::{format_ident, quote};

use super::pool::Pool;
use crate::diagnostic::printable;
use crate::resolve::names::variant;

struct Variant<'a> {
    name: &'a str,
    /// Its id in the tables.
    row: u32,
    /// What follows its name in its doc comment.
    about: String,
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

fn unit<'a>(catalog: &Catalog, (id, unit): (UnitId, &'a Unit)) -> Variant<'a> {
    let summary = if unit.summary.is_empty() {
        String::new()
    } else {
        format!(": {}", plain(&unit.summary))
    };
    let (tokens, chars) = (catalog.cost(&unit.text).alone, unit.text.shape.chars);
    Variant {
        name: &unit.name,
        row: id.0,
        about: format!("{summary} ({tokens} tokens, {chars} characters)"),
    }
}

/// The first `intents` classes are intents.
pub(super) fn all(tables: &Tables, intents: usize, pool: &Pool) -> TokenStream {
    let catalog = &tables.catalog;
    let guides = catalog
        .guides()
        .filter(|guide| guide.1.origin != Origin::Server)
        .map(|guide| unit(catalog, guide));
    let modules = catalog
        .all()
        .filter(|(_, unit)| unit.kind.is_module())
        .map(|module| unit(catalog, module));
    let intents = (0..).zip(&tables.classes[..intents]).map(|(row, intent)| {
        let names: Vec<String> = intent
            .units
            .iter()
            .map(|&id| plain(&catalog[id].name))
            .collect();
        let brings = if names.is_empty() {
            "nothing".to_owned()
        } else {
            names.join(", ")
        };
        let (name, about) = (&*intent.name, format!(", which brings {brings}"));
        Variant { name, row, about }
    });
    let slots = catalog.named_slots().map(|(id, name)| Variant {
        name,
        row: id.0,
        about: String::new(),
    });
    let variables = catalog.named_variables().map(|(id, name)| {
        let need = if catalog[id].default.is_some() {
            "has a default"
        } else {
            "must be set"
        };
        let about = format!(
            ", which fills {} and {need}",
            plain(&catalog[id].placeholder)
        );
        Variant {
            name,
            row: id.0,
            about,
        }
    });
    let enums = [
        named(
            "Guide",
            " The rules that only some requests need, in source order.",
            guides.collect(),
            Some(pool),
        ),
        named(
            "Module",
            " The static texts from other files.",
            modules.collect(),
            Some(pool),
        ),
        named("Intent", " The kinds of request.", intents.collect(), None),
        named(
            "Slot",
            " The places for the host's items.",
            slots.collect(),
            None,
        ),
        named("Var", " The variables.", variables.collect(), None),
    ];
    quote! {
        #(#enums)*

        /// Ties [`PROMPT`] to the enums beside it.
        #[derive(Clone, Copy, Debug)]
        pub enum Names {}

        impl rt::private::Sealed for Names {}

        impl rt::Names for Names {
            type Guide<'a> = Guide;
            type Intent<'a> = Intent;
            type Slot<'a> = Slot;
            type Var<'a> = Var;
        }
    }
}

/// `pool` is given when the variants stand for units, which have a text and can be added.
fn named(kind: &str, doc: &str, variants: Vec<Variant>, pool: Option<&Pool>) -> TokenStream {
    let docs = variants
        .iter()
        .map(|it| format!(" {kind} {}{}.", plain(it.name), it.about));
    let kind = format_ident!("{kind}");
    let idents: Vec<_> = variants
        .iter()
        .map(|it| format_ident!("{}", variant(it.name)))
        .collect();
    let names = variants.iter().map(|it| it.name);
    let rows = variants.iter().map(|it| Literal::u32_unsuffixed(it.row));
    let count = Literal::usize_unsuffixed(variants.len());
    let text = pool.map(|pool| {
        let texts = variants.iter().map(|it| pool.unit_text(UnitId(it.row)));
        quote! {
            /// Its text as written: variables are not filled.
            pub const fn text(self) -> &'static str {
                match self { #(Self::#idents => #texts,)* }
            }
        }
    });
    let addition = pool.map(|_| quote!(impl rt::Addition<Names> for #kind {}));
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

        impl rt::private::Sealed for #kind {}
        impl rt::private::Generated for #kind {}

        #[allow(clippy::pedantic, clippy::nursery)]
        impl rt::Key for #kind {
            #[inline]
            fn key(&self) -> rt::private::KeyRef<'_> {
                match *self { #(Self::#idents => rt::private::KeyRef::Row(#rows),)* }
            }
        }

        #addition
    }
}
