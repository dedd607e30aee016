//! `urus compile`.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anstream::eprint;
use anyhow::{Context, Result, bail};
use urus_compiler::{Linked, Module, Target, Toolchain, limits};

use super::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  urus compile k.spv --target sm_90\n  \
                        urus compile k.spv --target gfx942 --emit binary -o k.hsaco")]
pub struct Args {
    /// SPIR-V modules; several are linked
    #[arg(required = true, value_name = "FILE.spv")]
    files: Vec<PathBuf>,
    /// host, an NVIDIA architecture such as sm_90, or an AMD one such as gfx942
    #[arg(long, default_value = "host", value_parser = Architecture::parse)]
    target: Architecture,
    /// The intermediate form, the generated source, or what cc, NVRTC or comgr makes of it; none needs a GPU
    #[arg(long, default_value = "source", ignore_case = true)]
    emit: Emit,
    /// Where to write it; text goes to stdout without this
    #[arg(long, short, value_name = "FILE", required_if_eq("emit", "binary"))]
    output: Option<PathBuf>,
    /// Build options, as urProgramBuild takes them
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    options: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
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
    let read = |file: &PathBuf| read(file).with_context(|| file.display().to_string());
    let modules = args.files.iter().map(read).collect::<Result<Vec<_>>>()?;
    let bytes = match (&args.target, args.emit) {
        (it, Emit::Ir) => Linked::new(&modules, &[])?.print_ir(it.target())?.into_bytes(),
        (it, Emit::Source) => {
            Linked::new(&modules, &[])?.translate_all(it.target())?.source.into_bytes()
        }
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

fn read(file: &Path) -> Result<Arc<Module>> {
    // One word past the limit is enough for the reader to refuse it.
    let mut bytes = Vec::new();
    File::open(file)?.take(limits::MODULE_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    Ok(Arc::new(Module::read(&bytes)?))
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
