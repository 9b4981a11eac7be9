"""Where each public name is defined. ``slep`` loads a module when one of its names is used."""

from enum import Enum, auto


def _by_name(modules: dict[str, str]) -> dict[str, str]:
    return {name: module for module, names in modules.items() for name in names.split()}


class Role(Enum):
    SOLVER = auto()  # fits a model, so `slep run` offers it
    KERNEL = auto()  # a step inside solvers, with no options and no warnings
    ROUTINE = auto()  # selects or tests a model
    HELPER = auto()


# SLEP's own functions. Their Python signatures are their MATLAB signatures too.
_SLEP = {
    ("toolbox.engine.options", Role.HELPER): "sll_opts",
    ("toolbox.engine.starts", Role.KERNEL): "initFactor",
    ("toolbox.solvers.l1", Role.SOLVER): """
        LeastR nnLeastR LeastC nnLeastC LogisticR nnLogisticR LogisticC nnLogisticC""",
    ("toolbox.kernels.ball", Role.KERNEL): "eplb epsp",
    ("toolbox.partial_dct", Role.HELPER): "partialDCT",
    ("toolbox.solvers.sequential", Role.SOLVER): "LeastR_seq LogisticR_seq",
    ("toolbox.solvers.groups", Role.SOLVER): """
        glLeastR mtLeastR mcLeastR mtLeastC mcLeastC glLogisticR mtLogisticR mcLogisticR
        mtLogisticC mcLogisticC""",
    ("toolbox.kernels.groups", Role.KERNEL): """
        epp eppVector eppMatrix eppVectorR ep1R ep21R ep21d epsgLasso""",
    ("toolbox.solvers.sparse_group", Role.SOLVER): "sgLeastR sgLogisticR mc_sgLeastR",
    ("toolbox.solvers.tree", Role.SOLVER): """
        tree_LeastR tree_mtLeastR tree_mcLeastR tree_LogisticR tree_mtLogisticR
        tree_mcLogisticR""",
    ("toolbox.kernels.tree", Role.KERNEL): """
        altra general_altra altra_mt general_altra_mt treeNorm general_treeNorm
        findLambdaMax general_findLambdaMax findLambdaMax_mt general_findLambdaMax_mt
        computeLambda2Max""",
    ("toolbox.solvers.fused", Role.SOLVER): "fusedLeastR fusedLogisticR",
    ("toolbox.solvers.tesla", Role.SOLVER): "tesla teslaLeastLogistic",
    ("toolbox.kernels.fused", Role.KERNEL): "flsa tesla_proj",
    ("toolbox.solvers.overlapping", Role.SOLVER): "overlapping_LeastR overlapping_LogisticR",
    ("toolbox.kernels.overlapping", Role.KERNEL): "overlapping",
    ("toolbox.solvers.order", Role.SOLVER): "orderLeast",
    ("toolbox.kernels.order", Role.KERNEL): """
        sequence_bottomup sequence_topdown orderTreeBinary orderTreeDepth1 orderTree
        orderTree_without_nonnegative""",
    (
        "toolbox.solvers.trace_accelerated",
        Role.SOLVER,
    ): """
        accel_grad_mlr accel_grad_mtl accel_grad_mc""",
    ("toolbox.solvers.trace_primal_dual", Role.SOLVER): "mat_primal mat_dual",
    ("toolbox.solvers.inverse_covariance", Role.SOLVER): "sparseInverseCovariance",
    ("toolbox.solvers.inverse_covariance", Role.HELPER): "invCov",
    ("toolbox.solvers.paths", Role.SOLVER): "pathSolutionLeast pathSolutionLogistic",
    (
        "toolbox.selection.validation",
        Role.ROUTINE,
    ): """
        LeastRTest LogisticRTest kFoldCV leave1OutCV pathwise""",
    ("toolbox.selection.stability", Role.ROUTINE): "stabilitySelection bolasso",
}
TOOLBOX = {name: module for (module, _), names in _SLEP.items() for name in names.split()}
ROLES = {name: role for (_, role), names in _SLEP.items() for name in names.split()}
SOLVERS = [name for name, role in ROLES.items() if role is Role.SOLVER]

PUBLIC = TOOLBOX | _by_name(
    {
        "toolbox.engine.options": "Opts",
        "bridge": "matlab_call",
        "solve": """fit path lambda_max Fit Path ConvergenceWarning
            StationaryFit StationaryPath RelaxedFit RelaxedPath""",
        "saved": "load",
        "selection": "cross_validate select_by_bic stability_selection",
    }
)

SUBPACKAGES = (
    "datasets",
    "estimators",
    "files",
    "genetics",
    "jobs",
    "losses",
    "penalties",
    "plot",
    "selection",
    "testing",
)
