"""One description of an SFA model, trained by the port or by the reference."""

from dataclasses import dataclass

from sfa_tk import sfa1_create, sfa2_create, sfa_step


@dataclass
class Model:
    sfa_range: object
    pp_range: object = None  # None is linear SFA
    pp_type: str = "PCA"
    ax_type: str = "ORD1"
    method: str = "TIMESERIES"
    solver: str = "SVDSFA"
    epsC: float = 0
    literal: int = 0

    @property
    def settings(self):
        if self.pp_range is None:
            return self.sfa_range, self.ax_type
        return self.pp_range, self.sfa_range, self.pp_type, self.ax_type

    def in_python(self, chunks):
        if self.pp_range is None:
            hdl = sfa1_create(*self.settings, opts={"literal": self.literal})
            steps = {"preprocessing": self.method}
        else:
            hdl = sfa2_create(*self.settings, 0, {"epsC": self.epsC, "literal": self.literal})
            steps = {"preprocessing": None, "expansion": self.method}
        for step, method in steps.items():
            for chunk in chunks:
                sfa_step(hdl, chunk, step, method)
        sfa_step(hdl, [], "sfa", self.solver)
        return hdl

    def in_octave(self, call, chunks):
        hdl = call("sfa1_create" if self.pp_range is None else "sfa2_create", *self.settings)
        return call("sfa_train", hdl, chunks, self.method, self.solver, self.epsC)
