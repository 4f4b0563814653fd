"""Streaming sentence pairs from TensorFlow Datasets, without TensorFlow."""

import contextlib
import importlib
import logging
import os
from collections.abc import Iterator
from types import SimpleNamespace
from unittest import mock

import tensorflow_datasets as tfds
from ml_collections import ConfigDict

from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.text import tidy
from pivotcomp.training.bitext import Pair

logger = logging.getLogger(__name__)

_OWN_DATA = "--config.data.train=FILE and --config.data.dev=FILE"
_READ_AHEAD = 1024
_EXTRACTOR = "tensorflow_datasets.core.download.extractor"
_GIGAWORD = "tensorflow_datasets.summarization.gigaword"


class TfdsBitext:
    """Two fields of a data set, which is downloaded and prepared if it is not there yet."""

    def __init__(self, data: ConfigDict, fields: tuple[str, str]) -> None:
        self._fields = fields
        # Private, but the only switch for the look-up on Google's bucket when a builder is made.
        tfds.core.utils.gcs_utils._is_gcs_disabled = True
        try:
            self._builder = _builder(data)
            if not self._builder.is_prepared():
                _announce(data, self._builder.data_dir)
                download = tfds.download.DownloadConfig(try_download_gcs=False)
                with _without_tensorflow(_EXTRACTOR), _without_tensorflow(_GIGAWORD):
                    self._builder.download_and_prepare(download_config=download)
        except Exception as error:  # TFDS passes on whatever its many libraries raise.
            raise PivotcompError(
                f"could not get {data.tfds} ({first_line(error)}); "
                f"try again, or train on your own bitext with {_OWN_DATA}"
            ) from None
        if not set(fields) <= set(self._builder.info.features):
            raise PivotcompError(f"{data.tfds} does not hold both {' and '.join(fields)}")

    def has(self, split: str) -> bool:
        """Whether the data set has a split."""
        return split in self._builder.info.splits

    def read(self, split: str) -> Iterator[Pair]:
        """Tidied pairs. Those with an empty side are passed over."""
        source = self._builder.as_data_source(split=split)
        for start in range(0, len(source), _READ_AHEAD):
            for record in source.__getitems__(range(start, min(start + _READ_AHEAD, len(source)))):
                first, second = (tidy(record[field].decode()) for field in self._fields)
                if first and second:
                    yield first, second


def _builder(data: ConfigDict) -> tfds.core.DatasetBuilder:
    # TFDS does not find the WMT builders by name until one of their modules is imported.
    wmt = importlib.import_module("tensorflow_datasets.translate.wmt14").wmt
    options = {"data_dir": data.tfds_dir or None, "file_format": "array_record"}
    builder = tfds.builder(data.tfds, try_gcs=False, **options)
    if not data.tfds_subsets:
        return builder
    subsets = data.tfds_subsets.split(",")
    config = wmt.WmtConfig(
        name="_".join([builder.name, *subsets]),
        version=builder.version,
        language_pair=builder.builder_config.language_pair,
        subsets={"train": subsets, "validation": builder.subsets["validation"]},
    )
    return wmt.WmtTranslate(config=config, **options)


def _without_tensorflow(module: str) -> contextlib.AbstractContextManager[object]:
    """A module of TFDS reads files with two TensorFlow functions that Python has too."""
    stand_in = SimpleNamespace(
        io=SimpleNamespace(gfile=SimpleNamespace(GFile=open)),
        compat=SimpleNamespace(as_text=os.fsdecode),
    )
    return mock.patch.object(importlib.import_module(module), "tf", stand_in, create=True)


def _announce(data: ConfigDict, folder: str) -> None:
    logger.info(
        "downloading %s (%s) for %s. Smaller choices: add :small (a CPU) or :smoke "
        "(a minute, no download) to the config's name, or give your own bitext with %s",
        " ".join(filter(None, [data.tfds, data.tfds_subsets])),
        data.download_size or "size unknown",
        folder,
        _OWN_DATA,
    )
