//! The manual's commands, run as they are written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Folder;
use crate::backends::is_present;

const PROGRAM: &str = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }";

/// A file of the repository.
fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

/// A page's blocks of code in one language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let all = page.split("```").skip(1).step_by(2);
    all.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// What follows the program's name in each of a page's commands.
fn commands(page: &str) -> impl Iterator<Item = &str> {
    let lines = blocks(page, "sh").flat_map(str::lines).filter_map(|line| line.split('#').next());
    lines.filter_map(|line| {
        line.strip_prefix("cuda2wasm ").or(line.strip_prefix("cargo run --release -- "))
    })
}

#[test]
fn the_readmes_commands_succeed_and_the_first_shows_what_it_says() {
    let (page, folder) = (read("README.md"), Folder::with(""));
    folder.write("program.cu", PROGRAM);
    let mut shown = Vec::new();
    for line in commands(&page) {
        for path in line.split_whitespace().filter(|word| word.starts_with("kernels/")) {
            folder.write(path, read(path));
        }
        if line.contains("webgpu") && !is_present(&folder, "webgpu")
            || line.contains("program.cu") && !cfg!(target_os = "linux")
        {
            writeln!(io::stderr(), "skipped: this machine cannot `{}`", line.trim_end()).unwrap();
        } else {
            shown.push(folder.exits(0, line).stderr);
        }
    }
    assert_eq!(shown[0], blocks(&page, "text").next().unwrap());
}

#[test]
fn a_race_is_shown_as_on_the_checkers_page() {
    let (page, folder) = (read("docs/checker.md"), Folder::with(""));
    folder.write("reverse.cu", blocks(&page, "cuda").next().unwrap());
    let shown = folder.exits(1, commands(&page).next().unwrap()).stderr;
    assert_eq!(shown, blocks(&page, "text").next().unwrap());
}
