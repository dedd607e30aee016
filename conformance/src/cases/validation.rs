//! Mistakes that harm no adapter, and that only the loader's validation need refuse.

use super::prelude::*;

cases! {
    [SPIRV, USM];
    refuses_what_an_adapter_may_overlook.child(make_harmless_mistakes),
}

fn refuses_what_an_adapter_may_overlook(rig: &Rig) {
    rig.run_child(&[("UR_ENABLE_LAYERS", "UR_LAYER_PARAMETER_VALIDATION")], &[]);
}

fn make_harmless_mistakes(client: &Client, _: &[u8]) {
    let rig = Rig::new(client);
    let (launch, program) = (rig.launch(c"nothing", &[1], args![]), rig.program_with(c"nothing"));
    refuses! { call!(urDevicePartition(rig.device, Null, 0, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pProperties;
    }
    refuses! { call!(urProgramGetFunctionPointer(rig.device, program, c"nothing", Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice, hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pFunctionName, ppFunctionPointer;
    }
    refuses! { call!(urKernelGetSuggestedLocalWorkSize(&launch.kernel, &rig.queue, 1, &[0], &[64], Unread));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pGlobalWorkOffset;
    }
    if says(&rig, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP) {
        let (commands, other) = (rig.command_buffer(false, false), rig.kernel(c"add"));
        refuses! { launch.record(&commands);
            UR_RESULT_ERROR_INVALID_VALUE:
                (numKernelAlternatives = 1), (phKernelAlternatives = &mut [other.raw]);
        }
    }
}
