//! Arithmetic instructions, scalar and vector.
//!
//! Each is a few steps that all read before any writes: the halves of a packed instruction, the two
//! of a dual one, or a result and its carry.

use anyhow::{Context, Result, bail};

use crate::formulas::{self, Formula, Function};
use crate::number::{Class, F16, F32, Type, U32};
use crate::operand::{Place, Rest, Source, Target, mask};
use crate::text::{Line, Operand, Term};
use crate::wave::{EXEC, M0, SCC, Wave, lanes};

const MODIFIERS: [&str; 11] = [
    "clamp",
    "mul",
    "div",
    "op_sel",
    "op_sel_hi",
    "neg_lo",
    "neg_hi",
    "dst_sel",
    "dst_unused",
    "src0_sel",
    "src1_sel",
];
const MOST_STEPS: usize = 3;

pub struct Compute {
    is_scalar: bool,
    /// As [`Wave::indexed`], for this instruction alone.
    indexed: u8,
    steps: Vec<Step>,
}

#[derive(Clone)]
struct Step {
    function: Function,
    sources: Vec<Source>,
    /// The mnemonic's first and last types.
    result: Type,
    kind: Type,
    factor: f64,
    is_clamped: bool,
    outcome: Outcome,
    target: Target,
}

/// What is kept of a function's value.
#[derive(Clone, Copy)]
enum Outcome {
    Value,
    Overflow,
    NonZero,
    /// Whether it is not the second source, which is how `min` and `max` say that the first won.
    FirstWon,
    Zero,
}

/// A mnemonic, taken apart: `v_cvt_f32_u32` has the stem `cvt`.
struct Name {
    stem: String,
    result: Type,
    kind: Type,
    is_scalar: bool,
    /// Whether the first two sources come in the other order, as in `v_lshlrev_b32`.
    is_reversed: bool,
    /// See [`Formula::sources`].
    options: u64,
}

impl Name {
    fn parse(mnemonic: &str) -> Option<Self> {
        let mut words: Vec<_> = mnemonic.split('_').collect();
        let is_scalar = words[0] == "s" || words[1] == "s";
        words.retain(|it| !["v", "s", "dual", "pk", "co", "nc", "num", "saveexec"].contains(it));
        let first_type = words.iter().position(|word| Type::named(word).is_some())?;
        let (result, last) = (Type::named(words[first_type])?, *words.last()?);
        let kind = Type::named(if last.starts_with("ubyte") { "u8" } else { last })?;
        words.truncate(first_type);

        let mut options = 0;
        if let ["cmp" | "cmpx" | "cmpk", condition] = words[..] {
            words[0] = "cmp";
            if condition != "class" {
                options = formulas::condition(words.pop()?)?;
            }
        }
        let forwards = words.first()?.strip_suffix("rev").filter(|it| !["b", "bf"].contains(it));
        words[0] = match forwards.unwrap_or(words[0]) {
            "bfe" if is_scalar => "scalar_bfe",
            "movk" | "movrels" | "movreld" => "mov",
            "cmovk" => "cmov",
            "addk" => "add",
            "mulk" => "mul",
            other => other,
        };
        let is_reversed = forwards.is_some();
        Some(Self { stem: words.join("_"), result, kind, is_scalar, is_reversed, options })
    }

    fn formula(&self) -> Option<Formula> {
        let is_on_bits = ["cmp_class", "pack"].contains(&&*self.stem);
        match (self.result.is_float() || self.kind.is_float()) && !is_on_bits {
            true => formulas::float(&self.stem),
            false => formulas::integer(&self.stem),
        }
    }

    /// How a scalar instruction sets the condition code.
    fn condition_code(&self) -> Option<Outcome> {
        let is = |starts: &[&str]| starts.iter().any(|it| self.stem.starts_with(it));
        Some(match () {
            _ if self.kind.is_float() => return None,
            _ if self.stem.contains("add") || is(&["sub"]) => {
                (self.kind.bits == 32).then_some(Outcome::Overflow)?
            }
            _ if is(&["min", "max"]) => Outcome::FirstWon,
            _ if is(&["and", "or", "x", "n", "lsh", "ashr", "scalar_bfe", "bcnt", "abs"]) => {
                Outcome::NonZero
            }
            _ => return None,
        })
    }
}

impl Compute {
    pub fn decode(text: &str, generation: u32) -> Result<Self> {
        let mut whole = Self { is_scalar: false, indexed: 0, steps: Vec::new() };
        for part in text.split("::") {
            let mut line = Line::parse(part)?;
            line.allow(&MODIFIERS)?;
            whole.add(&mut line, generation)?;
        }
        Ok(whole)
    }

