//! The `cuda2wasm` program.

fn main() -> std::process::ExitCode {
    cuda2wasm_cli::main(std::env::args_os())
}

/// A compilation lasts a few milliseconds, of which the system's allocator would spend a third on
/// page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
