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

from flitwise._config.typed import Table, ref

__all__ = [
    "Age",
    "Algorithms",
    "AllToAll",
    "Allocator",
    "Amg",
    "Amr",
    "AnyOrder",
    "Arbiter",
    "Arrivals",
    "Batch",
    "Bernoulli",
    "Bigfft",
    "Bisection",
    "BisectionStress",
    "BitComplement",
    "BitReverse",
    "BitRotate",
    "Booksim",
    "Butterfly",
    "ByGroup",
    "ByPhase",
    "ClientServer",
    "Collective",
    "Collectives",
    "CommonAncestor",
    "Config",
    "Congestion",
    "Custom",
    "CutThrough",
    "Dal",
    "Damq",
    "DeadlockRecovery",
    "DestinationTag",
    "DimensionOrder",
    "Dragonfly",
    "DragonflyPlus",
    "Ecn",
    "Endpoint",
    "Enhanced",
    "Errors",
    "Ethernet",
    "External",
    "Failures",
    "FatTree",
    "Fft",
    "File",
    "FillBoundary",
    "FixedOrder",
    "Flexvc",
    "Fpar",
    "Framing",
    "Gpcnet",
    "Graph",
    "Halo3D",
    "Hotspot",
    "Hpcg",
    "Hyperx",
    "IncastPattern",
    "IncastSkeleton",
    "InputOutputQueued",
    "InputQueued",
    "Interleaved",
    "Islip",
    "Job",
    "Lammps",
    "LeastCongested",
    "LeastRecentlyServed",
    "Length",
    "Lhrp",
    "Linear",
    "Links",
    "List",
    "Listed",
    "MatrixJob",
    "MatrixPattern",
    "Mesh",
    "Message",
    "Milc",
    "Minife",
    "Minimal",
    "MinimalAdaptive",
    "Multigrid",
    "Neighbor",
    "Network",
    "NextGroup",
    "Node",
    "NoneProtocol",
    "NoneStashUse",
    "Offset",
    "OnOff",
    "OtherGroup",
    "OutputQueued",
    "Overrides",
    "Paced",
    "Par",
    "ParkingLot",
    "Pattern",
    "Periodic",
    "PermuteDimensions",
    "Piggyback",
    "PingPong",
    "Placement",
    "PlanarAdaptive",
    "Priority",
    "Protocol",
    "Pulse",
    "PythonJob",
    "PythonPattern",
    "PythonRouting",
    "Quadrant",
    "RandomArbiter",
    "RandomMirror",
    "RandomNeighbor",
    "RandomPermutation",
    "RandomPlacement",
    "Rate",
    "Reply",
    "RequestReply",
    "Resnet",
    "Retransmission",
    "RetransmissionStashUse",
    "Roce",
    "Romm",
    "Rosetta",
    "RoundRobin",
    "Routing",
    "RowToColumn",
    "Run",
    "Sampling",
    "Scan",
    "Sensor",
    "SeparableInputFirst",
    "SeparableOutputFirst",
    "ShortestPath",
    "SingleSwitch",
    "Size",
    "Skeleton",
    "SkeletonJob",
    "SkippingDimensions",
    "SlimFly",
    "SlingshotProtocol",
    "SlingshotRouting",
    "Srp",
    "Stash",
    "StashUse",
    "Steady",
    "Stream",
    "SwapHalves",
    "Sweep3D",
    "Switch",
    "Synthetic",
    "TableRouting",
    "Tiled",
    "Time",
    "Topology",
    "Tornado",
    "Torus",
    "Trace",
    "TrafficClasses",
    "Training",
    "Transpose",
    "Ugal",
    "Uniform",
    "UpAcrossDown",
    "UpDown",
    "Valiant",
    "VcPolicy",
    "Warm",
    "Wavefront",
    "XyYx",
    "ref",
]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class TrafficClasses(Table):
    """A class of traffic. Shares are of each link, as fractions of its rate.

    Attributes:
        dscp: The code points, from 0 to 63, by which jobs and messages may name it too.
        priority: The higher one goes first, as far as the minimums of the others allow. Default: 0.
        min_bandwidth: The share that it gets whenever it can use it. Default: 0.0.
        max_bandwidth: The share that it never exceeds. Default: 1.0.
        ordered: Whether the packets between two endpoints stay in order. Default: False.
        lossy: Whether its packets are dropped at a congested output, rather than hold up their
            senders. Default: False.
        bias: In place of the routing's own `bias` towards minimal paths.
        buffer: The part of each input's shared buffer that is reserved for it. By default what its
            minimum needs over the link's round trip.
    """

    dscp: int | Sequence[int] | None = None
    priority: int | None = None
    min_bandwidth: float | None = None
    max_bandwidth: float | None = None
    ordered: bool | None = None
    lossy: bool | None = None
    bias: Size | None = None
    buffer: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Overrides(Table):
    """Some links with a rate or a latency of their own, in both directions.

    Attributes:
        link: `"SWITCH:PORT"`, `"endpoint NAME"`, or `[SWITCH, SWITCH]` for all links between the
            two.
        rate: Their rate.
        latency: Their one-way latency.
    """

    link: str | Sequence[int | str] | None = None
    rate: Rate | None = None
    latency: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Links(Table):
    """Rates and latencies.

    Attributes:
        rate: The rate in each direction. By default one flit per nanosecond.
        latency: The one-way latency. By default one cycle, if no link has a latency or length.
        length: The cable's length, in place of a latency, at 5 ns per metre.
        fec_latency: The time that forward error correction adds to the latency. By default none.
        fec_overhead: The bits that it adds to each bit of data: with 0.12, a rate of 224 Gb/s
            carries 200. By default none.
        lanes: The lanes of a link, of which a failure may take some. By default 4.
        flow_control: How a receiver holds back its sender. Default: "credit".
        retry: Whether a link itself sends again what it has damaged or lost. By default only
            endpoint links do, and only if the stash retransmits, which cannot cover them.
        overrides: Links with a rate or a latency of their own. Default: [].
    """

    rate: Rate | Mapping[str, Rate] | None = None
    latency: Time | Mapping[str, Time] | None = None
    length: Length | Mapping[str, Length] | None = None
    fec_latency: Time | Mapping[str, Time] | None = None
    fec_overhead: float | Mapping[str, float] | None = None
    lanes: int | Mapping[str, int] | None = None
    flow_control: Literal["credit"] | None = None
    retry: bool | Mapping[str, bool] | None = None
    overrides: Sequence[Overrides] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Endpoint(Table):
    """The NICs.

    Attributes:
        acks: Whether each packet is answered by a one-flit acknowledgement. Default: False.
        congestion_control: The protocol that throttles sources. Default: "none".
        send_queues: How waiting messages are queued. Default: "per_destination".
        injection: Which of its link's VCs, the switch's injection buffers, a packet takes. Default:
            "in_turn".
        injection_speedup: How many flits it writes into those buffers in a cycle, if they are of
            one train. More than one stands for a NIC on the switch's own chip. Default: 1.
        reply_queue: The most replies that can wait in it. While it has so many, requests stay in
            its buffer, and then block the network. By default there is no limit.
        retransmit: Whether it keeps each packet until it is acknowledged, and sends it again if
            need be. Default: False.
        reorder_buffer: Its room for packets of ordered jobs that come before their turn. What does
            not fit is dropped, and must be sent again. By default there is no limit.
    """

    acks: bool | None = None
    congestion_control: Protocol | None = None
    send_queues: Literal["per_destination", "single", "per_job", "none"] | None = None
    injection: Literal["in_turn", "by_destination"] | None = None
    injection_speedup: int | None = None
    reply_queue: int | None = None
    retransmit: bool | None = None
    reorder_buffer: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Node(Table):
    """The hosts that own the NICs.

    Attributes:
        endpoints: NICs in each node, which takes that many consecutive endpoints. Default: 1.
        latency: The time that a program's message takes between two ranks of a node, besides its
            copying. News takes as long between a rank and a NIC on another switch, and for a
            trace's trigger. Default: "100 ns".
        rate: How fast a rank copies such a message. Default: "50 GB/s".
        stack: The software under programs that name none. By default none.
        nic: Which NIC their messages take, unless their job says. By default `in_turn`.
    """

    endpoints: int | None = None
    latency: Time | None = None
    rate: Rate | None = None
    stack: Literal["none", "verbs", "libfabric", "mpi", "udp", "tcp"] | None = None
    nic: Literal["in_turn", "by_rank", "by_destination"] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Errors(Table):
    """Packets that links and switches damage or lose.

    Attributes:
        link_corruption: The chance that a link damages a packet. Its destination notices, and
            answers with a negative acknowledgement.
        link_loss: The chance that a packet vanishes on a link, which only a time-out reveals.
        switch_corruption: The chance that a switch damages a packet. Default: 0.0.
        switch_loss: The chance that a packet vanishes in a switch. Default: 0.0.
        seed: A seed for errors alone, in place of the config's.
    """

    link_corruption: float | Mapping[str, float] | None = None
    link_loss: float | Mapping[str, float] | None = None
    switch_corruption: float | None = None
    switch_loss: float | None = None
    seed: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Failures(Table):
    """A link or a switch that fails for good, or some lanes of a link.

    Attributes:
        link: The link: `"SWITCH:PORT"`, `"endpoint NAME"`, or `[SWITCH, SWITCH]` for all between
            the two.
        switch: The switch, in place of a link.
        lanes_left: The lanes that go on working. The link is then slower, and loses nothing. By
            default none.
        at: When it fails. By default, before the run.
        detect_after: How much later all switches take new routes. Until then packets are lost. By
            default at once.
    """

    link: str | Sequence[int | str] | None = None
    switch: int | str | None = None
    lanes_left: int | None = None
    at: Time | None = None
    detect_after: Time | None = None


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
        routing: How packets choose their path. By default, the topology's minimal routing; with
            failures, `shortest_path`.
        vc_policy: Which VCs each hop may use. Default: "fixed_order".
        vcs: VCs on each link. By default, the fewest with which the routing's paths are safe.
        reply_vcs: How many of those VCs, the highest, are for replies alone. By default half, if a
            job has replies; under `flexvc`, those of a minimal path. With 0 they share all with
            requests.
        switching: How many flits pass a resource under one grant. Default: "train".
        credit_return: When a train's credits return. By default `last_flit` under `packet`
            switching, otherwise `first_flit`.
        flit: The size of a flit. Default: "32 B".
        max_packet: The largest packet. Longer messages are cut up. By default 16 flits, or the
            longest that any framing makes.
        framing: What packets take on the wire beyond their payload. By default nothing.
        traffic_classes: Classes of traffic by name, each with VCs, buffers and bandwidth of its
            own. Jobs that name none are in the class `default`, which need not be listed. Default:
            {}.
        links: Rates and latencies.
        switch: The inside of every switch. Default: "input_queued".
        endpoint: The NICs.
        node: The hosts that own the NICs.
        errors: Packets that links and switches damage or lose.
        failures: Links and switches that fail, before the run or during it. Default: [].
        retransmission: When packets are sent again.
        protocols: Protocols beside the endpoints' congestion control, such as a plug-in's. Their
            hooks run in this order. Default: [].
    """

    topology: Topology | None = None
    routing: Routing | None = None
    vc_policy: VcPolicy | None = None
    vcs: int | Mapping[str, int] | None = None
    reply_vcs: int | Mapping[str, int] | None = None
    switching: Literal["flit", "winner_take_all", "packet", "train"] | None = None
    credit_return: Literal["first_flit", "last_flit"] | None = None
    flit: Size | None = None
    max_packet: Size | None = None
    framing: Framing | None = None
    traffic_classes: Mapping[str, TrafficClasses] | None = None
    links: Links | None = None
    switch: Switch | None = None
    endpoint: Endpoint | None = None
    node: Node | None = None
    errors: Errors | None = None
    failures: Sequence[Failures] | None = None
    retransmission: Retransmission | None = None
    protocols: Sequence[Protocol] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Warm(Table):
    """The warm-up ends with the first period in which the figures change by no more than this.

    Attributes:
        latency: The most that the mean packet latency may change, such as 0.05 of itself. By
            default any.
        load: The most that the accepted load may change, likewise.
    """

    latency: float | None = None
    load: float | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Steady(Table):
    """The window closes after three periods in a row in which they change by no more than this.

    Attributes:
        latency: The most that the mean packet latency may change, such as 0.05 of itself. By
            default any.
        load: The most that the accepted load may change, likewise.
    """

    latency: float | None = None
    load: float | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Sampling(Table):
    """Warms up and measures in periods, by BookSim's rules.

    Attributes:
        period: The time between two looks at the mean packet latency and the accepted load.
        periods: The most periods, those of the warm-up included.
        warm: The warm-up ends with the first period in which the figures change by no more than
            this.
        steady: The window closes after three periods in a row in which they change by no more than
            this.
        latency_limit: Once the mean packet latency is above this, nothing is prolonged any more.
        await_backlog: Whether packets that were made in the window are measured even if they leave
            after it. Default: False.
    """

    period: Time | None = None
    periods: int | None = None
    warm: Warm | None = None
    steady: Steady | None = None
    latency_limit: Time | None = None
    await_backlog: bool | None = None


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
        sampling: Warms up and measures in periods, by BookSim's rules.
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
    sampling: Sampling | None = None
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
    """Outputs grant and inputs accept. Only the first round moves the arbiters, and speculative
    requests count as much as others.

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
class Wavefront(Table):
    """Grants the diagonals of the request matrix one after another, which leaves no input and
    output idle that could be matched. The first diagonal moves on with each allocation. Under an
    arbiter other than `round_robin`, requests with a better key go before all others.

    Attributes:
        skip_diagonals: Whether it moves past the first diagonal that had a grant, and not just by
            one. This is fairer where requests are sparse. Default: False.
    """

    kind = "wavefront"
    skip_diagonals: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Age(Table):
    """The oldest packet wins, so sources get equal shares however far away they are.

    Attributes:
        since: When a packet's age starts. Default: "creation".
    """

    kind = "age"
    since: Literal["creation", "injection"] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class LeastRecentlyServed(Table):
    """The requester whose last win lies furthest back wins."""

    kind = "least_recently_served"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Priority(Table):
    """The packet whose job has the highest `priority` wins. Lower ones can starve."""

    kind = "priority"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RandomArbiter(Table):
    """Each requester is as likely to win as any other."""

    kind = "random"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RoundRobin(Table):
    """The first requester after the last winner wins."""

    kind = "round_robin"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Bernoulli(Table):
    """A message in each cycle with the same probability."""

    kind = "bernoulli"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class OnOff(Table):
    """A source turns on and off at random, and while on sends fast enough to make up its load. Give
    two of the three probabilities: the third follows from the load.

    Attributes:
        turn_on: The probability in each cycle that a source that is off turns on.
        turn_off: The probability in each cycle that a source that is on turns off.
        rate_on: The probability in each cycle that a source that is on makes a message.
        one_destination: Whether all messages of a burst go where its first does. Default: False.
    """

    kind = "on_off"
    turn_on: float | None = None
    turn_off: float | None = None
    rate_on: float | None = None
    one_destination: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Paced(Table):
    """Each message is followed by the next after its own size divided by the load, which is rounded
    up or down to whole cycles at random.
    """

    kind = "paced"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Periodic(Table):
    """Messages at equal intervals, from a random time in the first. At load 1 there is no gap."""

    kind = "periodic"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Custom(Table):
    """Frames of any sizes.

    Attributes:
        payload: The most that a frame carries.
        overhead: What each frame adds to that on the wire.
        minimum: The least that a frame takes on the wire. By default its overhead.
        bundle: So many frames of a message travel as one packet, which takes the same time on the
            wire and less to simulate. By default 1.
    """

    kind = "custom"
    payload: Size
    overhead: Size
    minimum: Size | None = None
    bundle: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Enhanced(Table):
    """Slingshot's enhanced Ethernet: frames from 32 bytes, with neither preamble nor gap.

    Attributes:
        payload: The most that a frame carries. Default: "4 KiB".
        header: Whether frames have Ethernet's header of 14 bytes, besides its checksum of 4.
            Default: True.
    """

    kind = "enhanced"
    payload: Size | None = None
    header: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Ethernet(Table):
    """Standard Ethernet: 38 bytes for each frame, with its preamble and gap, and at least 84 in
    all.

    Attributes:
        payload: The most that a frame carries. Default: "1500 B".
    """

    kind = "ethernet"
    payload: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Roce(Table):
    """RDMA over Converged Ethernet, version 2: 62 bytes for each frame, and no frame under
    Ethernet's shortest.

    Attributes:
        payload: The most that a frame carries. Default: "4 KiB".
    """

    kind = "roce"
    payload: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Message(Table):
    """Sizes that are drawn: from `min` to `max`, or among `sizes`.

    Attributes:
        min: The least of a range, whose sizes are equally likely. They step by the smaller unit of
            the two ends: bytes, flits or packets.
        max: The greatest of that range.
        sizes: The sizes to choose from.
        weights: How likely each of those is. By default all equally.
    """

    min: Size | None = None
    max: Size | None = None
    sizes: Sequence[Size] | None = None
    weights: Sequence[float] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Reply(Table):
    """Sizes that are drawn: from `min` to `max`, or among `sizes`.

    Attributes:
        min: The least of a range, whose sizes are equally likely. They step by the smaller unit of
            the two ends: bytes, flits or packets.
        max: The greatest of that range.
        sizes: The sizes to choose from.
        weights: How likely each of those is. By default all equally.
    """

    min: Size | None = None
    max: Size | None = None
    sizes: Sequence[Size] | None = None
    weights: Sequence[float] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class AllToAll(Table):
    """Every NIC sends one message to every other rank, in an order of its rank's own.

    Attributes:
        rounds: How often it does so. A round begins when the one before is complete everywhere. By
            default 1.
        message: The size of each message: one, a list of equally likely ones, or a distribution.
            Default: "1 packet".
        reply: If set, each message is a request, and this is the size of its reply: one, a
            distribution, or a list with one for each of the sizes that `message` lists.
        service: The time from the arrival of a request until its reply is made. By default none.
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "all_to_all"
    rounds: int | None = None
    message: Size | Sequence[Size] | Message | None = None
    reply: Size | Sequence[Size] | Reply | None = None
    service: Time | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Batch(Table):
    """Every NIC issues so many messages, one in each cycle in which it may.

    Attributes:
        messages: How many each NIC issues in a round.
        outstanding: The most messages of a NIC that are not complete: that await their reply, or
            without replies their delivery. By default any number.
        rounds: How often it does so. A round begins when the one before is complete everywhere. By
            default 1.
        pattern: Where messages go. Default: "uniform".
        message: The size of each message: one, a list of equally likely ones, or a distribution.
            Default: "1 packet".
        reply: If set, each message is a request, and this is the size of its reply: one, a
            distribution, or a list with one for each of the sizes that `message` lists.
        service: The time from the arrival of a request until its reply is made. By default none.
        count_replies: Whether the replies that a NIC sends count among its `messages`, as they do
            in BookSim. Default: False.
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "batch"
    messages: int
    outstanding: int | None = None
    rounds: int | None = None
    pattern: Pattern | None = None
    message: Size | Sequence[Size] | Message | None = None
    reply: Size | Sequence[Size] | Reply | None = None
    service: Time | None = None
    count_replies: bool | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Algorithms(Table):
    """The algorithm of each collective. By default MPICH's, which follows from the size.

    Attributes:
        barrier: Of a barrier. `bruck` is dissemination.
        broadcast: Of a broadcast. Other than the tree, each begins with a scatter.
        reduce: Of a reduce.
        all_reduce: Of an all-reduce.
        reduce_scatter: Of a reduce-scatter. `rabenseifner` is recursive halving.
        all_gather: Of an all-gather.
        all_to_all: Of an all-to-all. `linear` has 32 peers at a time.
        gather: Of a gather.
        scatter: Of a scatter.
    """

    barrier: Literal["ring", "tree", "recursive_doubling", "bruck", "in_network"] | None = None
    broadcast: Literal["ring", "tree", "recursive_doubling"] | None = None
    reduce: Literal["ring", "tree", "rabenseifner"] | None = None
    all_reduce: (
        Literal["ring", "tree", "recursive_doubling", "rabenseifner", "in_network"] | None
    ) = None
    reduce_scatter: Literal["ring", "rabenseifner", "pairwise"] | None = None
    all_gather: Literal["ring", "recursive_doubling", "bruck"] | None = None
    all_to_all: Literal["bruck", "pairwise", "linear"] | None = None
    gather: Literal["tree", "linear"] | None = None
    scatter: Literal["tree", "linear"] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Collective(Table):
    """Every rank calls one collective in each iteration.

    Attributes:
        operation: What it does.
        size: Its size, as the operation describes it. Only a barrier has none.
        algorithm: How it becomes messages. By default MPICH's choice, which follows from the size.
        group_size: Splits the ranks into groups of so many consecutive ones, each with a collective
            of its own. The last may have fewer.
        iterations: How often each rank runs its code. By default once, or as a skeleton says.
        until: In place of `iterations`, another job: this one repeats until that has ended.
        compute_scale: What the time of each computation is multiplied by. With 0 there is none.
            Default: 1.0.
        scale: What the size of each message is multiplied by before it is rounded up. Protocols and
            algorithms still go by the full size. Default: 1.0.
        stack: The software under it, which sets the next three. By default network.node.stack.
        overhead: The processor's time for each message that it sends, and for each that it
            receives.
        host_latency: What the two hosts add to the time of each message and handshake, with no
            processor's help.
        eager_limit: The largest message that is sent without awaiting its receive. Without a stack
            65,535 B; in a Chakra trace, any.
        nic: Which of its node's NICs a message takes. By default the one that the program names, or
            else as network.node.nic says, or else `in_turn`.
        algorithms: The algorithm of each collective. By default MPICH's, which follows from the
            size.
        collective_classes: The traffic classes of collectives by operation, such as `{ all_reduce =
            "fast" }`. They replace any that the program names.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "collective"
    operation: Literal[
        "barrier",
        "broadcast",
        "reduce",
        "all_reduce",
        "reduce_scatter",
        "scan",
        "all_gather",
        "all_to_all",
        "gather",
        "scatter",
    ]
    size: Size | None = None
    algorithm: (
        Literal[
            "ring",
            "tree",
            "recursive_doubling",
            "rabenseifner",
            "bruck",
            "pairwise",
            "linear",
            "in_network",
        ]
        | None
    ) = None
    group_size: int | None = None
    iterations: int | None = None
    until: str | None = None
    compute_scale: float | None = None
    scale: float | None = None
    stack: Literal["none", "verbs", "libfabric", "mpi", "udp", "tcp"] | None = None
    overhead: Time | None = None
    host_latency: Time | None = None
    eager_limit: Size | None = None
    nic: Literal["in_turn", "by_rank", "by_destination"] | None = None
    algorithms: Algorithms | None = None
    collective_classes: Mapping[str, str | int] | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class External(Table):
    """Its messages are sent while the run goes on, from Python or Rust, by whoever advances it.

    Attributes:
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "external"
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class MatrixJob(Table):
    """Each rank sends one message to each of its peers, all at the start.

    Attributes:
        path: A file with a square table of bytes, in which rows send to columns.
        bytes: The table itself, in place of a file.
        scale: What each entry is multiplied by before it is rounded up. Default: 1.0.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "matrix"
    path: str | PathLike[str] | None = None
    bytes: Sequence[Sequence[float]] | None = None
    scale: float | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Pulse(Table):
    """Every NIC sends so many messages, from when the run begins to measure. The job's `start`
    counts from then.

    Attributes:
        messages: How many each NIC sends.
        pattern: Where messages go. Default: "uniform".
        load: What each NIC offers meanwhile: a fraction of its link's rate, or a rate. Default:
            1.0.
        message: The size of each message: one, a list of equally likely ones, or a distribution.
            Default: "1 packet".
        reply: If set, each message is a request, and this is the size of its reply: one, a
            distribution, or a list with one for each of the sizes that `message` lists.
        service: The time from the arrival of a request until its reply is made. By default none.
        arrivals: When messages are made. Default: "paced".
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "pulse"
    messages: int
    pattern: Pattern | None = None
    load: float | Rate | None = None
    message: Size | Sequence[Size] | Message | None = None
    reply: Size | Sequence[Size] | Reply | None = None
    service: Time | None = None
    arrivals: Arrivals | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class PythonJob(Table):
    """The program that a Python function gives. It is called once for each rank, before the run.

    Attributes:
        path: The Python file that defines the function.
        function: Its name. It takes a `flitwise.Rank`, and makes that rank's calls of one iteration
            on it.
        iterations: How often each rank runs its code. By default once, or as a skeleton says.
        until: In place of `iterations`, another job: this one repeats until that has ended.
        compute_scale: What the time of each computation is multiplied by. With 0 there is none.
            Default: 1.0.
        scale: What the size of each message is multiplied by before it is rounded up. Protocols and
            algorithms still go by the full size. Default: 1.0.
        stack: The software under it, which sets the next three. By default network.node.stack.
        overhead: The processor's time for each message that it sends, and for each that it
            receives.
        host_latency: What the two hosts add to the time of each message and handshake, with no
            processor's help.
        eager_limit: The largest message that is sent without awaiting its receive. Without a stack
            65,535 B; in a Chakra trace, any.
        nic: Which of its node's NICs a message takes. By default the one that the program names, or
            else as network.node.nic says, or else `in_turn`.
        algorithms: The algorithm of each collective. By default MPICH's, which follows from the
            size.
        collective_classes: The traffic classes of collectives by operation, such as `{ all_reduce =
            "fast" }`. They replace any that the program names.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "python"
    path: str | PathLike[str] | None = None
    function: str
    iterations: int | None = None
    until: str | None = None
    compute_scale: float | None = None
    scale: float | None = None
    stack: Literal["none", "verbs", "libfabric", "mpi", "udp", "tcp"] | None = None
    overhead: Time | None = None
    host_latency: Time | None = None
    eager_limit: Size | None = None
    nic: Literal["in_turn", "by_rank", "by_destination"] | None = None
    algorithms: Algorithms | None = None
    collective_classes: Mapping[str, str | int] | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RequestReply(Table):
    """Every NIC sends requests, and answers those that it gets. Replies go ahead of requests, on
    VCs of their own.

    Attributes:
        pattern: Where requests go. Default: "uniform".
        load: What each NIC's requests and their replies offer together: a fraction of its link's
            rate, or a rate such as `"32 Gb/s"`.
        message: The size of each request: one, a list of equally likely ones, or a distribution.
            Default: "1 packet".
        reply: The size of each reply: one, a distribution, or a list with one for each of the sizes
            that `message` lists. Default: "1 packet".
        service: The time from the arrival of a request until its reply is made. By default none.
        outstanding: The most requests of a NIC that await their reply. Further ones wait. By
            default any number.
        arrivals: When requests are made. Default: "bernoulli".
        stop: When it makes no more messages, from the beginning of the run. Those that wait are
            still sent.
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "request_reply"
    pattern: Pattern | None = None
    load: float | Rate
    message: Size | Sequence[Size] | Message | None = None
    reply: Size | Sequence[Size] | Reply | None = None
    service: Time | None = None
    outstanding: int | None = None
    arrivals: Arrivals | None = None
    stop: Time | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SkeletonJob(Table):
    """Imitates the communication of an application or a benchmark. It is not the application, and
    its results say so.

    Attributes:
        of: What it imitates.
        iterations: How often each rank runs its code. By default once, or as a skeleton says.
        until: In place of `iterations`, another job: this one repeats until that has ended.
        compute_scale: What the time of each computation is multiplied by. With 0 there is none.
            Default: 1.0.
        scale: What the size of each message is multiplied by before it is rounded up. Protocols and
            algorithms still go by the full size. Default: 1.0.
        stack: The software under it, which sets the next three. By default network.node.stack.
        overhead: The processor's time for each message that it sends, and for each that it
            receives.
        host_latency: What the two hosts add to the time of each message and handshake, with no
            processor's help.
        eager_limit: The largest message that is sent without awaiting its receive. Without a stack
            65,535 B; in a Chakra trace, any.
        nic: Which of its node's NICs a message takes. By default the one that the program names, or
            else as network.node.nic says, or else `in_turn`.
        algorithms: The algorithm of each collective. By default MPICH's, which follows from the
            size.
        collective_classes: The traffic classes of collectives by operation, such as `{ all_reduce =
            "fast" }`. They replace any that the program names.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "skeleton"
    of: Skeleton
    iterations: int | None = None
    until: str | None = None
    compute_scale: float | None = None
    scale: float | None = None
    stack: Literal["none", "verbs", "libfabric", "mpi", "udp", "tcp"] | None = None
    overhead: Time | None = None
    host_latency: Time | None = None
    eager_limit: Size | None = None
    nic: Literal["in_turn", "by_rank", "by_destination"] | None = None
    algorithms: Algorithms | None = None
    collective_classes: Mapping[str, str | int] | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Stream(Table):
    """One rank sends to one other.

    Attributes:
        source: The sending rank. Default: 0.
        destination: The receiving rank. By default the last.
        load: What each of the sender's NICs offers: a fraction of its link's rate, or a rate.
            Default: 1.0.
        message: The size of each message: one, a list of equally likely ones, or a distribution.
            Default: "1 packet".
        messages: How many each of those NICs sends. By default they go on until the run ends.
        arrivals: When messages are made. Default: "paced".
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "stream"
    source: int | None = None
    destination: int | None = None
    load: float | Rate | None = None
    message: Size | Sequence[Size] | Message | None = None
    messages: int | None = None
    arrivals: Arrivals | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Synthetic(Table):
    """Every NIC sends messages by a pattern and an arrival process, until the job stops or the run
    ends. SuperSim calls this a blast.

    Attributes:
        pattern: Where messages go. Default: "uniform".
        load: What each NIC offers: a fraction of its link's rate, or a rate such as `"32 Gb/s"`.
        message: The size of each message: one, a list of equally likely ones, or a distribution.
            Default: "1 packet".
        arrivals: When messages are made. Default: "bernoulli".
        stop: When it makes no more messages, from the beginning of the run. Those that wait are
            still sent.
        seed: A seed for this job alone, in place of the config's.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "synthetic"
    pattern: Pattern | None = None
    load: float | Rate
    message: Size | Sequence[Size] | Message | None = None
    arrivals: Arrivals | None = None
    stop: Time | None = None
    seed: int | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Trace(Table):
    """Replays a trace, or the messages of a list, to its end.

    Attributes:
        path: A GOAL schedule (`.goal`), the `.meta` of a DUMPI trace, any one rank of a Chakra
            trace (`.et`, `.et.gz`), an htsim connection matrix (`.cm`, `.tm`), or a message list
            (`.csv`, `.tsv`).
        replicate: Of a Chakra trace: so many ranks each run the one file's steps.
        start_unit: Of a connection matrix: the unit of its `start` times. By default `ps`, as
            htsim's loader has it.
        iterations: How often each rank runs its code. By default once, or as a skeleton says.
        until: In place of `iterations`, another job: this one repeats until that has ended.
        compute_scale: What the time of each computation is multiplied by. With 0 there is none.
            Default: 1.0.
        scale: What the size of each message is multiplied by before it is rounded up. Protocols and
            algorithms still go by the full size. Default: 1.0.
        stack: The software under it, which sets the next three. By default network.node.stack.
        overhead: The processor's time for each message that it sends, and for each that it
            receives.
        host_latency: What the two hosts add to the time of each message and handshake, with no
            processor's help.
        eager_limit: The largest message that is sent without awaiting its receive. Without a stack
            65,535 B; in a Chakra trace, any.
        nic: Which of its node's NICs a message takes. By default the one that the program names, or
            else as network.node.nic says, or else `in_turn`.
        algorithms: The algorithm of each collective. By default MPICH's, which follows from the
            size.
        collective_classes: The traffic classes of collectives by operation, such as `{ all_reduce =
            "fast" }`. They replace any that the program names.
        placement: The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless
            it names another. By default all nodes, in order.
        start: When the job begins. The times of its messages count from here. Default: "0 ns".
        after: A job that must end first. `start` then counts from there.
        ordered: Whether each endpoint gets this job's packets from a source in the order sent.
            Default: False.
        priority: At arbiters that know priorities, the job with the higher one wins. Default: 0.
        traffic_class: The name or a DSCP of one of network.traffic_classes. By default, `default`.
        framing: What its packets take on the wire beyond their payload. By default network.framing.
    """

    kind = "trace"
    path: str | PathLike[str]
    replicate: int | None = None
    start_unit: Literal["ps", "ns", "us"] | None = None
    iterations: int | None = None
    until: str | None = None
    compute_scale: float | None = None
    scale: float | None = None
    stack: Literal["none", "verbs", "libfabric", "mpi", "udp", "tcp"] | None = None
    overhead: Time | None = None
    host_latency: Time | None = None
    eager_limit: Size | None = None
    nic: Literal["in_turn", "by_rank", "by_destination"] | None = None
    algorithms: Algorithms | None = None
    collective_classes: Mapping[str, str | int] | None = None
    placement: Sequence[int] | Placement | None = None
    start: Time | None = None
    after: str | None = None
    ordered: bool | None = None
    priority: int | None = None
    traffic_class: str | int | None = None
    framing: Framing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class BisectionStress(Table):
    """One set of ranks sends to its mirror image, and the other half a side away, in every
    dimension.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        sets: What tells the two sets apart. Default: "parity".
    """

    kind = "bisection_stress"
    shape: Sequence[int] | None = None
    sets: Literal["parity", "halves", "quadrants"] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class BitComplement(Table):
    """Each rank sends to the one as far from the last as it is from the first. With a power of two
    of ranks, that inverts every bit.
    """

    kind = "bit_complement"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class BitReverse(Table):
    """The bits of a rank's number in reverse order. The ranks must be a power of two."""

    kind = "bit_reverse"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class BitRotate(Table):
    """The bits of a rank's number, rotated. The ranks must be a power of two.

    Attributes:
        by: Places to the left, or if negative to the right. By default 1, the perfect shuffle.
    """

    kind = "bit_rotate"
    by: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Hotspot(Table):
    """A share of the messages goes to a few ranks, and the rest is uniform.

    Attributes:
        targets: The ranks that are favoured. They send uniform traffic, or none if `share` is 1.
        weights: How much each target is favoured. By default all equally.
        share: The part of each other rank's messages that is aimed at the targets. They also get
            their part of the uniform rest. Default: 1.0.
        include_self: Whether the targets send as the other ranks do, and so to themselves too.
            Default: False.
    """

    kind = "hotspot"
    targets: int | Sequence[int]
    weights: Sequence[float] | None = None
    share: float | None = None
    include_self: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class IncastPattern(Table):
    """Ranks form consecutive sets, in each of which all send to the first. That one only receives.

    Attributes:
        senders: The senders in each set; the last set may have fewer. By default all send to rank
            0.
    """

    kind = "incast"
    senders: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class List(Table):
    """The destination of each rank, as a list.

    Attributes:
        destinations: By rank: its destination, or a list of equally likely ones. With an empty list
            it is silent.
    """

    kind = "list"
    destinations: Sequence[int | Sequence[int]]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class MatrixPattern(Table):
    """Each rank draws its destinations by a row of weights.

    Attributes:
        weights: Rows send to columns. Every row offers the job's whole load, or nothing if it is
            all zero.
    """

    kind = "matrix"
    weights: Sequence[Sequence[float]]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Neighbor(Table):
    """Each rank sends to the next point of each ring, and the last to the first.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        dimensions: The dimensions to move in. By default all.
        by: The steps up each of them, or if negative down. By default 1.
    """

    kind = "neighbor"
    shape: Sequence[int] | None = None
    dimensions: Sequence[int] | None = None
    by: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class NextGroup(Table):
    """Each rank sends to random ranks of the next group, and the last group to the first."""

    kind = "next_group"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Offset(Table):
    """Each rank sends to the one a given number further on, counting round from the last to the
    first.

    Attributes:
        by: That number, or several to draw from. With 0 a rank sends to itself.
        weights: How likely each of them is. By default all equally.
    """

    kind = "offset"
    by: int | Sequence[int]
    weights: Sequence[float] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class OtherGroup(Table):
    """The ranks form equal groups, and each sends to another group.

    Attributes:
        size: Ranks in each group. By default those in a group of the topology.
        group: Which group: by default `any` other one. A number counts on from its own. Default:
            "any".
        member: Which rank of that group. Default: "any".
        local_share: The part of the messages that stays in the sender's group instead. Default:
            0.0.
    """

    kind = "other_group"
    size: int | None = None
    group: Literal["any", "half_way", "mirror"] | int | None = None
    member: Literal["any", "same", "mirror"] | None = None
    local_share: float | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class PermuteDimensions(Table):
    """Each rank sends to the point that has its own coordinates in another order.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        dimensions: For each dimension, the one that it takes its coordinate from: `[1, 0, 2]` swaps
            two, and `[1, 2, 0]` rotates three. By default they are reversed.
        mirror: Whether each coordinate is also counted from the far end. Default: False.
    """

    kind = "permute_dimensions"
    shape: Sequence[int] | None = None
    dimensions: Sequence[int] | None = None
    mirror: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class PythonPattern(Table):
    """The destinations that a Python function gives. It is called once for each rank, and the
    resolved config holds its answers as a `list`.

    Attributes:
        path: The Python file that defines the function.
        function: Its name. It takes a source, and perhaps the number of ranks, and returns a rank,
            a list of equally likely ones, or None.
    """

    kind = "python"
    path: str | PathLike[str] | None = None
    function: str


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Quadrant(Table):
    """Every side is cut in half, and each rank sends to random ranks of its own part, itself
    included.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        opposite: Whether it sends instead to the part that is across every cut. Default: False.
    """

    kind = "quadrant"
    shape: Sequence[int] | None = None
    opposite: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RandomMirror(Table):
    """Each rank sends to its mirror image in some dimensions and among the ranks of its point, and
    anywhere in the other dimensions.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        dimensions: The dimensions that are mirrored. By default `[0]`.
    """

    kind = "random_mirror"
    shape: Sequence[int] | None = None
    dimensions: Sequence[int] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RandomNeighbor(Table):
    """Each message goes one step up or down one ring, at random.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        dimensions: The dimensions to choose from. By default all.
        any_rank: Whether it goes to any rank of that point, and not just to the sender's
            counterpart. Default: False.
    """

    kind = "random_neighbor"
    shape: Sequence[int] | None = None
    dimensions: Sequence[int] | None = None
    any_rank: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RandomPermutation(Table):
    """Each rank sends to one and receives from one, which by chance may be itself.

    Attributes:
        seed: A seed for the permutation alone, in place of the job's.
    """

    kind = "random_permutation"
    seed: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RowToColumn(Table):
    """The ranks form a square, and each sends to any rank of the column with its row's number."""

    kind = "row_to_column"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Scan(Table):
    """Each rank sends one message to every other, and then begins again.

    Attributes:
        order: The order of a round. Default: "up".
        first: The rank with which all begin. By default each draws its own.
        include_self: Whether a rank also sends to itself, through its switch. Default: False.
    """

    kind = "scan"
    order: Literal["up", "down", "up_or_down", "shuffled"] | None = None
    first: int | None = None
    include_self: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SwapHalves(Table):
    """Even ranks send half a side away in one dimension, and odd ranks in another.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        dimensions: Those two dimensions. By default `[0, 1]`.
    """

    kind = "swap_halves"
    shape: Sequence[int] | None = None
    dimensions: Sequence[int] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Tornado(Table):
    """Each rank sends just short of half way round each ring, so that all go the same way.

    Attributes:
        shape: The sides of the grid that the ranks fill. By default that of the topology, or else a
            ring.
        dimensions: The dimensions to move in. By default all.
    """

    kind = "tornado"
    shape: Sequence[int] | None = None
    dimensions: Sequence[int] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Transpose(Table):
    """The ranks form a square, in which row and column change places. With a power of four of
    ranks, that swaps the halves of their bits.
    """

    kind = "transpose"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Uniform(Table):
    """Every other rank is equally likely.

    Attributes:
        include_self: Whether a rank also sends to itself, through its switch. Default: False.
        exclude: Ranks that get nothing, though they send. By default none.
    """

    kind = "uniform"
    include_self: bool | None = None
    exclude: int | Sequence[int] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class ByGroup(Table):
    """The first nodes of some of the topology's groups.

    Attributes:
        groups: The groups, in the order in which ranks take them. By default all.
        per_group: The most nodes of each. By default all.
        in_turn: Whether consecutive ranks go to the groups in turn, in place of filling one after
            the other. Default: False.
        ranks: How many ranks to place. By default as many as the rule has room for.
        per_node: The consecutive ranks that share each node. By default 1; only a program may have
            more.
        avoid: Jobs whose nodes are left out before the rule is applied.
    """

    kind = "by_group"
    groups: Sequence[int] | None = None
    per_group: int | None = None
    in_turn: bool | None = None
    ranks: int | None = None
    per_node: int | None = None
    avoid: str | Sequence[str] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Interleaved(Table):
    """A share of the nodes, spread evenly from the first on. A job that avoids this one gets those
    in between.

    Attributes:
        share: The part of the nodes that it takes. Avoided nodes are not counted. Default: 0.5.
        ranks: How many ranks to place. By default as many as the rule has room for.
        per_node: The consecutive ranks that share each node. By default 1; only a program may have
            more.
        avoid: Jobs whose nodes are left out before the rule is applied.
    """

    kind = "interleaved"
    share: float | None = None
    ranks: int | None = None
    per_node: int | None = None
    avoid: str | Sequence[str] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Linear(Table):
    """Nodes in rising order, at equal steps.

    Attributes:
        first: The node of rank 0. Avoided nodes are not counted. Default: 0.
        stride: The step from one rank's node to the next. Avoided nodes are not counted. Default:
            1.
        ranks: How many ranks to place. By default as many as the rule has room for.
        per_node: The consecutive ranks that share each node. By default 1; only a program may have
            more.
        avoid: Jobs whose nodes are left out before the rule is applied.
    """

    kind = "linear"
    first: int | None = None
    stride: int | None = None
    ranks: int | None = None
    per_node: int | None = None
    avoid: str | Sequence[str] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class RandomPlacement(Table):
    """Nodes drawn at random, in random order.

    Attributes:
        seed: A seed for this placement alone, in place of the config's.
        ranks: How many ranks to place. By default as many as the rule has room for.
        per_node: The consecutive ranks that share each node. By default 1; only a program may have
            more.
        avoid: Jobs whose nodes are left out before the rule is applied.
    """

    kind = "random"
    seed: int | None = None
    ranks: int | None = None
    per_node: int | None = None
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
class SlingshotProtocol(Table):
    """The last switch acknowledges each packet. If its port is congested, it says how many flows
    share it, and each of those then keeps to its part. Other flows are held only to their window.

    Attributes:
        congested_above: A port to an endpoint is congested once more than this waits for it in one
            class. Default: "8 packets".
        window: The most that a flow may have unacknowledged. By default what its link sends in one
            and a half idle round trips to the farthest endpoint, which is about one by a detour.
        memory: How long a contributor must be idle before it may start with a whole window again.
            Default: "100 ms".
    """

    kind = "slingshot"
    congested_above: Size | None = None
    window: Size | None = None
    memory: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class AnyOrder(Table):
    """On a HyperX: any hop that corrects a coordinate. Each hop of a path has its own VCs.

    Attributes:
        choice: How a packet chooses among those hops. Default: "adaptive".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
    """

    kind = "any_order"
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Booksim(Table):
    """One of BookSim's routing functions, faults included. BookSim files use these where our
    routing of the same idea would give other figures.

    Attributes:
        function: Which one.
    """

    kind = "booksim"
    function: Literal["min", "min_adapt", "min_adapt_unranked", "valiant", "ugal", "ugal_xyyx"]


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class CommonAncestor(Table):
    """On a fat tree: up to the nearest switch that has the destination below it, and down from
    there.

    Attributes:
        choice: How a packet chooses its way up, and among parallel links down. Default:
            "destination".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
        samples: With `adaptive`, compares only this many ports, each drawn at random. By default
            all.
        to_root: Whether every packet climbs to a root, however near its destination is. Default:
            False.
    """

    kind = "common_ancestor"
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None
    samples: int | None = None
    to_root: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Dal(Table):
    """On a HyperX: each switch may send a packet to another switch of a row than the one that it is
    bound for. It takes the hop whose queue, times the links left to go, is least.

    Attributes:
        in_order: Whether it keeps to dimension order, which needs just two classes of VCs.
            Otherwise each hop of a path has its own. Default: False.
        detours: The most detours of a packet, in whichever dimensions. By default one in each.
        threshold: By how much a detour must win. The default depends on the switch.
    """

    kind = "dal"
    in_order: bool | None = None
    detours: int | None = None
    threshold: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class DestinationTag(Table):
    """On a butterfly: each stage takes the output that one digit of the destination names, the
    highest digit first.
    """

    kind = "destination_tag"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class DimensionOrder(Table):
    """On a mesh, torus, HyperX or parking lot: corrects one coordinate after the other, lowest
    dimension first. On a torus it takes the shorter way round, and tosses a coin if both are equal.

    Attributes:
        datelines: On a torus, whether packets that cross a ring's dateline have VCs of their own,
            as by default. Without that it can deadlock.
        classes: Another way to divide the VCs between packets.
        choice: How a packet chooses among parallel links. By default `spray`.
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
    """

    kind = "dimension_order"
    datelines: bool | None = None
    classes: Literal["from_dateline", "balanced", "coordinate", "destination"] | None = None
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Fpar(Table):
    """On a Dragonfly+: each switch takes the shortest queue of the shortest way on, unless all
    those are long and that of a longer way is not. A detour passes a third group, through one spine
    or through a leaf between two.

    Attributes:
        threshold: A queue is long if it exceeds this. The default depends on the switch.
    """

    kind = "fpar"
    threshold: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class LeastCongested(Table):
    """On a HyperX: a packet leaves its first switch by the shortest of all queues, wherever that
    leads, and then takes a shortest path.

    Attributes:
        in_order: Whether that path keeps to dimension order, on one class of VCs. Otherwise each
            hop takes the shortest queue that corrects a coordinate, and has its own. Default: True.
    """

    kind = "least_congested"
    in_order: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Minimal(Table):
    """On a dragonfly: at most a local, a global and a local hop. Elsewhere: the topology's default
    routing.
    """

    kind = "minimal"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class MinimalAdaptive(Table):
    """On a mesh, torus or HyperX: of the hops that lead nearer and have room for the whole packet,
    the one with the shortest queue. If there is none, dimension order on an escape VC.

    Attributes:
        dimensions: Among how many of the dimensions still to go, lowest first, a packet chooses. By
            default all; with 1 it keeps to dimension order.
        stay_on_escape: Whether a packet that has taken an escape VC keeps to those. Default: False.
    """

    kind = "minimal_adaptive"
    dimensions: int | None = None
    stay_on_escape: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Par(Table):
    """As `ugal`, but a packet that has set off minimally chooses once more at the second switch. On
    a dragonfly it does so only while it is in its first group. Elsewhere every switch must have
    endpoints.

    Attributes:
        threshold: By how much a detour must win, as in `ugal`. The default depends on the switch.
        local_detours: On a dragonfly, true by default (PAR6/2): a packet is diverted through
            another group, and each later group may add one local detour. If false it goes by way of
            a switch, on 5/2 VCs.
        over: The routing of the minimal path and of each half of a detour. By default, the
            topology's minimal routing.
    """

    kind = "par"
    threshold: Size | None = None
    local_detours: bool | None = None
    over: Routing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Piggyback(Table):
    """On a dragonfly: as `ugal`, but a packet also detours if its minimal global link is saturated.
    Each switch tells its group which of its own are. The switch's `sensor` decides what counts.

    Attributes:
        factor: A global link is saturated if its queue exceeds the mean of its switch's, times
            this, by more than the `threshold`. Default: 1.5.
        threshold: That margin, and the one by which a detour must win at the first switch. The
            default depends on the switch.
        interval: How often a switch looks at its global links. By default once in the time of a
            packet.
        delay: The time that its news takes beyond that of a local link. Default: "0 cycles".
    """

    kind = "piggyback"
    factor: float | None = None
    threshold: Size | None = None
    interval: Time | None = None
    delay: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class PlanarAdaptive(Table):
    """On a mesh: the shorter queue of the lowest dimension still to go and the one after it. Three
    classes of VCs serve any number of dimensions.
    """

    kind = "planar_adaptive"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class PythonRouting(Table):
    """On any topology: asks a Python function at every hop. It is slow, and meant for trying ideas.

    Attributes:
        path: The Python file that defines the function.
        function: Its name. It takes any of `switch`, `target`, `neighbours`, `names`,
            `destination`, `source`, `vc_class`, `state` and `queues`, and returns a port, `(port,
            vc_class)` or `(port, vc_class, state)`, or a list of such hops.
        classes: The classes of VCs that its hops use. They are numbered from 0. Default: 1.
        choice: How a packet chooses among the hops of a list. Default: "destination".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
    """

    kind = "python"
    path: str | PathLike[str] | None = None
    function: str
    classes: int | None = None
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Romm(Table):
    """On a mesh: in dimension order to a random switch of the box that the source and the
    destination span, and on from there on other VCs. It takes no express link.
    """

    kind = "romm"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class ShortestPath(Table):
    """On any topology: shortest paths, with as many layers of VCs as keep them free of deadlock. It
    finds ways round failures.

    Attributes:
        choice: How a packet chooses among the links that lie on a shortest path. Default:
            "destination".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
        metric: What makes a path short. Default: "hops".
        layers: Classes of VCs. Fewer rule out some shortest paths. By default enough for all of
            them, but no more than 4 unless some pair needs more.
        layer_per_hop: Whether each hop has a layer of its own, so that VCs go by distance. All
            shortest paths are then taken, and none round failures. Default: False.
        deadlock_free: Whether VCs are used to avoid deadlock. If not, every hop may use every VC.
            Default: True.
    """

    kind = "shortest_path"
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None
    metric: Literal["hops", "latency"] | None = None
    layers: int | None = None
    layer_per_hop: bool | None = None
    deadlock_free: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SkippingDimensions(Table):
    """On a HyperX: goes through the dimensions in order, several times. In every round but the last
    a packet may skip a dimension for one with a shorter queue. Each round has its own VCs.

    Attributes:
        rounds: Rounds, with the last. Default: 2.
        allow_detours: Whether a packet may take one detour in each dimension, which doubles the
            VCs. Default: False.
        threshold: By how much a hop must win for each dimension that it skips, and for being a
            detour. The default depends on the switch.
    """

    kind = "skipping_dimensions"
    rounds: int | None = None
    allow_detours: bool | None = None
    threshold: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SlingshotRouting(Table):
    """On a dragonfly: the first switch draws a few minimal paths and a few detours, and takes the
    one with the shortest queues, its own and those that it has heard of. It finds ways round
    failures.

    Attributes:
        minimal: The minimal paths that it draws. Default: 2.
        detours: The detours that it draws: through a third group, or if there is none or no need to
            leave the group, through another switch. With the minimal paths, at most 4. Default: 2.
        caution: How many times the queues before the detours count, since each stands for others
            that the switch cannot see. Default: 8.
        bias: What is added to the cost of each detour, in favour of minimal paths. A traffic class
            may have its own. Default: "2 packets".
    """

    kind = "slingshot"
    minimal: int | None = None
    detours: int | None = None
    caution: int | None = None
    bias: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class TableRouting(Table):
    """On any topology: the routes that a table lists. A row says where a switch sends the packets
    for a destination, and several rows for them give it a choice.

    Attributes:
        path: A file of rows, such as CSV, whose header names the columns.
        rows: The rows themselves, in place of a file.
        columns: What rows without a header hold: `switch`; `destination` or `destination_switch`;
            `next`, a switch, or `port`; and perhaps a `class` of VCs. By default switch,
            destination, next, class.
        choice: How a packet chooses among the ways that are listed. Default: "destination".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
    """

    kind = "table"
    path: str | PathLike[str] | None = None
    rows: Sequence[Sequence[int | str]] | None = None
    columns: Sequence[str] | None = None
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Ugal(Table):
    """The first switch chooses between the minimal path and one of Valiant's, by the product of
    each path's length and the queue before its first hop. On a dragonfly a detour counts as twice
    as long.

    Attributes:
        threshold: Detour if the minimal path's product exceeds the detour's by more than this. The
            default depends on the switch.
        over: The routing of the minimal path and of each half of a detour. By default, the
            topology's minimal routing.
    """

    kind = "ugal"
    threshold: Size | None = None
    over: Routing | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class UpAcrossDown(Table):
    """On a Dragonfly+: up to a spine that has a link to the destination's group, across, and down.

    Attributes:
        choice: How a packet chooses among such spines and links. Default: "spray".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
    """

    kind = "up_across_down"
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class UpDown(Table):
    """On any topology: the shortest paths that never go up after going down, which need one VC. Up
    is away from the endpoints if that joins them all, and otherwise towards a central switch. It
    finds ways round failures.

    Attributes:
        choice: How a packet chooses among the links that lie on such a path. Default:
            "destination".
        flows: With `flow_hash`, the flows of each pair of endpoints. By default 1.
    """

    kind = "up_down"
    choice: Literal["destination", "flow_hash", "spray", "adaptive", "job"] | None = None
    flows: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Valiant(Table):
    """Minimally to a random switch that has endpoints, then minimally to the destination, with VCs
    for each of the two. On a dragonfly that switch is outside the source's group, unless the
    destination is inside it.

    Attributes:
        over: The routing of each journey. By default, the topology's minimal routing.
        always: Whether a packet for an endpoint of its first switch is sent on a detour too.
            Default: False.
    """

    kind = "valiant"
    over: Routing | None = None
    always: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class XyYx(Table):
    """On a mesh, torus or HyperX: a packet's first switch decides whether it corrects the lowest
    dimension first or the highest. Each order has its own VCs.

    Attributes:
        adaptive: Takes the order whose first hop has the shorter queue, in place of tossing a coin.
            Default: False.
    """

    kind = "xy_yx"
    adaptive: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Amg(Table):
    """A V-cycle of an algebraic multigrid solver: halos with six heavy peers that shrink from level
    to level, then an all-reduce of 8 B. The largest pair's bytes are read off a heat map of the
    DesignForward trace. There is no computation.

    Attributes:
        grid: The ranks along each axis. Default: [12, 12, 12].
        face: What goes across a face in the whole cycle. Default: "124 KB".
        edge: The same across an edge. A guess. Default: "4 KB".
        corner: The same across a corner. A guess. Default: "400 B".
        levels: The levels that share those bytes, each with an exchange on the way down and one on
            the way up. A guess. Default: 6.
    """

    kind = "amg"
    grid: Sequence[int] | None = None
    face: Size | None = None
    edge: Size | None = None
    corner: Size | None = None
    levels: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Amr(Table):
    """A time step of miniAMR, which the DesignForward trace is taken to be. In each stage faces are
    exchanged axis by axis, and a checksum is all-reduced. Refining then takes an all-to-all of 4 B
    and two all-reduces. There is no computation.

    Attributes:
        grid: The ranks along each axis. Default: [12, 12, 12].
        face: What goes across a face in each stage: 10 by 10 cells of 40 doubles. A guess. Default:
            "32 KB".
        stages: The stages of a time step. A guess. Default: 5.
    """

    kind = "amr"
    grid: Sequence[int] | None = None
    face: Size | None = None
    stages: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Bigfft(Table):
    """A real FFT of a cube and its inverse, on pencils: all-to-alls along the rows, the columns
    twice, and the rows again. Each pair's bytes are those of the DesignForward trace; their order
    is a guess, and there is no computation.

    Attributes:
        grid: The ranks in a row and in a column. Default: [32, 32].
        points: The points along each of the cube's sides. Default: 1000.
    """

    kind = "bigfft"
    grid: Sequence[int] | None = None
    points: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Bisection(Table):
    """Each rank of the lower half exchanges messages with its counterpart in the upper half.

    Attributes:
        message: The size of each message. A guess. Default: "128 KiB".
        messages: How many go each way at once. A guess. Default: 1.
    """

    kind = "bisection"
    message: Size | None = None
    messages: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class ClientServer(Table):
    """Each rank of the lower half is a client of its counterpart in the upper half, and sends it
    100 requests, each when the one before is answered. A client's iteration is a request's latency.

    Attributes:
        request: The size of a request. A guess. Default: "128 B".
        response: The size of its answer. A guess. Default: "1 KiB".
        service: The mean time that the server computes for a request. A guess. Default: "20 us".
        variation: The standard deviation of that time over its mean. With 0 it is fixed, and with 1
            exponential if the distribution is `gamma`. A guess. Default: 1.0.
        distribution: The family of its distribution. A guess. Default: "gamma".
    """

    kind = "client_server"
    request: Size | None = None
    response: Size | None = None
    service: Time | None = None
    variation: float | None = None
    distribution: Literal["gamma", "log_normal"] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Fft(Table):
    """An FFT of a complex cube on pencils: rank 0 broadcasts the problem and scatters each rank's
    share of it, 64 B each; then three computations with a transpose along the rows and one along
    the columns between them.

    Attributes:
        grid: The ranks along each of 2 axes. By default the squarest grid of all places.
        points: The points along each of the cube's sides. A guess. Default: 256.
        compute: The computation of a whole transform. A guess. Default: "300 us".
    """

    kind = "fft"
    grid: Sequence[int] | None = None
    points: int | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class FillBoundary(Table):
    """BoxLib's update of a halo, with up to 26 neighbours. In 125 iterations each pair gets the
    bytes of the DesignForward trace, but for 64 B of reductions. That they fall into so many is a
    guess, and there is no computation.

    Attributes:
        grid: The ranks along each axis. Default: [10, 10, 10].
        face: What goes across a face in each iteration. A guess. Default: "128 KiB".
        edge: The same across an edge. A guess. Default: "3 KiB".
        corner: The same across a corner. A guess. Default: "160 B".
    """

    kind = "fill_boundary"
    grid: Sequence[int] | None = None
    face: Size | None = None
    edge: Size | None = None
    corner: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Gpcnet(Table):
    """One of GPCNeT's tests, as a victim or, with `until`, as a congestor.

    Attributes:
        test: Which one. Default: "ring_latency".
        message: The size of each message. By default the test's own.
        rings: The random rings that the iterations take in turn. With 0, ranks form their natural
            ring. A guess. Default: 10.
        burst: The iterations from one `gap` to the next. Default: 1.
        gap: For how long each rank then pauses. Default: "0 ns".
    """

    kind = "gpcnet"
    test: (
        Literal[
            "ring_latency",
            "ring_bandwidth",
            "all_reduce",
            "get_latency",
            "put_bandwidth",
            "all_to_all",
            "send_incast",
            "put_incast",
            "get_broadcast",
        ]
        | None
    ) = None
    message: Size | None = None
    rings: int | None = None
    burst: int | None = None
    gap: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Halo3D(Table):
    """Ember's halo3d: in each of 100 iterations a computation, then an exchange of faces along each
    axis in turn.

    Attributes:
        grid: The ranks along each of 3 axes. By default the squarest grid of all places.
        face: What goes across a face. Default: "800 B".
        compute: The computation of an iteration. Default: "1 us".
    """

    kind = "halo3d"
    grid: Sequence[int] | None = None
    face: Size | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Hpcg(Table):
    """An iteration of HPCG: a V-cycle of four levels with three halos on each but the coarsest,
    which has one; a halo for the product; and three all-reduces of 8 B. A halo has up to 26
    neighbours.

    Attributes:
        grid: The ranks along each of 3 axes. By default the squarest grid of all places.
        points: The points along each side of a rank's cube. A guess. Default: 32.
        compute: The computation of an iteration, which the halos share by their volume. A guess.
            Default: "2 ms".
    """

    kind = "hpcg"
    grid: Sequence[int] | None = None
    points: int | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class IncastSkeleton(Table):
    """Ember's incast: after a barrier, every rank sends to the last.

    Attributes:
        message: What each sends. Default: "8 KiB".
    """

    kind = "incast"
    message: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Lammps(Table):
    """A time step of LAMMPS in a periodic box: positions go to six neighbours one after the other,
    forces are computed and come back the same way, and 8 B are all-reduced.

    Attributes:
        grid: The ranks along each of 3 axes. By default the squarest grid of all places.
        face: What goes to a neighbour in each direction. A guess. Default: "48 KB".
        compute: The computation of a time step. A guess. Default: "500 us".
    """

    kind = "lammps"
    grid: Sequence[int] | None = None
    face: Size | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Milc(Table):
    """An iteration of MILC's conjugate gradients on a periodic lattice of four dimensions: for the
    even and the odd sites, an exchange with eight neighbours that overlaps the computation, then an
    all-reduce of 8 B.

    Attributes:
        grid: The ranks along each of 4 axes. By default the squarest grid of all places.
        face: What goes to each neighbour in one exchange. A guess. Default: "24 KiB".
        compute: The computation of an iteration. A guess. Default: "200 us".
    """

    kind = "milc"
    grid: Sequence[int] | None = None
    face: Size | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Minife(Table):
    """Conjugate gradients: in each of 200 iterations a halo with up to 26 neighbours, sent by
    blocking calls, and two all-reduces of 8 B. The largest pair's 42 MB are read off a heat map of
    the DesignForward trace. There is no computation.

    Attributes:
        grid: The ranks along each axis. A guess. Default: [12, 12, 8].
        face: What goes across a face in each iteration. A guess. Default: "210 KB".
        edge: The same across an edge. A guess. Default: "1296 B".
        corner: The same across a corner. A guess. Default: "8 B".
    """

    kind = "minife"
    grid: Sequence[int] | None = None
    face: Size | None = None
    edge: Size | None = None
    corner: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Multigrid(Table):
    """A V-cycle of BoxLib's solver on a periodic grid. Each pair's bytes are those of the
    DesignForward trace, in which edges and corners cross only the boundary. There is no
    computation.

    Attributes:
        grid: The ranks along each axis. Default: [10, 10, 10].
        face: What goes across a face in the whole cycle. Default: "491264 B".
        edge: The same across an edge. Default: "10528 B".
        corner: The same across a corner. Default: "416 B".
        levels: The levels that share those bytes, each with an exchange on the way down and one on
            the way up. A guess. Default: 5.
        flattened: Whether the cycle's 27 all-reduces of 8 B are sent as the trace's matrix shows
            them: as 216 B from each rank to each other. Default: True.
    """

    kind = "multigrid"
    grid: Sequence[int] | None = None
    face: Size | None = None
    edge: Size | None = None
    corner: Size | None = None
    levels: int | None = None
    flattened: bool | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class PingPong(Table):
    """The first two places send a message back and forth, 100 times. Half an iteration is the one-
    way latency.

    Attributes:
        message: What goes each way. Default: "8 B".
    """

    kind = "ping_pong"
    message: Size | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Resnet(Table):
    """A data-parallel step of ResNet-50: a third of the computation goes forward, and on the way
    back each bucket of gradients is all-reduced while the next is computed.

    Attributes:
        gradients: All gradients: 25,557,032 floats. Default: "102228128 B".
        buckets: The equal parts in which they are all-reduced. A guess. Default: 10.
        compute: The computation of a step. A guess. Default: "50 ms".
    """

    kind = "resnet"
    gradients: Size | None = None
    buckets: int | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Sweep3D(Table):
    """Ember's sweep3d: wavefronts from each of the four corners, twice. For each block a rank
    receives from two neighbours, computes, and sends to the other two.

    Attributes:
        grid: The ranks along each of 2 axes. By default the squarest grid of all places.
        blocks: The blocks of a wavefront. Default: 10.
        message: What a block sends to each neighbour. Default: "4000 B".
        compute: The computation of a block. Default: "1 us".
    """

    kind = "sweep3d"
    grid: Sequence[int] | None = None
    blocks: int | None = None
    message: Size | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Training(Table):
    """A step of a transformer under data, tensor and expert parallelism. Forward and backward, each
    layer has two all-reduces of its activations in the tensor group, and two all-to-alls of them in
    the expert group. Its gradients are all-reduced among the replicas while earlier layers are
    computed.

    Attributes:
        tensor: The consecutive ranks that share each layer. Default: 1.
        expert: The consecutive replicas that share the experts. With 1 there are none. Default: 1.
        layers: The number of layers. A guess. Default: 4.
        activations: A layer's activations on one rank: 2,048 tokens of 1,024 values of two bytes. A
            guess. Default: "4 MiB".
        gradients: A layer's gradients, which the tensor group shares. Those of its experts are not
            counted. A guess. Default: "8 MiB".
        compute: A layer's computation on one rank, a third forward and two backward. A guess.
            Default: "600 us".
    """

    kind = "training"
    tensor: int | None = None
    expert: int | None = None
    layers: int | None = None
    activations: Size | None = None
    gradients: Size | None = None
    compute: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Collectives(Table):
    """Holds the partial results of barriers and all-reduces whose algorithm is `in_network`. Each
    contribution is added as it is stored, and each copy of a result is read out.
    """

    kind = "collectives"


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
class Damq(Table):
    """Lets the VCs of an input buffer share a part of it. A VC fills its own room first.

    Attributes:
        private: The part of the buffer that is divided between its VCs, or the size that each has
            to itself. Kinds of link that are left out share nothing. With less for each than a
            flit, or a packet under `packet` switching, the network can deadlock.
        access_cycles: What following the lists' pointers adds to the way through every input.
            Default: 0.
    """

    private: float | Size | Mapping[str, float | Size]
    access_cycles: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Sensor(Table):
    """What an adaptive routing reads as the queue before a hop. The input-queued router has a rule
    of its own without it: the flits that are routed to a port, and those whose credits are overdue.

    Attributes:
        counts: Which flits count. By default `output`, or in `cut_through` `downstream`.
        only_minimal: Whether only those of packets that have taken no detour count (minCred).
            Default: False.
        per: Whether a hop shows the flits of its whole port, or those of its own VCs. Default:
            "port".
        delay: The time until a change is seen. None is seen before the next cycle. Default: "0 ns".
    """

    counts: Literal["output", "downstream", "output_and_downstream"] | None = None
    only_minimal: bool | None = None
    per: Literal["port", "vc"] | None = None
    delay: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class CutThrough(Table):
    """A combined input-output buffered router for `packet` switching, as in FOGSim. A packet
    crosses only with room in its output's FIFO and in the next switch, and takes its VC as it does.
    Settings that end in `_cycles` count cycles of the fastest link.

    Attributes:
        input_buffer: The input buffer of each port, divided evenly between its VCs. By default each
            VC gets its link's credit round trip and two packets.
        damq: Lets the VCs of an input buffer share a part of it. A VC fills its own room first.
        output_buffer: The FIFO before each link, which its VCs share. Before an endpoint, requests
            and replies have one each. By default four packets.
        speedup: How much faster the crossbar is than the fastest link. It is allocated once in each
            cycle. Default: 1.0.
        pipeline_cycles: The time from a grant until the packet can leave. Default: 5.
        iterations: Rounds of the input-first separable allocator. Default: 2.
        transit_first: Whether packets in transit win an output over those from endpoints. Default:
            False.
        sensor: What an adaptive routing reads as the queue before a hop. The input-queued router
            has a rule of its own without it: the flits that are routed to a port, and those whose
            credits are overdue.
    """

    kind = "cut_through"
    input_buffer: Size | Mapping[str, Size] | None = None
    damq: Damq | None = None
    output_buffer: Size | Mapping[str, Size] | None = None
    speedup: float | None = None
    pipeline_cycles: int | None = None
    iterations: int | None = None
    transit_first: bool | None = None
    sensor: Sensor | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class InputOutputQueued(Table):
    """The input-queued router with a queue for each output VC as well. Its crossbar waits for room
    in those, and they wait for credits. Settings that end in `_cycles` count cycles of its own
    clock.

    Attributes:
        input_buffer: The input buffer of each port, divided evenly between its VCs. By default each
            VC gets its link's credit round trip and two packets.
        damq: Lets the VCs of an input buffer share a part of it. A VC fills its own room first.
        output_buffer: In `input_output_queued`, the queues of each output, divided and by default
            sized like the input buffer. In `input_queued`, the FIFO before each link, which only a
            speedup fills; by default "infinite".
        speedup: How much faster its clock is than the fastest link's. Default: 1.0.
        input_speedup: Crossbar inputs for each port; VCs are dealt out to them. Default: 1.
        output_speedup: Crossbar outputs for each port. Input ports are dealt out to them, or in
            `input_output_queued` the output's VCs. Default: 1.
        routing_cycles: The time to route a packet. Zero stands for lookahead routing. Default: 1.
        vc_allocation_cycles: The time to allocate an output VC. Default: 1.
        switch_allocation_cycles: The time to allocate the crossbar. Default: 1.
        crossbar_cycles: The time to cross the crossbar. Default: 1.
        pipelined: Whether a stage of several cycles takes new work in each. If not, newcomers wait
            for it to empty, as in BookSim. Default: True.
        credit_delay: The time to act on a credit that has arrived. Default: "0 cycles".
        wait_for_tail_credit: Whether an output VC is reused only once the next buffer has emptied.
            Default: False.
        vc_busy_when_full: Whether an output VC is given only while it has a credit. Default: False.
        speculative: Whether a head asks for the crossbar while it asks for a VC. Default: False.
        store_and_forward: Whether a packet is routed only once its tail has arrived. Default:
            False.
        vc_allocator: Matches input VCs to output VCs. Default: "islip".
        switch_allocator: Matches crossbar inputs to crossbar outputs. Default: "islip".
        arbiter: Decides within the allocators, and between the queues of a link. Default:
            "round_robin".
        vc_arbiter: Decides within the VC allocator, if that is to differ.
        sensor: What an adaptive routing reads as the queue before a hop. The input-queued router
            has a rule of its own without it: the flits that are routed to a port, and those whose
            credits are overdue.
    """

    kind = "input_output_queued"
    input_buffer: Size | Mapping[str, Size] | None = None
    damq: Damq | None = None
    output_buffer: Size | Literal["infinite"] | Mapping[str, Size | Literal["infinite"]] | None = (
        None
    )
    speedup: float | None = None
    input_speedup: int | None = None
    output_speedup: int | None = None
    routing_cycles: int | None = None
    vc_allocation_cycles: int | None = None
    switch_allocation_cycles: int | None = None
    crossbar_cycles: int | None = None
    pipelined: bool | None = None
    credit_delay: Time | None = None
    wait_for_tail_credit: bool | None = None
    vc_busy_when_full: bool | None = None
    speculative: bool | None = None
    store_and_forward: bool | None = None
    vc_allocator: Allocator | None = None
    switch_allocator: Allocator | None = None
    arbiter: Arbiter | None = None
    vc_arbiter: Arbiter | None = None
    sensor: Sensor | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class InputQueued(Table):
    """A router with a FIFO for each input VC, a VC allocator and a crossbar, as in BookSim.
    Settings that end in `_cycles` count cycles of its own clock.

    Attributes:
        input_buffer: The input buffer of each port, divided evenly between its VCs. By default each
            VC gets its link's credit round trip and two packets.
        damq: Lets the VCs of an input buffer share a part of it. A VC fills its own room first.
        output_buffer: In `input_output_queued`, the queues of each output, divided and by default
            sized like the input buffer. In `input_queued`, the FIFO before each link, which only a
            speedup fills; by default "infinite".
        speedup: How much faster its clock is than the fastest link's. Default: 1.0.
        input_speedup: Crossbar inputs for each port; VCs are dealt out to them. Default: 1.
        output_speedup: Crossbar outputs for each port. Input ports are dealt out to them, or in
            `input_output_queued` the output's VCs. Default: 1.
        routing_cycles: The time to route a packet. Zero stands for lookahead routing. Default: 1.
        vc_allocation_cycles: The time to allocate an output VC. Default: 1.
        switch_allocation_cycles: The time to allocate the crossbar. Default: 1.
        crossbar_cycles: The time to cross the crossbar. Default: 1.
        pipelined: Whether a stage of several cycles takes new work in each. If not, newcomers wait
            for it to empty, as in BookSim. Default: True.
        credit_delay: The time to act on a credit that has arrived. Default: "0 cycles".
        wait_for_tail_credit: Whether an output VC is reused only once the next buffer has emptied.
            Default: False.
        vc_busy_when_full: Whether an output VC is given only while it has a credit. Default: False.
        speculative: Whether a head asks for the crossbar while it asks for a VC. Default: False.
        store_and_forward: Whether a packet is routed only once its tail has arrived. Default:
            False.
        vc_allocator: Matches input VCs to output VCs. Default: "islip".
        switch_allocator: Matches crossbar inputs to crossbar outputs. Default: "islip".
        arbiter: Decides within the allocators, and between the queues of a link. Default:
            "round_robin".
        vc_arbiter: Decides within the VC allocator, if that is to differ.
        sensor: What an adaptive routing reads as the queue before a hop. The input-queued router
            has a rule of its own without it: the flits that are routed to a port, and those whose
            credits are overdue.
    """

    kind = "input_queued"
    input_buffer: Size | Mapping[str, Size] | None = None
    damq: Damq | None = None
    output_buffer: Size | Literal["infinite"] | Mapping[str, Size | Literal["infinite"]] | None = (
        None
    )
    speedup: float | None = None
    input_speedup: int | None = None
    output_speedup: int | None = None
    routing_cycles: int | None = None
    vc_allocation_cycles: int | None = None
    switch_allocation_cycles: int | None = None
    crossbar_cycles: int | None = None
    pipelined: bool | None = None
    credit_delay: Time | None = None
    wait_for_tail_credit: bool | None = None
    vc_busy_when_full: bool | None = None
    speculative: bool | None = None
    store_and_forward: bool | None = None
    vc_allocator: Allocator | None = None
    switch_allocator: Allocator | None = None
    arbiter: Arbiter | None = None
    vc_arbiter: Arbiter | None = None
    sensor: Sensor | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class OutputQueued(Table):
    """An ideal switch: any number of inputs can write to an output's queues at once, so a packet
    waits at its input only while its queue is full. Settings that end in `_cycles` count cycles of
    its own clock.

    Attributes:
        input_buffer: The input buffer of each port, divided evenly between its VCs. By default each
            VC gets its link's credit round trip and two packets.
        damq: Lets the VCs of an input buffer share a part of it. A VC fills its own room first.
        output_buffer: The queues of each output, divided evenly between its VCs. By default
            "infinite".
        speedup: How much faster its clock is than the fastest link's. Default: 1.0.
        routing_cycles: The time to route a packet, which starts as it arrives. Zero stands for
            lookahead routing. Default: 1.
        crossbar_cycles: The time from an input to an output queue, in which a packet already has
            its place there. Default: 1.
        credit_delay: The time to act on a credit that has arrived. Default: "0 cycles".
        store_and_forward: Whether a packet is routed only once its tail has arrived. Default:
            False.
        arbiter: Decides between the packets that want a place in one queue, and between a link's
            VCs. Default: "round_robin".
        sensor: What an adaptive routing reads as the queue before a hop. The input-queued router
            has a rule of its own without it: the flits that are routed to a port, and those whose
            credits are overdue.
    """

    kind = "output_queued"
    input_buffer: Size | Mapping[str, Size] | None = None
    damq: Damq | None = None
    output_buffer: Size | Literal["infinite"] | Mapping[str, Size | Literal["infinite"]] | None = (
        None
    )
    speedup: float | None = None
    routing_cycles: int | None = None
    crossbar_cycles: int | None = None
    credit_delay: Time | None = None
    store_and_forward: bool | None = None
    arbiter: Arbiter | None = None
    sensor: Sensor | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Rosetta(Table):
    """Slingshot's switch: 64 ports on 4 × 8 tiles, with virtual output queues in its input buffers,
    a request and a grant before each packet, and traffic classes. It needs `packet` switching.

    Attributes:
        latency: From a head's arrival until it leaves an idle switch, its request and grant
            included. An acknowledgement takes as long. Default: "350 ns".
        data_path: What an input's row bus carries in each `data_cycle`. Default: "48 B".
        data_cycle: The period of that bus. Default: "1.2 ns".
        input_buffer: Each port's input buffer. By default 256 KiB, or more if its VCs and classes
            need it.
        reserved: The part of it that each VC has to itself; the rest is shared. By default the VCs
            divide half of it, and each has at least a packet.
        output_buffer: How much an output may have granted and not yet sent, when it grants the next
            packet. More hides busy row buses, and delays urgent classes. Default: "1 packet".
    """

    kind = "rosetta"
    latency: Time | None = None
    data_path: Size | None = None
    data_cycle: Time | None = None
    input_buffer: Size | Mapping[str, Size] | None = None
    reserved: Size | None = None
    output_buffer: Size | None = None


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
class Butterfly(Table):
    """Stages of k × k crossbars between kⁿ endpoints. Every packet crosses them all, on its only
    path.

    Attributes:
        arity: Inputs, and outputs, of each crossbar (k).
        stages: Stages (n).
    """

    kind = "butterfly"
    arity: int
    stages: int


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Dragonfly(Table):
    """Groups of switches, fully connected or in rows and columns, with every pair of groups joined
    by global links.

    Attributes:
        endpoints_per_switch: Endpoints on each switch (p).
        switches_per_group: Switches in each group (a).
        global_links_per_switch: Global ports on each switch (h).
        groups: Groups. By default as many as `endpoints` needs, or else the most, a × h + 1.
        links_per_group_pair: Parallel global links between two groups. By default as many as the
            ports allow.
        endpoints: Endpoints in all, if the last switches are not full.
        taper: The part of those global links that is kept, rounded to whole links. By default all.
        rows: Rows in each group. A switch is then linked only to the others of its row and of its
            column, as in Aries. By default 1.
        local_links: Parallel links between two switches of a row. By default 1.
        column_links: The same for a column. By default `local_links`.
        rails: Consecutive endpoints are dealt out among so many neighbouring switches, so that the
            NICs of a node hang on different ones. By default 1.
    """

    kind = "dragonfly"
    endpoints_per_switch: int
    switches_per_group: int
    global_links_per_switch: int
    groups: int | None = None
    links_per_group_pair: int | None = None
    endpoints: int | None = None
    taper: float | None = None
    rows: int | None = None
    local_links: int | None = None
    column_links: int | None = None
    rails: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class DragonflyPlus(Table):
    """Groups in which each leaf has a link to each spine. Leaves hold the endpoints, and the
    spines' global links join every pair of groups.

    Attributes:
        endpoints_per_leaf: Endpoints on each leaf.
        leaves_per_group: Leaves in each group.
        spines_per_group: Spines in each group (s).
        global_links_per_spine: Global ports on each spine (h).
        groups: Groups. By default as many as `endpoints` needs, or else the most, s × h + 1.
        links_per_group_pair: Parallel global links between two groups. By default as many as the
            ports allow.
        endpoints: Endpoints in all, if the last leaves are not full.
    """

    kind = "dragonfly_plus"
    endpoints_per_leaf: int
    leaves_per_group: int
    spines_per_group: int
    global_links_per_spine: int
    groups: int | None = None
    links_per_group_pair: int | None = None
    endpoints: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class FatTree(Table):
    """Levels of switches, with the endpoints on the lowest: a folded Clos network. Give either the
    `radix`, or the ports `down` and `up` at each level.

    Attributes:
        radix: Ports on each switch. Half of them lead up, except on roots and on tapered leaves.
            Beside `down` it only adds unwired ports.
        levels: Levels of switches. By default the fewest that hold `endpoints`, or else 2.
        taper: A leaf's ports down for each port up. By default 1.
        down: Ports that lead down from a switch of each level, from the leaves to the roots.
        up: Ports that lead up: one number, or one for each level but the roots'.
        parallel_links: Links between a switch and each of its parents: one number, or one for each
            level but the roots'. By default 1; but without `down`, roots with ports to spare are
            merged.
        endpoints: Endpoints in all, which fill the leaves in order. By default as many as fit.
        rails: Makes it rail-optimised, for nodes with this many NICs: each NIC of a node hangs on
            the leaf of its own rail. Set `network.node.endpoints` to the same number.
    """

    kind = "fat_tree"
    radix: int | None = None
    levels: int | None = None
    taper: float | None = None
    down: Sequence[int] | None = None
    up: int | Sequence[int] | None = None
    parallel_links: int | Sequence[int] | None = None
    endpoints: int | None = None
    rails: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class File(Table):
    """Any graph, from an edge list, GraphML, BookSim's anynet or the output of `ibnetdiscover`.

    Attributes:
        path: The file.
        format: Its format. By default its content tells.
        hosts: The vertices that are hosts, by name, with `*` for any text. Each link of a host ends
            in an endpoint. By default those that the file marks, or else those called like `h3` or
            `node12`.
        endpoints_per_switch: Endpoints that the file does not show: a number, or a table such as `{
            "leaf*" = 16 }`. By default none, or 1 if the graph has no other.
        radix: Ports on each switch, of which the spare ones are unwired. By default the most that
            one uses.
        ignore: What to take from `network.links` even where the file gives it.
    """

    kind = "file"
    path: str | PathLike[str]
    format: Literal["edge_list", "graphml", "anynet", "ibnetdiscover"] | None = None
    hosts: int | str | Sequence[int | str] | None = None
    endpoints_per_switch: int | Mapping[str, int] | None = None
    radix: int | None = None
    ignore: Literal["rate", "latency"] | Sequence[Literal["rate", "latency"]] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Graph(Table):
    """Any graph, link by link. In Python, a NetworkX graph or a list of edges stands for one.

    Attributes:
        links: Two names for each link, and then its rate and latency if it has its own, such as
            `["a", "b", "20 ns"]`. A name alone is a vertex that may have no link.
        hosts: The vertices that are hosts, by name, with `*` for any text. Each link of a host ends
            in an endpoint. By default those called like `h3` or `node12`.
        endpoints_per_switch: Endpoints that the links do not show: a number, or a table such as `{
            "leaf*" = 16 }`. By default none, or 1 if the graph has no other.
        radix: Ports on each switch, of which the spare ones are unwired. By default the most that
            one uses.
    """

    kind = "graph"
    links: Sequence[Sequence[int | str]]
    hosts: int | str | Sequence[int | str] | None = None
    endpoints_per_switch: int | Mapping[str, int] | None = None
    radix: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Hyperx(Table):
    """A grid in which each switch has a link to every other of each of its rows. Sides of 2 make a
    hypercube, and equal sides a flattened butterfly.

    Attributes:
        shape: Switches along each dimension, such as `[8, 8]`. The first varies fastest in their
            numbers.
        endpoints_per_switch: Endpoints on each switch. A list such as `[2, 2]` makes them a block,
            with a side for each dimension, and numbers them row by row across the whole network.
            Default: [1].
        parallel_links: Links between two switches of a row: one number, or one for each dimension.
            Default: [1].
        latency_per_step: Makes a link's latency this much for each step between its ends'
            coordinates: one time, or one for each dimension. By default all links have the latency
            of their kind.
    """

    kind = "hyperx"
    shape: Sequence[int]
    endpoints_per_switch: int | Sequence[int] | None = None
    parallel_links: int | Sequence[int] | None = None
    latency_per_step: Time | Sequence[Time] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Mesh(Table):
    """A grid of switches, each with a link to each neighbour.

    Attributes:
        shape: Switches along each dimension, such as `[8, 8]`. The first varies fastest in their
            numbers.
        endpoints_per_switch: Endpoints on each switch. A list such as `[2, 2]` makes them a block,
            with a side for each dimension, and numbers them row by row across the whole network.
            Default: [1].
        parallel_links: Links between two neighbours: one number, or one for each dimension.
            Default: [1].
        express_latency: In two dimensions, adds express links of this latency: each switch on an
            edge uses its spare port to reach the one half-way along that edge.
    """

    kind = "mesh"
    shape: Sequence[int]
    endpoints_per_switch: int | Sequence[int] | None = None
    parallel_links: int | Sequence[int] | None = None
    express_latency: Time | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class ParkingLot(Table):
    """A chain of switches with one more endpoint at its far end: the exit, which has the last
    number.

    Attributes:
        switches: Switches in the chain.
        endpoints_per_switch: Endpoints on each switch, besides the exit. Default: 1.
    """

    kind = "parking_lot"
    switches: int
    endpoints_per_switch: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SingleSwitch(Table):
    """One switch, with an endpoint on each port.

    Attributes:
        endpoints: Its endpoints.
    """

    kind = "single_switch"
    endpoints: int


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class SlimFly(Table):
    """2q² switches, none more than two links from another, each with about 3q/2 links to others.

    Attributes:
        q: A prime, or a power of one, from 3 up: the switches in each of 2q groups.
        endpoints_per_switch: Endpoints on each switch. By default half as many as its links to
            others, rounded up.
    """

    kind = "slim_fly"
    q: int
    endpoints_per_switch: int | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Torus(Table):
    """A mesh whose every row is closed into a ring.

    Attributes:
        shape: Switches along each dimension, such as `[8, 8]`. The first varies fastest in their
            numbers.
        endpoints_per_switch: Endpoints on each switch. A list such as `[2, 2]` makes them a block,
            with a side for each dimension, and numbers them row by row across the whole network.
            Default: [1].
        parallel_links: Links between two neighbours: one number, or one for each dimension.
            Default: [1].
    """

    kind = "torus"
    shape: Sequence[int]
    endpoints_per_switch: int | Sequence[int] | None = None
    parallel_links: int | Sequence[int] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class ByPhase(Table):
    """A packet keeps its class of VCs on every link, the last included, until its path enters a new
    phase: on a dragonfly, with a global hop. BookSim's dragonfly does this.
    """

    kind = "by_phase"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class FixedOrder(Table):
    """Each step of the routing's longest path has VCs of its own on its kind of link. Spare VCs are
    divided between the steps that are no escapes, and the hop to an endpoint may use any.
    """

    kind = "fixed_order"


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Flexvc(Table):
    """A hop may use any VC that leaves higher ones for the rest of its path. A detour that has too
    few is opportunistic: it is taken only with room for the whole packet, which otherwise goes on
    minimally. Replies may use the VCs of requests as well as their own.

    Attributes:
        selection: Which of those VCs a packet takes. Default: "shortest_queue".
    """

    kind = "flexvc"
    selection: Literal["shortest_queue", "highest", "lowest", "random"] | None = None


