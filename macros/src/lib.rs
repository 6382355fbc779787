//! Compiles a promptfold manifest without a build script.

use std::io::Write;
use std::path::{Path, PathBuf};

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
use promptfold_build::{Compiled, Faults};
use quote::{format_ident, quote, quote_spanned};
use syn::{LitStr, parse_macro_input};

/// Compiles a manifest, and expands to `PROMPT` and its enums. The path is relative to the package.
///
/// Give each prompt a module of its own, as in `mod assistant { prompt!("prompts/assistant.toml"); }`.
/// A macro cannot watch a folder, so a new skill is seen only when the crate is next compiled.
/// The manifest is compiled each time that the crate is; a build script does so only after an edit.
#[proc_macro]
pub fn prompt(input: TokenStream) -> TokenStream {
    let path = parse_macro_input!(input as LitStr);
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let compiled = match Compiled::load(package.join(path.value())) {
        Ok(compiled) => compiled,
        Err(faults) => return skeleton(&faults, &path),
    };
    // Stable Rust gives a macro no warnings but lints, which a host may deny. Cargo shows stderr.
    for warning in compiled.warnings() {
        _ = writeln!(std::io::stderr(), "{}\n", warning.render(false));
    }
    let runtime = match crate_name("promptfold") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        _ => format_ident!("promptfold"),
    };
    let inputs = compiled
        .inputs()
        .iter()
        .filter(|path| path.is_file())
        .map(|path| Path::to_string_lossy(path));
    let code = compiled.tokens();
    quote! {
        use ::#runtime as rt;
        // Makes Cargo rebuild when a file changes. An unused constant stays out of the binary.
        #(const _: &[u8] = include_bytes!(#inputs);)*
        #code
    }
    .into()
}

/// The faults, and stand-ins for what the module would have held.
///
/// rustc reports nothing more about a type that depends on a failed constant. So no use of `PROMPT`
/// or of a variant adds an error, even where the manifest is too broken to tell their names.
fn skeleton(faults: &Faults, path: &LitStr) -> TokenStream {
    let faults = faults.iter().map(|fault| fault.render(false));
    let mut errors = faults.map(|text| {
        let message = text.trim_start_matches("error: ");
        quote_spanned!(path.span()=> ::core::compile_error!(#message))
    });
    let first = errors.next();
    let aliases = ["Guide", "Module", "Intent", "Slot", "Var"].map(|it| format_ident!("{it}"));
    quote! {
        pub struct Fault<const N: usize>;
        pub trait Faulty { type Type; }
        pub type Names = <Fault<{ #first }> as Faulty>::Type;
        #(#errors;)*
        #(pub type #aliases = Names;)*
        pub static PROMPT: Names = ::core::unreachable!();
    }
    .into()
}
