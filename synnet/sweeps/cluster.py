"""Doing a sweep's runs on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError
from importlib.metadata import distributions, version
from typing import Any

import distributed

from synnet.errors import SynnetError

WAIT_SECONDS = 10  # for a scheduler to answer, and then for its first worker
dask: Any = distributed  # most of its calls have no types


def on_cluster[T](
    address: str, work: Callable[..., T], tasks: Iterable[tuple[Any, Any]]
) -> Generator[T, None, None]:
    """Yield `work(data, run)` for each task, as they finish. Shared data is sent once."""
    try:
        client = dask.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SynnetError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        _check_workers(client, address)
        pending, latest, sent = dask.as_completed(loop=client.loop), None, None
        for data, run in tasks:
            if data is not latest:
                latest, [sent] = data, client.scatter([data], broadcast=True, hash=False)
                room = 2 * sum(client.nthreads().values())  # so that few splits are in memory
            pending.add(client.submit(work, sent, run, pure=False))
            if pending.count() > room:
                yield next(pending).result()
        for future in pending:
            yield future.result()
    except (dask.KilledWorker, CancelledError) as error:
        raise BrokenExecutor from error
    finally:
        client.close()


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError:
        raise SynnetError(f"the Dask scheduler at {address} has no workers") from None
    ours = version("synnet")  # another version's runs would pass for this one's
    installed = client.run(lambda: [each.version for each in distributions(name="synnet")])
    if any(theirs[:1] != [ours] for theirs in installed.values()):
        raise SynnetError(f"each worker of the Dask scheduler at {address} needs synnet {ours}")
