//! The diagnostic for a kernel's wild access, which ends the process.

use ur_core::Error;
use ur_core::sys::UR_RESULT_ERROR_DEVICE_LOST;
use urus_compiler::Readable;
use urus_cpu::Crash;

/// Linux maps nothing below this, unless it is told to.
const NEAR_NULL: usize = 64 << 10;

pub fn report(Crash { kernel, address, group, group_size }: Crash<'_>) {
    let suspect = match address {
        Some(..NEAR_NULL) => "a null pointer, as from an allocation that failed",
        Some(_) => "an index past an array's end, or memory that has been freed",
        None => "a pointer or an index that was never set",
    };
    Error::new(UR_RESULT_ERROR_DEVICE_LOST, "a kernel read or wrote memory that it may not touch")
        .with("Kernel", Readable(&kernel.interface.name))
        .with("Work-Group", format_args!("{group:?}, of {group_size:?} work-items"))
        .with("Address", address.map_or("none that can exist".into(), |at| format!("{at:#x}")))
        .advise(format_args!("look for {suspect}"))
        .report_for("(running a kernel)");
}
