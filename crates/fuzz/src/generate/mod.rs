//! Writes a random kernel whose result does not depend on the order of its threads.
//!
//! Code comes from templates. In one, `@` takes the next list of statements, and `$` with a letter
//! takes a random expression, as does `#` for one that is the same throughout a block:
//!
//! | Letter | Expression |
//! |---|---|
//! | `i` `u` `l` `L` `f` `d` | `int`, `unsigned`, `long long`, `unsigned long long`, `float`, `double` |
//! | `t`, `s` | The template's own type; that or one that converts to it in arithmetic |
//! | `n`, `x`, `c` | Any integer; any number; a condition |
//! | `a`, `A` | An `int` or `unsigned` made from an index, as addresses and guards are |
//! | `k` | A uniform `int` in the range of such indices |
//! | `r` | An index from 0 to `n - 1` |
//! | `p` | An index into a buffer of [`Rows::Plenty`] |
//! | `m` | An index from 0 to [`Shape::MAX_WIDTH`] |

mod cooperation;
mod expression;
mod memory;
mod statement;
mod variables;

use fastrand::Rng;

use crate::case::{Buffer, Case, Declaration, Fill, Rows, Shape};
use crate::code::{Code, Part};
use crate::types::Type;

/// The kernel and launches for `seed`.
pub fn generate(seed: u64) -> Case {
    generate_with(seed, false)
}

/// Like [`generate`], without what runs here and CUDA leaves undefined: warp lockstep, and shuffles
/// from lanes that take no part.
pub fn generate_strict(seed: u64) -> Case {
    generate_with(seed, true)
}

fn generate_with(seed: u64, strict: bool) -> Case {
    let mut rng = Rng::with_seed(seed);
    let case = Case { portable: rng.u8(..5) == 0, ..Case::default() };
    let (budget, depth) = (rng.u32(1..14).min(rng.u32(1..14)), rng.u32(1..4));
    let dimensions = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
    let mut g =
        Generator { rng, case, names: 0, budget, depth, dimensions, tile: Type::Int, strict };

    g.case.shapes = (0..3).map(|_| g.shape()).collect();
    let mut scope = g.kernel_scope();
    let variables = variables::declare(&mut g, &mut scope);
    cooperation::declare_tile(&mut g);
    let mut body = Vec::new();
    while g.budget > 0 {
        body.push(statement::statement(&mut g, &scope));
    }
    let save = |Value { text, ty, .. }| format!("{}[id] = {text};", g.output(ty, Rows::Threads, 1));
    let saves: Vec<_> = variables.into_iter().map(save).collect();
    if g.one_in(5) {
        body.push(cooperation::ending(&mut g, &scope, &saves.join("\n")));
    } else {
        body.extend(saves.iter().map(|save| g.fill(save, Type::Int, &scope)));
    }
    Case { body: Code(vec![Part::Statements(body)]), ..g.case }
}

/// A variable that all of a block's threads assign together.
const COMMON: &str = "common";

/// Which threads are sure to get to a place together, unless they have returned.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Together {
    None,
    Warp,
    Block,
}

/// Something to read, as a template.
#[derive(Clone)]
struct Value {
    text: String,
    ty: Type,
    uniform: bool,
}

impl Value {
    fn varying(text: impl Into<String>, ty: Type) -> Self {
        Self { text: text.into(), ty, uniform: false }
    }

    fn uniform(text: impl Into<String>, ty: Type) -> Self {
        Self { text: text.into(), ty, uniform: true }
    }
}

/// A statement that leaves what is around it.
#[derive(Clone)]
struct Jump {
    text: String,
    /// Whether it may skip barriers, so that a whole block must take it or not.
    uniform: bool,
}

/// What code at one place may do.
#[derive(Clone)]
struct Scope {
    values: Vec<Value>,
    /// What may be assigned.
    places: Vec<Value>,
    /// The integers that addresses are usually made from. None is negative.
    indices: Vec<Value>,
    /// Those that are at most [`Shape::MAX_WIDTH`].
    small: Vec<Value>,
    /// Those that are less than `n`.
    in_range: Vec<Value>,
    /// The names of structs and the like, whose members are among `places`.
    aggregates: Vec<String>,
    jumps: Vec<Jump>,
    together: Together,
    /// Whether buffers and the kernel's own variables are visible.
    in_kernel: bool,
    /// The most times that a thread gets here.
    trips: u32,
}

