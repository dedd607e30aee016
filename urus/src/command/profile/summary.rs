//! The tables that say where the time went.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use urus_records::profile::{Command, Kind, Record};

use super::Source;
use crate::command::output::NAME;

/// A table has the rows that took longest, and one for all the rest.
const ROWS: usize = 20;

#[derive(Default)]
pub(super) struct Summary {
    processes: BTreeSet<u32>,
    tables: BTreeMap<Kind, BTreeMap<String, Total>>,
    /// By its place, and then by process.
    memory: BTreeMap<String, BTreeMap<u32, Usage>>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    calls: u64,
    nanoseconds: u64,
    /// The sum of a transfer's, or the most of a kernel's.
    bytes: u64,
    registers: Option<u32>,
}

#[derive(Default)]
struct Usage {
    allocations: u64,
    live: i64,
    peak: i64,
}

impl Summary {
    pub fn add(&mut self, source: &Source, record: &Record) {
        let mut count = |kind, name, [start, end]: [u64; 2], bytes: u64, registers| {
            let total = self.tables.entry(kind).or_default();
            let total = total.entry(source.text(name).into()).or_default();
            total.calls += 1;
            total.nanoseconds += end.saturating_sub(start);
            total.bytes =
                if kind == Kind::Kernel { total.bytes.max(bytes) } else { total.bytes + bytes };
            total.registers = total.registers.max(registers);
        };
        match *record {
            Record::Process { id, .. } => _ = self.processes.insert(id),
            Record::Text(_) => {}
            Record::Command(Command { kind, name, run, bytes, registers, .. }) => {
                count(kind, name, run, bytes, registers);
            }
            Record::Activity { kind, name, start, end, .. } => {
                count(kind, name, [start, end], 0, None)
            }
            Record::Memory { place, bytes, .. } => {
                let usage = self.memory.entry(source.text(place).into()).or_default();
                let usage = usage.entry(source.process).or_default();
                usage.allocations += u64::from(bytes > 0);
                usage.live += bytes;
                usage.peak = usage.peak.max(usage.live);
            }
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.processes.len() {
            0 => return writeln!(f, "urus profile: nothing was done on any device of Urus's"),
            1 => writeln!(f, "urus profile: 1 process")?,
            count => writeln!(f, "urus profile: {count} processes")?,
        }
        for (&kind, totals) in &self.tables {
            table(f, kind, totals)?;
        }
        if !self.memory.is_empty() {
            writeln!(f, "\n{NAME}{:>11}{:>11}  memory{NAME:#}", "peak", "blocks")?;
        }
        for (place, processes) in &self.memory {
            let peak = processes.values().map(|it| it.peak).max().unwrap_or(0);
            let blocks: u64 = processes.values().map(|it| it.allocations).sum();
            writeln!(f, "{:>11}{blocks:>11}  {place}", size(peak as u64))?;
        }
        Ok(())
    }
}

fn table(f: &mut Formatter<'_>, kind: Kind, totals: &BTreeMap<String, Total>) -> fmt::Result {
    let (title, more): (_, &[_]) = match kind {
        Kind::Kernel => ("kernel", &["registers", "private"]),
        Kind::Transfer => ("transfer", &["bytes", "rate"]),
        Kind::Library => ("library routine", &[]),
        Kind::Compile => ("compiled", &[]),
        Kind::CacheHit => ("taken from the cache", &[]),
        Kind::Wait => ("the host waited", &[]),
    };
    let heads = ["time", "calls", "each"].iter().chain(more).map(|head| format!("{head:>11}"));
    writeln!(f, "\n{NAME}{}  {title}{NAME:#}", String::from_iter(heads))?;
    let mut rows = Vec::from_iter(totals.iter().map(|(name, total)| (name.clone(), *total)));
    rows.sort_by_key(|row| Reverse(row.1.nanoseconds));
    // Which kernels were cached hardly matters.
    let shown = if kind == Kind::CacheHit { 0 } else { ROWS };
    if let rest @ [_, ..] = &rows.split_off(shown.min(rows.len()))[..] {
        let (calls, nanoseconds) =
            (rest.iter().map(|it| it.1.calls).sum(), rest.iter().map(|it| it.1.nanoseconds).sum());
        let name = format!("{} {}", rest.len(), if shown == 0 { "kernels" } else { "others" });
        rows.push((name, Total { calls, nanoseconds, ..Total::default() }));
    }
    for (name, Total { calls, nanoseconds, bytes, registers }) in rows {
        let mut cells = vec![time(nanoseconds), calls.to_string(), time(nanoseconds / calls)];
        let rate = match bytes as f64 / nanoseconds.max(1) as f64 {
            slow @ ..1.0 => format!("{:.1} MB/s", slow * 1e3),
            fast => format!("{fast:.1} GB/s"),
        };
        match kind {
            Kind::Kernel => cells.extend(
                registers.map_or(["-".into(), "-".into()], |it| [it.to_string(), size(bytes)]),
            ),
            Kind::Transfer => cells.extend([size(bytes), rate]),
            _ => {}
        }
        writeln!(f, "{}  {name}", String::from_iter(cells.iter().map(|it| format!(" {it:>10}"))))?;
    }
    Ok(())
}

fn time(nanoseconds: u64) -> String {
    match nanoseconds as f64 {
        short @ ..1e6 => format!("{:.1} µs", short / 1e3),
        middling @ ..1e9 => format!("{:.2} ms", middling / 1e6),
        long => format!("{:.2} s", long / 1e9),
    }
}

fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(3) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / (1u64 << (10 * power)) as f64)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_add_up_by_name_and_memory_peaks_in_each_process() {
        let mut summary = Summary::default();
        for process in [7, 8] {
            let source = Source { process, texts: vec!["fill".into(), "heap".into()] };
            let (kind, run, bytes) = (Kind::Transfer, [1000, 3000], 4096);
            let (name, queue, stream, thread, call, registers) = Default::default();
            let fill = Command { kind, name, queue, stream, thread, call, run, bytes, registers };
            summary.add(&source, &Record::Process { id: process, program: String::new() });
            summary.add(&source, &Record::Command(fill));
            for bytes in [2048, 1024, -2048, 1024] {
                summary.add(&source, &Record::Memory { place: 1, time: 0, bytes });
            }
        }
        let text =
            Vec::from_iter(summary.to_string().split_whitespace().map(String::from)).join(" ");
        for part in ["2 processes", "4.0 µs 2 2.0 µs 8.0 KiB 2.0 GB/s fill", "3.0 KiB 6 heap"] {
            assert!(text.contains(part), "{text}");
        }
    }
}
