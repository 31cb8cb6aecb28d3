//! Reads the comments of a kernel file.

use anyhow::{Context, Result, bail, ensure};
use cuda2wasm_format::Cause;

use super::formula::Formula;
use super::{Launch, Script};

const MARK: &str = "// <- here";
const CONTINUATION: &str = "//   ";

/// `// NAME: TEXT`, joined with the lines that continue it.
struct Directive<'a> {
    line: u32,
    name: &'a str,
    text: String,
}

pub(super) fn parse(source: &str) -> Result<Script> {
    let mut script = Script::default();
    let mut lines = (1..).zip(source.trim_start_matches('\u{feff}').lines()).peekable();
    while let Some((number, line)) = lines.next() {
        if line.ends_with(MARK) {
            ensure!(script.marked_line.replace(number).is_none(), "two lines end in `{MARK}`");
        }
        let Some(mut directive) = Directive::on(number, line) else { continue };
        while let Some((_, more)) = lines.next_if(|(_, line)| line.starts_with(CONTINUATION)) {
            directive.text += &format!(" {}", more[CONTINUATION.len()..].trim());
        }
        directive.apply(&mut script).with_context(|| format!("line {number}"))?;
    }
    check_complete(&script)?;
    Ok(script)
}

impl<'a> Directive<'a> {
    /// Any lower-case word counts as a name, so that a misspelt directive is not taken for prose.
    fn on(line: u32, text: &'a str) -> Option<Self> {
        let (name, text) = text.strip_prefix("// ")?.split_once(':')?;
        let text = text.strip_prefix(' ').unwrap_or(text).into();
        name.bytes().all(|byte| byte.is_ascii_lowercase()).then_some(Self { line, name, text })
    }

    fn apply(self, script: &mut Script) -> Result<()> {
        let Self { line, name, text } = self;
        match (name, script.launches.last_mut()) {
            ("error", _) => script.error = Some(text),
            ("nvrtc", _) => script.nvrtc_error = Some(text),
            ("launch", _) => {
                script.launches.push(Launch { line, words: words(&text), ..Launch::default() });
            }
            (_, None) => bail!("`{name}:` stands before any `launch:`"),
            ("given", Some(launch)) => {
                let (name, formula) = text.split_once("[i]").context("expected `NAME[i] = ...`")?;
                let formula = formula.trim_start().strip_prefix('=').context("expected `=`")?;
                launch.given.push((name.into(), Formula::parse(formula)?));
            }
            ("expect", Some(launch)) => launch.expectations.push(text.parse()?),
            ("tolerance", Some(launch)) => launch.tolerance = text.parse()?,
            ("prints", Some(launch)) => launch.printed += &(text + "\n"),
            ("fault", Some(launch)) => launch.fault = Some(cause(&text)?),
            ("finds", Some(launch)) => launch.findings.push(text.parse()?),
            ("refused", Some(launch)) => {
                launch.refusal = Some(serde_json::from_value(text.replace(' ', "_").into())?);
            }
            ("path", Some(launch)) => {
                ensure!(text == "scalar" || text == "vector", "expected `scalar` or `vector`");
                launch.needs_width_one = text == "scalar";
            }
            _ => bail!("`{name}:` is not a directive"),
        }
        Ok(())
    }
}

/// Splits at spaces outside single quotes, as a shell does.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut quoted = false;
    let words = text.split(|character| {
        quoted ^= character == '\'';
        character == ' ' && !quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('\'', "")).collect()
}

fn cause(kind: &str) -> Result<Cause> {
    Ok(match kind {
        "access" => Cause::Access,
        "assert" => Cause::Assert(String::new()),
        "trap" => Cause::Trap,
        "stack overflow" => Cause::StackOverflow,
        "deadlock" => Cause::Deadlock,
        "timeout" => Cause::Stopped,
        _ => bail!("`{kind}` is not a kind of fault"),
    })
}

/// Rejects a file that would pass without checking something.
fn check_complete(script: &Script) -> Result<()> {
    let Script { launches, error, marked_line, .. } = script;
    ensure!(launches.is_empty() == error.is_some(), "expected either `launch:` or `error:`");
    for Launch { line, expectations, printed, fault, .. } in launches {
        let expects = !expectations.is_empty() || !printed.is_empty() || fault.is_some();
        ensure!(expects, "the launch on line {line} expects nothing");
    }
    let fails = error.is_some() || launches.iter().any(|launch| launch.fault.is_some());
    ensure!(fails == marked_line.is_some(), "a fault or error and a `{MARK}` need each other");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_is_joined_and_split_into_words() {
        let script = parse("// launch: --kernel 'k<a, b>'\n//   n=1\n// prints:  x\n").unwrap();
        assert_eq!(script.launches[0].words, ["--kernel", "k<a, b>", "n=1"]);
        assert_eq!(script.launches[0].printed, " x\n");
    }

    #[test]
    fn a_file_that_checks_nothing_is_rejected() {
        for source in [
            "",
            "// launch: n=1",
            "// expect: a=[1]",
            "// launch: n=1\n// expect: a=[1]\n// expcet: b=[1]",
            "// launch: n=1\n// fault: access",
            "// error: text",
        ] {
            assert!(parse(source).is_err(), "{source}");
        }
    }
}
