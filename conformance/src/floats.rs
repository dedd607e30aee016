//! Binary floating-point formats, modelled exactly, for the references that kernels are held to.

/// The bits of a format's fraction and exponent.
#[derive(Clone, Copy, PartialEq)]
pub struct Format(pub u32, u32);

pub const HALF: Format = Format(10, 5);
pub const BFLOAT: Format = Format(7, 8);
pub const FLOAT: Format = Format(23, 8);
pub const DOUBLE: Format = Format(52, 11);

#[derive(Clone, Copy, Debug)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

/// In the order of `_rte`, `_rtz`, `_rtp` and `_rtn`.
pub const ROUNDINGS: [Rounding; 4] =
    [Rounding::Nearest, Rounding::TowardZero, Rounding::Up, Rounding::Down];

/// `value * 2^exponent`, rounded once.
pub fn scale(value: f64, exponent: i32) -> f64 {
    unsafe extern "C" {
        safe fn ldexp(value: f64, exponent: i32) -> f64;
    }
    ldexp(value, exponent)
}

/// A finite value's size as `significand * 2^exponent`.
fn parts(value: f64) -> (u64, i32) {
    let (fraction, biased) =
        (value.to_bits() & ((1 << 52) - 1), (value.to_bits() >> 52 & 0x7ff) as i32);
    (fraction | u64::from(biased != 0) << 52, biased.max(1) - 1075)
}

/// The floor of the binary logarithm of a finite value that is not zero.
pub fn exponent_of(value: f64) -> i32 {
    let (significand, exponent) = parts(value);
    significand.ilog2() as i32 + exponent
}

impl Format {
    pub fn sign_bit(self) -> u64 {
        1 << (self.0 + self.1)
    }

    pub fn infinity_bits(self) -> u64 {
        ((1 << self.1) - 1) << self.0
    }

    /// The exponent of the smallest subnormal.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.1 - 1)) - self.0 as i32
    }

    /// The exponent of one unit in the last place, for values whose leading bit is `leading`.
    fn unit_exponent(self, leading: i32) -> i32 {
        (leading - self.0 as i32).max(self.least_exponent())
    }

    /// One unit in the last place at a finite value.
    pub fn ulp(self, value: f64) -> f64 {
        scale(1.0, self.unit_exponent(if value == 0.0 { -2000 } else { exponent_of(value) }))
    }

    pub fn decode(self, bits: u64) -> f64 {
        let size = bits & (self.sign_bit() - 1);
        let below = (size >> self.0).saturating_sub(1);
        let value = match size.cmp(&self.infinity_bits()) {
            std::cmp::Ordering::Less => {
                scale((size - (below << self.0)) as f64, self.least_exponent() + below as i32)
            }
            std::cmp::Ordering::Equal => f64::INFINITY,
            std::cmp::Ordering::Greater => f64::NAN,
        };
        if bits & self.sign_bit() == 0 { value } else { -value }
    }

    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        if !value.is_finite() {
            let sign = if value < 0.0 { self.sign_bit() } else { 0 };
            return sign | self.infinity_bits() | u64::from(value.is_nan()) << (self.0 - 1);
        }
        let (significand, exponent) = parts(value);
        self.encode_exact(value.is_sign_negative(), significand, exponent, rounding)
    }

    /// The bits of `±significand * 2^exponent`.
    pub fn encode_exact(
        self,
        negative: bool,
        significand: u64,
        exponent: i32,
        rounding: Rounding,
    ) -> u64 {
        let sign = if negative { self.sign_bit() } else { 0 };
        let Some(top) = significand.checked_ilog2() else { return sign };
        let unit = self.unit_exponent(top as i32 + exponent);
        // The value in units, with 64 bits after the point.
        let units = match unit - exponent {
            shift @ ..=64 => u128::from(significand) << (64 - shift),
            _ => 1,
        };
        let (whole, rest) = ((units >> 64) as u64, units as u64);
        let outward = match rounding {
            Rounding::Nearest | Rounding::TowardZero => matches!(rounding, Rounding::Nearest),
            Rounding::Up | Rounding::Down => matches!(rounding, Rounding::Down) == negative,
        };
        let threshold = if let Rounding::Nearest = rounding { (1 << 63) - (whole & 1) } else { 0 };
        let size = (((unit - self.least_exponent()) as u64) << self.0)
            + whole
            + u64::from(outward && rest > threshold);
        sign | size.min(self.infinity_bits() - u64::from(!outward))
    }

    /// The nearest value that the format has.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value, Rounding::Nearest))
    }

    /// Zeros, infinities, NaN, the ends of each range, and where functions change their course.
    pub fn edges(self) -> Vec<f64> {
        let (one, infinity) = (self.encode(1.0, Rounding::Nearest), self.infinity_bits());
        let by_bits = [0, 1, 1 << self.0, one - 1, one, one + 1, infinity - 1, infinity];
        let by_value = [0.5, 1.5, 2.0, 2.5, 3.0, std::f64::consts::FRAC_PI_2, 100.0];
        let sizes = by_bits
            .map(|bits| self.decode(bits))
            .into_iter()
            .chain(by_value.map(|it| self.round(it)));
        sizes.flat_map(|size| [size, -size]).chain([f64::NAN]).collect()
    }

    /// Any bits, or a value of a size that most functions are finite at.
    pub fn random(self, random: &mut fastrand::Rng) -> f64 {
        match random.u8(0..4) {
            0 => self.decode(random.u64(..)),
            1 => self.round(2.0 * random.f64() - 1.0),
            _ => self.round(scale(2.0 * random.f64() - 1.0, random.i32(-4..11))),
        }
    }
}
