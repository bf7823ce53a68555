//! The sizes of a flit, a packet, a cycle and a tick in one network.

use flitwise_engine::Ticks;

use crate::framing::{Frame, FramingModel};
use crate::settings::{Chosen, ConfigError, Size, SizeUnit, Time, TimeUnit};

/// The largest message.
pub const MAX_MESSAGE_BYTES: u64 = 1 << 40;
/// The largest buffer.
const MAX_BUFFER_FLITS: f64 = (1u32 << 24) as f64;

/// Turns the quantities of a config into the counts that models use.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// Bytes in a flit.
    pub flit_bytes: u32,
    /// Flits in the largest packet.
    pub packet_flits: u32,
    /// How messages become packets. A job may have its own.
    pub frame: Frame,
    /// The flit time of an endpoint link.
    pub cycle: Ticks,
    /// Ticks in a nanosecond.
    pub ticks_per_ns: f64,
    /// The latest time that a config may name.
    pub latest: Ticks,
}

impl Units {
    /// The nearest tick to a time.
    pub fn ticks(&self, time: &Time) -> Result<Ticks, ConfigError> {
        self.ticks_of_ns(match time.unit {
            TimeUnit::Nanoseconds => time.amount,
            TimeUnit::Cycles => time.amount * self.cycle.0 as f64 / self.ticks_per_ns,
        })
    }

    /// The same for the setting `key`.
    pub fn time(&self, key: &str, time: &Time) -> Result<Ticks, ConfigError> {
        self.ticks(time).map_err(|error| error.within(key))
    }

    /// A time in ticks, not rounded.
    pub(crate) fn exact_ticks(&self, time: &Time) -> f64 {
        match time.unit {
            TimeUnit::Nanoseconds => time.amount * self.ticks_per_ns,
            TimeUnit::Cycles => time.amount * self.cycle.0 as f64,
        }
    }

    /// The setting `key`, a time that must be above zero.
    pub fn duration(&self, key: &str, time: &Time) -> Result<Ticks, ConfigError> {
        match self.time(key, time)? {
            Ticks::ZERO => {
                Err(ConfigError::new(key, format!("{time} is too short"), "use at least 1 cycle"))
            }
            ticks => Ok(ticks),
        }
    }

    /// The nearest tick to a number of nanoseconds.
    pub fn ticks_of_ns(&self, ns: f64) -> Result<Ticks, ConfigError> {
        let ticks = (ns * self.ticks_per_ns).round();
        if (0.0..=self.latest.0 as f64).contains(&ticks) {
            return Ok(Ticks(ticks as u64));
        }
        let fix = format!("use a time from 0 to {:.0} s", self.ns(self.latest) / 1e9);
        Err(ConfigError::new("", format!("{ns:e} ns is out of range"), fix))
    }

    /// A time in nanoseconds.
    pub fn ns(&self, time: Ticks) -> f64 {
        self.ns_of_ticks(time.0 as f64)
    }

    /// A time in nanoseconds, quickly, for the cells of large tables.
    pub fn unrounded_ns(&self, time: Ticks) -> f64 {
        time.0 as f64 / self.ticks_per_ns
    }

    /// Any number of ticks in nanoseconds, without the noise of the tick's binary fraction.
    pub fn ns_of_ticks(&self, ticks: f64) -> f64 {
        format!("{:.13e}", ticks / self.ticks_per_ns).parse().expect("a printed number reads back")
    }

    /// The same with another framing, if one is given.
    pub(crate) fn framed(
        self,
        framing: Option<&Chosen<dyn FramingModel>>,
    ) -> Result<Self, ConfigError> {
        let Some(framing) = framing else { return Ok(self) };
        let frame = framing.frame().map_err(|error| error.within("framing"))?;
        let (wire, flits) = (frame.wire_bytes(frame.packet_payload()), self.packet_flits);
        if wire > flits * self.flit_bytes {
            let problem = format!(
                "a full packet takes {wire} B, and network.max_packet is {flits} × {} B",
                self.flit_bytes
            );
            let fix = "remove network.max_packet to have it derived, or lower `payload`";
            return Err(ConfigError::new("framing", problem, fix));
        }
        Ok(Self { frame, ..self })
    }

