"""Runs a format's jobs: batches what they ask for, and keeps one compressor to answer them."""

import argparse
import gc
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from pivotcomp.cli import options
from pivotcomp.cli.lines import check_input, check_language, in_batches
from pivotcomp.cli.outputs import SOMETHING_MISSED, open_outputs
from pivotcomp.files import TextFile
from pivotcomp.formats.jobs import Done, Job, Request, Running, finish

if TYPE_CHECKING:
    from pivotcomp.compression.compressor import Compressor

# Enough for the search to sort by length, and few enough for results to keep coming.
_SEARCHES_PER_BATCH = 8


class _Answerer:
    """Loads a language's models when it is first asked for, and drops the last one's."""

    def __init__(self, args: argparse.Namespace, file: TextFile) -> None:
        self._args, self._file = args, file
        self._lang: str | None = None
        self._compressor: Compressor | None = None
        self._language_checked = False

    def finish(self, batch: Sequence[Running]) -> list[Done]:
        requests = [job.state for job in batch if isinstance(job.state, Request)]
        with ThreadPoolExecutor(1) as pool:  # The check's model loads while ours do.
            checking = pool.submit(self._check_language, requests)
            done = finish(batch, self._args.lang, self._for, first=self._lang)
            checking.result()
        return done

    def _for(self, lang: str) -> "Compressor":
        if self._compressor is None or lang != self._lang:
            if self._compressor:  # Its memory is freed before the next one loads.
                self._compressor = None
                gc.collect()
            self._compressor, self._lang = options.compressor_from(self._args, lang=lang), lang
        return self._compressor

    def _check_language(self, requests: Sequence[Request]) -> None:
        if requests and not self._language_checked:
            unnamed = (request for request in requests if request.lang is None)
            texts = [" ".join(passage.parts) for request in unnamed for passage in request.passages]
            check_language(self._file, texts, self._args.lang, "--lang")
            self._language_checked = True


def run_jobs(args: argparse.Namespace, read: Callable[[TextFile], Iterable[Job | str]]) -> int:
    """Rewrites `args.file`, which `read` turns into jobs. Returns the exit status."""
    options.check_settings(args)
    file = TextFile(args.file, args.encoding)
    answerer = _Answerer(args, file)
    with open_outputs(args, file) as outputs:
        total_lines = check_input(file, read)
        in_batches(
            file,
            map(Running.start, read(file)),
            lambda batch: outputs.write(answerer.finish(batch)),
            total_lines,
            lambda job: job.parts_over_limit() / (_SEARCHES_PER_BATCH * args.batch_size),
        )
    return SOMETHING_MISSED if args.strict and outputs.counts["missed"] else 0
