//! Running other programs, from the repository's root.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The cargo that started this program.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Shows a command and runs it. It must succeed.
pub fn run(command: &mut Command) -> Result<()> {
    eprintln!("$ {command:?}");
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// The repository's files with one of these extensions, tracked or new.
pub fn files(extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    git.args(extensions.iter().map(|extension| format!("*.{extension}")));
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "git cannot list the repository's files");
    let names = String::from_utf8(output.stdout)?;
    Ok(names.split_terminator('\0').map(PathBuf::from).filter(|path| path.exists()).collect())
}

/// The Python of a virtual environment under `target`, which holds exactly these requirements.
pub fn python_with(name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let folder = PathBuf::from("target/python").join(name);
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (stamp, wanted) = (folder.join("requirements.txt"), requirements.join("\n"));
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder))?;
        run(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(requirements))?;
        fs::write(stamp, wanted)?;
    }
    Ok(python)
}
