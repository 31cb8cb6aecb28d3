//! The module's functions and globals, each added when it is first mentioned.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::abi;
use cuda2wasm_ir::{
    self as ir, FuncId, Global, GlobalId, GlobalKind, MessageId, Relocation, Span, Symbol,
};
use rustc_hash::FxHashMap;

use super::data_type;
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::sema::constant::{self, Image};
use crate::sema::context::Cx;
use crate::sema::entity::{Entity, Function, Storage, Variable, require_supported};
use crate::sema::scope::Binding;
use crate::sema::tree::Object;
use crate::sema::{declare, function, layout};

/// The most bytes that a module spends on variables which its kernels do not use.
const UNUSED_BYTES: u32 = 16 << 20;

pub struct Symbols<'a> {
    pub cx: Cx<'a>,
    pub module: ir::Module,
    known: FxHashMap<Object<'a>, Symbol>,
    messages: FxHashMap<&'a [u8], MessageId>,
    /// The functions that have an id and no body yet.
    pending: VecDeque<(FuncId, &'a Function<'a>)>,
    /// The function being lowered.
    current: Option<FuncId>,
    /// Which function first mentioned each, and where.
    first_uses: SecondaryMap<FuncId, (Option<FuncId>, Span)>,
}

impl<'a> Symbols<'a> {
    pub fn new(cx: Cx<'a>) -> Self {
        let (module, known, messages, pending, first_uses) = Default::default();
        Self { cx, module, known, messages, pending, current: None, first_uses }
    }

    pub fn next_function(&mut self) -> Option<(FuncId, &'a Function<'a>)> {
        let next = self.pending.pop_front();
        self.current = next.map(|(id, _)| id);
        next
    }

    /// For an error in a bundled header, adds where the user's code led to it.
    pub fn blame_caller(&self, id: FuncId, error: Error) -> Error {
        let uses = std::iter::successors(Some(self.first_uses[id]), |&(user, _)| {
            Some(self.first_uses[user?])
        });
        match uses.map(|(_, span)| span).find(|&span| !self.cx.is_library(span)) {
            Some(span) if self.cx.is_library(error.span()) => {
                error.note(span, "this call leads there")
            }
            _ => error,
        }
    }

    pub fn message(&mut self, text: &'a [u8]) -> MessageId {
        *self
            .messages
            .entry(text)
            .or_insert_with(|| self.module.messages.push(String::from_utf8_lossy(text).into()))
    }

    /// The id of a definition.
    pub fn definition(&mut self, function: &'a Function<'a>, span: Span) -> FuncId {
        if let Some(&Symbol::Function(id)) = self.known.get(&Object::Function(function)) {
            return id;
        }
        let id = self.module.functions.push(ir::Function::default());
        self.known.insert(Object::Function(function), Symbol::Function(id));
        self.pending.push_back((id, function));
        self.first_uses[id] = (self.current, span);
        id
    }

    /// The id of a function that device code uses at `span`.
    pub fn function(&mut self, declared: &'a Function<'a>, span: Span) -> Result<FuncId> {
        require_supported(declared.attributes, span)?;
        if declared.is_kernel() {
            return Err(Error::unsupported(
                span,
                "using a kernel in device code (dynamic parallelism)",
            ));
        }
        if !declared.runs_on_device()
            && !function::definition(declared)?.is_some_and(Function::runs_on_device)
        {
            return Err(function::host_only(declared, span, declared.span));
        }
        Ok(self.definition(function::defined(declared, span)?, span))
    }

    /// The symbol for anything that is not an automatic variable of the function being lowered.
    pub fn object(&mut self, object: Object<'a>, span: Span) -> Result<Symbol> {
        let id = match object {
            Object::Function(function) => {
                return self.function(function, span).map(Symbol::Function);
            }
            _ if let Some(&symbol) = self.known.get(&object) => return Ok(symbol),
            Object::Variable(variable) => self.cx.deeper(span, || self.variable(variable, span))?,
            Object::String(bytes) => self.module.globals.push(Global {
                name: String::new(),
                kind: GlobalKind::Literal,
                size: bytes.len() as u32,
                // Enough for any character type.
                align: 4,
                strides: vec![1],
                init: bytes.to_vec(),
                relocations: Vec::new(),
                host_type: None,
                span,
            }),
        };
        self.known.insert(object, Symbol::Global(id));
        Ok(Symbol::Global(id))
    }

