//! Runs a module's kernels on a device, in a child process, since a wrong one may crash or hang.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use urus::{Arg, Device, Program, Queue, Range};

use crate::case::{self, Case};
use crate::inputs::{self, GROUPS, OUTPUTS};
use crate::{clang, intel};

/// A kernel that takes longer than this to build and run is taken to hang.
const SECONDS_FOR_A_KERNEL: u32 = 300;

/// It starts the child's line for a kernel that gave an error.
const REFUSED: &str = "refused: ";

/// Whose device runs the kernels.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Runtime {
    /// Ours, as `ONEAPI_DEVICE_SELECTOR` chooses.
    Urus,
    /// Intel's CPU device.
    Intel,
}

/// A kernel's answer, or why it gave none.
pub type Outcome = Result<String, String>;

/// The outcome of each of `cases`.
pub fn answers(runtime: Runtime, module: &Path, cases: &[Case]) -> Result<Vec<Outcome>> {
    let outcome =
        |line: &str| line.strip_prefix(REFUSED).map_or(Ok(line.into()), |why| Err(why.into()));
    let mut outcomes = Vec::new();
    while outcomes.len() < cases.len() {
        let mut list = tempfile::tempfile()?;
        list.write_all(case::to_text(&cases[outcomes.len()..]).as_bytes())?;
        list.rewind()?;
        let output = child(runtime)?.arg(module).stdin(list).output()?;
        let [text, log] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        outcomes.extend(text.lines().map(outcome));
        if outcomes.len() < cases.len() {
            outcomes.push(Err(format!("{} {}", output.status, one_line(&log))));
        }
    }
    Ok(outcomes)
}

/// The outcome of the source `kernel`, in a module of its own.
pub fn answer_alone(runtime: Runtime, kernel: &str, case: &Case) -> Result<Outcome> {
    Ok(answers(runtime, &clang::build_spirv(kernel)?, std::slice::from_ref(case))?.remove(0))
}

fn child(runtime: Runtime) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    // Nothing would use these kernels again.
    command.env("URUS_CACHE_MIB", "0").arg("answer");
    match runtime {
        Runtime::Urus => command.arg("urus"),
        Runtime::Intel => command.arg("intel").envs(intel::environment()),
    };
    Ok(command)
}

/// Runs the kernel with a symbol in groups of a size, and gives its outputs.
pub type Launcher = Box<dyn Fn(&str, [usize; 2]) -> Result<Vec<u64>>>;

/// The child: prints the answer to each case on stdin.
pub fn answer(runtime: Runtime, module: &Path) -> Result<()> {
    // SAFETY: it only sets a timer, whose signal ends the process.
    let start_timer = || unsafe { libc::alarm(SECONDS_FOR_A_KERNEL) };
    start_timer();
    let spirv = fs::read(module).with_context(|| module.display().to_string())?;
    let launch = match runtime {
        Runtime::Urus => build(&spirv)?,
        Runtime::Intel => intel::build(&spirv)?,
    };
    for Case { name, group, .. } in case::parse(&io::read_to_string(io::stdin())?)? {
        start_timer();
        match launch(&format!("_ZTS{}{name}", name.len()), group) {
            Ok(outputs) => println!("{}", inputs::answer(&outputs)),
            Err(error) => println!("{REFUSED}{}", one_line(&error.to_string())),
        }
    }
    Ok(())
}

fn build(spirv: &[u8]) -> Result<Launcher> {
    let device = Device::preferred()?;
    let (program, queue) = (Program::from_spirv(&device, spirv)?, Queue::new(&device)?);
    let inputs = queue.upload(&inputs::inputs())?;
    Ok(Box::new(move |symbol, [x, y]| {
        let kernel = program.kernel(symbol)?;
        let mut outputs = queue.zeros::<u64>(OUTPUTS * GROUPS * x * y)?;
        let range = Range { global: [GROUPS * x, y], local: Some([x, y]) };
        // SAFETY: a work-item reads within the inputs and writes its own outputs.
        unsafe { queue.launch(&kernel, range, &[Arg::input(&inputs), Arg::output(&mut outputs)]) }?;
        Ok(queue.download(&outputs)?)
    }))
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
