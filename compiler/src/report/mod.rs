//! What kernels tell the host: `printf` output and failed assertions.
//!
//! A report buffer is zeroed, 8-byte-aligned memory of [`BYTES`] that both the device and the
//! host can reach. Any number of launches may share one. [`drain`] it while none of them runs.
//!
//! `prelude/report.h` writes it, in 64-bit words:
//!
//! | offset | contents |
//! |---|---|
//! | 0 | the bytes of records asked for, which may be more than fit |
//! | 8 | whether an assertion failed |
//! | 16 | its fields: file, function, expression, line, and the global id |
//! | 4096 | a record for each `printf`: the size of its fields, the format, then each scalar |
//!
//! A field is a word with its kind and its size, then its bytes, padded to a word.

mod format;

use thiserror::Error;

/// The size of a report buffer.
pub const BYTES: usize = 1 << 20;
const FIRST_RECORD: usize = 4096;

/// What a report buffer held.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The formatted output of `printf`, for standard output.
    pub text: Vec<u8>,
    /// Whether some output did not fit.
    pub overflowed: bool,
    /// The first assertion that failed. Its work-item stopped there; the others ran on.
    pub assertion: Option<Assertion>,
}

/// A failed device-side `assert`.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{file}:{line}: {function}: assertion `{expression}` failed in work-item {work_item:?}")]
pub struct Assertion {
    /// The source file.
    pub file: String,
    /// The line in it.
    pub line: u32,
    /// The enclosing function.
    pub function: String,
    /// The condition that was false.
    pub expression: String,
    /// The global id.
    pub work_item: [u64; 3],
}

/// Decodes a report buffer and readies it for reuse. An empty one costs two reads.
pub fn drain(buffer: &mut [u8]) -> Report {
    let mut header = Fields(buffer);
    let (asked, asserted) = (header.word().unwrap_or(0), header.word().unwrap_or(0));
    if (asked, asserted) == (0, 0) {
        return Report::default();
    }
    let assertion = (asserted != 0).then(|| assertion(header)).flatten();
    let end = (asked as usize).saturating_add(FIRST_RECORD);
    let used = end.min(buffer.len());
    let mut records = Fields(buffer.get(FIRST_RECORD..used).unwrap_or_default());
    let mut text = Vec::new();
    while let Some(size @ 1..) = records.word()
        && let Some(fields) = records.bytes(size as usize)
    {
        format::print(Fields(fields), &mut text);
    }
    buffer[..used].fill(0);
    Report { text, overflowed: end > used, assertion }
}

fn assertion(mut fields: Fields<'_>) -> Option<Assertion> {
    let mut text = || match fields.next()? {
        Field::Text(text) => Some(String::from_utf8_lossy(text).into()),
        _ => None,
    };
    let (file, function, expression) = (text()?, text()?, text()?);
    let mut number = || match fields.next()? {
        Field::Integer { bits, .. } => Some(bits),
        _ => None,
    };
    let (line, work_item) = (number()? as u32, [number()?, number()?, number()?]);
    Some(Assertion { file, line, function, expression, work_item })
}

#[derive(Clone, Copy)]
enum Field<'a> {
    Integer { bits: u64, bytes: usize },
    Float(f64),
    Text(&'a [u8]),
}

/// Bytes that a kernel wrote, and so may be anything.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count.checked_next_multiple_of(8)?).map(|padded| &padded[..count])
    }

    fn word(&mut self) -> Option<u64> {
        Some(u64::from_ne_bytes(self.bytes(8)?.try_into().ok()?))
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    fn next(&mut self) -> Option<Field<'a>> {
        let tag = self.word()?;
        match (tag as u8, (tag >> 32) as usize) {
            (b'i', bytes @ 1..=8) => Some(Field::Integer { bits: self.word()?, bytes }),
            (b'f', _) => Some(Field::Float(f64::from_bits(self.word()?))),
            (b's', length) => self.bytes(length).map(Field::Text),
            _ => None,
        }
    }
}
