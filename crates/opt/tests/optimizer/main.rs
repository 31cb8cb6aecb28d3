//! Tests of the optimiser. The interpreter, running the input, says what the output must do.

mod files;
mod limits;
mod random;

use std::sync::atomic::AtomicBool;

use cuda2wasm_format::{Cause, DataType, Scalar};
use cuda2wasm_interp::{Host, Launch, Program};
use cuda2wasm_ir::{Module, verify};

const BASE: u64 = 1 << 40;
const BUFFER: usize = 4096;

fn parse(text: &str) -> Module {
    let module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    verify(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// Memory after each kernel has run with `threads` threads. Each pointer argument has a buffer that
/// starts as `input`, each integer is 5, and each float is 1.5.
fn run(module: &Module, threads: u32, input: &[u8]) -> Vec<Result<Vec<u8>, Cause>> {
    let program = Program::new(module).unwrap();
    let run_kernel = |(index, kernel): (usize, &cuda2wasm_ir::Kernel)| {
        let mut memory = program.globals().data.clone();
        for &at in &program.globals().manifest.relocations {
            let pointer = memory[at as usize..].first_chunk_mut().unwrap();
            *pointer = (u64::from_le_bytes(*pointer) + BASE).to_le_bytes();
        }
        memory.resize(BUFFER, 0);
        let mut arguments = Vec::new();
        for param in &kernel.params {
            arguments.resize(param.offset as usize, 0);
            match param.ty {
                DataType::Pointer { .. } => {
                    arguments.extend((BASE + memory.len() as u64).to_le_bytes());
                    memory.extend(input.iter().cycle().take(BUFFER));
                }
                DataType::Scalar(Scalar::F32) => arguments.extend(1.5f32.to_le_bytes()),
                DataType::Scalar(Scalar::F64) => arguments.extend(1.5f64.to_le_bytes()),
                DataType::Scalar(_) => arguments.extend(5u64.to_le_bytes()),
                _ => arguments.extend(&input[..param.ty.size() as usize]),
            }
        }
        let (grid, block) = ([1; 3], [threads, 1, 1]);
        let launch = Launch {
            kernel: index,
            grid,
            block,
            dynamic_shared: 256,
            cooperative: false,
            arguments: &arguments,
            globals: 0,
        };
        let (print, stop) = (&mut |_: cuda2wasm_interp::Print| Ok(()), &AtomicBool::new(false));
        let outcome = program.run(&launch, Host { memory: &mut memory, base: BASE, print, stop });
        outcome.map(|()| memory.split_off(BUFFER)).map_err(|fault| fault.cause)
    };
    module.kernels.iter().enumerate().map(run_kernel).collect()
}
