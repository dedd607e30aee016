//! Says what checked kernels have found, once for each place.

use std::backtrace::Backtrace;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use c_api::env;
use parking_lot::Mutex;
use urus_compiler::Readable;
use urus_compiler::checks::{Fault, Manner, Memory, Region, Symptom};
use urus_records::Journal;
use urus_records::check::{self, Finding, Place, Problem, Suppressions};

use super::regions::{History, Snapshot};
use crate::Address;

/// How many of the calls that led to an allocation are shown.
const CALLERS: usize = 4;

/// What was known of a launch when it was made.
pub(super) struct Surroundings {
    pub kernel: Arc<str>,
    pub device: String,
    /// The buffers among its arguments.
    pub buffers: Vec<Region>,
    pub allocations: Arc<Snapshot>,
}

impl Surroundings {
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.buffers.iter().copied().chain(self.allocations.0.iter().map(|it| it.0))
    }

    /// What a pointer among the arguments points into.
    pub fn region_of(&self, pointer: Address) -> Option<Region> {
        let buffers = self.buffers.iter().filter(|it| it.has(pointer));
        let buffer = buffers.max_by_key(|it| (it.base == pointer, it.size)).copied();
        buffer.or_else(|| Some(self.allocations.holder_of(pointer)?.0))
    }

    fn explain(&self, fault: &Fault<'_>) -> (Finding, Option<&History>) {
        let &Fault { site, count, symptom, address, size, work_item } = fault;
        let verb = match site.manner {
            Manner::Reads | Manner::Copies => "a read",
            Manner::Writes => "a write",
            Manner::IsAtomic => "an atomic operation",
            Manner::Meets => "a barrier or a collective",
        };
        let access = format!("{verb} of {size} byte{}", if size == 1 { "" } else { "s" });
        let in_local = format!("{access} at offset {address} of local memory");
        let allocation = match symptom {
            Symptom::Outside(None) => self.allocations.nearest_to(address),
            Symptom::Outside(Some(Region {
                base, memory: Memory::Global | Memory::Freed, ..
            })) => self.allocations.holder_of(base).filter(|it| it.0.base == base),
            Symptom::Misaligned => self.allocations.holder_of(address),
            _ => None,
        };
        let known = allocation.map(|(region, history)| placed(address, region, history.what));
        let (problem, memory, description) = match symptom {
            Symptom::Outside(Some(Region { memory: Memory::Null, .. })) => (
                Problem::NullPointer,
                "",
                format!("{access} at {address:#x}, through a null pointer"),
            ),
            Symptom::Outside(Some(region)) => {
                let (problem, what) = match region.memory {
                    Memory::Freed => (Problem::UseAfterFree, "freed memory"),
                    Memory::Local => (Problem::OutOfBounds, "local memory"),
                    Memory::Private => (Problem::OutOfBounds, "private memory"),
                    Memory::Static => (Problem::OutOfBounds, "static data"),
                    _ if allocation.is_some() => (Problem::OutOfBounds, "USM"),
                    _ => (Problem::OutOfBounds, "a buffer"),
                };
                let place = known.unwrap_or_else(|| placed(address, &region, what));
                (problem, what, format!("{access}, {place}{}", self.aftermath(address, region)))
            }
            Symptom::Outside(None) => {
                let nearest = known.map(|it| format!("; the nearest: {it}")).unwrap_or_default();
                let text =
                    format!("{access} at {address:#x}, which is in no USM or buffer{nearest}");
                (Problem::HostMemory, "", text)
            }
            Symptom::Misaligned => {
                let place = known.map(|it| format!(", {it}")).unwrap_or_default();
                (
                    Problem::Misaligned,
                    "",
                    format!("{access} at the misaligned address {address:#x}{place}"),
                )
            }
            Symptom::Diverged => (
                Problem::DivergentBarrier,
                "",
                format!("only part of the work-group came to {verb}"),
            ),
            Symptom::Raced(rival) => {
                let text = format!(
                    "{in_local}, which work-item {rival} of the group has used since the last barrier"
                );
                (Problem::LocalRace, "", text)
            }
            Symptom::Unwritten => {
                (Problem::UnwrittenLocal, "", format!("{in_local}, which nothing has written"))
            }
        };
        let place = Place {
            kernel: Readable(&self.kernel).to_string(),
            problem,
            access: if memory.is_empty() { verb.into() } else { format!("{verb} of {memory}") },
            source: site.line.as_ref().map(|(file, line)| format!("{}:{line}", Readable(file))),
        };
        let (device, (allocated, freed)) = (self.device.clone(), Default::default());
        let finding = Finding { place, count, description, work_item, device, allocated, freed };
        (finding, allocation.map(|it| &*it.1))
    }

    /// What else there is to say of an access outside `region`.
    fn aftermath(&self, address: Address, region: Region) -> String {
        let neighbour = self.allocations.holder_of(address).filter(|it| {
            it.0.base != region.base && it.0.memory == Memory::Global && it.0.has(address + 1)
        });
        match (region.memory, neighbour) {
            (Memory::Freed, _) => ", which has been freed".into(),
            (_, Some((other, history))) => {
                format!("; that is {}", placed(address, other, history.what))
            }
            _ => String::new(),
        }
    }
}

