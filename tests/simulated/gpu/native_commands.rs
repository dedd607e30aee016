//! Nodes that the user adds to a command buffer with the vendor's own API, here AMD's real one.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use c_api::{Library, packages};
use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::Machine;
use crate::simulated::vendors::HIP;

/// `hipGraphAddMemcpyNode1D(node, graph, dependencies, count, to, from, size, kind)`.
type AddCopy =
    unsafe extern "C" fn(&mut usize, usize, usize, usize, usize, usize, usize, u32) -> u32;
const DEVICE_TO_DEVICE: u32 = 3;

/// Adds a copy of one word to the next to a command buffer's native graph.
unsafe extern "C" fn add_copy(arguments: *mut c_void) {
    // SAFETY: the test passes this pair.
    let (commands, words): (ur_exp_command_buffer_handle_t, usize) = unsafe { *arguments.cast() };
    let mut graph = 0;
    ok!(urCommandBufferGetNativeHandleExp(commands, &mut graph));
    let hip = Library::open([packages::folder("rocm").join("lib").join(HIP.driver)]).unwrap();
    // SAFETY: the function has this type, and the graph and the words are live.
    let status = unsafe {
        let add: AddCopy = hip.function("hipGraphAddMemcpyNode1D").unwrap();
        add(&mut 0, graph, 0, 0, words + 4, words, 4, DEVICE_TO_DEVICE)
    };
    assert_eq!(status, 0);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_native_command_runs_between_its_neighbours() {
    let mut machine = Machine::with_child(&HIP, || {
        let mut client = Client::start();
        client.platform = list!(urPlatformGet(client.adapter))[0];
        client.devices = list!(urDeviceGet(client.platform, UR_DEVICE_TYPE_ALL));
        let gpu = client.open(0);
        let stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC;
        let in_order = ur_exp_command_buffer_desc_t { stype, isInOrder: 1, ..Default::default() };
        let [commands, child] =
            [(); 2].map(|()| create!(urCommandBufferCreateExp(gpu.context, gpu.device, &in_order)));
        let words = gpu.zeros(2);
        let fill_first = |value: u32| {
            let (value, none) = ((&raw const value).cast(), null_mut::<()>());
            ok!(urCommandBufferAppendUSMFillExp(
                commands,
                words,
                value,
                4,
                4,
                0,
                null(),
                0,
                null(),
                none.cast(),
                none.cast(),
                none.cast()
            ));
        };

        fill_first(7);
        let mut arguments = (child, words as usize);
        let (add, data) = (Some(add_copy as _), (&raw mut arguments).cast());
        ok!(urCommandBufferAppendNativeCommandExp(
            commands,
            add,
            data,
            child,
            0,
            null(),
            null_mut()
        ));
        ok!(urCommandBufferReleaseExp(child));
        fill_first(8);
        ok!(urCommandBufferFinalizeExp(commands));
        ok!(urEnqueueCommandBufferExp(gpu.queue, commands, 0, null(), null_mut()));
        ok!(urCommandBufferReleaseExp(commands));
        assert_eq!(gpu.take(words, 2), [8, 7]);
    });
    let root = packages::folder("rocm").join("..");
    machine.set("URUS_PACKAGES", root).steer("delay 5").run_child().well();
}
