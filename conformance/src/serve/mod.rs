//! A worker's own side: it answers each request, by running a case or surveying the adapters.

mod survey;

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};

use self::survey::survey;
use crate::case::Case;
use crate::rig::{CURRENT_CASE, Rig};
use crate::ur::{Client, short, take_complaints, take_whether_a_call_failed};
use crate::worker::{Reply, Request, receive, send};
use crate::{cases, features};

/// Answers requests until the runner has no more.
pub fn serve() -> Result<ExitCode> {
    // SAFETY: this only asks for a signal. It keeps a hung worker from outliving its runner.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(short).unwrap_or_default();
        let mut failures = take_complaints();
        failures.push(format!("{place}: {}", panic.payload_as_str().unwrap_or_default()));
        fail(&failures)
    }));

    match receive(io::stdin().lock())?.context("a worker needs a runner")? {
        Request::Survey(libraries) => reply(&Reply::Adapters(survey(&libraries)))?,
        Request::Open(subject) => serve_device(&Rig::new(&Client::start(subject)))?,
        Request::Child { subject, case, input } => {
            serve_child(find(&case)?, &Client::start(subject), &input)?;
            reply(&verdict())?;
        }
        request => bail!("no device is open for {request:?}"),
    }
    Ok(ExitCode::SUCCESS)
}

fn serve_device(rig: &Rig) -> Result<()> {
    reply(&verdict())?;
    while let Some(request) = receive(io::stdin().lock())? {
        reply(&match request {
            Request::Run(name) => run(find(&name)?, rig),
            Request::Features => {
                Reply::Features(features::MATRIX.iter().map(|row| (row.is_offered)(rig)).collect())
            }
            request => bail!("a device is already open for {request:?}"),
        })?;
    }
    Ok(())
}

fn serve_child(case: &Case, client: &Client, input: &[u8]) -> Result<()> {
    if case.is_alone {
        run_here(case, &Rig::new(client));
    } else {
        case.child.context("the case has no child")?(client, input);
    }
    Ok(())
}

fn find(name: &str) -> Result<&'static Case> {
    cases::all().find(|case| case.name() == name).context("no such case")
}

fn run(case: &Case, rig: &Rig) -> Reply {
    if let Some(feature) = case.needs().find(|feature| !(feature.is_offered)(rig)) {
        return Reply::Skipped(format!("the device lacks {}", feature.name));
    }
    take_whether_a_call_failed();
    CURRENT_CASE.set(case.name());
    if case.is_alone {
        rig.run_child(&[], &[]);
    } else {
        run_here(case, rig);
    }
    verdict()
}

fn run_here(case: &Case, rig: &Rig) {
    (case.run)(rig);
    // A fault that the case has left behind is not to be blamed on the next.
    rig.queue.finish();
}

fn verdict() -> Reply {
    match &take_complaints()[..] {
        [] => Reply::Passed { provoked: take_whether_a_call_failed() },
        complaints => fail(complaints),
    }
}

/// Ends the process without unwinding, which would free memory that the device is still using.
fn fail(failures: &[String]) -> ! {
    let failure = failures.join("\n");
    if reply(&Reply::Failed(failure.clone())).is_err() {
        eprintln!("{failure}");
    }
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(1) }
}

fn reply(reply: &Reply) -> io::Result<()> {
    // SAFETY: null means every stream. What C code has printed belongs to this request.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    send(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?), reply)
}
