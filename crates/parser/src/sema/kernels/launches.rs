//! Finds the instances of kernel templates that host code uses.
//!
//! Host code is read as far as it can be without the host's headers. What cannot be understood is
//! passed over, and an instance is taken only if what is understood decides it. Calls are followed
//! into the host's own templates, whose arguments are found in the same way.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::host_calls;
use crate::error::Result;
use crate::preprocess::TokenKind;
use crate::sema::entity::{Entity, Function, Overload};
use crate::sema::expr::Operand;
use crate::sema::names::{self, Names};
use crate::sema::scope::{Binding, Scope, ScopeKind};
use crate::sema::types::{Arg, Type};
use crate::sema::{class, constant, declare, expr, function, local, packs, template};
use crate::syntax::ast::{
    Body, Decl, Declaration, Declarator, Expr, ExprKind, Head, Id, Init, New, Stmt, StmtKind,
    TypeKind,
};
use crate::syntax::index::Role;
use crate::syntax::{self};

/// The most host functions that are read. Templates can call one another without end.
const MAX_FUNCTIONS: usize = 4096;

/// An instance that host code uses.
#[derive(Clone, Copy)]
pub struct Launched<'a> {
    pub kernel: &'a Function<'a>,
    /// Whether its arguments are deduced or come through a template, and so are not written out.
    pub is_inferred: bool,
}

/// The instances of the kernel `templates` that the host's `declarations` lead to.
pub fn instances<'a>(
    declarations: &[&'a Binding<'a>],
    templates: &FxHashSet<Id>,
) -> Vec<Launched<'a>> {
    let (pending, seen, found) = Default::default();
    let mut reader = Reader { templates, pending, seen, found };
    for binding in leading_to(declarations, templates) {
        reader.declaration(binding).ok();
        while let Some(function) = reader.pending.pop_front() {
            reader.body(function).ok();
        }
    }
    reader.found
}

/// The declarations that name one of `templates`, or a template, type or variable that does.
fn leading_to<'a>(
    declarations: &[&'a Binding<'a>],
    templates: &FxHashSet<Id>,
) -> Vec<&'a Binding<'a>> {
    let own: Vec<_> = declarations.iter().copied().filter(|one| !one.is_library()).collect();
    let tokens = |binding: &Binding| binding.entry.map(|entry| entry.item.tokens);
    let items: Vec<_> = own.chunk_by(|one, other| tokens(one) == tokens(other)).collect();
    let mut mentions = FxHashMap::<Id, Vec<usize>>::default();
    for (index, item) in items.iter().enumerate() {
        for pos in tokens(item[0]).into_iter().flat_map(|range| range.start..range.end) {
            if let TokenKind::Ident(name) = item[0].scope.cx.source.tokens[pos as usize].kind {
                mentions.entry(Id::Plain(name)).or_default().push(index);
            }
        }
    }
    let (mut names, mut leads) = (Vec::from_iter(templates.clone()), vec![false; items.len()]);
    while let Some(name) = names.pop() {
        for index in mentions.remove(&name).unwrap_or_default() {
            if std::mem::replace(&mut leads[index], true) {
                continue;
            }
            // A plain function is read whether or not anything calls it.
            for one in
                items[index].iter().filter(|it| it.is_template() || it.role() != Role::Function)
            {
                names
                    .extend([one.declared.id].into_iter().chain(one.declared.owner.map(Id::Plain)));
            }
        }
    }
    let chosen = items.into_iter().zip(leads).filter(|&(_, leads)| leads);
    chosen.flat_map(|(item, _)| item).copied().collect()
}

struct Reader<'t, 'a> {
    templates: &'t FxHashSet<Id>,
    /// The host functions whose bodies are yet to be read.
    pending: VecDeque<&'a Function<'a>>,
    seen: FxHashSet<&'a Function<'a>>,
    found: Vec<Launched<'a>>,
}

