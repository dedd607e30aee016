//! Takes the liberties that a module and its options give with floats.
//!
//! The targets' compilers are told to take none. So every build of a kernel rounds alike, whatever
//! else they know of it.

use std::collections::HashMap;
use std::mem;

use crate::Options;
use crate::ir::{Block, Function, Instruction, Licence, Op, Scalar, Value};

/// With `contracts`, all products may be fused but those that are marked otherwise.
pub(super) fn take(function: &mut Function, options: Options, contracts: bool) {
    let granted = options.licence | if contracts { Licence::CONTRACT } else { Licence::empty() };
    for instruction in function.instructions_mut() {
        let (op, licence) = (instruction.op, instruction.licence | granted);
        instruction.op = match instruction.at() {
            Some(Scalar::F32) => quicker_form(op, licence, options.divides_exactly).unwrap_or(op),
            _ if op == Op::Divide && licence.contains(Licence::RECIPROCAL) => Op::LooseDivide,
            _ => op,
        };
    }
    for id in function.blocks.indices() {
        let block = mem::take(&mut function.blocks[id]);
        function.blocks[id] = fuse(block, function, granted);
    }
}

fn quicker_form(op: Op, licence: Licence, divides_exactly: bool) -> Option<Op> {
    let is_fast = licence.contains(Licence::FAST);
    Some(match op {
        Op::Divide | Op::Sqrt | Op::Recip if divides_exactly => return None,
        Op::Divide if !is_fast && licence.contains(Licence::RECIPROCAL) => Op::LooseDivide,
        Op::Sqrt if !is_fast && licence.contains(Licence::RECIPROCAL) => Op::LooseSqrt,
        _ if !is_fast => return None,
        Op::Cos => Op::NativeCos,
        Op::Divide => Op::NativeDivide,
        Op::Exp => Op::NativeExp,
        Op::Exp2 => Op::NativeExp2,
        Op::Exp10 => Op::NativeExp10,
        Op::Log => Op::NativeLog,
        Op::Log2 => Op::NativeLog2,
        Op::Log10 => Op::NativeLog10,
        Op::Pow => Op::NativePow,
        Op::Powr => Op::NativePowr,
        Op::Recip => Op::NativeRecip,
        Op::Rsqrt => Op::NativeRsqrt,
        Op::Sin => Op::NativeSin,
        Op::Sqrt => Op::NativeSqrt,
        Op::Tan => Op::NativeTan,
        Op::Tanh => Op::NativeTanh,
        _ => return None,
    })
}

/// Joins each sum with a product of the same block. One of another may be outside a loop.
fn fuse(block: Block, function: &mut Function, granted: Licence) -> Block {
    let may_fuse = |it: &Instruction| {
        let licence = it.licence | granted;
        it.at().is_some_and(Scalar::is_float)
            && licence.contains(Licence::CONTRACT)
            && !licence.contains(Licence::ROUND_ALONE)
    };
    let mut uses = HashMap::<Value, usize>::new();
    block.operands().for_each(|value| *uses.entry(value).or_default() += 1);
    let mut products = HashMap::<Value, [Value; 2]>::new();
    let mut instructions = Vec::new();
    for mut instruction in block.instructions {
        match (instruction.op, instruction.result, &instruction.operands[..]) {
            _ if !may_fuse(&instruction) => {}
            (Op::Mul, Some(result), &[a, b]) => _ = products.insert(result.into(), [a, b]),
            (op @ (Op::Add | Op::Sub), Some(result), &[left, right]) => {
                // A product with no other use then goes.
                let sides = [(left, right), (right, left)].into_iter().enumerate();
                let fusible = sides.filter(|(_, (product, _))| products.contains_key(product));
                if let Some((side, (product, rest))) = fusible.min_by_key(|it| uses[&it.1.0]) {
                    let [a, b] = products[&product];
                    let mut operands = vec![a, b, rest];
                    if op == Op::Sub {
                        let subtracted = &mut operands[if side == 0 { 2 } else { 0 }];
                        let negated = function.new_register(result.scalar);
                        let negation = Instruction::new(Some(negated), Op::Negate, &[*subtracted]);
                        instructions.push(Instruction { line: instruction.line, ..negation });
                        *subtracted = negated.into();
                    }
                    (instruction.op, instruction.operands) = (Op::Mad, operands);
                }
            }
            _ => {}
        }
        instructions.push(instruction);
    }
    Block { instructions, exit: block.exit }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::assert_turns;

    #[track_caller]
    fn assert_becomes(options: &str, contracts: bool, before: &str, after: &str) {
        let function =
            |lines| format!("function0(v0: f32, v1: f32) {{\nblock0:\n{lines}\nreturn\n}}");
        let options = Options::parse(options).unwrap();
        assert_turns(|it| take(it, options, contracts), &function(before), &function(after));
    }

    #[test]
    fn a_product_is_fused_only_if_both_instructions_may_be() {
        let text =
            |first, second| format!("v2: f32 = mul v0, v1{first}\nv3: f32 = add v0, v2{second}");
        let fused = |text: &str| text.replace("add v0, v2", "mad v0, v1, v0");
        let (plain, marked) = (text("", ""), text(" !contract", " !contract"));
        assert_becomes("", false, &marked, &fused(&marked));
        assert_becomes("", true, &plain, &fused(&plain));
        assert_becomes("-cl-mad-enable", false, &plain, &fused(&plain));
        for strict in [plain, text(" !contract", ""), text("", " !contract")] {
            assert_becomes("", false, &strict, &strict);
        }
        let apart = text("", " !round_alone");
        assert_becomes("-cl-fast-relaxed-math", true, &apart, &apart);
    }

    #[test]
    fn a_difference_negates_the_side_that_is_taken_away() {
        assert_becomes(
            "",
            true,
            "v2: f32 = mul v0, v1
             v3: f32 = sub v2, v1
             v4: f32 = sub v3, v2",
            "v2: f32 = mul v0, v1
             v5: f32 = negate v1
             v3: f32 = mad v0, v1, v5
             v6: f32 = negate v0
             v4: f32 = mad v6, v1, v3",
        );
    }

    #[test]
    fn only_the_whole_licence_approximates_a_function() {
        let text = "v2: f32 = divide v0, v1 !reciprocal\nv3: f32 = exp v0 !reciprocal !transform";
        assert_becomes("", true, text, &text.replace("divide", "loose_divide"));
        let fast = text.replace("exp", "native_exp");
        assert_becomes("-cl-fast-relaxed-math", true, text, &fast.replace("div", "native_div"));
        let exact = "-cl-fast-relaxed-math -cl-fp32-correctly-rounded-divide-sqrt";
        assert_becomes(exact, true, text, &fast);
    }
}
