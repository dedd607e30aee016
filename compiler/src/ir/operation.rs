//! The table of operations: the types that each takes and gives, and what else it does.
//!
//! What an operation computes is written in the preludes, under its name in snake case.

use std::sync::LazyLock;

use super::{Access, Combination, Detail, FunctionId, Members, Scalar, Transfer};

/// A set of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// The type that the operation is done at, which its row chooses the class of.
    T,
    Any,
    Int,
    /// `F32` or `F64`. Halves are widened for it.
    Float,
    Half,
    AnyFloat,
    /// `Int` or `Float`.
    Number,
    /// `Int` or `Flag`.
    Bits,
    /// Anything but a half.
    Computed,
    Flag,
    U32,
    U64,
    F32,
    F64,
    Ptr,
    /// A constant `U32` below 3.
    Axis,
}

impl Class {
    pub fn admits(self, scalar: Scalar) -> bool {
        match self {
            Self::T | Self::Any => true,
            Self::Int => scalar.is_integer(),
            Self::Float => scalar.is_float() && !scalar.is_half(),
            Self::Half => scalar.is_half(),
            Self::AnyFloat => scalar.is_float(),
            Self::Number => Self::Int.admits(scalar) || Self::Float.admits(scalar),
            Self::Bits => scalar.is_integer() || scalar == Scalar::Bool,
            Self::Computed => !scalar.is_half(),
            Self::Flag => scalar == Scalar::Bool,
            Self::U32 | Self::Axis => scalar == Scalar::U32,
            Self::U64 => scalar == Scalar::U64,
            Self::F32 => scalar == Scalar::F32,
            Self::F64 => scalar == Scalar::F64,
            Self::Ptr => scalar == Scalar::Pointer,
        }
    }
}

/// What an operation does beside giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Nothing, and on integers it costs less to repeat than to keep.
    Cheap,
    /// Nothing.
    Pure,
    /// Nothing, but its answer depends on the launch, and may differ from one of these to the next.
    Asks(Varies),
    Reads,
    /// It may read and write memory.
    Writes,
    /// Work-items do it together.
    Meets,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Varies {
    Launch,
    WorkGroup,
    SubGroup,
    WorkItem,
}

pub(crate) struct Row {
    pub effect: Effect,
    /// What [`Class::T`] may be.
    pub at: Class,
    pub operands: &'static [Class],
    pub result: Option<Class>,
}

