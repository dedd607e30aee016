//! Checks of data, and of calls that must be refused.

use std::fmt::{Debug, Display};
use std::panic::Location;
use std::sync::Mutex;

use ur_sys::*;

use super::{Call, Enqueue, Event, Null, Query, Unread, take_last_result};
use crate::ur::Arg;

static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Fails the case, but lets it go on, so that one wrong answer does not hide the next.
#[track_caller]
pub fn complain(complaint: impl Display) {
    let complaint = format!("{}: {complaint}", short(Location::caller()));
    COMPLAINTS.lock().unwrap().push(complaint);
}

pub fn take_complaints() -> Vec<String> {
    std::mem::take(&mut COMPLAINTS.lock().unwrap())
}

/// `file.rs:line`.
pub fn short(location: &Location) -> String {
    format!("{}:{}", location.file().rsplit('/').next().unwrap_or_default(), location.line())
}

/// Like `assert_eq!`, but names the first difference, and not all of the data.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(what: &str, found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the length of {what}");
    if found != expected {
        let mut wrong = (0..found.len()).filter(|&i| found[i] != expected[i]);
        let i = wrong.next().unwrap_or_default();
        let (count, all) = (1 + wrong.count(), found.len());
        panic!("{what}: [{i}] is {:?}, not {:?}; {count} of {all} differ", found[i], expected[i]);
    }
}

/// Checks that a message or a log has each of these phrases, in any letter case.
#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        let is_there = text.to_lowercase().contains(&phrase.to_lowercase());
        assert!(is_there, "`{phrase}` is not mentioned in:\n{text}");
    }
}

/// Makes a call that has a `mistake` in it, and gives the adapter's explanation. An adapter that
/// keeps last results must have one, unless the refusal is a mere "no".
#[track_caller]
pub fn expect_refusal<C: Call>(call: C, mistake: &str, allowed: &[ur_result_t]) -> String {
    const ANSWERS: [ur_result_t; 3] = [
        UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
        UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
        UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
    ];
    take_last_result();
    let result = call.result();
    let last = take_last_result();
    if !allowed.contains(&result) {
        complain(format!("{} with {mistake} gave {result:?}, not {:?}", C::NAME, allowed[0]));
    } else if let Some((kept, message)) = &last
        && !ANSWERS.contains(&result)
        && (*kept != result || message.is_empty())
    {
        complain(format!("{} with {mistake} left {kept:?} as the last result", C::NAME));
    }
    last.unwrap_or_default().1
}

/// Takes a good call and makes each listed mistake in it, one at a time. A mistake is a parameter,
/// which is zeroed, or new values for some:
///
/// ```text
/// refuses! { call!(urEnqueueUSMMemcpy(queue, true, &to, &from, 64));
///     UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst, pSrc;
///     UR_RESULT_ERROR_INVALID_SIZE: size, (size = 65);
/// }
/// ```
macro_rules! refuses {
    ($good:expr; $($result:ident: $($mistake:tt),+;)+) => {
        match $good {
            good => { $($(refuses!(@try good, $result, $mistake);)+)+ }
        }
    };
    (@try $good:ident, $result:ident, $parameter:ident) => {
        refuses!(@try $good, $result, ($parameter = Null))
    };
    (@try $good:ident, $result:ident, ($($parameter:ident = $value:expr),+)) => {{
        let mut call = $good;
        $(
            let value = $value;
            call.$parameter = $crate::ur::Arg::convert(value);
        )+
        $crate::ur::expect_refusal(call, stringify!($($parameter = $value),+), &[$result]);
    }};
}

/// Makes the mistakes that all queries share, in a query whose answer is longer than a byte.
#[track_caller]
pub fn check_query_buffers(query: impl Query) {
    let (null, buffer) = (std::ptr::null_mut(), Unread.convert());
    let (size, pointer) = ([UR_RESULT_ERROR_INVALID_SIZE], [UR_RESULT_ERROR_INVALID_NULL_POINTER]);
    expect_refusal(query.into(0, buffer, Null.convert()), "a buffer of no size", &size);
    expect_refusal(query.into(1, buffer, Null.convert()), "a short buffer", &size);
    expect_refusal(query.into(64, null, Unread.convert()), "a size and no buffer", &pointer);
    expect_refusal(query.into(0, null, Null.convert()), "no output", &pointer);
}

/// Makes a query with each of the named handles null, and with a name that no version has.
macro_rules! check_query {
    ($name:ident $arguments:tt, $($handle:ident),+) => {{
        let mut query = call!($name $arguments);
        query.pPropSizeRet = $crate::ur::Arg::convert(Unread);
        let mut nonsense = query.propName;
        nonsense.0 = i32::MAX as u32;
        refuses! { query;
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: $($handle),+;
            UR_RESULT_ERROR_INVALID_ENUMERATION: (propName = nonsense);
        }
        query
    }};
}

/// Makes the mistakes that all wait lists share.
#[track_caller]
pub fn check_wait_list(command: impl Enqueue, event: &Event) {
    let null = Null.convert();
    for (mistake, count, list) in [
        ("a count and no wait list", 1, Null.convert()),
        ("a wait list and no count", 0, &raw const event.raw),
        ("a null event to wait for", 1, &raw const null),
    ] {
        let call = command.with(count, list, Unread.convert());
        expect_refusal(call, mistake, &[UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST]);
    }
}
