//! Which kernels to compile: those asked for by name, or all that the file has or launches.

use rustc_hash::FxHashSet;

use super::context::Cx;
use super::display::Signature;
use super::entity::{Entity, Function, Overload};
use super::names::{self, Names};
use super::scope::{Binding, Entry, Scope, ScopeKind};
use super::template::Given;
use super::types::{Arg, FunctionType, Type};
use super::{builtins, constant, declare, deduce, expr, function, template, type_expr};
use crate::error::{Error, Result, bail, nearest};
use crate::preprocess::TokenKind::{Ident, Punct as Mark};
use crate::preprocess::{Keyword, Punct};
use crate::syntax::ast::{Attribute, Id, Name, Pos, TokenRange};
use crate::syntax::index::{self, ItemKind, Role};
use crate::syntax::{self};

/// The outcome of choosing kernels.
#[derive(Default)]
pub struct Selection<'a> {
    /// Their definitions, each once.
    pub kernels: Vec<&'a Function<'a>>,
    /// The declarations of `__device__` and `__constant__` variables, which the kernels may not use.
    pub variables: Vec<&'a Binding<'a>>,
    pub errors: Vec<Error>,
    /// The kernel templates of which no instance was chosen.
    pub skipped_templates: Vec<String>,
}

/// The declarations of a translation unit that bear on its kernels.
struct Unit<'a> {
    global: &'a Scope<'a>,
    /// Those marked `__global__`, and explicit instantiations.
    declarations: Vec<&'a Binding<'a>>,
    /// Those that may hold launches.
    entries: Vec<&'a Entry<'a>>,
}

/// Indexes the translation unit and chooses the kernels that `requested` names, or else all.
pub fn select<'a>(cx: Cx<'a>, requested: &[TokenRange]) -> Result<Selection<'a>> {
    let mut unit =
        Unit { global: Scope::global(cx), declarations: Vec::new(), entries: Vec::new() };
    let mut selection = Selection::default();
    declare::items(unit.global, index::unit(cx.source)?, &mut |entry, bindings| match entry
        .item
        .kind
    {
        ItemKind::Namespace(..) => {}
        ItemKind::Instantiation => unit.declarations.extend(bindings),
        _ if entry.item.keywords.has(Keyword::Global) => unit.declarations.extend(bindings),
        _ => {
            unit.entries.push(entry);
            selection.variables.extend(bindings.iter().filter(|one| defines_device_variable(one)));
        }
    });
    builtins::declare_variables(unit.global)?;
    let mut found = unit.all(|_| requested.is_empty());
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
    let used: FxHashSet<_> =
        selection.kernels.iter().map(|kernel| (kernel.home, kernel.id)).collect();
    for binding in unit.templates().filter(|one| requested.is_empty() && one.declared.defined) {
        let name = qualified_name(binding);
        if !used.contains(&(binding.scope, binding.declared.id))
            && !selection.skipped_templates.contains(&name)
        {
            selection.skipped_templates.push(name);
        }
    }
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

    /// The plain kernels, explicit instances and launched instances whose names are `wanted`.
    fn all(&self, wanted: impl Fn(Id) -> bool) -> Kernels<'a> {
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
        let entries = self.entries.iter().filter(|_| !templates.is_empty());
        declared.chain(entries.flat_map(|entry| launched(entry, &templates)).map(Ok)).collect()
    }

    /// An overloaded kernel may be asked for with its parameter types, as its name has them.
    fn requested(&self, tokens: TokenRange) -> Result<Kernels<'a>> {
        let source = self.global.cx.source;
        let written = &source.tokens[tokens.start as usize..tokens.end as usize];
        let (true, Some(open)) = (
            written.last().is_some_and(|last| last.kind == Mark(Punct::RParen)),
            written.iter().position(|token| token.kind == Mark(Punct::LParen)),
        ) else {
            return self.named(tokens);
        };
        let wanted: String =
            written[open..].iter().map(|token| source.symbols.spelling(token.kind)).collect();
        let mut found = self.named(TokenRange { end: tokens.start + open as Pos, ..tokens })?;
        found.retain(|kernel| {
            kernel
                .as_ref()
                .map_or(true, |one| Signature(one).to_string().replace(' ', "").ends_with(&wanted))
        });
        if found.is_empty() {
            bail!(written[open].span, "no kernel of this name has these parameters");
        }
        Ok(found)
    }

    fn named(&self, tokens: TokenRange) -> Result<Kernels<'a>> {
        let cx = self.global.cx;
        let name = syntax::name(cx.source, tokens, &Names(self.global))?;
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
        let mut found = self.all(|other| other == id);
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
                    format!("`{text}` is a template, and the file spells out no instance of it"),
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

