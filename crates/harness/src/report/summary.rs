//! A device's speed-ups over the baseline, in a few figures.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::ratio;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Summary {
    pub runner: String,
    /// The geometric mean.
    pub mean_speedup: f64,
    pub best: Ranked,
    pub worst: Ranked,
    pub top_five: Vec<Ranked>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranked {
    operator: String,
    size: String,
    speedup: f64,
}

impl Summary {
    /// `None` if the runner has no speed-up among `entries`.
    pub fn of(runner: &str, entries: &[Entry]) -> Option<Self> {
        let rank = |entry: &Entry| {
            let speedup = entry.figures()?.speedup.filter(|_| entry.runner == runner)?;
            Some(Ranked { operator: entry.operator.clone(), size: entry.size.clone(), speedup })
        };
        let mut ranked: Vec<_> = entries.iter().filter_map(rank).collect();
        ranked.sort_by(|a, b| b.speedup.total_cmp(&a.speedup));
        let (best, worst) = (ranked.first()?.clone(), ranked.last()?.clone());
        let mean_speedup =
            (ranked.iter().map(|it| it.speedup.ln()).sum::<f64>() / ranked.len() as f64).exp();
        ranked.truncate(5);
        Some(Self { runner: runner.into(), mean_speedup, best, worst, top_five: ranked })
    }
}

impl fmt::Display for Ranked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}/{}", ratio(self.speedup), self.operator, self.size)
    }
}
