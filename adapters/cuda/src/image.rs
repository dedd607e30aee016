//! Recognises PTX, cubins and fatbins, and checks them before the driver sees them.
//!
//! The driver takes an image without its length. An architecture is a compute capability written
//! as one number: 90 for `sm_90`.

use ur_core::Result;
use ur_gpu::{elf, invalid_image};

const FATBIN_MAGIC: &[u8] = &0xba55_ed50_u32.to_le_bytes();
const EM_CUDA: u16 = 190;

/// The kinds of native image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ptx,
    Cubin,
    Fatbin,
}

impl Format {
    pub fn of(image: &[u8]) -> Self {
        if image.starts_with(elf::MAGIC) {
            Self::Cubin
        } else if image.starts_with(FATBIN_MAGIC) {
            Self::Fatbin
        } else {
            Self::Ptx
        }
    }
}

/// The GPUs that some code runs on.
#[derive(Clone, Copy, Debug)]
enum Code {
    /// This architecture and all later ones.
    Portable(u32),
    /// This one and later ones of the same major version.
    Machine(u32),
}

impl Code {
    fn runs_on(self, device: u32) -> bool {
        match self {
            Self::Portable(built) => built <= device,
            Self::Machine(built) => built <= device && built / 10 == device / 10,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Portable(built) => format!("PTX for sm_{built}"),
            Self::Machine(built) => format!("machine code for sm_{built}"),
        }
    }
}

/// Checks that `image` is whole, and has code for `device`.
pub fn check(device: u32, image: &[u8]) -> Result {
    let codes = match Format::of(image) {
        Format::Ptx => vec![ptx(image)?],
        Format::Cubin => vec![cubin(image)?],
        Format::Fatbin => fatbin(image).ok_or_else(|| {
            invalid_image(format!("the fatbin of {} bytes is truncated or damaged", image.len()))
        })?,
    };
    if codes.iter().any(|code| code.runs_on(device)) {
        return Ok(());
    }
    let found: Vec<_> = codes.iter().map(Code::describe).collect();
    let found = if found.is_empty() { "no GPU code".into() } else { found.join(" and ") };
    Err(invalid_image(format!("the image has {found}, but the device is sm_{device}")))
}

/// PTX without the NULs that may end it.
pub fn ptx_text(image: &[u8]) -> &[u8] {
    &image[..image.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

fn cubin(image: &[u8]) -> Result<Code> {
    let elf::Header { machine, abi_version, flags, .. } = elf::check(image)?;
    if machine != EM_CUDA {
        return Err(invalid_image(format!(
            "the image is an ELF file for machine {machine}, and not a cubin"
        )));
    }
    // CUDA 13 moved the architecture up by a byte.
    Ok(Code::Machine(if abi_version >= 8 { flags >> 8 } else { flags } & 0xff))
}

/// A fatbin is a header and entries, and each of those starts with its header's and its body's size.
fn fatbin(image: &[u8]) -> Option<Vec<Code>> {
    let number = |bytes: &[u8], at: usize, width: usize| {
        Some(bytes.get(at..at + width)?.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte)))
    };
    let mut entries = image.get(number(image, 6, 2)?..)?.get(..number(image, 8, 8)?)?;
    let mut codes = Vec::new();
    while !entries.is_empty() {
        let (header, rest) = entries.split_at_checked(number(entries, 4, 4)?)?;
        let architecture = number(header, 28, 4)? as u32;
        match number(header, 0, 2)? {
            1 => codes.push(Code::Portable(architecture)),
            2 => codes.push(Code::Machine(architecture)),
            _ => {}
        }
        entries = rest.get(number(header, 8, 8)?..)?;
    }
    Some(codes)
}

/// Reads only as much as tells PTX from garbage. Its mistakes are the driver's to find and log.
fn ptx(image: &[u8]) -> Result<Code> {
    let text = ptx_text(image);
    let code = without_comments(&String::from_utf8_lossy(text));
    let mut words = code.split(|c: char| c.is_whitespace() || c == ',').filter(|it| !it.is_empty());
    if words.next() != Some(".version") || text.contains(&0) {
        let start = image[..image.len().min(16)].escape_ascii();
        return Err(invalid_image(format!(
            "the image is not PTX, a cubin or a fatbin: it starts \"{start}\""
        )));
    }
    let target = words.find_map(|word| word.strip_prefix("sm_").or(word.strip_prefix("compute_")));
    let target = target.and_then(|it| it.trim_end_matches(char::is_alphabetic).parse().ok());
    let target =
        target.ok_or_else(|| invalid_image("the PTX is truncated, or names no .target"))?;

    let count = |bracket| code.matches(bracket).count();
    let last_statement = code.rsplit([';', '}']).next().unwrap_or_default();
    if count('{') > count('}') || [".entry", ".func"].iter().any(|it| last_statement.contains(it)) {
        return Err(invalid_image(format!(
            "the PTX is truncated: its {} bytes end inside a function",
            text.len()
        )));
    }
    Ok(Code::Portable(target))
}

