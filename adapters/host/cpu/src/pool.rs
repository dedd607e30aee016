//! The threads that run work-groups.

/// How many threads run one launch.
pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