impl Scope {
    fn at_most(&self, together: Together) -> Self {
        Self {
            together: if together < self.together { together } else { self.together },
            ..self.clone()
        }
    }

    fn with_index(mut self, index: Value) -> Self {
        self.values.push(index.clone());
        self.indices.push(index);
        self
    }

    fn with_small_index(mut self, index: Value) -> Self {
        self.small.push(index.clone());
        self.with_index(index)
    }

    fn add_place(&mut self, place: Value) {
        self.values.push(place.clone());
        self.places.push(place);
    }

    /// Adds a way out, which hides an outer one that is spelled the same.
    fn with_jump(mut self, text: &str) -> Self {
        self.jumps.retain(|jump| jump.text != text);
        self.jumps.push(Jump { text: text.into(), uniform: self.together > Together::None });
        self
    }

    /// The body of a loop that runs at most `trips` times.
    fn in_loop(self, trips: u32) -> Self {
        Self { trips: self.trips * trips, ..self }.with_jump("break").with_jump("continue")
    }
}

struct Generator {
    rng: Rng,
    case: Case,
    names: u32,
    /// Statements left to write.
    budget: u32,
    /// How deep expressions may nest.
    depth: u32,
    /// How many axes its launches use.
    dimensions: usize,
    /// The type of the elements of shared memory.
    tile: Type,
    /// Whether all that it writes is defined in CUDA.
    strict: bool,
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn any_type(&mut self) -> Type {
        use Type::*;
        let common = [Int, Int, Unsigned, Float, Float];
        let rare = [Bool, Char, UChar, UChar, Short, UShort, Long, ULong, Double, Double];
        if self.one_in(3) { self.pick(&rare) } else { self.pick(&common) }
    }

    /// Fills in a template without `@`, whose own type is `ty`.
    fn fill(&mut self, template: &str, ty: Type, scope: &Scope) -> Code {
        self.nest(template, ty, scope, &[])
    }

    /// Fills in a template, with statements for each `@` in the next of `inner`.
    fn nest(&mut self, template: &str, ty: Type, scope: &Scope, inner: &[&Scope]) -> Code {
        let (mut code, depth) = (Code::default(), self.depth);
        let mut inner = inner.iter();
        for piece in template.split('@') {
            if !code.0.is_empty() {
                let scope = inner.next().expect("the template has a scope for each list");
                code.0.push(Part::Statements(statement::list(self, scope)));
            }
            let mut writer = expression::Writer { g: self, scope, uniform: false };
            code.0.extend(writer.fill(piece, ty.promoted(), depth).0);
        }
        code
    }

    fn declare(&mut self, name: &str, global: bool, code: impl Into<Code>) {
        self.case.declarations.push(Declaration { name: name.into(), global, code: code.into() });
    }

    /// A new buffer, which one statement alone writes.
    fn output(&mut self, ty: Type, rows: Rows, width: u32) -> String {
        let name = self.name("out");
        let ty = if ty == Type::Bool { Type::UChar } else { ty };
        let restrict = self.one_in(3);
        self.case.buffers.push(Buffer {
            name: name.clone(),
            ty,
            rows,
            width,
            fill: None,
            restrict,
        });
        name
    }

    /// A new buffer, which nothing writes.
    fn input(&mut self, ty: Type, rows: Rows, width: u32) -> String {
        let full = 1 << (8 * ty.size()).min(32);
        let modulus = if ty.is_float() || self.one_in(2) { self.pick(&[3, 17, 251]) } else { full };
        let offset = if ty.is_unsigned() { 0 } else { modulus / 2 };
        let fill = Some(Fill { factor: self.rng.i64(1..modulus), modulus, offset });
        let (name, restrict) = (self.name("in"), self.one_in(3));
        self.case.buffers.push(Buffer { name: name.clone(), ty, rows, width, fill, restrict });
        name
    }

