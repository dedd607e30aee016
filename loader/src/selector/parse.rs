//! Reads a selector's text. A mistake is named in words.

use ur_sys::*;

use super::{Filter, Selector};

pub fn selector(text: &str) -> Result<Selector, String> {
    let mut selector = Selector { text: text.to_owned(), ..Selector::default() };
    for term in text.to_lowercase().split(';').map(str::trim).filter(|term| !term.is_empty()) {
        let (filters, rest) = match term.strip_prefix('!') {
            Some(rest) => (&mut selector.discards, rest),
            None => (&mut selector.accepts, term),
        };
        let (name, devices) =
            rest.split_once(':').ok_or_else(|| format!("{term:?} is not backend:device"))?;
        let backend = backend(name.trim())?;
        for device in devices.strip_suffix(',').unwrap_or(devices).split(',') {
            filters.push(Filter { backend, ..filter(device.trim())? });
        }
    }
    Ok(selector)
}

fn backend(name: &str) -> Result<Option<ur_backend_t>, String> {
    Ok(Some(match name {
        "*" => return Ok(None),
        "cuda" => UR_BACKEND_CUDA,
        "hip" => UR_BACKEND_HIP,
        "level_zero" => UR_BACKEND_LEVEL_ZERO,
        "native_cpu" => UR_BACKEND_NATIVE_CPU,
        "offload" => UR_BACKEND_OFFLOAD,
        "opencl" => UR_BACKEND_OPENCL,
        _ => {
            return Err(format!(
                "the backend {name:?} is not cuda, hip, level_zero, native_cpu, offload, opencl or *"
            ));
        }
    }))
}

fn filter(device: &str) -> Result<Filter, String> {
    let mut steps: Vec<_> = device.split('.').map(str::trim).collect();
    if steps.len() > 3 {
        return Err(format!("{device:?} goes below sub-sub-devices"));
    }
    if steps.windows(2).any(|pair| pair[0] == "*" && pair[1] != "*") {
        return Err(format!("in {device:?}, only * can follow *"));
    }
    let device_type = match steps[0] {
        "cpu" => Some(UR_DEVICE_TYPE_CPU),
        "gpu" => Some(UR_DEVICE_TYPE_GPU),
        "fpga" => Some(UR_DEVICE_TYPE_FPGA),
        _ => None,
    };
    if device_type.is_some() {
        steps[0] = "*";
    }
    let path = steps.iter().map(|&step| match step {
        "*" => Ok(None),
        _ => (step.parse().map(Some))
            .map_err(|_| format!("the device {device:?} is not cpu, gpu, fpga, a number or *")),
    });
    Ok(Filter { backend: None, device_type, path: path.collect::<Result<_, _>>()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spaces_and_trailing_separators_change_nothing() {
        let clean = selector("cuda:0,gpu;!opencl:1.*").unwrap();
        let typed = selector(" CUDA : 0 , GPU , ; ! OpenCL:1.* ;\r\n").unwrap();
        assert_eq!((typed.accepts, typed.discards), (clean.accepts, clean.discards));
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, named) in [
            ("gpu", "\"gpu\" is not backend:device"),
            (":0", "backend \"\""),
            ("nvidia:0", "backend \"nvidia\""),
            ("cuda:", "device \"\""),
            ("cuda:0,,2", "device \"\""),
            ("cuda:first", "device \"first\""),
            ("cuda:99999999999", "device \"99999999999\""),
            ("cuda:0.1.2.3", "below sub-sub-devices"),
            ("cuda:*.0", "only * can follow *"),
        ] {
            let mistake = selector(text).unwrap_err();
            assert!(mistake.contains(named), "{text}: {mistake}");
        }
    }
}
