//! The device's timestamp counter, which wraps: with 36 bits at 19.2 MHz, every hour.

use std::time::Instant;

const NANOSECONDS: i128 = 1_000_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    ticks_per_second: i128,
    /// The ticks in one turn.
    period: i128,
}

/// A value of the counter, and when the host queued the command that read it.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub ticks: u64,
    pub queued: Instant,
}

impl Clock {
    pub fn new(ticks_per_second: u64, valid_bits: u32) -> Self {
        Self { ticks_per_second: ticks_per_second.max(1).into(), period: 1 << valid_bits.min(64) }
    }

    /// Nanoseconds from one reading to another. The counter gives the part of a turn and the host's
    /// clock the whole turns, which is right unless a command sat in its queue for half a turn.
    pub fn elapsed(self, from: Reading, to: Reading) -> i64 {
        let on_host = (to.queued - from.queued).as_nanos() as i128
            - (from.queued - to.queued).as_nanos() as i128;
        let estimate = on_host * self.ticks_per_second / NANOSECONDS;
        let counted = i128::from(to.ticks) - i128::from(from.ticks);
        let half = self.period / 2;
        let error = (counted - estimate + half).rem_euclid(self.period) - half;
        ((estimate + error) * NANOSECONDS / self.ticks_per_second) as i64
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// A reading taken `at` microseconds by a 1 MHz counter of 32 bits, and queued `early`.
    fn reading(origin: Instant, at: u64, early: u64) -> Reading {
        let junk_in_invalid_bits = at << 40;
        let ticks = junk_in_invalid_bits | (at & 0xffff_ffff);
        Reading { ticks, queued: origin + Duration::from_micros(at - early) }
    }

    #[test]
    fn time_runs_on_across_any_number_of_wraps_in_both_directions() {
        let (clock, origin) = (Clock::new(1_000_000, 32), Instant::now());
        let start = (1 << 32) - 5;
        for gap in [0, 3, 10, 1 << 31, 1 << 32, (7 << 32) + 123] {
            for (first_early, second_early) in [(0, 0), (60_000_000, 0), (0, 60_000_000)] {
                let first = reading(origin, start, first_early);
                let second = reading(origin, start + gap, second_early);
                assert_eq!(clock.elapsed(first, second), gap as i64 * 1000);
                assert_eq!(clock.elapsed(second, first), gap as i64 * -1000);
            }
        }
    }

    #[test]
    fn a_counter_of_64_bits_wraps_too() {
        let (clock, queued) = (Clock::new(19_200_000, 64), Instant::now());
        let [from, to] = [u64::MAX - 95, 96].map(|ticks| Reading { ticks, queued });
        assert_eq!(clock.elapsed(from, to), 10_000);
    }
}
