//! A summary of timings.

use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Times {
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
    pub fn of(mut samples: Vec<f64>) -> Self {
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
    fn statistics_match_numpy() {
        let times = Times::of(vec![9.0, 4.0, 2.0, 5.0, 4.0, 7.0, 4.0, 5.0]);
        let Times { median_ms, mean_ms, min_ms, max_ms, stddev_ms, p95_ms, .. } = times;
        assert_eq!([median_ms, mean_ms, min_ms, max_ms, stddev_ms], [4.5, 5.0, 2.0, 9.0, 2.0]);
        assert!((p95_ms - 8.3).abs() < 1e-12);
    }
}
