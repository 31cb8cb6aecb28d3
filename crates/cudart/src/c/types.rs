//! Types that C and Rust share.

use std::collections::HashSet;

/// A type with the same layout in C, for which any bits that C can pass are a valid value.
pub(crate) trait CType: Copy {
    /// Its name in C.
    fn spelling() -> String;

    /// Adds its definition, and those that it needs.
    fn define(_: &mut Header) {}

    /// Declares a struct's field.
    fn field(name: &str) -> String {
        format!("{} {name}", Self::spelling())
    }
}

/// C declarations, each after those that it needs.
#[derive(Default)]
pub(crate) struct Header {
    text: String,
    defined: HashSet<&'static str>,
}

impl Header {
    /// Adds a type's definition, unless this header or another has it.
    pub fn define(&mut self, name: &'static str, definition: impl FnOnce(&mut Self) -> String) {
        if self.defined.insert(name) {
            let (guard, definition) = (format!("__CUDA2WASM_{name}"), definition(self));
            self.push(&format!("#ifndef {guard}\n#define {guard}\n{definition}\n#endif"));
        }
    }

    pub fn push(&mut self, lines: &str) {
        self.text.extend([lines, "\n"]);
    }

    pub fn finish(self) -> String {
        let cpp = |line| format!("#ifdef __cplusplus\n{line}\n#endif\n");
        format!("#pragma once\n{}{}{}", cpp("extern \"C\" {"), self.text, cpp("}"))
    }
}

/// C's plain `char`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Char(pub u8);

macro_rules! scalars {
    ($($rust:ty => $c:literal),*) => {$(
        impl CType for $rust {
            fn spelling() -> String {
                $c.into()
            }
        }
    )*};
}

scalars!(() => "void", Char => "char", i32 => "int", u32 => "unsigned", usize => "size_t");
scalars!(i64 => "long long", u64 => "unsigned long long", f32 => "float", f64 => "double");

impl<T: CType, const N: usize> CType for [T; N] {
    fn spelling() -> String {
        Self::field("")
    }

    fn define(header: &mut Header) {
        T::define(header);
    }

    fn field(name: &str) -> String {
        T::field(&format!("{name}[{N}]"))
    }
}

/// Makes a Rust type a C type of the same name, given its definition and the types that this
/// mentions. Without a definition, a written header must have it.
macro_rules! c_alias {
    ($name:ident $(= $definition:expr $(, $needed:ty)*)?) => {
        impl $crate::c::CType for $name {
            fn spelling() -> String {
                stringify!($name).into()
            }

            $(fn define(header: &mut $crate::c::Header) {
                header.define(stringify!($name), |_header| {
                    $(<$needed as $crate::c::CType>::define(_header);)*
                    $definition.into()
                });
            })?
        }
    };
}

/// An enum. In Rust it is a number with named constants, as C may pass any value.
macro_rules! c_enum {
    ($name:ident { $($variant:ident = $value:expr),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub(crate) struct $name(pub i32);

        impl $name {
            $(pub const $variant: Self = Self($value);)*
            pub const ALL: &[(&str, Self)] = &[$((stringify!($variant), Self::$variant)),*];
        }

        $crate::c::c_alias!($name = {
            let variants = Self::ALL.iter().map(|(name, value)| format!("{name} = {}", value.0));
            let variants = variants.collect::<Vec<_>>().join(",\n");
            format!("typedef enum {0} {{\n{variants}\n}} {0};", stringify!($name))
        });
    };
}

/// A struct.
macro_rules! c_struct {
    ($name:ident { $($field:ident: $ty:ty),* $(,)? }) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct $name {
            $(pub $field: $ty),*
        }

        $crate::c::c_alias!($name = {
            let fields = [$(<$ty as $crate::c::CType>::field(
                stringify!($field).trim_start_matches("r#")
            ) + ";\n"),*];
            format!("typedef struct {0} {{\n{1}}} {0};", stringify!($name), fields.concat())
        } $(, $ty)*);
    };
}

/// A pointer to an incomplete struct, which holds a number from a `Registry`.
macro_rules! c_handle {
    ($name:ident = $tag:literal) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub(crate) struct $name(pub usize);

        $crate::c::c_alias!($name = concat!("typedef struct ", $tag, "* ", stringify!($name), ";"));
    };
}

pub(crate) use {c_alias, c_enum, c_handle, c_struct};
