"""Parameter sweeps."""

EXPORTS: dict[str, str] = {
    "Cluster": "core.executors.cluster",
    "Sweep": "learners.experiments.sweeps",
    "read_sweep": "learners.experiments.store",
    "summarize_sweep": "learners.experiments.results",
    "sweep": "learners.experiments.sweeps",
}
