//! Traffic classes: what the config says of them, and how a link is shared between them.

mod scheduler;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

pub(crate) use scheduler::Scheduler;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::ids::{MAX_CLASSES, TrafficClass};
use crate::settings::{ConfigError, OneOrMany, Size, in_range, suggest};
use crate::units::Units;

const DEFAULT: &str = "default";
const MOST_DSCP: u8 = 63;
/// A smaller share of a link would let no packet through in any run.
const LEAST_SHARE: f64 = 1e-4;

/// A class of traffic. Shares are of each link, as fractions of its rate.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClassConfig {
    /// The code points, from 0 to 63, by which jobs and messages may name it too.
    pub dscp: Option<OneOrMany<u8>>,
    /// The higher one goes first, as far as the minimums of the others allow.
    pub priority: u8,
    /// The share that it gets whenever it can use it.
    pub min_bandwidth: f64,
    /// The share that it never exceeds.
    pub max_bandwidth: f64,
    /// Whether the packets between two endpoints stay in order.
    pub ordered: bool,
    /// Whether its packets are dropped at a congested output, rather than hold up their senders.
    pub lossy: bool,
    /// In place of the routing's own `bias` towards minimal paths.
    pub bias: Option<Size>,
    /// The part of each input's shared buffer that is reserved for it. By default what its minimum
    /// needs over the link's round trip.
    pub buffer: Option<Size>,
}

impl Default for ClassConfig {
    fn default() -> Self {
        Self {
            dscp: None,
            priority: 0,
            min_bandwidth: 0.0,
            max_bandwidth: 1.0,
            ordered: false,
            lossy: false,
            bias: None,
            buffer: None,
        }
    }
}

/// A class as jobs and messages name it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ClassName {
    /// Its name.
    Name(String),
    /// One of its code points.
    Dscp(u8),
}

impl<'de> Deserialize<'de> for ClassName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(name) => Ok(Self::Name(name)),
            other => {
                other.as_u64().and_then(|it| it.try_into().ok()).map(Self::Dscp).ok_or_else(|| {
                    de::Error::custom(format!(
                        "{other} is neither a name nor a DSCP from 0 to {MOST_DSCP}"
                    ))
                })
            }
        }
    }
}

impl Display for ClassName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(out, "called `{name}`"),
            Self::Dscp(code) => write!(out, "with DSCP {code}"),
        }
    }
}

/// A class whose settings have been checked. Sizes are in flits.
#[derive(Clone, Debug)]
pub(crate) struct Service {
    pub(crate) name: String,
    dscp: Vec<u8>,
    priority: u8,
    pub(crate) minimum: f64,
    maximum: f64,
    pub(crate) is_ordered: bool,
    pub(crate) is_lossy: bool,
    pub(crate) bias: Option<u32>,
    pub(crate) buffer: Option<u32>,
}

impl Service {
    fn new(name: &str, config: &ClassConfig, units: &Units) -> Result<Self, ConfigError> {
        let share = |key, share: f64, least: f64| match share {
            _ if (least..=1.0).contains(&share) => Ok(share),
            _ => Err(ConfigError::new(
                key,
                format!("{share} is {} of a link", percent(share)),
                format!("use a fraction from {least} to 1, such as 0.8 for 80%"),
            )),
        };
        let minimum = share("min_bandwidth", config.min_bandwidth, 0.0)?;
        let maximum = share("max_bandwidth", config.max_bandwidth, LEAST_SHARE)?;
        if minimum > maximum {
            let [minimum, maximum] = [minimum, maximum].map(percent);
            let problem = format!("the minimum is above the maximum: {minimum} > {maximum}");
            return Err(ConfigError::new(
                "min_bandwidth",
                problem,
                "lower it, or raise max_bandwidth",
            ));
        }
        let codes = config.dscp.iter().flat_map(|codes| &codes.0);
        let flits = |key, size: &Option<Size>| size.as_ref().map(|it| units.at_least(key, it, 0));
        Ok(Self {
            name: name.into(),
            dscp: codes.map(|&it| in_range("dscp", it, 0, MOST_DSCP)).collect::<Result<_, _>>()?,
            priority: config.priority,
            minimum: if minimum < LEAST_SHARE { 0.0 } else { minimum },
            maximum,
            is_ordered: config.ordered,
            is_lossy: config.lossy,
            bias: flits("bias", &config.bias).transpose()?,
            buffer: flits("buffer", &config.buffer).transpose()?,
        })
    }
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}