    fn shape(&mut self) -> Shape {
        let dimensions = self.dimensions;
        let block = match (dimensions, self.one_in(3)) {
            (1, true) => [self.rng.u32(1..100), 1, 1],
            (1, false) => [self.pick(&[32, 32, 64, 64, 96, 128, Shape::MAX_BLOCK]), 1, 1],
            (2, true) => [self.rng.u32(1..20), self.rng.u32(1..6), 1],
            (2, false) => [self.pick(&[1, 2, 4, 8, 16, 32, 64]), self.pick(&[1, 2, 4]), 1],
            _ => [self.pick(&[1, 3, 4, 8, 16]), self.rng.u32(1..5), self.rng.u32(1..4)],
        };
        let most = if block.iter().product::<u32>() > 64 { 2 } else { 3 };
        let sizes = [self.rng.u32(1..=most), self.rng.u32(1..3), self.rng.u32(1..3)];
        let grid = std::array::from_fn(|axis| if axis < dimensions { sizes[axis] } else { 1 });
        let any_width = self.rng.u32(1..=Shape::MAX_WIDTH);
        let w = self.pick(&[1, 4, 16, 32, any_width, any_width, any_width]);
        let u = self.pick(&[0u32, 1 << 31]).wrapping_add_signed(self.rng.i32(-70..40));
        let shape = Shape { grid, block, n: 1, w, u };
        let (all, some) = (shape.threads(), self.rng.u32(1..=shape.threads()));
        Shape { n: self.pick(&[all, some, some, all + some, 2 * all + some]), ..shape }
    }

    /// Declares the numbers that tell threads apart: `id` of `total` in the grid, `rank` of `size`
    /// in block number `block`.
    fn kernel_scope(&mut self) -> Scope {
        let dimensions = self.dimensions;
        let linear = |index: &str, size: &str| match dimensions {
            1 => format!("{index}.x"),
            2 => format!("{index}.y * {size}.x + {index}.x"),
            _ => format!("({index}.z * {size}.y + {index}.y) * {size}.x + {index}.x"),
        };
        let axes = &["x", "y", "z"][..dimensions];
        let count = |size: &str| {
            axes.iter().map(|axis| format!("{size}.{axis}")).collect::<Vec<_>>().join(" * ")
        };
        let id_type = self.pick(&[Type::Int, Type::Int, Type::Unsigned, Type::Long, Type::ULong]);
        let rank_type = self.pick(&[Type::Int, Type::Unsigned]);
        let by_rows = dimensions == 2 && self.one_in(2);
        let id =
            if by_rows { "row * (gridDim.x * blockDim.x) + column" } else { "block * size + rank" };
        let numbers = [
            (Value::varying("rank", rank_type), linear("threadIdx", "blockDim")),
            (Value::uniform("size", Type::Int), count("blockDim")),
            (Value::uniform("block", Type::Int), linear("blockIdx", "gridDim")),
            (Value::uniform("total", Type::Int), format!("size * {}", count("gridDim"))),
            (Value::varying("column", Type::Int), "blockIdx.x * blockDim.x + threadIdx.x".into()),
            (Value::varying("row", Type::Int), "blockIdx.y * blockDim.y + threadIdx.y".into()),
            (Value::varying("id", id_type), id.into()),
        ];
        let mut scope = statement::function_scope(Together::Block, 1);
        scope.in_kernel = true;
        scope.jumps.push(Jump { text: "return".into(), uniform: false });
        scope.values.extend([Value::uniform("n", Type::Int), Value::uniform("u", Type::Unsigned)]);
        for (value, definition) in numbers {
            self.declare(
                &value.text,
                false,
                format!("const {} {} = {definition};", value.ty, value.text),
            );
            scope = scope.with_index(value);
        }
        self.declare(COMMON, false, format!("int {COMMON} = 2;"));
        scope.values.push(Value::uniform(COMMON, Type::Int));
        scope.small.extend([
            Value::varying("row", Type::Int),
            Value::varying("threadIdx.y", Type::Unsigned),
        ]);
        scope.with_index(Value::varying("id", id_type))
    }
}
