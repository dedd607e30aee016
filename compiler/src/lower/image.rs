//! Images and samplers. Each is a 64-bit value, and a sampled image is the two together.

use spirv::{ImageOperands, Op as Spv};

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::images::{Addressing, Form, OWN_SAMPLER, Sampling};
use crate::ir::{Access, Class, Layout, Op, Scalar, Space, Value};

const TEXEL: Layout = Layout { size: 16, align: 16 };
/// Where a view keeps these among its facts, after its size.
const CHANNEL: u32 = 3;
const ORDER: u32 = 4;
/// The image operands that change nothing here: an image's format says whether it is signed.
const HINTS: ImageOperands =
    ImageOperands::SIGN_EXTEND.union(ImageOperands::ZERO_EXTEND).union(ImageOperands::NONTEMPORAL);

impl Lower<'_, '_> {
    pub(super) fn image(&mut self, op: Spv) -> Result<Option<Values>> {
        Ok(Some(match op {
            Spv::ConvertHandleToImageINTEL => vec![self.scalar(0, Class::U64)?],
            Spv::ConvertHandleToSampledImageINTEL => {
                vec![self.scalar(0, Class::U64)?, Value::u64(OWN_SAMPLER)]
            }
            Spv::SampledImage => vec![self.scalar(0, Class::U64)?, self.scalar(1, Class::U64)?],
            Spv::ImageRead => {
                self.expect_image_operands(2, ImageOperands::NONE)?;
                let place = self.texel_place()?;
                self.texel(Op::ReadImage, place)?
            }
            Spv::ImageSampleExplicitLod => self.sample()?,
            Spv::ImageQuerySize | Spv::ImageQuerySizeLod => {
                let form = self.form()?;
                self.ask_image((0..form.dimensions() as u32).chain(form.is_layered().then_some(2)))?
            }
            Spv::ImageQueryFormat => self.ask_image([CHANNEL])?,
            Spv::ImageQueryOrder => self.ask_image([ORDER])?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn constant_sampler(&self) -> Result<Value> {
        let addressing = Addressing::ALL.get(self.word(0)? as usize);
        let sampling = Sampling {
            addressing: [*addressing.ok_or_else(|| self.malformed("has no addressing mode"))?; 3],
            is_normalised: self.word(1)? != 0,
            is_linear: self.word(2)? != 0,
            ..Sampling::default()
        };
        Ok(Value::u64(sampling.bits().into()))
    }

    pub(super) fn write_image(&mut self) -> Result<()> {
        self.expect_image_operands(3, ImageOperands::NONE)?;
        let (mut operands, colours) = (self.texel_place()?, self.vector(2, Class::Any)?);
        let scalar = self.colour_type(colours[0].scalar(), colours.len())?;
        operands.push(Value::u32(if scalar.is_float() { 32 } else { scalar.bits() }));
        for index in 0..4 {
            let wide = self.widen(colours.get(index).copied().unwrap_or(Value::u32(0)));
            let word = if scalar.is_float() { Self::reinterpret } else { Self::cast };
            operands.push(word(self, wide, Scalar::U32));
        }
        self.emit_void(Op::WriteImage, &operands);
        Ok(())
    }

    fn sample(&mut self) -> Result<Values> {
        let (form, mut operands) = (self.form()?, self.vector(0, Class::U64)?);
        let coordinates = self.coordinates(form)?;
        if operands.len() != 2 {
            return Err(self.mistyped(0));
        }
        operands.push(Value::u32(form as u32));
        operands.extend(coordinates);
        let has_slopes = self.word(2)? & ImageOperands::GRAD.bits() != 0;
        let detail = if has_slopes { ImageOperands::GRAD } else { ImageOperands::LOD };
        self.expect_image_operands(2, detail)?;
        if coordinates[0].scalar().is_integer() {
            return self.texel(Op::FetchImage, operands);
        }
        if !has_slopes {
            operands.push(self.scalar(3, Class::F32)?);
            return self.texel(Op::SampleImage, operands);
        }
        for slope in [3, 4] {
            let mut slope = self.vector(slope, Class::F32)?;
            slope.truncate(form.dimensions());
            slope.resize(3, Value::Constant(Scalar::F32, 0));
            operands.extend(slope);
        }
        self.texel(Op::SampleImageBySlope, operands)
    }

    /// The form of the first operand, an image or a sampled image.
    fn form(&mut self) -> Result<Form> {
        let (ty, _) = self.typed(0)?;
        self.unit.types.image_form(ty).ok_or_else(|| self.mistyped(0))
    }

    /// The second operand as three `U32`s or `F32`s, with any layer last.
    fn coordinates(&mut self, form: Form) -> Result<[Value; 3]> {
        let given = self.vector(1, Class::Number)?;
        let dimensions = form.dimensions();
        if given.len() < dimensions + usize::from(form.is_layered()) {
            return Err(self.mistyped(1));
        }
        let is_float = given[0].scalar().is_float();
        Ok([0, 1, 2].map(|axis| {
            let index = if form.is_layered() && axis == 2 { dimensions } else { axis };
            let is_used = axis < dimensions || form.is_layered() && axis == 2;
            match (is_used, is_float) {
                (true, true) => self.cast(given[index], Scalar::F32),
                (true, false) => self.cast_signed(given[index], Scalar::U32),
                (false, true) => Value::Constant(Scalar::F32, 0),
                (false, false) => Value::u32(0),
            }
        }))
    }

    /// An unsampled image, its form and whole coordinates.
    fn texel_place(&mut self) -> Result<Values> {
        let (image, form) = (self.scalar(0, Class::U64)?, self.form()?);
        match self.coordinates(form)? {
            [x, y, z] if x.scalar().is_integer() => {
                Ok(vec![image, Value::u32(form as u32), x, y, z])
            }
            _ => Err(self.mistyped(1)),
        }
    }

    /// The result of an operation that stores four words.
    fn texel(&mut self, op: Op, mut operands: Values) -> Result<Values> {
        let (scalar, count) = self.result_shape()?;
        self.colour_type(scalar, count)?;
        let (words, access) = (self.function.new_variable(TEXEL), Access::new(Space::Private, 4));
        operands.insert(0, words);
        self.emit_void(op, &operands);
        let colour = |index| {
            let address = self.offset(words, 4 * index);
            let word = self.load_scalar(address, Scalar::U32, access);
            if !scalar.is_float() {
                return self.cast(word, scalar);
            }
            let wide = self.reinterpret(word, Scalar::F32);
            self.narrow(wide, scalar)
        };
        Ok((0..count as u64).map(colour).collect())
    }

    fn colour_type(&self, scalar: Scalar, count: usize) -> Result<Scalar> {
        use Scalar::*;
        match matches!(scalar, U8 | U16 | U32 | F16 | F32) && count <= 4 {
            true => Ok(scalar),
            false => Err(TranslateError::Unsupported(format!("a texel of {count} {scalar}"))),
        }
    }

    fn ask_image(&mut self, facts: impl IntoIterator<Item = u32>) -> Result<Values> {
        let (image, scalar) = (self.scalar(0, Class::U64)?, self.result_in(Class::Int)?);
        let ask = |fact| {
            let answer = self.emit(Op::QueryImage, Scalar::U32, &[image, Value::u32(fact)]);
            self.cast(answer, scalar)
        };
        Ok(facts.into_iter().map(ask).collect())
    }

    fn expect_image_operands(&self, index: usize, expected: ImageOperands) -> Result<()> {
        let given = ImageOperands::from_bits_retain(self.word(index).unwrap_or(0)) - HINTS;
        match given == expected {
            true => Ok(()),
            false => Err(TranslateError::Unsupported(format!(
                "{} with the image operands {:#x}",
                self.site.instruction.name(),
                given.bits()
            ))),
        }
    }
}
