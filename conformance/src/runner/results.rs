//! The results of a run. Their fields are those of the JSON file.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

/// The name under which an adapter that ought to have a device, and has none, is reported.
pub const NO_DEVICE: &str = "adapter.has_a_device";
/// The name under which a device that does not open is reported.
pub const OPENING: &str = "worker.opens_the_device";
/// The name under which the releases, the teardown and the exit of the last worker are reported.
pub const EXIT: &str = "worker.exits_cleanly";

#[derive(Serialize)]
pub struct Results {
    #[serde(flatten)]
    pub counts: Counts,
    pub devices: Vec<DeviceResults>,
}

#[derive(Default, Serialize)]
pub struct DeviceResults {
    pub label: String,
    pub name: String,
    pub platform: String,
    /// For an AMD GPU, its processor and features.
    pub version: String,
    pub driver: String,
    /// The rows of the feature matrix, or none if the device did not open.
    #[serde(serialize_with = "as_map")]
    pub features: Vec<(&'static str, bool)>,
    pub cases: Vec<CaseResult>,
}

#[derive(Serialize)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    /// Why it failed or was skipped.
    pub message: String,
    /// What the worker printed meanwhile.
    pub output: String,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
    KnownFailure,
}

#[derive(Clone, Copy, Serialize)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub known_failures: usize,
}

fn as_map<S: Serializer>(rows: &[(&str, bool)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(rows.iter().copied())
}

impl Results {
    pub fn new(devices: Vec<DeviceResults>) -> Self {
        Self { counts: Counts::of(&devices), devices }
    }

    /// Which device has which feature, as a Markdown table.
    pub fn matrix(&self) -> String {
        let devices: Vec<_> = self.devices.iter().filter(|d| !d.features.is_empty()).collect();
        let row = |head: &str, cell: &dyn Fn(&DeviceResults) -> &str| {
            let cells = devices.iter().map(|d| format!(" {:1$} |", cell(d), d.label.len()));
            format!("| {head:25} |{}\n", cells.collect::<String>())
        };
        let mut table = row("feature", &|device| &device.label) + &row("---", &|_| "---");
        for (index, feature) in crate::features::MATRIX.iter().enumerate() {
            table += &row(feature.name, &|d| if d.features[index].1 { "yes" } else { "no" });
        }
        table
    }
}

impl DeviceResults {
    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(move |case| case.verdict == verdict)
    }
}

impl CaseResult {
    /// The first line of its message.
    pub fn headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Counts {
    pub fn of(devices: &[DeviceResults]) -> Self {
        let count = |verdict| devices.iter().flat_map(|it| it.with_verdict(verdict)).count();
        Self {
            passed: count(Verdict::Passed),
            failed: count(Verdict::Failed),
            skipped: count(Verdict::Skipped),
            known_failures: count(Verdict::KnownFailure),
        }
    }
}

impl Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}
