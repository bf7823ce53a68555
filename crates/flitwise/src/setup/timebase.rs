//! The choice of the tick.

/// The most ticks in a core cycle that are tried for an exact fit.
pub(super) const FINEST: u32 = 1000;

/// Ticks in a core cycle, and whether all the given times are then whole.
///
/// Times are in core cycles. Whole `periods` matter most, because their errors add up.
pub(super) fn ticks_per_core_cycle(periods: &[f64], latencies: &[f64]) -> (u32, bool) {
    let fits = |times: &[f64], ticks: u32| {
        times
            .iter()
            .map(|time| time * f64::from(ticks))
            .all(|t| (t - t.round().max(1.0)).abs() < 1e-6)
    };
    let whole_periods = || (1..=FINEST).filter(|&ticks| fits(periods, ticks));
    match whole_periods().find(|&ticks| fits(latencies, ticks)) {
        Some(ticks) => (ticks, true),
        None => (whole_periods().next_back().unwrap_or(FINEST), false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_coarsest_exact_tick_wins() {
        assert_eq!(ticks_per_core_cycle(&[1.0], &[1.0, 100.0]), (1, true));
        assert_eq!(ticks_per_core_cycle(&[1.3], &[6.5, 650.0]), (10, true));
        assert_eq!(ticks_per_core_cycle(&[1.0, 4.0], &[2.5]), (2, true));
    }

    #[test]
    fn periods_stay_whole_when_a_latency_cannot() {
        assert_eq!(ticks_per_core_cycle(&[4.0 / 3.0], &[std::f64::consts::PI]), (999, false));
        assert_eq!(ticks_per_core_cycle(&[std::f64::consts::E], &[1.0]), (1000, false));
        assert_eq!(ticks_per_core_cycle(&[1.0], &[1e-9]), (1000, false));
    }
}
