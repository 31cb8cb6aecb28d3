//! A program that answers each line of JSON with one line, and ends with its input.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) struct Helper(io::Result<Mutex<Child>>);

impl Helper {
    pub fn start(program: &mut Command) -> Self {
        Self(program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map(Mutex::new))
    }

    pub fn ask<T: DeserializeOwned>(&self, request: &Value) -> Result<T> {
        let child = self.0.as_ref().map_err(|error| anyhow!("cannot start node: {error}"))?;
        let mut child = child.lock().expect("nothing panics under this lock");
        let (request, mut answer) = (format!("{request}\n"), String::new());
        child.stdin.as_mut().expect("piped").write_all(request.as_bytes())?;
        BufReader::new(child.stdout.as_mut().expect("piped")).read_line(&mut answer)?;
        serde_json::from_str(&answer).context("node gave no answer")
    }
}
