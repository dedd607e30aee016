//! The loader's own calls, adapters and platforms.

use super::prelude::*;

cases! {
    loader_config_counts_references,
    loader_config_lists_the_layers_that_it_enables,
    loader_config_mistakes,
    loader_survives_a_second_init_and_teardown,
    is_listed_again_under_the_same_handle,
    counts_references,
    reports_a_backend_and_version,
    mistakes,
    platform_describes_itself,
    platform_translates_optimisation_options,
    platform_mistakes,
}

fn loader_config_counts_references(_: &Rig) {
    create!(urLoaderConfigCreate()).check_counting();
}

fn loader_config_lists_the_layers_that_it_enables(_: &Rig) {
    let config = create!(urLoaderConfigCreate());
    let layers: String = config.info(UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS);
    assert!(layers.contains("UR_LAYER_PARAMETER_VALIDATION"), "the layers are {layers}");
    for layer in layers.split(';') {
        ok!(urLoaderConfigEnableLayer(&config, &*std::ffi::CString::new(layer).unwrap()));
    }
}

fn loader_config_mistakes(_: &Rig) {
    let config = create!(urLoaderConfigCreate());
    refuses! { call!(urLoaderConfigCreate(Unread));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phLoaderConfig;
    }
    refuses! { call!(urLoaderConfigEnableLayer(&config, c"UR_LAYER_FULL_VALIDATION"));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hLoaderConfig;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pLayerName;
        UR_RESULT_ERROR_LAYER_NOT_PRESENT: (pLayerName = c"UR_LAYER_CAKE");
    }
    refuses! { call!(urLoaderConfigSetCodeLocationCallback(&config));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pfnCodeloc;
    }
    refuses! { call!(urLoaderInit(0, &config));
        UR_RESULT_ERROR_INVALID_ENUMERATION: (device_flags = NO_SUCH_FLAG);
    }
    let count = UR_LOADER_CONFIG_INFO_REFERENCE_COUNT;
    check_query_buffers(check_query!(urLoaderConfigGetInfo(&config, count), hLoaderConfig));
}

fn loader_survives_a_second_init_and_teardown(rig: &Rig) {
    ok!(urLoaderInit());
    ok!(urLoaderTearDown());
    assert!(rig.past_event().is_complete());
}

fn is_listed_again_under_the_same_handle(rig: &Rig) {
    let adapters: Vec<Adapter> = list!(urAdapterGet()).into_iter().map(Owned::new).collect();
    assert!(adapters.iter().any(|adapter| adapter.raw == rig.client.adapter.raw));
}

fn counts_references(rig: &Rig) {
    rig.client.adapter.check_counting();
}

fn reports_a_backend_and_version(rig: &Rig) {
    let backend: ur_backend_t = rig.client.adapter.info(UR_ADAPTER_INFO_BACKEND);
    assert!(backend.name().is_some(), "the backend is {backend:?}");
    assert!(rig.client.adapter.info::<u32>(UR_ADAPTER_INFO_VERSION) >= 1);
}

fn mistakes(rig: &Rig) {
    unsafe extern "C" fn ignore(_: ur_logger_level_t, _: *const std::ffi::c_char, _: *mut c_void) {}
    let adapter = &rig.client.adapter;
    let (callback, no_such_level) = (Some(ignore as _), ur_logger_level_t(99));
    refuses! { call!(urAdapterGet(1, Unread));
        UR_RESULT_ERROR_INVALID_SIZE: NumEntries;
    }
    refuses! { call!(urAdapterGetLastError(adapter, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hAdapter;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: ppMessage, pError;
    }
    refuses! { call!(urAdapterSetLoggerCallback(adapter, callback, Null, UR_LOGGER_LEVEL_QUIET));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hAdapter;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pfnLoggerCallback;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (level = no_such_level);
    }
    refuses! { call!(urAdapterSetLoggerCallbackLevel(adapter, UR_LOGGER_LEVEL_QUIET));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hAdapter;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (level = no_such_level);
    }
    check_query_buffers(check_query!(urAdapterGetInfo(adapter, UR_ADAPTER_INFO_BACKEND), hAdapter));
}

fn platform_describes_itself(rig: &Rig) {
    let platform = rig.client.platform;
    for name in [UR_PLATFORM_INFO_NAME, UR_PLATFORM_INFO_VENDOR_NAME, UR_PLATFORM_INFO_VERSION] {
        assert_ne!(platform.info::<String>(name), "", "{name:?}");
    }
    platform.info::<String>(UR_PLATFORM_INFO_EXTENSIONS);
    assert!(platform.info::<String>(UR_PLATFORM_INFO_PROFILE).ends_with("_PROFILE"));
    assert!(platform.info::<ur_backend_t>(UR_PLATFORM_INFO_BACKEND).name().is_some());
    assert_eq!(rig.client.adapter.raw, platform.info(UR_PLATFORM_INFO_ADAPTER));
    let version: ur_api_version_t = get!(urPlatformGetApiVersion(platform));
    assert_eq!(version, UR_API_VERSION_CURRENT);
}

fn platform_translates_optimisation_options(rig: &Rig) {
    let option = |given| text_at(get!(urPlatformGetBackendOption(rig.client.platform, given)));
    assert_eq!(option(c""), "");
    let others =
        [c"-ftarget-compile-fast", c"-foffload-fp32-prec-div", c"-foffload-fp32-prec-sqrt"];
    for given in [c"-O0", c"-O1", c"-O2", c"-O3"].into_iter().chain(others) {
        let translated = option(given);
        assert!(translated.trim().is_empty() || translated.contains('-'), "{translated}");
    }
}

fn platform_mistakes(rig: &Rig) {
    let platform = rig.client.platform;
    refuses! { call!(urPlatformGet(&rig.client.adapter, 1, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hAdapter;
        UR_RESULT_ERROR_INVALID_SIZE: NumEntries;
        UR_RESULT_ERROR_INVALID_VALUE: (NumEntries = 0, phPlatforms = Null);
    }
    refuses! { call!(urPlatformGetApiVersion(platform, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hPlatform;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pVersion;
    }
    refuses! { call!(urPlatformGetBackendOption(platform, c"-O0", Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hPlatform;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pFrontendOption, ppPlatformOption;
    }
    let unknown = result!(urPlatformGetBackendOption(platform, c"-faster-please", Unread));
    assert_eq!(unknown, UR_RESULT_ERROR_INVALID_VALUE);
    check_query_buffers(check_query!(
        urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME),
        hPlatform
    ));
}
