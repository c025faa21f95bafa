"""Makes a model2vec model from a sentence-transformers model."""

from __future__ import annotations

import tempfile
from importlib.util import find_spec
from pathlib import Path

from obsidian_bridge.errors import MissingExtraError, WikiError


def distill(name: str, output: Path) -> None:
    """`output` appears whole or not at all."""
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise WikiError("exists", f"{output} already exists.", "Remove it, or name another --output.")
    missing = MissingExtraError("Distilling needs torch and transformers.", "distill")
    if not find_spec("torch"):
        raise missing
    try:
        from model2vec.distill import distill as distil_model
    except ImportError:
        raise missing from None
    try:
        model = distil_model(name, quantize_to="int8")
    except Exception as error:  # the errors of the hub and of transformers share no base
        cause = str(error).partition("\n")[0]
        hint = "Name a sentence-transformers model on the hub, or its folder."
        raise WikiError("distill-failed", f"{name} could not be distilled: {cause}", hint) from None
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        staged = Path(scratch) / "model"
        model.save_pretrained(staged)
        if output.exists():
            output.rmdir()
        staged.rename(output)
