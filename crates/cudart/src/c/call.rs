//! From a Rust function to a C function and its declaration.

use std::mem;

use super::{CType, Header};
use crate::context::Context;
use crate::error::cudaError;

/// What a library's calls return. It converts from the error of a device that is unusable.
pub(crate) trait Status: CType + From<cudaError> {
    const SUCCESS: Self;

    /// Called with each failure on its way to the program.
    fn returned(self) {}
}

/// A function that a program can call.
pub(crate) struct Call {
    pub name: &'static str,
    pub address: usize,
    /// Defines the types, and spells the result's and then each parameter's.
    types: fn(&mut Header) -> Vec<String>,
    /// The last parameters' default arguments in C++.
    defaults: &'static [&'static str],
}

impl Call {
    pub fn new<F: Function<Form>, Form>(
        name: &'static str,
        _: F,
        defaults: &'static [&'static str],
    ) -> Self {
        Self { name, address: F::address(), types: F::types, defaults }
    }

    pub fn declare(&self, header: &mut Header) {
        let mut parameters = (self.types)(header);
        let result = parameters.remove(0);
        for (parameter, default) in parameters.iter_mut().rev().zip(self.defaults.iter().rev()) {
            *parameter += &format!(" __CUDA2WASM_DEFAULT({default})");
        }
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        header.push(&format!("{result} {}({parameters});", self.name));
    }
}

/// Defines `CALLS`, a list of functions for a [`Library`](super::Library). Each row is `function`
/// or `c_name = function`, and may end in the default arguments of the last parameters.
///
/// A function is `fn(&Context, ...) -> Result<(), impl Status>`, or else takes and returns only C
/// types, and then runs whatever state the device is in.
macro_rules! calls {
    ($($name:ident $(= $function:path)? $([$($default:expr),*])?),* $(,)?) => {
        pub(crate) const CALLS: fn() -> Vec<$crate::c::Call> = || vec![$($crate::c::Call::new(
            stringify!($name),
            $crate::c::calls!(@first $($function,)? $name,),
            &[$($(stringify!($default)),*)?],
        )),*];
    };
    (@first $first:path, $($rest:tt)*) => {
        $first
    };
}

pub(crate) use calls;

/// A function item that C can be given. `Form` only keeps the implementations apart.
pub(crate) trait Function<Form>: Copy {
    fn address() -> usize;
    fn types(header: &mut Header) -> Vec<String>;
}

/// The one value of a function item's type.
fn item<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a call must be a function, and not a pointer to one") };
    // SAFETY: it has no bytes, and `Call::new` was shown a value of it.
    unsafe { mem::zeroed() }
}

fn spelled<T: CType>(header: &mut Header) -> String {
    T::define(header);
    T::spelling()
}

fn on_device<S: Status>(call: impl FnOnce(&Context) -> Result<(), S>) -> S {
    let outcome = Context::usable().map_err(S::from).and_then(call);
    outcome.inspect_err(|failure| failure.returned()).err().unwrap_or(S::SUCCESS)
}

macro_rules! functions {
    () => {
        functions!(@one);
    };
    ($first:ident $($rest:ident)*) => {
        functions!(@one $first $($rest)*);
        functions!($($rest)*);
    };
    (@one $($A:ident)*) => {
        impl<F, S: Status, $($A: CType),*> Function<(Context, S, ($($A,)*))> for F
        where
            F: Copy + Fn(&Context, $($A),*) -> Result<(), S>,
        {
            fn address() -> usize {
                extern "C" fn entry<F, S: Status, $($A),*>($($A: $A),*) -> S
                where
                    F: Copy + Fn(&Context, $($A),*) -> Result<(), S>,
                {
                    on_device(|context| item::<F>()(context, $($A),*))
                }
                entry::<F, S, $($A),*> as *const () as usize
            }

            fn types(header: &mut Header) -> Vec<String> {
                vec![spelled::<S>(header), $(spelled::<$A>(header)),*]
            }
        }

        impl<F, R: CType, $($A: CType),*> Function<(R, ($($A,)*))> for F
        where
            F: Copy + Fn($($A),*) -> R,
        {
            fn address() -> usize {
                extern "C" fn entry<F: Copy + Fn($($A),*) -> R, R, $($A),*>($($A: $A),*) -> R {
                    item::<F>()($($A),*)
                }
                entry::<F, R, $($A),*> as *const () as usize
            }

            fn types(header: &mut Header) -> Vec<String> {
                vec![spelled::<R>(header), $(spelled::<$A>(header)),*]
            }
        }
    };
}

functions!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 C0 C1 C2 C3);
