OPENQASM 2.0;
include "hqslib1.inc";

qreg q[3];
U1q(0.2*pi,0.3*pi) q[0];
U1q(0.4*pi,0.1*pi) q[1];
U1q(0.7*pi,0.9*pi) q[2];
ZZ q[0],q[2];
RZZ(0.3*pi) q[1],q[0];
U1q(0.3*pi,0.6*pi) q[0];
rz(0.2*pi) q[1];
Rxxyyzz(0.1*pi,0.2*pi,0.3*pi) q[2],q[1];
