//! A worker, seen from the process that started it.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;

use super::{Reply, Request, receive, send};
use crate::ur::{Libraries, Subject, note_that_a_call_failed};

pub struct Worker {
    child: Child,
    socket: BufReader<UnixStream>,
    /// Its standard output and error. A file never fills up, as a pipe would.
    output: File,
}

impl Worker {
    pub fn start(libraries: &Libraries, variables: &[(&str, &str)]) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let output = tempfile::Builder::new().append(true).tempfile()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["conform", "--worker"]).envs(variables.iter().copied());
        command.envs(libraries.adapter.iter().map(|path| ("UR_ADAPTERS_FORCE_LOAD", path)));
        // The cases provoke errors, and must survive them.
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if (text.starts_with("UR_") || text.starts_with("PI_")) && text.ends_with("_ABORT") {
                command.env_remove(name);
            }
        }
        command.stdin(OwnedFd::from(theirs));
        command.stdout(output.as_file().try_clone()?).stderr(output.as_file().try_clone()?);
        let output = output.reopen()?;
        Ok(Self { child: command.spawn()?, socket: BufReader::new(ours), output })
    }

    /// The reply to a request. A crash or a hang is a [`Reply::Failed`] too.
    pub fn ask(&mut self, request: &Request, limit: Duration) -> Reply {
        match self.exchange(request, limit) {
            Ok(Some(reply)) => reply,
            Err(error) if error.kind() == ErrorKind::WouldBlock => Reply::Failed(hung(limit)),
            Ok(None) | Err(_) => {
                Reply::Failed(self.end(limit).err().unwrap_or("the worker exited early".into()))
            }
        }
    }

    fn exchange(&mut self, request: &Request, limit: Duration) -> io::Result<Option<Reply>> {
        self.socket.get_ref().set_read_timeout(Some(limit))?;
        send(self.socket.get_ref(), request)?;
        receive(&mut self.socket)
    }

    /// Lets the worker release everything and exit, and says what went wrong with that.
    pub fn end(&mut self, limit: Duration) -> Result<(), String> {
        let _ = self.socket.get_ref().shutdown(Shutdown::Write);
        let id = self.child.id();
        let status = std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let child = &mut self.child;
            scope.spawn(move || sender.send(child.wait()));
            receiver.recv_timeout(limit).inspect_err(|_| {
                // SAFETY: the child has not been waited for, so the id is still its own.
                unsafe { libc::kill(id as i32, libc::SIGKILL) };
            })
        });
        let status = status.map_err(|_| hung(limit))?.map_err(|error| error.to_string())?;
        if status.success() {
            return Ok(());
        }
        match receive(&mut self.socket) {
            Ok(Some(Reply::Failed(failure))) => Err(failure),
            _ => Err(format!("the worker crashed ({status})")),
        }
    }

    /// What it has printed since this was last called.
    pub fn take_output(&mut self) -> String {
        let mut bytes = Vec::new();
        match self.output.read_to_end(&mut bytes) {
            Ok(_) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => format!("cannot read the worker's output: {error}\n"),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn hung(limit: Duration) -> String {
    format!("the worker hung for {} s", limit.as_secs())
}

/// Runs a case's child in a new worker, which may exit early if it exits with success.
pub fn run_child(
    subject: &Subject,
    variables: &[(&str, &str)],
    case: String,
    input: &[u8],
) -> Result<(), String> {
    // The runner's limit on the case ends this process, and the child with it.
    const UNLIMITED: Duration = Duration::from_secs(1 << 30);
    let mut child = Worker::start(&subject.libraries, variables).map_err(|e| e.to_string())?;
    let request = Request::Child { subject: subject.clone(), case, input: input.into() };
    let outcome = match child.exchange(&request, UNLIMITED) {
        Ok(Some(Reply::Failed(failure))) => Err(failure),
        Ok(Some(Reply::Passed { provoked: false })) => child.end(UNLIMITED),
        _ => child.end(UNLIMITED).inspect(|()| note_that_a_call_failed()),
    };
    eprint!("{}", child.take_output());
    outcome
}
