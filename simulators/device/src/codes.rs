//! How a test driver turns what happens to a call into its vendor's codes.

use crate::calls::{self, Refusal};
use crate::{Device, Fault};

/// The codes of a vendor's that the device itself has cause to give.
pub struct Codes<C> {
    /// The call did its work.
    pub success: C,
    /// The driver has shut down.
    pub shut_down: C,
    /// The process was forked after the driver started.
    pub forked: C,
    /// Work has touched an address that is not mapped.
    pub illegal_address: C,
    /// The code that a test names by its number.
    pub numbered: fn(u32) -> C,
}

impl<C: Copy> Codes<C> {
    /// Runs the body of the entry point `name`, unless the call is refused.
    pub fn call(&self, name: &'static str, body: impl FnOnce() -> Result<(), C>) -> C {
        match calls::enter(name) {
            Ok(_call) => body().err().unwrap_or(self.success),
            Err(Refusal::Injected(code)) => (self.numbered)(code as u32),
            Err(Refusal::ShutDown) => self.shut_down,
            Err(Refusal::Forked) => self.forked,
        }
    }

    /// Like [`call`](Self::call), for an entry point that ends an object. The object ends even if a
    /// test fails the call, since its caller can do no more about it.
    pub fn release(&self, name: &'static str, body: impl Fn() -> Result<(), C>) -> C {
        let mut has_run = false;
        let code = self.call(name, || {
            has_run = true;
            body()
        });
        if !has_run && calls::is_open() {
            _ = body();
        }
        code
    }

    /// The error that a dead device gives to every call.
    pub fn health(&self, device: &Device) -> Result<(), C> {
        match device.fault() {
            None => Ok(()),
            Some(Fault::IllegalAddress(_)) => Err(self.illegal_address),
            Some(Fault::Injected(code)) => Err((self.numbered)(code as u32)),
        }
    }
}

/// Complains, with `format!`'s arguments after the first, and is that first: a vendor's code.
#[macro_export]
macro_rules! breach {
    ($code:expr, $($complaint:tt)+) => {{
        $crate::complain!($($complaint)+);
        $code
    }};
}

/// Unless a rule holds, complains and returns a code: `demand!(rule, code, "format", …)`.
#[macro_export]
macro_rules! demand {
    ($rule:expr, $code:expr, $($complaint:tt)+) => {
        if !$rule {
            return Err($crate::breach!($code, $($complaint)+));
        }
    };
}
