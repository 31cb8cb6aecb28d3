//! Which functions keep their bodies on the host.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Marker;
use super::declaration::Declaration;
use super::tokens::Tokens;

/// What the names of the host compiler's own functions and operators start with.
const HOST_BUILTINS: [&str; 10] = [
    "__builtin",
    "__sync_",
    "__atomic_",
    "__is_",
    "__has_",
    "__underlying",
    "__attribute",
    "__typeof",
    "__decltype",
    "__alignof",
];

/// The names of the device's intrinsics that the host's text uses and nowhere declares.
pub(super) struct Intrinsics<'a>(FxHashSet<&'a str>);

impl<'a> Intrinsics<'a> {
    pub fn new(tokens: &Tokens<'a>, declarations: &[Declaration]) -> Self {
        let in_code = covered(tokens, declarations.iter().filter_map(Declaration::code));
        let called = (0..tokens.len())
            .filter(|&at| in_code[at] && tokens.at(at + 1).starts_with(['(', '<']));
        let mut names: FxHashSet<_> =
            called.map(|at| tokens.at(at)).filter(|name| is_like_intrinsic(name)).collect();
        for at in (0..tokens.len()).filter(|&at| !in_code[at]) {
            names.remove(tokens.at(at));
        }
        Self(names)
    }

    /// Whether some code could not be compiled for the host.
    pub fn are_used(&self, tokens: &Tokens, mut code: Range<usize>) -> bool {
        code.any(|at| self.0.contains(tokens.at(at)) || is_ptx(tokens, at))
    }
}

fn is_like_intrinsic(name: &str) -> bool {
    let after = |start| name.strip_prefix(start).and_then(|rest| rest.bytes().next());
    let is_hosts =
        name.ends_with("__") || HOST_BUILTINS.iter().any(|start| name.starts_with(start));
    (name.starts_with("__") && !is_hosts)
        || after("atomic").is_some_and(|next| next.is_ascii_uppercase())
        || after("tex").or(after("surf")).is_some_and(|next| b"123C".contains(&next))
}

/// An `asm` whose first instruction has PTX's dots and semicolon.
fn is_ptx(tokens: &Tokens, at: usize) -> bool {
    let is_instruction = |text: &str| text.contains('.') && text.contains(';');
    matches!(tokens.at(at), "asm" | "__asm__")
        && (at + 2..at + 4).any(|at| is_instruction(tokens.at(at)))
}

/// Empties a function that only the device can run. A `constexpr` one may be needed for a constant,
/// and an empty one for a variable's constructor, so those stay if they can.
pub(super) fn settle(tokens: &mut Tokens, declaration: &Declaration, intrinsics: &Intrinsics) {
    let Some((code, body)) = declaration.code().zip(declaration.function.and_then(|it| it.body))
    else {
        return;
    };
    let constexpr = declaration.word(tokens, "constexpr");
    let is_device_only = declaration.has(tokens, Marker::LibraryDevice)
        || (declaration.has(tokens, Marker::Device) && !declaration.has(tokens, Marker::Host));
    let may_stay = !is_device_only || constexpr.is_some() || declaration.last == body + 1;
    if may_stay && !intrinsics.are_used(tokens, code.clone()) {
        return;
    }
    // Bases and references need their initialisers, in which a zero can stand for any intrinsic.
    for at in code.start..body {
        if intrinsics.0.contains(tokens.at(at)) && !tokens.is_erased(at) {
            let arguments = tokens.skip_angles(at + 1).filter(|_| tokens.at(at + 1) == "<");
            tokens.erase(at..tokens.skip(arguments.unwrap_or(at + 1)));
            tokens.replace(at, "0");
        }
    }
    tokens.erase(body..code.end);
    tokens.replace(body, "{ ::__cuda2wasm::__device_only(__func__); }");
    constexpr.inspect(|&at| {
        tokens.replace(at, if is_inline(tokens, declaration) { "" } else { "inline" })
    });
}

pub(super) fn is_inline(tokens: &Tokens, declaration: &Declaration) -> bool {
    let mut head = declaration.head.clone();
    head.any(|at| matches!(tokens.at(at), "inline" | "__inline__" | "__inline"))
}

/// Removes the library's functions whose names nothing that stays mentions. What the host does not
/// use thus costs it no time, and need not be C++ that it could compile.
pub(super) fn prune_library(tokens: &mut Tokens, declarations: &[Declaration]) {
    let library = || declarations.iter().filter(|one| Marker::in_library(tokens, one).is_some());
    let mut unreached = FxHashMap::<_, Vec<_>>::default();
    for declaration in library() {
        if let Some(name) = declaration.function.and_then(|function| function.name) {
            let is_internal = declaration.has(tokens, Marker::LibraryInternal)
                && declaration.word(tokens, "constexpr").is_none();
            unreached.entry((tokens.at(name), is_internal)).or_default().push(declaration.whole());
        }
    }
    let in_library = covered(tokens, library().map(Declaration::whole));
    let in_named = covered(tokens, unreached.values().flatten().cloned());
    let is_live = |&at: &usize| tokens.is_word(at) && !tokens.is_erased(at);
    let mut mentions: Vec<_> =
        (0..tokens.len()).filter(|&at| !in_named[at]).filter(is_live).collect();
    while let Some(at) = mentions.pop() {
        let sees_internal = in_library[at] || matches!(tokens.before(at), "struct" | "class");
        let public = unreached.remove(&(tokens.at(at), false));
        let internal = sees_internal.then(|| unreached.remove(&(tokens.at(at), true))).flatten();
        mentions.extend(public.into_iter().chain(internal).flatten().flatten().filter(is_live));
    }
    unreached.into_values().flatten().for_each(|whole| tokens.erase(whole));
}

/// For each token, whether it is in one of `ranges`.
fn covered(tokens: &Tokens, ranges: impl Iterator<Item = Range<usize>>) -> Vec<bool> {
    let mut flags = vec![false; tokens.len()];
    ranges.for_each(|range| flags[range.start..range.end.min(tokens.len())].fill(true));
    flags
}
