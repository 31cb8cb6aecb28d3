//! From preprocessed CUDA to C++ for the host, with every token on its own line still.
//!
//! Nothing here knows a type. It works after the preprocessor, so macros and headers hide nothing.

mod bodies;
mod declaration;
mod launch;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use self::bodies::Intrinsics;
use self::declaration::{Declaration, Function, declared_name, split};
use self::tokens::Tokens;

/// What a launch stub leaves in the assembly.
pub(crate) const STUB_MARK: &str = ".Lcuda2wasm_kernel";
/// What the name of a `__managed__` variable's stand-in starts with.
pub(crate) const MANAGED_PREFIX: &str = "__cuda2wasm_managed_";

/// A word that says where something lives or runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    Global,
    Device,
    Host,
    Constant,
    Shared,
    Managed,
    ForceInline,
    NoInline,
    /// A function of the device library that the host can run too.
    LibraryShared,
    /// The same, if only the library calls it.
    LibraryInternal,
    /// One that the host cannot run.
    LibraryDevice,
}

/// CUDA's come first.
const MARKERS: [(Marker, &str); 11] = [
    (Marker::Global, "__global__"),
    (Marker::Device, "__device__"),
    (Marker::Host, "__host__"),
    (Marker::Constant, "__constant__"),
    (Marker::Shared, "__shared__"),
    (Marker::Managed, "__managed__"),
    (Marker::ForceInline, "__forceinline__"),
    (Marker::NoInline, "__noinline__"),
    (Marker::LibraryShared, "__LIB_SHARED"),
    (Marker::LibraryInternal, "__LIB_INTERNAL"),
    (Marker::LibraryDevice, "__LIB_DEVICE"),
];

impl Marker {
    pub fn word(self) -> &'static str {
        MARKERS[self as usize].1
    }

    pub fn of_cuda() -> impl Iterator<Item = &'static str> {
        MARKERS[..Self::LibraryShared as usize].iter().map(|&(_, word)| word)
    }

    fn of(word: &str) -> Option<Self> {
        let markers = if word.starts_with("__") { &MARKERS[..] } else { &[] };
        markers.iter().find(|row| row.1 == word).map(|row| row.0)
    }

    /// Where a declaration has one of the library's.
    fn in_library(tokens: &Tokens, declaration: &Declaration) -> Option<usize> {
        let rows = &MARKERS[Self::LibraryShared as usize..];
        rows.iter().find_map(|(_, word)| declaration.word(tokens, word))
    }
}

/// C++ for the host.
pub(crate) struct Rewritten {
    pub text: Vec<u8>,
    /// Every unqualified name that may be a device variable's.
    pub variables: FxHashSet<String>,
    /// The device functions that are `static` or inline, and so may have namesakes in other files.
    pub local_functions: BTreeSet<String>,
}

pub(crate) fn rewrite(preprocessed: &[u8]) -> Rewritten {
    let mut tokens = Tokens::new(preprocessed);
    let declarations = take_markers(&mut tokens);
    let intrinsics = Intrinsics::new(&tokens, &declarations);
    let (mut variables, mut declared_managed) = (FxHashSet::default(), FxHashSet::default());
    for declaration in &declarations {
        if tokens.is_erased(declaration.head.start) {
            continue;
        }
        restore_linkage(&mut tokens, declaration);
        match declaration.function {
            Some(kernel) if declaration.has(&tokens, Marker::Global) => {
                write_stub(&mut tokens, declaration, kernel);
            }
            Some(Function { body: Some(_), .. }) => {
                bodies::settle(&mut tokens, declaration, &intrinsics)
            }
            _ => variables.extend(declaration.whole().filter(|&at| tokens.is_word(at))),
        }
        if declaration.has(&tokens, Marker::Managed) {
            refer_to_managed(&mut tokens, declaration, &mut declared_managed);
        }
    }
    bodies::prune_library(&mut tokens, &declarations);
    variables.extend(rename_texture_references(&mut tokens));
    launch::rewrite_all(&mut tokens);
    let variables = variables.into_iter().map(|at| tokens.at(at).into()).collect();
    let local_functions =
        declarations.iter().filter_map(|one| local_function(&tokens, one)).collect();
    Rewritten { text: tokens.finish(), variables, local_functions }
}

fn local_function(tokens: &Tokens, declaration: &Declaration) -> Option<String> {
    let is_local = declaration.word(tokens, "static").is_some()
        || declaration.has(tokens, Marker::ForceInline)
        || bodies::is_inline(tokens, declaration);
    let name = declaration.function?.name?;
    (is_local && declaration.has(tokens, Marker::Device)).then(|| tokens.at(name).into())
}

