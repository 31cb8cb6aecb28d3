//! Running other programs, from the repository's root.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The cargo that started this program.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Whether a program is installed.
pub fn exists(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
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

/// A folder under `target` in which `install` has put exactly these packages.
fn installed(
    name: &str,
    packages: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = Path::new("target/tools").join(name);
    let (stamp, wanted) = (folder.join("installed.txt"), packages.join("\n"));
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        install(&folder)?;
        fs::write(stamp, wanted)?;
    }
    Ok(folder)
}

/// The Python of a virtual environment with these packages from PyPI.
pub fn python_with(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let python = "bin/python";
    let folder = installed(name, packages, |folder| {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(folder))?;
        run(Command::new(folder.join(python))
            .args(["-m", "pip", "install", "--quiet"])
            .args(packages))
    })?;
    Ok(folder.join(python))
}

/// The `node_modules` folder of these packages from npm.
pub fn node_modules_with(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = installed(name, packages, |folder| {
        let install = ["install", "--no-audit", "--no-fund", "--prefix"];
        run(Command::new("npm").args(install).arg(folder).args(packages))
    })?;
    Ok(folder.join("node_modules"))
}

/// A folder with these packages from conda-forge.
pub fn conda_with(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = installed(name, packages, |folder| {
        let create = ["create", "--quiet", "--yes", "--override-channels", "--channel=conda-forge"];
        let mut micromamba = Command::new("micromamba");
        run(micromamba.args(create).arg("--prefix").arg(path::absolute(folder)?).args(packages))
    })?;
    Ok(path::absolute(folder)?)
}
