//! The network inside another simulator.

use flitwise::{Delivery, Monitor, Simulation, Status};
use serde_json::json;

use crate::networks::Draw;
use crate::programs::{latency, star};
use crate::{plan, with};

#[test]
fn messages_can_answer_deliveries_after_any_pause() {
    let (plan, monitor) = (plan(&star(2, json!("external"))), Monitor::default());
    let mut network = Simulation::new(&plan, &monitor).unwrap();
    for (number, start) in (0..).zip([0.0, 1e3, 1e9]) {
        assert_eq!(network.advance(start), Ok(None));
        assert_eq!(network.send(0, 1, 1, None), Ok(number));
        network.advance(start + latency()).unwrap();
        assert_eq!(network.deliveries(), []);
        network.advance(start + latency() + 1.0).unwrap();
        let arrived_ns = start + latency();
        assert_eq!(
            network.deliveries(),
            [Delivery { number, source: 0, destination: 1, bytes: 1, sent_ns: start, arrived_ns }]
        );
    }
    assert_eq!(network.send(0, 1, 1, Some(5.0)).unwrap_err().key, "time_ns");
    assert_eq!(network.send(0, 2, 1, None).unwrap_err().key, "destination");
    assert_eq!(network.advance(f64::INFINITY), Ok(Some(Status::Completed)));
    assert_eq!(network.summary().jobs["main"].messages, 3);
    assert!(network.send(0, 1, 1, None).is_err());
}

#[test]
fn deliveries_depend_neither_on_threads_nor_on_how_early_a_message_is_announced() {
    for seed in 0..8 {
        let mut draw = Draw::new(seed);
        let config =
            with(&draw.busy_config(), json!({ "jobs.mine": "external", "jobs.main.load": 0.05 }));
        let last = plan(&config).findings().endpoints - 1;
        let messages: Vec<_> = (0..20)
            .map(|nth| (f64::from(nth) * 160.0, draw.number(0, last), draw.number(0, last)))
            .collect();
        let deliveries = |threads: u32, just_in_time: bool| {
            let (plan, monitor) =
                (plan(&with(&config, json!({ "run.threads": threads }))), Monitor::default());
            let mut network = Simulation::new(&plan, &monitor).unwrap();
            for &(time, source, destination) in &messages {
                network.advance(if just_in_time { time - 20.0 } else { 0.0 }).unwrap();
                network.send(source, destination, 300, Some(time)).unwrap();
            }
            network.advance(f64::INFINITY).unwrap();
            network.deliveries()
        };
        assert_eq!(deliveries(1, false).len(), 20);
        assert_eq!(deliveries(1, false), deliveries(3, true), "{config}");
    }
}
