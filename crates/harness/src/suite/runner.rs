//! A case on a device: checked, and then timed.

use cuda2wasm::Error;
use cuda2wasm::ops::{Ops, Tensor};

use super::Settings;
use super::baseline::{Array, flat};
use super::cases::{Case, OnDevice};
use crate::report::Outcome;
use crate::{Sampling, Times, timed};

/// A result may be off by this share of itself, and a hundredth as much of the largest.
const TOLERANCE: f32 = 1e-3;

/// A case, with its inputs and the baseline's output.
pub(super) struct Trial<'a> {
    pub case: &'a Case,
    pub inputs: &'a [Array],
    pub expected: &'a [f32],
    pub settings: &'a Settings,
}

impl Trial<'_> {
    pub fn on_device(&self, ops: &Ops) -> Outcome {
        self.try_on_device(ops).unwrap_or_else(|error| {
            let reason = error.to_string().lines().next().unwrap_or_default().into();
            match error {
                Error::OutOfMemory { .. } | Error::BufferLimit { .. } => {
                    Outcome::Skipped { reason }
                }
                _ => Outcome::Failed { reason },
            }
        })
    }

    fn try_on_device(&self, ops: &Ops) -> cuda2wasm::Result<Outcome> {
        let upload = |input: &Array| ops.tensor(input.shape(), flat(input));
        let blank = || ops.zeros::<f32>(&[self.expected.len()]);
        let verdict = |out: &Tensor<f32>| out.read(|got| self.check(got));
        match self.case.operator.on_device {
            OnDevice::Operator(run) => {
                let inputs = self.inputs.iter().map(upload).collect::<Result<Vec<_>, _>>()?;
                let run = || run(ops, &inputs, &self.case.size);
                self.measure(&mut (), |()| run(), |(), out| verdict(&out))
            }
            OnDevice::Upload => {
                let from = flat(&self.inputs[0]);
                self.measure(&mut blank()?, |to| to.copy_from(from), |to, ()| verdict(to))
            }
            OnDevice::Download => {
                let (from, mut to) = (upload(&self.inputs[0])?, vec![0.0; self.expected.len()]);
                self.measure(&mut to, |to| from.copy_to(to), |to, ()| Ok(self.check(to)))
            }
            OnDevice::Copy => {
                let from = upload(&self.inputs[0])?;
                self.measure(&mut blank()?, |to| to.copy_from_buffer(&from), |to, ()| verdict(to))
            }
        }
    }

    /// Runs once, which also compiles, and goes on to time it only if `verdict` finds nothing wrong.
    pub fn measure<State, Output, E>(
        &self,
        state: &mut State,
        run: impl Fn(&mut State) -> Result<Output, E>,
        verdict: impl FnOnce(&State, Output) -> Result<Result<(), String>, E>,
    ) -> Result<Outcome, E> {
        let output = run(state)?;
        Ok(match verdict(state, output)? {
            Ok(()) => Outcome::measured(
                time(self.settings, || run(state))?,
                self.case.size.flops,
                self.case.bytes(),
            ),
            Err(reason) => Outcome::Failed { reason },
        })
    }

    pub fn check(&self, got: &[f32]) -> Result<(), String> {
        compare(got, self.expected)
    }
}

/// Warms up, and takes samples.
pub(super) fn time<T, E>(
    settings: &Settings,
    mut run: impl FnMut() -> Result<T, E>,
) -> Result<Times, E> {
    if !settings.warm_up.is_zero() {
        Sampling::lasting(settings.warm_up).take(|| timed(&mut run))?;
    }
    settings.sampling.take(|| timed(&mut run))
}

fn compare(got: &[f32], expected: &[f32]) -> Result<(), String> {
    if got.len() != expected.len() {
        return Err(format!(
            "there are {} results, and the baseline has {}",
            got.len(),
            expected.len()
        ));
    }
    let floor = expected.iter().fold(0.0, |most, x| x.abs().max(most)) / 100.0;
    let is_close =
        |(got, want): (&f32, &f32)| (got - want).abs() <= TOLERANCE * (want.abs() + floor);
    match got.iter().zip(expected).position(|pair| !is_close(pair)) {
        Some(i) => Err(format!("result {i} is {}, and the baseline has {}", got[i], expected[i])),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn wrong_results_are_found() {
        let expected = [100.0, 0.0];
        assert_eq!(compare(&[100.01, 1e-4], &expected), Ok(()));
        assert_eq!(
            compare(&[100.0, 0.1], &expected).unwrap_err(),
            "result 1 is 0.1, and the baseline has 0"
        );
        assert!(compare(&[f32::NAN, 0.0], &expected).is_err());
        assert!(compare(&[100.0], &expected).is_err());
    }
}
