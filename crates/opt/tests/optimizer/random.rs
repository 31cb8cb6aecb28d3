//! Random kernels keep their meaning. Few distinct operands make the rules' patterns likely.

use std::fmt::Write;

use cuda2wasm_ir::Type::{self, Bool, F32, F64, I32, I64};
use cuda2wasm_ir::{Const, Op};
use cuda2wasm_opt::{Options, optimize, pass_names};
use fastrand::Rng;

use crate::{parse, run};

const INTEGERS: [i64; 20] = [
    0,
    0,
    1,
    1,
    -1,
    2,
    3,
    4,
    8,
    16,
    24,
    31,
    32,
    255,
    -256,
    0xffff,
    1 << 31,
    (1 << 32) - 1,
    1 << 32,
    i64::MIN,
];
const FLOATS: [f64; 10] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.1, -3.7, 1e40, f64::INFINITY];
const INTEGER_OPS: &str = "add add sub sub mul and and or or xor shl shl sshr ushr ushr sdiv udiv srem urem smin smax umin umax";
const FLOAT_OPS: &str = "fadd fsub fmul fdiv fmin fmax";
const CONVERSIONS: [(&str, Type, Type); 14] = [
    ("zext", Bool, I32),
    ("zext", Bool, I32),
    ("zext", I32, I64),
    ("sext", I32, I64),
    ("wrap", I64, I32),
    ("wrap", I64, I32),
    ("float_resize", F32, F64),
    ("float_resize", F32, F64),
    ("float_resize", F64, F32),
    ("sint_to_float", I32, F64),
    ("sint_to_float", I64, F32),
    ("uint_to_float", I32, F32),
    ("uint_to_float", I64, F64),
    ("float_to_sint", F32, I32),
];
/// A float's bits are never read, as those of a NaN may change.
const MEMORY_TYPES: [(&str, Type, u32); 6] = [
    ("u8", I32, 1),
    ("s8", I32, 1),
    ("u16", I32, 2),
    ("s16", I32, 2),
    ("i32", I32, 4),
    ("i64", I64, 8),
];
const AREAS: [&str; 5] = ["s0", "s1", "s2", "a", "b"];
const AREA_SIZE: u32 = 16;

struct Generator {
    rng: Rng,
    text: String,
    /// The values in scope, oldest first.
    values: Vec<(String, Type)>,
}

