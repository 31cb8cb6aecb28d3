//! Overload resolution: which functions can take some arguments, and which takes them best.

use std::cmp::Ordering;
use std::fmt::Display;

use cuda2wasm_ir::Span;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::context::Cx;
use super::conversion::{self, Score};
use super::display::Signature;
use super::entity::{Function, Overload};
use super::expr::Operand;
use super::template::Given;
use super::tree::{Category, Expr};
use super::types::RefKind;
use super::{class, constraints, deduce, function, init};
use crate::error::{Error, Result};
use crate::syntax::ast::Id;

/// The arguments that functions are matched against.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub object: Option<&'a Expr<'a>>,
    pub args: &'a [Operand<'a>],
    /// The template arguments after the function's name.
    pub given: Option<&'a [Given<'a>]>,
    /// Whether a method takes the first argument as its object.
    pub is_operator: bool,
    /// Whether arguments may go through user-defined conversions.
    pub may_be_user: bool,
    /// Whether it is in host code, where a type that is not known is taken to fit.
    pub is_partial: bool,
    pub span: Span,
}

pub struct Viable<'a> {
    pub function: &'a Function<'a>,
    /// For the object, which a static member function ignores, then for each argument whose fit
    /// is known.
    pub scores: SmallVec<[Option<Score<'a>>; 4]>,
    /// In a user-defined conversion, for the step from the function's result to the target.
    pub result: Option<Score<'a>>,
}

pub enum Choice<'a> {
    None,
    One(Viable<'a>),
    Ambiguous(&'a Function<'a>, &'a Function<'a>),
}

/// Why a function cannot take the arguments.
pub enum Rejection<'a> {
    NotTemplate,
    Count(&'a Function<'a>),
    Object(&'a Function<'a>),
    Argument(&'a Function<'a>, usize),
    Deduction(Error),
}

pub type Rejected<'a> = Vec<(Overload<'a>, Rejection<'a>)>;

impl<'a> Call<'a> {
    pub fn new(args: &'a [Operand<'a>], span: Span) -> Self {
        Self {
            object: None,
            args,
            given: None,
            is_operator: false,
            may_be_user: true,
            is_partial: false,
            span,
        }
    }

    /// The call as a method, or else a plain function, sees it.
    pub fn for_callee(self, is_method: bool) -> Self {
        match self.args {
            [Operand::Expr(object), args @ ..] if self.is_operator && is_method => {
                Self { object: Some(object), args, ..self }
            }
            _ => self,
        }
    }
}

pub fn viable<'a>(
    cx: Cx<'a>,
    overload: Overload<'a>,
    call: &Call<'a>,
) -> Result<std::result::Result<Viable<'a>, Rejection<'a>>> {
    let call = call.for_callee(overload.is_method());
    let function = match overload {
        Overload::Function(_) if call.given.is_some() => return Ok(Err(Rejection::NotTemplate)),
        Overload::Function(function) => function,
        Overload::Template(template) => {
            match deduce::for_call(template, call.given.unwrap_or_default(), call.args, call.span) {
                Err(error) if !error.is_fatal() => return Ok(Err(Rejection::Deduction(error))),
                // A host template may name types from headers that were never read.
                Err(error) if overload.is_host_only() => {
                    return Ok(Err(Rejection::Deduction(error)));
                }
                function => function?,
            }
        }
    };
    match function
        .constraint
        .map(|constraint| constraints::require(function.scope, constraint, call.span))
    {
        Some(Err(error)) if error.is_fatal() => return Err(error),
        Some(Err(error)) => return Ok(Err(Rejection::Deduction(error))),
        _ => {}
    }
    let params = function.ty.params;
    if call.args.len() < function.required_params()
        || (call.args.len() > params.len() && !function.ty.variadic)
    {
        return Ok(Err(Rejection::Count(function)));
    }
    let mut scores = SmallVec::new();
    match call.object {
        Some(object) if function.this.is_some() => match object_score(function, object) {
            None => return Ok(Err(Rejection::Object(function))),
            score => scores.push(score),
        },
        Some(_) => scores.push(None),
        None => {}
    }
    for (index, &arg) in call.args.iter().enumerate() {
        let is_unknown = matches!(arg, Operand::Unknown(_))
            || params.get(index).is_some_and(|param| call.is_partial && param.is_dependent());
        if is_unknown {
            scores.push(None);
            continue;
        }
        let score = match params.get(index) {
            Some(&param) => conversion::implicit(
                cx,
                arg,
                param,
                call.may_be_user && may_be_user(function, &call),
            )?,
            None => Some(Score::ellipsis()),
        };
        if score.is_none() {
            return Ok(Err(Rejection::Argument(function, index)));
        }
        scores.push(score);
    }
    Ok(Ok(Viable { function, scores, result: None }))
}

