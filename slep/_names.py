"""Where each public name is defined. ``slep`` loads a module when one of its names is used."""


def _by_name(modules: dict[str, str]) -> dict[str, str]:
    return {name: module for module, names in modules.items() for name in names.split()}


# SLEP's own functions. Their Python signatures are their MATLAB signatures too.
TOOLBOX = _by_name(
    {
        "toolbox.options": "sll_opts",
        "toolbox.starts": "initFactor",
        "toolbox.l1": """
            LeastR nnLeastR LeastC nnLeastC LogisticR nnLogisticR LogisticC nnLogisticC""",
        "toolbox.ball_kernels": "eplb epsp",
        "toolbox.partial_dct": "partialDCT",
        "toolbox.sequential": "LeastR_seq LogisticR_seq",
        "toolbox.groups": """
            glLeastR mtLeastR mcLeastR mtLeastC mcLeastC
            glLogisticR mtLogisticR mcLogisticR mtLogisticC mcLogisticC""",
        "toolbox.group_kernels": "epp eppVector eppMatrix eppVectorR ep1R ep21R ep21d epsgLasso",
        "toolbox.sparse_group": "sgLeastR sgLogisticR mc_sgLeastR",
        "toolbox.tree": """
            tree_LeastR tree_mtLeastR tree_mcLeastR
            tree_LogisticR tree_mtLogisticR tree_mcLogisticR""",
        "toolbox.tree_kernels": """
            altra general_altra altra_mt general_altra_mt treeNorm general_treeNorm
            findLambdaMax general_findLambdaMax findLambdaMax_mt general_findLambdaMax_mt
            computeLambda2Max""",
        "toolbox.fused": "fusedLeastR fusedLogisticR",
        "toolbox.tesla": "tesla teslaLeastLogistic",
        "toolbox.fused_kernels": "flsa tesla_proj",
        "toolbox.overlapping": "overlapping_LeastR overlapping_LogisticR",
        "toolbox.overlapping_kernel": "overlapping",
        "toolbox.order": "orderLeast",
        "toolbox.order_kernels": """
            sequence_bottomup sequence_topdown orderTreeBinary orderTreeDepth1
            orderTree orderTree_without_nonnegative""",
        "toolbox.trace_accelerated": "accel_grad_mlr accel_grad_mtl accel_grad_mc",
        "toolbox.trace_primal_dual": "mat_primal mat_dual",
        "toolbox.inverse_covariance": "sparseInverseCovariance invCov",
        "toolbox.paths": "pathSolutionLeast pathSolutionLogistic",
        "selection.routines": "LeastRTest LogisticRTest kFoldCV leave1OutCV pathwise",
        "selection.consensus": "stabilitySelection bolasso",
    }
)

PUBLIC = TOOLBOX | _by_name(
    {
        "toolbox.options": "Opts",
        "bridge": "matlab_call",
        "solve": "fit path lambda_max Fit Path ConvergenceWarning",
        "selection": "cross_validate stability_selection",
    }
)

SUBPACKAGES = ("datasets", "estimators", "files", "genetics", "penalties", "plot", "selection")
