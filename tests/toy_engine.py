"""The manual's example engine, with a fault per variant. Tests copy this file next to that one."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from dictionary_engine import Dictionary

from runbench_drivers import Driver, Rotation, Unsupported, memory

MIB = 2**20
STUBBORN_CHILD = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"


class Toy(Dictionary):
    """Behaves for the correctness check, whose problem has five qubits, and misbehaves in the third step."""

    name = "toy"
    step = 0

    def advance(self):
        super().advance()
        self.step += 1
        if self.step == 3 and self.problem.num_qubits != 5:
            self.misbehave()

    def misbehave(self):
        pass


class Hang(Toy):
    variant = "hang"

    def misbehave(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        ctypes.PyDLL(None).sleep(600)  # native code that holds the interpreter's lock


class Parent(Hang):
    variant = "parent"

    def misbehave(self):
        child = subprocess.Popen([sys.executable, "-c", STUBBORN_CHILD], start_new_session=True)
        Path("pids").write_text(f"{os.getpid()} {child.pid}")
        super().misbehave()


class Daemon(Toy):
    variant = "daemon"

    def misbehave(self):
        subprocess.run("setsid sleep 600 & echo $! > pids", shell=True, check=True)


class Segfault(Toy):
    variant = "segfault"

    def misbehave(self):
        print(f"last words, with {os.environ.get('MY_API_TOKEN')}", flush=True)
        ctypes.string_at(0)


class Raise(Toy):
    variant = "raise"

    def misbehave(self):
        if not Path("mended").exists():
            raise RuntimeError("[bold]<b>$x$ went wrong")


class NotANumber(Toy):
    variant = "nan"

    def misbehave(self):
        self.terms[0, 0] = float("nan")


class Runaway(Toy):
    variant = "runaway"

    def misbehave(self):
        self.hoard = []
        while len(self.hoard) < 200:
            self.hoard.append(b"x" * 10 * MIB)
            time.sleep(0.005)


class Noisy(Toy):
    variant = "noisy"

    def misbehave(self):
        print('{"event": "done"}')
        os.write(1, b"\xff native noise\n" * 20_000)


class Spike(Toy):
    variant = "spike"

    def misbehave(self):
        libc = ctypes.CDLL(None)
        libc.malloc.restype = ctypes.c_void_p
        block = ctypes.c_void_p(libc.malloc(256 * MIB))
        libc.memset(block, 1, 256 * MIB)
        libc.free(block)


class NoReset(Toy):
    variant = "noreset"

    def build(self):
        memory._CLEAR_REFS = Path("/nonexistent/clear_refs")
        super().build()


class Slow(Toy):
    variant = "slow"

    def advance(self):
        super().advance()
        time.sleep(float(os.environ.get("TOY_STEP_S", 0.03)) * (self.problem.num_qubits != 5))


class Held(Toy):
    variant = "held"

    def misbehave(self):
        while (Path(__file__).parent / "hold").exists():
            time.sleep(0.02)


class Pinned(Toy):
    variant = "pinned"

    def native_bytes(self):
        return sum(1 << cpu for cpu in os.sched_getaffinity(0))


class Gpu(Toy):
    variant = "gpu"
    gpu = True

    def device_uuid(self):
        return os.environ.get("TOY_GPU_UUID", "GPU-toy")

    def device_peak_bytes(self):
        return self.step * MIB


class Ranks(Toy):
    """Each rank propagates its share of the observable's terms."""

    variant = "ranks"
    mpi = True

    @classmethod
    def built_with_mpi(cls):
        return True

    def build(self):
        super().build()
        self.rank = self.communicator.Get_rank() if self.communicator else 0
        ranks = self.communicator.Get_size() if self.communicator else 1
        self.terms = dict(list(self.terms.items())[self.rank :: ranks])

    def misbehave(self):
        if self.rank == 1:
            self.ballast = b"x" * 64 * MIB
            time.sleep(0.3)

    def value(self):
        return self.communicator.allreduce(super().value()) if self.communicator else super().value()


class SlowToLeave(Ranks):
    """MPI deletes an attribute of COMM_SELF as it finalises."""

    variant = "slowtoleave"

    def misbehave(self):
        from mpi4py import MPI

        def leave(*_):
            time.sleep(0.3)
            Path(f"finalised-{self.rank}").touch()

        MPI.COMM_SELF.Set_attr(MPI.Comm.Create_keyval(delete_fn=leave), None)


class FailingRank(Ranks):
    variant = "failingrank"

    def misbehave(self):
        if self.rank == 1:
            raise RuntimeError("rank 1 gave up")


class GreedyRank(Ranks):
    """A rank outgrows the memory limit before the supervisor knows of it, as it never does of one on another host."""

    variant = "greedyrank"

    def build(self):
        super().build()
        if self.rank == 1 and self.problem.num_qubits != 5:
            self.ballast = b"x" * 400 * MIB
            ctypes.PyDLL(None).sleep(200)


class Reversed(Toy):
    variant = "reversed"

    def build(self):
        super().build()
        self.gates.reverse()


class FlippedSign(Toy):
    variant = "flipped"

    def rotate(self, gx, gz, angle):
        super().rotate(gx, gz, -angle)


class DoubledAngle(Toy):
    variant = "doubled"

    def rotate(self, gx, gz, angle):
        super().rotate(gx, gz, 2 * angle)


class Mirrored(Toy):
    variant = "mirrored"

    def build(self):
        super().build()
        last = self.problem.num_qubits - 1
        self.gates = [Rotation(p, tuple(last - site for site in q), angle) for p, q, angle in self.gates]


class Unmerged(Toy):
    variant = "unmerged"

    def export(self):
        return 2 * [term._replace(coefficient=term.coefficient / 2) for term in super().export()]


class IgnoresState(Toy):
    variant = "stateless"

    def build(self):
        self.problem = self.problem._replace(occupied=())
        super().build()


class WrongInOneCall(FlippedSign):
    variant = "onecall"
    stepped = False

    def advance(self):
        for _ in range(self.problem.steps):
            super().advance()

    def export(self):
        return None


class NoExport(Toy):
    variant = "noexport"
    export = Driver.export


class NoTerms(NoExport):
    variant = "noterms"
    count_terms = Driver.count_terms


class WrongWithoutTerms(FlippedSign, NoTerms):
    variant = "wrongnoterms"


class CutsEachStep(Toy):
    variant = "cuts"
    cutoffs = ("weight",)
    slack = 0

    def advance(self):
        super().advance()
        if self.settings.cutoff is not None:
            most = self.settings.cutoff + self.slack
            self.terms = {(x, z): c for (x, z), c in self.terms.items() if (x | z).bit_count() <= most}


class CutsTooLittle(CutsEachStep):
    variant = "loose"
    slack = 1


class CutsTooMuch(CutsEachStep):
    variant = "tight"
    slack = -1


class ForgetsToSum(Ranks):
    variant = "unsummed"
    value = Toy.value


class Refuses(Toy):
    variant = "refuses"

    def build(self):
        raise Unsupported("it has no such gate")


class ReplacesTheOutput(Toy):
    variant = "vandal"

    def misbehave(self):
        Path("out.jsonl").unlink()
        Path("out.jsonl").mkdir()
