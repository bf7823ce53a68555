# Generated from the Rust structs by scripts/generate_config.py. Do not edit.
# ruff: noqa: RUF002
"""Typed configs, for completion and type checks. They serve wherever a dict does.

A setting that is left as None is not set: it keeps its default, or the value that it overrides.
Values are checked when the config is loaded.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, TypeAlias

from flitwise._table import Table, ref

__all__ = [
    "Allocator",
    "Arrivals",
    "Bernoulli",
    "ByPhase",
    "Config",
    "Congestion",
    "DeadlockRecovery",
    "DimensionOrder",
    "Dragonfly",
    "Ecn",
    "Endpoint",
    "Errors",
    "FixedOrder",
    "Hotspot",
    "Incast",
    "InputQueued",
    "Islip",
    "Job",
    "Length",
    "Lhrp",
    "Linear",
    "Links",
    "Matrix",
    "Mesh",
    "Minimal",
    "Network",
    "NextGroup",
    "Node",
    "NoneProtocol",
    "NoneStashUse",
    "OnOff",
    "Par",
    "Pattern",
    "Periodic",
    "Placement",
    "Protocol",
    "Random",
    "Rate",
    "Retransmission",
    "RetransmissionStashUse",
    "Routing",
    "Run",
    "SeparableInputFirst",
    "SeparableOutputFirst",
    "Size",
    "Srp",
    "Stash",
    "StashUse",
    "Switch",
    "Synthetic",
    "Tiled",
    "Time",
    "Topology",
    "Torus",
    "Trace",
    "Ugal",
    "Uniform",
    "Valiant",
    "VcPolicy",
    "ref",
]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Links(Table):
    """Rates and latencies.

    Attributes:
        rate: The rate in each direction. By default one flit per nanosecond.
        latency: The one-way latency. By default one cycle, if no link has a latency or length.
        length: The cable's length, in place of a latency, at 5 ns per metre.
        flow_control: How a receiver holds back its sender. Default: "credit".
        retry: Whether a link itself sends again what it has damaged or lost. By default only
            endpoint links do, and only if the stash retransmits, which cannot cover them.
    """

    rate: Rate | Mapping[str, Rate] | None = None
    latency: Time | Mapping[str, Time] | None = None
    length: Length | Mapping[str, Length] | None = None
    flow_control: Literal["credit"] | None = None
    retry: bool | Mapping[str, bool] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Endpoint(Table):
    """The NICs.

    Attributes:
        acks: Whether each packet is answered by a one-flit acknowledgement. Default: False.
        congestion_control: The protocol that throttles sources. Default: "none".
        send_queues: How waiting messages are queued. Default: "per_destination".
        retransmit: Whether it keeps each packet until it is acknowledged, and sends it again if
            need be. Default: False.
        reorder_buffer: Its room for packets of ordered jobs that come before their turn. What does
            not fit is dropped, and must be sent again. By default there is no limit.
    """

    acks: bool | None = None
    congestion_control: Protocol | None = None
    send_queues: Literal["per_destination", "single"] | None = None
    retransmit: bool | None = None
    reorder_buffer: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Node(Table):
    """The hosts that own the NICs.

    Attributes:
        endpoints: NICs in each node, which takes that many consecutive endpoints. Default: 1.
    """

    endpoints: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Errors(Table):
    """Packets that links and switches damage or lose.

    Attributes:
        link_corruption: That a link damages it. Its destination notices, and answers with a
            negative acknowledgement.
        link_loss: That it vanishes on a link, which only a time-out reveals.
        switch_corruption: That a switch damages it. Default: 0.0.
        switch_loss: That it vanishes in a switch. Default: 0.0.
        seed: A seed for errors alone, in place of the config's.
    """

    link_corruption: float | Mapping[str, float] | None = None
    link_loss: float | Mapping[str, float] | None = None
    switch_corruption: float | None = None
    switch_loss: float | None = None
    seed: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Retransmission(Table):
    """When packets are sent again.

    Attributes:
        timeout: How long an acknowledgement is awaited. For one packet it doubles with each time-
            out, up to eightfold. By default four times the slowest recent round trip; or for ever,
            if no error gets past the links' retries.
        retry_limit: How often in a row a harmed packet is sent again, from end to end or on one
            link. Beyond that the run ends as `stuck`. Default: 100.
    """

    timeout: Time | None = None
    retry_limit: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Network(Table):
    """The hardware.

    Attributes:
        topology: Switches, endpoints and the links between them.
        routing: How packets choose their path. By default, the topology's minimal routing.
        vc_policy: Which VCs each hop may use. Default: "fixed_order".
        vcs: VCs on each link. By default, the fewest that the routing needs.
        switching: How many flits pass a resource under one grant. Default: "train".
        credit_return: When a train's credits return. By default `last_flit` under `packet`
            switching, otherwise `first_flit`.
        flit: The size of a flit. Default: "32 B".
        max_packet: The largest packet. Longer messages are cut up. Default: "16 flits".
        links: Rates and latencies.
        switch: The inside of every switch. Default: "input_queued".
        endpoint: The NICs.
        node: The hosts that own the NICs.
        errors: Packets that links and switches damage or lose.
        retransmission: When packets are sent again.
        protocols: Further protocols, whose hooks run in this order. Default: [].
    """

    topology: Topology | None = None
    routing: Routing | None = None
    vc_policy: VcPolicy | None = None
    vcs: int | Mapping[str, int] | None = None
    switching: Literal["flit", "winner_take_all", "packet", "train"] | None = None
    credit_return: Literal["first_flit", "last_flit"] | None = None
    flit: Size | None = None
    max_packet: Size | None = None
    links: Links | None = None
    switch: Switch | None = None
    endpoint: Endpoint | None = None
    node: Node | None = None
    errors: Errors | None = None
    retransmission: Retransmission | None = None
    protocols: Sequence[Protocol] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Run(Table):
    """Durations and how to execute the run.

    Attributes:
        warmup: The time before measuring. By default, or as `"auto"`, until latency has settled: at
            least ten times a message's longest zero-load latency, and at least 2,000 cycles.
        measure: The time measured. By default twice the least automatic warm-up, and at least
            10,000 cycles, beyond the last job's start; or, if all synthetic jobs stop, until then.
        precision: Measures on until the 95% intervals of accepted load and mean packet latency are
            within this fraction of their values, such as 0.01.
        limit: The time beyond which the run is not prolonged for a warm-up, a precision or the
            verdict on saturation. By default each has a generous limit of its own.
        records: Whether to keep a record of every measured packet. Default: False.
        paths: Whether to keep those records, and one for every switch that such a packet passes.
            Default: False.
        threads: Threads to use; results do not depend on it. By default, as many as are likely to
            help.
        reference: Runs every stage in every cycle, on one thread: slow, and a check on the fast
            path. Default: False.
    """

    warmup: Time | None = None
    measure: Time | None = None
    precision: float | None = None
    limit: Time | None = None
    records: bool | None = None
    paths: bool | None = None
    threads: int | None = None
    reference: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Config(Table):
    """One simulation: a network, the jobs on it, and how long to run them.

    Attributes:
        seed: The root of all random numbers. Default: 1.
        network: The hardware.
        jobs: The jobs, by name. They run side by side.
        run: Durations and how to execute the run.
        include: Configs to build on: paths, or examples' names.
        variants: Named sets of overrides.
    """

    seed: int | None = None
    network: Network | None = None
    jobs: Mapping[str, Job] | None = None
    run: Run | None = None
    include: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None
    variants: Mapping[str, Mapping[str, Any]] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Islip(Table):
    """Outputs grant and inputs accept, in round-robin order. Only the first round moves the
    arbiters, and speculative requests count as much as others.

    Attributes:
        iterations: Rounds of matching, each among the ports that the ones before left free.
            Default: 1.
    """

    kind = "islip"
    iterations: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SeparableInputFirst(Table):
    """Each input picks one of its requests, then each output picks one of the inputs that picked
    it.

    Attributes:
        iterations: Rounds of matching, each among the ports that the ones before left free.
            Default: 1.
    """

    kind = "separable_input_first"
    iterations: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SeparableOutputFirst(Table):
    """Each output picks one of its requests, then each input picks one of the outputs that picked
    it.

    Attributes:
        iterations: Rounds of matching, each among the ports that the ones before left free.
            Default: 1.
    """

    kind = "separable_output_first"
    iterations: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Bernoulli(Table):
    """A message in each cycle with the same probability."""

    kind = "bernoulli"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class OnOff(Table):
    """A source turns on and off at random, and while on sends fast enough to make up its load.

    Attributes:
        turn_on: The probability in each cycle that a source that is off turns on.
        turn_off: The probability in each cycle that a source that is on turns off.
    """

    kind = "on_off"
    turn_on: float
    turn_off: float


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Periodic(Table):
    """Messages at equal intervals, from a random time in the first. At load 1 there is no gap."""

    kind = "periodic"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Matrix(Table):
    """Each rank sends one message to each of its peers, all at the start.

    Attributes:
        path: A square table of bytes, in which rows send to columns.
        scale: What each entry is multiplied by before it is rounded up. Default: 1.0.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
    """

    kind = "matrix"
    path: str | PathLike[str]
    scale: float | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    ordered: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Synthetic(Table):
    """Every NIC sends messages of one size, by a pattern and an arrival process, until the job
    stops or the run ends.

    Attributes:
        pattern: Where messages go. Default: "uniform".
        load: What each NIC offers: a fraction of its link's rate, or a rate such as `"32 Gb/s"`.
        message: The size of each message. Default: "1 packet".
        arrivals: When messages are made. Default: "bernoulli".
        stop: When it makes no more messages, from the beginning of the run. Those that wait are
            still sent.
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
    """

    kind = "synthetic"
    pattern: Pattern | None = None
    load: float | Rate
    message: Size | None = None
    arrivals: Arrivals | None = None
    stop: Time | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    ordered: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Trace(Table):
    """Replays the messages of a file, and ends when all have arrived.

    Attributes:
        path: A message list: a `.csv` or `.tsv` with the columns `time_ns, source, destination,
            bytes`.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
    """

    kind = "trace"
    path: str | PathLike[str]
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    ordered: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Hotspot(Table):
    """A share of the messages goes to a few ranks, and the rest is uniform.

    Attributes:
        targets: The ranks that are favoured, all equally. They send uniform traffic, or none if
            `share` is 1.
        share: The part of each other rank's messages that is aimed at the targets. They also get
            their part of the uniform rest. Default: 1.0.
    """

    kind = "hotspot"
    targets: int | Sequence[int]
    share: float | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Incast(Table):
    """Ranks form consecutive sets, in each of which all send to the first. That one only receives.

    Attributes:
        senders: The senders in each set; the last set may have fewer. By default all send to rank
            0.
    """

    kind = "incast"
    senders: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class NextGroup(Table):
    """Each rank sends to random ranks of the next group, and the last group to the first."""

    kind = "next_group"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Uniform(Table):
    """Every other rank is equally likely.

    Attributes:
        include_self: Whether a rank also sends to itself, through its switch. Default: False.
    """

    kind = "uniform"
    include_self: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Linear(Table):
    """Nodes in rising order, at equal steps.

    Attributes:
        first: The node of rank 0. Avoided nodes are not counted. Default: 0.
        stride: The step from one rank's node to the next. Avoided nodes are not counted. Default:
            1.
        ranks: How many nodes to take. By default all that the rule offers.
        avoid: Jobs whose nodes are left out before the rule is applied.
    """

    kind = "linear"
    first: int | None = None
    stride: int | None = None
    ranks: int | None = None
    avoid: str | Sequence[str] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Random(Table):
    """Nodes drawn at random, in random order.

    Attributes:
        seed: A seed for this placement alone, in place of the config's.
        ranks: How many nodes to take. By default all that the rule offers.
        avoid: Jobs whose nodes are left out before the rule is applied.
    """

    kind = "random"
    seed: int | None = None
    ranks: int | None = None
    avoid: str | Sequence[str] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Ecn(Table):
    """Congested switch inputs mark packets, acknowledgements bring the marks back, and each mark
    shrinks the source's window for that destination.

    Attributes:
        threshold: An input is congested while it holds more than this part of its buffer, not
            counting what it has lent to a stash. Default: 0.5.
        window: The most that a source may have unacknowledged for one destination. By default what
            its link sends in two idle round trips to the farthest endpoint.
        decrease: What each marked acknowledgement multiplies the window by. A packet always fits.
            Default: 0.8.
        increase: What the window regains in each `interval`. Default: "1 flit".
        interval: The time between increases. Default: "30 cycles".
    """

    kind = "ecn"
    threshold: float | None = None
    window: Size | None = None
    decrease: float | None = None
    increase: Size | None = None
    interval: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class NoneProtocol(Table):
    """No protocol: sources send whenever their link has credits."""

    kind = "none"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class DimensionOrder(Table):
    """Corrects one coordinate after the other, lowest dimension first. On a torus it takes the
    shorter way round, and tosses a coin if both are equal.

    Attributes:
        datelines: On a torus, whether packets that cross a ring's dateline have VCs of their own,
            as by default. Without that it can deadlock.
    """

    kind = "dimension_order"
    datelines: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Minimal(Table):
    """On a dragonfly: at most a local, a global and a local hop."""

    kind = "minimal"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Par(Table):
    """On a dragonfly (PAR6/2): the first two switches may each divert a packet through another
    group, and each later group may add one local detour.

    Attributes:
        threshold: Detour if the minimal port's queue exceeds twice the detour's by more than this.
            The default depends on the switch.
    """

    kind = "par"
    threshold: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Ugal(Table):
    """On a dragonfly: the first switch chooses between the minimal path and one of Valiant's.

    Attributes:
        threshold: Detour if the minimal port's queue exceeds twice the detour's by more than this.
            The default depends on the switch.
    """

    kind = "ugal"
    threshold: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Valiant(Table):
    """On a dragonfly: minimally to a random switch, then minimally to the destination. That switch
    is outside the source's group, unless the destination is inside it.
    """

    kind = "valiant"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Congestion(Table):
    """A congested input diverts blocked packets for the switch's endpoints into the stash, from
    which they go on in order, so that the packets behind them need not wait.

    Attributes:
        threshold: An input is congested while it holds more than this part of the buffer that it
            has not lent. By default the threshold of ECN, or without that 0.5.
        bystanders: Whether any packet that finds its row buffer full is diverted, to wait in the
            stash behind those that cause the congestion. By default only those are, and they leave
            the buffer's last place to packets for other outputs. Default: False.
    """

    kind = "congestion"
    threshold: float | None = None
    bystanders: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class DeadlockRecovery(Table):
    """A packet that has been blocked for long is moved into the stash, which makes room in its
    cycle of buffers. The switch takes no new data until that packet has gone on. A full pool
    defeats it.

    Attributes:
        after: How long a packet from another switch must be blocked. By default the idle round trip
            to the farthest endpoint.
    """

    kind = "deadlock_recovery"
    after: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Lhrp(Table):
    """Last-hop reservation: the last switch drops what its endpoint cannot take, and names a time
    at which the first switch sends it again from its stash. It includes `retransmission`.

    Attributes:
        threshold: A packet is dropped on its first try if more than this waits for its endpoint.
            Default: "8 packets".
        overhead: The time that is reserved for a packet, as a multiple of what it needs. Default:
            1.03.
    """

    kind = "lhrp"
    threshold: Size | None = None
    overhead: float | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class NoneStashUse(Table):
    """There is no stash, and ports keep their whole buffers."""

    kind = "none"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RetransmissionStashUse(Table):
    """The first switch keeps a copy of each packet until it is acknowledged, and sends it again on
    a negative acknowledgement or a time-out.
    """

    kind = "retransmission"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Srp(Table):
    """Speculative reservation: each chunk of a message asks its destination for a time, and
    meanwhile sets off on VCs of low priority. What is dropped or left waits in the first switch's
    stash for that time. It includes `retransmission`.

    Attributes:
        expiry: A speculative packet is dropped when it has spent this long in switches. Default:
            "600 cycles".
        bypass: Shorter messages make no reservation. Default: "128 flits".
        chunk: The most that one reservation covers, rounded down to whole packets; at least one.
            Default: "256 flits".
        overhead: The time that is reserved for a chunk, as a multiple of what it needs. Default:
            1.03.
    """

    kind = "srp"
    expiry: Time | None = None
    bypass: Size | None = None
    chunk: Size | None = None
    overhead: float | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class InputQueued(Table):
    """A router with a FIFO for each input VC, a VC allocator and a crossbar, as in BookSim.
    Settings that end in `_cycles` count cycles of its own clock.

    Attributes:
        input_buffer: The buffer of each port, divided evenly between its VCs. By default each VC
            gets its link's credit round trip and two packets.
        speedup: How much faster its clock is than the fastest link's. Default: 1.0.
        input_speedup: Crossbar inputs for each port; VCs are dealt out to them. Default: 1.
        output_speedup: Crossbar outputs for each port; input ports are dealt out to them. Default:
            1.
        routing_cycles: The time to route a packet. Zero stands for lookahead routing. Default: 1.
        vc_allocation_cycles: The time to allocate an output VC. Default: 1.
        switch_allocation_cycles: The time to allocate the crossbar. Default: 1.
        crossbar_cycles: The time to cross the crossbar. Default: 1.
        credit_delay: The time to act on a credit that has arrived. Default: "0 cycles".
        wait_for_tail_credit: Whether an output VC is reused only once the next buffer has emptied.
            Default: False.
        speculative: Whether a head asks for the crossbar while it asks for a VC. Default: False.
        vc_allocator: Matches input VCs to output VCs. Default: "islip".
        switch_allocator: Matches crossbar inputs to crossbar outputs. Default: "islip".
    """

    kind = "input_queued"
    input_buffer: Size | Mapping[str, Size] | None = None
    speedup: float | None = None
    input_speedup: int | None = None
    output_speedup: int | None = None
    routing_cycles: int | None = None
    vc_allocation_cycles: int | None = None
    switch_allocation_cycles: int | None = None
    crossbar_cycles: int | None = None
    credit_delay: Time | None = None
    wait_for_tail_credit: bool | None = None
    speculative: bool | None = None
    vc_allocator: Allocator | None = None
    switch_allocator: Allocator | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Stash(Table):
    """The stash, if there is one.

    Attributes:
        use: What it is for: one use or a list.
        share: The part of each port's input and output buffer that goes to the pool; none for a
            kind of link that is not named. `"auto"` lends all but the link's round trip and a
            packet for each VC. Default: "auto".
        usable: The part of the pool that may be used. Default: 1.0.
        retrieval_bus: Whether retrieved packets have a row bus of their own at each port. Default:
            False.
        memory: How a port's memory serves its normal use and the stash at once. Default:
            "four_ported".
        page: The page of the heap. A packet then takes whole pages, and the heap's lists take their
            room from the pool. By default neither costs anything.
        side_band_latency: The time that a location, retrieve or delete message takes. Default: "5
            cycles".
        side_band_interval: The least time between two such messages in one switch. By default there
            is no limit.
    """

    use: StashUse | Sequence[StashUse]
    share: float | Literal["auto"] | Mapping[str, float | Literal["auto"]] | None = None
    usable: float | None = None
    retrieval_bus: bool | None = None
    memory: Literal["four_ported", "double_speed", "banked"] | None = None
    page: Size | None = None
    side_band_latency: Time | None = None
    side_band_interval: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Tiled(Table):
    """A grid of small crossbars, fed by row buses and emptied through column multiplexers, with
    shared input and output buffers on every port; optionally with a stash.

    Attributes:
        rows: Rows of tiles, a divisor of the radix. By default the one nearest below its square
            root.
        columns: Columns of tiles, likewise.
        speedup: How much faster its core's clock is than the fastest link's. Default: 1.0.
        routing_cycles: Core cycles from a flit's arrival until it can ask for the row bus. Default:
            1.
        input_buffer: Each port's input buffer, which its VCs share. By default the longest link's
            round trip, and two packets for each VC.
        output_buffer: Each port's output buffer, which holds a flit until the link has acknowledged
            it. The default is that of the input buffer.
        row_buffer: Each VC's buffer at a tile's input. Default: "4 packets".
        column_buffer: Each VC's buffer at the end of a column channel. Default: "4 packets".
        reserved: The part of a port's buffer that each VC has to itself. By default half a packet,
            if that leaves half of the buffer shared. With less than a flit, or a packet under
            `packet` switching, the network can deadlock.
        sharing: Who may use the rest of a port's buffer. Default: "headroom".
        stash: The stash, if there is one.
    """

    kind = "tiled"
    rows: int | None = None
    columns: int | None = None
    speedup: float | None = None
    routing_cycles: int | None = None
    input_buffer: Size | Mapping[str, Size] | None = None
    output_buffer: Size | Mapping[str, Size] | None = None
    row_buffer: Size | None = None
    column_buffer: Size | None = None
    reserved: Size | None = None
    sharing: Literal["headroom", "plain"] | None = None
    stash: Stash | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Dragonfly(Table):
    """Fully connected groups of switches, with every pair of groups joined by global links.

    Attributes:
        endpoints_per_switch: Endpoints on each switch (p).
        switches_per_group: Switches in each group (a).
        global_links_per_switch: Global ports on each switch (h).
        groups: Groups. By default as many as `endpoints` needs, or else the most, a × h + 1.
        links_per_group_pair: Parallel global links between two groups. By default as many as the
            ports allow.
        endpoints: Endpoints in all, if the last switches are not full.
    """

    kind = "dragonfly"
    endpoints_per_switch: int
    switches_per_group: int
    global_links_per_switch: int
    groups: int | None = None
    links_per_group_pair: int | None = None
    endpoints: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Mesh(Table):
    """A grid of switches, each with one endpoint and a link to each neighbour.

    Attributes:
        shape: Switches along each dimension, such as `[8, 8]`. The first varies fastest in their
            numbers.
    """

    kind = "mesh"
    shape: Sequence[int]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Torus(Table):
    """A mesh whose every row is closed into a ring.

    Attributes:
        shape: Switches along each dimension, such as `[8, 8]`. The first varies fastest in their
            numbers.
    """

    kind = "torus"
    shape: Sequence[int]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class ByPhase(Table):
    """A packet keeps its class of VCs on every link, the last included, until its path enters a new
    phase: on a dragonfly, with a global hop. BookSim's dragonfly does this.
    """

    kind = "by_phase"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class FixedOrder(Table):
    """Each step of the routing's longest path has VCs of its own on its kind of link. Spare VCs are
    divided between the steps, and the hop to an endpoint may use any.
    """

    kind = "fixed_order"


Size: TypeAlias = str
Rate: TypeAlias = str
Time: TypeAlias = str
Length: TypeAlias = str
Allocator: TypeAlias = (
    Islip
    | SeparableInputFirst
    | SeparableOutputFirst
    | Literal["islip", "separable_input_first", "separable_output_first"]
)
Arrivals: TypeAlias = Bernoulli | OnOff | Periodic | Literal["bernoulli", "periodic"]
Job: TypeAlias = Matrix | Synthetic | Trace
Pattern: TypeAlias = (
    Hotspot | Incast | NextGroup | Uniform | Literal["incast", "next_group", "uniform"]
)
Placement: TypeAlias = Linear | Random | Literal["linear", "random"]
Protocol: TypeAlias = Ecn | NoneProtocol | Literal["ecn", "none"]
Routing: TypeAlias = (
    DimensionOrder
    | Minimal
    | Par
    | Ugal
    | Valiant
    | Literal["dimension_order", "minimal", "par", "ugal", "valiant"]
)
StashUse: TypeAlias = (
    Congestion
    | DeadlockRecovery
    | Lhrp
    | NoneStashUse
    | RetransmissionStashUse
    | Srp
    | Literal["congestion", "deadlock_recovery", "lhrp", "none", "retransmission", "srp"]
)
Switch: TypeAlias = InputQueued | Tiled | Literal["input_queued", "tiled"]
Topology: TypeAlias = Dragonfly | Mesh | Torus
VcPolicy: TypeAlias = ByPhase | FixedOrder | Literal["by_phase", "fixed_order"]
