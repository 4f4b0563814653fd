"""Finding a checkpoint's folder: on disk, in the Hugging Face cache, or by downloading it."""

import logging
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.files import read_json
from pivotcomp.translators.published.tensors import LAYOUTS, weight_files

logger = logging.getLogger(__name__)

CONFIG = "config.json"
_TOKENISER_FILES = {"t5": ("spiece.model",), "marian": ("source.spm", "target.spm", "vocab.json")}
_TIMEOUT_SECONDS = 60
_OPTIONAL_FILES = ("tokenizer_config.json", "target_vocab.json")


def fetch(name: str) -> Path:
    """The complete folder of a checkpoint. The network is used only for what is not cached."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = cached(name) or _download(name)
    if missing := _missing_file(name, folder):
        raise PivotcompError(f"{name}: incomplete checkpoint: no {missing}; download it again")
    return folder


def cached(name: str) -> Path | None:
    """The folder of a hub checkpoint, if all of it is in the cache."""
    try:
        config = huggingface_hub.try_to_load_from_cache(name, CONFIG)
    except errors.HFValidationError:
        return None
    if isinstance(config, str) and not _missing_file(name, Path(config).parent):
        return Path(config).parent
    return None


def cached_with_prefix(prefix: str) -> list[str]:
    """The hub names that start with `prefix` and are wholly in the cache."""
    try:
        names = [repo.repo_id for repo in huggingface_hub.scan_cache_dir().repos]
    except errors.CacheNotFound:
        return []
    return sorted(name for name in names if name.startswith(prefix) and cached(name))


def _missing_file(name: str, folder: Path) -> str | None:
    if not (folder / CONFIG).is_file():
        return CONFIG
    paths = [folder / file for file in _tokeniser_files(name, folder)] + weight_files(folder)
    if not weight_files(folder):
        return "model.safetensors or pytorch_model.bin"
    return next((path.name for path in paths if not path.is_file()), None)


def _tokeniser_files(name: str, folder: Path) -> tuple[str, ...]:
    family = str(read_json(folder / CONFIG).get("model_type"))
    if family not in _TOKENISER_FILES:
        raise PivotcompError(
            f"{name}: unsupported model type {family}; name a T5, Flan-T5 or Marian checkpoint"
        )
    return _TOKENISER_FILES[family]


def _download(name: str) -> Path:
    try:
        # Unlike the client's other calls, this one fails at once when the hub is out of reach.
        listing = huggingface_hub.model_info(name, timeout=_TIMEOUT_SECONDS).siblings
        available = [file.rfilename for file in listing or ()]
        logger.info("downloading %s", name)
        # The config comes first, so that an unsupported model costs no large download.
        folder = Path(huggingface_hub.hf_hub_download(name, CONFIG)).parent
        layout = next((file for file in LAYOUTS if file in available), "")
        for file in (*_OPTIONAL_FILES, *_tokeniser_files(name, folder), layout):
            if file in available:
                huggingface_hub.hf_hub_download(name, file)
        for shard in weight_files(folder):
            if not shard.exists():
                huggingface_hub.hf_hub_download(name, shard.name)
    except PivotcompError:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        raise PivotcompError(
            f"{name}: no such folder, and no public checkpoint of that name on the Hugging Face "
            "hub; name another translator with --forward and --backward, or --model"
        ) from None
    except Exception as error:  # The hub's client passes on its HTTP library's errors.
        raise PivotcompError(
            f"{name}: cannot download it from the Hugging Face hub ({first_line(error)}); check "
            "the connection and run this again, or name a local folder with --forward and "
            "--backward, or --model"
        ) from None
    return folder
