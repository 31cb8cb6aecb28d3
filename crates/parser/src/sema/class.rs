//! A class's definition: its members, bases and fields.

use std::cell::Cell;

use cuda2wasm_ir::Span;

use super::context::Lazy;
use super::entity::{Class, Entity, Field};
use super::lookup::{self, Filter};
use super::scope::{Binding, Entry, Scope, ScopeKind};
use super::template::{self, Given};
use super::types::{Arg, Type};
use super::{constant, declare, expr, out_of_line, type_expr};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::preprocess::Keyword;
use crate::syntax::ast::{
    self, Access, ClassSpec, Decl, Declaration, Declarator, Id, Ident, TypeKind,
};
use crate::syntax::index::{self, ItemKind, Role};

pub struct Definition<'a> {
    pub scope: &'a Scope<'a>,
    /// A closure has none.
    pub spec: Option<&'a ClassSpec<'a>>,
    /// The arguments of the partial specialisation that it comes from.
    pub specialization: Option<&'a [Arg<'a>]>,
    /// In the order of their declaration.
    pub members: &'a [&'a Binding<'a>],
    pub has_friends: bool,
    assertions: &'a [&'a Entry<'a>],
    bases: Lazy<&'a [Base<'a>]>,
    virtual_bases: Lazy<&'a [Base<'a>]>,
    fields: Lazy<&'a [&'a Field<'a>]>,
}

#[derive(Clone)]
pub struct Base<'a> {
    pub class: &'a Class<'a>,
    pub access: Access,
    /// Whether it is written in terms of a template's parameters.
    pub is_dependent: bool,
    pub is_virtual: bool,
    /// Set when the derived class is laid out. For a virtual base, only in [`virtual_bases`].
    pub offset: Cell<u32>,
    /// How many classes it and its own bases are.
    size: u64,
}

impl<'a> Definition<'a> {
    pub fn of_closure(scope: &'a Scope<'a>, fields: &'a [&'a Field<'a>]) -> Self {
        Self {
            scope,
            spec: None,
            specialization: None,
            members: &[],
            has_friends: false,
            assertions: &[],
            bases: Lazy::ready(&[]),
            virtual_bases: Lazy::ready(&[]),
            fields: Lazy::ready(fields),
        }
    }
}

/// `None` if the class is only declared.
pub fn definition<'a>(class: &'a Class<'a>) -> Result<Option<&'a Definition<'a>>> {
    class.ask(&class.definition, || {
        let (mut outer, mut spec, mut specialization) = (class.home, class.spec, None);
        if let Some(instance) = class.instance {
            let chosen = template::choose(instance)?;
            (outer, specialization) = (chosen.scope, chosen.pattern);
            spec = class_spec(chosen.declaration);
        } else if let Some(ClassSpec { body: None, name, .. }) = spec {
            let mut found = out_of_line::definitions(class.home, name.last.ident.id)?.into_iter();
            if let Some(other) = found.find(|other| other.binding.role() == Role::Tag) {
                (outer, spec) = (other.scope, class_spec(other.declaration));
            }
        }
        let Some(spec @ &ClassSpec { body: Some(body), .. }) = spec else { return Ok(None) };
        let (cx, ident) = (class.cx(), spec.name.last.ident);
        let name = if let Id::Plain(name) = ident.id { Some(name) } else { None };
        let items = index::members(cx.source, body.start, name, Access::default_in(spec.key))?;

        let scope = outer.child(ScopeKind::Class(class));
        if name.is_some() {
            scope.bind_as(Role::Tag, ident, Entity::Type(class.into()));
        }
        let (mut members, mut assertions, mut has_friends) = (Vec::new(), Vec::new(), false);
        declare::items(scope, items, &mut |entry, bindings| {
            members.extend(bindings);
            has_friends |= entry.item.keywords.has(Keyword::Friend);
            if let ItemKind::StaticAssert = entry.item.kind {
                assertions.push(entry);
            }
        });
        Ok(Some(cx.alloc(Definition {
            scope,
            spec: Some(spec),
            specialization,
            members: cx.slice(&members),
            has_friends,
            assertions: cx.slice(&assertions),
            bases: Lazy::default(),
            virtual_bases: Lazy::default(),
            fields: Lazy::default(),
        })))
    })
}

