//! The runtime's tables as Rust expressions.

use std::borrow::Cow;
use std::sync::Arc;

use proc_macro2::{Literal, TokenStream};
use promptfold::private::*;
use quote::{ToTokens, format_ident, quote};

use super::pool::Pool;

/// A value that can be written as a constant expression, with the runtime's `private` in scope.
pub(super) trait Emit: Sized {
    fn emit(&self, pool: &mut Pool) -> TokenStream;

    /// A reference to a list of these.
    fn emit_list(list: &[Self], pool: &mut Pool) -> TokenStream {
        let rows: Vec<TokenStream> = list.iter().map(|row| row.emit(pool)).collect();
        quote!(&[#(#rows),*])
    }
}

macro_rules! emit_as {
    ($($kind:ty => |$value:ident, $pool:pat_param| $tokens:expr;)*) => {$(
        impl Emit for $kind {
            fn emit(&self, $pool: &mut Pool) -> TokenStream {
                let $value = self;
                $tokens.into_token_stream()
            }
        }
    )*};
}

fn code(text: String) -> TokenStream {
    text.parse().expect("ids and variants are tokens")
}

/// For an id, or an enum whose variants hold only numbers: `Debug` writes these as Rust does.
macro_rules! emit_by_debug {
    ($($id:ident)* ; $($name:ident)*) => {
        emit_as! {
            $($id => |id, _| code(format!("{id:?}"));)*
            $($name => |variant, _| code(format!("{}::{variant:?}", stringify!($name)));)*
        }
    };
}

/// The pattern names every field, so a new one cannot be left out.
macro_rules! emit_structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Emit for $name {
            fn emit(&self, pool: &mut Pool) -> TokenStream {
                let $name { $($field),* } = self;
                let names = [$(format_ident!("{}", stringify!($field))),*];
                let values = [$($field.emit(pool)),*];
                quote!($name { #(#names: #values),* })
            }
        }
    )*};
}

emit_as! {
    bool => |value, _| value;
    u32 => |value, _| Literal::u32_unsuffixed(*value);
    u64 => |value, _| Literal::u64_unsuffixed(*value);
    i32 => |value, _| Literal::i32_unsuffixed(*value);
    f32 => |value, _| Literal::f32_unsuffixed(*value);
    // A limit past 32 bits limits nothing, and would not compile for a 32-bit target.
    usize => |value, _| Literal::u32_unsuffixed(u32::try_from(*value).unwrap_or(u32::MAX));
    Cow<'static, str> => |text, pool| {
        let text = pool.string(text);
        quote!(Borrowed(#text))
    };
    &'static Vectors => |_vectors, _| quote!(&VECTORS);
    // Only `extend` sets an encoder, and its tables are never written.
    Arc<Calibrated> => |_encoder, _| quote!(unreachable!());
    Spellings => |spellings, pool| {
        let words = spellings.0.emit(pool);
        quote!(Spellings(#words))
    };
    Cuts => |_cuts, _| quote!(paragraphs);
    Run => |run, pool| {
        let (variant, fields) = match run {
            Run::Text(text, tokens) => (quote!(Text), vec![text.emit(pool), tokens.emit(pool)]),
            Run::Variable(id) => (quote!(Variable), vec![id.emit(pool)]),
        };
        quote!(Run::#variant(#(#fields),*))
    };
    Step => |step, _| code(match step {
        Step::Match(id, form) => format!("Step::Match({id:?}, Form::{form:?})"),
        _ => format!("Step::{step:?}"),
    });
    LazyCost => |cost, pool| {
        let cost = cost.get().unwrap_or_default();
        let (alone, joined) = (cost.alone.emit(pool), cost.joined.emit(pool));
        quote!(LazyCost::known(#alone, #joined))
    };
}

emit_by_debug!(UnitId VariableId ToolsetId ClassId RuleId PatternId; Dialect Role RuleKind Kind Section Origin Seams Vocabulary Engine Spot Meaning);

emit_structs! {
    Budget { max_chars, max_tokens, guide_chars, max_guides, warn_tokens }
    Class { name, units, toolset }
    Edge { key, inflections, rule }
    PatternSet { steps, streams, assertions, range_starts, range_lists, stream_lists }
    Phrases { edges, buckets }
    Example { class, query }
    Group { toolset, tools, bytes }
    Languages { scripts, is_english }
    Policy { threshold, floor, reach, turn_reach, second, sure, lead }
    Postings { starts, entries }
    Router { rules, scorer, roles, groups, examples, policy }
    Scorer { vectors, encoder, directions, scales, postings, spellings, languages }
    Rule { class, kind, text }
    Rules { rules, phrases, patterns }
    IndexSettings { title, skill_tokens }
    Join { ending, beginning, extra }
    Schema { original_name, parameters, strict, other_keys, dialect, toolset, guides }
    Shape { chars, gap, opens }
    Slot { title, drop, max_chars, trim, is_untrusted }
    ToolEntry { stem, is_prefix, guide, hides, args, parent }
    ToolLookup { entries, globs, args }
    Template { engine, files, is_rendered }
    TemplateFile { name, path, text, markers }
    Marker { spot, meaning, is_captured }
    Toolset { name, summary, tools }
    Unit { name, kind, section, origin, summary, text, label, digest, requires, drop, owner, is_excluded, is_absent, tools, schema }
    Variable { name, placeholder, default, uses }
}

impl Emit for Passage {
    fn emit(&self, pool: &mut Pool) -> TokenStream {
        if self.is_empty() {
            return quote!(Passage::empty());
        }
        let Self {
            text,
            runs,
            shape,
            cost,
        } = self;
        let [text, runs, shape, cost] = [
            text.emit(pool),
            runs.emit(pool),
            shape.emit(pool),
            cost.emit(pool),
        ];
        quote!(Passage { text: #text, runs: #runs, shape: #shape, cost: #cost })
    }
}

impl Emit for u8 {
    fn emit(&self, _: &mut Pool) -> TokenStream {
        Literal::u8_unsuffixed(*self).into_token_stream()
    }

    /// One token, however long the table is.
    fn emit_list(bytes: &[u8], _: &mut Pool) -> TokenStream {
        Literal::byte_string(bytes).into_token_stream()
    }
}

impl<T: Emit + Clone> Emit for Cow<'static, [T]> {
    fn emit(&self, pool: &mut Pool) -> TokenStream {
        let list = T::emit_list(self, pool);
        quote!(Borrowed(#list))
    }
}

impl<T: Emit> Emit for Option<T> {
    fn emit(&self, pool: &mut Pool) -> TokenStream {
        match self.as_ref().map(|value| value.emit(pool)) {
            Some(value) => quote!(Some(#value)),
            None => quote!(None),
        }
    }
}
