//! Taking samples of time, and summarising them.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// How long to take samples for. There is always at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The fewest samples, unless [`most_time`](Self::most_time) has passed.
    pub iterations: usize,
    /// The least time.
    pub least_time: Duration,
    /// No sample starts after this.
    pub most_time: Option<Duration>,
}

impl Sampling {
    /// As many samples as start within `time`.
    pub const fn lasting(time: Duration) -> Self {
        Self { iterations: 1, least_time: time, most_time: Some(time) }
    }

    /// Takes the samples, and stops at the first error.
    pub fn take<E>(self, mut sample: impl FnMut() -> Result<Duration, E>) -> Result<Times, E> {
        let (start, mut samples) = (Instant::now(), Vec::new());
        loop {
            samples.push(sample()?.as_nanos() as f64 / 1e6);
            let elapsed = start.elapsed();
            let is_enough = samples.len() >= self.iterations && elapsed >= self.least_time;
            if is_enough || self.most_time.is_some_and(|most| elapsed >= most) {
                return Ok(Times::of(samples));
            }
        }
    }
}

/// How long `action` takes, without dropping its result.
pub fn timed<T, E>(action: impl FnOnce() -> Result<T, E>) -> Result<Duration, E> {
    let start = Instant::now();
    action().map(|_| start.elapsed())
}

/// Milliseconds for people, such as `1.23µs`.
pub fn duration(milliseconds: f64) -> String {
    Duration::try_from_secs_f64(milliseconds / 1e3).map_or("-".into(), |time| format!("{time:.2?}"))
}

/// A ratio of speeds for people, such as `2.50x` or `1/40x`.
pub fn ratio(speed: f64) -> String {
    match speed {
        ..0.1 => format!("1/{:.0}x", speed.recip()),
        _ => format!("{speed:.2}x"),
    }
}

/// A summary of samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Times {
    pub samples: usize,
    pub median_ms: f64,
    pub mean_ms: f64,
    pub min_ms: f64,
    pub max_ms: f64,
    pub stddev_ms: f64,
    pub p95_ms: f64,
    pub p99_ms: f64,
}

impl Times {
    /// Summarises at least one sample. Percentiles are interpolated, as NumPy's are.
    fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let count = samples.len() as f64;
        let percentile = |share: f64| {
            let rank = share * (count - 1.0);
            let (below, above) = (samples[rank as usize], samples[rank.ceil() as usize]);
            below + (above - below) * rank.fract()
        };
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / count;
        Self {
            samples: samples.len(),
            median_ms: percentile(0.5),
            mean_ms: mean,
            min_ms: percentile(0.0),
            max_ms: percentile(1.0),
            stddev_ms: variance.sqrt(),
            p95_ms: percentile(0.95),
            p99_ms: percentile(0.99),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_time_outranks_the_iterations() {
        let count = |most_time| {
            let sampling = Sampling { iterations: 7, least_time: Duration::ZERO, most_time };
            sampling.take(|| Ok::<_, ()>(Duration::ZERO)).unwrap().samples
        };
        assert_eq!([count(None), count(Some(Duration::ZERO))], [7, 1]);
    }

    #[test]
    fn statistics_match_numpy() {
        let times = Times::of(vec![9.0, 4.0, 2.0, 5.0, 4.0, 7.0, 4.0, 5.0]);
        let Times { median_ms, mean_ms, min_ms, max_ms, stddev_ms, p95_ms, .. } = times;
        assert_eq!([median_ms, mean_ms, min_ms, max_ms, stddev_ms], [4.5, 5.0, 2.0, 9.0, 2.0]);
        assert!((p95_ms - 8.3).abs() < 1e-12);
    }
}