    /// Adds the variables that nothing has mentioned, as far as that can neither fail a build nor
    /// bring in anything else. A whole program's host may read any, such as a function's address.
    pub fn add_unused(&mut self, declarations: &[&'a Binding<'a>], whole_program: bool) {
        let mut room = if whole_program { abi::MEMORY_LIMIT } else { UNUSED_BYTES };
        for &declaration in declarations {
            let Ok(Entity::Variable(variable)) = declare::entity(declaration) else { continue };
            let (object, span) = (Object::Variable(variable), variable.span);
            let Ok(layout) = layout::of(variable.ty, span) else { continue };
            let fits = layout.size <= room && layout.align.max(variable.align) <= abi::ALIGN;
            if !fits || self.known.contains_key(&object) {
                continue;
            }
            match contents(variable, span) {
                Ok((GlobalKind::Device | GlobalKind::Constant, image))
                    if whole_program || image.pointers.is_empty() =>
                {
                    room -= self.object(object, span).map_or(0, |_| layout.size);
                }
                // The next initial value may well take as long.
                Err(error) if error.is_limit() => return,
                _ => {}
            }
        }
    }

    fn variable(&mut self, variable: &'a Variable<'a>, used: Span) -> Result<GlobalId> {
        let (kind, image) = contents(variable, used)?;
        let (ty, span) = (variable.ty, variable.span);
        let layout = match kind {
            GlobalKind::DynamicShared => layout::of_storage(ty, span)?,
            _ => layout::of(ty, span)?,
        };
        match kind {
            GlobalKind::Constant => limits::CONSTANT_BYTES.check(layout.size.into(), span)?,
            GlobalKind::Shared => limits::SHARED_BYTES.check(layout.size.into(), span)?,
            _ => {}
        }
        let is_named = matches!(kind, GlobalKind::Device | GlobalKind::Constant)
            && !variable.home.is_local()
            && !self.cx.is_library(span);
        let id = self.module.globals.push(Global {
            name: variable.to_string(),
            kind,
            size: if kind == GlobalKind::DynamicShared { 0 } else { layout.size },
            align: layout.align.max(variable.align),
            strides: layout::strides(ty, span)?,
            init: image.bytes.to_vec(),
            relocations: Vec::new(),
            host_type: is_named.then(|| data_type::of(ty, span)).transpose()?,
            span,
        });
        // It may point to itself.
        self.known.insert(Object::Variable(variable), Symbol::Global(id));
        for pointer in image.pointers {
            let target = self.object(pointer.target, span)?;
            let global = &mut self.module.globals[id];
            global.init.resize(global.init.len().max(pointer.offset as usize + 8), 0);
            global.relocations.push(Relocation {
                offset: pointer.offset,
                target,
                addend: pointer.addend,
            });
        }
        Ok(id)
    }
}

/// Where a variable that device code uses at `used` lives, and what it starts as.
fn contents<'a>(variable: &'a Variable<'a>, used: Span) -> Result<(GlobalKind, Image<'a>)> {
    let kind = match variable.storage {
        Storage::Shared => return Ok((GlobalKind::Shared, Image::default())),
        Storage::DynamicShared => return Ok((GlobalKind::DynamicShared, Image::default())),
        _ if let Some(&image) = constant::of_variable(variable)? => {
            return Ok((GlobalKind::Literal, image));
        }
        Storage::Device => GlobalKind::Device,
        Storage::Constant => GlobalKind::Constant,
        Storage::Automatic => {
            bail!(used, "`{variable}` belongs to an enclosing function, and is not captured")
        }
        Storage::Host if variable.is_constexpr => {
            return Ok((GlobalKind::Literal, constant::initial_value(variable)?));
        }
        Storage::Host => {
            return Err(Error::new(
                used,
                format!("`{variable}` is a host variable, which device code cannot use"),
            )
            .note(variable.span, "it is declared here")
            .help(
                "make it `constexpr`, `__constant__` or `__device__`, or pass it to the kernel",
            ));
        }
    };
    let image = constant::initial_value(variable).map_err(|error| match error.is_fatal() {
        true => error,
        false => error.note(
            variable.span,
            format_args!("the initial value of `{variable}` must be a constant"),
        ),
    })?;
    Ok((kind, image))
}
