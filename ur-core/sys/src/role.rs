//! What a parameter is for, beyond what its type says.

use crate::*;

/// The name of another parameter of the same entry point.
pub type Sibling = &'static str;

/// A parameter's role. The list of entry points builds it from [`Role::INPUT`], a method a word.
///
/// Where `ur_api.h` has a tag for something, the method has that tag's name.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    pub direction: Direction,
    pub content: Content,
    pub ownership: Ownership,
    pub if_held: IfHeld,
    pub reach: Option<Reach>,
    /// It may be null.
    pub is_optional: bool,
    /// A size, region or list for which nothing at all is `INVALID_SIZE`.
    pub is_nonempty: bool,
    /// The name or size by which a person knows the object that the call makes.
    pub is_label: bool,
    /// An output that a failed call sets too, if only to null.
    pub is_set_on_failure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// What a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// No more than its type says.
    Plain,
    /// The length of a list.
    Count,
    List(List),
    /// A size or an offset for each dimension of a launch.
    Dimensions {
        count: Sibling,
    },
    /// The corner of a box.
    Origin,
    /// What an info query asks.
    Query,
    /// Room for an info query's answer.
    Answer {
        size: Sibling,
        size_needed: Sibling,
    },
    /// The event of the command that the call submits or records.
    Event,
    Flags {
        unknown: u32,
    },
    /// A vendor's own handle, as a number.
    Native,
}

/// A list, with the spec's results for one that is wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct List {
    pub count: Sibling,
    /// For no list, with a count above 0.
    pub if_null: Option<ur_result_t>,
    /// For a list with a count of 0.
    pub if_empty: Option<ur_result_t>,
    pub if_null_entry: ur_result_t,
}

/// What a call does to the caller's hold on an object or an allocation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ownership {
    /// Nothing: an input is borrowed, and an output is lent.
    Unchanged,
    Alloc,
    Retain,
    Release,
    /// It ends a mapping, reservation or import, which has no count of references.
    Detach,
}

/// What it means if an [`Alloc`](Ownership::Alloc) output is a handle that the caller holds already.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfHeld {
    /// The call only makes objects, so this is a new one at the address of one that has gone.
    IsNew,
    /// It is the same object, with one more reference.
    IsRetained,
    /// It is the same object, with the references that it had.
    IsReused,
}

/// How much of a buffer or an allocation a command touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Bounds { offset: Sibling, size: Sibling },
    Rect { origin: Sibling, region: Sibling, row_pitch: Sibling, slice_pitch: Sibling },
    Bytes { size: Sibling },
    Rows { pitch: Sibling, height: Sibling },
}

impl Role {
    /// An input that must be given, which is the role of a parameter with no brackets.
    pub const INPUT: Self = Self {
        direction: Direction::In,
        content: Content::Plain,
        ownership: Ownership::Unchanged,
        if_held: IfHeld::IsNew,
        reach: None,
        is_optional: false,
        is_nonempty: false,
        is_label: false,
        is_set_on_failure: false,
    };

    const fn list(self) -> List {
        let Content::List(list) = self.content else { panic!("`range` must come first") };
        list
    }
}

/// Each word sets one field.
macro_rules! words {
    ($($(#[$doc:meta])* $word:ident($($argument:ident: $ty:ty),*) => $field:ident: $value:expr;)*) => {
        impl Role {$(
            $(#[$doc])*
            pub const fn $word(self, $($argument: $ty),*) -> Self {
                Self { $field: $value, ..self }
            }
        )*}
    };
}

words! {
    out() => direction: Direction::Out;
    inout() => direction: Direction::InOut;
    optional() => is_optional: true;
    nonempty() => is_nonempty: true;
    label() => is_label: true;
    even_on_failure() => is_set_on_failure: true;

    alloc() => ownership: Ownership::Alloc;
    /// After `alloc`: the call may give one more reference to an object that exists.
    or_retain() => if_held: IfHeld::IsRetained;
    /// After `alloc` or `event`: the call may give the caller's own object back, and no reference.
    or_reuse() => if_held: IfHeld::IsReused;
    retain() => ownership: Ownership::Retain;
    release() => ownership: Ownership::Release;
    detach() => ownership: Ownership::Detach;

    count() => content: Content::Count;
    dimensions(count: Sibling) => content: Content::Dimensions { count };
    origin() => content: Content::Origin;
    query() => content: Content::Query;
    flags(unknown: u32) => content: Content::Flags { unknown };
    native() => content: Content::Native;
    /// A list of `count` entries. An empty one may have an address, as an empty vector may.
    range(count: Sibling) => content: Content::List(List {
        count,
        if_null: Some(UR_RESULT_ERROR_INVALID_NULL_POINTER),
        if_empty: None,
        if_null_entry: UR_RESULT_ERROR_INVALID_NULL_HANDLE,
    });

    /// A buffer, of which `size` bytes from `offset` are touched.
    bounds(offset: Sibling, size: Sibling) => reach: Some(Reach::Bounds { offset, size });
    /// A buffer, of which a box is touched.
    rect(origin: Sibling, region: Sibling, row_pitch: Sibling, slice_pitch: Sibling)
        => reach: Some(Reach::Rect { origin, region, row_pitch, slice_pitch });
    /// A pointer, from which `size` bytes are touched.
    bytes(size: Sibling) => reach: Some(Reach::Bytes { size });
    /// A pointer, from which `height` rows are touched.
    rows(pitch: Sibling, height: Sibling) => reach: Some(Reach::Rows { pitch, height });
}

/// Words that refine a list, or stand for several others.
impl Role {
    pub const fn if_null(self, result: ur_result_t) -> Self {
        Self { content: Content::List(List { if_null: Some(result), ..self.list() }), ..self }
    }

    pub const fn if_null_entry(self, result: ur_result_t) -> Self {
        Self { content: Content::List(List { if_null_entry: result, ..self.list() }), ..self }
    }

    /// The list and its count are both given or neither is, and any mistake gives `result`.
    pub const fn strict(self, result: ur_result_t) -> Self {
        let list = List { if_empty: Some(result), ..self.list() };
        Self { content: Content::List(list), ..self }.if_null(result).if_null_entry(result)
    }

    /// The events that a command waits for.
    pub const fn waits(self, count: Sibling) -> Self {
        self.range(count).optional().strict(UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST)
    }

    /// The recorded commands that a recorded command waits for.
    pub const fn sync_points(self, count: Sibling) -> Self {
        let result = UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP;
        self.range(count).optional().strict(result)
    }

    /// Room for up to `capacity` handles. Without it, the call only counts them.
    pub const fn room(self, capacity: Sibling) -> Self {
        let list = List { if_null: None, ..self.range(capacity).list() };
        Self { content: Content::List(list), ..self }.out().optional().nonempty()
    }

    pub const fn answer(self, size: Sibling, size_needed: Sibling) -> Self {
        Self { content: Content::Answer { size, size_needed }, ..self }.out().optional()
    }

    pub const fn event(self) -> Self {
        Self { content: Content::Event, ..self }.out().alloc()
    }
}
