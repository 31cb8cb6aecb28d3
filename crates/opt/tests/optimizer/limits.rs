//! Input that could make the optimiser explode, and options that it must refuse.

use cuda2wasm_ir::{Module, Op};
use cuda2wasm_opt::{Options, optimize};

use crate::{parse, run};

/// A kernel that calls a chain of functions, each with `body` around its calls of `NEXT`.
fn chain(length: usize, body: &str) -> Module {
    let link = |n: usize| {
        format!("fn{n} \"f\" (p: ptr) {{\n{}\n}}\n", body.replace("NEXT", &format!("fn{}", n + 1)))
    };
    let links: String = (0..length).map(link).collect();
    let last = format!("fn{length} \"last\" (p: ptr) {{ old: i32 = atomic.add p, 1 }}");
    parse(&format!("kernel \"k\" fn0\n{links}{last}"))
}

fn optimized(mut module: Module) -> Module {
    optimize(&mut module, &Options::default()).unwrap();
    module
}

fn has_calls(module: &Module) -> bool {
    let kernel = &module.functions[module.kernels[0].function];
    kernel.body.contains(&|inst| matches!(inst.op, Op::Call(_)))
}

#[test]
fn a_long_chain_of_calls_is_inlined() {
    let module = chain(3000, "old: i32 = atomic.add p, 2\ncall.NEXT p");
    let optimized = optimized(module);
    assert_eq!(optimized.functions.len(), 1);
    assert_eq!(run(&optimized, 1, &[0])[0].as_ref().unwrap()[..4], 6001u32.to_le_bytes());
}

#[test]
fn exploding_calls_stay_calls() {
    let module = optimized(chain(70, "call.NEXT p\ncall.NEXT p"));
    assert!(has_calls(&module));
    assert!(module.functions.values().map(|function| function.body.size()).sum::<usize>() < 25_000);
}

#[test]
fn inlining_does_not_nest_without_bound() {
    let module =
        chain(1300, "x: i32 = load.i32.volatile p\nc: bool = eq x, 0\nif c { call.NEXT p }");
    let run = std::thread::Builder::new().stack_size(64 << 20).spawn(|| optimized(module));
    assert!(has_calls(&run.unwrap().join().unwrap()));
}

#[test]
fn a_loop_that_may_never_end_stays() {
    let module = optimized(parse(
        "kernel \"k\" fn0\nfn0 \"k\" (n: i32) { loop { c: bool = eq n, 0\nbreak_if c } }",
    ));
    assert!(module.to_string().contains("loop"));
}

#[test]
fn only_known_and_optional_passes_can_be_disabled() {
    let disable = |name: &str| {
        let options = Options { disabled_passes: vec![name.into()], ..Options::default() };
        let mut module = chain(1, "call.NEXT p");
        optimize(&mut module, &options).map(|()| has_calls(&module)).map_err(|error| error.message)
    };
    assert_eq!(disable("inline_calls"), Ok(true));
    assert_eq!(disable("simplify"), Ok(false));
    assert_eq!(disable("simplfy"), Err("there is no pass named `simplfy`".into()));
    assert!(disable("expand_copies").unwrap_err().contains("cannot be switched off"));
}
