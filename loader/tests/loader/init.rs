//! Initialising, tearing down, and configs.

use std::ptr::{null, null_mut};

use ur_sys::*;

use crate::rig::*;

#[test]
fn initialisations_are_counted_and_a_new_first_one_looks_again() {
    isolated(|| {
        ur!(urAdapterGet(0, null_mut(), &mut 0) => UR_RESULT_ERROR_UNINITIALIZED);
        ur!(urLoaderInit(1 << 20, null_mut()) => UR_RESULT_ERROR_INVALID_ENUMERATION);
        let first = start(&[&[]]);
        ur!(urLoaderInit(0, null_mut()));
        ur!(urLoaderTearDown());
        assert_eq!(adapters(), first);
        ur!(urLoaderTearDown());
        ur!(urAdapterGet(0, null_mut(), &mut 0) => UR_RESULT_ERROR_UNINITIALIZED);
        ur!(urLoaderTearDown() => UR_RESULT_ERROR_UNINITIALIZED);
        // libsycl releases some handles after its teardown.
        ur!(urAdapterRelease(first[0]));

        fake("./second.so", &[]);
        set("UR_ADAPTERS_FORCE_LOAD", "fake0.so,second.so");
        ur!(urLoaderInit(0, null_mut()));
        let (mut room, mut count) = ([null_mut(); 2], 0);
        ur!(urAdapterGet(1, room.as_mut_ptr(), &mut count));
        assert_eq!((room, count), ([first[0], null_mut()], 2));
        ur!(urAdapterGet(0, room.as_mut_ptr(), &mut count) => UR_RESULT_ERROR_INVALID_SIZE);
    });
}

#[test]
fn a_teardown_with_no_start_is_quiet() {
    let stderr = isolated(|| {
        set("UR_ABORT", "1");
        ur!(urLoaderTearDown() => UR_RESULT_ERROR_UNINITIALIZED);
    });
    assert_eq!(stderr, "");
}

#[test]
fn threads_may_initialise_and_tear_down_together() {
    isolated(|| {
        start(&[&[]]);
        ur!(urLoaderTearDown());
        let cycle = || {
            ur!(urLoaderInit(0, null_mut()));
            assert_eq!(adapters().len(), 1);
            ur!(urLoaderTearDown());
        };
        std::thread::scope(|scope| {
            (0..8).for_each(|_| _ = scope.spawn(|| (0..50).for_each(|_| cycle())));
        });
        ur!(urLoaderTearDown() => UR_RESULT_ERROR_UNINITIALIZED);
    });
}

#[test]
fn a_child_forked_after_listing_devices_works_through_every_layer() {
    let stderr = isolated(|| {
        set("UR_ENABLE_LAYERS", "UR_LAYER_FULL_VALIDATION,UR_LAYER_TRACING");
        let listed = device(start(&[&[]])[0]);
        let child = unsafe { libc::fork() };
        if child == 0 {
            let work = std::panic::catch_unwind(|| {
                ur!(urLoaderInit(0, null_mut()));
                assert_eq!(device(adapters()[0]), listed);
                let context = make!(urContextCreate(1, &listed, null()));
                ur!(urQueueFinish(make!(urQueueCreate(context, listed, null()))));
                ur!(urLoaderTearDown());
            });
            unsafe { libc::_exit(work.is_err().into()) };
        }
        let mut status = -1;
        assert_eq!((unsafe { libc::waitpid(child, &mut status, 0) }, status), (child, 0));
    });
    assert_has(&stderr, " urQueueFinish(hQueue=0x");
}

#[test]
fn a_config_counts_references_and_knows_the_layers() {
    isolated(|| {
        let config = make!(urLoaderConfigCreate());
        ur!(urLoaderConfigRetain(config));
        let (mut count, name) = (0u32, UR_LOADER_CONFIG_INFO_REFERENCE_COUNT);
        let place = (&raw mut count).cast();
        ur!(urLoaderConfigGetInfo(config, name, 3, place, null_mut()) => UR_RESULT_ERROR_INVALID_SIZE);
        ur!(urLoaderConfigGetInfo(config, name, 4, place, null_mut()));
        assert_eq!(count, 2);

        let (mut size, name) = (0, UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS);
        ur!(urLoaderConfigGetInfo(config, name, 0, null_mut(), &mut size));
        let mut layers = vec![1; size];
        ur!(urLoaderConfigGetInfo(config, name, size, layers.as_mut_ptr().cast(), null_mut()));
        assert_has(&text(layers.as_ptr()), ";UR_LAYER_FULL_VALIDATION;");
        ur!(urLoaderConfigEnableLayer(config, c"UR_LAYER_".as_ptr()) => UR_RESULT_ERROR_LAYER_NOT_PRESENT);
        ur!(urLoaderConfigSetMockingEnabled(config, 1) => UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
        ur!(urLoaderConfigRelease(config));
        ur!(urLoaderConfigRelease(config));
        ur!(urLoaderConfigRetain(null_mut()) => UR_RESULT_ERROR_INVALID_NULL_HANDLE);
    });
}
