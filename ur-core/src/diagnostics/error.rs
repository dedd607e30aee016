//! A failure, with all that is known about it.

use std::fmt::{self, Display};
use std::panic::Location;

use ur_sys::*;

use super::{NativeError, Purpose};
use crate::UrAdapter;

/// The result of anything that can fail inside Urus.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// A failure on its way to the entry point that will report it.
#[derive(Clone, Debug)]
pub struct Error(pub(super) Box<Failure>);

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub result: ur_result_t,
    pub description: String,
    pub native: Option<NativeFailure>,
    pub location: &'static Location<'static>,
    pub details: Vec<(&'static str, String)>,
    pub advice: Option<String>,
    pub is_probe: bool,
}

#[derive(Clone, Debug)]
pub(super) struct NativeFailure {
    pub value: i64,
    pub name: String,
    pub function: &'static str,
    pub is_shutdown: bool,
    pub is_assertion: bool,
}

impl Error {
    /// A failure that we found ourselves. The description names the cause, with its numbers.
    #[cold]
    #[track_caller]
    pub fn new(result: ur_result_t, description: impl Display) -> Self {
        Self(Box::new(Failure {
            result,
            description: description.to_string(),
            native: None,
            location: Location::caller(),
            details: Vec::new(),
            advice: None,
            is_probe: false,
        }))
    }

    /// The failure of the vendor's `function`. Every native failure comes through here.
    #[cold]
    #[track_caller]
    pub fn native<A: UrAdapter>(
        error: A::NativeError,
        function: &'static str,
        purpose: Purpose,
    ) -> Self {
        let code = error.code();
        let (name, description) = match code {
            Some(code) => (Some(code.name.to_owned()), Some(code.meaning.to_owned())),
            None => error.vendor_text(),
        };
        let or_unknown = |text: Option<String>| text.unwrap_or_else(|| "[unknown]".to_owned());
        let mut this = Self::new(A::map_error_ur(error, purpose), or_unknown(description));
        this.0.advice = code.map(|code| code.advice.to_owned()).filter(|text| !text.is_empty());
        this.0.native = Some(NativeFailure {
            value: error.value(),
            name: or_unknown(name),
            function,
            is_shutdown: error.is_shutdown(),
            is_assertion: error.is_assertion(),
        });
        this
    }

    /// The answer to a call for a feature that the device lacks. It is a [`probe`](Self::probe).
    #[cold]
    #[track_caller]
    pub fn unsupported(feature: impl Display) -> Self {
        Self::new(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, format!("not supported: {feature}")).probe()
    }

    /// The failure to start a thread.
    #[cold]
    #[track_caller]
    pub fn no_thread(cause: std::io::Error) -> Self {
        Self::new(UR_RESULT_ERROR_OUT_OF_RESOURCES, format!("cannot start a thread: {cause}"))
    }

    /// The first of some failures, if there is any, with a line for each of the others.
    #[inline]
    pub(crate) fn first_of(errors: Vec<Self>) -> Result {
        if errors.is_empty() { Ok(()) } else { Err(Self::combine(errors)) }
    }

    #[cold]
    fn combine(mut errors: Vec<Self>) -> Self {
        const SHOWN: usize = 8;
        // Every wait on a lost device gives its one fault.
        errors.dedup_by(|a, b| [a.result(), b.result()] == [UR_RESULT_ERROR_DEVICE_LOST; 2]);
        let first = errors.remove(0);
        let mut others: Vec<_> = errors.iter().take(SHOWN).map(Self::to_string).collect();
        others.extend((errors.len() > SHOWN).then(|| format!("and {} more", errors.len() - SHOWN)));
        if others.is_empty() { first } else { first.with("Also Failed", others.join("\n")) }
    }

    /// Marks an answer that correct programs get by asking. It is not logged as an error, is not
    /// kept as the last result, and never aborts.
    pub fn probe(mut self) -> Self {
        self.0.is_probe = true;
        self
    }

    /// Adds a line to the diagnostic, unless a callee has added one with this label.
    pub fn with(mut self, label: &'static str, value: impl Display) -> Self {
        if self.0.details.iter().all(|(existing, _)| *existing != label) {
            self.0.details.push((label, value.to_string()));
        }
        self
    }

    /// Sets what to try.
    pub fn advise(mut self, advice: impl Display) -> Self {
        self.0.advice = Some(advice.to_string());
        self
    }

    /// Replaces the result, for a caller that knows better what the failure amounts to.
    pub fn into_result(mut self, result: ur_result_t) -> Self {
        self.0.result = result;
        self
    }

    /// The result that the entry point will return.
    pub fn result(&self) -> ur_result_t {
        self.0.result
    }

    /// What to try, if we know.
    pub fn advice(&self) -> Option<&str> {
        self.0.advice.as_deref()
    }

    pub(crate) fn is_exhaustion(&self) -> bool {
        [UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY]
            .contains(&self.result())
    }

    /// See [`NativeError::is_shutdown`].
    pub fn is_shutdown(&self) -> bool {
        self.0.native.as_ref().is_some_and(|native| native.is_shutdown)
    }
}

/// The cause in one line, without the details.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(NativeFailure { value, name, function, .. }) = &self.0.native {
            write!(f, "{function} gave {name} ({value}): ")?;
        }
        f.write_str(&self.0.description)
    }
}

impl std::error::Error for Error {}

/// Adds to the error of a [`Result`], at no cost when there is none.
pub trait Detail {
    /// See [`Error::with`].
    fn detail<D: Display>(self, label: &'static str, value: impl FnOnce() -> D) -> Self;
}

impl<T> Detail for Result<T> {
    #[inline]
    fn detail<D: Display>(self, label: &'static str, value: impl FnOnce() -> D) -> Self {
        self.map_err(|error| error.with(label, value()))
    }
}

/// Returns an [`Error`] unless a condition holds: `require!(condition, result, "format", …)`.
#[macro_export]
macro_rules! require {
    ($condition:expr, $result:expr, $($description:tt)+) => {
        if !$condition {
            // The closure copies what the text needs, so that only a failure puts it in memory.
            let description = ::std::fmt::from_fn(move |f| write!(f, $($description)+));
            return Err($crate::Error::new($result, description));
        }
    };
}

/// A size for a message: exact, and also in a unit that people can read.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub u64);

impl Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0)?;
        let power = self.0.max(1).ilog2() / 10;
        match ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].get(power.wrapping_sub(1) as usize) {
            Some(unit) => {
                write!(f, " ({:.1} {unit})", self.0 as f64 / (1u64 << (10 * power)) as f64)
            }
            None => Ok(()),
        }
    }
}
