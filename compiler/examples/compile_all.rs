//! Compiles every SPIR-V module found in some files or folders, on all cores and with no cache.
//! It finds the modules inside programs and libraries too.
//!
//! ```text
//! cargo run --release -p urus-compiler --example compile_all -- --target sm_90 site-packages/dpnp
//! ```

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Parser;
use spirv::Op;
use urus_compiler::{Linked, Module, Options, Toolchain};

#[derive(Parser)]
struct Args {
    /// `host`, an NVIDIA architecture such as `sm_90`, or an AMD one such as `gfx90a`
    #[arg(long)]
    target: String,
    /// Take only this many modules, chosen at random
    #[arg(long)]
    sample: Option<usize>,
    /// The seed of the modules' order
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave out this many modules first, to go on from an earlier run
    #[arg(long, default_value_t = 0)]
    skip: usize,
    /// Only translate
    #[arg(long)]
    no_compile: bool,
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

/// Where a module was found, and its bytes.
type Found = (String, Vec<u8>);

fn main() -> Result<()> {
    let args = Args::parse();
    let mut modules = Vec::new();
    for entry in args.paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name())
    {
        let path = entry?.into_path();
        if path.is_file() {
            let named = |(at, module): (usize, &[u8])| {
                (format!("{}+{at:#x}", path.display()), module.into())
            };
            modules.extend(modules_in(&fs::read(&path)?).map(named));
        }
    }
    println!("found {} modules", modules.len());
    fastrand::Rng::with_seed(args.seed).shuffle(&mut modules);
    let modules =
        Vec::from_iter(modules.into_iter().skip(args.skip).take(args.sample.unwrap_or(usize::MAX)));
    ensure!(!modules.is_empty(), "there is nothing to compile");

    let target = &*args.target;
    if let Some(number) = target.strip_prefix("sm_") {
        let number = number.parse()?;
        run(&args, &modules, &urus_nvrtc::Nvrtc::find_for(number, None)?.for_architecture(number))
    } else if target.starts_with("gfx") {
        run(&args, &modules, &urus_comgr::Comgr::find(None)?.for_architecture(target))
    } else if target == "host" {
        run(&args, &modules, &urus_cpu::Cc::find(urus_cpu::SUB_GROUP_SIZE)?)
    } else {
        bail!("{target:?} is not host, sm_NN or gfxNNN")
    }
}

fn modules_in(file: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let starts = memchr::memmem::find_iter(file, b"\x03\x02\x23\x07");
    starts.filter_map(|at| {
        Some((at, &file[at..][..if at == 0 { file.len() } else { length(&file[at..])? }]))
    })
}

/// A module does not say how long it is. It ends after its last function, or after `OpSource`
/// if it has ids for nothing but an instruction set.
fn length(bytes: &[u8]) -> Option<usize> {
    let word = |at: usize| bytes.as_chunks().0.get(at).map(|word| u32::from_le_bytes(*word));
    let is = |at, op| word(at).is_some_and(|word| word & 0xffff == op as u32);
    let last = if word(3)? <= 2 { Op::Source } else { Op::FunctionEnd };
    let next = |&at: &usize| Some(at + (word(at)? >> 16) as usize).filter(|&next| next > at);
    let mut instructions = std::iter::successors(is(5, Op::Capability).then_some(5), next);
    instructions
        .find_map(|at| next(&at).filter(|&end| is(at, last) && !is(end, Op::Function)))
        .map(|end| 4 * end)
}

fn run(
    args: &Args,
    modules: &[Found],
    toolchain: &(impl Toolchain<Error: Display> + Sync),
) -> Result<()> {
    let compile = |bytes: &[u8]| {
        let linked = Linked::new(&[Arc::new(Module::read(bytes)?)], &[])?;
        for kernel in 0..linked.kernels().len() {
            let source = linked.translate(kernel, toolchain.target())?.source;
            if !args.no_compile {
                toolchain
                    .compile(&source, &Options::default())
                    .map_err(|error| anyhow!("{error}"))?;
            }
        }
        anyhow::Ok(())
    };
    let (next, times) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let number = next.fetch_add(1, Ordering::Relaxed)
            && let Some((name, bytes)) = modules.get(number)
        {
            let start = Instant::now();
            match compile(bytes) {
                Ok(()) => times.lock().unwrap().push(start.elapsed()),
                Err(error) => println!("FAILED {name}: {error}"),
            }
            if number % 1000 == 999 {
                println!("{} of {}", number + 1, modules.len());
            }
        }
    };
    thread::scope(|scope| (0..urus_cpu::threads()).for_each(|_| _ = scope.spawn(work)));

    let mut times = times.into_inner().unwrap();
    times.sort();
    if let Some(slowest) = times.last() {
        let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        println!(
            "each took {median:.1?} at the median, {p99:.1?} at p99 and {slowest:.1?} at most"
        );
    }
    println!("{}: {} passed, {} failed", args.target, times.len(), modules.len() - times.len());
    ensure!(times.len() == modules.len(), "some modules failed");
    Ok(())
}
