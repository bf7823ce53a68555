"""The victims of the paper's Table I and Figure 9, as skeletons."""

from flitwise._papers.slingshot.scenes import Job, skeleton


def _shortened(kind: str, factor: int) -> Job:
    """Computation and messages shrink alike, to an iteration of about 100 µs."""
    return skeleton(kind) | {"compute_scale": 1 / factor, "scale": 1 / factor}


def _service(microseconds: int, request: str, response: str) -> Job:
    time = f"{microseconds} us"
    return skeleton(
        "client_server", service=time, variation=0.2, request=request, response=response
    )


APPLICATIONS = {
    "MILC": _shortened("milc", 4),
    "HPCG": _shortened("hpcg", 32),
    "LAMMPS": _shortened("lammps", 8),
    "FFT": _shortened("fft", 8),
    "resnet": _shortened("resnet", 512),
}
# In the order of their real service times, which run from microseconds to seconds.
TAILBENCH = {
    "silo": _service(20, "128 B", "128 B"),
    "img-dnn": _service(100, "6 KiB", "128 B"),
    "xapian": _service(300, "128 B", "1 KiB"),
    "sphinx": _service(2000, "64 KiB", "128 B"),
}
SMALL = {
    "all-reduce 8 B": "all_reduce:8B",
    "all-to-all 128 B": "all_to_all:128B",
    "barrier": "barrier",
}
BENCHMARKS = SMALL | {
    "all-reduce 128 KiB": "all_reduce:128KiB",
    "ping-pong 8 B": "ping_pong:8B",
    "ping-pong 128 KiB": "ping_pong:128KiB",
    "halo3d": "halo3d",
    "incast": "incast:1KiB",
}