macro_rules! operations {
    ($($effect:expr, $at:ident ($($operand:ident),*) $(-> $result:ident)?:
        $($(#[$doc:meta])* $name:ident $(($detail:ident))?)+;
    )+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Op {
            $($($(#[$doc])* $name $(($detail))?,)+)+
        }

        /// The operations without their details, to number them.
        enum Code {
            $($($name,)+)+
        }

        impl Op {
            const SPELLINGS: &[&str] = &[$($(stringify!($name),)+)+];

            /// Every operation, each with a default detail.
            #[cfg(test)]
            pub fn all() -> Vec<Self> {
                vec![$($(Self::$name $(($detail::default()))?,)+)+]
            }

            pub fn row(self) -> &'static Row {
                use Effect::*;
                use Varies::*;
                match self {
                    $($(Self::$name { .. })|+ => &const { Row {
                        effect: $effect,
                        at: Class::$at,
                        operands: &[$(Class::$operand),*],
                        result: [$(Some(Class::$result),)? None][0],
                    } },)+
                }
            }

            pub fn detail(self) -> Option<Detail> {
                match self {
                    $($($(Self::$name(it) => Some(Detail::$detail(it)),)?)+)+
                    _ => None,
                }
            }

            /// The same operation with another detail of the same kind.
            pub fn with(self, detail: Detail) -> Self {
                match (self, detail) {
                    $($($((Self::$name(_), Detail::$detail(it)) => Self::$name(it),)?)+)+
                    _ => self,
                }
            }

            fn code(self) -> Code {
                match self {
                    $($(Self::$name { .. } => Code::$name,)+)+
                }
            }
        }
    };
}

// Integers have no sign. Where it matters, a name starts with `S` or `U`.
operations! {
    Cheap, Any (Any) -> Any:
        /// Converts as a C cast does, with an integer taken as unsigned.
        Copy;
    Pure, Any (T) -> T:
        /// Reads the register that the block's predecessors assign.
        Phi;
    Writes, Any ():
        /// It takes and gives what its function does.
        Call(FunctionId);
    Cheap, Any (Flag, T, T) -> T: Choose;
    Cheap, Int (T) -> Number:
        /// Converts an integer that is taken as signed.
        AsSigned;

    Cheap, Number (T, T) -> T: Add Sub Mul;
    Cheap, Int (T, T) -> T:
        /// This and the next two promise not to overflow.
        SAdd SSub SMul;
    Pure, Number (T) -> T: Negate;
    Pure, Int (T) -> T: BitNot BitReverse SAbs UAbs;
    Cheap, Bits (T, T) -> T: BitAnd BitOr;
    Pure, Bits (T, T) -> T: BitXor;
    Cheap, Any (Flag) -> Flag: Invert;
    Cheap, Int (T, Int) -> T: ShiftLeft SShiftRight UShiftRight;
    Pure, Int (T, T) -> T:
        SDiv UDiv SRem URem SMod DivideUp SMin UMin SMax UMax SAbsDiff UAbsDiff SHadd UHadd SRhadd
        URhadd SAddSat UAddSat SSubSat USubSat SMulHi UMulHi SMul24 UMul24 Rotate;
    Pure, Int (T, T, T) -> T: SClamp UClamp SMad24 UMad24 SMadHi UMadHi SMadSat UMadSat Bitselect;
    Pure, Int (T) -> Int: Popcount Clz Ctz HighestBit;
    Pure, Int (T, T) -> Int: SUpsample UUpsample;
    Pure, Int (T, Int, Int) -> T: SField UField;
    Pure, Int (T, T, Int, Int) -> T: FieldInsert;
    Pure, Int (T, T) -> Flag: Carry;
    Pure, Any (U32, U32) -> U32:
        /// The dot product of four signed bytes with four more. `Su` takes the second unsigned.
        SDot4 UDot4 SuDot4;

    Cheap, Computed (T, T) -> Flag: Equal Unequal;
    Cheap, Number (T, T) -> Flag: Less AtMost Greater AtLeast;
    Cheap, Int (T, T) -> Flag: SLess SAtMost SGreater SAtLeast;
    Pure, Float (T, T) -> Flag:
        LessOrGreater NotLessOrGreater NotLess NotAtMost NotGreater NotAtLeast Ordered Unordered;
    Pure, Float (T) -> Flag: IsNan IsInfinite IsFinite IsNegative;
    Pure, AnyFloat (T) -> Flag: IsNormal;
    Pure, AnyFloat (T, Int) -> Flag: IsClass;

    Pure, Float (T) -> T:
        Acos Acosh Acospi Asin Asinh Asinpi Atan Atanh Atanpi Cbrt Ceil Cos Cosh Cospi Degrees Erf
        Erfc Exp Exp2 Exp10 Expm1 Fabs Floor FrexpFraction Lgamma Log Log2 Log10 Log1p Logb Modf
        Radians Recip Rint Round Rsqrt Sign Sin Sinh Sinpi Sqrt Tan Tanh Tanpi Tgamma Trunc
        NativeCos NativeExp NativeExp2 NativeExp10 NativeLog NativeLog2 NativeLog10 NativeRecip
        NativeRsqrt NativeSin NativeSqrt NativeTan NativeTanh
        /// This and `LooseDivide` may be two units off in the last place.
        LooseSqrt;
    Pure, Float (T, T) -> T:
        Atan2 Atan2pi Copysign Divide Fdim Fmax Fmin Fmod FMod Hypot Maximum Minimum Maxmag Minmag
        Pow Powr Remainder Step LooseDivide NativeDivide NativePow NativePowr ScaleLength
        ScaleDirection OverLength;
    Pure, Float (T, T, T) -> T: Fclamp Mad Mix Smoothstep;
    Pure, Float (T, T, T, T) -> T: CrossTerm;
    Pure, Float (T, Int) -> T: Ldexp Pown Rootn;
    Pure, Float (T) -> Int: Ilogb FrexpExponent GammaSign;
    Pure, Float (T, T) -> Int: RemquoQuotient;
    // Their answers depend on the precision itself.
    Pure, AnyFloat (T) -> T: Fract;
    Pure, AnyFloat (T, T) -> T: Nextafter;
    Pure, AnyFloat (T, T, T) -> T: Fma;

    Pure, Half (T) -> F32: Widen;
    Pure, Half (F32) -> T: Narrow;
    Pure, AnyFloat (T) -> Int: ToBits;
    Pure, AnyFloat (Int) -> T: FromBits;
    Pure, Int (Float) -> T: STruncate UTruncate SSaturate USaturate;
    Pure, Any (F64) -> F32: RoundToOdd;
    Pure, Int (T, F64) -> U32:
        /// Which side of an exact value its rounding lies on.
        SError UError;
    Pure, Any (Float, Float) -> U32: FError;
    Pure, AnyFloat (T, U32, U32) -> T:
        /// Operands: the nearest value, its error, and the rounding mode to give instead.
        Redirect;

    Cheap, Any (Ptr, U64, U64) -> Ptr:
        /// Operands: a base, a signed index and a stride.
        Element;
    Cheap, Any (Ptr, U64) -> Ptr: AssumeAligned;
    Cheap, Any (Ptr) -> Ptr: AssumeGlobal;
    Reads, Any (Ptr) -> T: Load(Access);
    Writes, Any (Ptr, T): Store(Access);
    Writes, Any (Ptr, Ptr, Int):
        /// Operands: the target, the source and the size.
        CopyMemory(Transfer);
    Writes, Any (Ptr, Int, Ptr, Int, U64, Int, U64, U64):
        /// One work-item's share of a copy. Operands: the target and the source with their
        /// strides, an element's size, their count, this work-item, and how many share the copy.
        GroupCopy(Transfer);

    // Atomics are relaxed. The second operand says how far they must be seen.
    Writes, Int (Ptr, U32) -> T: AtomicLoad(Access);
    Writes, Int (Ptr, U32, T): AtomicStore(Access);
    Writes, Int (Ptr, U32, T) -> T:
        AtomicSwap(Access) AtomicAdd(Access) AtomicAnd(Access) AtomicOr(Access) AtomicXor(Access)
        AtomicSMin(Access) AtomicUMin(Access) AtomicSMax(Access) AtomicUMax(Access);
    Writes, AnyFloat (Ptr, U32, T) -> T: AtomicFadd(Access) AtomicFmin(Access) AtomicFmax(Access);
    Writes, Int (Ptr, U32, T, T) -> T: AtomicCompareSwap(Access);
    Writes, Any (U32, U32):
        /// Operands: how far it must be seen, and whether it is sequentially consistent.
        MemoryFence;

    Writes, Any (U32):
        /// Asks for the loop around it to be unrolled so many times, or wholly with 0.
        Unroll;
    Writes, Any ():
        /// It ends the text of a loop that starts with an `Unroll`.
        EndUnrolled;

    Asks(Launch), Any (Axis) -> U64: GlobalSize GlobalOffset;
    Asks(Launch), Any () -> U32: WorkDimensions;
    Asks(Launch), Any () -> Ptr: ReportBuffer;
    Asks(Launch), Any (Ptr) -> Flag: IsLocal IsPrivate;
    Asks(WorkGroup), Any (Axis) -> U64: LocalSize GroupId GroupCount;
    Asks(WorkGroup), Any () -> U32: SubGroupWidth;
    Asks(WorkGroup), Any () -> Ptr: LocalMemory;
    Asks(SubGroup), Any () -> U32: SubGroupId SubGroupSize;
    Asks(WorkItem), Any (Axis) -> U64: GlobalId LocalId;
    Asks(WorkItem), Any () -> U32: LaneId;
    Pure, Any (U32, U32) -> U64:
        /// Masks of lanes, from a lane and the size of its sub-group.
        LanesAll LanesEqual LanesBelow LanesUpTo LanesFrom LanesAbove;

    Meets, Any (): Barrier(Members);
    Meets, Any (T, U32) -> T:
        /// Operands: a value, and the index of the work-item to take it from.
        Shuffle(Members);
    Meets, Any (Flag) -> U64: Ballot(Members);
    Meets, Computed (T, T, U32) -> T:
        /// Operands: a value, the identity, and the size of a cluster or 0.
        Reduce(Combination) InclusiveScan(Combination) ExclusiveScan(Combination);
    Writes, Any (Flag):
        /// Waits for all work-groups, between two barriers. The flag is set for one work-item.
        AwaitGroups;

    // `images.rs` has the terms. Those that give a texel store its four words at their first operand.
    Writes, Any (Ptr, U64, U32, U32, U32, U32):
        /// Further operands: an image, its form and three coordinates.
        ReadImage;
    Writes, Any (U64, U32, U32, U32, U32, U32, U32, U32, U32, U32):
        /// Operands: as for a read, then the bits that an integer colour has, and four colours.
        WriteImage;
    Writes, Any (Ptr, U64, U64, U32, U32, U32, U32):
        /// As a read, with a sampler after the image.
        FetchImage;
    Writes, Any (Ptr, U64, U64, U32, F32, F32, F32, F32):
        /// As a fetch, with a level of detail last.
        SampleImage;
    Writes, Any (Ptr, U64, U64, U32, F32, F32, F32, F32, F32, F32, F32, F32, F32):
        /// As a fetch, with the coordinates' slopes along a picture's x and y last.
        SampleImageBySlope;
    Reads, Any (U64, U32) -> U32: QueryImage;

    // They write the report buffer, for `printf` and `assert`.
    Writes, Any (Ptr, U32) -> Flag: PrintsText;
    Writes, Any (Ptr, Flag) -> U32: PointerFieldBytes;
    Writes, Any (Ptr, U32) -> Ptr: BeginPrint;
    Writes, Any (Ptr, Ptr, Flag) -> Ptr: PutPointer;
    Writes, Any (Ptr, F64) -> Ptr: PutFloat;
    Writes, Any (Ptr, Bits, U64) -> Ptr: PutInteger;
    Writes, Any (Ptr, Ptr, Ptr, Ptr, Int, U64, U64, U64): ReportAssertion;

    // For `urus check`. The first operand is the launch's block, and the last three the global id.
    Pure, Any (Ptr, Ptr) -> Ptr:
        /// The entry in the block's table for the memory that a pointer points into.
        FindRegion;
    Writes, Any (Ptr, U32, Ptr, U64, U64, Ptr, U64, U64, U64, U64) -> Flag:
        /// Operands: a site, an address, a size, an alignment, and the pointer's base and bounds.
        Admits;
    Writes, Any (Ptr, U32, Flag, U64, U64, U64):
        /// Operands: a barrier's site, and whether the whole group has come.
        NoteArrivals;
    Writes, Any (Ptr, U32, U32, Ptr, U64, Ptr, U32, U32, U64, U64, U64):
        /// Operands: a site, how it uses memory, an address, a size, the shadow of local memory,
        /// the work-item's number and its sub-group's size.
        NoteLocalUse;
    Writes, Any (Ptr, U32, Flag):
        /// Operands: the shadow, the work-item's number, and whether its whole group has met.
        NoteMeeting;
    Asks(WorkGroup), Any () -> Ptr: LocalShadow;
}

impl Op {
    /// Its name in the preludes and in printed IR.
    pub fn name(self) -> &'static str {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| Op::SPELLINGS.iter().copied().map(snake_case).collect());
        &NAMES[self.code() as usize]
    }

    pub fn effect(self) -> Effect {
        self.row().effect
    }

    /// Whether its result follows from its operands alone.
    pub fn is_pure(self) -> bool {
        matches!(self.effect(), Effect::Cheap | Effect::Pure)
    }

    /// Whether it asks something about the launch.
    pub fn asks(self) -> bool {
        matches!(self.effect(), Effect::Asks(_))
    }

    /// Whether it does nothing but give its result.
    pub fn is_removable(self) -> bool {
        match self {
            Self::Load(access) => !access.volatile,
            _ => self.is_pure() || self.asks(),
        }
    }

    /// Who takes part, if it is a collective.
    pub fn members(self) -> Option<Members> {
        match self.detail()? {
            Detail::Members(members) | Detail::Combination(Combination { members, .. }) => {
                Some(members)
            }
            _ => None,
        }
    }

    /// The same collective among other work-items.
    pub fn among(self, members: Members) -> Self {
        match self.detail() {
            Some(Detail::Combination(it)) => {
                self.with(Detail::Combination(Combination { members, ..it }))
            }
            _ => self.with(Detail::Members(members)),
        }
    }

    /// Whether it needs the kernel's own frame, so that no other function may hold it.
    pub fn belongs_in_kernel(self) -> bool {
        self.effect() == Effect::Meets
            || matches!(self, Self::IsLocal | Self::IsPrivate | Self::AwaitGroups)
    }
}

fn snake_case(camel: &str) -> String {
    let mut snake = String::new();
    for letter in camel.chars() {
        snake.extend((letter.is_ascii_uppercase() && !snake.is_empty()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
