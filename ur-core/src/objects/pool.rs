//! A USM pool.

use std::sync::{Arc, Weak};

use ur_sys::*;

use super::handle::object;
use super::{Command, Context, ContextDevice, Handle, Place, Shared};
use crate::runtime::sync::Mutex;
use crate::{Address, Error, Result, UrAdapter, require};

/// Counts and limits a share of the allocations. The memory comes from the device's one cache,
/// so that what one pool frees another can use.
pub struct Pool<A: UrAdapter> {
    context: Weak<Handle<Context<A>>>,
    /// A default pool is the context's own, and must not keep it alive.
    _owner: Option<Shared<Context<A>>>,
    zeroes: bool,
    pub max_size: Option<usize>,
    pub usage: Mutex<Usage>,
}
object!(Pool, ur_usm_pool_handle_t_, "USM pool", UR_RESULT_ERROR_INVALID_VALUE, b"POOL");

#[derive(Default)]
pub struct Usage {
    pub used: usize,
    pub most_used: usize,
    pub release_threshold: usize,
}

impl<A: UrAdapter> Pool<A> {
    pub fn create(
        context: &Handle<Context<A>>,
        zeroes: bool,
        max_size: Option<usize>,
    ) -> Shared<Self> {
        let owner = context.share();
        let context = Arc::downgrade(&owner);
        Handle::new(Self {
            context,
            _owner: Some(owner),
            zeroes,
            max_size,
            usage: Mutex::default(),
        })
    }

    pub fn default_of(device: &ContextDevice<A>) -> &Shared<Self> {
        device.context.usm.default_pools[device.index].get_or_init(|| {
            let context = Arc::downgrade(&device.context);
            Handle::new(Self {
                context,
                _owner: None,
                zeroes: false,
                max_size: None,
                usage: Mutex::default(),
            })
        })
    }

    pub fn current_of(device: &ContextDevice<A>) -> Shared<Self> {
        let current = device.context.usm.current_pools[device.index].lock().upgrade();
        current.unwrap_or_else(|| Self::default_of(device).clone())
    }

    pub fn make_current(pool: &Handle<Self>, device: &ContextDevice<A>) -> Result {
        device.require_context(&*pool.context()?, "pool")?;
        *device.context.usm.current_pools[device.index].lock() = pool.downgrade();
        Ok(())
    }

    pub fn context(&self) -> Result<Shared<Context<A>>> {
        let gone = || Error::new(UR_RESULT_ERROR_INVALID_CONTEXT, "the pool's context is gone");
        self.context.upgrade().ok_or_else(gone)
    }

    /// Makes a new allocation the pool's.
    pub(super) fn admit(
        &self,
        context: &Context<A>,
        index: usize,
        at: Address,
        size: usize,
    ) -> Result {
        let own = self.context()?;
        let is_ours = std::ptr::eq(&**own, context);
        require!(is_ours, UR_RESULT_ERROR_INVALID_CONTEXT, "the pool belongs to another context");
        if self.zeroes {
            let device = ContextDevice::at(&own, index);
            Command::fill(&device, Place::At(at), &[0], size)?.run_now(&device)?;
        }
        let mut usage = self.usage.lock();
        let limit = self.max_size.unwrap_or(usize::MAX);
        require!(
            size <= limit - usage.used,
            UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "{size} more bytes do not fit in a pool that uses {} of its {limit}",
            usage.used
        );
        usage.used += size;
        usage.most_used = usage.most_used.max(usage.used);
        Ok(())
    }
}