@dataclass(kw_only=True, slots=True, eq=False, repr=False)
class Listed(Table):
    """Each phase of the routing has the VCs that are listed for it, on every kind of link. They may
    overlap, or leave some unused; `flitwise check` tells whether that can deadlock.

    Attributes:
        phases: The VCs of each phase, such as `[[0, 1], [1, 2]]`. The last list serves any further
            phases.
        to_endpoint: Whether the hop to an endpoint keeps to the VCs of the hop before. By default
            it may use any. Default: False.
    """

    kind = "listed"
    phases: Sequence[Sequence[int]]
    to_endpoint: bool | None = None


Size: TypeAlias = str
Rate: TypeAlias = str
Time: TypeAlias = str
Length: TypeAlias = str
Allocator: TypeAlias = (
    Islip
    | SeparableInputFirst
    | SeparableOutputFirst
    | Wavefront
    | Literal["islip", "separable_input_first", "separable_output_first", "wavefront"]
)
Arbiter: TypeAlias = (
    Age
    | LeastRecentlyServed
    | Priority
    | RandomArbiter
    | RoundRobin
    | Literal["age", "least_recently_served", "priority", "random", "round_robin"]
)
Arrivals: TypeAlias = (
    Bernoulli | OnOff | Paced | Periodic | Literal["bernoulli", "on_off", "paced", "periodic"]
)
Framing: TypeAlias = Custom | Enhanced | Ethernet | Roce | Literal["enhanced", "ethernet", "roce"]
Job: TypeAlias = (
    AllToAll
    | Batch
    | Collective
    | External
    | MatrixJob
    | Pulse
    | PythonJob
    | RequestReply
    | SkeletonJob
    | Stream
    | Synthetic
    | Trace
    | Literal["all_to_all", "external", "matrix", "stream"]
)
Pattern: TypeAlias = (
    BisectionStress
    | BitComplement
    | BitReverse
    | BitRotate
    | Hotspot
    | IncastPattern
    | List
    | MatrixPattern
    | Neighbor
    | NextGroup
    | Offset
    | OtherGroup
    | PermuteDimensions
    | PythonPattern
    | Quadrant
    | RandomMirror
    | RandomNeighbor
    | RandomPermutation
    | RowToColumn
    | Scan
    | SwapHalves
    | Tornado
    | Transpose
    | Uniform
    | Literal[
        "bisection_stress",
        "bit_complement",
        "bit_reverse",
        "bit_rotate",
        "incast",
        "neighbor",
        "next_group",
        "other_group",
        "permute_dimensions",
        "quadrant",
        "random_mirror",
        "random_neighbor",
        "random_permutation",
        "row_to_column",
        "scan",
        "swap_halves",
        "tornado",
        "transpose",
        "uniform",
    ]
)
Placement: TypeAlias = (
    ByGroup
    | Interleaved
    | Linear
    | RandomPlacement
    | Literal["by_group", "interleaved", "linear", "random"]
)
Protocol: TypeAlias = Ecn | NoneProtocol | SlingshotProtocol | Literal["ecn", "none", "slingshot"]
Routing: TypeAlias = (
    AnyOrder
    | Booksim
    | CommonAncestor
    | Dal
    | DestinationTag
    | DimensionOrder
    | Fpar
    | LeastCongested
    | Minimal
    | MinimalAdaptive
    | Par
    | Piggyback
    | PlanarAdaptive
    | PythonRouting
    | Romm
    | ShortestPath
    | SkippingDimensions
    | SlingshotRouting
    | TableRouting
    | Ugal
    | UpAcrossDown
    | UpDown
    | Valiant
    | XyYx
    | Literal[
        "any_order",
        "common_ancestor",
        "dal",
        "destination_tag",
        "dimension_order",
        "fpar",
        "least_congested",
        "minimal",
        "minimal_adaptive",
        "par",
        "piggyback",
        "planar_adaptive",
        "romm",
        "shortest_path",
        "skipping_dimensions",
        "slingshot",
        "table",
        "ugal",
        "up_across_down",
        "up_down",
        "valiant",
        "xy_yx",
    ]
)
Skeleton: TypeAlias = (
    Amg
    | Amr
    | Bigfft
    | Bisection
    | ClientServer
    | Fft
    | FillBoundary
    | Gpcnet
    | Halo3D
    | Hpcg
    | IncastSkeleton
    | Lammps
    | Milc
    | Minife
    | Multigrid
    | PingPong
    | Resnet
    | Sweep3D
    | Training
    | Literal[
        "amg",
        "amr",
        "bigfft",
        "bisection",
        "client_server",
        "fft",
        "fill_boundary",
        "gpcnet",
        "halo3d",
        "hpcg",
        "incast",
        "lammps",
        "milc",
        "minife",
        "multigrid",
        "ping_pong",
        "resnet",
        "sweep3d",
        "training",
    ]
)
StashUse: TypeAlias = (
    Collectives
    | Congestion
    | DeadlockRecovery
    | Lhrp
    | NoneStashUse
    | RetransmissionStashUse
    | Srp
    | Literal[
        "collectives", "congestion", "deadlock_recovery", "lhrp", "none", "retransmission", "srp"
    ]
)
Switch: TypeAlias = (
    CutThrough
    | InputOutputQueued
    | InputQueued
    | OutputQueued
    | Rosetta
    | Tiled
    | Literal[
        "cut_through", "input_output_queued", "input_queued", "output_queued", "rosetta", "tiled"
    ]
)
Topology: TypeAlias = (
    Butterfly
    | Dragonfly
    | DragonflyPlus
    | FatTree
    | File
    | Graph
    | Hyperx
    | Mesh
    | ParkingLot
    | SingleSwitch
    | SlimFly
    | Torus
    | Literal["fat_tree"]
)
VcPolicy: TypeAlias = (
    ByPhase | FixedOrder | Flexvc | Listed | Literal["by_phase", "fixed_order", "flexvc"]
)
