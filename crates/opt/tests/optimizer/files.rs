//! Each file in `tests/passes` names some passes, and holds their input and then their output.
//! With `BLESS=1`, the output is rewritten.

use std::fs;
use std::path::Path;

use cuda2wasm_opt::{Options, optimize, pass_names, run_pass};

use crate::{parse, run};

const DIVIDER: &str = "// ---- becomes ----\n";

/// Says whether the output is as the file has it.
fn check(path: &Path) -> bool {
    let text = fs::read_to_string(path).unwrap();
    let (input, expected) = text.split_once(DIVIDER).unwrap_or((&text, ""));
    let passes = input.lines().find_map(|line| line.strip_prefix("// passes: ")).unwrap();
    let options = Options { contract: !input.contains("// --fmad=false"), ..Options::default() };
    let original = parse(input);
    let mut module = original.clone();
    for pass in passes.split(' ') {
        match pass {
            "all" => optimize(&mut module, &options).unwrap(),
            _ => run_pass(&mut module, pass, &options).unwrap(),
        }
    }
    let small_numbers: Vec<u8> = (0..251u32).flat_map(|n| (n * 7 % 13).to_le_bytes()).collect();
    let [before, after] = [&original, &module].map(|module| run(module, 32, &small_numbers));
    assert!(before == after, "{} changes its meaning:\n{module:#}", path.display());
    assert_eq!(
        before.iter().any(Result::is_err),
        input.contains("// faults"),
        "{}",
        path.display()
    );

    let output: String = module.functions.iter().map(|(id, f)| format!("\n{id} {f:#}")).collect();
    if output != expected && std::env::var_os("BLESS").is_some() {
        fs::write(path, format!("{input}{DIVIDER}{output}")).unwrap();
    } else if output != expected {
        eprintln!("{} becomes:\n{output}", path.display());
        return false;
    }
    true
}

fn folder() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")
}

#[test]
fn each_file_gives_its_output() {
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let failed: Vec<_> = paths.filter(|path| !check(path)).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn each_pass_has_a_file() {
    for pass in pass_names() {
        assert!(folder().join(pass).with_extension("ir").exists(), "{pass}");
    }
}
