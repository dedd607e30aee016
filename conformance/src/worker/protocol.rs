//! What a runner and a worker say: lines of JSON, on a socket that is the worker's standard input.

use std::io::{self, BufRead, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ur::{Libraries, Subject};

/// Each gets one [`Reply`]. When the socket closes, the worker releases everything and exits.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// List the adapters and their devices.
    Survey(Libraries),
    /// Open a device, for the two requests that follow.
    Open(Subject),
    /// Say which rows of the feature matrix it has.
    Features,
    /// Run the case of this name.
    Run(String),
    /// Run the part of a case that needs a process of its own.
    Child { subject: Subject, case: String, input: Vec<u8> },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Adapters(Vec<FoundAdapter>),
    Features(Vec<bool>),
    /// Done. With `provoked`, some calls failed as they were meant to.
    Passed {
        provoked: bool,
    },
    Skipped(String),
    /// The worker ends after this, since nothing in it can be trusted any more.
    Failed(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FoundAdapter {
    /// Its backend, in lower case.
    pub name: String,
    pub devices: Vec<FoundDevice>,
    /// Why it has no devices, if that is known.
    pub reasons: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FoundDevice {
    /// See [`Subject::device`].
    pub index: usize,
    pub name: String,
    pub platform: String,
    pub version: String,
    pub driver: String,
    pub is_opencl: bool,
}

pub fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    socket.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// The next message, or none if the other side has gone.
pub fn receive<T: DeserializeOwned>(socket: impl BufRead) -> io::Result<Option<T>> {
    let line = socket.lines().next().transpose()?;
    Ok(line.map(|line| serde_json::from_str(&line)).transpose()?)
}
