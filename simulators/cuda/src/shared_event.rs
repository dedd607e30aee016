//! What processes share of an event: a file that counts its records, and those that have run.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use crate::call::*;

const RECORDED: u64 = 0;
const REACHED: u64 = 8;
const SEAL: [u8; 56] = [0xE7; 56];

pub struct Counts(File);

/// A `CUipcEventHandle`.
#[repr(C)]
pub struct Handle {
    process: u32,
    descriptor: i32,
    seal: [u8; 56],
}

impl Counts {
    pub fn new() -> Outcome<Self> {
        let file = tempfile::tempfile().and_then(|file| file.set_len(16).map(|()| file));
        file.map(Self).map_err(|_| OUT_OF_MEMORY)
    }

    pub fn handle(&self) -> Handle {
        Handle { process: std::process::id(), descriptor: self.0.as_raw_fd(), seal: SEAL }
    }

    pub fn open(&Handle { process, descriptor, seal }: &Handle) -> Outcome<Self> {
        let path = format!("/proc/{process}/fd/{descriptor}");
        match seal {
            SEAL if process == std::process::id() => Err(INVALID_CONTEXT),
            SEAL => {
                File::options().read(true).write(true).open(path).map(Self).or(Err(INVALID_HANDLE))
            }
            _ => Err(INVALID_VALUE),
        }
    }

    /// The number of the newest record.
    pub fn newest(&self) -> u64 {
        self.read(RECORDED)
    }

    /// Counts a record, and gives its number.
    pub fn record(&self) -> u64 {
        let number = self.newest() + 1;
        self.write(RECORDED, number);
        number
    }

    pub fn reach(&self, number: u64) {
        self.write(REACHED, number.max(self.read(REACHED)));
    }

    pub fn has_reached(&self, number: u64) -> bool {
        self.read(REACHED) >= number
    }

    pub fn wait(&self, number: u64) {
        while !self.has_reached(number) {
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    fn read(&self, at: u64) -> u64 {
        let mut bytes = [0; 8];
        self.0.read_exact_at(&mut bytes, at).expect("the file holds both counts");
        u64::from_ne_bytes(bytes)
    }

    fn write(&self, at: u64, count: u64) {
        self.0.write_all_at(&count.to_ne_bytes(), at).expect("the file is writable");
    }
}
