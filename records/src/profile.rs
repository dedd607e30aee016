//! What a process spent its time on. Times are in nanoseconds since the Unix epoch.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::Journal;

/// The variable that names the folder for the journals, and so turns profiling on.
pub const FOLDER: &str = "URUS_PROFILE";

/// A text, by its place among its journal's [`Record::Text`]s.
pub type TextId = usize;

/// One line of a journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum Record {
    /// It comes first.
    Process { id: u32, program: String },
    /// The next text.
    Text(String),
    /// Work that a device has done.
    Command(Command),
    /// A thread's wait or build.
    Activity { kind: Kind, name: TextId, thread: u32, start: u64, end: u64 },
    /// Memory was allocated or, with a negative size, freed.
    Memory { place: TextId, time: u64, bytes: i64 },
}

/// What sort of thing took time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Kind {
    Kernel,
    Transfer,
    Library,
    Compile,
    CacheHit,
    Wait,
}

/// Work that a device has done.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// A kernel, a transfer or a library's routine.
    pub kind: Kind,
    /// A kernel's is mangled.
    pub name: TextId,
    /// The name of its queue.
    pub queue: TextId,
    /// Tells apart the streams of a queue that is out of order.
    pub stream: u64,
    /// The thread that submitted it.
    pub thread: u32,
    /// When that call began and ended.
    pub call: [u64; 2],
    /// When the device began and ended it.
    pub run: [u64; 2],
    /// What a transfer moved, or a kernel's private memory for each work-item.
    pub bytes: u64,
    /// A kernel's, if the driver tells.
    pub registers: Option<u32>,
}

static PLACE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| c_api::env::trusted(FOLDER).map(From::from));

/// Whether this process is being profiled.
#[inline]
pub fn is_on() -> bool {
    PLACE.is_some()
}

/// The time. It is comparable between processes, and never goes back.
pub fn now() -> u64 {
    static START: LazyLock<(Instant, SystemTime)> =
        LazyLock::new(|| (Instant::now(), SystemTime::now()));
    let time = START.1 + START.0.elapsed();
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as u64
}

/// The calling thread's number.
pub fn thread() -> u32 {
    thread_local!(static ID: u32 = c_api::thread::id());
    ID.with(|id| *id)
}

struct Writer {
    journal: Journal,
    texts: HashMap<Box<str>, TextId>,
}

impl Writer {
    fn start(folder: &Path) -> io::Result<Self> {
        let mut journal = Journal::create(folder)?;
        let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
        let program = program.file_name().unwrap_or_default().to_string_lossy().into();
        journal.write(&Record::Process { id: std::process::id(), program })?;
        Ok(Self { journal, texts: HashMap::new() })
    }

    fn id_of(&mut self, text: &str) -> io::Result<TextId> {
        if let Some(&id) = self.texts.get(text) {
            return Ok(id);
        }
        self.journal.write(&Record::Text(text.into()))?;
        self.texts.insert(text.into(), self.texts.len());
        Ok(self.texts.len() - 1)
    }
}

/// Writes the record that `make` makes with the ids of `texts`, if the process is being profiled.
pub fn write<const N: usize>(texts: [&str; N], make: impl FnOnce([TextId; N]) -> Record) {
    static WRITER: LazyLock<Mutex<Option<Writer>>> = LazyLock::new(|| {
        Mutex::new(PLACE.as_deref().and_then(|it| Writer::start(it).inspect_err(give_up).ok()))
    });
    let write = |writer: &mut Writer| {
        let mut ids = [0; N];
        for (id, text) in ids.iter_mut().zip(texts) {
            *id = writer.id_of(text)?;
        }
        writer.journal.write(&make(ids))
    };
    let mut writer = WRITER.lock();
    if let Some(Err(error)) = writer.as_mut().map(write) {
        give_up(&error);
        *writer = None;
    }
}

fn give_up(error: &io::Error) {
    tracing::warn!(
        "the profile ends here: cannot write in the folder that {FOLDER} names: {error}"
    );
}

/// Notes that this thread has been busy with something since `start`.
pub fn note_activity(kind: Kind, name: &str, start: u64) {
    let (thread, end) = (thread(), now());
    write([name], |[name]| Record::Activity { kind, name, thread, start, end });
}
