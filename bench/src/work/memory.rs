//! The cost of allocating and copying.

use anyhow::{Result, ensure};

use crate::runtime::Object;
use crate::workspace::{Batch, Workspace, time};

pub fn allocation<'a>(space: &'a Workspace<'_>, size: usize) -> Result<Batch<'a>> {
    let (runtime, queue, count) = (space.runtime, space.queue(true)?, space.size(50, 2));
    let free = move |at| runtime.release(Object::Memory { at, on_host: false });
    let mut stamp = 0u32;
    Ok(Box::new(move || {
        // What is handed out must be real memory, to its last word.
        let at = runtime.allocate(false, size)?;
        stamp += 1;
        space.write(queue, at + size - 4, &[stamp])?;
        ensure!(space.word(queue, at + size - 4)? == stamp, "an allocation lost what was written");
        free(at)?;
        time(count, || (0..count).try_for_each(|_| free(runtime.allocate(false, size)?)))
    }))
}

/// The host memory and the direction of a large copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    FromPageable,
    ToPageable,
    FromPinned,
}

/// Sends 256 MiB there and back, times one way, and compares all of it.
pub fn large_copy<'a>(space: &'a Workspace<'_>, route: Route) -> Result<Batch<'a>> {
    let size = space.size(256 << 20, 20 << 20);
    let (queue, device) = (space.queue(true)?, space.memory(false, size)?);
    let mut sent: Vec<_> = (0..size as u32 / 4).collect();
    let mut received = vec![u32::MAX; sent.len()];
    let pinned = (route == Route::FromPinned).then(|| space.memory(true, size)).transpose()?;
    Ok(Box::new(move || {
        // Every page changes, so that what an earlier batch left cannot pass.
        sent.iter_mut().step_by(1024).for_each(|word| *word += 1);
        let source = pinned.map_or(&sent[..], |at| pin(at, &sent));
        let up = time(1, || space.write(queue, device, source))?;
        let down = time(1, || space.read(queue, device, &mut received))?;
        ensure!(sent == received, "the data came back changed");
        Ok(if route == Route::ToPageable { down } else { up })
    }))
}

/// Copies of 64 bytes from pinned memory, each to a place of its own.
pub fn small_copies<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    const BYTES: usize = 64;
    let (runtime, queue, count) = (space.runtime, space.queue(true)?, space.size(2000, 20));
    let (device, host) = (space.memory(false, count * BYTES)?, space.memory(true, count * BYTES)?);
    let mut sent: Vec<_> = (0..(count * BYTES / 4) as u32).collect();
    Ok(Box::new(move || {
        sent.iter_mut().for_each(|word| *word += 1);
        pin(host, &sent);
        let seconds = time(count, || {
            for offset in (0..count * BYTES).step_by(BYTES) {
                runtime.copy(queue, device + offset, host + offset, BYTES)?;
            }
            runtime.finish(queue)
        })?;
        let mut received = vec![0; sent.len()];
        space.read(queue, device, &mut received)?;
        ensure!(sent == received, "the data came back changed");
        Ok(seconds)
    }))
}

/// Puts `words` in the workspace's pinned memory of the same size.
fn pin(at: usize, words: &[u32]) -> &[u32] {
    // SAFETY: the workspace keeps the memory beyond the batch, and no copy is using it now.
    let pinned = unsafe { std::slice::from_raw_parts_mut(at as *mut u32, words.len()) };
    pinned.copy_from_slice(words);
    pinned
}
