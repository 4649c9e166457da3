// A problem of the suite: six layers of small rotations between Clifford gates, on a ring of 24 qubits.
OPENQASM 3.0;
include "stdgates.inc";
qubit[24] q;
for int layer in [1:6] {
  for int i in [0:23] { h q[i]; rz(0.25) q[i]; h q[i]; s q[i]; }
  for int i in [0:11] { cx q[2 * i], q[2 * i + 1]; }
  for int i in [0:10] { cz q[2 * i + 1], q[2 * i + 2]; }
  cz q[23], q[0];
}
