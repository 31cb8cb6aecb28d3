//! Function declarations: their signatures, and which of them is the definition.

use std::cell::Cell;
use std::fmt::Display;

use cuda2wasm_ir::{Order, Span};

use super::build::Build;
use super::context::Lazy;
use super::entity::{
    Class, Entity, Function, Instance, Overload, Parameter, Variable, is_host_only, is_static,
};
use super::out_of_line::{self, Addition};
use super::scope::{Scope, ScopeKind};
use super::subobjects::Placement;
use super::types::{FunctionType, Kind, Quals, Type};
use super::{body, declare, deduce, lookup, packs, template, type_expr};
use crate::error::{Error, Result, bail, recover};
use crate::preprocess::Keyword;
use crate::syntax::ast::{self, Body, Declarator, Id, KeywordSet, Prototype, TypeExpr, TypeKind};

/// The function that `declarator` declares as a member of `home`. Its names are looked up in
/// `outer`, which is `home` or binds template parameters inside it.
pub fn declare<'a>(
    home: &'a Scope<'a>,
    outer: &'a Scope<'a>,
    keywords: KeywordSet,
    declarator: &'a Declarator<'a>,
    instance: Option<&'a Instance<'a>>,
) -> Result<&'a Function<'a>> {
    let (cx, ident) = (home.cx, declarator.name.last.ident);
    let TypeKind::Function(result, prototype) = declarator.ty.kind else {
        bail!(ident.span, "`{}` is not declared as a function here", cx.spell(ident.id));
    };
    let scope =
        outer.for_function(is_host_only(keywords, home)).child(ScopeKind::Function(ident.id));
    let class = home.class().filter(|_| !is_static(keywords, ident.id));
    let this = class.map(|class| bind_this(scope, class, prototype.quals, ident.span));
    let (ty, params) = signature(scope, result, prototype)?;
    Ok(cx.alloc(Function {
        this,
        params,
        keywords,
        attributes: declarator.attributes,
        instance,
        syntax: declarator.body,
        exceptions: prototype.exceptions,
        constraint: prototype.constraint,
        ..blank(home, scope, ident.id, ty, ident.span)
    }))
}

/// A constructor, assignment or destructor that a class has without declaring it.
pub fn implicit<'a>(
    home: &'a Scope<'a>,
    class: &'a Class<'a>,
    id: Id,
    param: Option<Type<'a>>,
) -> &'a Function<'a> {
    let (cx, span) = (home.cx, class.span);
    let scope = home.child(ScopeKind::Function(id));
    let (variadic, quals, reference) = (false, Quals::NONE, None);
    let ty = FunctionType {
        result: Type::VOID,
        params: cx.slice(param.as_slice()),
        variadic,
        quals,
        reference,
    };
    let params = param.map(|ty| unnamed_parameter(scope, ty, span));
    let this = Some(bind_this(scope, class, quals, span));
    cx.alloc(Function {
        this,
        params: cx.slice(params.as_slice()),
        ..blank(home, scope, id, cx.alloc(ty), span)
    })
}

/// A method with the parameters of `model` and no syntax, whose body its maker settles.
pub fn like<'a>(model: &'a Function<'a>, result: Type<'a>) -> &'a Function<'a> {
    let (cx, span, scope) =
        (model.cx(), model.span, model.home.child(ScopeKind::Function(model.id)));
    let params: Vec<_> =
        model.ty.params.iter().map(|&ty| unnamed_parameter(scope, ty, span)).collect();
    let function = cx.alloc(Function {
        this: model.class().map(|class| bind_this(scope, class, model.ty.quals, span)),
        params: cx.slice(&params),
        keywords: KeywordSet::default().with(Keyword::Constexpr),
        syntax: Body::None,
        ..blank(model.home, scope, model.id, cx.alloc(FunctionType { result, ..*model.ty }), span)
    });
    function.definition.settle(Some(function));
    function
}

