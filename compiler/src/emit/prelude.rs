//! Picks from the preludes just the items that a program uses, since compile time is mostly
//! the size of the source.
//!
//! An item starts at the left margin and defines one name; of two with the same name, the
//! target's own wins. An item named `NAME_T` is generic, and is written out for each type that
//! it is used at. Within it, these stand for types, alone or as a suffix:
//!
//! | | |
//! |---|---|
//! | `T` | the type |
//! | `U`, `S` | the unsigned and the signed integer of its size |
//! | `W` | what it is computed in: at least 32 bits wide |

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::Target;
use crate::ir::Scalar;

macro_rules! prelude {
    ($($file:literal),+) => {
        LazyLock::new(|| Prelude::new(&[
            include_str!("../prelude/base.h"),
            include_str!("../prelude/integer.h"),
            include_str!("../prelude/float.h"),
            include_str!("../prelude/math.h"),
            include_str!("../prelude/memory.h"),
            include_str!("../prelude/report.h"),
            include_str!("../prelude/check.h"),
            include_str!("../prelude/image.h"),
            include_str!("../prelude/texture.h"),
            $(include_str!(concat!("../prelude/", $file))),+
        ]))
    };
}

pub(super) struct Prelude {
    items: HashMap<&'static str, &'static str>,
}

impl Prelude {
    pub fn of(target: Target) -> &'static Self {
        static HOST: LazyLock<Prelude> =
            prelude!("host.h", "host_math.h", "host_lanes.h", "host_team.h", "host_check.h");
        static CUDA: LazyLock<Prelude> =
            prelude!("gpu.h", "gpu_group.h", "cuda.h", "cuda_texture.h");
        static HIP: LazyLock<Prelude> = prelude!("gpu.h", "gpu_group.h", "hip.h", "hip_texture.h");
        match target {
            Target::Host { .. } => &HOST,
            Target::Cuda => &CUDA,
            Target::Hip { .. } => &HIP,
        }
    }

    fn new(files: &[&'static str]) -> Self {
        let mut items = HashMap::new();
        for file in files {
            let (mut start, mut end) = (0, 0);
            for line in file.split_inclusive('\n').chain(["// The end."]) {
                if !line.starts_with([' ', '}', '\n']) {
                    let item = &file[start..end];
                    items.extend(defined_name(item).map(|name| (name, item)));
                    start = end;
                }
                end += line.len();
            }
        }
        Self { items }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.items.contains_key(name)
    }

    /// What to call the routine `name` by at a type. Some need no type.
    pub fn routine(&self, name: &str, scalar: Scalar) -> String {
        if self.defines(name) { name.into() } else { format!("{name}_{scalar}") }
    }

    /// The items that `code` names, each after those that it names itself.
    pub fn needed_by(&self, code: &[&str]) -> String {
        let (mut added, mut text) = (HashSet::new(), String::new());
        code.iter().for_each(|code| self.add_named(code, &mut added, &mut text));
        text
    }

    fn add_named(&self, code: &str, added: &mut HashSet<String>, text: &mut String) {
        for name in words(code) {
            if !added.contains(name)
                && let Some(item) = self.item(name)
            {
                added.insert(name.into());
                self.add_named(&item, added, text);
                text.push_str(&item);
            }
        }
    }

    fn item(&self, name: &str) -> Option<String> {
        if let Some(&item) = self.items.get(name) {
            return Some(item.into());
        }
        let (stem, suffix) = name.rsplit_once('_')?;
        let scalar = Scalar::NATIVE.into_iter().find(|scalar| scalar.to_string() == suffix)?;
        Some(instantiate(self.items.get(&*format!("{stem}_T"))?, scalar))
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|character| !is_word(character)).filter(|word| !word.is_empty())
}

fn defined_name(item: &str) -> Option<&str> {
    let (head, arguments) = item.split_once('(').unwrap_or((item, ""));
    match words(head).next()? {
        _ if item.starts_with("//") => None,
        "define" | "struct" => words(head).nth(1),
        "template" if head.contains(" struct ") => words(item.split_once('{')?.0).next_back(),
        "typedef" => words(item).next_back(),
        // A macro that defines its first argument.
        only if only == head => words(arguments).next(),
        _ => words(head).next_back(),
    }
}

fn instantiate(item: &str, scalar: Scalar) -> String {
    let wide = match scalar {
        Scalar::F16 | Scalar::BF16 => Scalar::F32,
        Scalar::Bool | Scalar::U8 | Scalar::U16 => Scalar::U32,
        _ => scalar,
    };
    let [own, unsigned, wide] =
        [scalar, Scalar::integer(scalar.bytes()), wide].map(|it| it.to_string());
    let signed = unsigned.replace('u', "i");
    let mut text = String::new();
    for piece in item.split_inclusive(|character| !is_word(character)) {
        let word = piece.trim_end_matches(|character| !is_word(character));
        let (stem, last) = word.split_at(word.rfind('_').map_or(0, |at| at + 1));
        let last = match last {
            "T" => &own,
            "U" => &unsigned,
            "S" => &signed,
            "W" => &wide,
            other => other,
        };
        text.extend([stem, last, &piece[word.len()..]]);
    }
    text
}

#[test]
fn every_target_defines_every_operation_at_every_type_that_it_takes() {
    use crate::ir::{Class, Effect, Op};

    let is_routine =
        |op: &Op| op.effect() != Effect::Meets && !matches!(op, Op::Copy | Op::Phi | Op::Call(_));
    for target in [Target::Host { sub_group: 32 }, Target::Cuda, Target::Hip { wavefront: 64 }] {
        let prelude = Prelude::of(target);
        for op in Op::all().into_iter().filter(is_routine) {
            let row = op.row();
            let is_typed = row.result == Some(Class::T) || row.operands.contains(&Class::T);
            let takes = |&at: &Scalar| if is_typed { row.at.admits(at) } else { at == Scalar::U32 };
            for routine in
                Scalar::NATIVE.into_iter().filter(takes).map(|at| prelude.routine(op.name(), at))
            {
                assert!(prelude.item(&routine).is_some(), "{target:?} has no {routine}");
            }
        }
    }
}
