// Generated from Cirq v1.7.0

OPENQASM 3.0;
include "stdgates.inc";


// Qubits: [q(1), q(2), q(5)]
qubit[3] q;
bit[3] m_m;


ry(pi*0.1273239545) q[0];
rx(pi*0.3) q[1];
sxdg q[2];

// Gate: CZ**0.2
u3(pi*0.5,0,pi*1.9115424477) q[0];
u3(pi*0.5,0,pi*1.4115424477) q[1];
sx q[0];
cx q[0],q[1];
rx(pi*0.4) q[0];
ry(pi*0.5) q[1];
cx q[1],q[0];
sxdg q[1];
s q[1];
cx q[0],q[1];
u3(pi*0.5,pi*1.1884575523,pi*1.0) q[0];
u3(pi*0.5,pi*1.6884575523,pi*1.0) q[1];

// Gate: ISWAP
cx q[1],q[2];
h q[1];
cx q[2],q[1];
s q[1];
cx q[2],q[1];
sdg q[1];
h q[1];
cx q[1],q[2];

h q[0];

// Gate: CCZ
h q[2];
ccx q[0],q[1],q[2];
h q[2];

rx(pi*0.2228169203) q[1];

// Gate: cirq.MeasurementGate(3, cirq.MeasurementKey(name='m'), ())
m_m[0] = measure q[0];
m_m[1] = measure q[1];
m_m[2] = measure q[2];