/// A constructor or destructor as it is for `placement`.
pub fn placed<'a>(
    function: &'a Function<'a>,
    placement: Placement<'a>,
) -> Result<&'a Function<'a>> {
    if placement.is_complete() {
        return Ok(function);
    }
    let (cx, original) = (function.cx(), defined(function, function.span)?);
    if let Body::Unparsed(ast::TokenRange { start, end }) = original.syntax
        && let tokens = &cx.source.tokens[start as usize..end as usize]
        && let Some(word) = tokens.iter().find(|token| token.kind == Keyword::Static.into())
    {
        let what = "`static` in the constructor or destructor of a base that has virtual bases";
        return Err(Error::unsupported(word.span, what));
    }
    let [declared, defined] = [function, original].map(|model| {
        let (definition, body, deduced_result) = Default::default();
        cx.alloc(Function {
            placement: Some(placement),
            definition,
            body,
            deduced_result,
            ..*model
        })
    });
    declared.definition.settle(Some(defined));
    defined.definition.settle(Some(defined));
    Ok(declared)
}

fn unnamed_parameter<'a>(scope: &'a Scope<'a>, ty: Type<'a>, span: Span) -> Parameter<'a> {
    Parameter {
        variable: scope.cx.alloc(Variable::automatic(scope, "", ty, span)),
        default: None,
        restrict: false,
    }
}

fn blank<'a>(
    home: &'a Scope<'a>,
    scope: &'a Scope<'a>,
    id: Id,
    ty: &'a FunctionType<'a>,
    span: Span,
) -> Function<'a> {
    Function {
        id,
        span,
        home,
        scope,
        ty,
        this: None,
        params: &[],
        keywords: KeywordSet::default(),
        attributes: &[],
        instance: None,
        syntax: Body::Default,
        exceptions: ast::Exceptions::Unspecified,
        constraint: None,
        placement: None,
        definition: Lazy::default(),
        body: Lazy::default(),
        deduced_result: Cell::new(None),
    }
}

fn bind_this<'a>(
    scope: &'a Scope<'a>,
    class: &'a Class<'a>,
    quals: Quals,
    span: Span,
) -> &'a Variable<'a> {
    let (cx, build) = (scope.cx, Build::at(scope.cx, span));
    let ty = Type::from(class).qualified(quals).pointer(cx);
    let this = cx.alloc(Variable::automatic(scope, "this", ty, span));
    let id = if class.is_closure() { Id::Closure } else { Id::This };
    scope.bind_everywhere(id, Entity::Value(build.read(build.storage(this))));
    this
}

pub fn type_of<'a>(
    outer: &'a Scope<'a>,
    result: &'a TypeExpr<'a>,
    prototype: &'a Prototype<'a>,
) -> Result<&'a FunctionType<'a>> {
    Ok(signature(outer.child(ScopeKind::Function(Id::Anonymous)), result, prototype)?.0)
}

/// The type of a parameter inside its function: an array or function becomes a pointer.
pub fn parameter_type<'a>(scope: &'a Scope<'a>, param: &ast::Param<'a>) -> Result<Type<'a>> {
    let ty = match param.ty.kind {
        TypeKind::Array(element, _) => type_expr::resolve(scope, element)?.pointer(scope.cx),
        _ => type_expr::resolve(scope, param.ty)?,
    };
    match ty.kind {
        Kind::Void => bail!(param.ident.span, "a parameter cannot have the type `void`"),
        Kind::Array(..) | Kind::Function(_) => Ok(ty.decayed(scope.cx)),
        _ => Ok(ty),
    }
}