/// The classes of a network. One whose config lists none has none.
#[derive(Clone, Debug, Default)]
pub struct TrafficClasses(Vec<Service>);

impl TrafficClasses {
    /// Errors are placed within the table of classes.
    pub(crate) fn new(
        configs: &BTreeMap<String, ClassConfig>,
        units: &Units,
    ) -> Result<Self, ConfigError> {
        if configs.is_empty() {
            return Ok(Self::default());
        }
        let unlisted = ClassConfig::default();
        let others = configs.iter().filter(|it| it.0 != DEFAULT).map(|it| (it.0.as_str(), it.1));
        let all = [(DEFAULT, configs.get(DEFAULT).unwrap_or(&unlisted))].into_iter().chain(others);
        let service =
            |(name, config)| Service::new(name, config, units).map_err(|e| e.within(name));
        let classes = Self(all.map(service).collect::<Result<_, _>>()?);
        classes.check()?;
        Ok(classes)
    }

    fn check(&self) -> Result<(), ConfigError> {
        if self.0.len() > MAX_CLASSES {
            let problem = format!("with `{DEFAULT}` there are {} classes", self.0.len());
            return Err(ConfigError::new("", problem, format!("use at most {MAX_CLASSES}")));
        }
        let sum: f64 = self.0.iter().map(|class| class.minimum).sum();
        if sum > 1.0 + 1e-9 {
            let assured = self.0.iter().filter(|class| class.minimum > 0.0);
            let terms: Vec<_> =
                assured.map(|it| format!("{} ({})", percent(it.minimum), it.name)).collect();
            let problem =
                format!("the minimums exceed a link: {} = {}", terms.join(" + "), percent(sum));
            return Err(ConfigError::new("", problem, "lower them to 100% in all, or less"));
        }
        let mut owners = BTreeMap::new();
        for (code, class) in self.0.iter().flat_map(|it| it.dscp.iter().map(move |code| (code, it)))
        {
            if let Some(other) = owners.insert(code, &class.name).filter(|it| **it != class.name) {
                let (key, problem) =
                    (format!("{}.dscp", class.name), format!("{code} is `{other}`'s too"));
                return Err(ConfigError::new(key, problem, "give each code point one class"));
            }
        }
        Ok(())
    }

    /// The class with this name or code point.
    pub fn find(&self, wanted: &ClassName) -> Result<TrafficClass, ConfigError> {
        let found = match wanted {
            ClassName::Name(name) if name == DEFAULT => Some(0),
            ClassName::Name(name) => self.0.iter().position(|class| class.name == *name),
            ClassName::Dscp(code) => self.0.iter().position(|class| class.dscp.contains(code)),
        };
        found.map(|index| TrafficClass(index as u8)).ok_or_else(|| {
            let codes = || self.0.iter().flat_map(|class| &class.dscp).map(u8::to_string);
            let fix = match wanted {
                _ if self.is_empty() => "list the classes under [network.traffic_classes]".into(),
                ClassName::Name(name) => suggest(name, self.0.iter().map(|class| &class.name)),
                ClassName::Dscp(_) if codes().next().is_none() => "give a class that `dscp`".into(),
                ClassName::Dscp(_) => suggest("", codes()),
            };
            ConfigError::new("", format!("there is no traffic class {wanted}"), fix)
        })
    }

    /// Whether there is none, and all traffic is treated alike.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// By number.
    #[inline(always)]
    pub(crate) fn all(&self) -> &[Service] {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn get(&self, class: TrafficClass) -> Option<&Service> {
        self.0.get(class.index())
    }

    /// By number. Without classes, all traffic counts as of the default one.
    pub(crate) fn names(&self) -> Vec<&str> {
        let others = self.0.iter().skip(1).map(|class| class.name.as_str());
        [DEFAULT].into_iter().chain(others).collect()
    }

    /// How many sets of VCs a link needs.
    pub(crate) fn count(&self) -> u32 {
        self.0.len().max(1) as u32
    }
}
