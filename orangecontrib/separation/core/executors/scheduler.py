"""The workers of a Dask scheduler."""

import asyncio
import pickle
import re
import time
import uuid
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, Security, connect, get_worker
from distributed.cfexecutor import ClientExecutor
from distributed.deploy import Cluster as DaskCluster

from ..errors import InputError, quoted
from ..progress import Progress
from .calls import (
    Job,
    NeedsShared,
    Shared,
    WorkerLost,
    add_on_version,
    call,
    forget,
    packed,
    receive,
)
from .pools import Pool

_CONNECT_SECONDS = 3
_CHECK_SECONDS = 0.5
_SECONDS_WITHOUT_WORKERS = 30
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")


def _call_on_worker(token: str, job: Job, item: Any) -> Any:
    outcome = call(token, job, item)
    return NeedsShared(get_worker().address) if isinstance(outcome, NeedsShared) else outcome


class DaskPool(Pool):
    """The workers behind the user's client, which stays open."""

    def __init__(self, shared: Shared, client: Client) -> None:
        super().__init__(shared)
        self.client = client
        if client.scheduler is None:
            raise InputError("The Dask client is closed. Connect it again.")
        self.address = client.scheduler.address
        self.threads: dict[str, int] = {}
        self.checked = -_CHECK_SECONDS
        self.last_worker_seen = time.monotonic()
        self.scattered: Any = None

    def check(self) -> str:
        if time.monotonic() - self.checked >= _CHECK_SECONDS:
            try:
                self._count_workers()
            except (OSError, CancelledError, AttributeError) as error:
                # A client that has lost its scheduler sets its link to None.
                raise InputError(f"The Dask scheduler at {self.address} has gone.") from error
            self.checked = time.monotonic()
            if self.threads:
                self.last_worker_seen = self.checked
            else:
                self.without_workers(self.checked - self.last_worker_seen)
        return "" if self.threads else "Waiting for workers"

    def without_workers(self, seconds: float) -> None:
        """Raise if no worker will come. The user's own cluster may still be in a queue."""

    def _count_workers(self) -> None:
        threads = self.client.nthreads()
        if new := [worker for worker in threads if worker not in self.threads]:
            versions = self.client.run(
                pickle.loads, packed(add_on_version), workers=new, on_error="return"
            )
            _check_versions(versions)
        self.threads = threads

    def room(self, running: int, waiting: int) -> int:
        # One job waits at the scheduler even without workers, so an adaptive cluster grows.
        return max(1, sum(self.threads.values())) - running

    def submit(self, job: Job, item: Any, progress: Progress, needs: NeedsShared | None) -> Any:
        token, key = self.shared.token, f"separation-{uuid.uuid4().hex}"
        packed_call = packed(_call_on_worker, token, job, item)
        if needs is None:
            return self.client.submit(pickle.loads, packed_call, key=key)
        if self.scattered is None or self.scattered.status != "finished":
            self.scattered = self.client.scatter(self.shared.payload, hash=False)

        def receive_and_call(receiver: bytes, payload: bytes, packed_call: bytes) -> Any:
            """Local, so that it travels by value through a scheduler without the add-on."""
            pickle.loads(receiver)(token, payload)
            return pickle.loads(packed_call)

        return self.client.submit(
            receive_and_call,
            pickle.dumps(receive),
            self.scattered,
            packed_call,
            key=key,
            workers=[needs.worker],
            allow_other_workers=True,
        )

    def outcome(self, future: Any) -> Any:
        try:
            return future.result()
        except KilledWorker:  # Dask has already tried it on several workers.
            return WorkerLost()
        except CancelledError as error:  # The only copy of the shared value died with its worker.
            raise BrokenExecutor from error
        except ImportError:
            self._count_workers()
            raise

    def abandon(self, futures: list[Any]) -> None:
        if self.client.status == "running":
            with suppress(OSError):
                self.client.cancel(futures)

    def close(self) -> None:
        self.scattered = None
        if self.client.status == "running":
            with suppress(OSError):
                self.client.run(pickle.loads, packed(forget, self.shared.token), on_error="ignore")


class OwnClientPool(DaskPool):
    """The workers behind a client that is opened for the session."""

    def close(self) -> None:
        super().close()
        self.client.close()


async def _greet(address: str) -> None:
    """A client waits forever on a port that accepts and stays silent, as a web server does."""
    greeting = connect(address, _CONNECT_SECONDS, **Security().get_connection_args("client"))
    await (await asyncio.wait_for(greeting, _CONNECT_SECONDS + 1)).close()


class AddressPool(OwnClientPool):
    """The workers of the scheduler at an address."""

    def __init__(self, shared: Shared, address: str) -> None:
        address = address.strip()
        if not _ADDRESS.fullmatch(address):
            raise InputError(
                f"'{address}' is not the address of a Dask scheduler, such as tcp://host:8786."
            )
        try:
            with ThreadPoolExecutor(1) as thread:  # A notebook's own thread has a running loop.
                thread.submit(asyncio.run, _greet(address)).result()
            client = Client(address, set_as_default=False)
        except Exception as error:
            raise InputError(
                f"Can't reach a Dask scheduler at {address}. Check the address, and that the "
                f"scheduler is running. ({str(error) or type(error).__name__})"
            ) from error
        super().__init__(shared, client)

    def without_workers(self, seconds: float) -> None:
        if seconds > _SECONDS_WITHOUT_WORKERS:
            raise InputError(
                f"The Dask scheduler at {self.address} has no workers. Start some and run again."
            )


def _check_versions(versions: dict[str, Any]) -> None:
    if lacking := {w: error for w, error in versions.items() if isinstance(error, ImportError)}:
        raise InputError(
            f"The add-on Orange3-Separation is not installed on the worker {quoted(lacking)} "
            f"({next(iter(lacking.values()))}). Install it there."
        )
    own = add_on_version()
    if other := [w for w, found in versions.items() if isinstance(found, str) and found != own]:
        raise InputError(
            f"The worker {quoted(other)} has version {versions[other[0]]} of the add-on "
            f"Orange3-Separation. Install version {own} there."
        )


def dask_pool(shared: Shared, executor: Any) -> DaskPool | None:
    """The pool for an address or one of Dask's objects, and None for anything else."""
    if isinstance(executor, str):
        return AddressPool(shared, executor)
    if isinstance(executor, Client):
        return DaskPool(shared, executor)
    if isinstance(executor, DaskCluster):
        return OwnClientPool(shared, Client(executor, set_as_default=False))
    # An executor that was given options, such as resources, is used as it is.
    if isinstance(executor, ClientExecutor) and not executor._kwargs.keys() - {"pure"}:
        return DaskPool(shared, executor._client)
    return None
