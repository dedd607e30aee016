//! OpenCL's `printf`: C's, with vectors (`%v4hlf`) and without `*` and `%n`.

use std::ffi::{CString, c_int};

use super::{Field, Fields};

/// The most text that one number becomes.
const NUMBER_BYTES: usize = 1024;

/// Formats one record. A conversion that does not fit its argument is printed as it stands.
pub(super) fn print(mut fields: Fields<'_>, out: &mut Vec<u8>) {
    let Some(Field::Text(mut format)) = fields.next() else { return };
    while let Some((&byte, mut rest)) = format.split_first() {
        if byte != b'%' {
            out.push(byte);
        } else if let Some(after) = rest.strip_prefix(b"%") {
            out.push(b'%');
            rest = after;
        } else {
            let text = Conversion::parse(&mut rest).and_then(|it| it.apply(&mut fields));
            out.extend(text.as_deref().unwrap_or(&format[..format.len() - rest.len()]));
        }
        format = rest;
    }
}

struct Conversion<'a> {
    flags: &'a [u8],
    width: &'a [u8],
    /// With its dot.
    precision: &'a [u8],
    lanes: usize,
    length: &'a [u8],
    letter: u8,
}

fn take<'a>(text: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|it| allowed.contains(it)).count());
    *text = rest;
    taken
}

/// The number that follows `lead`, with `lead`; nothing if the text starts otherwise.
fn take_number<'a>(text: &mut &'a [u8], lead: u8) -> &'a [u8] {
    let whole = *text;
    if let Some(rest) = whole.strip_prefix(&[lead]) {
        *text = rest;
        take(text, b"0123456789");
    }
    &whole[..whole.len() - text.len()]
}

fn number(digits: &[u8]) -> Option<usize> {
    str::from_utf8(digits).ok()?.parse().ok()
}

impl<'a> Conversion<'a> {
    fn parse(text: &mut &'a [u8]) -> Option<Self> {
        let conversion = Self {
            flags: take(text, b"-+ #0"),
            width: take(text, b"0123456789"),
            precision: take_number(text, b'.'),
            lanes: take_number(text, b'v').get(1..).map_or(Some(1), number)?,
            length: take(text, b"hlzjt"),
            letter: *text.split_off_first()?,
        };
        let sizes = [conversion.width, conversion.precision.get(1..).unwrap_or_default()];
        let is_modest = |digits: &&[u8]| {
            digits.is_empty() || number(digits).is_some_and(|it| it < NUMBER_BYTES)
        };
        sizes.iter().all(is_modest).then_some(conversion)
    }

    fn apply(&self, fields: &mut Fields<'_>) -> Option<Vec<u8>> {
        let lanes = (0..self.lanes).map(|_| self.scalar(fields.next()?));
        Some(lanes.collect::<Option<Vec<_>>>()?.join(&b','))
    }

    fn scalar(&self, field: Field<'_>) -> Option<Vec<u8>> {
        let specifier = |flags: &[u8], tail: &[u8]| {
            CString::new([b"%", self.flags, flags, self.width, self.precision, tail].concat()).ok()
        };
        let mut buffer = [0_u8; NUMBER_BYTES];
        macro_rules! snprintf {
            ($specifier:expr, $value:expr) => {{
                let (specifier, value) = ($specifier?, $value);
                // SAFETY: the specifier is one conversion, made here from checked characters, and
                // it takes the type of `value`. The size is the buffer's.
                unsafe {
                    libc::snprintf(
                        buffer.as_mut_ptr().cast(),
                        NUMBER_BYTES,
                        specifier.as_ptr(),
                        value,
                    )
                }
            }};
        }
        let length: c_int = match (self.letter, field) {
            (b's', Field::Text(text)) => {
                let limit =
                    self.precision.get(1..).map_or(usize::MAX, |it| number(it).unwrap_or(0));
                return Some(self.padded(&text[..text.len().min(limit)]));
            }
            (b'c', Field::Integer { bits, .. }) => return Some(self.padded(&[bits as u8])),
            (b'p', Field::Integer { bits, .. }) => snprintf!(specifier(b"#", b"llx"), bits),
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', Field::Integer { bits, bytes }) => {
                let bytes = match self.length {
                    b"hh" => 1,
                    b"h" => bytes.min(2),
                    _ => bytes,
                };
                let (unused, is_signed) = (64 - 8 * bytes, matches!(self.letter, b'd' | b'i'));
                let bits = if is_signed {
                    ((bits << unused) as i64 >> unused) as u64
                } else {
                    bits << unused >> unused
                };
                snprintf!(specifier(b"", &[b'l', b'l', self.letter]), bits)
            }
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', Field::Float(value)) => {
                snprintf!(specifier(b"", &[self.letter]), value)
            }
            _ => return None,
        };
        Some(buffer[..usize::try_from(length).ok()?.min(NUMBER_BYTES - 1)].to_vec())
    }

    fn padded(&self, text: &[u8]) -> Vec<u8> {
        let padding = vec![b' '; number(self.width).unwrap_or(0).saturating_sub(text.len())];
        if self.flags.contains(&b'-') { [text, &padding] } else { [&padding, text] }.concat()
    }
}
