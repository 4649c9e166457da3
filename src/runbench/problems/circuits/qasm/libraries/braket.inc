// Amazon Braket's own gates, which its files use without an include. Each has Braket's global phase.
gate i a { }
gate si a { sdg a; }
gate ti a { tdg a; }
gate v a { sx a; }
gate vi a { sxdg a; }
gate phaseshift(t) a { p(t) a; }
gate prx(t, axis) a { rz(-axis) a; rx(t) a; rz(axis) a; }
gate gpi(axis) a { rz(-2 * axis) a; x a; }
gate gpi2(axis) a { prx(pi / 2, axis) a; }
gate cnot a, b { cx a, b; }
gate ccnot a, b, c { ccx a, b, c; }
gate cv a, b { csx a, b; }
gate ecr a, b { s a; sx b; cx a, b; x a; gphase(-pi / 4); }
gate xx(t) a, b { rxx(t) a, b; }
gate yy(t) a, b { ryy(t) a, b; }
gate zz(t) a, b { rzz(t) a, b; }
gate xy(t) a, b { rxx(-t / 2) a, b; ryy(-t / 2) a, b; }
gate pswap(t) a, b { swap a, b; rzz(t) a, b; gphase(t / 2); }
gate cphaseshift(t) a, b { cp(t) a, b; }
gate cphaseshift00(t) a, b { negctrl(2) @ gphase(t) a, b; }
gate cphaseshift01(t) a, b { negctrl @ ctrl @ gphase(t) a, b; }
gate cphaseshift10(t) a, b { ctrl @ negctrl @ gphase(t) a, b; }
gate ms(first, second, t) a, b { rz(-first) a; rz(-second) b; rxx(t) a, b; rz(first) a; rz(second) b; }
