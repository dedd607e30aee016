//! `ONEAPI_DEVICE_SELECTOR`: `[!]backend:device[,device...][;...]`.

mod devices;
mod parse;

use std::fmt;

pub use devices::urDeviceGetSelected;
use ur_core::{Error, Result};
use ur_sys::*;

/// The default selects every root device.
#[derive(Debug, Default)]
pub struct Selector {
    text: String,
    accepts: Vec<Filter>,
    discards: Vec<Filter>,
}

/// One `backend:device` pair. `None` stands for `*`.
#[derive(Debug, Default, PartialEq)]
struct Filter {
    backend: Option<ur_backend_t>,
    device_type: Option<ur_device_type_t>,
    /// The root device's number, then its sub-device's, then the sub-sub-device's.
    path: Vec<Option<u32>>,
}

/// Where a device or sub-device stands. Root devices are numbered within their backend.
#[derive(Clone, Debug)]
struct Position {
    backend: ur_backend_t,
    device_type: ur_device_type_t,
    path: Vec<u32>,
}

impl Selector {
    /// Reads the variable, which a program may change between calls.
    pub fn from_environment() -> Result<Self> {
        let text = c_api::env::text("ONEAPI_DEVICE_SELECTOR").unwrap_or_default();
        parse::selector(&text).map_err(|mistake| {
            Error::new(
                UR_RESULT_ERROR_INVALID_VALUE,
                format_args!("ONEAPI_DEVICE_SELECTOR={text} is malformed: {mistake}"),
            )
            .advise("write it like cuda:0,1 or *:gpu or !*:cpu; `urus ls` shows each device's name")
        })
    }

    /// Whether an adapter with such platforms and devices is worth loading.
    pub fn may_select(&self, backends: &[ur_backend_t], only: Option<ur_device_type_t>) -> bool {
        // One adapter's devices take part in the numbering of another's.
        if self.uses_numbers() {
            return self.accepts.is_empty()
                || (self.accepts.iter())
                    .any(|filter| filter.backend.is_none_or(|it| backends.contains(&it)));
        }
        let types = ur_device_type_t::ALL.iter().map(|(device_type, _)| *device_type);
        types.filter(|&it| only.is_none_or(|only| only == it)).any(|device_type| {
            let at = |backend, depth| Position { backend, device_type, path: vec![0; depth] };
            let selects = |&backend| (1..=self.depth()).any(|it| self.selects(&at(backend, it)));
            backends.iter().any(selects)
        })
    }

    /// A discard beats an accept, and takes the device's sub-devices with it.
    fn selects(&self, position: &Position) -> bool {
        let depth = position.path.len();
        let is_accepted = match self.accepts.as_slice() {
            [] => depth == 1,
            accepts => accepts.iter().any(|it| it.path.len() == depth && it.covers(position)),
        };
        is_accepted && !self.discards.iter().any(|filter| filter.covers(position))
    }

    /// How many levels of devices and sub-devices have to be looked at.
    fn depth(&self) -> usize {
        self.accepts.iter().map(|filter| filter.path.len()).max().unwrap_or(1)
    }

    fn uses_numbers(&self) -> bool {
        self.accepts.iter().chain(&self.discards).flat_map(|it| &it.path).any(Option::is_some)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Filter {
    /// Whether it names this device, or a device that this is a part of.
    fn covers(&self, position: &Position) -> bool {
        let mut steps = self.path.iter().zip(&position.path);
        self.backend.is_none_or(|backend| backend == position.backend)
            && self.device_type.is_none_or(|device_type| device_type == position.device_type)
            && self.path.len() <= position.path.len()
            && steps.all(|(wanted, number)| wanted.is_none_or(|wanted| wanted == *number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GPU: ur_device_type_t = UR_DEVICE_TYPE_GPU;
    const CPU: ur_device_type_t = UR_DEVICE_TYPE_CPU;

    fn selected(text: &str) -> Vec<&'static str> {
        let selector = parse::selector(text).unwrap();
        let machine: [(_, _, _, &[u32]); 6] = [
            ("cuda:0", UR_BACKEND_CUDA, GPU, &[0]),
            ("cuda:1", UR_BACKEND_CUDA, GPU, &[1]),
            ("opencl:0", UR_BACKEND_OPENCL, GPU, &[0]),
            ("opencl:1", UR_BACKEND_OPENCL, CPU, &[1]),
            ("opencl:1.0", UR_BACKEND_OPENCL, CPU, &[1, 0]),
            ("opencl:1.1", UR_BACKEND_OPENCL, CPU, &[1, 1]),
        ];
        let chosen = machine.into_iter().filter(|&(_, backend, device_type, path)| {
            selector.selects(&Position { backend, device_type, path: path.to_vec() })
        });
        chosen.map(|(name, ..)| name).collect()
    }

    #[test]
    fn it_selects_by_backend_type_number_and_part() {
        assert_eq!(selected(""), ["cuda:0", "cuda:1", "opencl:0", "opencl:1"]);
        assert_eq!(selected("*:gpu"), ["cuda:0", "cuda:1", "opencl:0"]);
        assert_eq!(selected("cuda:1;opencl:cpu"), ["cuda:1", "opencl:1"]);
        assert_eq!(selected("opencl:0,1.*"), ["opencl:0", "opencl:1.0", "opencl:1.1"]);
        assert_eq!(selected("*:cpu.1"), ["opencl:1.1"]);
    }

    #[test]
    fn a_discard_beats_an_accept_wherever_it_stands() {
        assert_eq!(selected("!cuda:0;cuda:*"), ["cuda:1"]);
        assert_eq!(selected("!*:gpu"), ["opencl:1"]);
        assert_eq!(selected("*:*.*;!opencl:1.0"), ["opencl:1.1"]);
        assert_eq!(selected("*:*.*;!*:cpu"), [""; 0]);
    }

    #[test]
    fn an_adapter_is_dropped_only_if_none_of_its_devices_can_be_selected() {
        let cuda: (&[_], _) = (&[UR_BACKEND_CUDA, UR_BACKEND_OPENCL], Some(GPU));
        let opencl: (&[_], _) = (&[UR_BACKEND_OPENCL], None);
        for (text, keeps) in [
            ("!*:cpu", [true, true]),
            ("!opencl:fpga", [true, true]),
            ("opencl:gpu", [true, true]),
            ("!cuda:0;!opencl:0", [true, true]),
            ("opencl:1", [true, true]),
            ("*:cpu", [false, true]),
            ("cuda:*", [true, false]),
            ("hip:0", [false, false]),
            ("!*:*", [false, false]),
        ] {
            let selector = parse::selector(text).unwrap();
            let kept = [cuda, opencl].map(|(backends, only)| selector.may_select(backends, only));
            assert_eq!(kept, keeps, "{text}");
        }
    }
}
