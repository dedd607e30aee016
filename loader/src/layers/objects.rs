//! `UR_LAYER_LIFETIME_VALIDATION` and `UR_LAYER_LEAK_CHECKING`, which share a count of the
//! references that the caller holds. A handle that was never seen being made is let through.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use ur_core::{Bytes, Error, Result};
use ur_sys::*;

use super::call::{Call, Kind};

static OBJECTS: Mutex<Objects> = Mutex::new(Objects { made: 0, at: BTreeMap::new() });

struct Objects {
    made: u64,
    at: BTreeMap<usize, Object>,
}

struct Object {
    /// `None` for a USM allocation.
    kind: Option<&'static Kind>,
    /// At 0 the object stays listed until its address is used again.
    references: u32,
    /// Its name or size, if it has one.
    label: String,
    made_by: &'static str,
    number: u64,
}

/// Refuses a handle whose last reference the caller has released.
pub fn check(call: &Call) -> Result {
    let objects = OBJECTS.lock();
    for parameter in call.parameters {
        let Some(kind @ Kind { invalid: Some(invalid), .. }) = parameter.kind() else { continue };
        for handle in call.handles_given(parameter) {
            if let Some(object @ Object { references: 0, .. }) = objects.at.get(&handle)
                && object.kind == Some(kind)
            {
                let gone = format!("{} is released: {}", parameter.name, object.describe(handle));
                return Err(
                    Error::new(*invalid, gone).advise("retain it for as long as it is used")
                );
            }
        }
    }
    Ok(())
}

/// Makes the call, and counts the references that it makes and ends.
pub fn track(call: &Call, proceed: &dyn Fn() -> ur_result_t) -> ur_result_t {
    // A release is counted first: once it is made, another thread may be given the same address.
    let released = released_by(call).filter(|&address| OBJECTS.lock().add(address, -1));
    let result = proceed();
    let mut objects = OBJECTS.lock();
    if result != UR_RESULT_SUCCESS {
        released.map(|address| objects.add(address, 1));
    } else if call.name.contains("Retain") {
        subject(call).map(|handle| objects.add(handle, 1));
    } else {
        objects.note_outputs(call);
    }
    result
}

/// A line for each object that the caller still holds, oldest first. It forgets them all.
pub fn take_leaks() -> Vec<String> {
    let mut held = Vec::from_iter(std::mem::take(&mut OBJECTS.lock().at));
    held.retain(|(_, object)| object.references > 0);
    held.sort_by_key(|(_, object)| object.number);
    let line = |(address, object): &(usize, Object)| match object.references {
        1 => format!("leaked {}", object.describe(*address)),
        many => format!("leaked {many} references to {}", object.describe(*address)),
    };
    held.iter().map(line).collect()
}

/// The handle or allocation that the call gives up.
fn released_by(call: &Call) -> Option<usize> {
    match call.id {
        UR_FUNCTION_USM_FREE | UR_FUNCTION_ENQUEUE_USM_FREE_EXP => {
            call.address::<u8>("pMem").map(|pointer| pointer as usize)
        }
        // It ends an import, and its only handle is the context.
        UR_FUNCTION_USM_RELEASE_EXP => None,
        UR_FUNCTION_IPC_CLOSE_PHYS_MEM_HANDLE_EXP => subject(call),
        _ if call.name.contains("ImageHandleDestroy") => None,
        _ if call.name.contains("Release") || call.name.contains("DestroyExp") => subject(call),
        _ => None,
    }
}

/// What a retain or release is about: its last parameter.
fn subject(call: &Call) -> Option<usize> {
    call.handles_given(call.parameters.last()?).pop()
}

impl Objects {
    /// Changes the count of an object that is held, and says whether it did.
    fn add(&mut self, address: usize, change: i32) -> bool {
        let Some(object) = self.at.get_mut(&address) else { return false };
        let changed = object.references.checked_add_signed(change);
        changed.map(|references| object.references = references).is_some()
    }

    fn note_outputs(&mut self, call: &Call) {
        // These lend an object. It may be one that only its children keep alive.
        let lends = matches!(
            call.id,
            UR_FUNCTION_USM_POOL_GET_DEFAULT_DEVICE_POOL_EXP
                | UR_FUNCTION_USM_POOL_GET_DEVICE_POOL_EXP
                | UR_FUNCTION_QUEUE_GET_GRAPH_EXP
        );
        for parameter in call.parameters {
            let kind = parameter.kind();
            let allocates = call.name.contains("USM") && parameter.name == "ppMem";
            let is_owned = allocates || kind.is_some_and(|kind| kind.invalid.is_some());
            for address in call.handles_made(parameter).into_iter().filter(|&it| it != 0) {
                if is_owned && !lends { self.hold(address, kind, call) } else { self.lend(address) }
            }
        }
        for &word in call.answer(8).unwrap_or_default().as_chunks().0 {
            self.lend(usize::from_ne_bytes(word));
        }
    }

    fn hold(&mut self, address: usize, kind: Option<&'static Kind>, call: &Call) {
        // An adapter is the one object that a call hands out more than once.
        if call.id == UR_FUNCTION_ADAPTER_GET && self.add(address, 1) {
            return;
        }
        let name = call.get("pKernelName").and_then(|name| call.text(name));
        let size = call.number("size").filter(|_| kind.is_none_or(|kind| kind.noun != "event"));
        let label = name.map(|name| format!(" {name:?}"));
        let label = label.or(size.map(|size| format!(" of {}", Bytes(size)))).unwrap_or_default();
        self.made += 1;
        let object = Object { kind, references: 1, label, made_by: call.name, number: self.made };
        self.at.insert(address, object);
    }

    /// The adapter has handed this address out, so whatever is there is alive.
    fn lend(&mut self, address: usize) {
        if self.at.get(&address).is_some_and(|object| object.references == 0) {
            self.at.remove(&address);
        }
    }
}

impl Object {
    fn describe(&self, address: usize) -> String {
        let noun = self.kind.map_or("allocation", |kind| kind.noun);
        format!("the {noun}{} at {address:#x}, made by {}", self.label, self.made_by)
    }
}