    fn add(&mut self, line: &mut Line, generation: u32) -> Result<()> {
        let mnemonic = line.mnemonic;
        if mnemonic.starts_with("v_fma_mix") {
            return mixed(line).map(|step| self.steps.push(step));
        }
        if let Some(steps) = two_moves(line)? {
            self.steps.extend(steps);
            return Ok(());
        }
        let name = match mnemonic {
            "v_dot4_i32_iu8" => Name::parse("v_mixed_dot4_i32_u8").map(|name| {
                let is_signed = |index| u64::from(line.bit("neg_lo", index) == Some(true));
                Name { options: is_signed(0) | is_signed(1) << 1, ..name }
            }),
            _ => Name::parse(mnemonic),
        };
        let name = name.context("it is not simulated")?;
        let formula = name.formula().context("it is not simulated")?;
        self.is_scalar = name.is_scalar;
        self.indexed = match mnemonic {
            "v_movrels_b32" => 1,
            "v_movreld_b32" => 8,
            _ if mnemonic.contains("movrel") => bail!("it is not simulated"),
            _ => 0,
        };
        if mnemonic.starts_with("v_pk_") {
            self.steps.extend([half(line, &name, formula, 0)?, half(line, &name, formula, 1)?]);
            return Ok(());
        }

        spell_out(line, &name)?;
        let has_flag = ["_co_", "mad_u64", "mad_i64", "div_scale"].map(|it| mnemonic.contains(it));
        let flag = (!name.is_scalar && has_flag.contains(&true)).then(|| line.operands.remove(1));
        let mut step = Step::new(line, &name, formula)?;
        if !name.is_scalar {
            step.select_parts(line, name.is_reversed, generation)?;
        } else if name.stem == "cvt_hi" {
            step.sources[0] = step.sources[0].within(16, F16);
        }
        if mnemonic.contains("cmp") {
            step.outcome = Outcome::NonZero;
            step.result = U32;
            step.target = match name.is_scalar {
                true => Target::of(Place::Scalar(SCC), 32),
                false => Target::of(mask(line.operand(0)?)?, 1),
            };
        }

        let also = |place, outcome| Step { target: Target::of(place, 32), outcome, ..step.clone() };
        if let Some(flag) = flag {
            let outcome = if name.kind.is_float() { Outcome::Zero } else { Outcome::Overflow };
            self.steps.push(also(mask(flag)?, outcome));
        }
        if let Some(outcome) = name.condition_code().filter(|_| name.is_scalar) {
            self.steps.push(also(Place::Scalar(SCC), outcome));
        }
        if mnemonic.contains("saveexec") {
            self.steps.push(Step::copy(step.sources[1], step.target));
            step.target.place = Place::Scalar(EXEC);
        }
        self.steps.push(step);
        Ok(())
    }

    pub fn run(&self, wave: &mut Wave) {
        let indexed = if self.is_scalar { 0 } else { self.indexed | wave.indexed };
        let offset = wave.scalar(M0) as usize & 0xFF;
        let indices = [0, 1, 2, 3].map(|it| usize::from(indexed >> it & 1) * offset);

        let mut masks = [0; MOST_STEPS];
        for lane in lanes(if self.is_scalar { 1 } else { wave.mask(EXEC) }) {
            let mut values = [0; MOST_STEPS];
            for (step, value) in self.steps.iter().zip(&mut values) {
                *value = step.evaluate(wave, lane, indices);
            }
            for ((step, value), mask) in self.steps.iter().zip(values).zip(&mut masks) {
                match step.target.place {
                    Place::Mask(_) => *mask |= value << lane,
                    _ => step.target.write(wave, lane, indices[3], value),
                }
            }
        }
        for (step, mask) in self.steps.iter().zip(masks) {
            if let Place::Mask(_) = step.target.place {
                step.target.write(wave, 0, 0, mask);
            }
        }
    }
}

