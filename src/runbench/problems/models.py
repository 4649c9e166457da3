from runbench.problems.hubbard import Hubbard
from runbench.problems.kicked_ising import KickedIsing
from runbench.problems.model import Model
from runbench.problems.random_majorana import RandomMajorana
from runbench.problems.tfim import TransverseFieldIsing

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (TransverseFieldIsing, Hubbard, KickedIsing, RandomMajorana)
}
