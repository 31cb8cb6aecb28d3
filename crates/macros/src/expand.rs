//! Compiles the file, and writes the Rust for it.

use std::path::{self, Path, PathBuf};

use cuda2wasm_compiler::{Compiled, Files, Options, Source, compile};
use cuda2wasm_format::Kernel;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Error;

use crate::files::Recorder;
use crate::input::{Input, quote_options};
use crate::names::{Namespace, camel_case};
use crate::types::Types;

pub fn expand(input: Input, folders: &[PathBuf]) -> syn::Result<TokenStream> {
    let Input { path: literal, name, mut options } = input;
    let fail = |message: String| Error::new(literal.span(), message);
    let (folder, path) = find(&literal.value(), folders).map_err(fail)?;
    for include_dir in &mut options.source.include_dirs {
        *include_dir = folder.join(&*include_dir).display().to_string();
    }

    let (shown, files) = (path.display().to_string(), Recorder::default());
    let text =
        files.read(&shown).map_err(|error| fail(format!("cannot read `{shown}`: {error}")))?;
    let compiled = compile(Source::new(&shown, &text).with_files(&files), &options)
        .map_err(|report| fail(format!("`{shown}` does not compile\n\n{report}")))?;
    check_has_kernels(&compiled, &shown).map_err(fail)?;
    // A macro on stable Rust has no other way to warn.
    eprint!("{}", compiled.messages.warnings.render(false));

    let mut types = Types::default();
    let name = name.map(|name| types.names.claim(&name.to_string()));
    let mut method_names = Namespace::with(&["load", "module", "on"]);
    let methods: Vec<_> = (compiled.manifest.kernels.iter())
        .map(|kernel| method(kernel, &method_names.claim(&kernel.name), &mut types))
        .collect();
    let name = name.unwrap_or_else(|| default_name(&path, &mut types.names));
    let load = load(&compiled.wasm, &files.into_paths(), &options).map_err(fail)?;
    Ok(assemble(&name, &shown, &load, &methods, &types.definitions))
}

/// The first of `folders` that has the file, and the file's path.
fn find<'a>(file: &str, folders: &'a [PathBuf]) -> Result<(&'a Path, PathBuf), String> {
    let places = || folders.iter().map(|folder| (folder.as_path(), folder.join(file)));
    places().find(|(_, path)| path.exists()).ok_or_else(|| {
        let tried: Vec<_> = places().map(|(_, path)| format!("`{}`", path.display())).collect();
        format!("there is no file {}", tried.join(" or "))
    })
}

fn check_has_kernels(compiled: &Compiled, shown: &str) -> Result<(), String> {
    match (&compiled.manifest.kernels[..], &compiled.messages.skipped_templates[..]) {
        ([], []) => Err(format!("`{shown}` has no `__global__` function")),
        ([], [template, ..]) => Err(format!(
            "`{shown}` has only kernel templates: name instances, as in `kernels = [\"{template}<float>\"]`"
        )),
        _ => Ok(()),
    }
}

/// After the file, unless one of its structs has that name.
fn default_name(path: &Path, names: &mut Namespace) -> Ident {
    let name = camel_case(&path.file_stem().unwrap_or_default().to_string_lossy());
    names.claim(&if names.has(&name) { name + "Kernels" } else { name })
}