pub fn class_spec<'a>(declaration: &Declaration<'a>) -> Option<&'a ClassSpec<'a>> {
    if let TypeKind::Class(spec) = declaration.base.kind { Some(spec) } else { None }
}

/// The definition of a class that is needed at `span`.
pub fn complete<'a>(class: &'a Class<'a>, span: Span) -> Result<&'a Definition<'a>> {
    definition(class)?.ok_or_else(|| {
        Error::new(span, format!("`{class}` is declared but not defined"))
            .note(class.span, "it is declared here")
    })
}

/// None if the class is only declared.
pub fn bases<'a>(class: &'a Class<'a>) -> Result<&'a [Base<'a>]> {
    let Some(definition) = definition(class)? else { return Ok(&[]) };
    class.ask(&definition.bases, || {
        let outer = definition.scope.parent.unwrap_or(class.home);
        let mut bases = Vec::new();
        for spec in definition.spec.map_or(&[][..], |spec| spec.bases) {
            let mut is_dependent = false;
            for &ident in spec.names {
                let found = lookup::unqualified(outer, ident, Filter::Any)?;
                is_dependent |= found.iter().any(|binding| binding.scope.instance.is_some());
            }
            for given in template::arguments(outer, &[spec.ty])? {
                let base = match given {
                    Given::Arg(Arg::Type(ty)) => ty.class(),
                    _ => None,
                };
                let Some(base) = base.filter(|base| !base.is_union() && *base != class) else {
                    bail!(spec.span, "this cannot be a base class");
                };
                let (access, is_virtual, offset) = (spec.access, spec.is_virtual, Cell::new(0));
                complete(base, spec.span)?;
                let size = 1 + self::bases(base)?.iter().map(|inner| inner.size).sum::<u64>();
                limits::BASES.check(size, spec.span)?;
                bases.push(Base { class: base, access, is_dependent, is_virtual, offset, size });
            }
        }
        Ok(&*class.cx().source.arena.alloc_slice_fill_iter(bases))
    })
}

/// The virtual bases, direct or not, in the order of their construction.
pub fn virtual_bases<'a>(class: &'a Class<'a>) -> Result<&'a [Base<'a>]> {
    let Some(definition) = definition(class)? else { return Ok(&[]) };
    class.ask(&definition.virtual_bases, || {
        let mut found = Vec::<Base>::new();
        for direct in bases(class)? {
            for base in virtual_bases(direct.class)?.iter().chain([direct]) {
                if base.is_virtual && found.iter().all(|known| known.class != base.class) {
                    found.push(base.clone());
                }
            }
        }
        Ok(&*class.cx().source.arena.alloc_slice_fill_iter(found))
    })
}

/// The entry for `base`, which must be one of the virtual bases of `class`.
pub fn virtual_base<'a>(class: &'a Class<'a>, base: &'a Class<'a>) -> Result<&'a Base<'a>> {
    Ok(virtual_bases(class)?.iter().find(|one| one.class == base).expect("it is a virtual base"))
}

/// None while they are being worked out, as a class is incomplete until then.
pub fn bases_so_far<'a>(class: &'a Class<'a>) -> Result<&'a [Base<'a>]> {
    match definition(class)? {
        Some(definition) if definition.bases.is_busy() => Ok(&[]),
        _ => bases(class),
    }
}

