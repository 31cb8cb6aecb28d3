//! Methods that only pass a call on, for a table of virtual functions or a pointer to a method.

use super::build::Build;
use super::call::Dispatch;
use super::entity::Function;
use super::tree::{ExprKind, Object, Stmt};
use super::types::{Kind, Type};
use super::{function, init, member, virtuals};
use crate::error::Result;

/// How to reach a method from an object that is not quite its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Thunk<'a> {
    pub target: &'a Function<'a>,
    /// The bytes from the object that the caller has to the one that `target` takes.
    pub shift: i64,
    pub dispatch: Dispatch,
    /// What the caller expects, which may point to a base of what `target` gives.
    pub result: Type<'a>,
}

impl<'a> Thunk<'a> {
    /// The function to call, which is the same one for equal thunks.
    pub fn function(self) -> Result<&'a Function<'a>> {
        let (target, cx) = (self.target, self.target.cx());
        let result = function::result_type(target, target.span)?;
        let slot = virtuals::slot_for(target, self.dispatch)?;
        if self.shift == 0 && slot.is_none() && self.result == result {
            return Ok(target);
        }
        if let Some(&known) = cx.thunks.borrow().get(&self) {
            return Ok(known);
        }
        let (b, thunk) = (Build::at(cx, target.span), function::like(target, self.result));
        let this = b.read(b.storage(thunk.this.expect("a thunk is a method")));
        let this = member::shift_pointer(b, this, self.shift.into(), this.ty)?;
        let callee = match slot {
            Some(slot) => virtuals::overrider(b, b.deref(this), slot),
            None => b.object(Object::Function(target), Kind::Function(target.ty).into()),
        };
        let params = thunk.params.iter().map(|param| b.storage(param.variable));
        let passed = params
            .map(|param| if param.ty.is_compound() { b.address(param) } else { b.read(param) });
        let args: Vec<_> = [this].into_iter().chain(passed).collect();
        let mut call = b.prvalue(ExprKind::Call(callee, cx.slice(&args)), result);
        if self.result != result {
            call = init::copy(cx, self.result, b.deref_if_reference(call).into())?;
        }
        thunk.body.settle(cx.slice(&[Stmt::Return(Some(call), b.span)]));
        cx.thunks.borrow_mut().insert(self, thunk);
        Ok(thunk)
    }

    /// The thunk that `function` is, if it is one.
    pub fn of(function: &'a Function<'a>) -> Option<Self> {
        let thunks = function.cx().thunks.borrow();
        thunks.iter().find_map(|(&thunk, &made)| (made == function).then_some(thunk))
    }
}