/// Gives a line the operands that its mnemonic implies, so that all have a result and then sources.
fn spell_out(line: &mut Line, name: &Name) -> Result<()> {
    let (mnemonic, scalar) = (line.mnemonic, |number| Operand::new(Term::Scalar(number), 1));
    if name.is_scalar && mnemonic.split('_').nth(1).is_some_and(|it| it.ends_with('k')) {
        let last = line.operands.last_mut().context("it has no operand")?;
        if let (Term::Literal(short) | Term::Integer(short), Class::Signed) =
            (last.term, name.kind.class)
        {
            last.term = Term::Integer((short as i16).into());
        }
        if ["add", "mul"].contains(&&*name.stem) {
            line.operands.insert(1, line.operand(0)?);
        }
    }
    if mnemonic.starts_with("v_cmpx") {
        if line.operands.len() > 2 {
            bail!("its form with two results is not simulated");
        }
        line.operands.insert(0, scalar(EXEC));
    } else if name.is_scalar && mnemonic.contains("cmp") {
        line.operands.insert(0, scalar(SCC));
    } else if mnemonic.contains("saveexec") {
        line.operands.push(scalar(EXEC));
    } else if name.is_scalar && ["addc", "add_ci", "subb", "sub_ci"].contains(&&*name.stem) {
        line.operands.push(scalar(SCC));
    } else if mnemonic == "v_dual_cndmask_b32" {
        line.operands.push(scalar(crate::wave::VCC));
    }
    Ok(())
}

/// One half of a packed instruction.
fn half(line: &Line, name: &Name, formula: Formula, high: u32) -> Result<Step> {
    let (mut step, bits) = (Step::new(line, name, formula)?, name.kind.bits);
    let [select, negate] = [["op_sel", "neg_lo"], ["op_sel_hi", "neg_hi"]][high as usize];
    for (index, source) in step.sources.iter_mut().enumerate() {
        let index = if name.is_reversed { 1 - index } else { index };
        let is_negated = line.bit(negate, index) == Some(true);
        let shift = bits * line.bit(select, index).map_or(high, u32::from);
        let operand = Operand { is_negated, ..line.operand(1 + index)? };
        *source = Source::new(operand, source.kind).within(shift, name.kind);
    }
    step.target = part(line.operand(0)?, bits, high)?;
    Ok(step)
}

/// The low or the high half of a packed result.
fn part(operand: Operand, bits: u32, high: u32) -> Result<Target> {
    let Term::Vector(number) = operand.term else { bail!("its result is not a vector") };
    let place = Place::Vector(number + (high * bits / 32) as usize);
    Ok(Target { place, shift: high * bits % 32, bits, rest: Rest::Kept })
}

/// The instructions that move two values.
fn two_moves(line: &Line) -> Result<Option<[Step; 2]>> {
    let each = |index: usize| match line.mnemonic {
        "v_pk_mov_b32" => {
            let shift = 32 * u32::from(line.bit("op_sel", index) == Some(true));
            let source = Source::new(line.operand(1 + index)?, U32).within(shift, U32);
            anyhow::Ok(Step::copy(source, part(line.operand(0)?, 32, index as u32)?))
        }
        swap => {
            let kind = Type { bits: if swap == "v_swap_b16" { 16 } else { 32 }, ..U32 };
            let source = Source::new(line.operand(1 - index)?, kind);
            Ok(Step::copy(source, Target::new(line.operand(index)?, kind.bits)?))
        }
    };
    let is_one = ["v_pk_mov_b32", "v_swap_b32", "v_swap_b16"].contains(&line.mnemonic);
    is_one.then(|| Ok([each(0)?, each(1)?])).transpose()
}

/// A multiply-add in single precision, any of whose sources may be a half, as may its result.
fn mixed(line: &Line) -> Result<Step> {
    let name = Name::parse("v_fma_f32").expect("it is well formed");
    let mut step = Step::new(line, &name, name.formula().expect("the table has it"))?;
    for (index, source) in step.sources.iter_mut().enumerate() {
        if line.bit("op_sel_hi", index) == Some(true) {
            let shift = 16 * u32::from(line.bit("op_sel", index) == Some(true));
            *source = Source::new(line.operand(1 + index)?, F16).within(shift, F16);
        }
    }
    if line.mnemonic != "v_fma_mix_f32" {
        step.target = part(line.operand(0)?, 16, (line.mnemonic == "v_fma_mixhi_f16").into())?;
        (step.result, step.kind) = (F16, F32);
    }
    Ok(step)
}

/// Where a selector like `BYTE_1` starts, and its bits.
fn selected(selector: &str) -> Result<(u32, u32)> {
    Ok(match selector.split_once('_') {
        Some(("BYTE", index)) => (8 * index.parse::<u32>()?, 8),
        Some(("WORD", index)) => (16 * index.parse::<u32>()?, 16),
        _ => (0, 32),
    })
}

