//! `cuda2wasm run`

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cuda2wasm_runtime::{Error, Output};

use crate::args::Run;
use crate::console;
use crate::destination::{Destination, Staged};
use crate::input::Input;

pub(crate) fn run(args: &Run) -> Result<()> {
    let invocation = &args.invocation;
    ensure!(args.arguments.is_empty(), "what follows `--` is for a program, and not a launch");
    let input = Input::read(&invocation.file)?;
    let saves = destinations(args)?;
    let bindings = input.bind(args.backend.backend(), invocation.device(), invocation)?;
    let kernel = bindings.kernel();
    for (name, _) in &saves {
        bindings.check_name(name).with_context(|| format!("cannot save `{name}`"))?;
    }

    // Text must not get into a file that is saved to standard output.
    let is_taken = saves.iter().any(|(_, destination)| destination.is_stdout());
    let kernel = kernel.clone().with_output(if is_taken {
        Output::to(io::stderr())
    } else {
        Output::stdout()
    });
    match kernel.launch(invocation.launch()?, &bindings.arguments()[..]) {
        Err(Error::Output(error)) => console::unless_closed(Err(error)).map_err(Error::Output)?,
        launched => launched.map_err(|error| input.explain(error))?,
    }

    if saves.is_empty() {
        console::tell(&bindings.summary()?);
    }
    // No file is replaced until every one has been written.
    let staged = saves.iter().map(|(name, destination)| {
        bindings.inspect(name, |array| destination.stage(|file| array.save(file)))
    });
    staged.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Staged::commit)
}

fn destinations(args: &Run) -> Result<Vec<(&str, Destination)>> {
    let mut saves: Vec<(&str, Destination)> = Vec::new();
    for save in &args.saves {
        let (name, path) = (save.split_once('=').filter(|(_, path)| !path.is_empty()))
            .with_context(|| format!("expected --save PARAM=OUT.npy, and not `{save}`"))?;
        let destination = Destination::new(Path::new(path), &args.invocation.file)?;
        let repeated = saves.iter().any(|(_, earlier)| earlier.is_same_file(&destination));
        ensure!(!repeated, "--save names {path} more than once");
        saves.push((name, destination));
    }
    Ok(saves)
}
