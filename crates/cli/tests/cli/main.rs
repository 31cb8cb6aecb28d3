//! The `cuda2wasm` program, run as a user runs it.

mod backends;
mod check;
mod commands;
mod files;
mod manual;
mod npy;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod programs;
mod suite;
mod values;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const SCALE: &str = "__global__ void scale(float* data, float factor) {
    data[threadIdx.x] *= factor;
}
";

/// A folder to run in, whose name has a space in it.
struct Folder(TempDir);

/// What a run wrote.
struct Streams {
    stdout: String,
    stderr: String,
}

impl Folder {
    /// A folder that holds `k.cu`.
    fn with(source: &str) -> Self {
        let folder = Self(TempDir::with_prefix("cuda2wasm test ").unwrap());
        folder.write("k.cu", source);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Spaces part the words of `line`, and `~` is a space within one.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuda2wasm"));
        command.args(line.split_whitespace().map(|word| word.replace('~', " ")));
        command.current_dir(self.0.path()).env("CUDA2WASM_CACHE_DIR", "");
        command
    }

    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> Streams {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        assert_eq!(output.status.code(), Some(code), "{line}\n{stderr}");
        Streams { stdout, stderr }
    }

    /// The buffers that one block of `threads` leaves.
    #[track_caller]
    fn shows(&self, threads: u32, rest: &str) -> String {
        self.exits(0, &format!("run k.cu --grid 1 --block {threads} {rest}")).stderr
    }

    /// Checks for exit code 1, no results, and an error with `expected` in it.
    #[track_caller]
    fn fails(&self, line: &str, expected: &str) {
        let Streams { stdout, stderr } = self.exits(1, line);
        assert!(stdout.is_empty() && stderr.contains(expected), "{line}\n{stderr}");
    }
}
