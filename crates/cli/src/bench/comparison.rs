//! Two sides' reports, and what changed between them.

use std::fmt;

use image::RgbaImage;
use serde::Serialize;

use super::estimate::Change;
use super::report::{Named, Report, Series};
use super::side::Side;
use crate::arguments::Assignment;
use crate::failure::Result;
use crate::table::{self, Table};

#[derive(Serialize)]
pub struct Comparison {
    a: Report,
    b: Report,
    /// What side b changes.
    settings: Vec<String>,
    change: Named<Option<Change>>,
    picture: PictureDifference,
    verdict: String,
}

/// How far the last frames differ, in 8-bit levels.
#[derive(Debug, PartialEq, Serialize)]
struct PictureDifference {
    /// The share of pixels that differ at all.
    pixels: f64,
    /// The mean over pixels of their largest channel's difference.
    mean: f64,
    max: u8,
}

/// A row of the table: a name, and its times on each side that has them.
type Pair<'a> = (&'a str, Option<&'a Series>, Option<&'a Series>);

impl Comparison {
    pub fn new(a: &mut Side, b: &mut Side, changes: &[Assignment], ready_s: f64) -> Result<Self> {
        let picture = PictureDifference::between(&a.last_picture()?, &b.last_picture()?);
        let (a, b) = (Report::new(a, ready_s), Report::new(b, ready_s));
        let change = totals(&a, &b).map(|(name, a, b)| (name.to_owned(), change(a, b)));
        Ok(Self {
            settings: changes.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            change: Named(change.into()),
            picture,
            verdict: verdict(Change::between(&a.frame_ms.0, &b.frame_ms.0)),
            a,
            b,
        })
    }

    /// Every pass that either side ran.
    fn passes(&self) -> Vec<Pair<'_>> {
        let (a, b) = (&self.a.passes, &self.b.passes);
        let only_in_b = b.iter().filter(|(name, _)| a.get(name).is_none());
        a.iter().chain(only_in_b).map(|(name, _)| (name, a.get(name), b.get(name))).collect()
    }
}

fn totals<'a>(a: &'a Report, b: &'a Report) -> [Pair<'a>; 3] {
    [
        ("frame_ms", Some(&a.frame_ms), Some(&b.frame_ms)),
        ("cpu_ms", Some(&a.cpu_ms), Some(&b.cpu_ms)),
        ("gpu_ms", a.gpu_ms.as_ref(), b.gpu_ms.as_ref()),
    ]
}

fn change(a: Option<&Series>, b: Option<&Series>) -> Option<Change> {
    Change::between(&a?.0, &b?.0)
}

fn verdict(frame_time: Option<Change>) -> String {
    match frame_time {
        Some(change) if change.significant => {
            format!(
                "b is {}: its frame time changes by {change}.",
                if change.percent < 0.0 { "faster" } else { "slower" }
            )
        }
        Some(change) if change.interval.is_some() => format!("No difference in frame time beyond noise ({change})."),
        _ => "Too few frames to tell a difference from noise.".to_owned(),
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(1);
        for (title, pairs) in [("means", totals(&self.a, &self.b).into()), ("GPU passes, ms", self.passes())] {
            table.section(&[title, "a", "b", "change, 95% interval"]);
            pairs.into_iter().for_each(|pair| table.row(time_row(pair)));
        }
        table.section(&["counters", "a", "b", "change"]);
        for ((name, &a), (_, &b)) in self.a.counters.iter().zip(self.b.counters.iter()) {
            let change = if a == b || a == 0.0 { String::new() } else { format!("{:+.1}%", 100.0 * (b - a) / a) };
            table.row([format!("  {name}"), table::count(a), table::count(b), change]);
        }
        let Self { a, settings, picture, verdict, .. } = self;
        write!(formatter, "{}\nb has {}\n\n{table}\n{verdict}\n{picture}", a.heading(), settings.join(" "))
    }
}

fn time_row((name, a, b): Pair) -> [String; 5] {
    let time = |series: Option<&Series>| series.map_or("-".to_owned(), |series| format!("{:.2}", series.mean()));
    let change = change(a, b);
    let mark = if change.as_ref().is_some_and(|change| change.significant) { "*" } else { "" };
    [
        format!("  {name}"),
        time(a),
        time(b),
        change.map(|change| change.to_string()).unwrap_or_default(),
        mark.to_owned(),
    ]
}

impl PictureDifference {
    fn between(a: &RgbaImage, b: &RgbaImage) -> Self {
        let (mut differing, mut sum, mut max) = (0_u64, 0_u64, 0);
        for (a, b) in a.pixels().zip(b.pixels()) {
            let difference = a.0.iter().zip(b.0).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max);
            differing += u64::from(difference > 0);
            sum += u64::from(difference);
            max = max.max(difference);
        }
        let count = a.pixels().len() as f64;
        Self { pixels: differing as f64 / count, mean: sum as f64 / count, max }
    }
}

impl fmt::Display for PictureDifference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pixels, mean, max } = *self;
        if max == 0 {
            return write!(formatter, "The last pictures are identical.");
        }
        let percent = 100.0 * pixels;
        write!(
            formatter,
            "The last pictures differ in {percent:.2}% of pixels: mean {mean:.3}, worst {max} of 255 levels."
        )
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn a_pixel_differs_by_its_largest_channel() {
        let a = RgbaImage::from_pixel(2, 2, Rgba([10, 10, 10, 255]));
        let mut b = a.clone();
        b[(1, 0)] = Rgba([12, 2, 10, 255]);
        assert_eq!(PictureDifference::between(&a, &b), PictureDifference { pixels: 0.25, mean: 2.0, max: 8 });
    }
}