/// A braced list does not become an object only to be copied by its own class's constructor.
fn may_be_user<'a>(function: &Function<'a>, call: &Call<'a>) -> bool {
    !(function.id == Id::Constructor
        && matches!(call.args, [Operand::List([Operand::List(..)], _)])
        && function.ty.params[0].without_reference().class() == function.class())
}

fn object_score<'a>(method: &Function<'a>, object: &Expr<'a>) -> Option<Score<'a>> {
    let referent = object.ty.unqualified().qualified(method.ty.quals);
    let category =
        if object.category == Category::Lvalue { Category::Lvalue } else { Category::Xvalue };
    let binds = method.ty.quals.contains(object.ty.quals)
        && method.ty.reference.is_none_or(|kind| conversion::accepts(kind, referent, category));
    binds.then(|| {
        Score::default().bound(method.ty.reference.unwrap_or(RefKind::Lvalue), method.ty.quals)
    })
}

/// The function that is better than all others for a call with `count` arguments.
pub fn best<'a>(mut viable: Vec<Viable<'a>>, count: usize) -> Result<Choice<'a>> {
    let mut winner = 0;
    for index in 1..viable.len() {
        if !wins(&viable[winner], &viable[index], count)? {
            winner = index;
        }
    }
    for rival in &viable[..winner] {
        if !wins(&viable[winner], rival, count)? {
            return Ok(Choice::Ambiguous(rival.function, viable[winner].function));
        }
    }
    Ok(if viable.is_empty() { Choice::None } else { Choice::One(viable.swap_remove(winner)) })
}

/// Whether `one` is better than `other`, or is the same function.
fn wins<'a>(one: &Viable<'a>, other: &Viable<'a>, count: usize) -> Result<bool> {
    let compare = |(one, other): (&Option<Score<'a>>, &Option<Score<'a>>)| {
        Some(one.as_ref()?.compare(other.as_ref()?))
    };
    let orders = || one.scores.iter().zip(&other.scores).filter_map(compare);
    if orders().any(Ordering::is_ne) {
        return Ok(orders().all(Ordering::is_le));
    }
    if let Some(order) = compare((&one.result, &other.result)).filter(|order| order.is_ne()) {
        return Ok(order.is_lt());
    }
    let (one, other) = (one.function, other.function);
    let is_same_signature = function::same_parameters(one.ty, other.ty);
    if is_same_signature
        && one.runs_on_device() != other.runs_on_device()
        && (one.is_library() != other.is_library()
            || function::definition(one)? == function::definition(other)?)
    {
        return Ok(one.runs_on_device());
    }
    match (one.instance, other.instance) {
        (Some(one), Some(other)) if one.template != other.template => {
            if deduce::is_more_specialized(one.template, other.template, count)? {
                return Ok(true);
            }
            if deduce::is_more_specialized(other.template, one.template, count)? {
                return Ok(false);
            }
        }
        (one, other) if one.is_some() != other.is_some() => return Ok(one.is_none()),
        _ => {}
    }
    if constraints::is_constrained(one) != constraints::is_constrained(other) {
        return Ok(constraints::is_constrained(one));
    }
    Ok(is_same_signature && replaces(one, other)?)
}

/// Of two declarations with one signature, whether `one` can stand for both. A class's own
/// member replaces an inherited one, and the user's own function replaces the library's.
fn replaces<'a>(one: &'a Function<'a>, other: &'a Function<'a>) -> Result<bool> {
    if let Some((class, base)) =
        one.class().zip(other.class()).filter(|(class, base)| class != base)
    {
        return Ok(class::distance(class, base)?.is_some());
    }
    Ok(match (function::definition(one)?, function::definition(other)?) {
        (Some(one), Some(other)) => one == other || (other.is_library() && !one.is_library()),
        (_, other) => other.is_none(),
    })
}