/// The definition of the kernel that a declaration other than a template's stands for.
fn declared_kernel<'a>(binding: &'a Binding<'a>) -> Result<Option<&'a Function<'a>>> {
    let Some(entry) = binding.entry else { return Ok(None) };
    let is_instantiation = matches!(entry.item.kind, ItemKind::Instantiation);
    let starts_with_extern = binding.scope.cx.source.tokens[entry.item.tokens.start as usize].kind
        == Keyword::Extern.into();
    if is_instantiation && starts_with_extern {
        return Ok(None);
    }
    let kernel = || {
        let (scope, span) = (binding.scope, binding.span());
        if !binding.declared.qualified && matches!(entry.item.kind, ItemKind::Plain) {
            let Entity::Functions(&[Overload::Function(kernel)]) = declare::entity(binding)? else {
                bail!(span, "only a function can be `__global__`");
            };
            return function::definition(kernel);
        }
        let (_, Some(declarator)) = declare::parts(binding)? else { return Ok(None) };
        let Entity::Functions(overloads) = names::entity(scope, declarator.name)? else {
            return Ok(None);
        };
        let ty = type_expr::resolve(
            names::qualifier(scope, declarator.name)?.unwrap_or(scope),
            declarator.ty,
        )?;
        match *expr::overload_set(scope, overloads, declarator.name)?.candidates(ty)? {
            [] => bail!(
                span,
                "this matches no declaration of `{}`",
                scope.cx.spell(binding.declared.id)
            ),
            [kernel, ..] => Ok(function::definition(kernel)?.filter(|kernel| kernel.is_kernel())),
        }
    };
    // A mere prototype is never a reason to fail.
    let is_definition =
        binding.declared.defined || is_instantiation || binding.role() != Role::Function;
    kernel().or_else(|error| if is_definition { Err(error) } else { Ok(None) })
}

/// The instances of `templates` that launches in host code spell out in full.
fn launched<'a>(entry: &'a Entry<'a>, templates: &FxHashSet<Id>) -> Vec<&'a Function<'a>> {
    let (cx, TokenRange { start, end }) = (entry.scope.cx, entry.item.tokens);
    let kind = |pos: Pos| cx.source.tokens[pos as usize].kind;
    let (mut found, mut blocks, mut name_start) = (Vec::new(), Vec::new(), None);
    for pos in start..end {
        match (kind(pos), kind(pos + 1)) {
            (Mark(Punct::LBrace), _) => blocks.push((pos, None)),
            (Mark(Punct::RBrace), _) => drop(blocks.pop()),
            (Mark(Punct::Semi), _) => name_start = None,
            (Ident(name), Mark(Punct::Lt)) if templates.contains(&Id::Plain(name)) => {
                let is_qualifier = |at: Pos| {
                    kind(at + 1) == Mark(Punct::ColonColon) && matches!(kind(at), Ident(_))
                };
                name_start = std::iter::successors(Some(pos), |&at| {
                    at.checked_sub(2).filter(|&at| is_qualifier(at))
                })
                .last();
            }
            (Mark(Punct::Shl), Mark(Punct::Lt)) if let Some(start) = name_start.take() => {
                let scope = blocks.iter_mut().fold(entry.scope, |outer, (open, scope)| {
                    *scope.get_or_insert_with(|| host_block(outer, *open))
                });
                found.extend(instances(scope, TokenRange { start, end: pos }).unwrap_or_default());
            }
            _ => {}
        }
    }
    found
}

/// A scope with the constants and type aliases of the host's block that opens at `open`.
fn host_block<'a>(outer: &'a Scope<'a>, open: Pos) -> &'a Scope<'a> {
    let (cx, scope) = (outer.cx, outer.child(ScopeKind::Block));
    let is_constant = |item: &&index::Item| {
        item.keywords.has_any(&[Keyword::Const, Keyword::Constexpr])
            || item.names.iter().any(|name| matches!(name.role, Role::Alias | Role::Enumerator))
    };
    let items =
        index::members(cx.source, open + 1, None, syntax::ast::Access::Public).unwrap_or_default();
    for item in items.iter().filter(is_constant) {
        declare::items(scope, std::slice::from_ref(item), &mut |_, _| {});
    }
    scope
}

fn instances<'a>(scope: &'a Scope<'a>, tokens: TokenRange) -> Result<Vec<&'a Function<'a>>> {
    let name = syntax::name(scope.cx.source, tokens, &Names(scope))?;
    let Entity::Functions(overloads) = names::entity(scope, name)? else { return Ok(Vec::new()) };
    let mut found = expr::overload_set(scope, overloads, name)?.candidates(Type::VOID)?;
    found.retain(|one| one.is_kernel() && matches!(function::definition(one), Ok(Some(_))));
    Ok(found)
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
