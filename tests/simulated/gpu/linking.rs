//! What a caller may do with the arguments of a link.

use std::ptr::null;

use ur_sys::*;

use crate::simulated::client::{Client, KERNELS};
use crate::simulated::machine::Machine;
use crate::simulated::vendors::CUDA;

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_output_may_take_the_place_of_an_input() {
    let machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let spirv = KERNELS.as_ptr().cast();
        let object = create!(urProgramCreateWithIL(gpu.context, spirv, KERNELS.len(), null()));
        ok!(urProgramCompile(gpu.context, object, null()));
        let mut program = object;
        let both = &raw mut program;
        ok!(urProgramLink(gpu.context, 1, both, null(), both));
        assert_ne!(program, object);
        let kernel = create!(urKernelCreate(program, c"add".as_ptr()));
        ok!(urKernelRelease(kernel));
        [object, program].into_iter().for_each(|it| ok!(urProgramRelease(it)));
    });
    machine.run_child().well();
}
