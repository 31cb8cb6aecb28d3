//! Which kernels to compile: those asked for by name, or all that the file has or launches.

mod host_calls;
mod launches;

use rustc_hash::FxHashSet;

use crate::sema::context::Cx;

use crate::error::{Error, Result, bail, nearest};
use crate::preprocess::Keyword;
use crate::sema::entity::{Entity, Function, Overload};
use crate::sema::lookup::Filter;
use crate::sema::names::{self, Names};
use crate::sema::scope::{Binding, Scope};
use crate::sema::template::Given;
use crate::sema::types::{Arg, FunctionType, Kind, Type};
use crate::sema::{builtins, constant, declare, deduce, expr, function, lookup, template};
use crate::syntax::ast::{Attribute, Id, Name, Quals, TokenRange, TypeExpr, TypeKind};
use crate::syntax::index::{self, ItemKind, Role};
use crate::syntax::{self, Request};
use launches::Launched;

/// The outcome of choosing kernels.
#[derive(Default)]
pub struct Selection<'a> {
    /// Their definitions, each once.
    pub kernels: Vec<&'a Function<'a>>,
    /// The declarations of `__device__` and `__constant__` variables, which the kernels may not use.
    pub variables: Vec<&'a Binding<'a>>,
    pub errors: Vec<Error>,
    /// The kernels that nothing asked for or spelled out, and that can be done without.
    pub inferred: FxHashSet<&'a Function<'a>>,
    /// The kernel templates, if instances of all of them were looked for.
    templates: Vec<&'a Binding<'a>>,
}

impl Selection<'_> {
    /// The names of the kernel templates of which there is no instance.
    pub fn skipped_templates(&self) -> Vec<String> {
        let mut named: FxHashSet<_> =
            self.kernels.iter().map(|kernel| (kernel.home, kernel.id)).collect();
        let skipped =
            self.templates.iter().filter(|one| named.insert((one.scope, one.declared.id)));
        skipped.map(|one| qualified_name(one)).collect()
    }
}

/// The declarations of a translation unit that bear on its kernels.
struct Unit<'a> {
    global: &'a Scope<'a>,
    /// Those marked `__global__`, and explicit instantiations.
    declarations: Vec<&'a Binding<'a>>,
    /// Those that may lead to launches.
    others: Vec<&'a Binding<'a>>,
}

/// Indexes the translation unit and chooses the kernels that `requested` names, or else all. In a
/// whole program, the requests are the host's launch stubs, and there may be none.
pub fn select<'a>(
    cx: Cx<'a>,
    requested: &[TokenRange],
    whole_program: bool,
) -> Result<Selection<'a>> {
    let mut unit = Unit { global: Scope::global(cx), declarations: Vec::new(), others: Vec::new() };
    let mut selection = Selection::default();
    declare::items(unit.global, index::unit(cx.source)?, &mut |entry, bindings| match entry
        .item
        .kind
    {
        ItemKind::Namespace(..) => {}
        ItemKind::Instantiation => {
            unit.declarations.extend(bindings);
            unit.others.extend(bindings);
        }
        _ if entry.item.keywords.has(Keyword::Global) => unit.declarations.extend(bindings),
        _ => {
            unit.others.extend(bindings);
            selection.variables.extend(bindings.iter().filter(|one| defines_device_variable(one)));
        }
    });
    builtins::declare_variables(unit.global)?;
    let (mut found, launched) = unit.all(|_| requested.is_empty() && !whole_program);
    let written = launched.iter().filter(|one| !one.is_inferred).map(|one| one.kernel);
    let needed: FxHashSet<_> = found.iter().flatten().copied().chain(written).collect();
    selection
        .inferred
        .extend(launched.iter().map(|one| one.kernel).filter(|one| !needed.contains(one)));
    found.extend(launched.iter().map(|one| Ok(one.kernel)));
    for &tokens in requested {
        found.extend(unit.requested(tokens).unwrap_or_else(|error| vec![Err(error)]));
    }
    let mut seen = FxHashSet::default();
    for kernel in found {
        match kernel {
            Ok(kernel) => selection.kernels.extend(seen.insert(kernel).then_some(kernel)),
            Err(error) => selection.errors.push(error),
        }
    }
    selection
        .templates
        .extend(unit.templates().filter(|one| requested.is_empty() && one.declared.defined));
    Ok(selection)
}

fn defines_device_variable(binding: &Binding) -> bool {
    let spaces = [Keyword::Device, Keyword::Constant, Keyword::Managed];
    binding.declared.role == Role::Variable
        && spaces.into_iter().any(|space| binding.has(space))
        && !binding.has(Keyword::Extern)
        && !binding.is_library()
}

fn qualified_name(binding: &Binding) -> String {
    let (scope, name) = (binding.scope.to_string(), binding.scope.cx.spell(binding.declared.id));
    if scope.is_empty() { name.into() } else { format!("{scope}::{name}") }
}

type Kernels<'a> = Vec<Result<&'a Function<'a>>>;

impl<'a> Unit<'a> {
    fn kernels(&self) -> impl Iterator<Item = &'a Binding<'a>> {
        self.declarations
            .iter()
            .copied()
            .filter(|binding| binding.has(Keyword::Global) && !binding.declared.qualified)
    }

