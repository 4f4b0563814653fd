"""The options by which a command joins other hosts. Without them, no connection is made."""

import argparse
import contextlib
import logging
import signal
import socket
from collections.abc import Iterator

from pivotcomp.cli.process import cache_compilations
from pivotcomp.errors import PivotcompError, UsageError, first_line
from pivotcomp.hosts import ALONE, Hosts

_LOOPBACK = ("localhost:", "127.", "[::1]")


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    """--distributed, or the three options that say the same by hand."""
    add = parser.add_argument_group("several hosts (run the same command on each)").add_argument
    add("--distributed", action="store_true", help="find the other hosts: on a TPU pod, or Slurm")
    add("--coordinator", metavar="HOST:PORT", help="elsewhere: an address of host 0")
    add("--hosts", metavar="N", type=int, help="with --coordinator: how many there are")
    add("--host-id", metavar="I", type=int, help="with --coordinator: this one, from 0")


@contextlib.contextmanager
def joined(args: argparse.Namespace, *, in_step: bool) -> Iterator[Hosts]:
    """Joins the other hosts, before anything has used a device. Only the first says much.

    Hosts that work `in_step` run the same programs, and take SIGTERM as a notice to stop together.
    Others die of it, and compile for themselves.
    """
    by_hand = _check(args)
    if not (args.distributed or by_hand):
        yield ALONE
        return
    if by_hand and args.host_id == 0:
        _check_port(args.coordinator)
    import jax

    # Python would wait for the other hosts on its way out. Nothing is ever left half-written.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    jax.config.update("jax_enable_preemption_service", in_step)
    try:
        jax.distributed.initialize(
            args.coordinator,
            args.hosts,
            args.host_id,
            cluster_detection_method="deactivate" if by_hand else None,
            # JAX would listen on every interface, even for processes of one machine.
            coordinator_bind_address=args.coordinator
            if by_hand and args.coordinator.startswith(_LOOPBACK)
            else None,
        )
    except (RuntimeError, ValueError) as error:
        raise PivotcompError(
            f"cannot join the other hosts ({first_line(error)}); off a TPU pod or Slurm, "
            "give --coordinator, --hosts and --host-id"
        ) from None
    hosts = Hosts(jax.process_index(), jax.process_count())
    if not hosts.is_lead:
        logging.getLogger("pivotcomp").setLevel(logging.WARNING)
        if not in_step:
            _cache_own_compilations(hosts.index)
    yield hosts
    jax.distributed.shutdown()


def _cache_own_compilations(host: int) -> None:
    """JAX lets only process 0 write its cache, and has no public way to say otherwise."""
    import jax
    from jax._src.distributed import global_state

    cache_compilations()
    if folder := jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", f"{folder}/host-{host}")
        global_state.process_id = 0  # The devices exist by now, and keep their own index.


def _check_port(address: str) -> None:
    """JAX crashes if its port is taken."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_server((host if address.startswith(_LOOPBACK[:2]) else "", int(port))).close()
    except OSError as error:
        raise PivotcompError(f"cannot listen at {address}: {first_line(error)}") from None


def _check(args: argparse.Namespace) -> bool:
    """Whether the hosts are named by hand."""
    given = [value is not None for value in (args.coordinator, args.hosts, args.host_id)]
    if not any(given):
        return False
    if not all(given):
        raise UsageError("give --coordinator, --hosts and --host-id together")
    if not 0 <= args.host_id < args.hosts:
        raise UsageError(f"--host-id must be from 0 to --hosts less 1, not {args.host_id}")
    host, _, port = args.coordinator.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 1 << 16):
        raise UsageError(f"--coordinator must be HOST:PORT, not {args.coordinator!r}")
    return True