/// The best of `overloads`, and why those that are not viable are not.
pub fn choose<'a>(
    cx: Cx<'a>,
    overloads: &[Overload<'a>],
    call: &Call<'a>,
) -> Result<(Choice<'a>, Rejected<'a>)> {
    let (mut found, mut rejected, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for &overload in overloads.iter().filter(|&&overload| seen.insert(overload)) {
        match viable(cx, overload, call)? {
            Ok(viable) => found.push(viable),
            Err(rejection) => rejected.push((overload, rejection)),
        }
    }
    Ok((best(found, call.args.len())?, rejected))
}

/// The function that a call of `name` means.
pub fn resolve<'a>(
    cx: Cx<'a>,
    name: &dyn Display,
    overloads: &[Overload<'a>],
    call: &Call<'a>,
) -> Result<&'a Function<'a>> {
    let mut rejected = match choose(cx, overloads, call)? {
        (Choice::One(viable), _) => return Ok(viable.function),
        (Choice::Ambiguous(one, other), _) => return Err(ambiguous(call.span, one, other)),
        (Choice::None, rejected) => rejected,
    };
    let is_implicit = |overload: &Overload| overload.function().is_some_and(Function::is_defaulted);
    if rejected.iter().any(|(overload, _)| !is_implicit(overload)) {
        rejected.retain(|(overload, _)| !is_implicit(overload));
    }
    if let [(only, _)] = *rejected {
        let error = explain(cx, rejected.remove(0).1, &call.for_callee(only.is_method()));
        return Err(error.note(only.span(), format_args!("`{name}` is declared here")));
    }
    let types: Vec<_> = call.args.iter().map(|arg| arg.to_string().replace('`', "")).collect();
    let error =
        Error::new(call.span, format!("no `{name}` takes the arguments `({})`", types.join(", ")));
    Err(with_candidates(cx, error, rejected, call))
}

/// Adds a note for each of the first few functions that cannot take `call`.
pub fn with_candidates<'a>(
    cx: Cx<'a>,
    error: Error,
    rejected: Rejected<'a>,
    call: &Call<'a>,
) -> Error {
    rejected.into_iter().rev().take(MAX_CANDIDATES).fold(error, |error, (overload, rejection)| {
        let reason = explain(cx, rejection, &call.for_callee(overload.is_method()));
        error.note(overload.span(), format_args!("not this one: {}", reason.message()))
    })
}

/// The most functions that an error lists.
const MAX_CANDIDATES: usize = 4;

pub fn ambiguous(span: Span, one: &Function, other: &Function) -> Error {
    if constraints::is_constrained(one) && constraints::is_constrained(other) {
        return Error::unsupported(
            span,
            "choosing between overloads by whose constraint is stricter",
        );
    }
    Error::new(
        span,
        format!("this is ambiguous: it could mean `{}` or `{}`", Signature(one), Signature(other)),
    )
    .note(one.span, "one is declared here")
    .note(other.span, "the other is declared here")
    .help("cast the arguments to the types of the one that you mean")
}

fn explain<'a>(cx: Cx<'a>, rejection: Rejection<'a>, call: &Call<'a>) -> Error {
    match rejection {
        Rejection::Deduction(error) => error,
        Rejection::NotTemplate => Error::new(call.span, "this function is not a template"),
        Rejection::Count(function) | Rejection::Argument(function, _)
            if function.has_unknown_types() =>
        {
            function::host_only(function, call.span, function.span)
        }
        Rejection::Count(function) => {
            let (least, most, given) =
                (function.required_params(), function.params.len(), call.args.len());
            let (bound, count) = match (least == most && !function.ty.variadic, given < least) {
                (true, _) => ("", most),
                (_, true) => ("at least ", least),
                (_, false) => ("at most ", most),
            };
            let plural = if count == 1 { "" } else { "s" };
            Error::new(
                call.span,
                format!("`{function}` takes {bound}{count} argument{plural}, and is given {given}"),
            )
        }
        Rejection::Object(function) => {
            let object = call.object.map(|object| format!(" `{}`", object.ty)).unwrap_or_default();
            Error::new(call.span, format!("`{function}` cannot be called on this{object}")).help(
                "a method needs `const` after its parameters to be called on a `const` object",
            )
        }
        Rejection::Argument(function, index) => {
            let (arg, param) = (call.args[index], function.ty.params[index]);
            init::copy(cx, param, arg).err().unwrap_or_else(|| init::no_conversion(arg, param))
        }
    }
}
