from runbench.problems.hubbard import Hubbard
from runbench.problems.kicked_ising import KickedIsing
from runbench.problems.model import Model
from runbench.problems.qaoa import Qaoa
from runbench.problems.random_majorana import RandomMajorana
from runbench.problems.tfim import TransverseFieldIsing
from runbench.problems.xxz import Xxz

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (TransverseFieldIsing, Hubbard, KickedIsing, RandomMajorana, Xxz, Qaoa)
}