/// Also without strings, such as file names, in which anything may stand.
fn without_comments(mut text: &str) -> String {
    const SKIPPED: [(&str, &str); 3] = [("//", "\n"), ("/*", "*/"), ("\"", "\"")];
    let mut code = String::new();
    while let Some(at) = text.find(['/', '"']) {
        code.push_str(&text[..at]);
        code.push(' ');
        let skipped = SKIPPED.iter().find_map(|(open, close)| {
            Some(text[at..].strip_prefix(open)?.split_once(close).map_or("", |(_, rest)| rest))
        });
        text = skipped.unwrap_or(&text[at + 1..]);
    }
    code + text
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "// a { comment\r\n.version 7.0\r\n.target sm_70, debug\r\n.address_size 64\r\n\
        .file 1 \"/{a//b\"\r\n.visible .entry k(.param .u64 p) /* { */\r\n{\r\n ret;\r\n}";

    fn refusal(device: u32, image: &[u8]) -> String {
        check(device, image).expect_err("the image was accepted").to_string()
    }

    #[test]
    fn ptx_is_accepted_with_or_without_a_nul_on_its_target_and_later() {
        check(70, PTX.as_bytes()).unwrap();
        check(120, format!("{PTX}\0\0").as_bytes()).unwrap();
        assert_eq!(
            refusal(61, PTX.as_bytes()),
            "the image has PTX for sm_70, but the device is sm_61"
        );
    }

    #[test]
    fn ptx_that_is_cut_inside_a_kernel_is_refused() {
        for end in PTX.find(" k(").unwrap()..PTX.len() {
            assert!(refusal(90, &PTX.as_bytes()[..end]).contains("truncated"), "cut at {end}");
        }
    }

    #[test]
    fn garbage_is_refused() {
        for garbage in
            [&b"\0"[..], b"hello", b"\x03\x02\x23\x07\xff", b".version 7.0\0.target sm_70"]
        {
            assert!(refusal(90, garbage).contains("is not PTX"));
        }
    }

    #[test]
    fn a_fatbin_needs_all_of_its_bytes_and_one_entry_that_fits() {
        let entry = |kind: u8, architecture: u8| {
            let mut bytes = [0; 72];
            (bytes[0], bytes[4], bytes[8], bytes[28]) = (kind, 64, 8, architecture);
            bytes
        };
        let header = [FATBIN_MAGIC, &[1, 0, 16, 0], &144u64.to_le_bytes()].concat();
        let image = [&header[..], &entry(2, 80), &entry(1, 100)].concat();
        check(86, &image).and(check(100, &image)).unwrap();
        assert!(refusal(90, &image).contains("machine code for sm_80 and PTX for sm_100"));
        (4..image.len()).for_each(|end| assert!(refusal(80, &image[..end]).contains("truncated")));
    }

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn a_real_cubin_needs_all_of_its_bytes_and_its_own_architecture() {
        let library = c_api::packages::folder("cuda").join("nvidia/cu13/lib/libnvrtc.so.13");
        let nvrtc = urus_nvrtc::Nvrtc::at(library);
        let source = "__device__ int big[99999]; __global__ void k(int i) { \
            __shared__ int s[9999]; s[i] = big[i]; __syncthreads(); big[i] = s[0]; }";
        for (architecture, flags) in [(90, &[][..]), (120, &[]), (90, &["-rdc=true"])] {
            let compiled = nvrtc.for_architecture(architecture).compile_with(source, flags);
            let image = compiled.unwrap().image;
            check(architecture, &image).unwrap();
            assert!(refusal(100, &image).contains(&format!("machine code for sm_{architecture}")));
            for end in 4..image.len() {
                assert!(refusal(architecture, &image[..end]).contains("truncated"), "cut at {end}");
            }
        }
    }
}
