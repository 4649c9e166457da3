OPENQASM 3.0;
include "stdgates.inc";
gate rzz(p0) _gate_q_0, _gate_q_1 {
  cx _gate_q_0, _gate_q_1;
  rz(p0) _gate_q_1;
  cx _gate_q_0, _gate_q_1;
}
gate ecr _gate_q_0, _gate_q_1 {
  s _gate_q_0;
  sx _gate_q_1;
  cx _gate_q_0, _gate_q_1;
  x _gate_q_0;
}
gate sxdg _gate_q_0 {
  s _gate_q_0;
  h _gate_q_0;
  s _gate_q_0;
}
gate xx_plus_yy(p0, p1) _gate_q_0, _gate_q_1 {
  rz(p1) _gate_q_0;
  sdg _gate_q_1;
  sx _gate_q_1;
  s _gate_q_1;
  s _gate_q_0;
  cx _gate_q_1, _gate_q_0;
  ry((-0.5)*p0) _gate_q_1;
  ry((-0.5)*p0) _gate_q_0;
  cx _gate_q_1, _gate_q_0;
  sdg _gate_q_0;
  sdg _gate_q_1;
  sxdg _gate_q_1;
  s _gate_q_1;
  rz(-p1) _gate_q_0;
}
gate ccrx(_gate_p_0) _gate_q_0, _gate_q_1, _gate_q_2 {
  cu(0.4, -pi/2, pi/2, 0) _gate_q_1, _gate_q_2;
  cx _gate_q_1, _gate_q_0;
  cu(-0.4, -pi/2, pi/2, 0) _gate_q_0, _gate_q_2;
  cx _gate_q_1, _gate_q_0;
  cu(0.4, -pi/2, pi/2, 0) _gate_q_0, _gate_q_2;
}
gate ccrx_o1(_gate_p_0) _gate_q_0, _gate_q_1, _gate_q_2 {
  x _gate_q_1;
  ccrx(0.8) _gate_q_0, _gate_q_1, _gate_q_2;
  x _gate_q_1;
}
gate r(p0, p1) _gate_q_0 {
  U(p0, -(pi/2) + p1, (pi/2) - p1) _gate_q_0;
}
bit[3] meas;
qubit[3] q;
ry(0.4) q[0];
ry(0.4) q[1];
ry(0.4) q[2];
rzz(0.3) q[0], q[1];
ecr q[2], q[1];
xx_plus_yy(0.9, 0.2) q[0], q[2];
ccrx_o1(0.8) q[0], q[1], q[2];
r(0.5, 0.6) q[1];
delay[10dt] q[0];
box {
  h q[0];
}
for int _ in [0:2] {
  sx q[1];
}
barrier q[0], q[1], q[2];
meas[0] = measure q[0];
meas[1] = measure q[1];
meas[2] = measure q[2];
