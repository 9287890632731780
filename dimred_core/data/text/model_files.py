"""Where a sentence model's files are. `fetch_model` is the only code that reaches a network."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dimred_core import work
from dimred_core.errors import DimredError, extra_needed

USUAL_MODEL, USUAL_MEGABYTES = "Xenova/all-MiniLM-L6-v2", 24
FOLDERS = "DIMRED_MODEL_FOLDERS"  # If this is set, as the app does, no other folder is read.

_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_NEEDS = f"Dimred needs {_TOKENIZER} and an ONNX file such as {_NETWORKS[1]}, as {USUAL_MODEL} has."


class ModelAbsent(DimredError):
    """The model is named as one on the hub, and has not been fetched."""


@dataclass(frozen=True)
class ModelFiles:
    network: Path
    tokenizer: Path
    uses_first_token: bool  # for the text's vector, in place of the mean of all its tokens


def require_runtime() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise DimredError(extra_needed("A sentence model", "text"))


def find_model(name: str) -> ModelFiles:
    """In a folder, or among the models that have been fetched."""
    require_runtime()
    if FOLDERS not in os.environ or name in os.environ[FOLDERS].split(os.pathsep):
        if (folder := Path(name).expanduser()).is_dir():
            if files := _files_in(folder):
                return files
            raise DimredError(f"The folder {name} holds no sentence model. {_NEEDS}")
        other = "a folder"
    else:
        other = f"a folder that {FOLDERS} lists"
    if not _HUB_NAME.fullmatch(name) or ".." in name or "--" in name:
        raise DimredError(f"{name!r} is neither {other} nor a model's name, like {USUAL_MODEL}.")
    from huggingface_hub import try_to_load_from_cache

    held = try_to_load_from_cache(name, _TOKENIZER)
    if isinstance(held, str) and (files := _files_in(Path(held).parent)):
        return files
    raise ModelAbsent(
        f"The sentence model {name} is not on this computer, and nothing is downloaded unasked. "
        f"Fetch it on the app's Data page, or with: dimred fetch {name}"
    )


def awaits_download(name: str) -> bool:
    try:
        find_model(name)
    except DimredError as error:
        return isinstance(error, ModelAbsent)
    return False


def fetch_if_asked(options: Mapping[str, Any]) -> None:
    """To give a model's name as a flag or a keyword is to ask for it. A saved recipe does not."""
    if name := options.get("text_model"):
        fetch_model(str(name))


def fetch_model(name: str) -> ModelFiles:
    """Download a model's weights and tokenizer unless they are here. Only for a user who asked."""
    try:
        return find_model(name)
    except ModelAbsent:
        pass
    from huggingface_hub import HfApi, hf_hub_download

    work.progress(0, f"Downloading {name}")
    try:
        listed = HfApi().list_repo_files(name)
        network = next((file for file in _NETWORKS if file in listed), None)
        wanted = [file for file in (_POOLING, network, _TOKENIZER) if file and file in listed]
        for at, file in enumerate(wanted if network and _TOKENIZER in listed else ()):
            work.progress(at / len(wanted), f"Downloading {name}")
            hf_hub_download(name, file)
    except Exception as error:  # The hub's client raises its HTTP library's errors as they come.
        raise DimredError(
            f"{name} could not be fetched from the model hub ({type(error).__name__}). Check its "
            "name and the connection, or name a folder that holds the model."
        ) from error
    if not network or _TOKENIZER not in listed:
        raise DimredError(f"{name} has no files that can be run without its own code. {_NEEDS}")
    return find_model(name)


def _files_in(folder: Path) -> ModelFiles | None:
    network = next((folder / file for file in _NETWORKS if (folder / file).is_file()), None)
    if network is None or not (folder / _TOKENIZER).is_file():
        return None
    try:
        pooling = json.loads((folder / _POOLING).read_bytes())
    except (FileNotFoundError, ValueError):
        pooling = {}
    is_first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return ModelFiles(network, folder / _TOKENIZER, bool(is_first))
