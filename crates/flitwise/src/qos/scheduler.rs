//! Which class is the next to use a link.

use std::cmp::Reverse;

use flitwise_engine::{Bits, Ticks};

use super::Service;
use crate::ids::TrafficClass;

/// A class may fall so many full packets behind its minimum or its maximum, and make up for that.
const SLACK_PACKETS: u64 = 4;
/// Its recent share is of about so many.
const MEMORY_PACKETS: f64 = 64.0;

/// Token buckets, each kept as the time from which it holds a token, so that waiting changes nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Account {
    assured_from: Ticks,
    allowed_from: Ticks,
    share: f64,
}

/// Classes that are owed their minimum go first, by priority. What is left goes to the highest
/// priority, and among equals to the class with the lowest recent share.
#[derive(Clone, Debug)]
pub(crate) struct Scheduler {
    accounts: Box<[Account]>,
    /// The link's time for a full packet.
    packet: Ticks,
}

impl Scheduler {
    pub(crate) fn new(classes: &[Service], packet: Ticks) -> Self {
        let account = |class: &Service| {
            let assured_from = if class.minimum > 0.0 { Ticks::ZERO } else { Ticks::NEVER };
            Account { assured_from, ..Account::default() }
        };
        Self { accounts: classes.iter().map(account).collect(), packet }
    }

    /// One of the classes whose bits are `ready`; or when the first of them is below its maximum.
    pub(crate) fn pick(
        &self,
        ready: u8,
        classes: &[Service],
        now: Ticks,
    ) -> Result<TrafficClass, Ticks> {
        let ready = || Bits(ready.into()).map(|class| (class, &self.accounts[class]));
        let claim = |&(class, account): &(usize, &Account)| {
            // Shares are never negative, so their bits are in their order.
            let is_assured = account.assured_from <= now;
            let turn = if is_assured { account.assured_from.0 } else { account.share.to_bits() };
            (!is_assured, Reverse(classes[class].priority), turn)
        };
        match ready().filter(|(_, account)| account.allowed_from <= now).min_by_key(claim) {
            Some((class, _)) => Ok(TrafficClass(class as u8)),
            None => Err(ready().map(|it| it.1.allowed_from).fold(Ticks::NEVER, Ticks::min)),
        }
    }

    /// Counts that a class has been given the link for a `time`.
    pub(crate) fn charge(
        &mut self,
        class: TrafficClass,
        classes: &[Service],
        time: Ticks,
        now: Ticks,
    ) {
        let weight = time.0 as f64 / self.packet.0 as f64 / MEMORY_PACKETS;
        self.accounts.iter_mut().for_each(|account| account.share *= 1.0 - weight);
        let (account, class) = (&mut self.accounts[class.index()], &classes[class.index()]);
        account.share += weight;
        let floor = now.saturating_sub(self.packet * SLACK_PACKETS);
        let refilled = |from: Ticks, share: f64| {
            from.max(floor) + Ticks((time.0 as f64 / share).round() as u64)
        };
        if class.maximum < 1.0 {
            account.allowed_from = refilled(account.allowed_from, class.maximum);
        }
        if account.assured_from <= now {
            account.assured_from = refilled(account.assured_from, class.minimum);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The percent of a link that classes get which always have a packet, given each one's
    /// priority, minimum and maximum.
    fn shares<const N: usize>(settings: [(u8, f64, f64); N]) -> [u64; N] {
        let classes = settings.map(|(priority, minimum, maximum)| Service {
            name: String::new(),
            dscp: Vec::new(),
            priority,
            minimum,
            maximum,
            is_ordered: false,
            is_lossy: false,
            bias: None,
            buffer: None,
        });
        let (packet, mut now, mut served) = (Ticks(1000), Ticks::ZERO, [0u64; N]);
        let mut scheduler = Scheduler::new(&classes, packet);
        while now < packet * 10_000 {
            match scheduler.pick((1 << N) - 1, &classes, now) {
                Ok(class) => {
                    scheduler.charge(class, &classes, packet, now);
                    served[class.index()] += 1;
                    now += packet;
                }
                Err(later) => now = later,
            }
        }
        served.map(|packets| (packets + 50) / 100)
    }

    #[test]
    fn the_surplus_goes_to_the_lowest_share() {
        assert_eq!(shares([(0, 0.8, 1.0), (0, 0.1, 1.0)]), [80, 20]);
        assert_eq!(shares([(0, 0.6, 1.0), (0, 0.3, 1.0), (0, 0.0, 1.0)]), [60, 30, 10]);
        assert_eq!(shares([(0, 0.3, 1.0), (0, 0.0, 1.0)]), [50, 50]);
    }

    #[test]
    fn priority_yields_only_to_minimums_and_to_its_own_maximum() {
        assert_eq!(shares([(0, 0.1, 1.0), (1, 0.0, 1.0)]), [10, 90]);
        assert_eq!(shares([(0, 0.0, 1.0), (1, 0.0, 0.3)]), [70, 30]);
        assert_eq!(shares([(0, 0.0, 0.25), (0, 0.1, 0.4)]), [25, 40]);
    }
}