    fn templates(&self) -> impl Iterator<Item = &'a Binding<'a>> {
        self.kernels().filter(|binding| binding.is_template())
    }

    /// The plain kernels and explicit instances, and the launched ones, whose names are `wanted`.
    fn all(&self, wanted: impl Fn(Id) -> bool) -> (Kernels<'a>, Vec<Launched<'a>>) {
        let templates: FxHashSet<_> =
            self.templates().map(|one| one.declared.id).filter(|&id| wanted(id)).collect();
        let is_kernel = |binding: &&&Binding| {
            wanted(binding.declared.id)
                && !binding.is_template()
                && (binding.has(Keyword::Global) || templates.contains(&binding.declared.id))
        };
        let declared = self
            .declarations
            .iter()
            .filter(is_kernel)
            .filter_map(|binding| declared_kernel(binding).transpose());
        let launched =
            (!templates.is_empty()).then(|| launches::instances(&self.others, &templates));
        (declared.collect(), launched.unwrap_or_default())
    }

    /// An overloaded kernel may be asked for with its parameter types, as its name has them.
    fn requested(&self, tokens: TokenRange) -> Result<Kernels<'a>> {
        let Request { name, prototype } =
            syntax::request(self.global.cx.source, tokens, &Names(self.global))?;
        let mut found = self.named(name)?;
        let Some(prototype) = prototype else { return Ok(found) };
        let void = self.global.cx.alloc(TypeExpr {
            kind: TypeKind::Void,
            quals: Quals::NONE,
            span: name.span,
        });
        match prototype.and_then(|prototype| function::type_of(self.global, void, prototype)) {
            Ok(wanted) => found.retain(|kernel| {
                kernel.as_ref().map_or(true, |one| function::same_parameters(one.ty, wanted))
            }),
            // Its arguments name it, in whatever words a demangler has written its parameters.
            Err(_) if found.len() == 1 && name.last.args.is_some() => {}
            Err(error) => return Err(error),
        }
        let is_plain =
            |kernel: &Result<&Function>| kernel.as_ref().is_ok_and(|one| one.instance.is_none());
        if found.iter().any(is_plain) {
            found.retain(is_plain);
        }
        if found.is_empty() {
            bail!(name.span, "no kernel of this name has these parameters");
        }
        Ok(found)
    }

    fn named(&self, name: &'a Name<'a>) -> Result<Kernels<'a>> {
        let cx = self.global.cx;
        let (id, owner) = (name.last.ident.id, names::qualifier(self.global, name)?);
        let is_in_scope =
            |home: &'a Scope<'a>| owner.is_none_or(|owner| owner.to_string() == home.to_string());
        let mut namesakes: Vec<_> =
            self.kernels().filter(|one| one.declared.id == id && is_in_scope(one.scope)).collect();
        let is_global = |home: &Scope| home.to_string().is_empty();
        let only_global = namesakes.iter().any(|one| is_global(one.scope));
        namesakes.retain(|one| !only_global || is_global(one.scope));
        let Some(first) = namesakes.first() else { return Err(self.no_such_kernel(name)) };
        if name.last.args.is_some() {
            return namesakes_instances(self.global, &namesakes, name);
        }
        let (mut found, launched) = self.all(|other| other == id);
        found.extend(launched.iter().map(|one| Ok(one.kernel)));
        found.retain(|kernel| {
            kernel
                .as_ref()
                .ok()
                .is_none_or(|one| namesakes.iter().any(|other| other.scope == one.home))
        });
        if found.is_empty() {
            let text = cx.spell(id);
            let error = match first.is_template() {
                true => Error::new(
                    name.span,
                    format!("`{text}` is a template, and no instance of it was found in the file"),
                )
                .help(format!("give its arguments, as in `--kernel '{text}<...>'`")),
                false => Error::new(
                    name.span,
                    format!("`{text}` is declared, but not defined in this file"),
                ),
            };
            return Err(error.note(first.span(), "it is declared here"));
        }
        Ok(found)
    }

    fn no_such_kernel(&self, name: &Name<'a>) -> Error {
        let cx = self.global.cx;
        let text = cx.spell(name.last.ident.id);
        let error = Error::new(name.span, format!("there is no kernel called `{text}`"));
        let mut known: Vec<_> = self.kernels().map(qualified_name).collect();
        known.dedup();
        match nearest(text, self.kernels().map(|one| cx.spell(one.declared.id))) {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None if known.is_empty() => error.help("a kernel is a function marked `__global__`"),
            None => error.help(format!("the kernels are: {}", known.join(", "))),
        }
    }
}

