//! Holds the declarations against Level Zero's headers.

use c_api::Declaration;
use c_api::headers::Headers;
use ze_sys::recent::*;
use ze_sys::*;

fn headers(appendix: &str) -> Headers {
    let include = c_api::packages::folder("level-zero-headers").join("usr/include");
    let source = "#include <level_zero/ze_api.h>\n#include <level_zero/loader/ze_loader.h>";
    Headers::new(&format!("{source}\n{appendix}"), [include])
}

/// Whether the pin has moved on to headers that have what is in `ze_sys::recent`.
fn has_recent() -> bool {
    headers("").tokens().iter().any(|token| token == "ZE_API_VERSION_1_17")
}

macro_rules! named {
    ($($name:ident),*) => { vec![$((stringify!($name), $name)),*] };
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn every_function_value_size_and_offset_matches() {
    let mut ours = ze_sys::DECLARATIONS.concat();
    if has_recent() {
        ours.extend(recent::DECLARATIONS.iter().chain(Recent::DECLARATIONS));
        let tags = named![
            ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC,
            ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
            ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES
        ];
        ours.extend(
            tags.iter().map(|(name, tag)| Declaration::Value { name, value: tag.0.into() }),
        );
    }
    headers("").check(&ours).unwrap_or_else(|report| panic!("{report}"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn extension_names_match() {
    let mut ours = named![
        ZE_BINDLESS_IMAGE_EXP_NAME,
        ZE_DEVICE_IP_VERSION_EXT_NAME,
        ZE_EU_COUNT_EXT_NAME,
        ZE_GLOBAL_OFFSET_EXP_NAME,
        ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME,
        ZE_MODULE_PROGRAM_EXP_NAME,
        ZE_PCI_PROPERTIES_EXT_NAME,
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME
    ];
    if has_recent() {
        ours.extend(named![
            ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME,
            ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME
        ]);
    }
    for (name, text) in ours {
        let tokens = headers(&format!("@ {name}")).tokens();
        let expansion = tokens.rsplit(|token| token == "@").next().unwrap().concat();
        assert_eq!(expansion, format!("{text:?}"));
    }
}
