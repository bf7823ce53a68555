//! The stash's partitions, and the options of its hardware.

use serde_json::{Value, json};

use crate::stashing::{one_switch, paper};
use crate::{assert_near, assert_refused, main_job, plan, with};

fn with_stash(config: &Value, stash: Value) -> Value {
    with(config, json!({ "network.switch.stash": stash }))
}

fn pool_bytes(stash: Value) -> u64 {
    plan(&with_stash(&paper(), stash)).findings().stash_bytes_per_switch
}

#[test]
fn an_automatic_share_leaves_a_round_trip_and_a_packet_for_each_vc() {
    // Round trips of 16, 86 and 1,006 flits with the switch's own delay, and 2, 6 and 2 VCs.
    let lent = 5 * (1000 - 16 - 48) + 10 * (1000 - 86 - 144);
    assert_eq!(pool_bytes(json!({ "share": "auto" })), 2 * lent * 10);
    assert!(plan(&with_stash(&paper(), json!({ "share": "auto" }))).findings().warnings.is_empty());
}

#[test]
fn a_share_that_leaves_less_than_a_round_trip_is_warned_of() {
    let warnings =
        plan(&with_stash(&paper(), json!({ "share": { "global": 0.5 } }))).findings().warnings;
    assert!(
        matches!(&warnings[..], [only] if only.contains("global ports 500 flits")),
        "{warnings:?}"
    );
}

#[test]
fn a_paged_heap_gives_up_room_for_its_lists_and_rounds_packets_up() {
    // A page of 160 bits has a link of 10 bits and a count of one.
    let pages = |flits: u64| flits * 80 / 171;
    assert_eq!(pool_bytes(json!({ "page": "2 flits" })), 20 * (5 * pages(1750) + 10 * pages(1500)));

    // Of 52 usable flits, a port has 48 in pages of 8 or of 16: two packets, or one.
    let accepted = |page: &str| {
        let stash = json!({ "usable": 0.031, "side_band_latency": "500 ns", "page": page });
        main_job(&with(&with_stash(&one_switch(), stash), json!({ "run.measure": "50 us" })))
            .accepted
    };
    assert_near(accepted("8 flits"), 48.0 / 1024.0, 0.001);
    assert_near(accepted("16 flits"), 24.0 / 1024.0, 0.001);
}

#[test]
fn the_side_bands_bandwidth_limits_the_packet_rate() {
    // Two messages for each packet, shared by 20 endpoints.
    let config =
        with_stash(&one_switch(), json!({ "side_band_interval": "2 cycles", "usable": 0.1 }));
    assert_near(main_job(&config).accepted, 24.0 / (2.0 * 2.0 * 20.0), 0.003);
}

/// The throughput of streams at full rate through a switch without speedup, while the stashes at
/// their ports absorb a hotspot.
fn beside_retrieval(stash: Value) -> f64 {
    let overrides = json!({
        "network.switch": { "speedup": 1, "rows": 20, "columns": 20, "stash": { "use": "congestion" } },
        "network.endpoint.acks": false,
        "jobs.hot": { "kind": "synthetic", "load": 1.0, "pattern": "incast", "placement": { "ranks": 4 } },
        "jobs.main": { "load": 1.0, "pattern": { "kind": "incast", "senders": 1 }, "placement": { "avoid": "hot" } },
        "run": { "warmup": "20 us", "measure": "60 us" },
    });
    let saturated = json!({ "jobs.main.message": "1 packet", "jobs.main.arrivals": "periodic" });
    main_job(&with_stash(&with(&with(&one_switch(), overrides), saturated), stash))
        .accepted
        .unwrap()
}

#[test]
fn a_second_row_bus_spares_an_input_the_retrievals_and_banks_cost_a_little() {
    let shared = beside_retrieval(json!({}));
    let own = beside_retrieval(json!({ "retrieval_bus": true }));
    let banked = beside_retrieval(json!({ "retrieval_bus": true, "memory": "banked" }));
    assert!(shared < banked && banked < own, "{shared} {banked} {own}");
}

#[test]
fn banks_take_partitions_of_whole_pairs_of_flits() {
    assert_eq!(pool_bytes(json!({ "memory": "banked" })), 10 * (5 * 2 * 874 + 10 * 2 * 750));
}

#[test]
fn a_stash_that_could_not_work_is_refused() {
    for (stash, key) in [
        (json!({ "share": 0.98 }), "network.switch.stash.share"),
        (json!({ "share": "half" }), "network.switch.stash.share"),
        (json!({ "usable": 0.01 }), "network.switch.stash.usable"),
        (json!({ "page": "4000 flits" }), "network.switch.stash.page"),
        (json!({ "page": "3 flits", "memory": "banked" }), "network.switch.stash.page"),
    ] {
        assert_refused(&with_stash(&one_switch(), stash), key);
    }
}
