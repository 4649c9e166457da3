OPENQASM 2.0;
include "qelib1.inc";
qreg q[3];
ry(0.3) q[0];
cx q[0], q[1];
rzz(0.25) q[1], q[2];
u3(0.1, 0.2, 0.3) q[2];