/// Says where an address is, as seen from a region.
fn placed(address: Address, &Region { base, size, .. }: &Region, what: &str) -> String {
    let (distance, side) = match address.checked_sub(base) {
        None => (base - address, "before"),
        Some(offset) if offset < size => (offset, "into"),
        Some(offset) => (offset - size, "past the end of"),
    };
    format!("{distance} bytes {side} {size} bytes of {what}")
}

/// The program's own innermost calls in a backtrace.
fn callers(backtrace: &str) -> Vec<String> {
    let mut frames = Vec::<String>::new();
    for line in backtrace.lines().map(str::trim) {
        match (line.strip_prefix("at "), frames.last_mut(), line.split_once(": ")) {
            (Some(source), Some(frame), _) => *frame += &format!(" at {}", Readable(source)),
            (None, _, Some((_, symbol))) => frames.push(Readable(symbol).to_string()),
            _ => {}
        }
    }
    let is_entry_point =
        |frame: &String| frame.starts_with("urUSM") || frame.starts_with("urVirtual");
    let ours = frames.iter().rposition(is_entry_point).map_or(0, |last| last + 1);
    let is_users = |frame: &String| {
        let name = frame.split(['(', '<']).next().unwrap_or_default();
        !name.is_empty()
            && !name.contains("sycl::_V1::")
            && !name.starts_with("__libc_start")
            && name != "_start"
    };
    frames.into_iter().skip(ours).filter(is_users).take(CALLERS).collect()
}

struct Reporter {
    suppressions: Suppressions,
    seen: BTreeSet<Place>,
    journal: Option<Journal>,
}

static REPORTER: LazyLock<Mutex<Reporter>> = LazyLock::new(|| {
    let suppressions = env::trusted(check::SUPPRESSIONS).and_then(|file| {
        let read = Suppressions::read(Path::new(&file));
        read.inspect_err(|why| tracing::warn!("nothing is suppressed: {why}")).ok()
    });
    let journal = env::trusted(check::FOLDER).and_then(|folder| {
        let made = Journal::create(Path::new(&folder));
        made.inspect_err(|why| tracing::warn!("cannot keep the findings in {folder:?}: {why}")).ok()
    });
    let suppressions = suppressions.unwrap_or_default();
    Mutex::new(Reporter { suppressions, seen: BTreeSet::new(), journal })
});

/// Prints a launch's faults at new places, and writes them all down.
pub(super) fn report<'a>(faults: impl Iterator<Item = Fault<'a>>, launch: &Surroundings) {
    let mut places = BTreeMap::<_, (Finding, _)>::new();
    for (finding, history) in faults.map(|fault| launch.explain(&fault)) {
        let known = places.entry(finding.place.clone());
        known.and_modify(|it| it.0.count += finding.count).or_insert((finding, history));
    }
    for (place, (mut finding, history)) in places {
        let reporter = &mut *REPORTER.lock();
        if reporter.suppressions.cover(&place) {
            continue;
        }
        if reporter.seen.insert(place) {
            let show =
                |it: Option<&Backtrace>| it.map(|it| callers(&it.to_string())).unwrap_or_default();
            finding.allocated = show(history.map(|it| &it.allocated));
            let was_freed = finding.place.problem == Problem::UseAfterFree;
            finding.freed = show(history.filter(|_| was_freed).and_then(|it| it.freed.get()));
            _ = std::io::stderr().write_all(format!("{finding}\n").as_bytes());
        }
        if let Some(Err(why)) = reporter.journal.as_mut().map(|it| it.write(&finding)) {
            tracing::warn!("cannot keep any more findings: {why}");
            reporter.journal = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_placed_by_the_nearer_end_of_a_region() {
        let region = Region { base: 100, size: 40, memory: Memory::Global };
        let said = [96, 100, 139, 140].map(|address| placed(address, &region, "it"));
        let expected =
            ["4 bytes before", "0 bytes into", "39 bytes into", "0 bytes past the end of"];
        assert_eq!(said, expected.map(|start| format!("{start} 40 bytes of it")));
    }

    #[test]
    fn a_backtrace_starts_at_the_programs_own_call() {
        let backtrace = "   0: ur_core::allocate\n      at ./usm.rs:1:2\n   1: urUSMDeviceAlloc\n   \
            2: <unknown>\n   3: _ZN4sycl3_V113malloc_deviceEm\n   4: _Z4makei\n      at a.cpp:7:3\n   \
            5: main\n   6: __libc_start_main\n   7: _start\n";
        assert_eq!(callers(backtrace), ["make(int) at a.cpp:7:3", "main"]);
    }
}
