//! The runtime's tables as Rust expressions.

use std::borrow::Cow;

use proc_macro2::{Literal, TokenStream};
use promptfold::learned::Model;
use promptfold::tables::{
    Budget, ClassId, Edge, Intent, Kind, Layout, Part, PatternId, PatternSet, Phrases, Rule,
    RuleId, RuleKind, Rules, Run, Slot, Span, Step, Tool, ToolKey, Variable,
};
use promptfold::tokens::{Cost, Seams};
use quote::{format_ident, quote};

/// A value that can be written as a constant expression, with the tables' types in scope.
pub(super) trait Emit {
    fn emit(&self) -> TokenStream;
}

macro_rules! emit_as {
    ($($kind:ty => |$value:ident| $tokens:expr;)*) => {$(
        impl Emit for $kind {
            fn emit(&self) -> TokenStream {
                let $value = self;
                quote::ToTokens::into_token_stream($tokens)
            }
        }
    )*};
}

/// The pattern names every field, so a new one cannot be left out.
macro_rules! emit_structs {
    ($($name:ident $(<$life:lifetime>)? { $($field:ident),* })*) => {$(
        impl Emit for $name $(<$life>)? {
            fn emit(&self) -> TokenStream {
                let $name { $($field),* } = self;
                let names = [$(format_ident!("{}", stringify!($field))),*];
                let values = [$($field.emit()),*];
                quote!($name { #(#names: #values),* })
            }
        }
    )*};
}

emit_as! {
    bool => |value| value;
    u32 => |value| Literal::u32_unsuffixed(*value);
    u8 => |value| Literal::u8_unsuffixed(*value);
    u64 => |value| Literal::u64_unsuffixed(*value);
    i32 => |value| Literal::i32_unsuffixed(*value);
    f32 => |value| Literal::f32_unsuffixed(*value);
    // A limit past 32 bits limits nothing, and would not compile for a 32-bit target.
    usize => |value| Literal::u32_unsuffixed(u32::try_from(*value).unwrap_or(u32::MAX));
    &[u8] => |bytes| Literal::byte_string(bytes);
    Cow<'_, str> => |text| quote!(Borrowed(#text));
    ClassId => |id| debug_form("", id);
    RuleId => |id| debug_form("", id);
    PatternId => |id| debug_form("", id);
    RuleKind => |kind| debug_form("RuleKind::", kind);
    Step => |step| match step {
        Step::Match(id, form) => debug_form("", &format_args!("Step::Match({id:?}, Form::{form:?})")),
        _ => debug_form("Step::", step),
    };
    Span => |span| {
        let (start, end) = (span.0.emit(), span.1.emit());
        quote!(Span(#start, #end))
    };
    Kind => |kind| {
        let variant = format_ident!("{kind:?}");
        quote!(Kind::#variant)
    };
    Seams => |seams| {
        let variant = format_ident!("{seams:?}");
        quote!(Seams::#variant)
    };
    Run => |run| {
        let (variant, value) = match run {
            Run::Counted(span) => (quote!(Counted), span.emit()),
            Run::Open(span) => (quote!(Open), span.emit()),
            Run::Variable(id) => (quote!(Variable), id.emit()),
        };
        quote!(Run::#variant(#value))
    };
}

emit_structs! {
    Budget { max_chars, max_tokens, guide_chars, max_guides, warn_tokens }
    Cost { alone, joined }
    Intent { name, guides, modules }
    Edge { key, inflections, rule }
    Layout { open, source, core, always, index, loading, notice, guides, tail, close }
    Model<'_> { intents, none_examples, recall, example_weights, guide_weights }
    Part { name, kind, text, runs, chars, cost, counted, drop, requires, tool_keys, ending, joins }
    PatternSet { steps, streams, assertions, range_starts, range_lists, stream_lists }
    Phrases { edges, buckets }
    Rule { class, kind, text }
    Rules { rules, phrases, patterns }
    Slot { name, title, drop, max_chars, trim }
    Tool { name, description, parameters, strict, tokens, guides }
    ToolKey { name, stem, guide, args }
    Variable { name, placeholder, default, uses }
}

/// For a value whose derived `Debug` form is Rust, but for the path before it.
fn debug_form(path: &str, value: &dyn std::fmt::Debug) -> TokenStream {
    let code = format!("{path}{value:?}");
    code.parse().expect("ids and variants are tokens")
}

impl<T: Emit + Clone> Emit for Cow<'_, [T]> {
    fn emit(&self) -> TokenStream {
        let rows = rows(self);
        quote!(Borrowed(#rows))
    }
}

impl<T: Emit> Emit for Option<T> {
    fn emit(&self) -> TokenStream {
        match self.as_ref().map(T::emit) {
            Some(value) => quote!(Some(#value)),
            None => quote!(None),
        }
    }
}

pub(super) fn rows<T: Emit>(rows: &[T]) -> TokenStream {
    let rows = rows.iter().map(T::emit);
    quote!(&[#(#rows),*])
}
