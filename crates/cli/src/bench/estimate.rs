//! Summaries of a series of times, and the change between two series.

use std::fmt;

use serde::Serialize;

/// Two runs of the same code differ by about this much, through where their memory happens to lie.
const NOISE_FLOOR_PERCENT: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub mean: f64,
    pub median: f64,
    /// By nearest rank: a value that occurred.
    pub p95: f64,
    pub max: f64,
}

impl Summary {
    /// `values` must not be empty.
    pub fn of(values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        Self {
            mean: mean(values),
            median: sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
            p95: sorted[(count * 95).div_ceil(100) - 1],
            max: sorted[count - 1],
        }
    }
}

/// How the mean moved from a to b.
#[derive(Debug, Serialize)]
pub struct Change {
    pub percent: f64,
    /// The 95% confidence interval of `percent`; absent with fewer than three frames.
    pub interval: Option<[f64; 2]>,
    /// Whether the whole interval lies beyond the noise floor.
    pub significant: bool,
}

impl Change {
    /// Pairs the values frame by frame, which cancels what the frame's content does to both sides.
    /// There is no change to speak of if `a` took no time.
    pub fn between(a: &[f64], b: &[f64]) -> Option<Self> {
        let base = Some(mean(a)).filter(|&base| base > 0.0)?;
        let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| 100.0 * (b - a) / base).collect();
        let percent = mean(&differences);
        let interval = margin(&differences).map(|margin| [percent - margin, percent + margin]);
        let significant = interval.is_some_and(|[low, high]| low > NOISE_FLOOR_PERCENT || high < -NOISE_FLOOR_PERCENT);
        Some(Self { percent, interval, significant })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:+.1}%", self.percent)?;
        self.interval.map_or(Ok(()), |[_, high]| write!(formatter, " ± {:.1}", high - self.percent))
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Half the width of the 95% confidence interval of the mean.
fn margin(values: &[f64]) -> Option<f64> {
    let (count, centre) = (values.len() as f64, mean(values));
    let variance = values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0);
    (values.len() >= 3).then(|| student_t(count - 1.0) * (variance / count).sqrt())
}

/// The 97.5% quantile of Student's t, by its Cornish-Fisher series in 1/ν. Within 1% from two degrees of freedom.
fn student_t(freedom: f64) -> f64 {
    [1.5895, 2.5558, 2.8225, 2.3723, 1.96].iter().fold(0.0, |sum, term| sum / freedom + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_has_the_textbook_values() {
        let values: Vec<f64> = (1..=40).rev().map(f64::from).collect();
        assert_eq!(Summary::of(&values), Summary { mean: 20.5, median: 20.5, p95: 38.0, max: 40.0 });
        assert_eq!(Summary::of(&[3.0]), Summary { mean: 3.0, median: 3.0, p95: 3.0, max: 3.0 });
    }

    #[test]
    fn the_quantile_matches_the_tables() {
        for (freedom, expected) in [(2.0, 4.303), (5.0, 2.571), (29.0, 2.045)] {
            assert!((student_t(freedom) / expected - 1.0).abs() < 0.01);
        }
    }

    #[test]
    fn pairing_finds_a_small_change_among_very_different_frames() {
        let a = [10.0, 50.0, 20.0, 80.0, 40.0];
        let change = Change::between(&a, &a.map(|ms| ms + 2.0)).unwrap();
        assert!(change.significant);
        assert_eq!(change.to_string(), "+5.0% ± 0.0");
    }

    #[test]
    fn noise_and_too_few_frames_are_no_difference() {
        assert!(!Change::between(&[10.0, 12.0, 9.0, 11.0], &[12.0, 10.0, 12.0, 10.0]).unwrap().significant);
        assert!(!Change::between(&[10.0; 9], &[10.1; 9]).unwrap().significant);
        assert!(!Change::between(&[10.0; 2], &[20.0; 2]).unwrap().significant);
    }
}
