//! `program`, on a system where whole programs cannot be built.

use anyhow::{Error, Result, bail};

pub(crate) use self::{refuse as cc, refuse as exec, refuse as run};

pub(crate) fn refuse<T>(_: &T) -> Result<()> {
    bail!(
        "whole programs need Linux and glibc: here, launch a kernel with `run --grid 4 --block 256`"
    )
}

pub(crate) fn is_unknown_flag(_: &Error) -> bool {
    false
}
