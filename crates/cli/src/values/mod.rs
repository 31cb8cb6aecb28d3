//! `PARAM=VALUE`: from text to arguments, buffers and variables, and back.

mod array;
mod binder;
mod generate;
mod literal;
pub(crate) mod number;
mod show;

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
pub use array::Array;
use cuda2wasm_format::{DataType, Variable};
use cuda2wasm_runtime::{Argument, Buffer, Kernel, Slice, find_name};

use self::array::{header_for, innermost};
use self::binder::Binder;
use crate::npy::Header;

/// A kernel's arguments, and the buffers that they point to.
pub struct Bindings {
    kernel: Kernel,
    /// By parameter.
    arguments: Vec<Vec<u8>>,
    arrays: Vec<Array>,
    /// In the order in which they were bound.
    pointers: Vec<Pointer>,
    /// How each variable that was given as an array looked.
    variable_headers: HashMap<String, Header>,
}

/// A pointer that was given a value.
struct Pointer {
    /// A parameter's or variable's name, followed by any fields and indices.
    name: String,
    /// An index into [`Bindings::arrays`], or none for null.
    array: Option<usize>,
    writable: bool,
}

impl Bindings {
    /// Makes the buffers and sets the variables that `values` describe. Each is `PARAM=VALUE`.
    pub fn new(kernel: &Kernel, values: &[String]) -> Result<Self> {
        Binder::new(kernel, values)?.bind_all()
    }

    /// The kernel that they are for.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// What to launch the kernel with.
    pub fn arguments(&self) -> Vec<Argument<'static>> {
        self.arguments.iter().map(|bytes| Argument::bytes(bytes)).collect()
    }

    /// The same, as each parameter's bytes.
    pub fn argument_bytes(&self) -> &[Vec<u8>] {
        &self.arguments
    }

    /// Every buffer.
    pub fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    /// The buffer that a pointer was given. A pointer inside a struct is named `param.field`.
    pub fn array(&self, name: &str) -> Result<&Array> {
        Ok(&self.arrays[self.array_index(name)?])
    }

    /// Like [`array`](Self::array), to change the buffer.
    pub fn array_mut(&mut self, name: &str) -> Result<&mut Array> {
        let index = self.array_index(name)?;
        Ok(&mut self.arrays[index])
    }

    /// Every buffer, and whether the kernel can write it.
    pub(crate) fn buffers_mut(&mut self) -> impl Iterator<Item = (&mut Buffer<u8>, bool)> {
        let pointers = &self.pointers;
        self.arrays.iter_mut().enumerate().map(|(index, array)| {
            let writable = pointers.iter().any(|it| it.writable && it.array == Some(index));
            (&mut array.buffer, writable)
        })
    }

    /// Looks at a buffer or a variable, in place.
    pub fn inspect<R>(
        &self,
        name: &str,
        view: impl FnOnce(&Array<&Slice<u8>>) -> Result<R>,
    ) -> Result<R> {
        self.view(self.find(name)?, view)
    }

    fn view<R>(
        &self,
        named: Named,
        view: impl FnOnce(&Array<&Slice<u8>>) -> Result<R>,
    ) -> Result<R> {
        match named {
            Named::Array(index) => view(&self.arrays[index].view()),
            Named::Variable(index) => {
                let variable = &self.kernel.module().variables()[index];
                let (header, element) = (self.header_of(variable), innermost(&variable.ty).clone());
                let view = |buffer: &mut Slice<u8>| Ok(view(&Array { buffer, element, header }));
                self.kernel.module().with_variable(index, view)?
            }
        }
    }

    /// Fails if [`inspect`](Self::inspect) would not find the name.
    pub(crate) fn check_name(&self, name: &str) -> Result<()> {
        self.find(name).map(drop)
    }

    /// Looks at each buffer and variable that the kernel can write, with its name.
    pub(crate) fn results<R>(
        &self,
        view: impl Fn(&str, &Array<&Slice<u8>>) -> Result<R>,
    ) -> Result<Vec<R>> {
        let buffers = self.pointers.iter().filter(|pointer| pointer.writable);
        let buffers = buffers.filter_map(|it| Some((&it.name, Named::Array(it.array?))));
        let variables = (self.kernel.module().variables().iter().enumerate())
            .filter(|(_, it)| !it.constant && !matches!(it.ty, DataType::Pointer { .. }))
            .map(|(index, variable)| (&variable.name, Named::Variable(index)));
        let all = buffers.chain(variables);
        all.map(|(name, named)| self.view(named, |array| view(name, array))).collect()
    }

    /// A line for each buffer and variable that the kernel can write, with the values at its ends.
    pub fn summary(&self) -> Result<String> {
        Ok(self.results(|name, array| Ok(format!("{name}: {}\n", show::array(array)?)))?.concat())
    }

    fn find(&self, name: &str) -> Result<Named> {
        let variables = self.kernel.module().variables();
        if !self.pointers.iter().any(|pointer| pointer.name == name) {
            let is_param = self.kernel.signature().params.iter().any(|param| param.name == name);
            ensure!(!is_param, "`{name}` is passed by value, and is not a buffer");
        }
        let names = self.pointers.iter().map(|pointer| pointer.name.as_str());
        let names = names.chain(variables.iter().map(|variable| variable.name.as_str()));
        let index = find_name("buffer or variable", name, names)?;
        Ok(match self.pointers.get(index) {
            Some(pointer) => {
                Named::Array(pointer.array.with_context(|| format!("`{name}` is null"))?)
            }
            None => Named::Variable(index - self.pointers.len()),
        })
    }

    fn array_index(&self, name: &str) -> Result<usize> {
        match self.find(name)? {
            Named::Array(index) => Ok(index),
            Named::Variable(_) => bail!("`{name}` is a variable, and not a buffer"),
        }
    }

    fn header_of(&self, variable: &Variable) -> Header {
        match self.variable_headers.get(&variable.name) {
            Some(header) if header.size() == Some(variable.ty.size() as usize) => header.clone(),
            _ => header_for(&variable.ty, &[]),
        }
    }
}

/// An index into the arrays, or into the module's variables.
enum Named {
    Array(usize),
    Variable(usize),
}
