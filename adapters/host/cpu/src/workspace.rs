//! The memory of one thread's work-groups, kept from launch to launch.

use parking_lot::Mutex;

const PAGE_BYTES: usize = 4096;
/// A larger workspace is freed after its launch.
const KEPT_PAGES: usize = 4096;

#[repr(C, align(4096))]
struct Page([u8; PAGE_BYTES]);

/// Uninitialised: only its capacity is used.
pub(crate) struct Workspace(Vec<Page>);

static IDLE_WORKSPACES: Mutex<Vec<Vec<Page>>> = Mutex::new(Vec::new());

impl Workspace {
    /// A workspace, and the page-aligned start of each part of it.
    pub fn lend(part_bytes: [usize; 3]) -> Option<(Self, [*mut u8; 3])> {
        let [first, second, third] = part_bytes.map(|bytes| bytes / PAGE_BYTES + 1);
        let mut pages = IDLE_WORKSPACES.lock().pop().unwrap_or_default();
        pages.try_reserve_exact(first + second + third).ok()?;
        let starts =
            [0, first, first + second].map(|page| pages.as_mut_ptr().wrapping_add(page).cast());
        Some((Self(pages), starts))
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        if self.0.capacity() <= KEPT_PAGES {
            IDLE_WORKSPACES.lock().push(std::mem::take(&mut self.0));
        }
    }
}
