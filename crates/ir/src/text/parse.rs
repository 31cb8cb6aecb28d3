//! Parses modules. What is parsed may still fail to verify.

use std::str::FromStr;

use cuda2wasm_format::{DataType, Param, Scalar};
use rustc_hash::FxHashMap;

use super::op::{parse_const, parse_op};
use super::tokens::{ParseError, Result, Tokens, list};
use super::{GLOBAL_KINDS, data_type, entity, named_in};
use crate::{
    Block, Builder, Function, Global, Inlining, Inst, Kernel, Module, Op, Relocation, SlotData,
    Span, Symbol, Type, Value,
};

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self> {
        let tokens = &mut Tokens::new(text);
        let mut module = Module::default();
        loop {
            tokens.skip_lines();
            if tokens.eat("kernel") {
                module.kernels.push(parse_kernel(tokens)?);
            } else if tokens.eat(&module.messages.next_key().to_string()) {
                module.messages.push(tokens.string()?);
            } else if tokens.eat(&module.globals.next_key().to_string()) {
                module.globals.push(parse_global(tokens)?);
            } else if tokens.eat(&module.functions.next_key().to_string()) {
                module.functions.push(parse_function(tokens)?);
            } else if tokens.peek().is_empty() {
                break;
            } else {
                return Err(tokens.error("a kernel, or the next message, global or function"));
            }
        }
        for kernel in &mut module.kernels {
            if let (Some(function), []) = (module.functions.get(kernel.function), &*kernel.params) {
                kernel.params = implied_params(function);
                kernel.restrict = vec![false; kernel.params.len()];
            }
            let mut end = 0u32;
            for param in &mut kernel.params {
                param.offset = end.next_multiple_of(param.ty.align().max(1));
                end = param.offset + param.ty.size();
            }
        }
        Ok(module)
    }
}

fn implied_params(function: &Function) -> Vec<Param> {
    let param = |(index, &value): (usize, &Value)| {
        let ty = match function.types[value] {
            Type::Bool | Type::I32 => DataType::Scalar(Scalar::I32),
            Type::I64 => DataType::Scalar(Scalar::I64),
            Type::F32 => DataType::Scalar(Scalar::F32),
            Type::F64 => DataType::Scalar(Scalar::F64),
            Type::Ptr => {
                let pointee = DataType::Opaque("void".into()).into();
                DataType::Pointer { pointee, constant: false }
            }
        };
        Param { name: format!("arg{index}"), offset: 0, ty }
    };
    function.body.params.iter().enumerate().map(param).collect()
}

fn parse_kernel(tokens: &mut Tokens) -> Result<Kernel> {
    let name = tokens.string()?;
    let function = tokens.read("a function", |word| entity(word, "fn"))?;
    let mut params = Vec::new();
    if tokens.eat("(") {
        params = list(tokens, |tokens| {
            let name = tokens.string()?;
            tokens.expect(":")?;
            Ok((Param { name, offset: 0, ty: data_type::parse(tokens)? }, tokens.eat("restrict")))
        })?;
        tokens.expect(")")?;
    }
    let (params, restrict) = params.into_iter().unzip();
    let max_threads = tokens.eat("max_threads").then(|| tokens.parse("a number")).transpose()?;
    Ok(Kernel { name, function, params, restrict, max_threads })
}

fn parse_global(tokens: &mut Tokens) -> Result<Global> {
    let name = tokens.string()?;
    let kind = tokens.read("a kind of global", |word| named_in(&GLOBAL_KINDS, word))?;
    let (size, align) = (tokens.field("size")?, tokens.field("align")?);
    let bytes = |hex: &str| {
        let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
        (0..hex.len()).step_by(2).map(byte).collect()
    };
    let init = if tokens.eat("init") { tokens.read("hex bytes", bytes)? } else { Vec::new() };
    let symbol = |word| {
        (entity(word, "global").map(Symbol::Global)).or(entity(word, "fn").map(Symbol::Function))
    };
    let mut relocations = Vec::new();
    while tokens.eat("relocation") {
        relocations.push(Relocation {
            offset: tokens.parse("an offset")?,
            target: tokens.read("a global or function", symbol)?,
            addend: tokens.parse("an addend")?,
        });
    }
    let host_type = tokens.eat("host").then(|| data_type::parse(tokens)).transpose()?;
    let (strides, span) = Default::default();
    Ok(Global { name, kind, size, align, strides, init, relocations, host_type, span })
}

fn parse_function(tokens: &mut Tokens) -> Result<Function> {
    let function = Function {
        name: tokens.string()?,
        library: tokens.eat("library"),
        inlining: if tokens.eat("noinline") { Inlining::Avoid } else { Inlining::Default },
        ..Function::default()
    };
    let mut parser = FunctionParser { tokens, function, names: FxHashMap::default() };
    let body = parser.block()?;
    Ok(Function { body, ..parser.function })
}

struct FunctionParser<'a, 't> {
    tokens: &'t mut Tokens<'a>,
    function: Function,
    names: FxHashMap<&'a str, Value>,
}

impl<'a> AsMut<Tokens<'a>> for FunctionParser<'a, '_> {
    fn as_mut(&mut self) -> &mut Tokens<'a> {
        self.tokens
    }
}

impl FunctionParser<'_, '_> {
    fn block(&mut self) -> Result<Block> {
        let mut block = Block::default();
        if self.tokens.eat("(") {
            block.params = list(self, Self::definition)?;
            self.tokens.expect(")")?;
        }
        self.tokens.expect("{")?;
        loop {
            self.tokens.skip_lines();
            if self.tokens.eat("}") {
                return Ok(block);
            } else if self.tokens.eat("yield") {
                block.yields = self.uses(&mut block.insts)?;
            } else if self.tokens.eat(&self.function.slots.next_key().to_string()) {
                self.function.slots.push(SlotData {
                    name: self.tokens.string()?,
                    size: self.tokens.field("size")?,
                    align: self.tokens.field("align")?,
                    ..SlotData::default()
                });
            } else {
                self.inst(&mut block.insts)?;
            }
        }
    }

    fn inst(&mut self, insts: &mut Vec<Inst>) -> Result<()> {
        let mut results = Vec::new();
        if self.tokens.is_second(":") {
            results = list(self, Self::definition)?;
            self.tokens.expect("=")?;
        }
        let op = self.tokens.read("an operation", parse_op)?;
        let mut inst = Inst::new(op, &self.uses(insts)?, &results, Span::default());
        if matches!(op, Op::If | Op::Loop) {
            inst.blocks.push(self.block()?);
        }
        if op == Op::If {
            let otherwise = self.tokens.eat("else").then(|| self.block()).transpose()?;
            inst.blocks.push(otherwise.unwrap_or_default());
        }
        insts.push(inst);
        Ok(())
    }

    fn definition(&mut self) -> Result<Value> {
        let name =
            self.tokens.read("a name", |word| parse_const(word).is_none().then_some(word))?;
        self.tokens.expect(":")?;
        let value = self.function.types.push(self.tokens.parse("a type")?);
        self.names.insert(name, value);
        Ok(value)
    }

    /// Appends an instruction to `insts` for each constant among the values.
    fn uses(&mut self, insts: &mut Vec<Inst>) -> Result<Vec<Value>> {
        list(self, |Self { tokens, function, names }| {
            let mut builder = Builder { types: &mut function.types, insts, span: Span::default() };
            tokens.read("a defined value", |word| {
                names.get(word).copied().or_else(|| Some(builder.constant(parse_const(word)?)))
            })
        })
    }
}
