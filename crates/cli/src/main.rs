//! The `cuda2wasm` program.

fn main() -> std::process::ExitCode {
    cuda2wasm_cli::main(std::env::args_os())
}