/// Declares the parameters in `scope`.
fn signature<'a>(
    scope: &'a Scope<'a>,
    result: &'a TypeExpr<'a>,
    prototype: &'a Prototype<'a>,
) -> Result<(&'a FunctionType<'a>, &'a [Parameter<'a>])> {
    let cx = scope.cx;
    let mut params = Vec::<Parameter>::new();
    for param in prototype.params {
        let (ident, first) = (param.ident, params.len());

        let restrict = matches!(param.ty.kind, TypeKind::Pointer { restrict: true, .. });
        let expansion = packs::scopes(scope, param.pack, ident.span)?;

        for element in expansion.scopes {
            let ty = parameter_type(element, param)?;
            let ty = if expansion.is_open { Kind::Expansion(cx.alloc(ty)).into() } else { ty };
            let variable = cx.alloc(Variable::automatic(scope, cx.spell(ident.id), ty, ident.span));
            params.push(Parameter { variable, default: param.default, restrict });
        }
        if ident.id == Id::Anonymous {
            continue;
        }
        if let Some(older) = scope.named(ident.id).next() {
            return Err(declare::redefined(cx.spell(ident.id), ident.span, older.span()));
        }
        let variables: Vec<_> =
            params[first..].iter().map(|one| Entity::Variable(one.variable)).collect();
        scope.bind(
            ident,
            if param.pack.is_some() { Entity::Pack(cx.slice(&variables)) } else { variables[0] },
        );
    }
    let span = result.span;
    let result = match prototype.trailing {
        Some(trailing) => type_expr::resolve(scope, trailing)?,
        None => type_expr::resolve(scope.parent.unwrap_or(scope), result)?,
    };
    if let Kind::Array(..) | Kind::Function(_) = result.kind {
        bail!(span, "a function cannot return `{result}`");
    }
    let types: Vec<_> = params.iter().map(|param| param.variable.ty.unqualified()).collect();
    let Prototype { variadic, quals, reference, .. } = *prototype;
    let ty = FunctionType { result, params: cx.slice(&types), variadic, quals, reference };
    Ok((cx.alloc(ty), cx.slice(&params)))
}

/// Whether two functions could not be overloads of each other.
pub fn same_parameters<'a>(one: &FunctionType<'a>, other: &FunctionType<'a>) -> bool {
    *one == FunctionType { result: one.result, ..*other }
}

/// The type that a call gives. If that is `auto`, the body says.
pub fn result_type<'a>(function: &'a Function<'a>, span: Span) -> Result<Type<'a>> {
    if !function.ty.result.has_auto() {
        return Ok(function.ty.result);
    }
    let defined = defined(function, span)?;
    if defined.deduced_result.get().is_none() {
        body::body_of(defined)?;
    }
    Ok(defined.deduced_result.get().unwrap_or(Type::VOID))
}

/// The function's type, with any `auto` in its result deduced.
pub fn full_type<'a>(function: &'a Function<'a>, span: Span) -> Result<Type<'a>> {
    let ty = FunctionType { result: result_type(function, span)?, ..*function.ty };
    Ok(Kind::Function(function.cx().alloc(ty)).into())
}

pub fn host_only(name: impl Display, used: Span, declared: Span) -> Error {
    Error::new(used, format!("`{name}` is a host function, which device code cannot call"))
        .note(declared, "it is declared here")
        .help("mark it `__device__`, or `__host__ __device__` to keep it for the host too")
}

/// The definition of a function that is needed at `span`.
pub fn defined<'a>(function: &'a Function<'a>, span: Span) -> Result<&'a Function<'a>> {
    definition(function)?.ok_or_else(|| {
        Error::new(span, format!("`{function}` is declared, but not defined in this file"))
            .note(function.span, "it is declared here")
            .help("`#include` the file that defines it")
            .fatal()
    })
}

fn has_body(function: &Function) -> bool {
    !matches!(function.syntax, Body::None | Body::Pure) || function.intrinsic().is_some()
}

