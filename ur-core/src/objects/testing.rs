//! UR objects on the mock GPU, for the unit tests.

use super::{Adapter, Context, DISPATCH_TABLE, Shared};
use crate::runtime::mock::Mock;
use crate::{Address, MemoryKind};

/// A new context. All share one device.
pub fn context() -> Shared<Context<Mock>> {
    DISPATCH_TABLE.get_or_init(Default::default);
    let platform = Adapter::<Mock>::instance().discover("(a test)").platforms[0];
    Context::create(platform.devices()).unwrap()
}

/// A little device USM.
pub fn allocate(context: &Context<Mock>) -> Address {
    context.allocate(0, MemoryKind::Device, 16, 0, None).unwrap()
}
