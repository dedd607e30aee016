//! Runs a command from inside someone else's process.
//!
//! That process may ignore `SIGCHLD` or reap every child, and either takes a child's exit status
//! away from us. So a shell runs the command, and tells us the status over a socket. The shell also
//! kills the command and all that it started if our end shuts first: at the time limit, or because
//! this process has died.

use std::ffi::{CString, OsStr, OsString};
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn};
use nix::sys::signal::SigSet;
use nix::sys::wait::waitpid;
use nix::unistd::Pid;

/// Its first argument is the file for the command's output, and the rest are the command.
const SUPERVISOR: &str = r#"exec 2>"$0"
{ read -r _ || kill -KILL 0; } | { "$@" </dev/null >&2; echo $?; }"#;

/// What a command came to.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// It ended by itself.
    Exited {
        /// The shell's: 127 for a command that is not found, 128 + N for signal N.
        status: u8,
        /// Its stdout and stderr together.
        output: String,
    },
    /// It ran past the limit.
    Stopped,
}

/// Runs `command` for at most `limit`. It leaves its temporary files in `folder`.
pub fn run(command: &[&OsStr], folder: &Path, limit: Option<Duration>) -> io::Result<Ending> {
    let (output, (mut ours, theirs)) = (folder.join("output"), UnixStream::pair()?);
    let shell = ["sh", "-c", SUPERVISOR].map(OsStr::new);
    let supervisor = spawn(&[&shell[..], &[output.as_os_str()], command].concat(), folder, theirs)?;
    let status = read_status(&mut ours, limit);
    if let Ok(Some(_)) = status {
        _ = ours.write_all(b"\n");
    }
    // Closing would not do: a child that the process forked meanwhile has a copy.
    _ = ours.shutdown(Shutdown::Write);
    while waitpid(supervisor, None) == Err(Errno::EINTR) {}

    let Some(status) = status? else { return Ok(Ending::Stopped) };
    Ok(Ending::Exited { status, output: String::from_utf8_lossy(&std::fs::read(output)?).into() })
}

/// Starts the shell in a process group of its own, with no signal ignored or blocked.
fn spawn(arguments: &[&OsStr], folder: &Path, socket: UnixStream) -> io::Result<Pid> {
    let mut files = PosixSpawnFileActions::init()?;
    files.add_dup2(socket.as_raw_fd(), 0)?;
    files.add_dup2(socket.as_raw_fd(), 1)?;
    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_sigdefault(&SigSet::all())?;
    attributes.set_sigmask(&SigSet::empty())?;
    attributes.set_flags(
        PosixSpawnFlags::POSIX_SPAWN_SETPGROUP
            | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF
            | PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK,
    )?;
    let (arguments, environment) = (c_strings(arguments)?, c_strings(&environment(folder))?);
    Ok(posix_spawn("/bin/sh", &files, &attributes, &arguments, &environment)?)
}

fn environment(folder: &Path) -> Vec<OsString> {
    let mut variables: Vec<(OsString, OsString)> = match crate::env::is_privileged() {
        // The caller's `PATH` and `GCC_EXEC_PREFIX` would choose what runs with our privileges.
        true => vec![("PATH".into(), "/usr/bin:/bin".into())],
        false => std::env::vars_os().filter(|(name, _)| name != "TMPDIR").collect(),
    };
    variables.push(("TMPDIR".into(), folder.into()));
    variables.into_iter().map(|(name, value)| [name, value].join(OsStr::new("="))).collect()
}

fn c_strings(texts: &[impl AsRef<OsStr>]) -> io::Result<Vec<CString>> {
    texts.iter().map(|text| Ok(CString::new(text.as_ref().as_bytes())?)).collect()
}

/// `None` if there is none within the limit.
fn read_status(socket: &mut UnixStream, limit: Option<Duration>) -> io::Result<Option<u8>> {
    let (start, mut line) = (Instant::now(), [0; 8]);
    loop {
        // Even past the limit, a status that is already there counts.
        let left = limit.map(|it| it.saturating_sub(start.elapsed()).max(Duration::from_micros(1)));
        socket.set_read_timeout(left)?;
        return match socket.read(&mut line) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            read => {
                let status = String::from_utf8_lossy(&line[..read?]).trim().parse();
                status.map(Some).map_err(|_| io::Error::other("its shell was killed"))
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_words(words: &[&str], limit: Option<Duration>) -> Ending {
        let folder = tempfile::tempdir().unwrap();
        run(&Vec::from_iter(words.iter().map(OsStr::new)), folder.path(), limit).unwrap()
    }

    #[test]
    fn the_status_and_both_outputs_come_back() {
        let ending = run_words(&["sh", "-c", "echo out; echo error >&2; exit 3"], None);
        assert_eq!(ending, Ending::Exited { status: 3, output: "out\nerror\n".into() });
        assert!(matches!(run_words(&["/no/such/cc"], None), Ending::Exited { status: 127, .. }));
    }

    #[test]
    fn arguments_stay_text() {
        let text = "a  b; $(exit 1) `c` '\" * \n";
        let ending = run_words(&["printf", "%s", text], None);
        assert_eq!(ending, Ending::Exited { status: 0, output: text.into() });
    }

    #[test]
    fn the_command_has_no_signal_blocked_or_ignored() {
        // Rust's test harness ignores `SIGPIPE`, and this thread blocks nearly all.
        let status = ["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"];
        let ending = std::thread::scope(|scope| {
            crate::thread::spawn_scoped(scope, "test", || run_words(&status, None)).unwrap().join()
        });
        let Ok(Ending::Exited { output, .. }) = ending else { panic!("{ending:?}") };
        // The C library keeps the signals past 31 to itself.
        assert_eq!(output.lines().filter(|line| line.ends_with("0000000")).count(), 2, "{output}");
    }

    #[test]
    fn the_limit_stops_the_command_and_all_that_it_started() {
        let folder = tempfile::tempdir().unwrap();
        let lock = folder.path().join("lock");
        let script = "flock \"$0\" sleep 100000 & wait";
        let words = ["sh", "-c", script, lock.to_str().unwrap()];
        assert_eq!(run_words(&words, Some(Duration::from_millis(500))), Ending::Stopped);
        // This would wait for as long as the grandchild lived.
        std::fs::File::create(lock).unwrap().lock().unwrap();
    }
}
