//! OpenCL's dispatch table, in which every function that we lack refuses safely.

use std::ffi::c_void;
use std::sync::Once;

/// `CL_INVALID_OPERATION`.
const REFUSED: i32 = -59;

/// What a function gives, which decides how it refuses.
#[derive(Clone, Copy)]
enum Gives {
    Status,
    /// An object, and a status through its last parameter, of so many.
    Object(u8),
    /// A pointer, or nothing.
    Address,
}

macro_rules! functions {
    (@gives) => { Gives::Status };
    (@gives _) => { Gives::Address };
    (@gives $count:literal) => { Gives::Object($count) };
    ($($name:ident $(($how:tt))?)*) => {
        /// The members of `cl_icd_dispatch`, without their `cl`.
        const FUNCTIONS: &[(&str, Gives)] = &[$((stringify!($name), functions!(@gives $($how)?))),*];
    };
}

functions! {
    GetPlatformIDs GetPlatformInfo GetDeviceIDs GetDeviceInfo CreateContext(6)
    CreateContextFromType(5) RetainContext ReleaseContext GetContextInfo CreateCommandQueue(4)
    RetainCommandQueue ReleaseCommandQueue GetCommandQueueInfo SetCommandQueueProperty
    CreateBuffer(5) CreateImage2D(8) CreateImage3D(10) RetainMemObject ReleaseMemObject
    GetSupportedImageFormats GetMemObjectInfo GetImageInfo CreateSampler(5) RetainSampler
    ReleaseSampler GetSamplerInfo CreateProgramWithSource(5) CreateProgramWithBinary(7)
    RetainProgram ReleaseProgram BuildProgram UnloadCompiler GetProgramInfo GetProgramBuildInfo
    CreateKernel(3) CreateKernelsInProgram RetainKernel ReleaseKernel SetKernelArg GetKernelInfo
    GetKernelWorkGroupInfo WaitForEvents GetEventInfo RetainEvent ReleaseEvent
    GetEventProfilingInfo Flush Finish EnqueueReadBuffer EnqueueWriteBuffer EnqueueCopyBuffer
    EnqueueReadImage EnqueueWriteImage EnqueueCopyImage EnqueueCopyImageToBuffer
    EnqueueCopyBufferToImage EnqueueMapBuffer(10) EnqueueMapImage(12) EnqueueUnmapMemObject
    EnqueueNDRangeKernel EnqueueTask EnqueueNativeKernel EnqueueMarker EnqueueWaitForEvents
    EnqueueBarrier GetExtensionFunctionAddress(_) CreateFromGLBuffer(4) CreateFromGLTexture2D(6)
    CreateFromGLTexture3D(6) CreateFromGLRenderbuffer(4) GetGLObjectInfo GetGLTextureInfo
    EnqueueAcquireGLObjects EnqueueReleaseGLObjects GetGLContextInfoKHR GetDeviceIDsFromD3D10KHR
    CreateFromD3D10BufferKHR(4) CreateFromD3D10Texture2DKHR(5) CreateFromD3D10Texture3DKHR(5)
    EnqueueAcquireD3D10ObjectsKHR EnqueueReleaseD3D10ObjectsKHR SetEventCallback CreateSubBuffer(5)
    SetMemObjectDestructorCallback CreateUserEvent(2) SetUserEventStatus EnqueueReadBufferRect
    EnqueueWriteBufferRect EnqueueCopyBufferRect CreateSubDevicesEXT RetainDeviceEXT
    ReleaseDeviceEXT CreateEventFromGLsyncKHR(3) CreateSubDevices RetainDevice ReleaseDevice
    CreateImage(6) CreateProgramWithBuiltInKernels(5) CompileProgram LinkProgram(9)
    UnloadPlatformCompiler GetKernelArgInfo EnqueueFillBuffer EnqueueFillImage
    EnqueueMigrateMemObjects EnqueueMarkerWithWaitList EnqueueBarrierWithWaitList
    GetExtensionFunctionAddressForPlatform(_) CreateFromGLTexture(6) GetDeviceIDsFromD3D11KHR
    CreateFromD3D11BufferKHR(4) CreateFromD3D11Texture2DKHR(5) CreateFromD3D11Texture3DKHR(5)
    CreateFromDX9MediaSurfaceKHR(6) EnqueueAcquireD3D11ObjectsKHR EnqueueReleaseD3D11ObjectsKHR
    GetDeviceIDsFromDX9MediaAdapterKHR EnqueueAcquireDX9MediaSurfacesKHR
    EnqueueReleaseDX9MediaSurfacesKHR CreateFromEGLImageKHR(6) EnqueueAcquireEGLObjectsKHR
    EnqueueReleaseEGLObjectsKHR CreateEventFromEGLSyncKHR(4) CreateCommandQueueWithProperties(4)
    CreatePipe(6) GetPipeInfo SVMAlloc(_) SVMFree(_) EnqueueSVMFree EnqueueSVMMemcpy
    EnqueueSVMMemFill EnqueueSVMMap EnqueueSVMUnmap CreateSamplerWithProperties(3)
    SetKernelArgSVMPointer SetKernelExecInfo GetKernelSubGroupInfoKHR CloneKernel(2)
    CreateProgramWithIL(4) EnqueueSVMMigrateMem GetDeviceAndHostTimer GetHostTimer
    GetKernelSubGroupInfo SetDefaultDeviceCommandQueue SetProgramReleaseCallback
    SetProgramSpecializationConstant CreateBufferWithProperties(6) CreateImageWithProperties(7)
    SetContextDestructorCallback GetKernelSuggestedLocalWorkSize
}