impl<'a> Reader<'_, 'a> {
    /// Reads the code that a declaration makes the host's compiler generate.
    fn declaration(&mut self, binding: &'a Binding<'a>) -> Result<()> {
        let (scope, declared) = (binding.scope, binding.declared);
        let (declaration, declarator) = declare::parts(binding)?;
        match (binding.role(), declarator) {
            // A launch may be spelled out in full where nothing else is known.
            (Role::Function, Some(declarator)) if binding.is_template() => {
                let outer =
                    declaration.templates.iter().copied().fold(scope, template::pattern_scope);
                self.visit(function::declare(
                    scope,
                    outer,
                    declaration.keywords,
                    declarator,
                    None,
                )?);
            }
            _ if binding.is_template() => {}
            (Role::Function, _) => {
                super::declared_function(binding)?.into_iter().for_each(|one| self.visit(one))
            }
            (Role::Variable, Some(declarator)) => self.initializer(scope, declarator.init),
            (Role::Tag, _) if let Some(spec) = class::class_spec(declaration) => {
                let entity = match declared.specialized {
                    _ if !declared.defined && !super::is_instantiation(binding)
                        || super::is_extern_template(binding) =>
                    {
                        return Ok(());
                    }
                    true => names::entity(scope, spec.name)?,
                    false => declare::entity(binding)?,
                };
                let Entity::Type(ty) = entity else { return Ok(()) };
                let definition = ty.class().map(class::definition).transpose()?.flatten();
                for member in definition.map_or(&[][..], |definition| definition.members) {
                    scope.cx.deeper(spec.name.span, || self.declaration(member)).ok();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Queues a host function's definition to be read.
    fn visit(&mut self, function: &'a Function<'a>) {
        if !function.is_kernel() && self.seen.len() < MAX_FUNCTIONS && self.seen.insert(function) {
            self.pending.push_back(function);
        }
    }

    /// Takes a function that is used, if only a use makes it exist.
    fn follow(&mut self, callee: &'a Function<'a>, is_inferred: bool) {
        let is_for_host = !callee.is_library() || Overload::Function(callee).is_host_only();
        let definition =
            callee.scope.instance.filter(|_| is_for_host).map(|_| function::definition(callee));
        match definition {
            Some(Ok(Some(kernel))) if kernel.is_kernel() && self.templates.contains(&kernel.id) => {
                self.found.push(Launched { kernel, is_inferred })
            }
            Some(Ok(Some(function))) => self.visit(function),
            _ => {}
        }
    }

    fn body(&mut self, function: &'a Function<'a>) -> Result<()> {
        let (cx, scope) = (function.cx(), function.scope);
        let body = match function.syntax {
            Body::Unparsed(tokens) => syntax::host_body(cx.source, tokens, &Names(scope))?,
            Body::Parsed(body) => body,
            _ => return Ok(()),
        };
        cx.nodes.set(0);
        cx.within(scope.instance, || {
            self.block(scope, body.statements);
            Ok(())
        })
    }

    fn block(&mut self, outer: &'a Scope<'a>, statements: &'a [Stmt<'a>]) {
        let scope = outer.child(ScopeKind::Block);
        statements.iter().for_each(|statement| self.statement(scope, statement));
    }

    fn statement(&mut self, scope: &'a Scope<'a>, statement: &'a Stmt<'a>) {
        match statement.kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => self.expression(scope, value),
            StmtKind::Decl(Decl::Simple(declaration)) => self.variables(scope, declaration),
            StmtKind::Decl(Decl::StaticAssert(..)) => {}
            StmtKind::Decl(other) => drop(local::declare(scope, other)),
            StmtKind::Block(inner) => self.block(scope, inner),
            StmtKind::If { head, constant, then, otherwise } => {
                let scope = self.head(scope, head);
                let holds = |condition| {
                    Ok(constant::number(scope.cx, expr::condition(scope, condition)?)?.bits() != 0)
                };
                let taken: Option<Result<bool>> = head.condition.filter(|_| constant).map(holds);
                let branches = match taken {
                    None => [Some(then), otherwise],
                    Some(Ok(true)) => [Some(then), None],
                    Some(Ok(false)) => [None, otherwise],
                    Some(Err(_)) => [None, None],
                };
                branches.into_iter().flatten().for_each(|branch| self.statement(scope, branch));
            }
            StmtKind::Switch(head, body) | StmtKind::For { head, body, .. } => {
                let scope = self.head(scope, head);
                self.statement(scope, body);
            }
            StmtKind::RangeFor { variable, body, .. } => {
                let scope = scope.child(ScopeKind::Block);
                self.variables(scope, variable);
                self.statement(scope, body);
            }
            StmtKind::DoWhile(body, _) => self.statement(scope, body),
            _ => {}
        }
    }

    /// Reads what is in a statement's parentheses, and gives the scope of what they declare.
    fn head(&mut self, outer: &'a Scope<'a>, head: Head<'a>) -> &'a Scope<'a> {
        let scope = outer.child(ScopeKind::Block);
        head.init.inspect(|init| self.statement(scope, init));
        head.variable.inspect(|variable| self.variables(scope, variable));
        head.condition.inspect(|condition| self.expression(scope, condition));
        scope
    }

    /// Declares each name apart from the others, with a type if that can be known.
    fn variables(&mut self, scope: &'a Scope<'a>, declaration: &'a Declaration<'a>) {
        if declaration.declarators.is_empty() {
            local::declare(scope, Decl::Simple(declaration)).ok();
        }
        for declarator in declaration.declarators {
            let declarators = std::slice::from_ref(declarator);
            let alone = scope.cx.alloc(Declaration { declarators, ..*declaration });
            match (declaration.base.kind, declarator.init) {
                (TypeKind::Auto, Init::Copy(value))
                    if let Operand::Expr(value) = host_calls::operand(scope, value) =>
                {
                    local::declare_as(scope, alone, value).ok()
                }
                _ => local::declare(scope, Decl::Simple(alone)).ok(),
            };
            self.initializer(scope, declarator.init);
            if let Ok(Some(constructor)) =
                host_calls::constructor(scope, declarator.ty, declarator.init)
            {
                self.follow(constructor, true);
            }
        }
    }

    fn initializer(&mut self, scope: &'a Scope<'a>, init: Init<'a>) {
        init.values().iter().for_each(|value| self.expression(scope, value));
    }

    fn expression(&mut self, scope: &'a Scope<'a>, syntax: &'a Expr<'a>) {
        scope.cx.deeper(syntax.span, || self.parts(scope, syntax)).ok();
    }

    fn parts(&mut self, scope: &'a Scope<'a>, syntax: &'a Expr<'a>) -> Result<()> {
        match syntax.kind {
            ExprKind::Name(_) => self.mention(scope, syntax, None)?,
            ExprKind::Call(callee, args) | ExprKind::Launch(callee, args) => {
                if !matches!(callee.kind, ExprKind::Name(_)) {
                    self.expression(scope, callee);
                }
                self.initializer(scope, Init::Direct(args));
                match host_calls::callee(scope, callee, args) {
                    Ok(Some(function)) => {
                        let written = if let ExprKind::Name(name) = callee.kind {
                            name.last.args
                        } else {
                            None
                        };
                        let is_whole =
                            written.zip(function.instance).is_some_and(|(written, instance)| {
                                written.len() >= Arg::flatten(instance.args).len()
                            });
                        self.follow(function, !is_whole || scope.instance.is_some());
                    }
                    _ => self.mention(scope, callee, Some(args))?,
                }
            }
            ExprKind::Construct(ty, init) | ExprKind::New(&New { ty, init, .. }) => {
                self.initializer(scope, init);
                host_calls::constructor(scope, ty, init)?.inspect(|one| self.follow(one, true));
            }
            // A generic lambda is read where it is called.
            ExprKind::Lambda(lambda) if lambda.call.templates.is_empty() => {
                if let [Declarator { ty, body: Body::Parsed(body), .. }] = lambda.call.declarators
                    && let TypeKind::Function(_, prototype) = ty.kind
                {
                    self.block(
                        function::parameter_scope(scope, prototype, ty.span)?,
                        body.statements,
                    );
                }
            }
            ExprKind::Expansion(pattern, names) => {
                for element in packs::expand(scope, names, syntax.span)?.scopes {
                    self.expression(element, pattern);
                }
            }
            ExprKind::Fold(fold) => {
                for (side, names) in fold.left.into_iter().chain(fold.right) {
                    self.expression(
                        scope,
                        scope.cx.alloc(Expr { kind: ExprKind::Expansion(side, names), ..*side }),
                    );
                }
            }
            ExprKind::Statements(statements) => self.block(scope, statements),
            ExprKind::List(elements) => self.initializer(scope, Init::Direct(elements)),
            ExprKind::Paren(inner)
            | ExprKind::Prefix(_, inner)
            | ExprKind::Cast(_, _, inner)
            | ExprKind::Designated(_, inner)
            | ExprKind::Member { object: inner, .. } => self.expression(scope, inner),
            ExprKind::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|side| self.expression(scope, side))
            }
            ExprKind::Conditional(first, then, otherwise) => {
                [Some(first), then, Some(otherwise)]
                    .into_iter()
                    .flatten()
                    .for_each(|one| self.expression(scope, one));
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the kernels that `syntax` names with all their arguments, and that could take `args`.
    fn mention(
        &mut self,
        scope: &'a Scope<'a>,
        syntax: &Expr<'a>,
        args: Option<&[Expr]>,
    ) -> Result<()> {
        if let ExprKind::Name(name) = syntax.kind
            && self.templates.contains(&name.last.ident.id)
            && let Entity::Functions(overloads) = names::entity(scope, name)?
        {
            let is_pack = |arg: &Expr| matches!(arg.kind, ExprKind::Expansion(..));
            let count = args.filter(|args| !args.iter().any(is_pack)).map(<[Expr]>::len);
            let candidates = expr::overload_set(scope, overloads, name)?.candidates(Type::VOID)?;
            for kernel in candidates {
                let may_deduce_more = || {
                    kernel.instance.is_some_and(|it| {
                        it.template
                            .prototype()
                            .is_some_and(|it| it.params.iter().any(|param| param.pack.is_some()))
                    })
                };
                if count.map_or_else(|| !may_deduce_more(), |count| count <= kernel.params.len()) {
                    self.follow(kernel, args.is_none() || scope.instance.is_some());
                }
            }
        }
        Ok(())
    }
}
