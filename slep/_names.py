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
    ("toolbox.options", Role.HELPER): "sll_opts",
    ("toolbox.starts", Role.HELPER): "initFactor",
    ("toolbox.l1", Role.SOLVER): """
        LeastR nnLeastR LeastC nnLeastC LogisticR nnLogisticR LogisticC nnLogisticC""",
    ("toolbox.ball_kernels", Role.KERNEL): "eplb epsp",
    ("toolbox.partial_dct", Role.HELPER): "partialDCT",
    ("toolbox.sequential", Role.SOLVER): "LeastR_seq LogisticR_seq",
    ("toolbox.groups", Role.SOLVER): """
        glLeastR mtLeastR mcLeastR mtLeastC mcLeastC glLogisticR mtLogisticR mcLogisticR
        mtLogisticC mcLogisticC""",
    ("toolbox.group_kernels", Role.KERNEL): """
        epp eppVector eppMatrix eppVectorR ep1R ep21R ep21d epsgLasso""",
    ("toolbox.sparse_group", Role.SOLVER): "sgLeastR sgLogisticR mc_sgLeastR",
    ("toolbox.tree", Role.SOLVER): """
        tree_LeastR tree_mtLeastR tree_mcLeastR tree_LogisticR tree_mtLogisticR
        tree_mcLogisticR""",
    ("toolbox.tree_kernels", Role.KERNEL): """
        altra general_altra altra_mt general_altra_mt treeNorm general_treeNorm
        findLambdaMax general_findLambdaMax findLambdaMax_mt general_findLambdaMax_mt
        computeLambda2Max""",
    ("toolbox.fused", Role.SOLVER): "fusedLeastR fusedLogisticR",
    ("toolbox.tesla", Role.SOLVER): "tesla teslaLeastLogistic",
    ("toolbox.fused_kernels", Role.KERNEL): "flsa tesla_proj",
    ("toolbox.overlapping", Role.SOLVER): "overlapping_LeastR overlapping_LogisticR",
    ("toolbox.overlapping_kernel", Role.KERNEL): "overlapping",
    ("toolbox.order", Role.SOLVER): "orderLeast",
    ("toolbox.order_kernels", Role.KERNEL): """
        sequence_bottomup sequence_topdown orderTreeBinary orderTreeDepth1 orderTree
        orderTree_without_nonnegative""",
    ("toolbox.trace_accelerated", Role.SOLVER): "accel_grad_mlr accel_grad_mtl accel_grad_mc",
    ("toolbox.trace_primal_dual", Role.SOLVER): "mat_primal mat_dual",
    ("toolbox.inverse_covariance", Role.SOLVER): "sparseInverseCovariance",
    ("toolbox.inverse_covariance", Role.HELPER): "invCov",
    ("toolbox.paths", Role.SOLVER): "pathSolutionLeast pathSolutionLogistic",
    ("selection.routines", Role.ROUTINE): "LeastRTest LogisticRTest kFoldCV leave1OutCV pathwise",
    ("selection.consensus", Role.ROUTINE): "stabilitySelection bolasso",
}
TOOLBOX = {name: module for (module, _), names in _SLEP.items() for name in names.split()}
ROLES = {name: role for (_, role), names in _SLEP.items() for name in names.split()}

PUBLIC = TOOLBOX | _by_name(
    {
        "toolbox.options": "Opts",
        "bridge": "matlab_call",
        "solve": "fit path lambda_max Fit Path ConvergenceWarning",
        "selection": "cross_validate stability_selection",
    }
)

SUBPACKAGES = ("datasets", "estimators", "files", "genetics", "penalties", "plot", "selection")
