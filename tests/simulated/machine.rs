//! A machine with one vendor's test driver installed, and the processes that run on it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::{env, fs, thread};

use tempfile::TempDir;

use crate::simulated::vendors::{CUDA, Vendor};
use crate::support::{URUS, assert_has, exits};

/// Set in a process that is to run a test's child, and not the test.
const IS_CHILD: &str = "URUS_TEST_CHILD";
/// A process that takes longer has hung.
const LIMIT: &str = "600";

pub struct Machine {
    pub vendor: &'static Vendor,
    folder: TempDir,
    urus: PathBuf,
    variables: BTreeMap<String, OsString>,
}

/// A process that has ended.
#[derive(Debug)]
pub struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    /// The test driver's complaints and leaks, from the process and all of its children.
    pub complaints: String,
}

impl Machine {
    /// A machine with the test driver alone, which needs no outside package.
    pub fn bare(vendor: &'static Vendor) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut machine = Self { vendor, folder, urus: URUS.into(), variables: BTreeMap::new() };
        fs::create_dir(machine.path("lib")).unwrap();
        machine.install_driver_as(vendor.driver);
        // Kernels that were built once serve every later test.
        let builds = Path::new(env!("CARGO_TARGET_TMPDIR")).join("simulated");
        machine.set("XDG_CACHE_HOME", builds.join("cache")).set("URUS_DUMP", builds.join("dump"));
        machine.set("LD_LIBRARY_PATH", machine.path("lib"));
        machine.set("URUS_SIM_REPORT", machine.path("complaints"));
        machine.set("UR_ADAPTERS_FORCE_LOAD", vendor.adapter_file());
        machine.set("PATH", env::var_os("PATH").unwrap());
        machine
    }

    /// A machine on which only the host adapter is loaded.
    pub fn host() -> Self {
        let (mut machine, folder) = (Self::bare(&CUDA), urus::libraries::folder());
        machine.set("UR_ADAPTERS_FORCE_LOAD", urus::libraries::adapter(folder, "native_cpu"));
        machine
    }

    /// A machine with the test driver and the vendor's real libraries.
    pub fn new(vendor: &'static Vendor) -> Self {
        let mut machine = Self::bare(vendor);
        (vendor.install)(&mut machine);
        machine
    }

    /// In the test, a machine whose [`run_child`](Self::run_child) runs `child`. That starts the
    /// same test in a new process, where this runs `child` and exits.
    pub fn with_child(vendor: &'static Vendor, child: impl FnOnce()) -> Self {
        be_child(child);
        Self::new(vendor)
    }

    /// A file in the machine's own folder. Its `lib` is on the library path.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Installs the test driver under this file name.
    pub fn install_driver_as(&self, name: &str) {
        symlink(self.vendor.driver_file(), self.path("lib").join(name)).unwrap();
    }

    /// Installs the vendor's simulated maths libraries.
    pub fn install_maths(&mut self) -> &mut Self {
        self.vendor.maths.iter().for_each(|name| self.install_driver_as(name));
        self.append("URUS_SIM_REAL", c_api::packages::folder("cpu-maths").join("lib"))
    }

    /// Python would otherwise load the system's C++ library first, which is too old for ROCm.
    pub fn preload_rocms_cxx_library(&mut self) -> &mut Self {
        self.set("LD_PRELOAD", c_api::packages::folder("rocm").join("lib/libstdc++.so.6"))
    }

    /// Replaces ROCm 6 by 7, for [`urus`](Self::urus) alone. That release needs a newer C library
    /// than the system may have, so a copy of the command is bound to the one that came with it.
    pub fn upgrade_rocm(&mut self) -> &mut Self {
        let real = c_api::packages::folder("rocm7").join("usr/lib/x86_64-linux-gnu");
        self.urus = self.path("urus");
        let mut bind = Command::new(c_api::packages::folder("patchelf").join("bin/patchelf"));
        bind.arg("--set-interpreter").arg(real.join("ld-linux-x86-64.so.2"));
        bind.args(["--force-rpath", "--set-rpath"]).arg(&real).arg("--output").arg(&self.urus);
        exits(0, bind.arg(URUS));
        self.install_driver_as("libamdhip64.so.7");
        // The real libraries now come before the library path, and this comes before them.
        self.set("ROCM_PATH", self.path("")).set("URUS_SIM_REAL", real)
    }

    pub fn set(&mut self, variable: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables.insert(variable.to_owned(), value.as_ref().to_owned());
        self
    }

    pub fn unset(&mut self, variable: &str) -> &mut Self {
        self.variables.remove(variable);
        self
    }

    /// Puts a folder last in a variable like `PATH`.
    pub fn append(&mut self, variable: &str, folder: PathBuf) -> &mut Self {
        let folders = self.variables.get(variable).into_iter().flat_map(env::split_paths);
        let joined = env::join_paths(folders.chain([folder])).unwrap();
        self.set(variable, joined)
    }

    /// Gives the test driver these commands as each process starts.
    pub fn steer(&mut self, commands: &str) -> &mut Self {
        self.set("URUS_SIM", commands)
    }

    /// Makes every build a first one.
    pub fn without_cache(&mut self) -> &mut Self {
        self.set("XDG_CACHE_HOME", self.path("cache"))
    }

    pub fn run_child(&self) -> Ended {
        let test = thread::current().name().unwrap().to_owned();
        let mut command = self.command(&env::current_exe().unwrap());
        command.args([&test, "--exact", "--include-ignored", "--nocapture"]).env(IS_CHILD, "1");
        self.run(command)
    }

    pub fn urus(&self, arguments: &[&str]) -> Ended {
        let mut command = self.command(&self.urus);
        command.args(arguments);
        self.run(command)
    }

    /// Runs commands as a user would type them, until one fails.
    pub fn shell(&self, script: &str) -> Ended {
        let mut command = self.command(Path::new("sh"));
        command.args(["-ec", &format!("urus() {{ \"$0\" \"$@\"; }}\n{script}")]).arg(&self.urus);
        self.run(command)
    }

    /// Puts a group's programs before the system's.
    pub fn activate(&mut self, group: &str) -> &mut Self {
        let mut folders = vec![c_api::packages::folder(group).join("bin")];
        folders.extend(env::split_paths(&self.variables["PATH"]));
        self.set("PATH", env::join_paths(folders).unwrap())
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new("timeout");
        command.arg(LIMIT).arg(program).env_clear().envs(&self.variables).current_dir(&self.folder);
        command
    }

    fn run(&self, mut command: Command) -> Ended {
        fs::write(self.path("complaints"), "").unwrap();
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let complaints = fs::read_to_string(self.path("complaints")).unwrap();
        Ended { status: output.status, stdout, stderr, complaints }
    }
}

/// In a process started by [`Machine::run_child`], runs `child` and exits.
pub fn be_child(child: impl FnOnce()) {
    if c_api::env::is_set(IS_CHILD) {
        child();
        println!("{IS_CHILD} has finished");
        process::exit(0);
    }
}

impl Ended {
    /// Demands success, with no complaint and nothing left live.
    #[track_caller]
    pub fn well(self) -> Self {
        let Self { status, stdout, stderr, complaints } = &self;
        assert!(
            status.success() && complaints.is_empty(),
            "{status}\n{stdout}{stderr}{complaints}"
        );
        let was_a_test = stdout.contains("\nrunning ");
        assert!(!was_a_test || stdout.contains(IS_CHILD), "the child never ran: {stdout}");
        self
    }
}

/// Demands that `text` holds each of `parts`.
#[track_caller]
pub fn mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert_has(text, part);
    }
}
