//! Reading the host compiler's assembly, and adding the tables that `cudart` reads.

use std::fmt::Write;

use cuda2wasm_cudart::{SymbolKind, Unit};

use crate::device::Separate;
use crate::rewrite::STUB_MARK;

/// The section of a program that has a row for each kernel and variable. `program.ld` names it too.
const SYMBOLS: &str = ".cuda2wasm.symbols";
/// The section of an object whose device code is left for the link.
pub(crate) const SEPARATE: &str = ".cuda2wasm.separate";

/// The symbols that a file defines.
#[derive(Default)]
pub(crate) struct Definitions<'a> {
    pub stubs: Vec<&'a str>,
    pub objects: Vec<&'a str>,
}

impl<'a> Definitions<'a> {
    pub fn of(assembly: &'a [u8]) -> Self {
        let (mut found, mut function) = (Self::default(), None);
        let lines =
            assembly.split(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
        for line in lines.map(str::trim_start) {
            if let Some((name, kind)) = line.strip_prefix(".type").and_then(|it| it.split_once(','))
            {
                match kind.contains("function") {
                    true => function = Some(name.trim()),
                    false => found.objects.push(name.trim()),
                }
            } else if let Some((name, _)) =
                line.strip_prefix(".comm").and_then(|it| it.split_once(','))
            {
                found.objects.push(name.trim());
            } else if line.trim_start_matches(".set").trim_start().starts_with(STUB_MARK) {
                found.stubs.extend(function.take());
            }
        }
        found
    }
}

/// Text for the assembler.
#[derive(Default)]
pub(crate) struct Assembly {
    text: String,
    strings: usize,
}

impl Assembly {
    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    /// Starts a symbol that the program's other objects can see.
    pub fn define(&mut self, section: &str, symbol: &str) {
        self.line(&format!(
            ".section {section}\n.balign 8\n.weak {symbol}\n.hidden {symbol}\n{symbol}:"
        ));
    }

    /// Some bytes, then a zero.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.text += ".asciz \"";
        for &byte in bytes {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => self.text.push(byte.into()),
                _ => write!(self.text, "\\{byte:03o}").expect("a string takes any text"),
            }
        }
        self.text += "\"\n";
    }

    /// Gives the label of some read-only bytes.
    pub fn constant(&mut self, bytes: &[u8]) -> String {
        self.strings += 1;
        let label = format!(".Lcuda2wasm_{}", self.strings);
        self.line(&format!(".section .rodata\n{label}:"));
        self.bytes(bytes);
        label
    }

    /// Tells the runtime what the host's `symbol` stands for in an image.
    pub fn row(&mut self, kind: SymbolKind, symbol: &str, name: &str, image: &str) {
        let (kind, name) = (kind as usize, self.constant(name.as_bytes()));
        self.line(&format!(
            ".section {SYMBOLS},\"aw\"\n.balign 8\n.quad {kind}, {symbol}, {name}, {image}"
        ));
    }

    /// Defines each of `symbols` as the image of one module. Without `wasm`, the unit has source.
    pub fn image(&mut self, symbols: &[String], unit: &Unit, wasm: &[u8]) {
        let (unit, code) = (self.constant(&json(unit)), self.constant(wasm));
        for symbol in symbols {
            self.define(".data", symbol);
            self.line(&format!(".quad {unit}, {code}, {}", wasm.len()));
        }
    }

    /// Leaves a unit for the link to compile, in a section that no program gets.
    pub fn separate(&mut self, file: &Separate) {
        self.line(&format!(".section {SEPARATE},\"e\""));
        self.bytes(&json(file));
    }

    pub fn finish(mut self) -> String {
        self.line(".section .note.GNU-stack,\"\",%progbits");
        self.text
    }
}

pub(crate) fn json(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("it is plain data")
}
