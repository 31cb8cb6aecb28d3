//! The text form of a module: `Display` prints it and `FromStr` parses it.
//!
//! ```
//! let module: cuda2wasm_ir::Module = r#"
//!     global0 "tile" shared size 1024 align 4
//!     kernel "sum" fn0 ("out": *f32 restrict, "n": i32)
//!
//!     fn0 "sum" (out: ptr, n: i32) {
//!       total: f32 = loop 0, 0.0f32 (i: i32, partial: f32) {
//!         done: bool = sle n, i
//!         break_if done, partial
//!         tile: ptr = addr.global0
//!         offset: i32 = shl i, 2
//!         at: ptr = ptr_add tile, offset
//!         x: f32 = load.f32.shared at
//!         more: f32 = fadd partial, x
//!         next: i32 = add i, 1
//!         yield next, more
//!       }
//!       store.f32 out, total  // A comment.
//!     }"#
//! .parse()
//! .unwrap();
//! assert!(module.to_string().contains("load.f32.shared"));
//! ```
//!
//! - A value has any name. It prints under its own number, or with `{:#}` under its place in the
//!   text, so that equal code prints alike.
//! - A constant is written where it is used: `true`, `7` (an `i32`), `7i64`, `0ptr`, `0.5f32`, or
//!   by its bits, as in `0x7fc00000f32`.
//! - A function's slots come first in its body: `slot0 "name" size 16 align 4`.
//! - Without its list, a kernel's parameters follow from those of its function.
//! - Spans are left out.

mod data_type;
mod op;
mod parse;
mod print;
mod tokens;

pub use tokens::ParseError;

use crate::GlobalKind;

const GLOBAL_KINDS: [(GlobalKind, &str); 5] = [
    (GlobalKind::Device, "device"),
    (GlobalKind::Constant, "constant"),
    (GlobalKind::Literal, "literal"),
    (GlobalKind::Shared, "shared"),
    (GlobalKind::DynamicShared, "dynamic_shared"),
];

/// The name that a table gives to `item`.
fn name_in<T: PartialEq>(table: &[(T, &'static str)], item: &T) -> Option<&'static str> {
    table.iter().find(|row| row.0 == *item).map(|row| row.1)
}

/// The item that a table calls `name`.
fn named_in<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|row| row.1 == name).map(|row| row.0)
}

/// The entity that a word such as `slot3` names.
fn entity<E: cranelift_entity::EntityRef>(word: &str, prefix: &str) -> Option<E> {
    Some(E::new(
        word.strip_prefix(prefix)?.parse().ok().filter(|&index| index < u32::MAX as usize)?,
    ))
}

/// Text between quotes, as [`tokens::Tokens::string`] reads it.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
