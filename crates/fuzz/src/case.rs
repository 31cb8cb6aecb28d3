//! A kernel with its launches and their data.

use std::fmt::Write;

use crate::code::{Code, indented, mentions};
use crate::types::Type;

/// The name of every generated kernel.
pub const KERNEL: &str = "generated";

/// One generated test.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// What the kernel may use, each after those that it uses. Only what is used is printed.
    pub declarations: Vec<Declaration>,
    pub buffers: Vec<Buffer>,
    pub body: Code,
    pub shapes: Vec<Shape>,
    /// Whether its threads are independent and its arithmetic is defined in C++, so that the host's
    /// compiler can run it.
    pub portable: bool,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// Whether it stands before the kernel, and not at its start.
    pub global: bool,
    pub code: Code,
}

/// A pointer parameter.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    pub ty: Type,
    pub rows: Rows,
    /// Elements in a row.
    pub width: u32,
    /// What an input holds. An output starts as zeros.
    pub fill: Option<Fill>,
    pub restrict: bool,
}

/// How many rows a buffer has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    One,
    /// The kernel's parameter `n`.
    N,
    Threads,
    /// Enough for any sum or product of indices that needs no guard.
    Plenty,
}

/// Element `i` is `(i + 1) * factor % modulus - offset`.
#[derive(Clone, Copy, Debug)]
pub struct Fill {
    pub factor: i64,
    pub modulus: i64,
    pub offset: i64,
}

/// A launch, with the kernel's scalar arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The number of elements to work on, at least 1.
    pub n: u32,
    /// A row's width, from 1 to [`Shape::MAX_WIDTH`].
    pub w: u32,
    /// Any number, often near where 32 bits wrap.
    pub u: u32,
}

impl Shape {
    pub const MAX_WIDTH: u32 = 40;
    pub const MAX_BLOCK: u32 = 256;
    /// Elements of shared memory.
    pub const TILE: u32 = Self::MAX_BLOCK + 2 * Self::MAX_WIDTH;
    /// Bytes of dynamic shared memory.
    pub const SHARED: u32 = 8 * Self::TILE;

    pub fn threads(&self) -> u32 {
        self.grid.iter().chain(&self.block).product()
    }
}

impl Buffer {
    pub fn len(&self, shape: &Shape) -> usize {
        let rows = match self.rows {
            Rows::One => 1,
            Rows::N => shape.n,
            Rows::Threads => shape.threads(),
            Rows::Plenty => {
                3 * shape.n + 9 * shape.threads() + Shape::MAX_WIDTH * Shape::MAX_WIDTH * 2
            }
        };
        (rows * self.width) as usize
    }

    /// Its bytes before a launch.
    pub fn initial(&self, shape: &Shape) -> Vec<u8> {
        let value =
            |i| self.fill.map_or(0, |fill| (i + 1) * fill.factor % fill.modulus - fill.offset);
        (0..self.len(shape) as i64).flat_map(|i| self.ty.encode(value(i))).collect()
    }

    /// Element `i` before a launch, as a C expression.
    pub fn formula(&self) -> String {
        let show =
            |Fill { factor, modulus, offset }| format!("(i + 1) * {factor} % {modulus} - {offset}");
        self.fill.map_or("0".into(), show)
    }

    /// Each element of `bytes` as text.
    pub fn elements(&self, bytes: &[u8]) -> impl Iterator<Item = String> {
        bytes.chunks(self.ty.size()).map(|element| self.ty.show(element))
    }
}

/// The bytes of each used buffer after a launch.
pub type Contents = Vec<Vec<u8>>;

/// A [`Case`] without what it does not use.
pub struct Printed<'a> {
    pub source: String,
    /// The pointer parameters, which come before `n`, `w` and `u`.
    pub buffers: Vec<&'a Buffer>,
    pub shapes: &'a [Shape],
}

impl Case {
    pub fn print(&self) -> Printed<'_> {
        let (mut before, mut body) = (String::new(), self.body.to_string());
        for Declaration { name, global, code } in self.declarations.iter().rev() {
            if mentions(&body, name) || (*global && mentions(&before, name)) {
                if *global { &mut before } else { &mut body }.insert_str(0, &format!("{code}\n"));
            }
        }
        let buffers: Vec<_> =
            self.buffers.iter().filter(|buffer| mentions(&body, &buffer.name)).collect();
        let parameter = |buffer: &&Buffer| {
            let constant = if buffer.fill.is_some() { "const " } else { "" };
            let restrict = if buffer.restrict { " __restrict__" } else { "" };
            format!("{constant}{}*{restrict} {}, ", buffer.ty, buffer.name)
        };
        let parameters: String = buffers.iter().map(parameter).collect();
        let source = format!(
            "{before}__global__ void {KERNEL}({parameters}int n, int w, unsigned u) {{\n{body}}}"
        );
        Printed { source: indented(&source), buffers, shapes: &self.shapes }
    }
}

impl Printed<'_> {
    /// A file for `tests/kernels`, with a launch for each of `expected`.
    pub fn test_file(&self, title: &str, expected: &[Contents]) -> String {
        let mut text: String = title.lines().map(|line| format!("// {line}\n")).collect();
        for (shape, contents) in self.shapes.iter().zip(expected) {
            self.write_launch(&mut text, shape, contents).expect("a `String` takes any text");
        }
        text + &self.source
    }

    fn write_launch(
        &self,
        text: &mut String,
        shape: &Shape,
        contents: &Contents,
    ) -> std::fmt::Result {
        let Shape { n, w, u, .. } = shape;
        let [grid, block] = [shape.grid, shape.block].map(|[x, y, z]| format!("{x},{y},{z}"));
        write!(text, "// launch: --fmad=false --grid {grid} --block {block} n={n} w={w} u={u}")?;
        if self.source.contains("extern __shared__") {
            write!(text, " --shared {}", Shape::SHARED)?;
        }
        for buffer in &self.buffers {
            write!(text, " {}=zeros:{}", buffer.name, buffer.len(shape))?;
        }
        writeln!(text)?;
        for (buffer, bytes) in self.buffers.iter().zip(contents) {
            if buffer.fill.is_some() {
                writeln!(text, "// given: {}[i] = {}", buffer.name, buffer.formula())?;
                continue;
            }
            let elements: Vec<_> = buffer.elements(bytes).collect();
            let runs = elements.chunk_by(PartialEq::eq).map(|run| match run {
                [one] => one.clone(),
                _ => format!("{} x {}", run[0], run.len()),
            });
            let runs: Vec<_> = runs.collect();
            let lines: Vec<_> = runs.chunks(8).map(|line| line.join(", ")).collect();
            writeln!(text, "// expect: {}=[{}]", buffer.name, lines.join(",\n//     "))?;
        }
        Ok(())
    }

    /// The first element in which two results of one launch differ.
    pub fn difference(&self, expected: &Contents, found: &Contents) -> Option<String> {
        let buffers = self.buffers.iter().zip(expected.iter().zip(found));
        buffers.filter(|(_, (expected, found))| expected != found).find_map(
            |(buffer, (expected, found))| {
                let mut pairs = buffer.elements(expected).zip(buffer.elements(found)).enumerate();
                let (index, (expected, found)) = pairs.find(|(_, (a, b))| a != b)?;
                Some(format!("{}[{index}] is {found}, not {expected}", buffer.name))
            },
        )
    }
}
