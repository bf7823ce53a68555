"""Figure 12: an incast that comes in bursts."""

from itertools import product

from flitwise._impact.outcome import Cell, heat_map
from flitwise._papers.slingshot.scenes import System, predicted, size_text, sized, skeleton
from flitwise._plot.draw import draw
from flitwise.study import AtMost, Claim, Estimate, Study

# The paper's "does not affect the victim".
_SLIGHT = 1.05


def run(study: Study) -> None:
    sizes = sized(study, (8, 16 << 10, 128 << 10, 1 << 20), (16 << 10,))
    bursts, gaps = sized(study, ((1, 100, 10**6), (1, 100, 1000)), ((1,), (1, 100)))
    cases = {str(case): case for case in product(sizes, bursts, gaps)}
    aggressors = {
        name: skeleton(
            "gpcnet", test="put_incast", message=f"{size} B", burst=burst, gap=f"{gap} us"
        )
        for name, (size, burst, gap) in cases.items()
    }
    # The victim outlasts a few of the longest gaps.
    length = sized(study, 48, 6)
    options = {"placement": "interleaved", "iterations": length, "max_iterations": length}
    system = System.slingshot(study, "malbec")
    found = system.impact(study, "figure-12", "all_to_all:128B", aggressors, **options)

    rows: dict[str, list[Cell]] = {}
    worst = dict.fromkeys(sizes, 0.0)
    for cell in found.summary["cells"]:
        size, burst, gap = cases[cell["aggressor"]]
        row = rows.setdefault(f"{size_text(size)}, bursts of {burst:,}", [])
        row.append(cell | {"victim": f"gap of {gap:,} µs"})
        worst[size] = max(worst[size], cell["impact"])
    caption = f"{predicted(12)}: a 128 B all-to-all on Malbec, interleaved with an incast in bursts"
    study.figure("figure-12", draw(heat_map(rows)), caption)
    study.claim(Claim(predicted(12), "Worst", 1.21, Estimate(max(worst.values()))))
    extremes = Estimate(max(worst[sizes[0]], worst[sizes[-1]]))
    study.claim(Claim(predicted(12), "Worst with 8 B or 1 MiB", AtMost(_SLIGHT), extremes))
