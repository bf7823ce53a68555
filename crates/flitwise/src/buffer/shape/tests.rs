use flitwise_engine::{Clock, Ticks};

use super::*;
use crate::ids::LinkKind;

/// For packets of 8 flits and 3 VCs. Without `reserved` flits the buffer is partitioned.
fn shapes(switching: &str) -> impl Fn(u32, Option<u32>) -> Result<BufferShape, ConfigError> {
    let (least, tick) = (if switching == "packet" { 8 } else { 1 }, Ticks(1));
    let link = LinkSpec {
        name: "local",
        kind: LinkKind(1),
        clock: Clock::new(tick),
        latency: tick,
        credit_latency: tick,
        round_trip: tick * 4,
        vcs: 3,
        entry_vcs: VcSet(0b10),
        speculative_vcs: VcSet::default(),
    };
    move |flits, reserved| match reserved {
        Some(reserved) => BufferShape::shared(flits, reserved, &link, least),
        None => BufferShape::partitioned(flits, &link, least),
    }
}

#[test]
fn a_buffer_is_accepted_from_the_size_at_which_each_vc_can_take_a_packet() {
    for (switching, least) in [("flit", 1), ("packet", 8)] {
        let shapes = shapes(switching);
        for reserved in (0..12).map(Some).chain([None]) {
            let own = reserved.unwrap_or(least);
            let smallest = 2 * own + own.max(least);
            for flits in 0..smallest {
                let fix = shapes(flits, reserved).unwrap_err().fix;
                assert_eq!(fix, format!("give it at least {smallest} flits"));
            }
            for flits in smallest..50 {
                let shape = shapes(flits, reserved).unwrap();
                let own = reserved.unwrap_or(flits / 3);
                let used = if reserved.is_some() { flits } else { 3 * own };
                assert_eq!((shape.vcs, shape.entry_vcs, shape.reserved), (3, VcSet(0b10), own));
                assert_eq!((shape.capacity(), shape.depth()), (used, used - 2 * own));
            }
        }
    }
}

#[test]
fn a_refusal_shows_the_sum() {
    let why = ", as `packet` switching needs room for a whole packet";
    for (switching, reserved, needs) in [
        ("flit", Some(6), "3 × 6 for its VCs".to_owned()),
        ("packet", None, format!("3 × 8 for its VCs{why}")),
        ("packet", Some(5), format!("3 × 5 for its VCs and 3 to share{why}")),
    ] {
        let problem = shapes(switching)(17, reserved).unwrap_err().problem;
        assert!(problem.ends_with(&format!("it holds 17 flits, and needs {needs}")), "{problem}");
    }
}

#[test]
fn headroom_takes_from_the_depth_but_not_from_the_capacity() {
    let shape = BufferShape { vcs: 3, reserved: 5, shared: 11, headroom: 4, ..Default::default() };
    assert_eq!((shape.depth(), shape.capacity()), (12, 26));
}
