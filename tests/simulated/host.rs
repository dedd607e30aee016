//! What the host adapter says unasked: of a kernel that crashes, and of a compiler that is slow.

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::fd::FromRawFd;
use std::os::unix::process::ExitStatusExt;
use std::ptr::{null, null_mut};
use std::{env, mem};

use libc::{PROT_NONE, PROT_READ, PROT_WRITE, SIG_DFL, SIGSEGV};
use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::{Ended, Machine, be_child, mentions};

const PAGE: usize = 4096;
const GROUPS: usize = 64;
const GROUP_SIZE: usize = 8;

/// Runs `child` in a process whose handler of `SIGSEGV` is this one.
fn under_handler(handler: usize, child: impl FnOnce()) -> Ended {
    be_child(|| {
        // SAFETY: the handlers of this file suit `SA_SIGINFO`, and zeros are valid for the rest.
        unsafe {
            let action = libc::sigaction {
                sa_sigaction: handler,
                sa_flags: libc::SA_SIGINFO,
                ..mem::zeroed()
            };
            libc::sigaction(SIGSEGV, &action, null_mut());
            libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed());
        }
        child();
    });
    Machine::host().run_child()
}

/// Has each work-item of a kernel add 1 to its own word of the array at `address`.
fn add_to(address: usize) {
    let client = Client::start();
    let host = client.open(0);
    let add = host.try_build().unwrap();
    add.try_range(&host, address, [GROUPS * GROUP_SIZE, GROUP_SIZE], null_mut());
    ok!(urQueueFinish(host.queue));
}

/// The start of a forbidden page, which follows an ordinary one.
fn edge() -> usize {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: it is a new mapping.
    unsafe {
        let start = libc::mmap(null_mut(), 2 * PAGE, PROT_NONE, flags, -1, 0);
        libc::mprotect(start, PAGE, PROT_READ | PROT_WRITE);
        start.addr() + PAGE
    }
}

#[test]
fn an_overrun_names_its_work_group_and_ends_the_process_as_ever() {
    let ended = under_handler(SIG_DFL, || {
        let edge = edge();
        print!("\n{edge:#x}\n");
        add_to(edge - 4 * GROUP_SIZE * (GROUPS - 1));
    });
    assert_eq!(ended.status.signal(), Some(SIGSEGV));
    let address = format!("Address:         {}\n", ended.stdout.lines().last().unwrap());
    let group = "Work-Group:      [63, 0, 0], of [8, 1, 1] work-items";
    mentions(&ended.stderr, &["Kernel:          add\n", group, &address, "past an array's end"]);
}

#[test]
fn an_address_that_cannot_exist_is_not_called_null() {
    let ended = under_handler(SIG_DFL, || add_to(0xDEAD << 48));
    mentions(&ended.stderr, &["Address:         none that can exist"]);
}

#[test]
fn the_programs_own_handler_comes_after_one_block() {
    extern "C" fn leave(_: c_int) {
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(42) }
    }
    let ended = under_handler(leave as *const () as usize, || add_to(0x40));
    assert_eq!(ended.status.code(), Some(42));
    assert_eq!(ended.stderr.matches("a null pointer").count(), 1, "{}", ended.stderr);
}

#[test]
fn a_fault_that_the_programs_handler_mends_is_no_error() {
    extern "C" fn allow(_: c_int, info: &libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the only faults are in the test's own page.
        unsafe {
            let page = info.si_addr().map_addr(|at| at - at % PAGE);
            libc::mprotect(page, PAGE, PROT_READ | PROT_WRITE);
        }
    }
    assert_eq!(under_handler(allow as *const () as usize, || add_to(edge())).well().stderr, "");
}

#[test]
fn the_programs_own_fault_is_not_blamed_on_a_kernel() {
    let ended = under_handler(SIG_DFL, || {
        add_to(edge() - PAGE);
        // SAFETY: it ends the process, on purpose.
        unsafe { (edge() as *mut u8).write_volatile(1) };
    });
    assert_eq!(ended.status.signal(), Some(SIGSEGV));
    assert!(!ended.stderr.contains("ERROR"), "{}", ended.stderr);
}

#[test]
fn a_signal_that_is_sent_still_ends_the_process() {
    let ended = under_handler(SIG_DFL, || {
        add_to(edge() - PAGE);
        // SAFETY: it ends the process, on purpose.
        unsafe { libc::raise(SIGSEGV) };
    });
    assert_eq!(ended.status.signal(), Some(SIGSEGV));
}

/// Makes stderr a terminal, and gives what appears on it.
fn open_terminal() -> File {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: both outputs are locals, and the first descriptor is then ours alone.
    unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null(), null()), 0);
        libc::dup2(terminal, libc::STDERR_FILENO);
        File::from_raw_fd(screen)
    }
}

#[test]
fn a_slow_compiler_is_announced_on_a_terminal_and_nowhere_else() {
    be_child(|| {
        let screen = env::var_os("ON_A_TERMINAL").map(|_| open_terminal());
        add_to(edge() - PAGE);
        if let Some(screen) = screen {
            eprintln!("the end");
            let lines = BufReader::new(screen).lines().map(Result::unwrap);
            lines.take_while(|line| line != "the end").for_each(|line| println!("{line}"));
        }
    });
    let mut machine = Machine::host();
    fs::write(machine.path("slow-cc"), "sleep 2.5; exec cc \"$@\"").unwrap();
    let slow = format!("sh {}", machine.path("slow-cc").display());
    machine.set("CC", slow).set("URUS_CACHE_MIB", "0");
    assert_eq!(machine.run_child().well().stderr, "");
    let shown = machine.set("ON_A_TERMINAL", "1").run_child().well().stdout;
    // The build tries the compiler out, and the launch uses it.
    mentions(&shown, &["still compiling a program, after 2 s", "still compiling add, after 2 s"]);
}
