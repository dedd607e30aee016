//! The timeline, in the JSON form of Chrome's trace events.

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::{Value, json};
use urus_records::profile::{Command, Kind, Record};

use super::Source;

/// The tracks of streams are numbered from here, above any thread's id.
const FIRST_STREAM_TRACK: usize = 1 << 30;

pub(super) struct Trace<W> {
    output: W,
    events: u64,
    /// The track of each process's queue's stream.
    tracks: HashMap<(u32, String, u64), usize>,
    /// The live bytes of each process's places.
    memory: HashMap<(u32, String), i64>,
    /// Times are counted from here, since a JSON number cannot hold all their digits.
    origin: Option<u64>,
}

impl<W: Write> Trace<W> {
    pub fn start(mut output: W) -> io::Result<Self> {
        output.write_all(b"[")?;
        let (tracks, memory) = Default::default();
        Ok(Self { output, events: 0, tracks, memory, origin: None })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.output.write_all(b"\n]\n")?;
        self.output.flush()
    }

    pub fn add(&mut self, source: &Source, record: &Record) -> io::Result<()> {
        let pid = source.process;
        match *record {
            Record::Process { ref program, .. } => self.write(
                json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": program}}),
            ),
            Record::Text(_) => Ok(()),
            Record::Command(ref command) => self.command(source, command),
            Record::Activity { kind, name, thread, start, end } => {
                let verb = match kind {
                    Kind::Wait => "wait",
                    Kind::Compile => "compile",
                    _ => "load",
                };
                let name = format!("{verb} {}", source.text(name));
                self.slice(&name, kind, (pid, thread as usize), [start, end])
            }
            Record::Memory { place, time, bytes } => {
                let (name, ts) = (source.text(place), self.microseconds(time));
                let live = self.memory.entry((pid, name.into())).or_default();
                *live += bytes;
                let args = json!({"bytes": *live});
                self.write(json!({"ph": "C", "name": name, "pid": pid, "ts": ts, "args": args}))
            }
        }
    }

    /// Its call on the thread's track, its run on the stream's, and an arrow between them.
    fn command(&mut self, source: &Source, command: &Command) -> io::Result<()> {
        let &Command { kind, name, queue, stream, thread, call, run, .. } = command;
        let (pid, name, queue) = (source.process, source.text(name), source.text(queue));
        let next = FIRST_STREAM_TRACK + self.tracks.len();
        let track = *self.tracks.entry((pid, queue.into(), stream)).or_insert(next);
        if track == next {
            let args = json!({"name": queue});
            self.write(
                json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": track, "args": args}),
            )?;
        }
        let id = self.events;
        let ends = [
            ("s", format!("submit {name}"), thread as usize, call),
            ("f", name.into(), track, run),
        ];
        for (phase, name, tid, times) in ends {
            self.slice(&name, kind, (pid, tid), times)?;
            let ts = self.microseconds(times[0]);
            self.write(json!({
                "ph": phase, "bp": "e", "id": id, "cat": "submit", "name": "submit",
                "pid": pid, "tid": tid, "ts": ts,
            }))?;
        }
        Ok(())
    }

    fn slice(
        &mut self,
        name: &str,
        cat: Kind,
        (pid, tid): (u32, usize),
        [start, end]: [u64; 2],
    ) -> io::Result<()> {
        let (ts, dur) = (self.microseconds(start), end.saturating_sub(start) as f64 / 1e3);
        self.write(json!({"ph": "X", "name": name, "cat": cat, "pid": pid, "tid": tid, "ts": ts, "dur": dur}))
    }

    fn microseconds(&mut self, time: u64) -> f64 {
        // Another journal may start earlier, and a viewer drops negative times.
        const DAY: u64 = 86_400_000_000_000;
        time.saturating_sub(*self.origin.get_or_insert(time.saturating_sub(DAY))) as f64 / 1e3
    }

    fn write(&mut self, event: Value) -> io::Result<()> {
        let separator = if self.events == 0 { "\n" } else { ",\n" };
        self.events += 1;
        write!(self.output, "{separator}{event}")
    }
}