impl Generator {
    fn word(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn fresh(&mut self) -> String {
        format!("x{}", self.text.len())
    }

    fn define(&mut self, ty: Type, operation: String) -> String {
        let name = self.fresh();
        self.line(format!("{name}: {ty} = {operation}"));
        self.values.push((name.clone(), ty));
        name
    }

    fn constant(&mut self, ty: Type) -> Const {
        match ty {
            F32 | F64 => Const::from_float(ty, self.rng.choice(FLOATS).unwrap()),
            _ => Const::new(ty, self.rng.choice(INTEGERS).unwrap() as u64),
        }
    }

    fn operand(&mut self, ty: Type) -> String {
        let recent: Vec<_> =
            self.values.iter().rev().filter(|value| value.1 == ty).take(4).collect();
        match self.rng.choice(recent) {
            Some((name, _)) if self.rng.u8(..4) > 0 => name.clone(),
            _ => self.constant(ty).to_string(),
        }
    }

    fn arithmetic(&mut self, ty: Type) -> String {
        let (a, b) = (self.operand(ty), self.operand(ty));
        let b = if self.rng.bool() && ty != Bool { self.constant(ty).to_string() } else { b };
        let (result, operation) = match (self.rng.u8(..10), ty) {
            (0, _) => (ty, format!("select {}, {a}, {b}", self.operand(Bool))),
            (1 | 2, _) => {
                let (op, from, to) = self.rng.choice(CONVERSIONS).unwrap();
                (to, format!("{op} {}", self.operand(from)))
            }
            (3 | 4, Bool) => (ty, format!("not {a}")),
            (_, Bool) => (ty, format!("{} {a}, {b}", self.word("and or xor"))),
            (3, F32 | F64) => (Bool, format!("{} {b}, {a}", self.word("feq fne flt fle"))),
            (4, F32 | F64) => (Bool, format!("{} {a}, {b}", self.word("flt fle"))),
            (5, F32 | F64) => (ty, format!("{} {a}", self.word("fneg fabs sqrt floor"))),
            (_, F32 | F64) => (ty, format!("{} {a}, {b}", self.word(FLOAT_OPS))),
            (3, _) => (Bool, format!("{} {a}, {b}", self.word("eq ne slt sle ult ule"))),
            (4, _) => (Bool, format!("{} {b}, {a}", self.word("eq slt sle ult ule"))),
            _ => (ty, format!("{} {a}, {b}", self.word(INTEGER_OPS))),
        };
        self.define(result, operation)
    }

    /// A pointer to `size` bytes.
    fn pointer(&mut self, size: u32) -> String {
        let mut area = self.rng.choice(AREAS).unwrap().to_string();
        if self.rng.u8(..12) == 0 {
            let (condition, other) = (self.operand(Bool), self.rng.choice(AREAS).unwrap());
            area = self.define(Type::Ptr, format!("select {condition}, {area}, {other}"));
        }
        let mut offset = format!("{}i64", self.rng.u32(..AREA_SIZE / size) * size);
        if self.rng.u8(..8) == 0 {
            let index = self.operand(I64);
            offset = self.define(I64, format!("and {index}, {}i64", AREA_SIZE - size));
        }
        self.define(Type::Ptr, format!("ptr_add {area}, {offset}"))
    }

    fn memory(&mut self) {
        let (memory, ty, size) = MEMORY_TYPES[self.rng.usize(..12).min(4 + self.rng.usize(..2))];
        let (pointer, value) = (self.pointer(size), self.operand(ty));
        match self.rng.u8(..10) {
            0 => self.line(format!("zero.{size}.align{size} {pointer}")),
            1 => {
                let (to, from) = (self.pointer(8), self.pointer(8));
                self.line(format!("copy.8.align8 {to}, {from}"));
            }
            2..6 => self.line(format!("store.{memory} {pointer}, {value}")),
            _ => _ = self.define(ty, format!("load.{memory} {pointer}")),
        }
    }

    /// Folds a value into the thread's result.
    fn observe(&mut self, ty: Type) {
        let (scope, value) = (self.values.len(), self.operand(ty));
        let bits = match ty {
            Bool => self.define(I32, format!("zext {value}")),
            F32 | F64 => {
                let is_number = self.define(Bool, format!("feq {value}, {value}"));
                let number = self.define(ty, format!("select {is_number}, {value}, 7.0{ty}"));
                self.define(if ty == F32 { I32 } else { I64 }, format!("bitcast {number}"))
            }
            _ => value,
        };
        let ty = if ty.bits() == 64 { I64 } else { I32 };
        let old = self.define(ty, format!("load.{ty} result"));
        let scaled = self.define(ty, format!("mul {old}, 31{ty}"));
        let new = self.define(ty, format!("add {scaled}, {bits}"));
        self.line(format!("store.{ty} result, {new}"));
        self.values.truncate(scope);
    }

    fn block(&mut self, length: usize, depth: u32, exit: Option<Type>) {
        for _ in 0..self.rng.usize(..=length) {
            let ty = self.rng.choice([Bool, I32, I32, I32, I64, I64, F32, F64]).unwrap();
            match (self.rng.u8(..24), exit) {
                (0 | 1, _) if depth < 3 => self.branch(ty, depth),
                (2, _) if depth < 3 => self.repeat(ty, depth),
                (3, Some(ty)) => {
                    let (condition, value) = (self.operand(Bool), self.operand(ty));
                    self.line(format!("break_if {condition}, {value}"));
                }
                (4..9, _) => self.memory(),
                (9..12, _) => self.observe(ty),
                _ => _ = self.arithmetic(ty),
            }
        }
    }

    fn branch(&mut self, ty: Type, depth: u32) {
        let (result, condition, scope) = (self.fresh(), self.operand(Bool), self.values.len());
        for opening in [format!("{result}: {ty} = if {condition} {{"), "} else {".into()] {
            self.line(opening);
            let length = self.rng.choice([0, 2, 8]).unwrap();
            self.block(length, depth + 1, None);
            let value = self.operand(ty);
            self.line(format!("yield {value}"));
            self.values.truncate(scope);
        }
        self.line("}".into());
        self.values.push((result, ty));
    }

    fn repeat(&mut self, ty: Type, depth: u32) {
        let counter = if self.rng.bool() { I32 } else { I64 };
        let bound = self.operand(counter);
        let bound = self.define(counter, format!("and {bound}, 3{counter}"));
        let (r, initial, scope) = (self.fresh(), self.operand(ty), self.values.len());
        self.line(format!(
            "{r}: {ty} = loop 0{counter}, {initial} ({r}i: {counter}, {r}p: {ty}) {{"
        ));
        self.values.extend([(format!("{r}i"), counter), (format!("{r}p"), ty)]);
        let done = self.define(Bool, format!("sle {bound}, {r}i"));
        self.line(format!("break_if {done}, {r}p"));
        self.block(12, depth + 1, Some(ty));
        let (value, next) =
            (self.operand(ty), self.define(counter, format!("add {r}i, 1{counter}")));
        self.line(format!("yield {next}, {value}\n}}"));
        self.values.truncate(scope);
        self.values.push((r, ty));
    }
}

/// A kernel, and the bytes that its buffers start with. Each thread has 64 bytes of each buffer.
fn generate(seed: u64) -> (String, Vec<u8>) {
    let mut g = Generator { rng: Rng::with_seed(seed), text: String::new(), values: Vec::new() };
    let restrict = if g.rng.bool() { "restrict" } else { "" };
    g.line(format!(
        "kernel \"k\" fn0 (\"p\": *u8 {restrict}, \"q\": *u8)\nfn0 \"k\" (p: ptr, q: ptr) {{"
    ));
    g.line("t: i32 = thread_idx.x\nown: i32 = mul t, 64\na: ptr = ptr_add p, own".into());
    g.line("b: ptr = ptr_add q, own\nresult: ptr = ptr_add b, 56".into());
    for slot in 0..3 {
        g.line(format!("slot{slot} \"\" size {AREA_SIZE} align 8\ns{slot}: ptr = addr.slot{slot}"));
        g.line(format!("copy.{AREA_SIZE}.align8 s{slot}, a"));
    }
    g.values.push(("t".into(), I32));
    let mut input = Vec::new();
    for (index, ty) in [I32, I64, I32, I64, F32, F64, F32].into_iter().enumerate() {
        let pointer = g.define(Type::Ptr, format!("ptr_add a, {}", 8 * index));
        g.define(ty, format!("load.{ty} {pointer}"));
    }
    for ty in [I32, I64, I32, I64, F32, F64, F32, I64].repeat(16) {
        let random = ty.is_int() && g.rng.u8(..3) == 0;
        input.extend(if random { g.rng.u64(..) } else { g.constant(ty).bits() }.to_le_bytes());
    }
    g.define(Bool, "ult t, 7".into());
    g.block(80, 0, None);
    [Bool, I32, I64, F32, F64].into_iter().for_each(|ty| g.observe(ty));
    (g.text + "}", input)
}

/// `SEEDS` sets how many kernels to try.
#[test]
fn random_kernels_keep_their_meaning() {
    let seeds = std::env::var("SEEDS").map_or(100, |seeds| seeds.parse().unwrap());
    let names = pass_names();
    for seed in 0..seeds {
        let (text, input) = generate(seed);
        let original = parse(&text);
        let expected = run(&original, 16, &input);
        assert!(expected[0].is_ok(), "seed {seed} faults:\n{text}");
        let disabled = names.get(seed as usize % (3 * names.len()));
        let disabled_passes = disabled.iter().map(ToString::to_string).collect();
        let mut module = original.clone();
        if optimize(&mut module, &Options { contract: false, disabled_passes }).is_err() {
            continue;
        }
        let same = run(&module, 16, &input) == expected;
        assert!(same, "seed {seed}:\n{original}\nbecomes\n{module}");
        let kernel = module.functions.values().next().unwrap();
        kernel.body.walk(&mut |inst| match inst.op {
            Op::Copy { .. } | Op::Zero { .. } => panic!("seed {seed} keeps a copy"),
            Op::PtrAdd => assert_eq!(kernel.types[inst.args[1]], I32, "seed {seed}"),
            _ => {}
        });
    }
}