/// Removes every marker, and gives the declarations that had any.
fn take_markers(tokens: &mut Tokens) -> Vec<Declaration> {
    let mut declarations = Vec::<Declaration>::new();
    for at in 0..tokens.len() {
        match Marker::of(tokens.at(at)) {
            None => continue,
            // GNU's attribute has the same name.
            Some(Marker::NoInline) if matches!(tokens.before(at), "(" | "," | "::") => continue,
            Some(_) => tokens.replace(at, ""),
        }
        if declarations.last().is_none_or(|last| !last.head.contains(&at)) {
            declarations.push(Declaration::around(tokens, at));
        }
    }
    declarations
}

/// Lets several files define a `__forceinline__` function, and anything of the library's.
fn restore_linkage(tokens: &mut Tokens, declaration: &Declaration) {
    let library = Marker::in_library(tokens, declaration);
    let has = |word| declaration.word(tokens, word).is_some();
    let is_lambda = tokens.before(declaration.head.start) == "]";
    if declaration.function.is_none() {
        let is_local = has("static") || has("extern") || has("constexpr");
        library.filter(|_| !is_local).inspect(|&at| tokens.replace(at, "static"));
    } else if !bodies::is_inline(tokens, declaration) && !has("constexpr") && !is_lambda {
        let marker = library.or(declaration.word(tokens, Marker::ForceInline.word()));
        marker.inspect(|&at| tokens.replace(at, "inline"));
    }
}

/// Gives a kernel a body that hands its arguments to the runtime. Nothing may copy or merge that
/// body, since the kernel is known by its address.
fn write_stub(tokens: &mut Tokens, declaration: &Declaration, kernel: Function) {
    let Some(body) = kernel.body else { return };
    let parameters = split(tokens, kernel.parameters + 1..tokens.partner(kernel.parameters));
    let arguments = parameters.into_iter().map(|part| match declared_name(tokens, part, false) {
        Some(name) if tokens.before(name) == "..." => format!("{}...", tokens.at(name)),
        Some(name) => tokens.at(name).into(),
        None => "::__cuda2wasm::__unnamed()".into(),
    });
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    tokens.erase(body..declaration.last + 1);
    let mark = format!("__asm__ __volatile__(\".set {STUB_MARK}, 0\");");
    tokens.replace(body, format!("{{ ::__cuda2wasm::__stub({arguments}); {mark} }}"));
    let global = declaration.word(tokens, Marker::Global.word());
    global.inspect(|&at| tokens.replace(at, "__attribute__((__noinline__, __noipa__))"));
}

/// Renames each variable, and makes its name a reference to the device's.
fn refer_to_managed<'a>(
    tokens: &mut Tokens<'a>,
    declaration: &Declaration,
    declared_extern: &mut FxHashSet<&'a str>,
) {
    let declarators = split(tokens, declaration.head.start..declaration.last);
    for (index, declarator) in declarators.into_iter().enumerate() {
        let Some(at) = declared_name(tokens, declarator, index > 0) else { continue };
        let name = tokens.at(at);
        tokens.replace(at, format!("{MANAGED_PREFIX}{name}"));
        if !declared_extern.contains(name) {
            let place = format!("::__cuda2wasm::__managed({MANAGED_PREFIX}{name})");
            tokens.append(declaration.last, &format!(" static auto& {name} = {place};"));
        }
        declared_extern.extend(declaration.word(tokens, "extern").map(|_| name));
    }
}

/// Turns `texture<...>` and `surface<...>` into the runtime's templates, unless the program has its
/// own. Gives the tokens that may name such variables.
fn rename_texture_references(tokens: &mut Tokens) -> Vec<usize> {
    let mut names = Vec::new();
    for template in ["texture", "surface"] {
        let uses: Vec<_> = (0..tokens.len()).filter(|&at| tokens.at(at) == template).collect();
        if uses.iter().any(|&at| matches!(tokens.before(at), "struct" | "class" | "using")) {
            continue;
        }
        for at in uses.into_iter().filter(|&at| tokens.at(at + 1) == "<").collect::<Vec<_>>() {
            let Some(after) = tokens.skip_angles(at + 1).filter(|&after| tokens.is_word(after))
            else {
                continue;
            };
            if !tokens.is_erased(at) {
                tokens.replace(at, format!("__cuda2wasm_{template}"));
                names.extend((after..tokens.len()).take_while(|&at| tokens.at(at) != ";"));
            }
        }
    }
    names
}