/// An expression that loads the module on `device`. Naming each file in `include_bytes!` is what
/// makes cargo rebuild when it changes.
fn load(wasm: &[u8], paths: &[String], options: &Options) -> Result<TokenStream, String> {
    let absolute = |path| path::absolute(path).map(|path| path.display().to_string());
    let absolute = paths.iter().map(absolute).collect::<std::io::Result<Vec<_>>>();
    let absolute = absolute.map_err(|error| error.to_string())?;
    let (wasm, options) = (Literal::byte_string(wasm), quote_options(options));
    Ok(quote! {
        const _FILES: &[(&::core::primitive::str, &[u8])] = &[#((#paths, ::core::include_bytes!(#absolute))),*];
        ::cuda2wasm::__load_embedded!(device, #wasm, _FILES, #options)
    })
}

fn method(kernel: &Kernel, name: &Ident, types: &mut Types) -> TokenStream {
    let Kernel { name: original, params, .. } = kernel;
    let mut namespace = Namespace::default();
    let names: Vec<_> = params.iter().map(|param| namespace.claim(&param.name)).collect();
    let launch = namespace.claim("launch");
    let types = params.iter().map(|param| types.parameter(&param.ty));
    let declared: Vec<_> = params.iter().map(|it| format!("{} {}", it.ty, it.name)).collect();
    let doc = format!("Launches `{original}`, which takes `({})`.", declared.join(", "));
    quote! {
        #[doc = #doc]
        pub fn #name<'a>(
            &self,
            #launch: ::cuda2wasm::Launch,
            #(#names: #types),*
        ) -> ::cuda2wasm::Result<()> {
            self.launcher.launch(&self.module.kernel(#original)?, #launch, &[#(#names.into()),*])
        }
    }
}

/// Everything goes in a module of its own, where no constant of the user's hides a parameter.
fn assemble(
    name: &Ident,
    shown: &str,
    load: &TokenStream,
    methods: &[TokenStream],
    structs: &TokenStream,
) -> TokenStream {
    let module = format_ident!("__cuda2wasm_{name}");
    let doc = format!("The kernels of `{shown}`, on a device.");
    quote! {
        pub use #module::*;

        #[allow(dead_code, nonstandard_style, clippy::all, clippy::pedantic)]
        mod #module {
            #structs

            #[doc = #doc]
            #[derive(Clone, Debug)]
            pub struct #name<__L = ()> {
                module: ::cuda2wasm::Module,
                launcher: __L,
            }

            impl #name {
                /// Loads the kernels on a device. Each method then waits for its kernel.
                pub fn load(device: &::cuda2wasm::Device) -> ::cuda2wasm::Result<Self> {
                    Ok(Self { module: { #load }?, launcher: () })
                }
            }

            impl<__L: ::cuda2wasm::embedded::Launcher> #name<__L> {
                /// The module, through which its variables are read and written.
                pub fn module(&self) -> &::cuda2wasm::Module {
                    &self.module
                }

                /// The same kernels, with methods that queue them on a stream.
                pub fn on<'s>(&self, stream: &'s ::cuda2wasm::Stream) -> #name<&'s ::cuda2wasm::Stream> {
                    #name { module: self.module.clone(), launcher: stream }
                }

                #(#methods)*
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Expands the macro in a folder that holds these files.
    fn expand_in(files: &[(&str, &str)], input: TokenStream) -> syn::Result<String> {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Ok(expand(syn::parse2(input)?, &[folder.path().into()])?.to_string())
    }

    #[test]
    fn mistakes_are_explained() {
        let files = [
            ("bad.cu", "__global__ void k(int* x) {\n    *x = oops;\n}"),
            ("host.cu", "int main() {}"),
            ("generic.cu", "template <class T> __global__ void k(T* x) {}"),
        ];
        for (input, expected) in [
            (quote!("bad.cu"), "bad.cu:2:10"),
            (quote!("bad.cu"), "*x = oops;"),
            (quote!("absent.cu"), "there is no file"),
            (quote!("host.cu"), "has no `__global__` function"),
            (quote!("generic.cu"), "`kernels = [\"k<float>\"]`"),
            (quote!("host.cu", define = []), "there is no setting `define`"),
            (quote!("host.cu", std = 18), "expected a version such as 17"),
            (quote!("host.cu", fmad = true, fmad = false), "`fmad` is given twice"),
        ] {
            let error = expand_in(&files, input).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn every_file_that_was_read_is_a_dependency() {
        let files = [
            ("k.cu", "#include \"outer.h\"\n__global__ void k(int* x) { *x = N; }"),
            ("outer.h", "#include <inner.h>"),
            ("inner.h", "#define N 3"),
            ("unused.h", ""),
        ];
        let code = expand_in(&files, quote!("k.cu", include_dirs = ["unused.h", "."],)).unwrap();
        let included = |name| {
            let mut calls = code.split("include_bytes").skip(1);
            calls.any(|call| call.split(')').next().unwrap().contains(name))
        };
        assert_eq!(files.map(|(name, _)| included(name)), [true, true, true, false]);
    }
}
