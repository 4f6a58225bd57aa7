"""Running one of the networks in `assets`, with ONNX Runtime."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from digitree.core.concurrency.threads import core_count
from digitree.core.features.ink import Floats

_WORTH_THREADS = 3_000  # pixels; for less, waking another thread takes longer than the work


def run_network(name: str, images: Floats) -> list[Floats]:
    threads = min(core_count(), 4) if images.size >= _WORTH_THREADS else 1
    outputs: list[Floats] = _session(name, threads).run(None, {"images": images})
    return outputs


@cache
def network_digest(name: str) -> str:
    """Differs whenever what was stored from this network must be computed again."""
    return hashlib.sha256(_weights(name)).hexdigest()[:16]


def _weights(name: str) -> bytes:
    return (files("digitree.assets") / f"{name}.onnx").read_bytes()


@cache
def _session(name: str, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # sizes differ at every call
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between calls
    return onnxruntime.InferenceSession(_weights(name), options, ["CPUExecutionProvider"])