impl Step {
    fn new(
        line: &Line,
        name: &Name,
        Formula { sources: letters, function }: Formula,
    ) -> Result<Self> {
        let mut operands = line.operands.get(1..).context("it has no operand")?.to_vec();
        if name.is_reversed {
            operands.swap(0, 1);
        }
        let (mut operands, mut sources) = (operands.into_iter(), Vec::new());
        let mut next = || operands.next().context("it has too few operands");
        let narrow = |class| Type::new(class, name.kind.bits.min(32));
        for letter in letters.chars() {
            sources.push(match letter {
                's' => Source::new(next()?, name.kind),
                'r' => Source::new(next()?, name.result),
                'u' => Source::new(next()?, narrow(Class::Unsigned)),
                'i' => Source::new(next()?, narrow(Class::Signed)),
                'm' => Source::of(mask(next()?)?, U32),
                'd' => Source::new(line.operand(0)?, name.result),
                'c' => Source::of(Place::Scalar(SCC), U32),
                'l' => Source::of(Place::LaneNumber, U32),
                _ => Source::of(Place::Constant(name.options), U32),
            });
        }
        if next().is_ok() {
            bail!("it has too many operands");
        }
        let Name { result, kind, .. } = *name;
        let factor = line.number("mul")?.max(1) as f64 / line.number("div")?.max(1) as f64;
        let (is_clamped, outcome) = (line.modifier("clamp").is_some(), Outcome::Value);
        let target = Target::new(line.operand(0)?, result.bits)?;
        Ok(Self { function, sources, result, kind, factor, is_clamped, outcome, target })
    }

    fn copy(source: Source, target: Target) -> Self {
        let (function, sources, kind) =
            (Function::Integer(|[a, ..], _| a), vec![source], source.kind);
        let (factor, is_clamped, outcome) = (1.0, false, Outcome::Value);
        Self { function, sources, result: kind, kind, factor, is_clamped, outcome, target }
    }

    /// Applies the modifiers that pick bytes and halves of a vector instruction's registers.
    fn select_parts(&mut self, line: &Line, is_reversed: bool, generation: u32) -> Result<()> {
        let written = line.operands.len() - 1;
        for (position, source) in self.sources.iter_mut().enumerate().take(written) {
            let index = if is_reversed && position < 2 { 1 - position } else { position };
            if let Some(selector) = line.modifier(&format!("src{index}_sel")) {
                let (shift, bits) = selected(selector)?;
                let is_signed = line.operand(1 + index)?.is_sign_extended;
                let class = if is_signed { Class::Signed } else { Class::Unsigned };
                *source = source.within(shift, Type::new(class, bits));
            } else if line.bit("op_sel", index) == Some(true) {
                *source = source.within(16, source.kind);
            } else if let Some((_, byte)) = line.mnemonic.split_once("ubyte") {
                *source = source.within(8 * byte.parse::<u32>()?, source.kind);
            }
        }

        let target = &mut self.target;
        if let Some(selector) = line.modifier("dst_sel") {
            let (shift, bits) = selected(selector)?;
            (target.shift, target.bits) = (shift, target.bits.min(bits));
            target.rest = match line.modifier("dst_unused") {
                Some("UNUSED_PRESERVE") => Rest::Kept,
                Some("UNUSED_SEXT") => Rest::SignExtended,
                _ => Rest::Zeroed,
            };
        } else if line.bit("op_sel", self.sources.len()) == Some(true) {
            (target.shift, target.rest) = (16, Rest::Kept);
        } else if generation > 9 || self.sources.len() > 2 {
            // Only gfx9's older instructions clear the half that they do not write.
            target.rest = Rest::Kept;
        }
        Ok(())
    }

    #[inline]
    fn evaluate(&self, wave: &Wave, lane: usize, indices: [usize; 4]) -> u64 {
        let sources = self.sources.iter().zip(indices);
        let read = sources.map(|(source, index)| (source.kind, source.read(wave, lane, index)));
        let mut integers = [0; 4];
        let value = match self.function {
            Function::Integer(function) => {
                read.zip(&mut integers).for_each(|((kind, raw), to)| *to = kind.integer(raw));
                function(integers, self.kind)
            }
            Function::Float(function) => {
                let mut floats = [0.0; 4];
                read.zip(&mut floats).for_each(|((kind, raw), to)| *to = kind.float(raw));
                let value = function(floats, self.kind) * self.factor;
                self.result.encode(match self.is_clamped && self.result.is_float() {
                    true if value > 0.0 => value.min(1.0),
                    true => 0.0,
                    false => value,
                })
            }
        };
        match self.outcome {
            Outcome::Value if self.is_clamped => self.result.saturate(value) as u64,
            Outcome::Value => value as u64,
            Outcome::Overflow => (self.result.saturate(value) != value).into(),
            Outcome::NonZero => (self.result.integer(value as u64) != 0).into(),
            Outcome::FirstWon => (value != integers[1]).into(),
            Outcome::Zero => 0,
        }
    }
}
