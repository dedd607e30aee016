//! Under HIP's and comgr's names, this library interposes on the real ones.

use simulated_device::interposer::Handle::{At, Is};
use simulated_device::interposer::Interposer;

const DEINITIALIZED: usize = 4;
const ILLEGAL_ADDRESS: usize = 700;

pub static HIP: Interposer = Interposer::new(
    &["libamdhip64.so.6", "libamdhip64.so.7"],
    &[
        ("stream", ("hipStreamCreateWithPriority", At(0)), ("hipStreamDestroy", Is(0))),
        ("event", ("hipEventCreateWithFlags", At(0)), ("hipEventDestroy", Is(0))),
        ("module", ("hipModuleLoadData", At(0)), ("hipModuleUnload", Is(0))),
        ("graph", ("hipStreamEndCapture", At(1)), ("hipGraphDestroy", Is(0))),
        (
            "executable-graph",
            ("hipGraphInstantiateWithFlags", At(0)),
            ("hipGraphExecDestroy", Is(0)),
        ),
        ("allocation", ("hipMalloc", At(0)), ("hipFree", Is(0))),
        ("allocation", ("hipMallocManaged", At(0)), ("hipFree", Is(0))),
        ("pinned-allocation", ("hipHostMalloc", At(0)), ("hipHostFree", Is(0))),
        ("address-range", ("hipMemAddressReserve", At(0)), ("hipMemAddressFree", Is(0))),
        ("array", ("hipMalloc3DArray", At(0)), ("hipFreeArray", Is(0))),
        ("surface", ("hipCreateSurfaceObject", At(0)), ("hipDestroySurfaceObject", Is(0))),
        ("texture", ("hipCreateTextureObject", At(0)), ("hipDestroyTextureObject", Is(0))),
        ("registration", ("hipHostRegister", Is(0)), ("hipHostUnregister", Is(0))),
    ],
    Some((DEINITIALIZED, ILLEGAL_ADDRESS)),
);

pub static COMGR: Interposer = Interposer::new(
    &["libamd_comgr.so.2", "libamd_comgr.so.3"],
    &[
        ("comgr-data", ("amd_comgr_create_data", At(1)), ("amd_comgr_release_data", Is(0))),
        (
            "comgr-data",
            ("amd_comgr_action_data_get_data", At(3)),
            ("amd_comgr_release_data", Is(0)),
        ),
        ("comgr-set", ("amd_comgr_create_data_set", At(0)), ("amd_comgr_destroy_data_set", Is(0))),
        (
            "comgr-action",
            ("amd_comgr_create_action_info", At(0)),
            ("amd_comgr_destroy_action_info", Is(0)),
        ),
    ],
    None,
);

include!(concat!(env!("OUT_DIR"), "/HIP.rs"));
include!(concat!(env!("OUT_DIR"), "/COMGR.rs"));
