from collections import defaultdict
from math import cos, sin

from runbench_drivers import Driver, Term
from runbench_drivers.driver import CUT_MERGED
from runbench_drivers.problem import bits, mask


class Dictionary(Driver):
    name = "dictionary"
    rule = CUT_MERGED

    def build(self):
        self.terms = {bits(term): term.coefficient for term in self.problem.observable}
        self.gates = self.rotations()

    def advance(self):
        for gate in reversed(self.gates):  # the observable meets the last gate first
            self.rotate(*bits(gate), gate.angle)

    def rotate(self, gx, gz, angle):
        merged = defaultdict(float)
        for (x, z), coefficient in self.terms.items():
            if ((x & gz) ^ (z & gx)).bit_count() % 2 == 0:
                merged[x, z] += coefficient
                continue
            nx, nz = x ^ gx, z ^ gz
            power_of_i = 1 + (gx & gz).bit_count() + (x & z).bit_count() - (nx & nz).bit_count()
            sign = (-1) ** (power_of_i // 2 + (gz & x).bit_count())
            merged[x, z] += cos(angle) * coefficient
            merged[nx, nz] += sign * sin(angle) * coefficient
        self.terms = {string: c for string, c in merged.items() if abs(c) > self.settings.atol}

    def value(self):
        ones = mask(self.problem.occupied)
        return sum(c * (-1) ** (z & ones).bit_count() for (x, z), c in self.terms.items() if x == 0)

    def count_terms(self):
        return len(self.terms)

    def export(self):
        return [Term.from_bits(x, z, c) for (x, z), c in self.terms.items()]
