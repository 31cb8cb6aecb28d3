//! What stands between the macro's brackets.

use cuda2wasm_compiler::{Options, SourceOptions};
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitBool, LitInt, LitStr, Result, Token, bracketed};

const SETTINGS: &str = "`name`, `kernels`, `include_dirs`, `defines`, `skipped_headers`, `arch`, \
                        `std`, `fmad` and `fast_math`";

pub struct Input {
    pub path: LitStr,
    /// For the generated struct.
    pub name: Option<Ident>,
    pub options: Options,
}

impl Parse for Input {
    fn parse(tokens: ParseStream) -> Result<Self> {
        let mut input = Self { path: tokens.parse()?, name: None, options: Options::default() };
        let mut seen = Vec::new();
        while !tokens.is_empty() {
            tokens.parse::<Token![,]>()?;
            let Some(setting) = tokens.parse::<Option<Ident>>()? else { break };
            if seen.contains(&setting) {
                return Err(Error::new(setting.span(), format!("`{setting}` is given twice")));
            }
            tokens.parse::<Token![=]>()?;
            input.set(&setting, tokens)?;
            seen.push(setting);
        }
        Ok(input)
    }
}

impl Input {
    fn set(&mut self, setting: &Ident, value: ParseStream) -> Result<()> {
        let Options { source, kernels, fmad, .. } = &mut self.options;
        match setting.to_string().as_str() {
            "name" => self.name = Some(value.parse()?),
            "kernels" => *kernels = strings(value)?,
            "include_dirs" => source.include_dirs = strings(value)?,
            "defines" => source.defines = strings(value)?,
            "skipped_headers" => source.skipped_headers = strings(value)?,
            "arch" => source.arch = number(value, "such as 80", |n| (10..1000).contains(n))?,
            "std" => source.std = number(value, "such as 17", |n| [3, 11, 14, 17, 20].contains(n))?,
            "fmad" => *fmad = value.parse::<LitBool>()?.value,
            "fast_math" => source.fast_math = value.parse::<LitBool>()?.value,
            _ => {
                let message = format!("there is no setting `{setting}`, only {SETTINGS}");
                return Err(Error::new(setting.span(), message));
            }
        }
        Ok(())
    }
}

fn strings(value: ParseStream) -> Result<Vec<String>> {
    let list;
    bracketed!(list in value);
    Ok(list
        .parse_terminated(<LitStr as Parse>::parse, Token![,])?
        .iter()
        .map(LitStr::value)
        .collect())
}

fn number(value: ParseStream, example: &str, is_valid: fn(&u32) -> bool) -> Result<u32> {
    let literal: LitInt = value.parse()?;
    let invalid = || Error::new(literal.span(), format!("expected a version {example}"));
    literal.base10_parse().ok().filter(is_valid).ok_or_else(invalid)
}

/// An expression for the options, for the devices that compile the source again.
pub fn quote_options(Options { source, kernels, fmad, .. }: &Options) -> TokenStream {
    let SourceOptions { include_dirs, defines, skipped_headers, arch, std, fast_math, .. } = source;
    quote!({
        let mut options = ::cuda2wasm::Options::default();
        options.kernels = ::std::vec![#(#kernels.into()),*];
        options.fmad = #fmad;
        options.source.include_dirs = ::std::vec![#(#include_dirs.into()),*];
        options.source.defines = ::std::vec![#(#defines.into()),*];
        options.source.skipped_headers = ::std::vec![#(#skipped_headers.into()),*];
        options.source.arch = #arch;
        options.source.std = #std;
        options.source.fast_math = #fast_math;
        options
    })
}