/// The instances that `name`, with its template arguments, spells of the templates in `namesakes`.
fn namesakes_instances<'a>(
    scope: &'a Scope<'a>,
    namesakes: &[&'a Binding<'a>],
    name: &Name<'a>,
) -> Result<Kernels<'a>> {
    let (mut found, mut failure) = (Vec::new(), None);
    for &binding in namesakes.iter().filter(|binding| binding.is_template()) {
        let Entity::Functions(&[Overload::Template(template)]) = declare::entity(binding)? else {
            continue;
        };
        let syntax = name.last.args.unwrap_or_default();
        // A kernel's name is written as it prints, so its arguments may be from its namespace.
        let given = template::arguments(scope, syntax)
            .or_else(|_| template::arguments(binding.scope, syntax))?;
        match deduce::for_type(template, &given, None, name.span) {
            Ok(instance) => found.push(function::defined(instance, name.span)),
            Err(error) => failure = Some(error),
        }
    }
    match failure {
        _ if !found.is_empty() => Ok(found),
        Some(error) => Err(error),
        None => bail!(name.span, "`{}` is not a template", scope.cx.spell(name.last.ident.id)),
    }
}

fn is_instantiation(binding: &Binding) -> bool {
    binding.entry.is_some_and(|entry| matches!(entry.item.kind, ItemKind::Instantiation))
}

fn is_extern_template(binding: &Binding) -> bool {
    let first =
        binding.entry.map(|entry| binding.scope.cx.source.tokens[entry.item.tokens.start as usize]);
    is_instantiation(binding) && first.is_some_and(|token| token.kind == Keyword::Extern.into())
}

/// The definition of the function that a declaration other than a template's stands for.
fn declared_function<'a>(binding: &'a Binding<'a>) -> Result<Option<&'a Function<'a>>> {
    let (scope, span) = (binding.scope, binding.span());
    if is_extern_template(binding) {
        return Ok(None);
    }
    if !binding.declared.qualified
        && binding.entry.is_some_and(|entry| matches!(entry.item.kind, ItemKind::Plain))
    {
        let Entity::Functions(&[Overload::Function(function)]) = declare::entity(binding)? else {
            bail!(span, "only a function can be `__global__`");
        };
        return function::definition(function);
    }
    let (declaration, Some(declarator)) = declare::parts(binding)? else { return Ok(None) };
    let (name, owner) = (declarator.name, names::qualifier(scope, declarator.name)?);
    let overloads = lookup::functions(names::find(scope, owner, name.last.ident, Filter::Any)?)?;
    let home = owner.unwrap_or(scope);
    let ty =
        Kind::Function(function::declare(home, home, declaration.keywords, declarator, None)?.ty);
    match *expr::overload_set(scope, scope.cx.slice(&overloads), name)?.candidates(ty.into())? {
        [] => {
            bail!(span, "this matches no declaration of `{}`", scope.cx.spell(binding.declared.id))
        }
        [function, ..] => function::definition(function),
    }
}

fn declared_kernel<'a>(binding: &'a Binding<'a>) -> Result<Option<&'a Function<'a>>> {
    // A mere prototype is never a reason to fail.
    let is_definition =
        binding.declared.defined || is_instantiation(binding) || binding.role() != Role::Function;
    match declared_function(binding) {
        Err(_) if !is_definition => Ok(None),
        found => Ok(found?.filter(|function| function.is_kernel())),
    }
}

/// Whether a kernel is an instance for one of the host's lambdas.
pub fn takes_lambda(kernel: &Function) -> bool {
    let mut pending = Vec::from_iter(kernel.instance);
    let mut seen = FxHashSet::default();
    while let Some(instance) = pending.pop() {
        let mut is_lambda = |part| {
            let Arg::Type(Type { kind: Kind::Class(class), .. }) = part else { return false };
            pending.extend(class.instance.filter(|_| seen.insert(class)));
            class.is_closure()
        };
        if Arg::Pack(instance.args).contains(&mut is_lambda) {
            return true;
        }
    }
    false
}

/// The first argument of a kernel's `__launch_bounds__`.
pub fn max_threads<'a>(kernel: &'a Function<'a>) -> Result<Option<u32>> {
    let Some(bound) = kernel.attributes.iter().find_map(|attribute| match attribute {
        Attribute::LaunchBounds(bound) => Some(*bound),
        _ => None,
    }) else {
        return Ok(None);
    };
    let threads = constant::integer(kernel.cx(), expr::check(kernel.scope, bound)?)?;
    Ok(u32::try_from(threads).ok().filter(|&threads| threads > 0))
}

/// Whether another kernel would have the same name, unless their parameters are part of it.
pub fn is_overloaded<'a>(kernel: &'a Function<'a>) -> bool {
    let is_template = kernel.instance.is_some();
    let namesakes = kernel.home.named(kernel.id).filter(|other| {
        other.has(Keyword::Global) && other.declared.defined && other.is_template() == is_template
    });
    let mut types = FxHashSet::<&FunctionType>::default();
    for binding in namesakes {
        // An error in another kernel is no reason to refuse this one.
        let Ok(Entity::Functions(&[overload])) = declare::entity(binding) else { continue };
        let other = match (overload, kernel.instance) {
            (Overload::Template(template), Some(instance)) => {
                let given: Vec<_> =
                    Arg::flatten(instance.args).into_iter().map(Given::Arg).collect();
                deduce::for_type(template, &given, None, kernel.span).ok()
            }
            _ => overload.function(),
        };
        types.extend(other.map(|other| other.ty));
    }
    types.len() > 1
}