/// The declaration of the same function that has its body.
pub fn definition<'a>(function: &'a Function<'a>) -> Result<Option<&'a Function<'a>>> {
    let cx = function.cx();
    function.definition.get(cx, function, function.span, || {
        // Overloads that differ only in unknown types cannot be told apart.
        if function.has_unknown_types() && function.instance.is_none() && has_body(function) {
            return Ok(Some(function));
        }
        let is_member = function.class().is_some();
        let home = if is_member { function.home } else { function.home.namespace() };
        let mut found = Vec::new();
        for addition in out_of_line::additions(home, function.id)? {
            match added(function, home, &addition) {
                Ok(Some(special)) if addition.is_specialization => return Ok(Some(special)),
                Err(_) if addition.binding.is_host_function() => {}
                other => found.extend(other?),
            }
        }
        if has_body(function) {
            found.push(function);
        }
        let may_be_repeated =
            function.instance.is_none() && function.constraint.is_none() && !function.is_library();
        if !has_body(function) || may_be_repeated {
            let bodies = home
                .named(function.id)
                .filter(|binding| binding.declared.defined || binding.is_library());
            for other in lookup::functions(bodies)? {
                found.extend(
                    redeclaration(function, home, other)?
                        .filter(|&other| other != function && has_body(other)),
                );
            }
        }
        found.order_by_key(|one| (one.is_library(), !one.runs_on_device(), one.span.start));
        found.dedup();
        match *found {
            [first, second, ..]
                if !second.is_library()
                    && !function.has_unknown_types()
                    && second.runs_on_device() == first.runs_on_device() =>
            {
                Err(declare::redefined(function, second.span, first.span))
            }
            _ => Ok(found.first().copied()),
        }
    })
}

/// `other`, or its instance, if that declares the same function.
fn redeclaration<'a>(
    function: &'a Function<'a>,
    home: &'a Scope<'a>,
    other: Overload<'a>,
) -> Result<Option<&'a Function<'a>>> {
    let candidate = match (other, function.instance) {
        _ if other.home() != home => None,
        (Overload::Function(other), None) => Some(other),
        (Overload::Template(other), Some(instance))
            if other.params().len() == instance.args.len()
                && deduce::pattern(other)?.params == deduce::pattern(instance.template)?.params =>
        {
            match recover(template::instantiate(other, instance.args, instance.span))? {
                Some(Entity::Functions([only])) => only.function(),
                _ => None,
            }
        }
        _ => None,
    };
    Ok(candidate.filter(|other| is_same_function(function, other)))
}

fn is_same_function<'a>(one: &Function<'a>, other: &Function<'a>) -> bool {
    let replaces_library =
        one.is_library() != other.is_library() && same_parameters(one.ty, other.ty);
    (one.ty == other.ty || replaces_library)
        && one.constraint.is_some() == other.constraint.is_some()
}

/// Declares the parameters of a `requires` expression in a scope of their own.
pub fn parameter_scope<'a>(
    outer: &'a Scope<'a>,
    prototype: &'a Prototype<'a>,
    span: Span,
) -> Result<&'a Scope<'a>> {
    let scope = outer.child(ScopeKind::Function(Id::Anonymous));
    let void = outer.cx.alloc(TypeExpr { kind: TypeKind::Void, quals: Quals::NONE, span });
    signature(scope, void, prototype).map(|_| scope)
}

/// What `addition` defines, if that is `function`.
fn added<'a>(
    function: &'a Function<'a>,
    home: &'a Scope<'a>,
    addition: &Addition<'a>,
) -> Result<Option<&'a Function<'a>>> {
    let Some(declarator) = addition.declarator.filter(|one| !matches!(one.body, Body::None)) else {
        return Ok(None);
    };
    let scope = match (addition.head, function.instance) {
        (None, None) => addition.scope,
        (Some([]), Some(instance)) => {
            let syntax = addition.name.last.args.unwrap_or_default();
            let names_it = || {
                let given = template::arguments(addition.scope, syntax)?;
                let named =
                    deduce::for_type(instance.template, &given, Some(function.ty), function.span)?;
                Ok(named == function)
            };
            if recover(names_it())? != Some(true) {
                return Ok(None);
            }
            addition.scope
        }
        (Some(params), Some(instance)) if params.len() == instance.args.len() => {
            template::parameter_scope(addition.scope, params, instance.args, Some(instance))
        }
        _ => return Ok(None),
    };
    let keywords = function.keywords.union(addition.declaration.keywords);
    let other = recover(declare(home, scope, keywords, declarator, function.instance))?;
    let other = other.filter(|other| is_same_function(function, other));
    Ok(other.inspect(|other| other.definition.settle(Some(other))))
}
