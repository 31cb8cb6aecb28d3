//! What an instruction's opcode asks for, and the functions of the bundled `builtin/ptx` that do it.

use cuda2wasm_ir::Span;

use crate::error::{Result, recover};
use crate::sema::entity::{Entity, Function, Overload};
use crate::sema::lookup::Filter;
use crate::sema::scope::Scope;
use crate::sema::template::Given;
use crate::sema::types::{Arg, Kind, Type};
use crate::sema::{builtins, deduce, names};

/// The modifiers that change nothing here: hints, and what allows less than we give.
const IGNORED: &[&str] = &[
    "approx", "full", "global", "const", "local", "nc", "ca", "cs", "lu", "wb", "wt", "weak",
    "cta", "gl", "gpu", "sys", "sc", "L1", "L2", "v2", "v4", "ftz", "sync", "aligned", "m8n8",
];
/// The modifiers that make a load or store see other threads' stores.
const UNCACHED: &[&str] = &["cg", "cv", "relaxed", "acquire", "release", "acq_rel"];
/// The modifiers that clamp a float result.
const CLAMPS: &[&str] = &["sat", "relu"];

/// The declarations whose names start with `ptx_`.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    pub global: &'a Scope<'a>,
    pub span: Span,
}

impl<'a> Library<'a> {
    fn entity(self, name: &str) -> Result<Option<Entity<'a>>> {
        let named = |text: &str| builtins::name(self.global, text, self.span);
        let Some((library, name)) = named("__lib").zip(named(&format!("ptx_{name}"))) else {
            return Ok(None);
        };
        let library = names::namespace(self.global, library)?;
        recover(names::segment(self.global, Some(library), name.last.ident, Filter::Any))
    }

    /// The type that a suffix such as `s32` stands for.
    pub fn type_named(self, suffix: &str) -> Result<Option<Type<'a>>> {
        Ok(if let Some(Entity::Type(ty)) = self.entity(suffix)? { Some(ty) } else { None })
    }

    /// The overloads of `name` that take `types` as their template arguments.
    pub fn functions(self, name: &str, types: &[Type<'a>]) -> Result<Vec<&'a Function<'a>>> {
        let Some(Entity::Functions(overloads)) = self.entity(name)? else { return Ok(Vec::new()) };
        let given: Vec<_> = types.iter().map(|&ty| Given::Arg(Arg::Type(ty))).collect();
        let instance = |overload: &Overload<'a>| match *overload {
            Overload::Template(template) => {
                recover(deduce::for_type(template, &given, None, self.span))
            }
            plain => Ok(plain.function()),
        };
        overloads.iter().filter_map(|overload| instance(overload).transpose()).collect()
    }
}

/// An opcode, taken apart.
pub struct Opcode<'a, 't> {
    /// The functions that may do its work.
    pub candidates: Vec<&'a Function<'a>>,
    pub types: Vec<Type<'a>>,
    /// The modifiers to apply to its result.
    pub clamps: Vec<&'t str>,
}

impl<'a, 't> Opcode<'a, 't> {
    /// `suffix` goes at the end of the function's name.
    pub fn new(library: Library<'a>, parts: &[&'t str], suffix: Option<&'t str>) -> Result<Self> {
        let (mut words, mut types) = (Vec::new(), Vec::new());
        for &part in parts {
            let word = part.split("::").next().unwrap_or(part);
            match (library.type_named(word)?, parts[0]) {
                (Some(ty), _) => types.push(ty),
                (None, "ld" | "st") if UNCACHED.contains(&word) => words.push("volatile"),
                _ if IGNORED.contains(&word) || UNCACHED.contains(&word) => {}
                (None, first) if word == "shared" && first != "cvta" => {}
                _ => words.push(word),
            }
        }
        words.extend(suffix);
        let mut candidates = library.functions(&words.join("_"), &types)?;
        let mut clamps = Vec::new();
        if candidates.is_empty() && types.first().is_some_and(|&ty| is_float(ty)) {
            (clamps, words) = words.into_iter().partition(|word| CLAMPS.contains(word));
            candidates = library.functions(&words.join("_"), &types)?;
        }
        Ok(Self { candidates, types, clamps })
    }
}

/// Floats that C++ lacks are enums in the library.
pub fn is_float(ty: Type) -> bool {
    match ty.kind {
        Kind::Arithmetic(arithmetic) => arithmetic.is_float(),
        kind => matches!(kind, Kind::Enum(_)),
    }
}
