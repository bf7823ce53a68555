//! The load, and the injection process.

use flitwise::ConfigError;
use serde_json::{Value, json};

use super::Settings;

const BURST_KEYS: [&str; 3] = ["burst_alpha", "burst_beta", "burst_r1"];

/// A job's `load` and `arrivals`. A packet with any reply has `flits` on average, and BookSim
/// reckons with `nominal_flits`.
pub fn convert(
    settings: &Settings,
    [flits, nominal_flits]: [f64; 2],
    warnings: &mut Vec<String>,
) -> Result<(f64, Value), ConfigError> {
    let mut rate = settings.number("injection_rate")?;
    if rate < 0.0 {
        return Err(settings.refuse("injection_rate", "is negative", "use a rate of 0 or more"));
    }
    if settings.flag("injection_rate_uses_flits")? {
        rate /= nominal_flits;
    }
    let (arrivals, most) = match settings.call("injection_process", &["bernoulli", "on_off"])? {
        ("on_off", arguments) => {
            let (turn_on, turn_off) = transitions(settings, &arguments, rate)?;
            // Even while it is on, a source makes at most one packet in a cycle.
            let most = flits * turn_on / (turn_on + turn_off);
            let bursts = json!({ "kind": "on_off", "turn_on": turn_on, "turn_off": turn_off });
            (if turn_off > 0.0 { bursts } else { json!("bernoulli") }, most.min(1.0))
        }
        _ => (json!("bernoulli"), 1.0),
    };
    let (asked, most) = (tidy(rate * flits), tidy(most));
    if asked > most {
        warnings.push(format!(
            "injection_rate asks for {asked} flits per cycle, more than a source can offer: \
             the load is capped at {most}"
        ));
    }
    Ok((asked.min(most), arrivals))
}

/// Drops the noise of binary arithmetic, so that 0.1 × 3 is 0.3.
fn tidy(load: f64) -> f64 {
    format!("{load:.12e}").parse().expect("a printed number reads back")
}

/// The probabilities of turning on and off. Of these and the rate while on, the one that is
/// negative follows from the others and the mean `packet_rate`.
fn transitions(
    settings: &Settings,
    arguments: &[&str],
    packet_rate: f64,
) -> Result<(f64, f64), ConfigError> {
    let refuse = |problem, fix| settings.refuse("injection_process", problem, fix);
    let malformed = || refuse("has arguments that are not read", "write on_off({alpha,beta,r1})");
    if arguments.len() > BURST_KEYS.len() {
        return Err(malformed());
    }
    let parameter = |index: usize| match arguments.get(index) {
        Some(text) => text.parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(malformed),
        None => settings.number(BURST_KEYS[index]),
    };
    let (alpha, beta, rate_on) = (parameter(0)?, parameter(1)?, parameter(2)?);
    let off_per_on = (rate_on - packet_rate) / packet_rate;
    let (turn_on, turn_off) = match [alpha, beta, rate_on].map(|value| value < 0.0) {
        [false, false, true] => (alpha, beta),
        [true, false, false] => (beta / off_per_on, beta),
        [false, true, false] => (alpha, alpha * off_per_on),
        _ => {
            let fix = "give two of burst_alpha, burst_beta and burst_r1, and set the third to -1";
            return Err(refuse("needs exactly two of its three parameters", fix));
        }
    };
    if rate_on > 1.0
        || turn_on == 0.0
        || [turn_on, turn_off].iter().any(|it| !(0.0..=1.0).contains(it))
    {
        let fix = "keep burst_alpha above 0, it and burst_beta at most 1, given or derived, \
            and any burst_r1 between the packet rate and 1";
        return Err(refuse("has a probability that is out of range", fix));
    }
    Ok((turn_on, turn_off))
}