    /// The payload of a full packet.
    #[inline(always)]
    pub fn packet_bytes(&self) -> u32 {
        self.frame.packet_payload()
    }

    /// `packet` is what a packet counts for.
    fn exact_bytes(&self, size: &Size, packet: u32) -> f64 {
        let unit = match size.unit {
            SizeUnit::Bytes => 1,
            SizeUnit::Flits => self.flit_bytes,
            SizeUnit::Packets => packet,
        };
        // Decimal fractions such as 1.1 KB are whole numbers of bytes, but not in binary.
        (size.amount * f64::from(unit) * 1e3).round() / 1e3
    }

    /// The largest message. Its packets must be numbered within 32 bits.
    pub fn largest_message(&self) -> u64 {
        MAX_MESSAGE_BYTES.min(u64::from(u32::MAX) * u64::from(self.packet_bytes()))
    }

    /// That size for people.
    pub(crate) fn largest_message_text(&self) -> String {
        match self.largest_message() {
            MAX_MESSAGE_BYTES => "1024 GiB".into(),
            bytes => format!("{bytes} B, which is {} packets", u32::MAX),
        }
    }

    /// The size of a message, rounded up to whole bytes.
    pub fn message_bytes(&self, size: &Size) -> Result<u64, ConfigError> {
        let bytes = self.exact_bytes(size, self.packet_bytes()).ceil();
        if (1.0..=self.largest_message() as f64).contains(&bytes) {
            return Ok(bytes as u64);
        }
        Err(ConfigError::new(
            "",
            format!("{size} is out of range"),
            format!("use a size from 1 B to {}", self.largest_message_text()),
        ))
    }

    /// The setting `key` in whole bytes, which may be none.
    pub fn bytes(&self, key: &str, size: &Size) -> Result<u64, ConfigError> {
        if size.amount == 0.0 { Ok(0) } else { self.message_bytes(size).map_err(|e| e.within(key)) }
    }

    /// The setting `key` in nanoseconds.
    pub fn nanoseconds(&self, key: &str, time: &Time) -> Result<f64, ConfigError> {
        Ok(self.ns(self.time(key, time)?))
    }

    /// The whole flits that fit in a buffer of this size.
    pub fn buffer_flits(&self, size: &Size) -> Result<u32, ConfigError> {
        let bytes = self.exact_bytes(size, self.packet_flits * self.flit_bytes);
        let flits = (bytes / f64::from(self.flit_bytes)).floor();
        if flits <= MAX_BUFFER_FLITS {
            return Ok(flits as u32);
        }
        let fix = format!("use at most {MAX_BUFFER_FLITS} flits");
        Err(ConfigError::new("", format!("{size} is out of range"), fix))
    }

    /// The setting `key` in whole flits, of which it must have the `least`.
    pub fn at_least(&self, key: &str, size: &Size, least: u32) -> Result<u32, ConfigError> {
        match self.buffer_flits(size).map_err(|error| error.within(key))? {
            flits if flits >= least => Ok(flits),
            _ => {
                let unit = match least {
                    1 => "1 flit".into(),
                    _ if least == self.packet_flits => "1 packet".into(),
                    _ => format!("{least} flits"),
                };
                Err(ConfigError::new(
                    key,
                    format!("{size} is too small"),
                    format!("use at least \"{unit}\""),
                ))
            }
        }
    }

    /// The flits of one packet with so many `bytes` of payload. Even an empty one takes a flit.
    #[inline(always)]
    pub(crate) fn flits_of_packet(&self, bytes: u32) -> u32 {
        self.frame.wire_bytes(bytes).div_ceil(self.flit_bytes).max(1)
    }

    /// The flits of a message.
    #[inline(always)]
    pub fn flits_of(&self, bytes: u64) -> u64 {
        let (flits, payload) =
            (|bytes| u64::from(self.flits_of_packet(bytes)), self.packet_bytes());
        if bytes <= payload.into() {
            return flits(bytes as u32);
        }
        let full = (bytes - 1) / u64::from(payload);
        full * flits(payload) + flits((bytes - full * u64::from(payload)) as u32)
    }
}
