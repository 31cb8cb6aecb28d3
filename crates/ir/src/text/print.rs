//! Prints modules and functions.

use std::fmt::{Display, Formatter, Result};

use rustc_hash::FxHashMap;

use super::{GLOBAL_KINDS, data_type, name_in, quoted};
use crate::{Block, Function, Global, Inlining, Inst, Kernel, Module, Op, Symbol, Value};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (id, message) in &self.messages {
            writeln!(f, "{id} {}", quoted(message))?;
        }
        for (id, global) in &self.globals {
            write!(f, "{id} ")?;
            print_global(f, global)?;
        }
        self.kernels.iter().try_for_each(|kernel| print_kernel(f, kernel))?;
        for (id, function) in &self.functions {
            write!(f, "\n{id} ")?;
            function.fmt(f)?;
        }
        Ok(())
    }
}

fn print_global(f: &mut Formatter, global: &Global) -> Result {
    let kind = name_in(&GLOBAL_KINDS, &global.kind).expect("a row for each kind");
    write!(f, "{} {kind} size {} align {}", quoted(&global.name), global.size, global.align)?;
    if !global.init.is_empty() {
        write!(f, " init ")?;
        global.init.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
    }
    for relocation in &global.relocations {
        let target: &dyn Display = match &relocation.target {
            Symbol::Global(global) => global,
            Symbol::Function(function) => function,
        };
        write!(f, " relocation {} {target} {}", relocation.offset, relocation.addend)?;
    }
    if let Some(ty) = &global.host_type {
        write!(f, " host {}", data_type::print(ty))?;
    }
    writeln!(f)
}

fn print_kernel(f: &mut Formatter, kernel: &Kernel) -> Result {
    let params = kernel.params.iter().zip(&kernel.restrict).map(|(param, &restrict)| {
        let restrict = if restrict { " restrict" } else { "" };
        format!("{}: {}{restrict}", quoted(&param.name), data_type::print(&param.ty))
    });
    let params = params.collect::<Vec<_>>().join(", ");
    write!(f, "kernel {} {} ({params})", quoted(&kernel.name), kernel.function)?;
    if let Some(threads) = kernel.max_threads {
        write!(f, " max_threads {threads}")?;
    }
    writeln!(f)
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let library = if self.library { " library" } else { "" };
        let inlining = if self.inlining == Inlining::Avoid { " noinline" } else { "" };
        let mut printer = Printer { f, function: self, names: FxHashMap::default(), defined: 0 };
        let params = printer.definitions(&self.body.params);
        writeln!(printer.f, "{}{library}{inlining} ({params}) {{", quoted(&self.name))?;
        for (id, slot) in &self.slots {
            let name = quoted(&slot.name);
            writeln!(printer.f, "  {id} {name} size {} align {}", slot.size, slot.align)?;
        }
        printer.block(&self.body, "")?;
        writeln!(f)
    }
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    function: &'a Function,
    /// How constants and renumbered values are spelled.
    names: FxHashMap<Value, String>,
    defined: usize,
}

impl Printer<'_, '_> {
    fn name(&self, value: &Value) -> String {
        self.names.get(value).cloned().unwrap_or_else(|| value.to_string())
    }

    fn uses(&self, values: &[Value]) -> String {
        values.iter().map(|value| format!(" {}", self.name(value))).collect::<Vec<_>>().join(",")
    }

    fn definitions(&mut self, values: &[Value]) -> String {
        let define = |value: &Value| {
            if self.f.alternate() {
                self.names.insert(*value, format!("v{}", self.defined));
                self.defined += 1;
            }
            format!("{}: {}", self.name(value), self.function.types[*value])
        };
        values.iter().map(define).collect::<Vec<_>>().join(", ")
    }

    /// Prints a block's lines and its closing brace.
    fn block(&mut self, block: &Block, outer: &str) -> Result {
        let indent = format!("{outer}  ");
        for inst in &block.insts {
            match (inst.op, &inst.results[..]) {
                (Op::Const(value), &[result]) => _ = self.names.insert(result, value.to_string()),
                _ => self.inst(inst, &indent)?,
            }
        }
        if !block.yields.is_empty() {
            writeln!(self.f, "{indent}yield{}", self.uses(&block.yields))?;
        }
        write!(self.f, "{outer}}}")
    }

    fn inst(&mut self, inst: &Inst, indent: &str) -> Result {
        let results = self.definitions(&inst.results);
        let equals = if results.is_empty() { "" } else { " = " };
        write!(self.f, "{indent}{results}{equals}{}{}", inst.op, self.uses(&inst.args))?;
        for (index, block) in inst.blocks.iter().enumerate() {
            if index > 0 {
                if block.insts.is_empty() && block.yields.is_empty() {
                    continue;
                }
                write!(self.f, " else")?;
            }
            if !block.params.is_empty() {
                let params = self.definitions(&block.params);
                write!(self.f, " ({params})")?;
            }
            writeln!(self.f, " {{")?;
            self.block(block, indent)?;
        }
        writeln!(self.f)
    }
}
