//! `UR_LAYER_LIFETIME_VALIDATION` and `UR_LAYER_LEAK_CHECKING`, which share a count of the
//! references that the caller holds. A handle that was never seen being made is let through.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use ur_core::{Bytes, Error, Result};
use ur_sys::role::{Content, IfHeld, Ownership};
use ur_sys::*;

use super::call::{Argument, Call, Value};
use super::kinds::Kind;
use crate::last_result::observe;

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
    for argument in call.arguments() {
        let Some(kind @ Kind { invalid: Some(invalid), .. }) = argument.kind() else { continue };
        for handle in call.handles_given(&argument) {
            if let Some(object @ Object { references: 0, .. }) = objects.at.get(&handle)
                && object.kind == Some(kind)
            {
                let gone = format!("{} is released: {}", argument.name, object.describe(handle));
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
    let released = subject(call, Ownership::Release).filter(|&it| OBJECTS.lock().add(it, -1));
    let set_on_failure = || call.arguments().filter(|it| it.role.is_set_on_failure);
    set_on_failure().for_each(|output| call.clear(&output));
    let result = proceed();
    observe(call.name(), || {
        let mut objects = OBJECTS.lock();
        if result != UR_RESULT_SUCCESS {
            released.map(|address| objects.add(address, 1));
            set_on_failure().for_each(|output| objects.note_output(call, &output));
        } else {
            subject(call, Ownership::Retain).map(|address| objects.add(address, 1));
            call.arguments().for_each(|argument| objects.note_output(call, &argument));
        }
    });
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

/// The handle or allocation that the call does this to.
fn subject(call: &Call, ownership: Ownership) -> Option<usize> {
    let argument = call.arguments().find(|argument| argument.role.ownership == ownership)?;
    argument.address::<u8>().map(|address| address as usize)
}

/// The name or size of what the call makes, with a space before it.
fn label(call: &Call) -> Option<String> {
    let label = call.arguments().find(|argument| argument.role.is_label)?;
    match label.value {
        Value::Number(size) => Some(format!(" of {}", Bytes(size))),
        _ => call.text(&label).map(|name| format!(" {name:?}")),
    }
}

impl Objects {
    /// Changes the count of an object that is held, and says whether it did.
    fn add(&mut self, address: usize, change: i32) -> bool {
        let Some(object) = self.at.get_mut(&address) else { return false };
        let changed = object.references.checked_add_signed(change);
        changed.map(|references| object.references = references).is_some()
    }

    fn note_output(&mut self, call: &Call, output: &Argument) {
        let is_counted = output.kind().is_none_or(|kind| kind.invalid.is_some());
        let is_held = is_counted && output.role.ownership == Ownership::Alloc;
        for address in call.handles_made(output).into_iter().filter(|&it| it != 0) {
            if is_held { self.hold(address, call, output) } else { self.lend(address) }
        }
        if let Some(word) = call.short_answer(output) {
            self.lend(word as usize);
        }
    }

    /// Counts a handle or an allocation that the call has given the caller.
    fn hold(&mut self, address: usize, call: &Call, output: &Argument) {
        let is_held = |object: &&mut Object| object.references > 0 && object.kind == output.kind();
        match (self.at.get_mut(&address).filter(is_held), output.role.if_held) {
            (Some(object), IfHeld::IsRetained) => object.references += 1,
            (Some(_), IfHeld::IsReused) => {}
            _ => self.enter(address, call, output),
        }
    }

    /// Lists a new object, in place of whatever had its address.
    fn enter(&mut self, address: usize, call: &Call, output: &Argument) {
        let label = label(call).filter(|_| output.role.content != Content::Event);
        self.made += 1;
        let object = Object {
            kind: output.kind(),
            references: 1,
            label: label.unwrap_or_default(),
            made_by: call.name(),
            number: self.made,
        };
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
