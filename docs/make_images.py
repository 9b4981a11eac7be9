"""Remake the pictures in docs/images that come from the examples."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent
# Each picture's example, and the number of its figure there.
IMAGES = {
    "penalties": ("plot_penalties", 1),
    "cross_validation": ("plot_cross_validation", 1),
    "path": ("plot_cross_validation", 2),
    "stability": ("plot_cross_validation", 3),
    "sparsity": ("plot_several_responses", 2),
    "convergence": ("plot_slep_script", 1),
}


def make(folder):
    plt.switch_backend("agg")
    for name, (example, number) in IMAGES.items():
        plt.close("all")
        runpy.run_path(str(DOCS.parent / "examples" / f"{example}.py"))
        plt.figure(number).savefig(folder / f"{name}.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    make(DOCS / "images")
