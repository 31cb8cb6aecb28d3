//! Syntax trees to typed trees: what C++ means.
//!
//! Nothing is worked out until something asks. A name's [`Binding`](scope::Binding) becomes an
//! entity when a lookup finds it, a class gets its layout when its size is needed, and a
//! function's body is checked when it is lowered or evaluated. Each answer is kept in a
//! [`Lazy`](context::Lazy) on the entity that it is about.
//!
//! A template's syntax is checked afresh for each instance, in a scope that binds its parameters
//! to their arguments. Only deduction sees types that depend on parameters: it resolves the same
//! syntax with placeholders bound instead, and matches the pattern that results.

mod aggregate;
mod allocation;
mod arithmetic;
mod body;
mod build;
mod builtins;
mod call;
mod cast;
pub mod class;
mod class_arguments;
mod comparison;
pub mod constant;
mod constraints;
pub mod context;
mod conversion;
pub mod declare;
mod deduce;
pub mod display;
pub mod entity;
mod enums;
mod exceptions;
mod expr;
pub mod function;
mod init;
pub mod kernels;
mod lambda;
pub mod layout;
mod local;
mod lookup;
mod member;
mod member_pointers;
mod names;
mod operators;
mod out_of_line;
mod overload;
mod packs;
mod ptx;
mod range_for;
pub mod scope;
mod special;
mod stmt;
mod subobjects;
mod template;
mod thunks;
pub mod tree;
mod type_expr;
pub mod types;
mod user_literals;
pub mod variable;
mod virtuals;

pub use body::body_of;
pub use builtins::variable_names;
