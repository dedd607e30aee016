//! Clang's offload bundles, which hold code for several GPUs, compressed or not.

use std::borrow::Cow;
use std::io::Read;

use ur_core::{Bytes, Error, Result};
use ur_gpu::invalid_image;

pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
/// The most that a compressed bundle may say it holds.
const MAX_BYTES: usize = 4 << 30;

/// The GPU code in a bundle.
pub fn entries(image: &[u8]) -> Result<Vec<&[u8]>> {
    // After a count, each entry has its offset, size and name.
    let read = || {
        let (table, mut objects) = (&mut &image[MAGIC.len()..], Vec::new());
        for _ in 0..number(table, 8)? {
            let (offset, size, name_size) =
                (number(table, 8)?, number(table, 8)?, number(table, 8)?);
            let (name, bytes) = (table.split_off(..name_size)?, image.get(offset..)?.get(..size)?);
            if String::from_utf8_lossy(name).contains("-amdgcn-amd-amdhsa") {
                objects.push(bytes);
            }
        }
        Some(objects)
    };
    read().ok_or_else(|| damaged(image))
}

/// The image itself, unless it is a compressed bundle.
pub fn decompress(image: &[u8]) -> Result<Cow<'_, [u8]>> {
    let Some(mut rest) = image.strip_prefix(COMPRESSED_MAGIC) else { return Ok(image.into()) };
    let mut field = |width| number(&mut rest, width).ok_or_else(|| damaged(image));
    let (version, method) = (field(2)?, field(2)?);
    // The widths of the file's size and of its contents'.
    let (total_width, size_width) = match version {
        1 => (0, 4),
        2 => (4, 4),
        3 => (8, 8),
        _ => return Err(unknown("version", version)),
    };
    let (_total, size, _hash) = (field(total_width)?, field(size_width)?, field(8)?);
    if size > MAX_BYTES {
        let (size, limit) = (Bytes(size as u64), Bytes(MAX_BYTES as u64));
        return Err(invalid_image(format!(
            "the offload bundle unpacks to {size}, and the limit is {limit}"
        )));
    }
    let decoder: Box<dyn Read> = match method {
        0 => Box::new(flate2::bufread::ZlibDecoder::new(rest)),
        1 => Box::new(ruzstd::decoding::StreamingDecoder::new(rest).map_err(|_| damaged(image))?),
        _ => return Err(unknown("compression method", method)),
    };
    let mut contents = Vec::new();
    match decoder.take(size as u64 + 1).read_to_end(&mut contents) {
        Ok(read) if read == size => Ok(contents.into()),
        _ => Err(damaged(image)),
    }
}

/// Takes a little-endian number of `width` bytes off the front.
fn number(bytes: &mut &[u8], width: usize) -> Option<usize> {
    Some(bytes.split_off(..width)?.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte)))
}

fn damaged(image: &[u8]) -> Error {
    invalid_image(format!("the offload bundle of {} bytes is truncated or damaged", image.len()))
}

fn unknown(what: &str, number: usize) -> Error {
    invalid_image(format!("the compressed offload bundle has {what} {number}, which is not known"))
        .advise("build it with --no-offload-compress")
}

#[cfg(test)]
pub mod tests {
    use std::process::Command;

    use super::*;

    pub fn of(entries: &[(&str, &[u8])]) -> Vec<u8> {
        let table_bytes: usize = entries.iter().map(|(name, _)| 24 + name.len()).sum();
        let (mut table, mut contents) = ([MAGIC, &entries.len().to_le_bytes()].concat(), vec![]);
        let start = table.len() + table_bytes;
        for (name, bytes) in entries {
            table.extend(
                [start + contents.len(), bytes.len(), name.len()].map(usize::to_le_bytes).concat(),
            );
            table.extend(name.bytes());
            contents.extend(*bytes);
        }
        [table, contents].concat()
    }

    /// `contents` behind a header of version 1, with zlib.
    fn deflated(contents: &[u8], claimed_size: u32) -> Vec<u8> {
        let mut image =
            [COMPRESSED_MAGIC, &[1, 0, 0, 0], &claimed_size.to_le_bytes(), &[0; 8]].concat();
        flate2::read::ZlibEncoder::new(contents, Default::default())
            .read_to_end(&mut image)
            .unwrap();
        image
    }

    #[test]
    fn a_compressed_bundle_must_hold_what_it_says() {
        assert_eq!(decompress(&deflated(b"code", 4)).unwrap(), &b"code"[..]);
        let refusal = |image: &[u8]| decompress(image).unwrap_err().to_string();
        for size in [3, 5] {
            assert!(refusal(&deflated(b"code", size)).contains("damaged"));
        }
        assert!(refusal(b"CCOB\x09\0\0\0").contains("version 9"));
        assert!(refusal(&[&b"CCOB\x03\0\x01\0"[..], &[0x7f; 24]].concat()).contains("limit"));
    }

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn what_clang_compresses_comes_out_again() {
        let (folder, code) = (tempfile::tempdir().unwrap(), b"some code ".repeat(50));
        std::fs::write(folder.path().join("code"), &code).unwrap();
        let icpx = c_api::packages::folder("icpx");
        for version in [2, 3] {
            let made = Command::new(icpx.join("bin/compiler/clang-offload-bundler"))
                .args(["-type=o", "-compress", "-input=/dev/null", "-input=code", "-output=bundle"])
                .arg("-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a")
                .env("COMPRESSED_BUNDLE_FORMAT_VERSION", version.to_string())
                .current_dir(&folder)
                .status();
            assert!(made.unwrap().success());
            let image = std::fs::read(folder.path().join("bundle")).unwrap();
            assert_eq!((&image[..4], image[4]), (COMPRESSED_MAGIC, version));
            assert_eq!(entries(&decompress(&image).unwrap()).unwrap(), [&code]);
            assert!(
                (COMPRESSED_MAGIC.len()..image.len()).all(|end| decompress(&image[..end]).is_err())
            );
        }
    }
}
