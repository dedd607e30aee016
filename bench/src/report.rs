//! The results, as a table or as JSON.

use anyhow::Result;
use serde::Serialize;

use crate::rows::Row;
use crate::workspace::NotOffered;

const NAME_WIDTH: usize = 20;
const CELL_WIDTH: usize = 30;
const BASELINE_WIDTH: usize = 18;

#[derive(Serialize)]
pub struct Report {
    device: String,
    /// The baseline, ours, and then the other loaders.
    pub columns: Vec<String>,
    pub rows: Vec<RowReport>,
}

#[derive(Serialize)]
pub struct RowReport {
    name: &'static str,
    baseline: &'static str,
    target_ratio: Option<f64>,
    target_met: Option<bool>,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
enum Cell {
    Measured {
        /// The median, for one operation.
        seconds: f64,
        /// From the first quartile to the third, as a fraction of the median.
        spread: f64,
        /// The median over the rounds of this column's time over the baseline's.
        ratio: Option<f64>,
    },
    NotOffered,
    Failed {
        error: String,
    },
}

impl Report {
    pub fn new(device: String) -> Self {
        Self { device, columns: vec!["baseline".into(), "urus".into()], rows: Vec::new() }
    }

    pub fn heading(&self) -> String {
        let key = "median time of one operation, ±half the interquartile range, and ratio to the baseline";
        format!("{}: {key}\n{}", self.device, line("row", self.columns.iter().cloned(), "target"))
    }
}

impl RowReport {
    pub fn new(row: &Row, columns: Vec<Result<Vec<f64>>>) -> Self {
        let baseline = columns[0].as_deref().ok();
        let cells: Vec<_> = columns.iter().map(|times| Cell::new(times, baseline)).collect();
        let target_met = match cells[1] {
            Cell::Measured { ratio, .. } => {
                ratio.zip(row.target).map(|(ratio, most)| ratio <= most)
            }
            _ => None,
        };
        Self { name: row.name, baseline: row.baseline, target_ratio: row.target, target_met, cells }
    }

    /// Whether the baseline or our column failed.
    pub fn has_failed(&self) -> bool {
        self.cells[..2].iter().any(|cell| matches!(cell, Cell::Failed { .. }))
    }

    /// Its line of the table, with a line under it for each failure.
    pub fn line(&self, columns: &[String]) -> String {
        let cells = self.cells.iter().enumerate().map(|(column, cell)| cell.text(column > 0));
        let verdict = self.target_met.map_or("", |met| if met { " met" } else { " MISSED" });
        let target = self.target_ratio.map_or("-".into(), ratio_text);
        let mut text = line(self.name, cells, &(target + verdict));
        for (column, cell) in columns.iter().zip(&self.cells) {
            if let Cell::Failed { error } = cell {
                text += &format!("\n  {column}: {error}");
            }
        }
        text
    }
}

impl Cell {
    fn new(times: &Result<Vec<f64>>, baseline: Option<&[f64]>) -> Self {
        match times {
            Ok(times) => {
                let [low, seconds, high] = quartiles(times.clone());
                let ratios = |base: &[f64]| times.iter().zip(base).map(|(a, b)| a / b).collect();
                let ratio = baseline.map(|base| quartiles(ratios(base))[1]);
                Self::Measured { seconds, spread: (high - low) / seconds, ratio }
            }
            Err(error) if error.is::<NotOffered>() => Self::NotOffered,
            Err(error) => Self::Failed { error: format!("{error:#}") },
        }
    }

    fn text(&self, with_ratio: bool) -> String {
        match *self {
            Self::Measured { seconds, spread, ratio } => {
                let (value, unit) =
                    if seconds < 1e-3 { (seconds * 1e6, "µs") } else { (seconds * 1e3, "ms") };
                let ratio = ratio.filter(|_| with_ratio).map(ratio_text).unwrap_or_default();
                format!("{value:.2} {unit} ±{:.0}% {ratio}", spread * 50.0)
            }
            Self::NotOffered => "-".into(),
            Self::Failed { .. } => "FAILED".into(),
        }
    }
}

fn line(name: &str, cells: impl Iterator<Item = String>, target: &str) -> String {
    let width = |column| if column == 0 { BASELINE_WIDTH } else { CELL_WIDTH };
    let cells: String =
        cells.enumerate().map(|(at, cell)| format!("{cell:0$} ", width(at))).collect();
    format!("{name:NAME_WIDTH$}{cells}{target}")
}

fn ratio_text(ratio: f64) -> String {
    if ratio < 0.67 { format!("{:.1}× faster", 1.0 / ratio) } else { format!("{ratio:.3}×") }
}

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|fraction| {
        let at = fraction * (values.len() - 1) as f64;
        let (below, above) = (values[at.floor() as usize], values[at.ceil() as usize]);
        below + (above - below) * at.fract()
    })
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;
    use crate::rows::GPU_ROWS;

    #[test]
    fn the_ratio_is_taken_round_by_round_and_only_our_failures_count() {
        let theirs = [Err(anyhow!("no SPIR-V").context(NotOffered)), Err(anyhow!("it broke"))];
        let ours = [Ok(vec![1e-6, 2e-6, 9e-6]), Ok(vec![2e-6, 1e-6, 21e-6])];
        let row = RowReport::new(&GPU_ROWS[0], ours.into_iter().chain(theirs).collect());
        let text = row.line(&["a", "b", "c", "d"].map(String::from));
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(
            words,
            "launch 2.00 µs ±100% 2.00 µs ±250% 2.000× - FAILED 1.030× MISSED d: it broke"
        );
        assert!(!row.has_failed());
    }
}
