// The native gates of Quantinuum's machines, as pytket writes them under `include "hqslib1.inc"`.
gate Rz(t) a { rz(t) a; }
gate U1q(t, axis) a { rz(-axis) a; rx(t) a; rz(axis) a; }
gate RZZ(t) a, b { rzz(t) a, b; }
gate ZZ a, b { rzz(pi / 2) a, b; }
gate Rxxyyzz(x, y, z) a, b { rxx(x) a, b; ryy(y) a, b; rzz(z) a, b; }
