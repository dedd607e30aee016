//! Writes one random kernel from a seed, in the C++ of `language/`.
//!
//! Every kernel has one right answer. Its arithmetic is defined for all operands, its loops are
//! bounded, and a collective stands only where all of its members arrive. The generator knows that
//! by keeping the [`Spread`] of each value and of the control flow. Each statement is one line, and
//! the kernel stays valid without it.

mod collective;
mod declaration;
mod expression;
mod statement;
mod types;

use fastrand::Rng;

use types::{Int, Place};

/// One kernel in this many has collectives and local memory.
const COLLECTIVE_SHARE: u64 = 3;
/// One in this many is large.
const LARGE_SHARE: u32 = 16;

/// The widest set of work-items that surely agree on a value, or on the path that they take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Group,
    SubGroup,
    Item,
}

/// Where a statement stands.
#[derive(Clone)]
struct Context {
    flow: Spread,
    /// The statements that leave, each with the most divergent flow from which it may be taken.
    exits: Vec<(Exit, Spread)>,
    depth: u32,
}

#[derive(Clone, PartialEq)]
enum Exit {
    Break,
    Continue,
    Goto(String),
    ReturnFromKernel,
    ReturnFromFunction,
}

/// A lambda that is never inlined. It takes and gives a struct if it has a `record`.
#[derive(Clone)]
struct Function {
    name: String,
    /// The most divergent flow from which it may be called.
    flow: Spread,
    record: Option<String>,
}

struct Generator {
    random: Rng,
    text: String,
    indent: usize,
    names: u32,
    has_collectives: bool,
    has_odd_widths: bool,
    /// The integers that are in scope.
    places: Vec<Place>,
    /// Arrays of two structs or unions, each with its type.
    records: Vec<(String, String)>,
    /// The element type and the length of the vectors `w0` and `w1`.
    vectors: Option<(Int, u32)>,
    /// What `p` may point to.
    pointee: Option<Int>,
    functions: Vec<Function>,
    /// From 1 to 5.
    size: u32,
    /// How many more statements may hold others.
    blocks_left: u32,
}

/// The source of the kernel `kSEED`.
pub fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    // Most are small, since a run's time goes to the C compiler.
    let size = if random.u32(..LARGE_SHARE) == 0 { 5 } else { random.u32(1..3) };
    let mut generator = Generator {
        text: String::new(),
        indent: 0,
        names: 0,
        has_collectives: seed.is_multiple_of(COLLECTIVE_SHARE),
        has_odd_widths: random.u32(..3) == 0,
        places: Vec::new(),
        records: Vec::new(),
        vectors: None,
        pointee: None,
        functions: Vec::new(),
        blocks_left: size,
        size,
        random,
    };
    generator.kernel(&format!("k{seed}"));
    generator.text
}

impl Generator {
    fn kernel(&mut self, name: &str) {
        let width = self.pick(&[8, 16, 32]);
        // Devices split rows into sub-groups in different ways, unless they divide evenly.
        let [x, y] = self.pick(&[[32, 1], [64, 1], [96, 1], [44, 1], [width, 3], [32, 2]]);
        let (head, flow) = match self.has_collectives {
            true => (format!("COLLECTIVE_KERNEL({name}, {x}, {y}, {width}) {{"), Spread::Group),
            false => (format!("KERNEL({name}, {x}, {y}) {{"), Spread::Item),
        };
        self.open(head);
        self.declarations(x * y);
        // Work-items may return alone only once no collective is left.
        let context =
            |flow| Context { flow, exits: vec![(Exit::ReturnFromKernel, flow)], depth: 0 };
        if self.has_collectives {
            while self.collective(&context(flow)).is_none() {}
        }
        self.statements(&context(flow), self.size + 1..self.size + 3);
        self.statements(&context(Spread::Item), 0..self.size);
        self.line("u64 hash = 0;");
        for place in self.places.clone().iter().filter(|place| place.is_writable) {
            self.line(place.for_each(|element| format!("hash = hash * 33 + {element};")));
        }
        self.close("out[2 * id] = hash; }");
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend([&"    ".repeat(self.indent), text.as_ref(), "\n"]);
    }

    fn open(&mut self, text: impl AsRef<str>) {
        self.line(text);
        self.indent += 1;
    }

    fn close(&mut self, text: impl AsRef<str>) {
        self.indent -= 1;
        self.line(text);
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// One of the places that `fits`, if there is any.
    fn place(&mut self, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let fitting: Vec<_> = self.places.iter().filter(|place| fits(place)).collect();
        self.random.choice(fitting).cloned()
    }

    /// A spread that is at least `flow`.
    fn spread_from(&mut self, flow: Spread) -> Spread {
        use Spread::*;
        flow.max(self.pick(&[Group, Group, SubGroup, Item]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_names_one_kernel() {
        assert_eq!(kernel(7), kernel(7));
        assert_ne!(kernel(7).replace("k7", "k8"), kernel(8));
    }

    #[test]
    fn a_few_hundred_kernels_use_all_of_the_language() {
        let all: String = (0..300).map(kernel).collect();
        let statements = ["union", "packed", "bits<", "vec<", "goto", "switch", "break", "return"];
        let collectives = ["barrier<", "combine<", "shuffle<", "ballot(", "update<", "LOCAL("];
        let operations = expression::UNARY.iter().chain(&expression::BINARY);
        for word in statements.iter().chain(&collectives).chain(operations) {
            assert!(all.contains(word), "no kernel has {word}");
        }
    }
}