/// How many steps of inheritance lead from `derived` to `base`.
pub fn distance<'a>(derived: &'a Class<'a>, base: &'a Class<'a>) -> Result<Option<u32>> {
    if derived == base {
        return Ok(Some(0));
    }
    for direct in bases_so_far(derived)? {
        if let Some(steps) = distance(direct.class, base)? {
            return Ok(Some(steps + 1));
        }
    }
    Ok(None)
}

pub fn is_field(binding: &Binding) -> bool {
    binding.role() == Role::Variable
        && binding.scope.class().is_some()
        && !binding.has(Keyword::Static)
        && !binding.has(Keyword::Friend)
}

pub fn fields<'a>(class: &'a Class<'a>) -> Result<&'a [&'a Field<'a>]> {
    let definition = complete(class, class.span)?;
    class.ask(&definition.fields, || {
        let mut fields = Vec::new();
        for &member in definition.members.iter().filter(|member| is_field(member)) {
            let id = member.declared.id;
            let is_older =
                |other: &&Binding| is_field(other) && other.declared.pos < member.declared.pos;
            if id != Id::Anonymous
                && let Some(older) = definition.scope.named(id).find(is_older)
            {
                return Err(declare::redefinition(member, older.span()));
            }
            if let Entity::Field(field) = declare::entity(member)?
                && (field.id != Id::Anonymous
                    || field.width.is_some()
                    || field.ty.class().is_some())
            {
                fields.push(field);
            }
        }
        Ok(class.cx().slice(&fields))
    })
}

/// The anonymous structs and unions directly in a class, whose members count as its own.
pub fn anonymous_members<'a>(class: &'a Class<'a>) -> Result<Vec<&'a Class<'a>>> {
    let mut classes = Vec::new();
    for member in complete(class, class.span)?.scope.named(Id::Anonymous) {
        // While its own declaration is being read, it has nothing to offer.
        match declare::entity(member) {
            Ok(Entity::Field(field)) => classes.extend(field.anonymous_class()),
            Err(error) if !error.is_cycle() => return Err(error),
            _ => {}
        }
    }
    Ok(classes)
}

/// What a data member's declaration declares. An anonymous union has no declarator.
pub fn field<'a>(
    binding: &'a Binding<'a>,
    declaration: &'a Declaration<'a>,
    declarator: Option<&'a Declarator<'a>>,
) -> Result<&'a Field<'a>> {
    let (scope, span) = (binding.scope, binding.span());
    let class = scope.class().expect("a field is declared in a class");
    let ty = type_expr::resolve(scope, declarator.map_or(declaration.base, |one| one.ty))?;
    let ident = Ident { id: binding.declared.id, pos: binding.declared.pos, span };
    let mut field = Field { access: binding.access(), ..Field::new(class, ident, ty) };
    field.is_mutable = declaration.keywords.has(Keyword::Mutable);
    if let Some(declarator) = declarator {
        (field.attributes, field.default) = (declarator.attributes, declarator.init);
        field.width = declarator.bit_width.map(|width| bit_width(scope, ty, width)).transpose()?;
    }

    Ok(scope.cx.alloc(field))
}

fn bit_width<'a>(scope: &'a Scope<'a>, ty: Type<'a>, syntax: &'a ast::Expr<'a>) -> Result<u32> {
    let Some(integer) = ty.representation().filter(|integer| !integer.is_float()) else {
        bail!(syntax.span, "a bit-field cannot have the type `{ty}`");
    };
    let width = constant::integer(scope.cx, expr::check(scope, syntax)?)?;
    match u32::try_from(width) {
        Ok(width) if width <= 8 * integer.facts().size => Ok(width),
        _ => bail!(syntax.span, "a bit-field of type `{ty}` cannot have {width} bits"),
    }
}

pub fn check_assertions(definition: &Definition) -> Result<()> {
    definition.assertions.iter().try_for_each(|&entry| match declare::syntax(entry)? {
        Decl::StaticAssert(condition, message) => {
            declare::static_assert(entry.scope, condition, message)
        }
        _ => Ok(()),
    })
}
