OPENQASM 2.0;
include "qelib1.inc";

gate v vq0 {
u3(0.5*pi,1.5*pi,0.5*pi) vq0;
}
gate yyphase (param0) yyphaseq0,yyphaseq1 {
u3(0.0*pi,1.5*pi,0.0*pi) yyphaseq0;
cx yyphaseq1,yyphaseq0;
u3((param0/pi)*pi,0.0*pi,0.0*pi) yyphaseq1;
cx yyphaseq1,yyphaseq0;
u3(0.0*pi,1.5*pi,1.0*pi) yyphaseq0;
}
gate iswap (param0) iswapq0,iswapq1 {
u3(0.5*pi,1.5*pi,0.5*pi) iswapq0;
u3(0.5*pi,1.5*pi,0.5*pi) iswapq1;
cx iswapq0,iswapq1;
u3((-0.5*param0/pi)*pi,1.5*pi,0.5*pi) iswapq0;
u3(0.0*pi,1.5*pi,(0.5 - 0.5*param0/pi)*pi) iswapq1;
cx iswapq0,iswapq1;
u3(3.5*pi,1.5*pi,0.5*pi) iswapq0;
u3(3.5*pi,1.5*pi,0.5*pi) iswapq1;
}
gate ecr ecrq0,ecrq1 {
u3(1.0*pi,1.5*pi,1.0*pi) ecrq0;
u3(3.5*pi,1.5*pi,0.5*pi) ecrq1;
cx ecrq0,ecrq1;
}
gate tk2 (param0, param1, param2) tk2q0,tk2q1 {
u3(1.5*pi,0.0*pi,1.5*pi) tk2q0;
u3(0.5*pi,1.5*pi,0.5*pi) tk2q1;
cx tk2q0,tk2q1;
u3(3.5*pi,(param0/pi + 3.0)*pi,0.5*pi) tk2q0;
u3(1.0*pi,0.0*pi,(param1/pi + 1.0)*pi) tk2q1;
cx tk2q0,tk2q1;
u3(0.5*pi,0.0*pi,0.5*pi) tk2q0;
u3(0.0*pi,1.5*pi,(param2/pi + 0.5)*pi) tk2q1;
cx tk2q0,tk2q1;
}
gate cs csq0,csq1 {
u3(0.0*pi,1.5*pi,0.75*pi) csq0;
cx csq0,csq1;
u3(0.0*pi,1.5*pi,0.25*pi) csq1;
cx csq0,csq1;
u3(0.0*pi,1.5*pi,0.75*pi) csq1;
}
qreg q[3];
ry(0.2*pi) q[0];
v q[1];
rx(0.4*pi) q[2];
yyphase(0.3*pi) q[0],q[2];
iswap(0.3*pi) q[1],q[0];
ecr q[2],q[1];
tk2(0.1*pi,0.2*pi,0.3*pi) q[0],q[1];
cs q[0],q[2];
rx(0.3*pi) q[1];
