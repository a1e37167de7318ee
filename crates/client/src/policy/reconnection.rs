use std::time::Duration;

/// How long to leave a node alone that could not be reached: `base`, doubled for each further failure up to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reconnection {
    pub base: Duration,
    pub max: Duration,
}

impl Default for Reconnection {
    fn default() -> Self {
        Self { base: Duration::from_secs(2), max: Duration::from_secs(60) }
    }
}

impl Reconnection {
    pub(crate) fn delay(&self, failures: u32) -> Duration {
        jittered(self.base.saturating_mul(1 << failures.saturating_sub(1).min(30)).min(self.max))
    }
}

/// Between half of `delay` and all of it, so that workers which failed together do not come back together.
pub(crate) fn jittered(delay: Duration) -> Duration {
    delay.mul_f64(0.5 + crate::reactor::random_fraction() / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_up_to_the_limit_and_differ() {
        let policy = Reconnection { base: Duration::from_secs(1), max: Duration::from_secs(10) };
        for (failures, most) in [(1, 1.0), (2, 2.0), (4, 8.0), (5, 10.0), (u32::MAX, 10.0)] {
            let delays: Vec<_> = (0..20).map(|_| policy.delay(failures).as_secs_f64()).collect();
            assert!(delays.iter().all(|delay| (most / 2.0..=most).contains(delay)), "{failures}: {delays:?}");
            assert!(delays.iter().any(|delay| *delay != delays[0]));
        }
    }
}