pub type Table = [usize; FUNCTIONS.len()];

/// A table with these functions of ours.
pub fn with(ours: &[(&str, usize)]) -> Table {
    std::array::from_fn(|slot| {
        let (name, gives) = FUNCTIONS[slot];
        ours.iter().find(|it| it.0 == name).map_or_else(|| refusal(gives), |it| it.1)
    })
}

fn refusal(gives: Gives) -> usize {
    extern "C" fn status() -> i32 {
        warn();
        REFUSED
    }
    extern "C" fn address() -> usize {
        0
    }
    /// A function's earlier parameters are all words, and it need not look at them.
    macro_rules! object {
        ($($earlier:ty)*) => {{
            unsafe extern "C" fn refuse($(_: $earlier,)* error: *mut i32) -> *mut c_void {
                // SAFETY: it is null or writable, by OpenCL's spec.
                unsafe { error.as_mut() }.map(|error| *error = status());
                std::ptr::null_mut()
            }
            refuse as *const () as usize
        }};
    }
    type W = usize;
    match gives {
        Gives::Status => status as *const () as usize,
        Gives::Address => address as *const () as usize,
        Gives::Object(2) => object!(W),
        Gives::Object(3) => object!(W W),
        Gives::Object(4) => object!(W W W),
        Gives::Object(5) => object!(W W W W),
        Gives::Object(6) => object!(W W W W W),
        Gives::Object(7) => object!(W W W W W W),
        Gives::Object(8) => object!(W W W W W W W),
        Gives::Object(9) => object!(W W W W W W W W),
        Gives::Object(10) => object!(W W W W W W W W W),
        Gives::Object(12) => object!(W W W W W W W W W W W),
        Gives::Object(count) => unreachable!("no function has {count} parameters"),
    }
}

fn warn() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "a library calls OpenCL on a device of Urus, where it can only build SPIR-V; if that \
             is oneMKL, start the program with `urus run`, and if it has OpenCL C, translate \
             that with `urus compile --emit spirv`"
        );
    });
}

#[cfg(test)]
mod tests {
    use c_api::headers::Headers;

    use super::*;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn the_slots_are_those_of_the_header_and_each_refuses_as_its_type_asks() {
        let include = c_api::packages::folder("sycl").join("include");
        let preamble = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_icd.h>";
        let tokens = Headers::new(preamble, [include]).tokens();
        let table = tokens.split(|it| it == "_cl_icd_dispatch").next_back().unwrap();
        let table = table.split(|it| it == "cl_icd_dispatch").next().unwrap();
        let members = table.windows(2).filter(|it| it[1] == ";" && !it[0].contains("icd2"));
        let names = Vec::from_iter(members.filter_map(|it| it[0].strip_prefix("cl")));
        assert_eq!(names, Vec::from_iter(FUNCTIONS.iter().map(|it| it.0)));

        for (name, gives) in FUNCTIONS {
            // Those for Windows have no type here.
            let Some(at) = tokens.iter().position(|it| *it == format!("cl{name}_t")) else {
                continue;
            };
            let (mut depth, mut count) = (0, 1);
            let declaration = tokens[at..].split(|it| it == ";").next().unwrap();
            for token in declaration {
                depth += i32::from(token == "(") - i32::from(token == ")");
                count += u8::from(token == "," && depth == 1);
            }
            let has_error = declaration.iter().any(|it| it == "errcode_ret");
            match *gives {
                Gives::Status => assert!(tokens[at - 1] == "cl_int", "{name}"),
                Gives::Object(ours) => assert!(has_error && ours == count, "{name}"),
                Gives::Address => assert!(!has_error && tokens[at - 1] != "cl_int", "{name}"),
            }
        }
    }
}
