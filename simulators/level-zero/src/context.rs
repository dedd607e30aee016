//! Contexts, which objects must not outlive or cross.

use std::sync::Arc;

use simulated_device::Handles;
use ze_sys::*;

use crate::call::*;
use crate::driver;

static CONTEXTS: Handles<Users> = Handles::new("context");

/// Ties an object to the context that it was made in.
#[derive(Clone)]
pub struct Member {
    context: usize,
    _user: Users,
}

impl Member {
    pub fn of(context: usize) -> Outcome<Self> {
        Ok(Self { context, _user: Arc::unwrap_or_clone(find(&CONTEXTS, context)?) })
    }

    pub fn may_use(&self, other: &Self) -> Outcome {
        demand!(self.context == other.context, INVALID, "the objects are of different contexts");
        Ok(())
    }
}

pub extern "C" fn zeContextCreate(
    driver: usize,
    _: &ze_context_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| driver::check(driver).map(|()| *out = CONTEXTS.insert(Users::default())))
}

pub extern "C" fn zeContextDestroy(context: usize) -> ze_result_t {
    release(|| destroy(&CONTEXTS, context, |users| users))
}
