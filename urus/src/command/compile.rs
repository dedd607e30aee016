//! `urus compile`.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anstream::eprint;
use anyhow::{Context, Result, bail};
use urus_compiler::{Linked, Module, Options, Target, Toolchain, limits};

use super::output;
use crate::clang::Clang;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  urus compile k.spv --target sm_90\n  \
                        urus compile k.cl --emit spirv -o k.spv\n  \
                        urus compile k.spv --target gfx942 --emit binary -o k.hsaco")]
pub struct Args {
    /// SPIR-V modules, or OpenCL C in files named *.cl; several are linked
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// host, an NVIDIA architecture such as sm_90, or an AMD one such as gfx942
    #[arg(long, default_value = "host", value_parser = Architecture::parse)]
    target: Architecture,
    /// One file's SPIR-V, the intermediate form, the generated source, or what cc, NVRTC or comgr makes of it; none needs a GPU
    #[arg(long, default_value = "source", ignore_case = true)]
    emit: Emit,
    /// Where to write it; text goes to stdout without this
    #[arg(long, short, value_name = "FILE", required_if_eq_any([("emit", "spirv"), ("emit", "binary")]))]
    output: Option<PathBuf>,
    /// Build options, as urProgramBuild takes them; those of OpenCL C, such as -D and -I, go to clang
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    options: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    Spirv,
    Ir,
    Source,
    Binary,
}

#[derive(Clone)]
enum Architecture {
    Host,
    Nvidia(u32),
    Amd(String),
}

impl Architecture {
    fn parse(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let is_amd = |model: &str| model.starts_with(|c: char| c.is_ascii_digit());
        // `sm_90a` and `sm_100f` only add instructions that our kernels do not use.
        let capability = |number: &str| number.strip_suffix(['a', 'f']).unwrap_or(number).parse();
        Ok(match text.strip_prefix("sm_").map(capability) {
            Some(Ok(capability)) => Self::Nvidia(capability),
            _ if text == "host" => Self::Host,
            _ if text.strip_prefix("gfx").is_some_and(is_amd) => Self::Amd(text),
            _ => bail!("it is not host, sm_NUMBER or gfxMODEL"),
        })
    }

    fn target(&self) -> Target {
        match self {
            Self::Host => Target::Host { sub_group: urus_cpu::SUB_GROUP_SIZE },
            Self::Nvidia(_) => Target::Cuda,
            Self::Amd(model) => urus_comgr::target_for(model),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let read =
        |file: &PathBuf| read(file, &args.options).with_context(|| file.display().to_string());
    let (mut spirv, modules): (Vec<_>, Vec<_>) =
        args.files.iter().map(read).collect::<Result<_>>()?;
    let link = || anyhow::Ok(Linked::new(&modules, &[])?.with(Options::parse(&args.options)?));
    let bytes = match (&args.target, args.emit) {
        (_, Emit::Spirv) if spirv.len() > 1 => {
            bail!("--emit spirv takes one file: it does not link")
        }
        (_, Emit::Spirv) => spirv.remove(0),
        (it, Emit::Ir) => link()?.print_ir(it.target())?.into_bytes(),
        (it, Emit::Source) => link()?.translate_all(it.target())?.source.into_bytes(),
        (Architecture::Host, _) => {
            build(&modules, args, &urus_cpu::Cc::find(urus_cpu::SUB_GROUP_SIZE)?)?
        }
        (Architecture::Nvidia(capability), _) => {
            let nvrtc = urus_nvrtc::Nvrtc::find_for(*capability, None).context("NVRTC")?;
            build(&modules, args, &nvrtc.for_architecture(*capability))?
        }
        (Architecture::Amd(model), _) => {
            let comgr = urus_comgr::Comgr::find(None).context("comgr")?;
            build(&modules, args, &comgr.for_architecture(model))?
        }
    };
    match &args.output {
        Some(file) => {
            fs::write(file, bytes).with_context(|| format!("cannot write {}", file.display()))?
        }
        None => output::write(&bytes)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn read(file: &Path, options: &str) -> Result<(Vec<u8>, Arc<Module>)> {
    let (opened, mut spirv) = (File::open(file)?, Vec::new());
    if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("cl")) {
        Options::parse(options)?;
        let warnings;
        (spirv, warnings) = Clang::find()?.compile_file(file, options)?;
        eprint!("{warnings}");
    } else {
        // One word past the limit is enough for the reader to refuse it.
        opened.take(limits::MODULE_BYTES as u64 + 4).read_to_end(&mut spirv)?;
    }
    let module = Arc::new(Module::read(&spirv)?);
    Ok((spirv, module))
}

fn build(
    modules: &[Arc<Module>],
    args: &Args,
    toolchain: &impl Toolchain<Error: std::error::Error + Send + Sync + 'static>,
) -> Result<Vec<u8>> {
    let built = urus_compiler::build(modules, &[], &args.options, toolchain)?;
    eprint!("{}", built.log);
    Ok(built.image)
}
