//! A job for each traffic class.

use flitwise::ConfigError;
use serde_json::{Map, Value, json};

use super::topology::Topology;
use super::{Settings, arrivals, flits, pattern, router, sampling};

/// The most values in all jobs, each of which repeats the lists that classes share.
const MAX_VALUES: usize = 1 << 20;
const MAX_FLITS: u32 = 1 << 20;

/// The jobs, and what they ask of the network.
pub struct Traffic {
    pub jobs: Map<String, Value>,
    pub has_replies: bool,
    pub longest_packet: u32,
}

/// The packets of one class.
struct Packets {
    sizes: Vec<u32>,
    weights: Vec<f64>,
    /// One for each size, or none.
    replies: Vec<u32>,
}

impl Traffic {
    pub fn read(
        classes: &[Settings],
        topology: &Topology,
        seed: u64,
        warnings: &mut Vec<String>,
    ) -> Result<Self, ConfigError> {
        let (settings, count, mut values) = (&classes[0], classes.len(), 0);
        let priorities = classes.iter().map(|class| class.number("class_priority"));
        let priorities = priorities.collect::<Result<Vec<_>, _>>()?;
        let is_batch = sampling::sim_type(settings)? == "batch";
        let mut traffic = Self { jobs: Map::new(), has_replies: false, longest_packet: 1 };
        for (index, class) in classes.iter().enumerate() {
            let packets = Packets::read(class, is_batch)?;
            let mut job = if is_batch {
                batch(class, &packets, index as u32, count as u32)?
            } else {
                endless(class, &packets, warnings)?
            };
            job["pattern"] = pattern::convert(class, topology, seed, warnings)?;
            job["placement"] = json!(topology.placement);
            job["message"] = packets.message();
            if !packets.replies.is_empty() {
                job["reply"] = sizes(&packets.replies);
                traffic.has_replies = true;
            }
            if router::priority(settings)? == "class" {
                job["priority"] =
                    priorities.iter().filter(|&&it| it < priorities[index]).count().into();
            }
            values += count_values(&job);
            if values > MAX_VALUES {
                let problem = format!("makes jobs that list more than {MAX_VALUES} values");
                return Err(settings.refuse("classes", problem, "use fewer, or shorter lists"));
            }
            let all_sizes = packets.sizes.iter().chain(&packets.replies).copied();
            traffic.longest_packet = all_sizes.fold(traffic.longest_packet, u32::max);
            traffic
                .jobs
                .insert(if count == 1 { "main".into() } else { format!("class{index}") }, job);
        }
        if count > 1 && traffic.longest_packet > 1 && !settings.flag("hold_switch_for_packet")? {
            warnings.push(
                "a source's classes take turns packet by packet, and in BookSim flit by flit: \
                 short packets wait longer here behind long ones"
                    .into(),
            );
        }
        if count > 1 && is_batch {
            warnings.push(
                "a source's classes share batch_size and max_outstanding_requests: evenly here, \
                 and in BookSim as they come to ask"
                    .into(),
            );
        }
        if traffic.has_replies && traffic.jobs.values().any(|job| job.get("reply").is_none()) {
            warnings.push(
                "a class without use_read_write may take any VC in BookSim, and here only those \
                 of requests"
                    .into(),
            );
        }
        Ok(traffic)
    }
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(table) => table.values().map(count_values).sum(),
        _ => 1,
    }
}

/// The `nth` class's part of a batch, since BookSim counts a source's packets of all `classes`.
/// Each may have at least one outstanding.
fn batch(
    settings: &Settings,
    packets: &Packets,
    nth: u32,
    classes: u32,
) -> Result<Value, ConfigError> {
    let share = |name, least| {
        let all = settings.whole(name, least..=u32::MAX)?;
        Ok::<_, ConfigError>(all.saturating_sub(nth).div_ceil(classes).max(1))
    };
    let is_capped = settings.number("max_outstanding_requests")? > 0.0;
    let cap = is_capped.then(|| share("max_outstanding_requests", 1));
    Ok(json!({
        "kind": "batch",
        "messages": share("batch_size", classes)?,
        "rounds": settings.whole("batch_count", 1..=u32::MAX)?,
        "outstanding": cap.transpose()?,
        "count_replies": !packets.replies.is_empty(),
    }))
}

fn endless(
    settings: &Settings,
    packets: &Packets,
    warnings: &mut Vec<String>,
) -> Result<Value, ConfigError> {
    let flits = packets.mean(&packets.sizes) + packets.mean(&packets.replies);
    let (kind, nominal_flits) = match packets.replies[..] {
        [] => ("synthetic", flits),
        // BookSim takes reads and writes as equally likely here, and rounds down.
        _ => (
            "request_reply",
            f64::from(packets.sizes.iter().chain(&packets.replies).sum::<u32>() / 2),
        ),
    };
    let (load, arrivals) = arrivals::convert(settings, [flits, nominal_flits], warnings)?;
    Ok(json!({ "kind": kind, "load": load, "arrivals": arrivals }))
}

impl Packets {
    fn read(settings: &Settings, is_batch: bool) -> Result<Self, ConfigError> {
        if settings.flag("use_read_write")? {
            let of = |names: [&str; 2]| -> Result<Vec<u32>, ConfigError> {
                names.into_iter().map(|name| settings.whole(name, 1..=MAX_FLITS)).collect()
            };
            // BookSim's batches pay no heed to `write_fraction`.
            let writes = if is_batch { 0.5 } else { settings.number("write_fraction")? };
            if !(0.0..=1.0).contains(&writes) {
                return Err(settings.refuse("write_fraction", "is out of range", "use 0 to 1"));
            }
            return Ok(Self {
                sizes: of(["read_request_size", "write_request_size"])?,
                weights: vec![1.0 - writes, writes],
                replies: of(["read_reply_size", "write_reply_size"])?,
            });
        }
        let sizes: Vec<u32> = settings.wholes("packet_size", settings.text("packet_size"))?;
        if sizes.iter().any(|size| !(1..=MAX_FLITS).contains(size)) {
            return Err(settings.refuse("packet_size", "is out of range", "use 1 flit or more"));
        }
        let rates: Vec<u32> =
            settings.wholes("packet_size_rate", settings.text("packet_size_rate"))?;
        let weights: Vec<_> =
            (0..sizes.len()).map(|nth| f64::from(rates[nth.min(rates.len() - 1)])).collect();
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(settings.refuse("packet_size_rate", "leaves no size", "use 1 or more"));
        }
        Ok(Self { sizes, weights, replies: Vec::new() })
    }

    fn mean(&self, sizes: &[u32]) -> f64 {
        let weighted =
            sizes.iter().zip(&self.weights).map(|(&size, weight)| f64::from(size) * weight);
        weighted.sum::<f64>() / self.weights.iter().sum::<f64>()
    }

    fn message(&self) -> Value {
        match self.sizes[..] {
            [size] => flits(size.into()).into(),
            _ => json!({ "sizes": sizes(&self.sizes), "weights": self.weights }),
        }
    }
}

fn sizes(counts: &[u32]) -> Value {
    counts.iter().map(|&count| flits(count.into())).collect()
}
