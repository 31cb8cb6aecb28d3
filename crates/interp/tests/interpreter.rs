//! What only the interpreter promises. The kernel tests check the meaning of whole programs.

use std::sync::atomic::AtomicBool;

use cuda2wasm_format::Cause;
use cuda2wasm_interp::{Fault, Host, Launch, Print, Program};
use cuda2wasm_ir::{FuncId, Module, Op, Span};

/// Near a multiple of 2^32, so that the low bits of an address are not its offset.
const BASE: u64 = (2 << 32) - 256;
const WORDS: usize = 128;

struct Outcome {
    result: Result<(), Fault>,
    words: Vec<u32>,
    printed: Vec<u8>,
}

/// A module whose kernel has `body` and a pointer `out` to the start of memory.
fn module(body: &str, others: &str) -> Module {
    format!("kernel \"k\" fn0\nfn0 \"k\" (out: ptr) {{\n{body}\n}}\n{others}").parse().unwrap()
}

fn run_module(module: &Module, grid: [u32; 3], block: [u32; 3], stop: bool) -> Outcome {
    let (mut memory, mut printed) = (vec![0; WORDS * 4], Vec::new());
    let arguments = &BASE.to_le_bytes();
    let launch = Launch {
        kernel: 0,
        grid,
        block,
        dynamic_shared: 0,
        cooperative: false,
        arguments,
        globals: 0,
    };
    let print = &mut |call: Print| {
        let bytes = call.memory.bytes_from(call.format).ok_or(Cause::Access)?;
        printed.extend(bytes.iter().take_while(|&&byte| byte != 0));
        Ok(())
    };
    let host = Host { memory: &mut memory, base: BASE, print, stop: &AtomicBool::new(stop) };
    let result = Program::new(module).unwrap().run(&launch, host);
    let words = memory.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Outcome { result, words, printed }
}

fn run(body: &str) -> Outcome {
    run_module(&module(body, ""), [1; 3], [1; 3], false)
}

fn cause(body: &str) -> Option<Cause> {
    run(body).result.err().map(|fault| fault.cause)
}

#[test]
fn an_access_that_leaves_memory_by_one_byte_is_a_fault() {
    let store_at =
        |offset: i64| cause(&format!("at: ptr = ptr_add out, {offset}i64\nstore.i32 at, 1"));
    assert_eq!([0, 508].map(store_at), [None, None]);
    assert_eq!([-1, 509, 1 << 32].map(store_at), [const { Some(Cause::Access) }; 3]);
}

#[test]
fn a_narrow_offset_wraps_within_device_memory() {
    let outcome = run("
        far: ptr = ptr_add out, 2147483647
        further: ptr = ptr_add far, 2147483647
        back: ptr = ptr_add further, 402
        store.i32 back, 7");
    assert_eq!((outcome.result, outcome.words[100]), (Ok(()), 7));
}

#[test]
fn a_misaligned_atomic_is_a_fault() {
    let body = "at: ptr = ptr_add out, 4\nold: i64 = atomic.add at, 1i64";
    assert_eq!(cause(body), Some(Cause::Access));
}

#[test]
fn a_loop_sets_its_parameters_all_at_once() {
    let outcome = run("
        digits: i32 = loop 0, 1, 2, 3, 0 (n: i32, a: i32, b: i32, c: i32, all: i32) {
          done: bool = eq n, 5
          break_if done, all
          next: i32 = add n, 1
          shifted: i32 = mul all, 10
          more: i32 = add shifted, c
          yield next, b, c, a, more
        }
        store.i32 out, digits");
    assert_eq!(outcome.words[0], 31231);
}

#[test]
fn blocks_and_threads_run_in_ascending_order() {
    let body = "
        ticket: i32 = atomic.add out, 4
        x: i32 = block_idx.x
        y: i32 = block_idx.y
        rank: i32 = thread_rank
        row: i32 = mul y, 100
        column: i32 = mul x, 10
        block: i32 = add row, column
        name: i32 = add block, rank
        first: ptr = ptr_add out, 4
        at: ptr = ptr_add first, ticket
        store.i32 at, name";
    let outcome = run_module(&module(body, ""), [2, 2, 1], [1, 2, 1], false);
    assert_eq!(outcome.words[1..9], [0, 1, 10, 11, 100, 101, 110, 111]);
}

#[test]
fn a_fault_in_the_library_names_the_caller_and_the_thread() {
    let body = "
        z: i32 = block_idx.z
        y: i32 = thread_idx.y
        both: i32 = and y, z
        fails: bool = ne both, 0
        if fails {
          call.fn1
        }";
    let mut module = module(body, "fn1 \"helper\" library () {\ntrap\n}");
    let span = Span { start: 5, end: 9, ..Span::default() };
    module.functions[FuncId::from_u32(0)].body.walk_mut(&mut |inst| {
        if let Op::Call(_) = inst.op {
            inst.span = span;
        }
    });
    let fault = Fault { cause: Cause::Trap, span, block: [0, 0, 1], thread: [0, 1, 0] };
    assert_eq!(run_module(&module, [2; 3], [2; 3], false).result, Err(fault));
}

#[test]
fn the_host_can_print_a_threads_own_memory() {
    let outcome =
        run("slot0 \"\" size 4 align 4\ntext: ptr = addr.slot0\nstore.i32 text, 27503\nprint text");
    assert_eq!(outcome.printed, b"ok");
    assert_eq!(cause("print 0ptr"), Some(Cause::Access));
}

#[test]
fn the_stop_flag_ends_a_launch() {
    let outcome = run_module(&module("store.i32 out, 1", ""), [1; 3], [1; 3], true);
    assert_eq!(outcome.result.map_err(|fault| fault.cause), Err(Cause::Stopped));
    assert_eq!(outcome.words[0], 0);
}
